//! Any text is parsed or refused, and a query that is printed parses again.

#![no_main]

use sinter_sql::ast::Statement;
use sinter_sql::{Dialect, Parser};
use sinter_types::SqlMode;

libfuzzer_sys::fuzz_target!(|sql: &[u8]| {
    let odd = SqlMode::ANSI_QUOTES | SqlMode::NO_BACKSLASH_ESCAPES | SqlMode::IGNORE_SPACE;
    for sql_mode in [SqlMode::default(), odd] {
        sinter_sql::write_shape(sql, sql_mode, &mut Vec::new());
        let dialect = Dialect { sql_mode, ..Dialect::default() };
        sinter_sql::Template::default().read(sql, dialect);
        let parsed = Parser::new(sql, dialect).next_statement();
        if let Ok(Statement::Query(query)) = parsed.map(|parsed| parsed.statement) {
            let printed = query.to_string();
            let again = sinter_sql::parse_query(&printed);
            // Printing adds parentheses, which may pass the limit on depth.
            let is_too_deep = again.as_ref().is_err_and(|error| error.code() == 1436);
            assert!(again.is_ok() || is_too_deep, "{printed}: {again:?}");
        }
    }
});
