//! USE, FORCE and IGNORE INDEX.

use std::sync::Arc;

use sinter_catalog::{Table, same_name};
use sinter_sql::ast::{IndexHint, IndexHintKind, IndexHintPurpose};
use sinter_types::Result;

use crate::errors;
use crate::logical::TableSource;

pub fn table_source(table: Arc<Table>, hints: &[IndexHint], alias: &str) -> Result<TableSource> {
    let has = |kind| hints.iter().any(|hint| hint.kind == kind);
    if has(IndexHintKind::Use) && has(IndexHintKind::Force) {
        return Err(errors::wrong_usage("USE INDEX", "FORCE INDEX"));
    }
    let is_choosing = has(IndexHintKind::Use) || has(IndexHintKind::Force);
    let mut usable_indexes: Vec<bool> =
        table.indexes.iter().map(|index| index.visible && !is_choosing).collect();
    let mut ignored = Vec::new();
    for hint in hints {
        for name in &hint.indexes {
            let position =
                index_position(&table, name).ok_or_else(|| errors::unknown_key(name, alias))?;
            match (hint.kind, hint.purpose) {
                (IndexHintKind::Ignore, None | Some(IndexHintPurpose::Join)) => {
                    ignored.push(position)
                }
                (IndexHintKind::Ignore, _) => {}
                _ => usable_indexes[position] = true,
            }
        }
    }
    ignored.into_iter().for_each(|position| usable_indexes[position] = false);
    let avoids_scan = has(IndexHintKind::Force);
    Ok(TableSource { table, usable_indexes, avoids_scan, lock: None, skips_mismatches: false })
}

/// A hint may give just the start of a name, if only one index has it.
fn index_position(table: &Table, name: &str) -> Option<usize> {
    let first = usize::from(table.row_id().is_some());
    let visible =
        || table.indexes.iter().enumerate().skip(first).filter(|(_, index)| index.visible);
    let exact = visible().find(|(_, index)| same_name(&index.name, name));
    let start = name.to_lowercase();
    let mut partial = visible().filter(|(_, index)| index.name.to_lowercase().starts_with(&start));
    exact
        .or_else(|| partial.next().filter(|_| partial.next().is_none()))
        .map(|(position, _)| position)
}
