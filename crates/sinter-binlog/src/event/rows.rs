//! The row changes of a transaction.
//!
//! The log does not tell where a statement ended. So each run of one kind of change to one table
//! counts as a statement: a table map, and then events of a few kilobytes of rows.

use std::sync::Arc;

use foldhash::HashSet;
use sinter_store::RowImage;
use sinter_types::Result;

use super::{Events, HEADER_BYTES, kind};
use crate::packing::{Put, value};
use crate::{Layout, RowEdit};

/// As MySQL's `binlog_row_event_max_size`.
const USUAL_EVENT_BYTES: usize = 8192;
const TABLE_ID_BYTES: usize = 6;

const ENDS_STATEMENT: u8 = 1;
/// Cascades are in the log as changes of their own, and a follower must not repeat them.
const NO_FOREIGN_KEY_CHECKS: u64 = 2;

impl Events {
    pub(super) fn row_changes(&mut self, edits: &[RowEdit], xid: u64) -> Result<()> {
        self.begin_transaction();
        let is_same_run = |first: &RowEdit, second: &RowEdit| {
            Arc::ptr_eq(&first.layout, &second.layout) && kind_of(first) == kind_of(second)
        };
        edits.chunk_by(is_same_run).try_for_each(|run| self.run(run))?;
        self.add(kind::XID, 0, |out| out.put(xid, 8));
        Ok(())
    }

    fn run(&mut self, edits: &[RowEdit]) -> Result<()> {
        let Some(first @ RowEdit { layout, .. }) = edits.first() else { return Ok(()) };
        self.add(kind::TABLE_MAP, 0, |out| {
            out.put(layout.map.id, TABLE_ID_BYTES);
            out.extend_from_slice(&layout.map.body);
        });
        let (mut start, mut keyless_rows) = (self.begin_rows(first), HashSet::default());
        let has_unique_key = layout.table.secondary_indexes().any(|index| index.unique);
        for edit in edits {
            // Without a primary key, a replica updates an event's rows in the order that it finds them.
            let row_id = hidden_id(edit)?;
            let may_clash =
                |id| keyless_rows.contains(&id) || (has_unique_key && !keyless_rows.is_empty());
            if row_id.is_some_and(may_clash) || self.bytes.len() - start > USUAL_EVENT_BYTES {
                self.end(start);
                start = self.begin_rows(first);
                keyless_rows.clear();
            }
            keyless_rows.extend(row_id);
            for image in edit.old.iter().chain(&edit.new) {
                write_row(layout, image, &mut self.bytes)?;
            }
        }
        self.bytes[start + HEADER_BYTES + TABLE_ID_BYTES] |= ENDS_STATEMENT;
        self.end(start);
        Ok(())
    }

    fn begin_rows(&mut self, edit: &RowEdit) -> usize {
        const NO_EXTRA_DATA: u64 = 2;
        let (start, map) = (self.begin(kind_of(edit), 0), &edit.layout.map);
        self.bytes.put(map.id, TABLE_ID_BYTES);
        self.bytes.put(NO_FOREIGN_KEY_CHECKS, 2);
        self.bytes.put(NO_EXTRA_DATA, 2);
        self.bytes.put_packed(map.columns as u64);
        // Each image has all columns.
        let images = edit.old.iter().chain(&edit.new).count();
        self.bytes.extend(std::iter::repeat_n(u8::MAX, images * map.columns.div_ceil(8)));
        start
    }
}

fn kind_of(edit: &RowEdit) -> u8 {
    match (&edit.old, &edit.new) {
        (None, _) => kind::WRITE_ROWS,
        (_, None) => kind::DELETE_ROWS,
        _ => kind::UPDATE_ROWS,
    }
}

/// Of an updated row, in a table without a primary key.
fn hidden_id(edit: &RowEdit) -> Result<Option<i128>> {
    let table = &edit.layout.table;
    let (Some((position, _)), Some(old), Some(_)) = (table.row_id(), &edit.old, &edit.new) else {
        return Ok(None);
    };
    Ok(old.decode(table)?.get(position).and_then(|id| id.as_int()))
}

fn write_row(layout: &Layout, image: &RowImage, out: &mut Vec<u8>) -> Result<()> {
    let row = image.decode(&layout.table)?;
    out.put_bits(layout.values(&row).map(|(_, value)| value.is_null()));
    layout.values(&row).try_for_each(|(column, it)| value::write(it, &column.data_type, out))
}
