//! The rules for ASYNC, SEARCH and FULLTEXT indexes.

use sinter_catalog::{Column, Index, IndexMethod, Table, Tenure, TextParser};
use sinter_sql::ast::{IndexDefinition, IndexKind, KeySource};
use sinter_types::errors::unsupported;
use sinter_types::{DataType, Result};

use super::column::{columns_of, is_virtual};
use super::errors;
use crate::errors::wrong_usage;

sinter_types::mysql_errors! {
    unknown_parser(name) = 1128 "HY000" "Function '{name}' is not defined";
    not_text(column) = 1283 "HY000" "Column '{column}' cannot be part of FULLTEXT index";
    temporary_full_text() = 1796 "HY000" "Cannot create FULLTEXT index on temporary InnoDB table";
    virtual_full_text() = 3106 "HY000"
        "'Fulltext index on virtual generated column' is not supported for generated columns.";
    functional_full_text() = 3759 "HY000" "Fulltext functional index is not supported.";
    unique_async() = 9303 "HY000"
        "An ASYNC index cannot be unique, because a write does not look at it";
}

pub fn method(definition: &IndexDefinition, table: &Table) -> Result<IndexMethod> {
    let parser = match &definition.parser {
        None => TextParser::Words,
        Some(name) if name.eq_ignore_ascii_case("ngram") => TextParser::Ngram,
        Some(name) => return Err(unknown_parser(name)),
    };
    let method = match (definition.kind, definition.is_async) {
        (IndexKind::FullText, _) => IndexMethod::FullText(parser),
        (IndexKind::Search, _) => IndexMethod::Search(parser),
        (_, false) => return Ok(IndexMethod::Ordinary),
        (IndexKind::Plain, true) => IndexMethod::Async,
        (IndexKind::Primary | IndexKind::Unique, true) => return Err(unique_async()),
    };
    let (is_full_text, name) = (definition.kind == IndexKind::FullText, method.name());
    if matches!(table.tenure, Tenure::Temporary(_)) {
        return Err(on_temporary_table(method));
    }
    for part in &definition.parts {
        match part.source {
            _ if part.descending && method != IndexMethod::Async => {
                return Err(wrong_usage("spatial/fulltext/hash index", "explicit index order"));
            }
            KeySource::Expression(_) | KeySource::Elements(_) if is_full_text => {
                return Err(functional_full_text());
            }
            KeySource::Elements(_) => {
                return Err(unsupported(format_args!("multi-valued {name} indexes")));
            }
            KeySource::Column { prefix: Some(_), .. } if definition.kind == IndexKind::Search => {
                return Err(wrong_usage("SEARCH index", "prefix length"));
            }
            _ => {}
        }
    }
    Ok(method)
}

/// For a definition that was copied from another table.
pub fn check_tenure(table: &Table) -> Result<()> {
    let is_temporary = matches!(table.tenure, Tenure::Temporary(_));
    let index = table.indexes.iter().find(|index| is_temporary && index.is_log_fed());
    index.map_or(Ok(()), |index| Err(on_temporary_table(index.method)))
}

fn on_temporary_table(method: IndexMethod) -> sinter_types::Error {
    match method {
        IndexMethod::FullText(_) => temporary_full_text(),
        _ => unsupported(format_args!("{} indexes on temporary tables", method.name())),
    }
}

/// The columns of an index that is not ordered. They have no limit of length.
pub fn check_columns(index: &Index, table: &Table) -> Result<()> {
    let columns = || columns_of(&index.parts, table);
    let collation = |column: &Column| (!column.is_property()).then(|| column.data_type.collation());
    let first = columns().find_map(collation);
    for column in columns() {
        if column.data_type == DataType::Json {
            return Err(errors::json_key(&column.name));
        }
        if !matches!(index.method, IndexMethod::FullText(_)) {
            continue;
        }
        if !column.has_words() || collation(column).is_some_and(|own| Some(own) != first) {
            return Err(not_text(&column.name));
        }
        if column.is_declared() && is_virtual(column) {
            return Err(virtual_full_text());
        }
    }
    Ok(())
}
