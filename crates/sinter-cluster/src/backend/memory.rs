//! Partitions in memory: the contract in its plainest form, and what the simulation runs on.

use std::collections::BTreeMap;
use std::ops::Range;

use parking_lot::Mutex;
use sinter_types::Result;

use super::{
    Address, Backend, Batch, Check, Item, Key, Marks, Page, Partition, Scan, Status, Stored,
    Verdict, Write, keys,
};
use crate::errors;

pub struct Memory(BTreeMap<Partition, Mutex<Contents>>);

#[derive(Default)]
struct Contents {
    status: Status,
    items: BTreeMap<Key, Stored>,
}

impl Memory {
    pub fn new(partitions: &[Partition]) -> Self {
        Self(partitions.iter().map(|&partition| (partition, Mutex::default())).collect())
    }

    fn with<T>(
        &self,
        partition: Partition,
        marks: &mut Marks,
        work: impl FnOnce(&mut Contents) -> T,
    ) -> Result<T> {
        let contents = self.0.get(&partition).ok_or_else(|| errors::moved(partition, "memory"))?;
        let mut contents = contents.lock();
        let result = work(&mut contents);
        marks.raise(contents.status.marks);
        Ok(result)
    }
}

impl Backend for Memory {
    fn get(&self, addresses: &[Address]) -> Result<(Vec<Option<Stored>>, Marks)> {
        let mut marks = Marks::default();
        let get = |Address { partition, key }: &Address| {
            self.with(*partition, &mut marks, |contents| contents.items.get(key).cloned())
        };
        Ok((addresses.iter().map(get).collect::<Result<_>>()?, marks))
    }

    fn scan(&self, scans: &[Scan<'_>]) -> Result<(Vec<Page>, Marks)> {
        let mut marks = Marks::default();
        let merged = |scan: &Scan<'_>| {
            let page = |&partition| self.with(partition, &mut marks, |it| it.page(partition, scan));
            Ok(Page::merge(scan.partitions.iter().map(page).collect::<Result<_>>()?, scan.reverse))
        };
        Ok((scans.iter().map(merged).collect::<Result<_>>()?, marks))
    }

    fn write(&self, batches: &[Batch]) -> (Vec<Verdict>, Marks) {
        let mut marks = Marks::default();
        let apply = |batch: &Batch| {
            let verdict = self.with(batch.partition, &mut marks, |contents| contents.apply(batch));
            verdict.unwrap_or_else(Verdict::Failed)
        };
        (batches.iter().map(apply).collect(), marks)
    }

    fn status(&self, partitions: &[Partition]) -> Result<Vec<Status>> {
        let status = |&partition| self.with(partition, &mut Marks::default(), |it| it.status);
        partitions.iter().map(status).collect()
    }

    fn delete_range(&self, partitions: &[Partition], keys: &Range<Key>) -> Result<()> {
        partitions.iter().try_for_each(|&partition| {
            self.with(partition, &mut Marks::default(), |contents| {
                contents.items.retain(|key, _| !keys.contains(key));
            })
        })
    }
}

impl Contents {
    fn range(&self, keys: &Range<Key>) -> impl DoubleEndedIterator<Item = (&Key, &Stored)> {
        (!keys.is_empty()).then(|| self.items.range(keys.clone())).into_iter().flatten()
    }

    fn page(&self, partition: Partition, scan: &Scan<'_>) -> Page {
        let mut range = self.range(&scan.keys);
        let mut next = || if scan.reverse { range.next_back() } else { range.next() };
        let found: Vec<_> = std::iter::from_fn(&mut next).take(scan.limit.max(1)).collect();
        let last = next().and(found.last()).map(|(key, _)| key.as_slice());
        let item = |&(key, stored): &(&Key, &Stored)| Item {
            address: Address { partition, key: key.clone() },
            stored: stored.clone(),
        };
        Page::ending_at(found.iter().map(item).collect(), last, scan)
    }

    fn holds(&self, check: &Check) -> bool {
        match check {
            Check::Unchanged(key, version) => self.items.get(key).map(|it| it.version) == *version,
            Check::NoneNewer(keys, version) => self.range(keys).all(|it| it.1.version <= *version),
        }
    }

    fn apply(&mut self, batch: &Batch) -> Verdict {
        let failing = batch.checks.iter().position(|check| !self.holds(check));
        let verdict = self.status.judge(batch, failing);
        let Verdict::Committed { version, stamp } = verdict else { return verdict };
        let stored = |value: &Vec<u8>| Stored { version, stamp, value: value.clone() };
        for write in &batch.writes {
            match write {
                Write::Put(key, value) => self.items.insert(key.clone(), stored(value)),
                Write::Delete(key) => self.items.remove(key),
            };
        }
        if let Some(record) = &batch.decision {
            self.items.insert(keys::log_key(stamp, batch.partition), stored(record));
        }
        verdict
    }
}
