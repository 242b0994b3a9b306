//! System variables.
//!
//! `definitions` is the table of them all. Those that Sinter acts on live in the typed
//! `state::Settings`, so a statement reads a field and a new session copies one small struct.

mod assignment;
mod definitions;
mod errors;
mod field;
mod gtids;
mod kind;

use std::time::{Duration, Instant};

use sinter_catalog::Policy;
use sinter_sql::ast::{self, VariableScope};
use sinter_store::{Isolation, Store};
use sinter_types::{Collation, DataType, Interrupt, Result, SqlMode, Value};

pub use self::assignment::{Assignment, Names};
use self::definitions::{DEFINITIONS, Definition, Scope, Storage};
pub use self::field::Field;
use self::kind::Kind;
use crate::state::{State, Variables};

/// Some drivers list all variables as they connect, and must not wait for the binary log.
const LISTING_PATIENCE: Duration = Duration::from_millis(250);

/// The values that a server starts with, on this store.
fn initial(store: &dyn Store) -> Variables {
    let mut variables = Variables::default();
    variables.settings.isolation = match store.default_isolation() {
        Isolation::ReadCommitted => ast::IsolationLevel::ReadCommitted,
        Isolation::RepeatableRead => ast::IsolationLevel::RepeatableRead,
    };
    variables.settings.batches_joins = store.remote().is_some();
    variables
}

/// The server's values, which new sessions start from.
pub fn global(store: &dyn Store) -> Variables {
    let mut variables = initial(store);
    for (name, value) in &store.catalog().policy().globals {
        // Only a node of another release can have set one that does not fit.
        let _ = Definition::named(name).and_then(|it| variables.set(it, value.clone()));
    }
    variables
}

/// SET GLOBAL lasts for as long as some node runs.
pub fn forget_globals_if_alone(store: &dyn Store) -> Result<()> {
    store.amend_catalog(&mut |edit| {
        let policy = edit.base().policy();
        if !policy.globals.is_empty() && store.peers().session_ids_of_others()?.is_empty() {
            edit.put_policy(Policy { globals: Vec::new(), ..policy.clone() });
        }
        Ok(())
    })
}

/// With what the client asked for in its handshake.
pub fn at_login(store: &dyn Store, collation: Option<Collation>, ignore_space: bool) -> Variables {
    let mut variables = global(store);
    if let Some(collation) = collation {
        variables.settings.speak(collation.charset(), collation);
    }
    if ignore_space {
        variables.settings.sql_mode |= SqlMode::IGNORE_SPACE;
    }
    variables
}

/// The values that Sinter acts on, for [`restore`].
pub fn save(variables: &Variables) -> Vec<(String, Value)> {
    let saved = |definition: &Definition| match definition.storage {
        Storage::Setting { get, .. } if definition.scope != Scope::Global => {
            Some((definition.name.to_owned(), get(&variables.settings)))
        }
        _ => None,
    };
    DEFINITIONS.iter().filter_map(saved).collect()
}

/// Where setting one variable changes another, that one comes later by name.
pub fn restore(saved: &[(String, Value)]) -> Result<Variables> {
    let mut variables = Variables::default();
    for (name, value) in saved {
        if let Storage::Setting { set, .. } = Definition::named(name)?.storage {
            set(&mut variables.settings, value).ok_or_else(|| errors::wrong_type(name))?;
        }
    }
    Ok(variables)
}

impl Variables {
    fn set(&mut self, definition: &'static Definition, value: Value) -> Result<()> {
        let name = definition.name;
        match definition.storage {
            Storage::Setting { set, .. } => {
                set(&mut self.settings, &value).ok_or_else(|| errors::wrong_type(name))?;
                // Clients switch autocommit for each transaction, and no plan depends on it.
                self.generation += u64::from(name != "autocommit");
            }
            Storage::Hint(_) => drop(self.hints.insert(name, value)),
            _ => {}
        }
        Ok(())
    }

    fn get(&self, definition: &Definition, state: &State) -> Result<Value> {
        let kind = definition.kind;
        Ok(match definition.storage {
            Storage::Asked { get, .. } => {
                get(&state.engine.binlog, &state.process.interrupt)?.to_string().into()
            }
            Storage::Setting { get, .. } => get(&self.settings),
            Storage::Durable { get, .. } => get(state.engine.store.catalog().policy()),
            Storage::Hint(default) => {
                self.hints.get(definition.name).cloned().unwrap_or_else(|| kind.read(default))
            }
            Storage::Fixed(shown) | Storage::Constant(shown) => kind.read(shown),
            Storage::Derived(look_up) | Storage::Fact(look_up) => look_up(state),
            Storage::LastInsertId => state.last_insert_id.get().into(),
        })
    }
}

impl Definition {
    fn named(name: &str) -> Result<&'static Self> {
        let wanted = || name.bytes().map(|byte| byte.to_ascii_lowercase());
        let place = DEFINITIONS.binary_search_by(|known| known.name.bytes().cmp(wanted()));
        place.map(|place| &DEFINITIONS[place]).map_err(|_| errors::unknown_variable(name))
    }

    /// A variable that is only global shows its global value to a session too.
    fn value(&self, scope: VariableScope, state: &State) -> Result<Value> {
        if scope == VariableScope::Global || self.scope == Scope::Global {
            return global(&*state.engine.store).get(self, state);
        }
        Ok(match state.variables.get(self, state)? {
            Value::Null if self.kind == Kind::Timestamp => state.context.now.to_value(),
            value => value,
        })
    }
}

/// The value of `@@name`. It holds for the running statement only.
pub fn read(variable: &ast::SystemVariable, state: &State) -> Result<(Value, DataType)> {
    let definition = Definition::named(&variable.name)?;
    match (variable.scope, definition.scope) {
        (Some(VariableScope::Session), Scope::Global) => {
            Err(errors::wrong_use(definition.name, "GLOBAL"))
        }
        (Some(VariableScope::Global), Scope::Session) => {
            Err(errors::wrong_use(definition.name, "SESSION"))
        }
        (scope, _) => {
            let value = definition.value(scope.unwrap_or(VariableScope::Session), state)?;
            Ok((value, definition.kind.data_type()))
        }
    }
}

/// Names and values as SHOW VARIABLES prints them, in order of name. One that the store cannot
/// tell just now is left out.
pub fn list(scope: VariableScope, state: &State) -> Vec<(&'static str, String)> {
    let in_scope =
        |known: &&Definition| scope == VariableScope::Session || known.scope != Scope::Session;
    let shown = |known: &Definition| {
        let value = match (&known.storage, state.shown_pattern.borrow().as_deref()) {
            (Storage::Asked { get, .. }, None) => {
                let deadline = Interrupt::default();
                deadline.set_deadline(Some(Instant::now() + LISTING_PATIENCE));
                get(&state.engine.binlog, &deadline).ok()?.to_string().into()
            }
            (Storage::Asked { .. }, Some(pattern))
                if Collation::default().like(
                    known.name,
                    pattern,
                    Some('\\'),
                    &state.process.interrupt,
                ) != Ok(true) =>
            {
                return None;
            }
            _ => known.value(scope, state).ok()?,
        };
        Some((known.name, known.kind.show(&value)))
    };
    DEFINITIONS.iter().filter(in_scope).filter_map(shown).collect()
}
