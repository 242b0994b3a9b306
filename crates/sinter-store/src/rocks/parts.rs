//! The rest of a long scan, as parts that several threads can read.

use rocksdb::DB;
use sinter_types::{Interrupt, Result};

use super::cursor::IndexSource;
use super::estimate::estimate_entries;
use super::scan::SnapshotScan;
use super::view::View;
use super::{halving, instance};
use crate::writes::WriteSet;
use crate::{Scan, ScanPart, Visitor};

/// This many take about a millisecond, which is worth a thread's start and the search for a cut.
const ENTRIES_PER_PART: usize = 8192;
/// More than there are threads, so that one which is held up leaves its share to the others.
const MAX_PARTS: usize = 32;

/// For a plain forward scan of a table that the transaction has not written.
pub fn scan_start<'a>(
    db: &'a DB,
    view: &'a View,
    scan: &Scan<'a>,
    interrupt: &'a Interrupt,
    visit: &mut Visitor<'_>,
) -> Result<Vec<Box<ScanPart<'a>>>> {
    let (Scan { table, index, columns, .. }, unwritten) = (*scan, WriteSet::default());
    let source = IndexSource::new(db, &unwritten, table, index)?;
    let mut rest =
        SnapshotScan::new(scan, &source, view, visit).run_for(ENTRIES_PER_PART, interrupt)?;
    if rest.is_empty() {
        return Ok(Vec::new());
    }
    let entries = estimate_entries(db, view, &rest) as usize;
    let count = (entries / ENTRIES_PER_PART).clamp(1, MAX_PARTS);
    halving::cut(db, view, &mut rest, count);
    let part = |ranges: Vec<_>| -> Box<ScanPart<'a>> {
        Box::new(move |visit| {
            instance::prepare_thread();
            let unwritten = WriteSet::default();
            let scan = Scan { index, ..Scan::of_rows(table, &ranges, columns) };
            let source = IndexSource::new(db, &unwritten, table, index)?;
            SnapshotScan::new(&scan, &source, view, visit).run(interrupt)
        })
    };
    Ok(rest.chunks(rest.len().div_ceil(count)).map(<[_]>::to_vec).map(part).collect())
}
