//! Plain reads.
//!
//! A snapshot takes each row's version as of its time. That never changes, so the row has one
//! position, and comes in the window that holds it.
//!
//! READ COMMITTED takes the latest version, whose position can change between windows. So the scan
//! remembers the rows that it has given. When a hint leads to any other, that version's position is:
//!
//! - in the window: it is given;
//! - further on: its hint was written before it committed, so a later window meets the row again;
//! - outside the ranges: the row has not matched throughout, and is left out;
//! - already passed: the scan goes back one version, and asks again.
//!
//! Going back never reaches a version that was replaced before the scan began. Hints last until the
//! horizon passes their replacement, so while a row stays in the ranges and has not been given, it
//! has a version that was current during the scan and whose hint is still to come. At first that is
//! the one current at the start, and each meeting either gives the row or finds a later such one.
//!
//! When the remembered rows grow too many, the scan closes the highest clock and goes on as of that
//! time. Positions then stay put, so it goes back only from those passed before, and remembers no more.

use std::collections::BTreeSet;

use sinter_store::format::row;
use sinter_store::{KeyRange, Scan, Visit, Visitor};
use sinter_types::{Result, Row};

use super::cursor::{Cursor, Next, Placed};
use super::past::{self, Search};
use super::source::Source;
use crate::backend::Key;
use crate::close::close_highest;
use crate::transaction::snapshot;
use crate::{ClusterTransaction, Timestamp};

const MAX_GIVEN_BYTES: usize = 2 << 20;
/// What a key takes in a set, beside its bytes.
const KEY_OVERHEAD_BYTES: usize = 48;

pub fn scan(
    transaction: &ClusterTransaction<'_>,
    scan: &Scan<'_>,
    visit: &mut Visitor<'_>,
) -> Result<()> {
    let (as_of, held) = (snapshot::time_of(transaction, scan)?, transaction.node.hold_base());
    // The latest rows of a primary key need nothing that the cleaner takes.
    let base = as_of.or((!scan.is_primary()).then(|| held.time()));
    let source = Source::new(transaction, scan, base)?;
    let mut plain = PlainScan {
        source: &source,
        cursor: Cursor::new(&source),
        row: row::blank(scan.table),
        as_of,
        passed: source.direction.origin(),
        given: BTreeSet::new(),
        given_bytes: 0,
    };
    for range in scan.ranges_in_order() {
        if plain.read_range(range, visit)? == Visit::Stop {
            break;
        }
    }
    Ok(())
}

struct PlainScan<'a> {
    source: &'a Source<'a>,
    /// Over images.
    cursor: Cursor<'a, Vec<u8>>,
    row: Row,
    as_of: Option<Timestamp>,
    /// The edge that windows of the latest rows have reached.
    passed: Key,
    /// The row keys of those windows.
    given: BTreeSet<Key>,
    given_bytes: usize,
}

impl PlainScan<'_> {
    fn read_range(&mut self, range: &KeyRange, visit: &mut Visitor<'_>) -> Result<Visit> {
        let Scan { table, columns, ranges, .. } = self.source.scan;
        self.cursor.enter(range)?;
        let mut is_taken = false;
        loop {
            while self.cursor.needs_window() {
                self.add_window()?;
            }
            let image = match self.cursor.current() {
                None => return Ok(Visit::Matched),
                Some(Next::Own(own)) => Some(own.image),
                // Rows that were read at different moments can show one unique value. With several
                // ranges, each of them may have matched throughout.
                Some(Next::Stored(_)) if is_taken => None,
                Some(Next::Stored(stored)) => {
                    is_taken = range.is_point && ranges.len() == 1;
                    Some(stored.row.as_slice())
                }
            };
            if let Some(image) = image {
                self.source.transaction.locks.interrupt.check()?;
                row::read(table, columns, image, &mut self.row)?;
                if visit(&mut self.row)? == Visit::Stop {
                    return Ok(Visit::Stop);
                }
            }
            self.cursor.advance()?;
        }
    }

    fn add_window(&mut self) -> Result<()> {
        let (source, pager) = (self.source, &mut self.cursor.pager);
        let (direction, start) = (source.direction, pager.reach.clone());
        if self.as_of.is_none() {
            self.passed.clone_from(&start);
            if self.given_bytes > MAX_GIVEN_BYTES {
                self.as_of = Some(close_highest(source.transaction.node)?);
            }
        }
        let rows = source.next_rows(pager, |row_key| self.given.contains(row_key))?;
        let may_meet_again = self.as_of.is_none() && !source.scan.is_primary() && !pager.is_done();
        let mut placed = Vec::with_capacity(rows.len());
        past::search(source.link, rows, self.as_of, |row_key, version| {
            let first = source.positions(row_key, &version)?.into_iter().next();
            let Some((position, image)) = first.zip(version.image) else { return Ok(Search::Done) };
            let is_before = |edge| direction.is_before(&position.key, edge);
            if is_before(&self.passed) {
                return Ok(Search::GoBack);
            }
            if !is_before(&start) && is_before(&pager.reach) {
                if may_meet_again {
                    self.given.insert(row_key.to_vec());
                    self.given_bytes += row_key.len() + KEY_OVERHEAD_BYTES;
                }
                placed.push(Placed { position, row: image });
            }
            Ok(Search::Done)
        })?;
        source.require_sound()?;
        self.cursor.add(placed);
        Ok(())
    }
}
