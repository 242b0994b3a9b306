//! Reads that give the latest version of every row which a hint leads to, wherever it is now.

use sinter_store::format::row;
use sinter_store::{Scan, Visit, Visitor};
use sinter_types::Result;

use super::pager::Pager;
use super::source::Source;
use crate::transaction::snapshot;
use crate::{ClusterTransaction, Timestamp};

pub fn candidates(
    transaction: &ClusterTransaction<'_>,
    scan: &Scan<'_>,
    visit: &mut Visitor<'_>,
) -> Result<()> {
    let held = &transaction.reading.statement_base;
    let earlier = held.borrow().as_ref().map(|base| base.time());
    let hold = || held.borrow_mut().insert(transaction.node.hold_base()).time();
    if scan.lock.is_some() || scan.is_primary() || snapshot::time_of(transaction, scan)?.is_some() {
        if earlier.is_none() {
            hold();
        }
        return super::rows(transaction, scan, visit);
    }
    match earlier {
        // Earlier scans rely on it, so it cannot be given up for a later one.
        Some(base) => read(transaction, scan, base, visit),
        None => super::again_if_too_old(visit, |visit| read(transaction, scan, hold(), visit)),
    }
}

fn read(
    transaction: &ClusterTransaction<'_>,
    scan: &Scan<'_>,
    base: Timestamp,
    visit: &mut Visitor<'_>,
) -> Result<()> {
    let (source, mut row) = (Source::new(transaction, scan, Some(base))?, row::blank(scan.table));
    let mut stops_at = |image: Option<&[u8]>| {
        let Some(image) = image else { return Ok(false) };
        row::read(scan.table, scan.columns, image, &mut row)?;
        visit(&mut row).map(|verdict| verdict == Visit::Stop)
    };
    for (entry, value) in scan.ranges.iter().filter_map(|it| source.own.entries_in(it)).flatten() {
        if stops_at(source.own.row(&source.row_key(entry, value)?).flatten())? {
            return Ok(());
        }
    }
    let mut pager = Pager::new(source.link, scan);
    while !pager.is_done() {
        for (_, found) in source.next_rows(&mut pager, |_| false)? {
            if stops_at(found.image())? {
                return Ok(());
            }
        }
    }
    Ok(())
}
