//! Filling an index while writes go on.
//!
//! The rows are read in steps of a few seconds, each in a snapshot of its own, which the mark's reach
//! follows. Its position stays where the build began. Applying the log from there then leaves every
//! row as its last change says. Each step ends with a mark, so a pause or a crash loses one at most.

use std::sync::Arc;
use std::time::{Duration, Instant};

use sinter_catalog::{Index, Table};
use sinter_store::errors::{INDEX_UNAVAILABLE, LOG_TRIMMED, MARK_MOVED};
use sinter_store::fed::{Add, DocumentChange, FedIndex, Mark, Phase, Sink};
use sinter_store::format::{entry, keys, row};
use sinter_store::{Isolation, KeyRange, Scan, Stage, Store, Throttle, Transaction, Visit};
use sinter_types::{Result, Value, clock};

use super::documents::Documenter;
use super::follower::Stretch;
use super::{FedIndexes, as_of, basis};

const STEP_TIME: Duration = Duration::from_secs(5);
/// A sink may queue what it is given until the step ends.
const STEP_BYTES: usize = 256 << 20;
const LOT_BYTES: usize = 1 << 20;
/// The sink's own threads do about as much again.
const WEIGHT: f32 = 2.0;
/// A statement's build outlasts an outage of its sink that is no longer than this.
const PATIENCE: Duration = Duration::from_secs(10);
const RETRY_INTERVAL: Duration = Duration::from_millis(50);

/// Returns once the index can be read.
pub fn build(fed: &FedIndexes, index: &FedIndex, throttle: &Throttle) -> Result<()> {
    let mut last_progress = None;
    loop {
        match persist(throttle, last_progress, || step(fed, index, throttle))? {
            true => return Ok(()),
            false => last_progress = Some(Instant::now()),
        }
    }
}

/// As `build`, from nothing.
pub fn rebuild(fed: &FedIndexes, index: &FedIndex, throttle: &Throttle) -> Result<()> {
    let sink = fed.sink(&index.index)?;
    persist(throttle, None, || begin(&*fed.store, sink, index))?;
    build(fed, index, throttle)
}

fn persist<T>(
    throttle: &Throttle,
    last_progress: Option<Instant>,
    attempt: impl Fn() -> Result<T>,
) -> Result<T> {
    let is_patient = || last_progress.is_some_and(|time| time.elapsed() < PATIENCE);
    loop {
        throttle.interrupt().check()?;
        match attempt() {
            Err(error) if error.code() == MARK_MOVED => {}
            Err(error) if error.code() == INDEX_UNAVAILABLE && is_patient() => {}
            outcome => return outcome,
        }
        clock::sleep(RETRY_INTERVAL);
    }
}

/// Does the next piece of work that the index needs before it can follow. True if there was none.
pub fn step(fed: &FedIndexes, index: &FedIndex, throttle: &Throttle) -> Result<bool> {
    let (store, sink) = (&*fed.store, fed.sink(&index.index)?);
    let mark = match sink.mark(index)? {
        Some(mark) if can_go_on(store, index, &mark)? => mark,
        _ => begin(store, sink, index)?,
    };
    throttle.set_weight(WEIGHT);
    match &mark.phase {
        Phase::Reading { next, rows } => {
            read_rows(store, sink, (index, &mark), (next, *rows), throttle)?
        }
        Phase::CatchingUp => {
            throttle.begin("applying recent writes to an index", 0);
            store.position()?;
            let stretch = Stretch::after(store, mark.position)?;
            let phase = if stretch.is_last { Phase::Following } else { Phase::CatchingUp };
            stretch.apply(&stretch.changes(index, &mark)?, sink, (index, &mark), &phase)?;
        }
        Phase::Following => return Ok(true),
    }
    Ok(false)
}

/// An index is ahead of its log if the store has been put back to an earlier state.
fn can_go_on(store: &dyn Store, index: &FedIndex, mark: &Mark) -> Result<bool> {
    let is_ahead = mark.reach > store.upkeep().known_position() && mark.reach > store.position()?;
    match store.changes_after(mark.position, 1) {
        Err(error) if error.code() == LOG_TRIMMED => Ok(false),
        records => records.map(|_| !is_ahead && mark.basis == basis(index)),
    }
}

fn begin(store: &dyn Store, sink: &dyn Sink, index: &FedIndex) -> Result<Mark> {
    let (position, phase) = (store.position()?, Phase::Reading { next: Vec::new(), rows: 0 });
    let (basis, build) = (basis(index), rand::random());
    let mark = Mark { basis, build, origin: position, position, reach: position, phase };
    sink.create(index, &mark).map(|()| mark)
}

