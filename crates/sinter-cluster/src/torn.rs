//! Finding the transactions that a failover has torn.
//!
//! A promoted replica lacks the last batches of its partitions. A transaction that lay wholly there
//! is gone without a trace. One that spanned servers shows, as a difference between log and rows:
//!
//! - If its home survived, its record names rows that never got their change.
//! - If its home did not, rows elsewhere have a change for which there is no record.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use sinter_catalog::{Difference, Table, TableId};
use sinter_store::format::{entry, row};
use sinter_store::{Change, KeyRange, RowChange, naming};
use sinter_types::{Result, TimeZone, Value};

use crate::backend::{Address, Partition};
use crate::close::close_highest;
use crate::format::RowVersion;
use crate::walk::Walk;
use crate::{Node, Placement, Timestamp, log, read};

const PAGE_LENGTH: usize = 256;

/// What a failover may have taken.
pub struct Loss {
    pub partitions: Vec<Partition>,
    /// They have every batch that bears on a commit up to this time.
    pub intact_until: Timestamp,
}

pub struct TornRow {
    pub committed: Timestamp,
    pub table: Arc<Table>,
    /// Such as "the row with primary key '7'".
    pub row: String,
    /// If so, it is the rest of the transaction that is lost.
    pub has_its_change: bool,
}

/// In order of commit.
pub fn find(node: &Node, loss: &Loss) -> Result<Vec<TornRow>> {
    let until = close_highest(node)?;
    let (mut lacking, mut logged, mut named) = (BTreeMap::new(), BTreeSet::new(), BTreeMap::new());
    let mut position = log::position_after(loss.intact_until);
    loop {
        let records = log::changes_after(node, position, PAGE_LENGTH)?;
        let Some(last) = records.last() else { break };
        position = last.number;
        for record in &records {
            let committed = Timestamp(record.time_microseconds);
            logged.insert(committed);
            match &record.change {
                Change::Rows(changes) => {
                    note_lacking(node, loss, committed, changes, &mut lacking)?
                }
                Change::Schema(change) => note_named(committed, &change.difference, &mut named),
            }
        }
        if last.time_microseconds > until.0 {
            break;
        }
    }
    let mut torn: Vec<_> = lacking.into_values().collect();
    for table in node.catalog().permanent_tables() {
        let since = named.get(&table.id).copied().flatten().unwrap_or(loss.intact_until);
        let is_unlogged = |time| since < time && time <= until && !logged.contains(&time);
        find_unlogged(node, table, is_unlogged, &mut torn)?;
    }
    torn.sort_by_key(|row| row.committed);
    Ok(torn)
}

/// The rows that a table got before it became permanent have no records.
fn note_named(
    time: Timestamp,
    difference: &Difference,
    named: &mut BTreeMap<TableId, Option<Timestamp>>,
) {
    for table in difference.tables.values().flatten() {
        if !table.is_permanent() {
            named.insert(table.id, None);
        } else if let Some(since) = named.get_mut(&table.id) {
            since.get_or_insert(time);
        }
    }
}

/// A row that is absent may have been deleted since. A later record then clears it.
fn note_lacking(
    node: &Node,
    loss: &Loss,
    committed: Timestamp,
    changes: &[RowChange],
    lacking: &mut BTreeMap<Address, TornRow>,
) -> Result<()> {
    let (catalog, mut written) = (node.catalog(), BTreeMap::new());
    for change in changes {
        let Some(table) = catalog.table_by_id(change.table) else { continue };
        let placement = Placement::of(table, table.primary_key(), node.link.layout);
        for (image, is_there) in [(&change.old, false), (&change.new, true)] {
            let Some(row) = image.as_ref().map(|it| it.decode(table)).transpose()? else {
                continue;
            };
            let address = placement.address(entry::row_key(table, &row))?;
            if loss.partitions.contains(&address.partition) {
                written.insert(address, (table, row, is_there));
            }
        }
    }
    let addresses: Vec<_> = written.keys().cloned().collect();
    let found = read::latest(&node.link, &addresses)?;
    for ((address, (table, row, is_there)), found) in written.into_iter().zip(found) {
        let is_as_new = found.visible.as_ref().is_some_and(|it| it.committed >= committed);
        if is_as_new || (!is_there && found.image().is_none()) {
            lacking.remove(&address);
        } else {
            let (table, row) = (table.clone(), name_of(table, &row));
            lacking.insert(address, TornRow { committed, table, row, has_its_change: false });
        }
    }
    Ok(())
}

fn find_unlogged(
    node: &Node,
    table: &Arc<Table>,
    is_unlogged: impl Fn(Timestamp) -> bool,
    torn: &mut Vec<TornRow>,
) -> Result<()> {
    let describe = |image: &Vec<u8>| row::read_whole(table, image).map(|row| name_of(table, &row));
    let mut walk = Walk::over(&node.link, &KeyRange::whole(table.primary_key().id));
    while walk.rest.is_some() {
        let rows = read::resolve_items(&node.link, walk.items(PAGE_LENGTH)?)?;
        let versions = rows.into_iter().filter_map(|(_, found)| found.visible);
        for RowVersion { committed, image, .. } in versions.filter(|it| is_unlogged(it.committed)) {
            let row = image.as_ref().map_or_else(|| Ok("a deleted row".to_owned()), describe)?;
            torn.push(TornRow { committed, table: table.clone(), row, has_its_change: true });
        }
    }
    Ok(())
}

fn name_of(table: &Table, row: &[Value]) -> String {
    naming::describe_row(table, row, &TimeZone::default())
}
