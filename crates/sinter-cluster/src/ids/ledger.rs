//! One counter's records in all its stripes, as one read showed them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::{Deserialize, Serialize};
use sinter_store::format::json;
use sinter_store::{CounterId, Wish};
use sinter_types::errors::internal;
use sinter_types::{Error, Result};

use super::blocks::{self, Block};
use crate::Link;
use crate::backend::{Address, Batch, Check, Partition, Stored, Version, Write};
use crate::format::{NodeId, keys};

/// How many blocks a lease may pass over, in search of enough in a row whose stripes answer.
const MAX_BLOCKS_SKIPPED: usize = 256;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Ceiling {
    /// The stripe's ids below it are taken.
    pub end: u64,
    /// Whose lease ends there.
    pub holder: Option<NodeId>,
}

pub struct Ledger<'a> {
    link: &'a Link,
    counter: CounterId,
    /// The stripes that answer.
    pub ceilings: BTreeMap<Partition, (Ceiling, Option<Version>)>,
    /// Why another does not.
    pub outage: Option<Error>,
}

impl<'a> Ledger<'a> {
    /// One round, while all servers are up.
    pub fn read(link: &'a Link, counter: CounterId) -> Self {
        let address = |it| Address { partition: Partition(it), key: keys::counter_key(counter) };
        let all: Vec<_> = (0..link.layout.row_partitions).map(address).collect();
        let mut ledger = Self { link, counter, ceilings: BTreeMap::new(), outage: None };
        if ledger.read_stripes(&all).is_err() {
            for one in all.chunks(1) {
                ledger.outage = ledger.read_stripes(one).err().or(ledger.outage.take());
            }
        }
        ledger
    }

    pub fn first_free(&self) -> u64 {
        self.ceilings.values().map(|(ceiling, _)| ceiling.end).fold(1, u64::max)
    }

    /// The first lease from `free` on that meets a wish, and whose stripes all answer.
    pub fn find_lease(&self, mut free: u64, wish: &dyn Fn(u64) -> Wish) -> Result<Range<u64>> {
        for skipped in 0..MAX_BLOCKS_SKIPPED {
            let Wish { ids, needed_end } = wish(free);
            let is_silent = |block: &Block| !self.ceilings.contains_key(&block.stripe);
            match self.outage.as_ref().and_then(|_| self.blocks(ids.clone()).find(is_silent)) {
                // The ids that were passed over will be there again.
                None if ids.is_empty() && skipped > 0 => break,
                None => return Ok(ids),
                Some(gap) if gap.ids.start >= needed_end.max(ids.start + 1) => {
                    return Ok(ids.start..gap.ids.start);
                }
                Some(gap) => free = gap.ids.end,
            }
        }
        Err(self.outage.clone().unwrap_or_else(|| internal("a stripe is missing")))
    }

    pub fn stripes_of(&self, ids: Range<u64>) -> BTreeSet<Partition> {
        let mut stripes = BTreeSet::new();
        for block in self.blocks(ids) {
            stripes.insert(block.stripe);
            if stripes.len() == usize::from(self.link.layout.row_partitions) {
                break;
            }
        }
        stripes
    }

    /// Writes `ceiling` in each of the stripes that is unchanged. True if all were.
    pub fn write(&self, stripes: &BTreeSet<Partition>, ceiling: Ceiling) -> Result<bool> {
        let (key, value) = (keys::counter_key(self.counter), json::write(&ceiling)?.into_bytes());
        let batch = |(&stripe, &(_, version))| Batch {
            checks: vec![Check::Unchanged(key.clone(), version)],
            writes: vec![Write::Put(key.clone(), value.clone())],
            ..Batch::new(stripe)
        };
        let chosen = self.ceilings.iter().filter(|(stripe, _)| stripes.contains(stripe));
        let mut is_whole = true;
        for verdict in self.link.write(chosen.map(batch).collect()) {
            is_whole &= verdict.has_landed()?;
        }
        Ok(is_whole)
    }

    fn blocks(&self, ids: Range<u64>) -> impl Iterator<Item = Block> {
        let all = blocks::from(ids.start, self.counter, self.link.layout);
        all.take_while(move |block| block.ids.start < ids.end)
    }

    fn read_stripes(&mut self, addresses: &[Address]) -> Result<()> {
        for (address, stored) in addresses.iter().zip(self.link.get(addresses)?) {
            let read = |it: &Stored| json::read::<Ceiling>("counter", &it.value);
            let ceiling = stored.as_ref().map(read).transpose()?.unwrap_or_default();
            self.ceilings.insert(address.partition, (ceiling, stored.map(|it| it.version)));
        }
        Ok(())
    }
}
