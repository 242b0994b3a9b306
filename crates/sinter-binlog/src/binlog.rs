//! The log as a whole: its head, its files, and where readers start.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use sinter_store::{Store, Throttle};
use sinter_types::{GtidSet, Interrupt, Result, clock};

use crate::event::header_bytes;
use crate::ledger::Ledger;
use crate::{Item, LogFile, Point, Reader, Source};

/// A reader goes over this much, at most, to find its start.
const CHECKPOINT_BYTES: u64 = 4 << 20;
const INTERRUPT_POLL_INTERVAL: Duration = Duration::from_millis(50);

pub struct Binlog {
    pub(crate) store: Arc<dyn Store>,
    version: &'static str,
    head: Mutex<Head>,
    head_is_back: Condvar,
}

/// One thread at a time takes the reader out, and moves it without holding the mutex.
#[derive(Default)]
struct Head {
    reader: Option<Reader>,
    is_taken: bool,
    waiters: usize,
}

/// Gives the head back, even in a panic.
struct Turn<'a> {
    binlog: &'a Binlog,
    reader: Option<Reader>,
}

impl Binlog {
    pub fn new(store: Arc<dyn Store>, version: &'static str) -> Self {
        Self { store, version, head: Mutex::default(), head_is_back: Condvar::new() }
    }

    pub fn source(&self) -> Source {
        Source { uuid: self.store.catalog().policy().server_uuid, version: self.version }
    }

    /// The end of the log, after every change that was acknowledged before the call.
    pub fn head(&self, interrupt: &Interrupt) -> Result<Point> {
        self.advance(self.store.position()?, &Throttle::open(interrupt.clone()))
    }

    /// Moves the head at least as far as this position of the change log, which the store has given.
    pub fn advance(&self, position: u64, throttle: &Throttle) -> Result<Point> {
        let mut turn = self.take_turn(throttle.interrupt())?;
        let stored = self.last_checkpoint()?;
        let own = turn.reader.take().filter(|reader| !reader.point().is_before(&stored));
        let mut reader = own.unwrap_or_else(|| self.reader_at(stored));
        while reader.point().position() < position || reader.point().ends_file() {
            let before = *reader.point();
            match (reader.step(Some(throttle))?, reader.point()) {
                (None, _) => break,
                (Some(Item::Rotation(end)), start) => {
                    self.ledger()
                        .open_file(start, Some((end, end.offset + reader.events.size())))?;
                }
                (_, point)
                    if point.weight() / CHECKPOINT_BYTES > before.weight() / CHECKPOINT_BYTES =>
                {
                    self.ledger().put_checkpoint(point)?;
                    throttle.pace()?;
                }
                _ => throttle.advance(1)?,
            }
        }
        Ok(*turn.reader.insert(reader).point())
    }

    /// Whether a statement waits for whoever is moving the head.
    pub fn is_awaited(&self) -> bool {
        self.head.lock().waiters > 0
    }

    /// Oldest first.
    pub fn files(&self, head: &Point) -> Result<Vec<LogFile>> {
        self.ledger().files(head)
    }

    /// `point` is one that a reader has given, at any time and on any node.
    pub fn resume(&self, point: Point, interrupt: &Interrupt) -> Result<Reader> {
        self.head(interrupt).map(|_| self.reader_at(point))
    }

    /// The server's own transactions before `point`, and those of others that it has imported.
    pub fn gtids_before(&self, point: &Point) -> Result<GtidSet> {
        let imported: GtidSet = self.store.catalog().policy().imported_gtids.parse()?;
        Ok(imported.union(&GtidSet::first(self.source().uuid, point.transactions)))
    }

    pub fn executed_gtids(&self, interrupt: &Interrupt) -> Result<GtidSet> {
        self.gtids_before(&self.head(interrupt)?)
    }

    pub fn purged_gtids(&self) -> Result<GtidSet> {
        self.gtids_before(&self.first_point()?)
    }

    pub fn has_purged(&self, point: &Point) -> Result<bool> {
        self.ledger().has_purged(point)
    }

    /// The start of the first file that is not purged.
    pub(crate) fn first_point(&self) -> Result<Point> {
        let ledger = self.ledger();
        loop {
            let first = ledger.first_file()?;
            let start = ledger.start_of(first)?;
            if ledger.first_file()? == first {
                return Ok(start.unwrap_or_else(|| Point::origin(header_bytes(0))));
            }
        }
    }

    pub(crate) fn ledger(&self) -> Ledger<'_> {
        Ledger(self.store.notes())
    }

    pub(crate) fn reader_at(&self, point: Point) -> Reader {
        Reader::new(Arc::clone(&self.store), self.source(), point)
    }

    fn last_checkpoint(&self) -> Result<Point> {
        match self.ledger().last_checkpoint()? {
            Some(point) => Ok(point),
            None => {
                let origin = Point::origin(header_bytes(0));
                self.ledger().open_file(&origin, None).map(|()| origin)
            }
        }
    }

    fn take_turn(&self, interrupt: &Interrupt) -> Result<Turn<'_>> {
        let mut head = self.head.lock();
        while head.is_taken {
            interrupt.check()?;
            head.waiters += 1;
            clock::wait_for(&self.head_is_back, &mut head, INTERRUPT_POLL_INTERVAL);
            head.waiters -= 1;
        }
        head.is_taken = true;
        Ok(Turn { binlog: self, reader: head.reader.take() })
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut head = self.binlog.head.lock();
        (head.reader, head.is_taken) = (self.reader.take(), false);
        self.binlog.head_is_back.notify_all();
    }
}
