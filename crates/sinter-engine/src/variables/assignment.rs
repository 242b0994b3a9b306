//! Changes to system variables. Each is checked first and applied later, so that a SET with one
//! bad item changes nothing.

use sinter_catalog::Policy;
use sinter_sql::ast::VariableScope;
use sinter_sql::errors::collation_mismatch;
use sinter_types::errors::unsupported;
use sinter_types::{Charset, Collation, DataType, Result, Value, convert};

use super::definitions::{Definition, Scope, Storage, database_collation};
use super::{Field, errors};
use crate::state::{State, Variables};

/// A value that its variable has accepted.
pub struct Assignment {
    definition: &'static Definition,
    scope: VariableScope,
    value: Value,
}

impl Assignment {
    /// Offering nothing means DEFAULT.
    pub fn check(
        name: &str,
        scope: VariableScope,
        offered: Option<(Value, DataType)>,
        state: &State,
    ) -> Result<Self> {
        let definition = Definition::named(name)?;
        check_writable(definition, scope)?;
        let Some((value, data_type)) = offered else {
            return Ok(Self { definition, scope, value: default(definition, scope, state)? });
        };
        let Definition { name, kind, storage, .. } = definition;
        let value = if value.is_null() || data_type.is_numeric() {
            value
        } else {
            let text = DataType::varchar(u32::MAX, Collation::default());
            convert(&value, &data_type, &text, &state.context)?
        };
        let value = kind.accept(name, &value, &state.context)?;
        if matches!(storage, Storage::Fixed(_) | Storage::Derived(_)) {
            let wanted = kind.show(&value);
            if !wanted.eq_ignore_ascii_case(&kind.show(&definition.value(scope, state)?)) {
                return Err(unsupported(format_args!("SET {name} = {wanted:.64}")));
            }
        }
        Ok(Self { definition, scope, value })
    }

    /// The new value, if the variable is the one with this name.
    pub fn value_for<T: Field>(&self, name: &str) -> Option<T> {
        (self.definition.name == name).then(|| T::from_value(&self.value))?
    }

    pub fn apply(self, state: &mut State) -> Result<()> {
        if let Storage::LastInsertId = self.definition.storage {
            state.last_insert_id.set(u64::from_value(&self.value).unwrap_or_default());
            return Ok(());
        }
        if self.scope == VariableScope::Session {
            return state.variables.set(self.definition, self.value);
        }
        state.engine.store.amend_catalog(&mut |edit| {
            let mut policy = edit.base().policy().clone();
            self.store_in(&mut policy)?;
            if policy != *edit.base().policy() {
                edit.put_policy(policy);
            }
            Ok(())
        })
    }

    fn store_in(&self, policy: &mut Policy) -> Result<()> {
        let name = self.definition.name;
        match self.definition.storage {
            Storage::Durable { set, .. } => {
                set(policy, &self.value).ok_or_else(|| errors::wrong_type(name))?;
            }
            Storage::Asked { set: Some(set), .. } => set(policy, &self.value)?,
            Storage::Setting { .. } | Storage::Hint(_) => {
                policy.globals.retain(|(earlier, _)| earlier != name);
                policy.globals.push((name.to_owned(), self.value.clone()));
            }
            _ => {}
        }
        Ok(())
    }
}

fn check_writable(definition: &Definition, scope: VariableScope) -> Result<()> {
    let name = definition.name;
    if matches!(
        definition.storage,
        Storage::Constant(_) | Storage::Fact(_) | Storage::Asked { set: None, .. }
    ) {
        return Err(errors::wrong_use(name, "read only"));
    }
    match (scope, definition.scope) {
        (VariableScope::Global, Scope::Session) => Err(errors::session_only(name)),
        (VariableScope::Session, Scope::Global) => Err(errors::global_only(name)),
        (VariableScope::Session, Scope::Inherited) => Err(errors::read_only_in_session(name)),
        _ => Ok(()),
    }
}

/// A session goes back to the global value, and the server to the built-in one.
fn default(definition: &Definition, scope: VariableScope, state: &State) -> Result<Value> {
    match (&definition.storage, scope) {
        (Storage::LastInsertId | Storage::Asked { .. }, _) => {
            Err(errors::no_default(definition.name))
        }
        (Storage::Durable { get, .. }, _) => Ok(get(&Policy::default())),
        (_, VariableScope::Session) => definition.value(VariableScope::Global, state),
        (_, VariableScope::Global) => super::initial(&*state.engine.store).get(definition, state),
    }
}

/// SET NAMES or SET CHARACTER SET. For both, no character set means the server's default.
pub struct Names {
    charset: Charset,
    collation: Collation,
}

impl Names {
    pub fn check(
        charset: Option<Charset>,
        collation: Option<Collation>,
        state: &State,
    ) -> Result<Self> {
        let charset =
            charset.unwrap_or_else(|| super::global(&*state.engine.store).settings.client_charset);
        let collation = collation.unwrap_or(charset.default_collation());
        if collation.charset() != charset {
            return Err(collation_mismatch(collation, charset));
        }
        Ok(Self { charset, collation })
    }

    /// SET CHARACTER SET gives literals the collation of the current database.
    pub fn of_character_set(charset: Option<Charset>, state: &State) -> Result<Self> {
        Ok(Self { collation: database_collation(state), ..Self::check(charset, None, state)? })
    }

    pub fn apply(self, variables: &mut Variables) {
        variables.settings.speak(self.charset, self.collation);
        variables.generation += 1;
    }
}
