//! Shorthands on the `mysql` crate's connection.

use std::fmt::Debug;

use mysql::prelude::Queryable;
use mysql::{Conn, MySqlError, Row, Value};

/// Each call fails the test, and names the statement, unless it has the kind of outcome asked for.
pub trait Sql {
    /// Returns the number of affected rows.
    fn run(&mut self, sql: &str) -> u64;
    /// Each row as its values with `|` between them.
    fn rows(&mut self, sql: &str) -> Vec<String>;
    /// The only row.
    fn row(&mut self, sql: &str) -> String;
    /// The error's code.
    fn error(&mut self, sql: &str) -> u16;
}

impl Sql for Conn {
    #[track_caller]
    fn run(&mut self, sql: &str) -> u64 {
        self.rows(sql);
        self.affected_rows()
    }

    #[track_caller]
    fn rows(&mut self, sql: &str) -> Vec<String> {
        let text = |value: Value| match value {
            Value::Bytes(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
            null => null.as_sql(false),
        };
        let line = |row: Row| row.unwrap().into_iter().map(text).collect::<Vec<_>>().join("|");
        match self.query_map(sql, line) {
            Ok(rows) => rows,
            Err(error) => panic!("{sql:.300}: {error}"),
        }
    }

    #[track_caller]
    fn row(&mut self, sql: &str) -> String {
        let mut rows = self.rows(sql);
        assert_eq!(rows.len(), 1, "rows of {sql:.300}");
        rows.remove(0)
    }

    #[track_caller]
    fn error(&mut self, sql: &str) -> u16 {
        match self.query::<Row, _>(sql) {
            Err(mysql::Error::MySqlError(error)) => error.code,
            other => panic!("{sql:.300}: expected the server's error, got {other:?}"),
        }
    }
}

#[track_caller]
pub fn server_error(outcome: mysql::Result<impl Debug>) -> MySqlError {
    match outcome {
        Err(mysql::Error::MySqlError(error)) => error,
        other => panic!("expected the server's error, got {other:?}"),
    }
}

#[track_caller]
pub fn error_code(outcome: mysql::Result<impl Debug>) -> u16 {
    server_error(outcome).code
}
