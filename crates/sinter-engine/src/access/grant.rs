//! Reads what a GRANT or a REVOKE names.

use sinter_sql::ast::{Grant, GrantLevel};
use sinter_types::Result;

use crate::rights::{Scope, Selection};
use crate::state::State;

pub fn selection_of<'a>(grant: &'a Grant, state: &'a State) -> Result<Selection<'a>> {
    let scope = match &grant.level {
        GrantLevel::Global => Scope::Server,
        GrantLevel::Database(name) => Scope::Databases(state.database_or_current(name.as_deref())?),
        GrantLevel::Table(table) => Scope::Table(state.database_of(table)?, &table.name),
    };
    Selection::new(scope, &grant.privileges)
}
