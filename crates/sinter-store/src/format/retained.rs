//! The fields that a row keeps for an undo, and that no column shows.

use sinter_catalog::{ColumnId, RetainedField, Retirement, Table};
use sinter_types::{Result, Value};

use super::row;

/// Copies the retained fields that `image` has, except the earlier values of `changed` columns.
pub fn copy(
    table: &Table,
    image: &[u8],
    changed: impl Fn(ColumnId) -> bool,
    out: &mut Vec<u8>,
) -> Result<()> {
    let is_kept = |field| {
        table.lineage.retained(field).is_some_and(|retained| {
            !matches!(retained.cause, Retirement::Converted { column } if changed(column))
                && !has_stand_in(table, retained)
        })
    };
    row::copy_fields(image, is_kept, out)
}

/// The image of `row`, with the retained fields of the `old` one. `None` if that is the same.
pub fn rewritten(table: &Table, row: &[Value], old: &[u8]) -> Result<Option<Vec<u8>>> {
    let mut new = Vec::with_capacity(old.len() + old.len() / 4);
    row::write(table, row, &mut new);
    copy(table, old, |_| false, &mut new)?;
    Ok((new != old).then_some(new))
}

/// Adds those that an update from `old` to `new` takes over from the row's `image`.
pub fn write_updated(
    table: &Table,
    image: &[u8],
    (old, new): (&[Value], &[Value]),
    out: &mut Vec<u8>,
) -> Result<()> {
    let changed = |column| table.position(column).is_some_and(|at| old.get(at) != new.get(at));
    copy(table, image, changed, out)
}

/// Adds those of a new row.
pub fn write_inserted(table: &Table, out: &mut Vec<u8>) {
    for retained in &table.lineage.retained_fields {
        if let Retirement::Dropped { inserted: Some(value) } = &retained.cause
            && !has_stand_in(table, retained)
        {
            row::write_field(retained.field, value, out);
        }
    }
}

/// While an undo brings a field back, a hidden column reads and writes it.
fn has_stand_in(table: &Table, retained: &RetainedField) -> bool {
    table.job.is_some() && table.columns.iter().any(|column| column.field == retained.field)
}
