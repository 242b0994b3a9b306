//! Reading ranges. A scan is one statement, however many partitions it spans, and the scans of a
//! call share one request.
//!
//! A page that meets a large value, or that lies within one [run](super::items), is read again with
//! more care: its keys first, and then as many values as fit.

use std::collections::BTreeMap;

use sinter_types::Result;

use super::connection::{Connection, Outcome};
use super::items::{self, Listed};
use super::{MySql, partitions, reads};
use crate::backend::{Marks, Page, Scan};

const MAX_PAGE_ITEMS: usize = 2048;
/// Large values end a page when they reach this size together.
const PAGE_BYTES: usize = 4 << 20;

impl MySql {
    pub(super) fn read_pages(
        &self,
        connection: &mut Connection,
        scans: &[Scan<'_>],
    ) -> Outcome<(Vec<Page>, Marks)> {
        let partitions: Vec<_> = scans.iter().flat_map(|scan| scan.partitions).copied().collect();
        reads::begin(connection, &partitions)?;
        scans.iter().try_for_each(|scan| connection.push(&listing(scan, items::SMALL)))?;
        let mut results = connection.end_reading()?.into_iter();
        let mut marks = self.admit(results.next(), &partitions, connection)?;
        let mut pages = Vec::with_capacity(scans.len());
        for (scan, rows) in scans.iter().zip(results) {
            let reach = Reach::of(Listed::read_all(rows)?, scan).ok();
            match reach.filter(|reach| reach.listed.iter().all(|it| it.missing_bytes == 0)) {
                Some(reach) => pages.push(reach.page(scan)),
                None => {
                    let (listed, later_marks) = self.begin_listing(connection, scan)?;
                    marks.raise(later_marks);
                    pages.push(finish_with_care(connection, scan, listed)?);
                }
            }
        }
        Ok((pages, marks))
    }

    /// Reads a page's keys without their values, and leaves the transaction open.
    pub(super) fn begin_listing(
        &self,
        connection: &mut Connection,
        scan: &Scan<'_>,
    ) -> Outcome<(Vec<Listed>, Marks)> {
        reads::begin(connection, scan.partitions)?;
        connection.push(&listing(scan, items::BARE))?;
        let mut results = connection.send()?.into_iter();
        let marks = self.admit(results.next(), scan.partitions, connection)?;
        Ok((Listed::read_all(results.flatten())?, marks))
    }
}

/// Selects one item more than the page is to have.
fn listing(scan: &Scan<'_>, columns: &str) -> String {
    let direction = if scan.reverse { "DESC" } else { "ASC" };
    format!("SELECT {columns} {} ORDER BY name {direction} LIMIT {}", source(scan), limit(scan) + 1)
}

fn source(scan: &Scan<'_>) -> String {
    let index = if scan.partitions.len() == 1 { "PRIMARY" } else { "across_partitions" };
    let partitions = partitions::among(scan.partitions.iter().copied());
    format!(
        "FROM sinter_items FORCE INDEX ({index}) WHERE {partitions} AND {}",
        items::within(&scan.keys)
    )
}

fn limit(scan: &Scan<'_>) -> usize {
    scan.limit.clamp(1, MAX_PAGE_ITEMS)
}

/// The first items of a scan, in its order, with none left out.
struct Reach {
    listed: Vec<Listed>,
    is_complete: bool,
}

/// A listing began and ended among the long keys with this head.
struct Run(Vec<u8>);

impl Reach {
    fn of(mut listed: Vec<Listed>, scan: &Scan<'_>) -> Result<Self, Run> {
        let beyond = if listed.len() > limit(scan) { listed.pop() } else { None };
        if let Some(head) = beyond.as_ref().and_then(head_of) {
            listed.retain(|it| head_of(it) != Some(head));
            if listed.is_empty() {
                return Err(Run(head.to_vec()));
            }
        }
        Ok(Self::sorted(listed, beyond.is_none(), scan))
    }

    /// The server cannot sort a run, so all of it passes here and the first items are kept.
    fn in_run(connection: &mut Connection, scan: &Scan<'_>, Run(head): Run) -> Outcome<Self> {
        let mut first = BTreeMap::new();
        let run = format!("SELECT {} {} AND {}", items::BARE, source(scan), items::in_run(&head));
        connection.stream(&run, |row| {
            let listed = Listed::read(row)?;
            first.insert(items::tail_of(&listed.item.address.key).to_vec(), listed);
            if first.len() > MAX_PAGE_ITEMS {
                drop(if scan.reverse { first.pop_first() } else { first.pop_last() });
            }
            Ok(())
        })?;
        Ok(Self::sorted(first.into_values().collect(), false, scan))
    }

    fn sorted(mut listed: Vec<Listed>, is_complete: bool, scan: &Scan<'_>) -> Self {
        listed.sort_by(|left, right| left.item.address.key.cmp(&right.item.address.key));
        if scan.reverse {
            listed.reverse();
        }
        Self { listed, is_complete }
    }

    fn page(self, scan: &Scan<'_>) -> Page {
        let last = self.listed.last().filter(|_| !self.is_complete);
        let last = last.map(|last| last.item.address.key.clone());
        Page::ending_at(self.listed.into_iter().map(|it| it.item).collect(), last.as_deref(), scan)
    }
}

fn head_of(listed: &Listed) -> Option<&[u8]> {
    items::split(&listed.item.address.key).map(|(head, _)| head)
}

/// Ends the transaction that gave the listing.
fn finish_with_care(
    connection: &mut Connection,
    scan: &Scan<'_>,
    listed: Vec<Listed>,
) -> Outcome<Page> {
    let reach = Reach::of(listed, scan).or_else(|run| Reach::in_run(connection, scan, run))?;
    let fitting = fitting(&reach.listed);
    items::select(connection, items::WHOLE, fitting.iter().map(Listed::address))?;
    let whole = Listed::read_all(connection.end_reading()?.into_iter().flatten())?;
    let is_complete = reach.is_complete && fitting.len() == reach.listed.len();
    Ok(Reach::sorted(whole, is_complete, scan).page(scan))
}

/// The first items, whose values may be read at once.
pub fn fitting(listed: &[Listed]) -> &[Listed] {
    let mut bytes = 0;
    let fills = |listed: &Listed| {
        bytes += listed.missing_bytes;
        bytes >= PAGE_BYTES
    };
    listed.split_inclusive(fills).next().unwrap_or_default()
}
