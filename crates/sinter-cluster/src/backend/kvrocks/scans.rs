//! Scans, as one `HRANGEBYLEX` for each partition.
//!
//! A merged page ends where its shortest part does, and what the others hold beyond that is wasted.
//! So each partition is asked for a little more than its share. If the keys come in runs and the page
//! is short, those that lag are asked again, for more.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

use redis::{Cmd, Value, cmd};
use sinter_types::Result;

use super::Kvrocks;
use super::layout::{HEADING, bounds, field, key_of, read_stored};
use crate::backend::keys::starting_with;
use crate::backend::{Address, Batch, Item, Key, Marks, Page, Partition, Scan};

const PAGE_BYTES: usize = 4 * Batch::USUAL_BYTES;
/// A further round asks this many times fewer partitions, for this many times more.
const GROWTH: usize = 4;
const DELETED_AT_ONCE: usize = 1000;

/// Kvrocks limits a page only by count. So this remembers how large the items were, by the first
/// bytes of their keys, which name the index.
pub struct ItemSizes([AtomicU32; 1024]);

impl Default for ItemSizes {
    fn default() -> Self {
        Self(std::array::from_fn(|_| AtomicU32::new(16 << 10)))
    }
}

impl ItemSizes {
    fn of(&self, keys: &Range<Key>) -> &AtomicU32 {
        let index = &keys.start[..keys.start.len().min(4)];
        &self.0[crc32fast::hash(index) as usize % self.0.len()]
    }

    fn items_in_a_page(&self, keys: &Range<Key>) -> usize {
        (PAGE_BYTES / self.of(keys).load(Ordering::Relaxed) as usize).max(1)
    }

    fn learn(&self, keys: &Range<Key>, items: &[Item]) {
        let size = |it: &Item| size_of::<Item>() + it.address.key.len() + it.stored.value.len();
        if let Some(mean) = items.iter().map(size).sum::<usize>().checked_div(items.len()) {
            self.of(keys).store(mean.min(PAGE_BYTES) as u32, Ordering::Relaxed);
        }
    }
}

/// A scan that is under way.
struct Gathering<'s> {
    scan: &'s Scan<'s>,
    wanted: usize,
    /// How many items to ask of each partition that is `due`.
    share: usize,
    due: Vec<Partition>,
    parts: BTreeMap<Partition, Page>,
}

impl<'s> Gathering<'s> {
    fn new(scan: &'s Scan<'s>, most: usize) -> Self {
        let (wanted, partitions) = (scan.limit.clamp(1, most), scan.partitions.len().max(1));
        let even = wanted.div_ceil(partitions);
        let affordable = (GROWTH * most / partitions).max(2);
        let share = (even + 2 * even.isqrt() + 2).min(wanted).min(affordable);
        Self { scan, wanted, share, due: scan.partitions.to_vec(), parts: BTreeMap::new() }
    }

    /// Asks for one more, which tells whether the range goes on.
    fn command(&self, hash: &str) -> Cmd {
        let [start, end] = bounds(&self.scan.keys);
        let mut command = cmd("HRANGEBYLEX");
        match self.scan.reverse {
            true => command.arg((hash, end, start, "REV")),
            false => command.arg((hash, start, end)),
        };
        command.arg(("LIMIT", 0, self.share + 1)).take()
    }

    fn receive(&mut self, partition: Partition, fields: Vec<(Vec<u8>, Vec<u8>)>) -> Result<()> {
        let last = fields.get(self.share).map(|(field, _)| key_of(field.clone()));
        let mut items = Vec::with_capacity(fields.len());
        for (field, value) in fields {
            let address = Address { partition, key: key_of(field) };
            items.extend(read_stored(value)?.map(|stored| Item { address, stored }));
        }
        self.parts.insert(partition, Page::ending_at(items, last.as_deref(), self.scan));
        Ok(())
    }

