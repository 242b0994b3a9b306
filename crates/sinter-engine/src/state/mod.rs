//! What a statement can know of its session.

mod sequences;
mod settings;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use sinter_catalog::{Catalog, ChangeId, SchemaChange, Table, TableId, Tenure};
use sinter_expr::{Env, Host, NamedLocks, Sequences, SessionFact, TextSearch};
use sinter_sql::{Dialect, ast};
use sinter_store::CounterId;
use sinter_types::errors::internal;
use sinter_types::{
    Collation, Context, DataType, DateTime, Error, GtidSet, Interrupt, Result, Value,
};

pub use self::settings::{SECONDS_PER_YEAR, Seconds, Settings, Variables};
use crate::locks::{Claimant, SessionLocks};
use crate::process::Process;
use crate::rights::Identity;
use crate::underway::Underway;
use crate::{Engine, VERSION, errors};

pub struct State<'e> {
    pub engine: &'e Engine,
    pub process: Arc<Process>,
    pub identity: Identity,
    pub database: Option<String>,
    pub variables: Variables,
    pub locks: SessionLocks,
    pub context: Context,
    /// The client asked for matched rows as an UPDATE's count, rather than changed ones.
    pub counts_matched_rows: bool,
    /// By name in lower case.
    pub user_variables: RefCell<HashMap<String, (Value, DataType)>>,
    /// What those that were set since the last [`Rewind`] began held before.
    pub overwritten: RefCell<HashMap<String, Option<(Value, DataType)>>>,
    pub last_insert_id: Cell<u64>,
    /// The running statement has called `LAST_INSERT_ID(value)`.
    pub insert_id_was_set: Cell<bool>,
    /// What LASTVAL gives for each sequence.
    pub last_values: RefCell<HashMap<CounterId, u64>>,
    pub previous: Previous,
    /// The table that the running CREATE TABLE .. SELECT inserts into.
    pub filled_table: Option<TableId>,
    pub has_unnamed_tables: Cell<bool>,
    /// The running statement is a SHOW of one table, which may be a temporary one.
    pub describes_table: Cell<bool>,
    /// That of the running statement, if it is a SHOW with LIKE.
    pub shown_pattern: RefCell<Option<String>>,
    pub schema_change: Underway,
    /// The last that the session put in the history.
    pub last_schema_change: Option<ChangeId>,
    /// The request that it runs for another account, which has no temporary tables here.
    pub approved: Option<Arc<SchemaChange>>,
}

/// What the statement before this one left behind.
#[derive(Default)]
pub struct Previous {
    pub row_count: i64,
    pub found_rows: u64,
    pub warning_count: u64,
    pub error_count: u64,
}

/// The way back to the session's state at the start of a statement, for one that runs again.
pub struct Rewind {
    last_insert_id: u64,
}

impl Rewind {
    pub fn begin(state: &State) -> Self {
        state.overwritten.borrow_mut().clear();
        Self { last_insert_id: state.last_insert_id.get() }
    }

    pub fn apply(&self, state: &State) {
        state.context.warnings.clear();
        state.last_insert_id.set(self.last_insert_id);
        state.insert_id_was_set.set(false);
        let mut variables = state.user_variables.borrow_mut();
        for (name, before) in state.overwritten.take() {
            match before {
                Some(value) => variables.insert(name, value),
                None => variables.remove(&name),
            };
        }
    }
}

impl<'e> State<'e> {
    pub fn new(engine: &'e Engine, process: Arc<Process>, variables: Variables) -> Self {
        let claimant = Rc::new(Claimant::new(engine, &process));
        Self {
            engine,
            process,
            identity: Identity::default(),
            database: None,
            variables,
            locks: SessionLocks::new(claimant),
            context: Context::default(),
            counts_matched_rows: false,
            user_variables: RefCell::default(),
            overwritten: RefCell::default(),
            last_insert_id: Cell::default(),
            insert_id_was_set: Cell::default(),
            last_values: RefCell::default(),
            previous: Previous::default(),
            filled_table: None,
            has_unnamed_tables: Cell::default(),
            describes_table: Cell::default(),
            shown_pattern: RefCell::default(),
            schema_change: Underway::default(),
            last_schema_change: None,
            approved: None,
        }
    }

    pub fn settings(&self) -> &Settings {
        &self.variables.settings
    }

    pub fn dialect(&self, allow_parameters: bool) -> Dialect {
        let settings = self.settings();
        Dialect { sql_mode: settings.sql_mode, charset: settings.client_charset, allow_parameters }
    }

    /// Brings the context up to date for a new statement.
    pub fn refresh_context(&mut self) {
        let settings = &self.variables.settings;
        self.context.now = settings.timestamp.unwrap_or_else(DateTime::now_utc);
        self.context.sql_mode = settings.sql_mode;
        self.context.time_zone.clone_from(&settings.time_zone);
        self.context.max_allowed_packet = settings.max_allowed_packet;
        self.context.warnings.drops_notes = !settings.records_notes;
        self.context.strict = false;
        self.insert_id_was_set.set(false);
        self.describes_table.set(false);
        *self.shown_pattern.get_mut() = None;
    }

