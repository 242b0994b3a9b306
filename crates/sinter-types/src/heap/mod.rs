//! The bound on what the process allocates.
//!
//! A program that allocates with [`Counted`] has every byte counted. A session's thread is [`watch`]ed
//! from the start of a transaction to its commit, and may hold no more than is still free. So the
//! largest holder is refused first, and small ones go on.

mod allocator;

use std::cell::Cell;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

pub use self::allocator::{Counted, trim};
use crate::{Error, Result};

crate::mysql_errors! {
    out_of_memory() = 3170 "HY000" "Memory capacity exceeded: this needs more than the server has \
        left. Do it in smaller statements and transactions, or raise --memory.";
}

/// A thread reports after this much, so that the cores seldom share a counter.
const STEP_BYTES: isize = 64 << 10;
/// A transaction may always hold this much.
const SMALL_HOLDING_BYTES: isize = 1 << 20;

static LIMIT: AtomicIsize = AtomicIsize::new(isize::MAX);
/// Reservations are included.
static ALLOCATED: AtomicIsize = AtomicIsize::new(0);
static PEAK_SINCE_TRIM: AtomicIsize = AtomicIsize::new(0);

thread_local! {
    static ACCOUNT: Account = const {
        Account { unreported: Cell::new(0), held: Cell::new(None), has_grown: Cell::new(false) }
    };
}

struct Account {
    unreported: Cell<isize>,
    /// What the thread has reported while it is watched.
    held: Cell<Option<isize>>,
    /// Since the last check.
    has_grown: Cell<bool>,
}

impl Account {
    /// What it has handed to other threads to free still counts, so the total may be the lesser.
    fn holding(&self) -> Option<isize> {
        self.held.get().map(|held| held.min(ALLOCATED.load(Relaxed)))
    }

    #[cold]
    fn report(&self) {
        let bytes = self.unreported.take();
        add(bytes);
        self.held.set(self.held.get().map(|held| held + bytes));
        self.has_grown.set(self.has_grown.get() || bytes > 0);
    }
}

impl Drop for Account {
    fn drop(&mut self) {
        self.report();
    }
}

/// Room that is kept free for something that will be allocated later.
#[derive(Default)]
pub struct Reservation(isize);

impl Reservation {
    /// A small one is not worth keeping.
    #[inline]
    pub fn resize(&mut self, bytes: usize) -> Result<()> {
        let bytes = bytes.cast_signed() / SMALL_HOLDING_BYTES * SMALL_HOLDING_BYTES;
        let more = bytes - self.0;
        if more != 0 {
            let held = ACCOUNT.with(Account::holding);
            require(more < 0 || held.is_none_or(|held| held + more <= free_bytes()))?;
            add(more);
            self.0 = bytes;
        }
        Ok(())
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        let _shrinking_cannot_fail = self.resize(0);
    }
}

pub fn set_limit(bytes: usize) {
    LIMIT.store(bytes.try_into().unwrap_or(isize::MAX), Relaxed);
    allocator::keep_little_of(bytes);
}

/// Trimming holds other threads up, so it waits until much has been freed.
fn add(bytes: isize) {
    let allocated = ALLOCATED.fetch_add(bytes, Relaxed) + bytes;
    if PEAK_SINCE_TRIM.fetch_max(allocated, Relaxed) - allocated > LIMIT.load(Relaxed) / 8 {
        PEAK_SINCE_TRIM.store(allocated, Relaxed);
        trim();
    }
}

/// Freed bytes are negative.
#[inline]
fn count(bytes: isize) {
    let counted = ACCOUNT.try_with(|account| {
        account.unreported.set(account.unreported.get() + bytes);
        if account.unreported.get().abs() >= STEP_BYTES {
            account.report();
        }
    });
    if counted.is_err() {
        ALLOCATED.fetch_add(bytes, Relaxed);
    }
}

/// Changes nothing if the thread is watched already.
pub fn watch() {
    ACCOUNT.with(|account| account.held.set(account.held.get().or(Some(0))));
}

pub fn unwatch() {
    ACCOUNT.with(|account| account.held.set(None));
}

/// Fails if the thread has grown past its share. Loops that can grow without end call it.
#[inline]
pub fn check() -> Result<()> {
    let held = ACCOUNT.with(|account| account.has_grown.take().then(|| account.holding())?);
    held.map_or(Ok(()), |held| require(held <= SMALL_HOLDING_BYTES || held <= free_bytes()))
}

/// Asks before one large piece is allocated.
#[inline]
pub fn admit(bytes: usize) -> Result<()> {
    let bytes = isize::try_from(bytes).unwrap_or(isize::MAX);
    require(bytes <= STEP_BYTES || bytes <= free_bytes() / 2)
}

/// Asks before something is kept beyond its transaction.
pub fn require_room() -> Result<()> {
    require(free_bytes() > 0)
}

/// Whether there is room for what only saves time.
pub fn is_plentiful() -> bool {
    free_bytes() > allocated_bytes()
}

pub fn allocated_bytes() -> isize {
    ALLOCATED.load(Relaxed)
}

fn free_bytes() -> isize {
    LIMIT.load(Relaxed).saturating_sub(ALLOCATED.load(Relaxed))
}

fn require(fits: bool) -> Result<()> {
    if fits { Ok(()) } else { Err(out_of_memory()) }
}

pub fn is_exhausted(error: &Error) -> bool {
    *error == out_of_memory()
}
