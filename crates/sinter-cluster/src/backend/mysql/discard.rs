//! Deleting what a server has left of a partition.

use sinter_types::Result;

use super::MySql;
use super::connection::{Connection, Outcome};
use super::items::literal;
use super::partitions::{Record, Stage};
use crate::backend::{Batch, Partition};

impl MySql {
    /// Empties a partition that is being discarded, and leaves any other alone.
    pub(super) fn discard(&self, partition: Partition) -> Result<()> {
        let claim = self.amend(partition, |_, record| Ok(record.claim))?;
        // With another claim it has been filled again meanwhile.
        let is_due = |record: &Record| record.stage == Stage::Discarding && record.claim == claim;
        for table in ["sinter_items", "sinter_journal"] {
            let mut reached = Some(Vec::new());
            while let Some(start) = reached {
                reached = self.amend(partition, |connection, record| match is_due(record) {
                    true => delete_some(connection, table, partition, &start),
                    false => Ok(None),
                })?;
            }
        }
        self.amend(partition, |_, record| {
            if is_due(record) {
                record.stage = Stage::Absent;
            }
            Ok(())
        })
    }
}

/// Deletes the first rows from the name `start` on, and returns the last of their names.
fn delete_some(
    connection: &mut Connection,
    table: &str,
    partition: Partition,
    start: &[u8],
) -> Outcome<Option<Vec<u8>>> {
    let start = literal(start);
    let rows =
        format!("FROM {table} FORCE INDEX (PRIMARY) WHERE part = {partition} AND name >= {start}");
    let first = format!("SELECT name {rows} ORDER BY name LIMIT {}", Batch::MAX_KEYS);
    let last = connection.select::<Vec<u8>>(&first)?.pop();
    if let Some(last) = &last {
        connection.push(&format!("DELETE {table} {rows} AND name <= {}", literal(last)))?;
    }
    Ok(last)
}