    pub fn set_identity(&mut self, identity: Identity) {
        let activity = &mut self.process.activity.lock();
        (activity.account, activity.user) =
            (identity.account.id, identity.account.name.user.clone());
        self.identity = identity;
    }

    pub fn set_database(&mut self, database: Option<String>) {
        self.process.activity.lock().database.clone_from(&database);
        self.database = database;
    }

    pub fn database_or_current<'a>(&'a self, named: Option<&'a str>) -> Result<&'a str> {
        named.or(self.database.as_deref()).ok_or_else(errors::no_database)
    }

    /// The database that `name` is in.
    pub fn database_of<'a>(&'a self, name: &'a ast::TableName) -> Result<&'a str> {
        self.database_or_current(name.database.as_deref())
    }

    pub fn temporary_table<'c>(
        &self,
        catalog: &'c Catalog,
        database: &str,
        name: &str,
    ) -> Option<&'c Arc<Table>> {
        let table = catalog.temporary_table(self.process.id, database, name)?;
        self.schema_change.rests_on_session.set(true);
        self.approved.is_none().then_some(table)
    }

    pub fn is_temporary(&self, catalog: &Catalog, name: &ast::TableName) -> bool {
        self.database_of(name)
            .is_ok_and(|database| self.temporary_table(catalog, database, &name.name).is_some())
    }

    /// Unless the table gets a name, it is dropped once no statement or transaction is running.
    pub fn unnamed(&self, table: Table) -> Table {
        self.has_unnamed_tables.set(true);
        Table { tenure: Tenure::Unnamed(self.process.id), ..table }
    }

    /// IF EXISTS and IF NOT EXISTS turn their error into a note.
    pub fn excuse(&self, excused: bool, condition: Error) -> Result<()> {
        if !excused {
            return Err(condition);
        }
        self.context.note(condition);
        Ok(())
    }

    /// MySQL enforces some of its rules for definitions only in strict mode.
    pub fn complain_of_definition(&self, condition: Error) -> Result<()> {
        if self.context.sql_mode.is_strict() {
            return Err(condition);
        }
        self.context.warn(condition);
        Ok(())
    }

    /// For binding an expression whose literals have `collation`.
    pub fn binding_settings(&self, collation: Collation) -> sinter_expr::Settings<'_> {
        let settings = self.settings();
        sinter_expr::Settings {
            context: &self.context,
            collation,
            div_precision_increment: settings.div_precision_increment,
            group_concat_max_len: settings.group_concat_max_len,
            database: self.database.as_deref(),
        }
    }

    /// For evaluating an expression that has no parameters and no subqueries.
    pub fn env(&self) -> Env<'_> {
        Env { context: &self.context, parameters: &[], outer: &[], host: self }
    }
}

impl Host for State<'_> {
    fn subquery(&self, _: usize, _: &[Value]) -> Result<Value> {
        Err(internal("a subquery outside a transaction"))
    }

    fn relevance(&self, _: TextSearch, _: &Value, _: &[Value], _: bool) -> Result<f64> {
        Err(internal("a MATCH outside a transaction"))
    }

    fn user_variable(&self, name: &str) -> (Value, DataType) {
        self.schema_change.rests_on_session.set(true);
        let known = self.user_variables.borrow().get(&name.to_lowercase()).cloned();
        known.unwrap_or((Value::Null, DataType::varbinary(65_535)))
    }

    fn set_user_variable(&self, name: &str, value: Value, data_type: DataType) {
        let name = name.to_lowercase();
        let before = self.user_variables.borrow_mut().insert(name.clone(), (value, data_type));
        self.overwritten.borrow_mut().entry(name).or_insert(before);
    }

    fn session(&self, fact: SessionFact) -> Value {
        match fact {
            SessionFact::Database => self.database.clone().into(),
            SessionFact::User => self.identity.client().into(),
            SessionFact::CurrentUser => {
                let catalog = self.engine.store.catalog();
                let name = &self.identity.rights(&catalog).account.name;
                format!("{}@{}", name.user, name.host).into()
            }
            SessionFact::ConnectionId => u64::from(self.process.id).into(),
            SessionFact::LastInsertId => self.last_insert_id.get().into(),
            SessionFact::RowCount => self.previous.row_count.into(),
            SessionFact::FoundRows => self.previous.found_rows.into(),
            SessionFact::Version => VERSION.into(),
        }
    }

    fn set_last_insert_id(&self, id: u64) {
        self.last_insert_id.set(id);
        self.insert_id_was_set.set(true);
    }

    fn named_locks(&self) -> &dyn NamedLocks {
        &self.locks
    }

    fn sequences(&self) -> &dyn Sequences {
        self
    }

    fn executed_gtids(&self) -> Result<GtidSet> {
        self.engine.binlog.executed_gtids(&self.process.interrupt)
    }

    fn interrupt(&self) -> &Interrupt {
        &self.process.interrupt
    }
}
