//! Reads that give the latest version of every row which a hint leads to, wherever it is now.

use sinter_store::format::row;
use sinter_store::{Scan, Visit, Visitor};
use sinter_types::Result;

use super::pager::Pager;
use super::snapshot;
use super::source::Source;
use crate::ClusterTransaction;

pub fn scan_candidates(
    transaction: &ClusterTransaction<'_>,
    scan: &Scan<'_>,
    visit: &mut Visitor<'_>,
) -> Result<()> {
    let base = transaction.reading.statement_base.get_or_init(|| transaction.node.hold_base());
    if scan.lock.is_some() || scan.is_primary() || snapshot::time_of(transaction, scan)?.is_some() {
        return super::scan(transaction, scan, visit);
    }
    let (source, mut row) =
        (Source::new(transaction, scan, Some(base.time()))?, row::blank(scan.table));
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
