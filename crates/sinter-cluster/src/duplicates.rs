//! Finding the rows that share a value in a unique index, by a walk through its hints.
//!
//! Hints with one value are neighbours, so only the rows of such *runs* are read.

use sinter_catalog::{Index, Table};
use sinter_store::format::entry::EntryReader;
use sinter_types::Result;

use crate::Link;
use crate::backend::Item;
use crate::hints::{Standing, judge_hints};
use crate::walk::Walk;

pub struct Duplicates<'a> {
    link: &'a Link,
    table: &'a Table,
    index: &'a Index,
    reader: EntryReader<'a>,
}

/// The images of two rows that had one value at one moment.
pub struct Duplicate {
    pub first: Vec<u8>,
    pub second: Vec<u8>,
}

impl<'a> Duplicates<'a> {
    pub fn new(link: &'a Link, table: &'a Table, index: &'a Index) -> Self {
        Self { link, table, index, reader: EntryReader::new(table, index) }
    }

    /// The walk's next hints. They end with a whole run, or with enough of it to show a duplicate.
    pub fn stretch(&self, walk: &mut Walk<'_>, limit: usize) -> Result<Vec<Item>> {
        let mut hints = Vec::new();
        loop {
            hints.extend(walk.items(limit)?);
            let last = hints.last().and_then(|hint| self.value(hint));
            if walk.rest.is_none() || last.is_none() {
                return Ok(hints);
            }
            let earlier = hints.iter().take_while(|hint| self.value(hint) != last).count();
            if let Some(start) = hints.get(earlier).filter(|_| earlier > 0) {
                walk.step_back_to(&start.address.key);
                hints.truncate(earlier);
                return Ok(hints);
            }
            hints = self.live(hints)?.into_iter().map(|(hint, _)| hint).collect();
            if hints.len() > 1 {
                return Ok(hints);
            }
        }
    }

    /// A value may pass from one row to another between their reads. So they are read twice: a hint
    /// is live for one stretch of time.
    pub fn among(&self, hints: Vec<Item>) -> Result<Vec<Duplicate>> {
        let once = self.live(self.in_runs(hints))?.into_iter().map(|(hint, _)| hint);
        let twice = self.live(self.in_runs(once.collect()))?;
        let runs = twice.chunk_by(|left, right| self.are_alike(&left.0, &right.0));
        let pairs = runs.filter_map(<[_]>::split_first).flat_map(|((_, first), others)| {
            others
                .iter()
                .map(|(_, second)| Duplicate { first: first.clone(), second: second.clone() })
        });
        Ok(pairs.collect())
    }

    fn value<'h>(&self, hint: &'h Item) -> Option<&'h [u8]> {
        self.reader.unique_key(&hint.address.key, self.index)
    }

    fn are_alike(&self, left: &Item, right: &Item) -> bool {
        self.value(left).is_some_and(|value| right.address.key.starts_with(value))
    }

    fn in_runs(&self, hints: Vec<Item>) -> Vec<Item> {
        let runs = hints.chunk_by(|left, right| self.are_alike(left, right));
        runs.filter(|run| run.len() > 1).flatten().cloned().collect()
    }

    /// With the images of their rows.
    fn live(&self, hints: Vec<Item>) -> Result<Vec<(Item, Vec<u8>)>> {
        let standings = judge_hints(self.link, self.table, self.index, &hints)?;
        let with_image = |(hint, standing)| match standing {
            Standing::Live(_, found) => Some((hint, found.visible?.image?)),
            Standing::Stale | Standing::Undecided(_) => None,
        };
        Ok(hints.into_iter().zip(standings).filter_map(with_image).collect())
    }
}
