//! Fetches the stored items of a scan's ranges, one stretch after another and one round for each.
//!
//! A round asks for a page of each of many ranges. The stretch ends where the first page stops short
//! of its range's end. Later pages are dropped: rows must be read after their hints, and before any
//! hint that follows. Pages start small, and grow as far as the rows' sizes allow.

use sinter_store::KeyRange;
use sinter_types::Result;

use super::direction::Direction;
use crate::backend::{Item, Key, Scan};
use crate::{Link, Placement};

const FIRST_LIMIT: usize = 32;
const FIRST_ROOM: usize = 512;
const MAX_ROOM: usize = 4096;
const GROWTH: usize = 4;
/// In all the pages of one round.
const MAX_ITEMS: usize = 8192;
/// In the rows of one stretch, if they are like those of the last.
const USUAL_BYTES: usize = 8 << 20;

pub struct Pager<'a> {
    link: &'a Link,
    placement: Placement,
    ranges: &'a [KeyRange],
    direction: Direction,
    /// The edge up to which the ranges have been fetched.
    pub reach: Key,
    /// Of the page for one range.
    limit: usize,
    /// How many rows a stretch may have.
    room: usize,
}

impl<'a> Pager<'a> {
    pub fn new(link: &'a Link, scan: &sinter_store::Scan<'a>) -> Self {
        let direction = Direction { reverse: scan.reverse };
        Self {
            link,
            placement: Placement::of(scan.table, scan.index, link.layout),
            ranges: scan.ranges,
            direction,
            reach: direction.origin(),
            limit: FIRST_LIMIT,
            room: FIRST_ROOM,
        }
    }

    pub fn is_done(&self) -> bool {
        self.unread().next().is_none()
    }

    /// The cells of the next stretch of a primary key, if their row keys are wanted.
    pub fn next_cells(&mut self, is_wanted: impl Fn(&[u8]) -> bool) -> Result<Vec<Item>> {
        if !self.unread().take(self.room).all(|range| range.is_point) {
            let mut items = self.next_pages()?;
            items.retain(|item| is_wanted(&item.address.key));
            return Ok(items);
        }
        let points: Vec<_> = self.unread().take(self.room).collect();
        let keys = points.iter().map(|point| point.start.to_vec()).filter(|key| is_wanted(key));
        let addresses = keys.map(|key| self.placement.address(key)).collect::<Result<Vec<_>>>()?;
        let cells = self.link.get_items(addresses)?;
        self.reach_past(points.last().copied());
        Ok(cells)
    }

    /// The hints of the next stretch of any other index.
    pub fn next_hints(&mut self) -> Result<Vec<Item>> {
        let mut hints = self.next_pages()?;
        if hints.len() > self.room {
            hints.truncate(self.room);
            if let Some(last) = hints.last() {
                self.reach = self.direction.past(&last.address.key);
            }
        }
        Ok(hints)
    }

    /// Learns what the rows of the last stretch took.
    pub fn weigh(&mut self, rows: usize, bytes: usize) {
        let fitting = USUAL_BYTES.saturating_mul(rows).checked_div(bytes).unwrap_or(self.room);
        self.room = fitting.clamp(1, MAX_ROOM);
        self.limit = self.limit.min(self.room);
    }

    fn next_pages(&mut self) -> Result<Vec<Item>> {
        let ranges: Vec<_> = self.unread().take(self.room.min(MAX_ITEMS / self.limit)).collect();
        let partitions: Vec<_> =
            ranges.iter().map(|it| self.placement.partitions(&it.start, &it.end)).collect();
        let scans: Vec<_> = (ranges.iter().zip(&partitions))
            .map(|(range, partitions)| Scan {
                partitions,
                keys: self.direction.rest(range, &self.reach),
                reverse: self.direction.reverse,
                limit: self.limit,
            })
            .collect();
        let (mut items, mut longest) = (Vec::new(), 0);
        for page in self.link.scan(&scans)? {
            let length = page.items.len();
            items.extend(page.items);
            if let Some(rest) = page.rest {
                self.reach = self.direction.near(&rest.start, &rest.end).to_vec();
                // A page of many partitions may be much longer than its limit.
                let filling = self.limit * self.room / length.max(1);
                self.limit = filling.clamp(1, self.room.min(self.limit * GROWTH));
                return Ok(items);
            }
            longest = length.max(longest);
        }
        self.reach_past(ranges.last().copied());
        self.limit = self.limit.min(FIRST_LIMIT.max(2 * longest));
        Ok(items)
    }

    fn reach_past(&mut self, last: Option<&KeyRange>) {
        let edge = last.map(|range| self.direction.far(&range.start, &range.end).to_vec());
        self.reach = edge.unwrap_or_else(|| self.direction.finish());
    }

    /// In the scan's order. The first may be read in part.
    fn unread(&self) -> impl Iterator<Item = &'a KeyRange> + use<'a> {
        let (all, reach, reverse) = (self.ranges, self.reach.as_slice(), self.direction.reverse);
        let mut ranges = match reverse {
            true => all[..all.partition_point(|range| *range.start < *reach)].iter(),
            false => all[all.partition_point(|range| *range.end <= *reach)..].iter(),
        };
        std::iter::from_fn(move || if reverse { ranges.next_back() } else { ranges.next() })
            .filter(|range| !range.is_empty())
    }
}
