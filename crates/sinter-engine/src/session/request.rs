//! A statement to run, with what is known of it already.

use sinter_sql::Dialect;
use sinter_sql::ast::Statement;

use super::plan_cache::PlanCache;
use crate::program::Parameters;
use crate::state::State;

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub statement: &'a Statement,
    pub sql: &'a [u8],
    /// The one that `sql` was parsed in, if that was earlier.
    pub dialect: Option<Dialect>,
    pub parameters: Parameters<'a>,
    pub cache: Option<&'a PlanCache>,
    /// That of `sql`, if it is known.
    pub shape: Option<&'a [u8]>,
    pub is_explained: bool,
}

impl<'a> Request<'a> {
    pub fn new(statement: &'a Statement, sql: &'a [u8]) -> Self {
        Self {
            statement,
            sql,
            dialect: None,
            parameters: Parameters::default(),
            cache: None,
            shape: None,
            is_explained: false,
        }
    }

    pub(super) fn dialect(&self, state: &State) -> Dialect {
        self.dialect.unwrap_or_else(|| state.dialect(false))
    }

    /// A statement that runs on this one's behalf.
    pub(super) fn standing_for(&self, statement: &'a Statement) -> Self {
        Self { parameters: self.parameters, ..Self::new(statement, self.sql) }
    }
}
