//! Waiting for rivals, and giving up.
//!
//! Any attempt may abort any other, so how long it waits first is a matter of progress alone. An older
//! attempt soon aborts a younger one, which breaks every cycle of waits. A younger one aborts an
//! older one only when that seems to be dead.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::time::Duration;

use sinter_store::errors::lock_wait_timeout;
use sinter_store::lock::Locker;
use sinter_types::{Interrupt, Result};

use crate::format::AttemptId;
use crate::{Fate, Link};

const WITH_YOUNGER: Duration = Duration::from_millis(25);
const WITH_OLDER: Duration = Duration::from_secs(3);
const FIRST_PAUSE: Duration = Duration::from_micros(500);
const LONGEST_PAUSE: Duration = Duration::from_millis(20);

pub struct Patience<'a> {
    link: &'a Link,
    interrupt: &'a Interrupt,
    timeout: Duration,
    /// Of the first setback since the last progress.
    troubled_since: Cell<Option<Duration>>,
}

impl<'a> Patience<'a> {
    pub fn new(link: &'a Link, locks: &'a Locker<'a>) -> Self {
        let troubled_since = Cell::default();
        Self { link, interrupt: &locks.interrupt, timeout: locks.timeout, troubled_since }
    }

    /// Comes before any work that is done again.
    pub fn spend(&self) -> Result<()> {
        self.interrupt.check()?;
        let now = self.link.time.elapsed();
        let since = self.troubled_since.get().unwrap_or(now);
        self.troubled_since.set(Some(since));
        if now.saturating_sub(since) > self.timeout { Err(lock_wait_timeout()) } else { Ok(()) }
    }

    pub fn note_progress(&self) {
        self.troubled_since.set(None);
    }

    /// Returns once all the rivals are decided.
    pub fn outlast(&self, own: AttemptId, rivals: BTreeSet<AttemptId>) -> Result<()> {
        let (mut rivals, time) = (Vec::from_iter(rivals), &self.link.time);
        let (started, mut pause) = (time.elapsed(), FIRST_PAUSE);
        while !rivals.is_empty() {
            self.spend()?;
            time.sleep(pause);
            pause = LONGEST_PAUSE.min(pause * 2);
            let waited = time.since(started);
            let fates = self.link.fates(&rivals)?;
            for (rival, fate) in std::mem::take(&mut rivals).into_iter().zip(fates) {
                match fate {
                    Fate::Undecided if waited < self.limit(own, rival) => rivals.push(rival),
                    Fate::Undecided => self.link.abort(rival).map(drop)?,
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// However short its lock timeout is, a writer must get past a dead rival.
    fn limit(&self, own: AttemptId, rival: AttemptId) -> Duration {
        if own < rival { WITH_YOUNGER } else { WITH_OLDER.min(self.timeout / 2) }
    }
}
