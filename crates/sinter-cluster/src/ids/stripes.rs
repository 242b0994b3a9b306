//! The [`Leases`] of a cluster.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use sinter_store::errors::lock_wait_timeout;
use sinter_store::{CounterId, Leases, Shift, Wish};
use sinter_types::Result;

use super::ledger::{Ceiling, Ledger};
use crate::Node;

const PAUSE: Duration = Duration::from_micros(250);
const MAX_TRIES: u32 = 200;
/// A write may be the first to find that its server is down. The next read then shows it.
const MAX_FAILED_WRITES: u32 = 4;

pub struct Stripes(pub Arc<Node>);

impl Stripes {
    fn ledger(&self, counter: CounterId) -> Ledger<'_> {
        Ledger::read(&self.0.link, counter)
    }

    /// Nodes that keep meeting rest for different times.
    fn give_way(&self, tries: u32) {
        let share = (self.0.id().0 % 4 + 1) * tries.min(20);
        self.0.link.time.sleep(PAUSE * share);
    }
}

impl Leases for Stripes {
    fn first_free(&self, counter: CounterId) -> u64 {
        self.ledger(counter).first_free()
    }

    /// What a try has reserved only in part, or with an unknown verdict, is never used.
    fn lease(
        &self,
        counter: CounterId,
        from: u64,
        wish: &dyn Fn(u64) -> Wish,
    ) -> Result<Range<u64>> {
        let mut failures = 0;
        for tries in 0..MAX_TRIES {
            let ledger = self.ledger(counter);
            let ids = ledger.find_lease(from.max(ledger.first_free()), wish)?;
            let ceiling = Ceiling { end: ids.end, holder: Some(self.0.id()) };
            // The stripes that it jumps over get the ceiling too, in case its own are lost.
            let covered = if ids.is_empty() { 0..0 } else { ledger.first_free()..ids.end };
            match ledger.write(&ledger.stripes_of(covered), ceiling) {
                Ok(true) => return Ok(ids),
                Ok(false) => self.give_way(tries),
                Err(error) if failures == MAX_FAILED_WRITES => return Err(error),
                Err(_) => failures += 1,
            }
        }
        Err(lock_wait_timeout())
    }

    /// By a lease, so that this node goes on right after the observed id.
    fn exclude(&self, counter: CounterId, spare: Range<u64>) -> Result<Range<u64>> {
        let size = (spare.end - spare.start).max(1);
        let wish = |free: u64| Wish { ids: free..free.saturating_add(size), needed_end: free };
        self.lease(counter, spare.start.min(u64::MAX - 1), &wish)
    }

    /// Only a ceiling that this node wrote last is lowered. So a shift that it missed stands.
    fn release(&self, counter: CounterId, unused: Range<u64>) -> Result<()> {
        if unused.start == unused.end || self.0.catalog().keepers(counter.0).next().is_none() {
            return Ok(());
        }
        let (ledger, holder) = (self.ledger(counter), Some(self.0.id()));
        let is_own = |it: &Ceiling| {
            it.holder == holder
                && (it.end == unused.end || (unused.start..unused.end).contains(&it.end))
        };
        let own = ledger.ceilings.iter().filter(|(_, (ceiling, _))| is_own(ceiling));
        let own: BTreeSet<_> = own.map(|(&stripe, _)| stripe).collect();
        ledger.write(&own, Ceiling { end: unused.start, holder: None }).map(drop)
    }

    /// Every stripe is written, so that any one of them shows the shift, and so that no batch which
    /// is still on its way lands. Only a step back needs them all.
    fn shift(&self, counter: CounterId, shift: Shift) -> Result<u64> {
        let _recall = self.0.recall(counter)?;
        let mut first_stood = None;
        for tries in 0..MAX_TRIES {
            let ledger = self.ledger(counter);
            let is_upward = matches!(shift, Shift::UpTo(_)) && !ledger.ceilings.is_empty();
            ledger.outage.clone().filter(|_| !is_upward).map_or(Ok(()), Err)?;
            let ceiling = Ceiling { end: shift.apply(ledger.first_free()), holder: None };
            let stood = *first_stood.get_or_insert(ledger.first_free());
            if ledger.write(&ledger.ceilings.keys().copied().collect(), ceiling)? {
                return Ok(stood);
            }
            self.give_way(tries);
        }
        Err(lock_wait_timeout())
    }

    fn pause(&self) {
        self.0.link.time.sleep(PAUSE);
    }
}