fn read_rows(
    store: &dyn Store,
    sink: &dyn Sink,
    (index, mark): (&FedIndex, &Mark),
    (next, rows): (&[u8], u64),
    throttle: &Throttle,
) -> Result<()> {
    let mut reader = store.begin(Isolation::RepeatableRead, throttle.interrupt().clone());
    let (catalog, position) = (reader.begin_statement(Duration::ZERO), reader.start_snapshot()?);
    let (table, current) = as_of(index, &catalog)?;
    let documenter = &Documenter::new(current);
    let unread = unread(table, next);
    let estimate = |(source, range): &(Arc<Table>, KeyRange)| {
        store.estimate_rows(source, source.primary_key(), std::slice::from_ref(range))
    };
    let expected_rows = rows + unread.iter().map(estimate).sum::<u64>();
    throttle.resume(Stage { phase: "building an index", rows, expected_rows });
    sink.advance(index, mark, position, &mut |add| {
        let (began, lot) = (Instant::now(), Vec::new());
        let mut step =
            Step { documenter, position, throttle, add, began, lot, lot_bytes: 0, bytes: 0 };
        let mut phase = Phase::CatchingUp;
        for (source, range) in &unread {
            if let Some(next) = step.read(&*reader, source, range)? {
                phase = Phase::Reading { next, rows: throttle.stage().rows };
                break;
            }
        }
        step.flush().map(|()| Mark { phase, ..mark.reaching(position) })
    })
}

/// The tables whose rows the index gets, in the order of their keys, with what is left of each.
fn unread(table: &Arc<Table>, next: &[u8]) -> Vec<(Arc<Table>, KeyRange)> {
    let old_rows = table.old_rows().map(|old| {
        let indexes = vec![Index { id: old.primary_key().id, ..table.primary_key().clone() }];
        Arc::new(Table { columns: table.columns.clone(), indexes, ..Table::clone(old) })
    });
    let mut sources: Vec<_> = old_rows.into_iter().chain([Arc::clone(table)]).collect();
    sources.sort_by_key(|source| source.primary_key().id);
    let with_range = |source: Arc<Table>| {
        let KeyRange { start, end, .. } = KeyRange::whole(source.primary_key().id);
        (source, KeyRange::spanning(start.max(next.into()), end))
    };
    sources.into_iter().map(with_range).filter(|(_, range)| !range.is_empty()).collect()
}

struct Step<'a, 'b> {
    documenter: &'a Documenter,
    position: u64,
    throttle: &'a Throttle<'a>,
    add: &'a mut Add<'b>,
    began: Instant,
    lot: Vec<DocumentChange>,
    lot_bytes: usize,
    bytes: usize,
}

impl Step<'_, '_> {
    /// Returns the key to go on from, unless the range is done.
    fn read(
        &mut self,
        reader: &dyn Transaction,
        source: &Arc<Table>,
        range: &KeyRange,
    ) -> Result<Option<Vec<u8>>> {
        let moves = !Arc::ptr_eq(source, &self.documenter.index.table);
        let columns =
            if moves { &vec![true; source.columns.len()] } else { &self.documenter.columns };
        let (scan, mut next) = (Scan::of_rows(source, std::slice::from_ref(range), columns), None);
        reader.scan(&scan, &mut |values| {
            if moves {
                let mut image = Vec::new();
                row::write(source, values, &mut image);
                self.push(&self.documenter.decode(&image)?)?;
            } else {
                self.push(values)?;
            }
            if self.bytes < STEP_BYTES && self.began.elapsed() < STEP_TIME {
                return Ok(Visit::Matched);
            }
            next = Some(keys::successor(&entry::row_key(source, values)).to_vec());
            Ok(Visit::Stop)
        })?;
        Ok(next)
    }

    fn push(&mut self, values: &[Value]) -> Result<()> {
        if let new @ Some(_) = self.documenter.document(values)? {
            let row = self.documenter.row_key(values);
            let change = DocumentChange { position: self.position, row, old: None, new };
            self.lot_bytes += change.memory_bytes();
            self.lot.push(change);
        }
        if self.lot_bytes >= LOT_BYTES {
            self.flush()?;
        }
        self.throttle.advance(1)
    }

    fn flush(&mut self) -> Result<()> {
        self.bytes += std::mem::take(&mut self.lot_bytes);
        if self.lot.is_empty() { Ok(()) } else { (self.add)(&std::mem::take(&mut self.lot)) }
    }
}
