//! Row images.
//!
//! An image is a sequence of fields: a column's `field` as a varint, then the value as
//! [`sinter_types::codec`] encodes it. NULL is written out. A column without a field did not exist
//! when the row was written, and shows its `absent_value`. A field without a column is ignored. So
//! any version of a table's definition can read any of its rows.

use sinter_catalog::{ColumnId, Table};
use sinter_types::{Result, Row, Value, codec};
use smallvec::{SmallVec, smallvec};

use super::varint;

/// A flag for each column, by position.
pub type ColumnSet = SmallVec<[bool; 64]>;

pub fn write(table: &Table, row: &[Value], out: &mut Vec<u8>) {
    for (column, value) in table.columns.iter().zip(row) {
        write_field(column.field, value, out);
    }
}

pub fn write_field(field: ColumnId, value: &Value, out: &mut Vec<u8>) {
    varint::write(field.0.into(), out);
    codec::encode(value, out);
}

/// The image without the table's purged fields. `None` if it has none, or is damaged.
pub fn stripped(table: &Table, image: &[u8]) -> Option<Vec<u8>> {
    let mut kept = Vec::with_capacity(image.len());
    let is_kept = |field| table.lineage.purged_fields.binary_search(&field).is_err();
    copy_fields(image, is_kept, &mut kept).ok()?;
    (kept.len() < image.len()).then_some(kept)
}

pub fn copy_fields(
    mut image: &[u8],
    is_kept: impl Fn(ColumnId) -> bool,
    out: &mut Vec<u8>,
) -> Result<()> {
    while !image.is_empty() {
        let start = image;
        let field = ColumnId(varint::read(&mut image)? as u32);
        codec::skip(&mut image)?;
        if is_kept(field) {
            out.extend_from_slice(&start[..start.len() - image.len()]);
        }
    }
    Ok(())
}

pub fn blank(table: &Table) -> Row {
    vec![Value::Null; table.columns.len()]
}

pub fn read_whole(table: &Table, image: &[u8]) -> Result<Row> {
    let mut row = blank(table);
    let all: ColumnSet = smallvec![true; row.len()];
    read(table, &all, image, &mut row)?;
    Ok(row)
}

/// Decodes the wanted columns into `row`, which has a place for each column of the table.
pub fn read(table: &Table, wanted: &[bool], image: &[u8], row: &mut [Value]) -> Result<()> {
    let (mut rest, end) = (image, wanted.iter().rposition(|&it| it).map_or(0, |last| last + 1));
    for ((column, &is_wanted), value) in table.columns.iter().zip(&wanted[..end]).zip(&mut *row) {
        // Fields follow the order of the columns, unless the table has been altered since.
        if rest.is_empty() || varint::read(&mut rest)? != u64::from(column.field.0) {
            return read_in_any_order(table, wanted, image, row);
        }
        if is_wanted {
            codec::decode_into(&mut rest, value)?;
            column.widen(value);
        } else {
            codec::skip(&mut rest)?;
        }
    }
    Ok(())
}

fn read_in_any_order(
    table: &Table,
    wanted: &[bool],
    mut image: &[u8],
    row: &mut [Value],
) -> Result<()> {
    let mut missing = ColumnSet::from_slice(wanted);
    let mut missing_count = wanted.iter().filter(|&&is_wanted| is_wanted).count();
    let mut expected = 0;
    while missing_count > 0 && !image.is_empty() {
        let field = ColumnId(varint::read(&mut image)? as u32);
        let found = match table.columns.get(expected) {
            Some(column) if column.field == field => Some((expected, column)),
            _ => table.columns.iter().enumerate().find(|(_, column)| column.field == field),
        };
        let Some((position, column)) = found else {
            codec::skip(&mut image)?;
            continue;
        };
        expected = position + 1;
        match missing.get_mut(position).zip(row.get_mut(position)) {
            Some((is_missing @ true, value)) => {
                codec::decode_into(&mut image, value)?;
                column.widen(value);
                *is_missing = false;
                missing_count -= 1;
            }
            _ => codec::skip(&mut image)?,
        }
    }
    if missing_count > 0 {
        for ((value, column), is_missing) in row.iter_mut().zip(&table.columns).zip(missing) {
            if is_missing {
                value.clone_from(&column.absent_value);
                column.widen(value);
            }
        }
    }
    Ok(())
}
