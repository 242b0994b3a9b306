//! System variables.
//!
//! `definitions` is the table of them all. Those that Sinter acts on live in the typed
//! [`Settings`], so a statement reads a field and a new session copies one small struct.

mod assignment;
mod definitions;
mod errors;
mod kind;
mod settings;

use std::collections::BTreeMap;

use parking_lot::RwLock;
use sinter_sql::ast::{self, VariableScope};
use sinter_store::{Isolation, Store};
use sinter_types::{Collation, DataType, Result, SqlMode, Value};

pub use self::assignment::{Assignment, Names};
use self::definitions::{DEFINITIONS, Definition, Scope, Storage};
use self::kind::Kind;
pub use self::settings::{Field, Settings};
use crate::session::State;

/// The server's values, which new sessions start from.
pub struct Globals(RwLock<Variables>);

/// One set of values: a session's, or the server's.
#[derive(Clone, Default)]
pub struct Variables {
    settings: Settings,
    /// The hints that have been set.
    hints: BTreeMap<&'static str, Value>,
    generation: u64,
}

impl Globals {
    pub fn new(store: &dyn Store) -> Self {
        Self(RwLock::new(Variables::initial(store)))
    }

    pub fn requires_tls(&self) -> bool {
        self.0.read().settings.requires_tls
    }

    pub fn max_connections(&self) -> usize {
        self.0.read().settings.max_connections
    }
}

impl Variables {
    /// The values that a server starts with, on this store.
    fn initial(store: &dyn Store) -> Self {
        let mut variables = Self::default();
        variables.settings.isolation = match store.default_isolation() {
            Isolation::ReadCommitted => ast::IsolationLevel::ReadCommitted,
            Isolation::RepeatableRead => ast::IsolationLevel::RepeatableRead,
        };
        variables.settings.batches_joins = store.remote().is_some();
        variables
    }

    pub fn new(globals: &Globals) -> Self {
        globals.0.read().clone()
    }

    /// With what the client asked for in its handshake.
    pub fn at_login(globals: &Globals, collation: Option<Collation>, ignore_space: bool) -> Self {
        let mut variables = Self::new(globals);
        if let Some(collation) = collation {
            variables.settings.speak(collation.charset(), collation);
        }
        if ignore_space {
            variables.settings.sql_mode |= SqlMode::IGNORE_SPACE;
        }
        variables
    }

    /// The values that Sinter acts on, for [`restore`](Self::restore).
    pub fn save(&self) -> Vec<(String, Value)> {
        let saved = |definition: &Definition| match definition.storage {
            Storage::Setting { get, .. } if definition.scope != Scope::Global => {
                Some((definition.name.to_owned(), get(&self.settings)))
            }
            _ => None,
        };
        DEFINITIONS.iter().filter_map(saved).collect()
    }

    /// Where setting one variable changes another, that one comes later by name.
    pub fn restore(saved: &[(String, Value)]) -> Result<Self> {
        let mut variables = Self::default();
        for (name, value) in saved {
            if let Storage::Setting { set, .. } = Definition::named(name)?.storage {
                set(&mut variables.settings, value).ok_or_else(|| errors::wrong_type(name))?;
            }
        }
        Ok(variables)
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Changes when a SET may have changed how a statement binds.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    fn get(&self, definition: &Definition, state: &State) -> Value {
        let kind = definition.kind;
        match definition.storage {
            Storage::Setting { get, .. } => get(&self.settings),
            Storage::Durable { get, .. } => get(state.engine.store.catalog().policy()),
            Storage::Hint(default) => {
                self.hints.get(definition.name).cloned().unwrap_or_else(|| kind.read(default))
            }
            Storage::Fixed(shown) | Storage::Constant(shown) => kind.read(shown),
            Storage::Derived(look_up) | Storage::Fact(look_up) => look_up(state),
            Storage::LastInsertId => state.last_insert_id.get().into(),
        }
    }
}

impl Definition {
    fn named(name: &str) -> Result<&'static Self> {
        let wanted = || name.bytes().map(|byte| byte.to_ascii_lowercase());
        let place = DEFINITIONS.binary_search_by(|known| known.name.bytes().cmp(wanted()));
        place.map(|place| &DEFINITIONS[place]).map_err(|_| errors::unknown_variable(name))
    }

    /// A variable that is only global shows its global value to a session too.
    fn value(&self, scope: VariableScope, state: &State) -> Value {
        if scope == VariableScope::Global || self.scope == Scope::Global {
            return state.engine.globals.0.read().get(self, state);
        }
        match state.variables.get(self, state) {
            Value::Null if self.kind == Kind::Timestamp => state.context.now.to_value(),
            value => value,
        }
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
            let value = definition.value(scope.unwrap_or(VariableScope::Session), state);
            Ok((value, definition.kind.data_type()))
        }
    }
}

/// Names and values as SHOW VARIABLES prints them, in order of name.
pub fn list(scope: VariableScope, state: &State) -> Vec<(&'static str, String)> {
    let in_scope =
        |known: &&Definition| scope == VariableScope::Session || known.scope != Scope::Session;
    let shown = |known: &Definition| (known.name, known.kind.show(&known.value(scope, state)));
    DEFINITIONS.iter().filter(in_scope).map(shown).collect()
}