    fn plan_next_round(&mut self) {
        let asked = std::mem::take(&mut self.due).len();
        if asked == 0 || self.share >= self.wanted {
            return;
        }
        let rests = self.parts.iter().filter_map(|(&it, page)| Some((it, page.rest.as_ref()?)));
        let mut lagging: Vec<_> = rests.collect();
        lagging.sort_by(|(_, left), (_, right)| {
            (&left.start, &right.end).cmp(&(&right.start, &left.end))
        });
        let Some((_, rest)) = lagging.first() else { return };
        let items = self.parts.values().flat_map(|page| &page.items);
        if GROWTH * items.filter(|item| !rest.contains(&item.address.key)).count() < self.wanted {
            self.due = lagging.iter().take(asked.div_ceil(GROWTH)).map(|(it, _)| *it).collect();
            self.share = self.wanted.min(self.share * GROWTH);
        }
    }
}

impl Kvrocks {
    pub(super) fn scan_pages(&self, scans: &[Scan<'_>]) -> Result<(Vec<Page>, Marks)> {
        let begin = |scan| Gathering::new(scan, self.item_sizes.items_in_a_page(&scan.keys));
        let mut gatherings: Vec<_> = scans.iter().map(begin).collect();
        let mut marks = Marks::default();
        while gatherings.iter().any(|gathering| !gathering.due.is_empty()) {
            marks.raise(self.gather(&mut gatherings)?);
            gatherings.iter_mut().for_each(Gathering::plan_next_round);
        }
        let merge = |Gathering { scan, parts, .. }| {
            let page = Page::merge(parts.into_values().collect(), scan.reverse);
            self.item_sizes.learn(&scan.keys, &page.items);
            page
        };
        Ok((gatherings.into_iter().map(merge).collect(), marks))
    }

    /// A partition's heading is read once, after all of its ranges.
    fn gather(&self, gatherings: &mut [Gathering<'_>]) -> Result<Marks> {
        let mut askers = BTreeMap::<_, Vec<_>>::new();
        for (place, gathering) in gatherings.iter().enumerate() {
            gathering.due.iter().for_each(|&it| askers.entry(it).or_default().push(place));
        }
        let (directory, replies) = self.read(&askers, |hash, places| {
            let ranges = places.iter().map(|&place| gatherings[place].command(hash));
            ranges.chain([cmd("HGET").arg((hash, HEADING)).take()]).collect()
        })?;
        let mut marks = Marks::default();
        for ((partition, places), mut replies) in askers.into_iter().zip(replies) {
            let heading = replies.pop().unwrap_or_default();
            marks.raise(self.served(&directory, partition, heading)?.marks);
            for (place, reply) in places.into_iter().zip(replies) {
                gatherings[place].receive(partition, self.pairs(reply)?)?;
            }
        }
        Ok(marks)
    }

    fn pairs(&self, reply: Value) -> Result<Vec<(Vec<u8>, Vec<u8>)>> {
        let mut values = self.endpoint.decode::<Vec<Vec<u8>>>(reply)?.into_iter();
        Ok(std::iter::from_fn(|| values.next().zip(values.next())).collect())
    }

    pub(super) fn delete_keys(&self, partition: Partition, keys: &Range<Key>) -> Result<()> {
        let only = BTreeMap::from([(partition, ())]);
        let change = |name, fields: &[Vec<u8>]| {
            self.read(&only, |hash, ()| vec![cmd(name).arg(hash).arg(fields).take()]).map(drop)
        };
        let (mut rest, mut deleted) = (Some(keys.clone()), 0);
        while let Some(keys) = rest {
            let scan =
                Scan { partitions: &[partition], keys, reverse: false, limit: DELETED_AT_ONCE };
            let page = self.scan_pages(&[scan])?.0.remove(0);
            let fields: Vec<_> = page.items.iter().map(|item| field(&item.address.key)).collect();
            if !fields.is_empty() {
                change("HDEL", &fields)?;
            }
            (rest, deleted) = (page.rest, deleted + fields.len());
        }
        // A large index is gone, and its neighbours' scans need guards.
        if deleted >= DELETED_AT_ONCE && *keys == starting_with(&keys.start) {
            change("HSETNX", &[field(&keys.start), Vec::new(), field(&keys.end), Vec::new()])?;
        }
        Ok(())
    }
}
