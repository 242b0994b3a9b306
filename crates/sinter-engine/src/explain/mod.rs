//! EXPLAIN, in the columns and the words that MySQL uses.

mod table;

use sinter_sql::ast::ExplainFormat;
use sinter_types::Result;
use sinter_types::errors::unsupported;

use crate::program::Program;
use crate::report::Report;

pub fn report(program: &Program, analyze: bool, format: Option<ExplainFormat>) -> Result<Report> {
    match format {
        _ if analyze => Err(unsupported("EXPLAIN ANALYZE")),
        None | Some(ExplainFormat::Traditional) => Ok(table::report(program)),
        Some(ExplainFormat::Tree) => Err(unsupported("EXPLAIN FORMAT=TREE")),
        Some(ExplainFormat::Json) => Err(unsupported("EXPLAIN FORMAT=JSON")),
    }
}
