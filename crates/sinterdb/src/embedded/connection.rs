//! Running SQL.

use std::collections::HashMap;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sinter_engine::{Engine, Session};
use sinter_sql::quote_identifier;
use sinter_types::limits::THREAD_STACK_BYTES;
use sinter_types::{Outcome, Parameter, Result};

use super::decode::RowDecoder;
use super::rows::Rows;
use super::{encode, errors};

/// Past this many, the kept statements are forgotten and prepared again as they come.
const MAX_KEPT_STATEMENTS: usize = 256;

/// One session, for one thread. Outside a [`transaction`](Self::transaction), each statement commits
/// before it returns.
pub struct Connection<'a> {
    pub(super) session: Session<'a>,
    /// The ids of prepared statements, by their text.
    statements: HashMap<String, u32>,
    /// A [`Transaction`](super::Transaction) has borrowed the connection.
    pub(super) expects_transaction: bool,
}

impl<'a> Connection<'a> {
    pub(crate) fn open(engine: &'a Engine, database: &str) -> Result<Self> {
        let session = engine.connect_as_owner()?;
        let mut this = Self { session, statements: HashMap::new(), expects_transaction: false };
        if this.session.use_database(database).is_err() {
            let name = quote_identifier(database);
            this.execute_script(&format!("CREATE DATABASE IF NOT EXISTS {name}; USE {name}"))?;
        }
        Ok(this)
    }

    /// Runs one statement. `parameters` are the values of its `?` marks: `()`, a tuple or an array.
    ///
    /// An UPDATE counts the rows that it matched, changed or not.
    pub fn execute(&mut self, sql: &str, parameters: impl Serialize) -> Result<Outcome> {
        Ok(self.run(sql, encode::parameters(&parameters)?)?.outcome)
    }

    /// Runs statements that are separated by `;`, up to the first that fails.
    pub fn execute_script(&mut self, sql: &str) -> Result<()> {
        self.check_transaction()?;
        // A prepared statement would keep the database and the SQL mode that the script replaces.
        self.forget_statements();
        on_large_stack(|| self.session.query(sql.as_bytes(), true, &mut Rows::default()))
    }

    /// Runs one statement, as [`execute`](Self::execute) does, and returns its rows. Each is read as
    /// a tuple, as a struct whose fields have the columns' names, or as its only value.
    pub fn query<T: DeserializeOwned>(
        &mut self,
        sql: &str,
        parameters: impl Serialize,
    ) -> Result<Vec<T>> {
        let rows = self.run(sql, encode::parameters(&parameters)?)?.into_named();
        rows.map(|row| T::deserialize(RowDecoder(row)).map_err(errors::unreadable)).collect()
    }

    /// As [`query`](Self::query), for a statement that gives exactly one row.
    pub fn query_one<T: DeserializeOwned>(
        &mut self,
        sql: &str,
        parameters: impl Serialize,
    ) -> Result<T> {
        match <[T; 1]>::try_from(self.query(sql, parameters)?) {
            Ok([row]) => Ok(row),
            Err(rows) => Err(errors::unreadable(format_args!("there are {} rows", rows.len()))),
        }
    }

    pub(super) fn run(&mut self, sql: &str, parameters: Vec<Parameter>) -> Result<Rows> {
        self.check_transaction()?;
        on_large_stack(|| {
            let (id, mut rows) = (self.prepared(sql)?, Rows::default());
            self.session.execute(id, parameters, &mut rows).map(|()| rows)
        })
    }

    fn prepared(&mut self, sql: &str) -> Result<u32> {
        if let Some(&id) = self.statements.get(sql) {
            return Ok(id);
        }
        if self.statements.len() >= MAX_KEPT_STATEMENTS {
            self.forget_statements();
        }
        let id = self.session.prepare(sql.as_bytes())?.id;
        self.statements.insert(sql.to_owned(), id);
        Ok(id)
    }

    fn forget_statements(&mut self) {
        let (statements, session) = (self.statements.drain(), &mut self.session);
        on_large_stack(|| statements.for_each(|(_, id)| session.close_statement(id)));
    }

    /// Otherwise what follows a deadlock would commit statement by statement.
    fn check_transaction(&self) -> Result<()> {
        match self.expects_transaction && !self.session.status().in_transaction {
            true => Err(errors::transaction_has_ended()),
            false => Ok(()),
        }
    }
}

impl Drop for Connection<'_> {
    fn drop(&mut self) {
        self.forget_statements();
    }
}

/// The limits on how deeply a statement may nest assume the stack of a server's thread.
fn on_large_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(THREAD_STACK_BYTES / 8 * 7, THREAD_STACK_BYTES, work)
}
