//! Going through the change log from a point, and counting what it becomes.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use sinter_store::errors::log_trimmed;
use sinter_store::{Change, ChangeRecord, RowChange, SchemaChange, Sequel, Store, Throttle};
use sinter_types::{Result, clock};

use crate::copy::{Chunk, CopyId};
use crate::event::{Events, header_bytes};
use crate::ledger::Ledger;
use crate::point::Place;
use crate::tables::Tables;
use crate::{Content, Point, RowEdit, Source, Transaction, errors};

const RECORDS_PER_READ: usize = 256;
/// While commits keep coming, a reader at the end takes them in batches, which costs writers less.
const GATHERING: Duration = Duration::from_millis(3);
const COPY_POLL_INTERVAL: Duration = Duration::from_millis(20);

pub struct Reader {
    store: Arc<dyn Store>,
    point: Point,
    tables: Tables,
    /// Fetched, and not yet wholly passed.
    records: VecDeque<ChangeRecord>,
    /// Of the last item.
    pub(crate) events: Events,
}

pub enum Item {
    Transaction(Transaction),
    /// A file has ended at this point.
    Rotation(Point),
    /// The reader has moved on, over something that followers do not see.
    Nothing,
}

impl Reader {
    /// The head has been at `point`.
    pub(crate) fn new(store: Arc<dyn Store>, source: Source, point: Point) -> Self {
        let (tables, records) = Default::default();
        Self { store, point, tables, records, events: Events::new(source) }
    }

    pub fn point(&self) -> &Point {
        &self.point
    }

    /// `None` if there is nothing more for now.
    pub fn next_item(&mut self) -> Result<Option<Item>> {
        self.step(None)
    }

    /// As `next_item`, but only as far as the change record at `position`.
    pub fn next_item_up_to(&mut self, position: u64) -> Result<Option<Item>> {
        self.fetch()?;
        let is_due = self.records.front().is_some_and(|record| record.number <= position);
        if is_due { self.next_item() } else { Ok(None) }
    }

    /// Returns when there may be another item, or at any time up to `timeout`.
    pub fn wait(&self, timeout: Duration) -> Result<()> {
        if !self.records.is_empty() {
            clock::sleep(COPY_POLL_INTERVAL.min(timeout));
            return Ok(());
        }
        clock::sleep(GATHERING.min(timeout));
        self.store.await_changes(self.point.position(), timeout.saturating_sub(GATHERING))
    }

    /// Only the head has a throttle, and with it keeps notes and makes copies.
    pub(crate) fn step(&mut self, head: Option<&Throttle>) -> Result<Option<Item>> {
        if self.point.ends_file() {
            let end = self.point;
            self.events.set_rotation(&end);
            self.point = end.start_of_next_file(header_bytes(end.transactions));
            return Ok(Some(Item::Rotation(end)));
        }
        self.fetch()?;
        let Some(mut record) = self.records.pop_front() else { return Ok(None) };
        // After an error the point is as it was, and the records must be fetched again.
        let outcome = match &mut record.change {
            Change::Rows(changes) => {
                let changes = if record.is_withheld { Vec::new() } else { std::mem::take(changes) };
                self.commit(&record, changes).map(Some)
            }
            Change::Schema(_) => self.schema_change(record, head),
        };
        outcome.inspect_err(|_| self.records.clear())
    }

    fn fetch(&mut self) -> Result<()> {
        if self.records.is_empty() {
            self.records =
                self.store.changes_after(self.point.position(), RECORDS_PER_READ)?.into();
        }
        Ok(())
    }

    fn commit(&mut self, record: &ChangeRecord, changes: Vec<RowChange>) -> Result<Item> {
        let mut edits = Vec::with_capacity(changes.len());
        for RowChange { table, old, new } in changes {
            let layout = self.tables.get(table, &self.point, Ledger(self.store.notes()))?;
            edits.extend(layout.map(|layout| RowEdit { layout, old, new }));
        }
        if edits.is_empty() {
            return Ok(self.pass(record));
        }
        self.transaction(Content::Rows(edits), record, Place::after(record.number))
    }

    /// Takes its next sequel, or after the last its definitions.
    fn schema_change(
        &mut self,
        record: ChangeRecord,
        head: Option<&Throttle>,
    ) -> Result<Option<Item>> {
        let Change::Schema(SchemaChange { sequels, difference }) = &record.change else {
            return Ok(None);
        };
        let uuid = difference.policy.as_ref().map(|policy| policy.server_uuid);
        if head.is_none() && uuid.is_some_and(|uuid| uuid != self.events.source.uuid) {
            return Err(errors::source_is_another());
        }
        let Some(sequel) = sequels.get(self.point.place.sequel) else {
            let ledger = Ledger(self.store.notes());
            self.tables.follow((record.number, difference), &self.point, ledger, head.is_some())?;
            if let Some(policy) = &difference.policy {
                self.point.file_bytes = policy.binlog_file_bytes;
            }
            return Ok(Some(self.pass(&record)));
        };
        let item = self.sequel(sequel, &record, head);
        self.records.push_front(record);
        item
    }

    fn sequel(
        &mut self,
        sequel: &Sequel,
        record: &ChangeRecord,
        head: Option<&Throttle>,
    ) -> Result<Option<Item>> {
        let (place, ledger) = (self.point.place, Ledger(self.store.notes()));
        let copy = match sequel {
            Sequel::Run(statement) => {
                let content = Content::Statement(statement.clone());
                return self.transaction(content, record, place.next_sequel()).map(Some);
            }
            Sequel::Rotate => {
                (self.point.place, self.point.time) =
                    (place.next_sequel(), record.time_microseconds);
                self.point.is_flushed = true;
                return Ok(Some(Item::Nothing));
            }
            Sequel::Copy(copy) => copy,
        };
        let id = CopyId { position: record.number, sequel: place.sequel };
        let next_chunk = Place { chunk: place.chunk + 1, ..place };
        match (id.read(place.chunk, copy, ledger)?, head) {
            (Chunk::Rows(edits), _) if edits.is_empty() => self.point.place = next_chunk,
            (Chunk::Rows(edits), _) => {
                return self.transaction(Content::Rows(edits), record, next_chunk).map(Some);
            }
            (Chunk::End, _) => self.point.place = place.next_sequel(),
            (Chunk::Awaited, _) if ledger.has_purged(&self.point)? => return Err(log_trimmed()),
            (Chunk::Awaited, Some(throttle)) => id.make(&copy.table, &*self.store, throttle)?,
            (Chunk::Awaited, None) => return Ok(None),
        }
        Ok(Some(Item::Nothing))
    }

    fn transaction(
        &mut self,
        content: Content,
        record: &ChangeRecord,
        next: Place,
    ) -> Result<Item> {
        let (start, time) = (self.point, record.time_microseconds);
        let transaction = Transaction { start, time, content };
        self.events.set_transaction(&transaction)?;
        self.point = Point {
            offset: start.offset + self.events.size(),
            transactions: transaction.number(),
            time,
            first_time: start.first_time.or(Some(time)),
            place: next,
            ..start
        };
        Ok(Item::Transaction(transaction))
    }

    fn pass(&mut self, record: &ChangeRecord) -> Item {
        // A record with sequels has counted already.
        if self.point.place.sequel == 0 {
            self.point.unseen_bytes += record.stored_bytes as u64;
        }
        (self.point.place, self.point.time) =
            (Place::after(record.number), record.time_microseconds);
        Item::Nothing
    }
}
