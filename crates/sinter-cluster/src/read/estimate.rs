//! Guessing how many entries some ranges hold, from a sample that the node keeps of each table.
//!
//! A statement waits for a sample only if there is none, or if the node's own commits have changed
//! the table's size by half. Those that merely grow old are taken again in the background.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use sinter_catalog::{Index, Table, TableId};
use sinter_store::KeyRange;
use sinter_types::Result;

use super::sample::Sample;
use crate::Node;

/// A sample of this age is taken again if it has been used. If not, it is dropped at the greater age.
const RENEWAL_AGE: Duration = Duration::from_secs(60);
const MAX_AGE: Duration = Duration::from_secs(3600);
/// A table may always grow or shrink by this many rows on one sample.
const TOLERATED_ROWS: f64 = 64.0;

#[derive(Default)]
pub struct Estimates(Mutex<BTreeMap<TableId, Kept>>);

struct Kept {
    sample: Arc<Sample>,
    taken: Duration,
    is_used: bool,
    /// The rows that this node has added since, less those that it has deleted.
    growth: i64,
}

impl Estimates {
    pub(super) fn grow(&self, growth: &BTreeMap<TableId, i64>) {
        let mut all = self.0.lock();
        for (table, rows) in growth {
            if let Some(kept) = all.get_mut(table) {
                kept.growth += rows;
            }
        }
    }

    /// With the growth since. `None` tells the caller to take a new one, and others to make do.
    fn use_sample(&self, table: &Table, index: &Index) -> Option<(Arc<Sample>, i64)> {
        let mut all = self.0.lock();
        let kept = all.get_mut(&table.id).filter(|kept| kept.sample.has(index.id))?;
        kept.is_used = true;
        if kept.growth.abs() as f64 > kept.sample.rows / 2.0 + TOLERATED_ROWS {
            kept.growth = 0;
            return None;
        }
        Some((Arc::clone(&kept.sample), kept.growth))
    }
}

pub fn estimate_rows(node: &Node, table: &Table, index: &Index, ranges: &[KeyRange]) -> u64 {
    if ranges.iter().all(|range| range.is_point) {
        return ranges.len() as u64;
    }
    let (sample, growth) = (node.estimates.use_sample(table, index))
        .unwrap_or_else(|| (renew(node, table).unwrap_or_else(|_| make_do(node, table)), 0));
    let whole = KeyRange::whole(table.primary_key().id);
    let rows = ranges.iter().map(|range| match range {
        _ if range.is_point => 1.0,
        _ if *range == whole => sample.rows + growth as f64,
        _ => sample.entries_in(index.id, range),
    });
    rows.sum::<f64>().round() as u64
}

/// A background step, which takes at most one sample.
pub fn refresh_estimates(node: &Node) -> Result<()> {
    let (now, catalog) = (node.link.time.elapsed(), node.catalog());
    let age = |kept: &Kept| now.saturating_sub(kept.taken);
    let mut all = node.estimates.0.lock();
    all.retain(|&table, kept| {
        catalog.table_by_id(table).is_some() && (kept.is_used || age(kept) < MAX_AGE)
    });
    let due = all.iter().filter(|(_, kept)| kept.is_used && age(kept) >= RENEWAL_AGE);
    let oldest =
        due.min_by_key(|(_, kept)| kept.taken).and_then(|(&id, _)| catalog.table_by_id(id));
    drop(all);
    oldest.map_or(Ok(()), |table| renew(node, table).map(drop))
}

fn renew(node: &Node, table: &Table) -> Result<Arc<Sample>> {
    Sample::take(&node.link, table).map(|sample| keep(node, table, Arc::new(sample)))
}

/// With a server down, no statement should try again.
fn make_do(node: &Node, table: &Table) -> Arc<Sample> {
    let old = node.estimates.0.lock().get(&table.id).map(|kept| Arc::clone(&kept.sample));
    let old = old.filter(|old| table.indexes.iter().all(|index| old.has(index.id)));
    keep(node, table, old.unwrap_or_else(|| Arc::new(Sample::of_nothing(table))))
}

fn keep(node: &Node, table: &Table, sample: Arc<Sample>) -> Arc<Sample> {
    let taken = node.link.time.elapsed();
    let kept = Kept { sample: Arc::clone(&sample), taken, is_used: false, growth: 0 };
    node.estimates.0.lock().insert(table.id, kept);
    sample
}
