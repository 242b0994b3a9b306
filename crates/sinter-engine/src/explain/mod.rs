//! EXPLAIN, in the columns and the words that MySQL uses.

mod names;
mod table;
mod tree;

use sinter_sql::ast::ExplainFormat;
use sinter_store::Transaction;
use sinter_types::Result;
use sinter_types::errors::unsupported;

pub use self::tree::text as tree_text;
use crate::execute::{Execution, Flow, Profile};
use crate::program::Program;
use crate::report::Report;

pub fn report(program: &Program, format: Option<ExplainFormat>) -> Result<Report> {
    match format {
        None | Some(ExplainFormat::Traditional) => Ok(table::report(program)),
        Some(ExplainFormat::Tree) => Ok(tree::report(program, None)),
        Some(ExplainFormat::Json) => Err(unsupported("EXPLAIN FORMAT=JSON")),
    }
}

/// Runs the query and drops its rows. Of a write, it runs only the query that finds the rows.
pub fn analyze(
    program: &Program,
    format: Option<ExplainFormat>,
    execution: &Execution,
    transaction: &dyn Transaction,
) -> Result<Report> {
    match format {
        Some(ExplainFormat::Traditional) => {
            return Err(unsupported("EXPLAIN ANALYZE with TRADITIONAL format"));
        }
        Some(ExplainFormat::Json) => return Err(unsupported("EXPLAIN ANALYZE with JSON format")),
        None | Some(ExplainFormat::Tree) => {}
    }
    let profile = execution.profile.get_or_init(Profile::default);
    if let Some(query) = program.rows() {
        execution.reader(transaction).rows(query, &mut |_| Ok(Flow::More))?;
    }
    Ok(tree::report(program, Some(profile)))
}
