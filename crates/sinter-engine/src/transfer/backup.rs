//! A backup's snapshot, and what is read from it.

use std::sync::Arc;
use std::time::Duration;

use sinter_catalog::{Catalog, TableId};
use sinter_store::errors::log_trimmed;
use sinter_store::format::{log, row};
use sinter_store::transfer::Snapshot;
use sinter_store::{Isolation, KeyRange, Scan, Transaction, Visit};
use sinter_types::errors::wrong_arguments;
use sinter_types::{DateTime, Result};

use crate::state::State;

const RECORDS_PER_READ: usize = 1024;

/// Takes the next bytes of an answer.
pub type Send<'a> = dyn FnMut(&[u8]) -> Result<()> + 'a;

pub struct Backup<'e> {
    reader: Box<dyn Transaction + 'e>,
    catalog: Arc<Catalog>,
    position: u64,
}

impl<'e> Backup<'e> {
    pub fn begin(state: &State<'e>) -> Result<(Self, Snapshot)> {
        let (store, interrupt) = (&*state.engine.store, &state.process.interrupt);
        let (backup, time) = loop {
            let mut reader = store.begin(Isolation::RepeatableRead, interrupt.clone());
            let (catalog, time) = (reader.begin_statement(Duration::ZERO), DateTime::now_utc());
            let position = reader.start_snapshot()?;
            if store.catalog().version() == catalog.version() {
                break (Self { reader, catalog, position }, time);
            }
            interrupt.check()?;
        };
        let counters = backup.catalog.permanent_tables().flat_map(|table| {
            let counted = table.auto_increment().into_iter().chain(table.row_id());
            counted.map(|(_, column)| (table.id, column.id))
        });
        let snapshot = Snapshot {
            position: backup.position,
            time_microseconds: time.unix_microseconds() as u64,
            catalog: backup.catalog.contents(),
            counters: counters.map(|id| (id, store.counters().peek(id))).collect(),
            is_cluster: store.remote().is_some(),
        };
        Ok((backup, snapshot))
    }

    /// The images have the fields that statements see, and no others.
    pub fn send_table(&self, id: TableId, state: &State, send: &mut Send) -> Result<()> {
        let table = self.catalog.table_by_id(id).filter(|table| table.is_permanent());
        let table = table.ok_or_else(|| wrong_arguments("BACKUP TABLE"))?;
        let shown = table.without_job();
        let columns: Vec<_> =
            table.columns.iter().map(|it| shown.column(it.id).is_some()).collect();
        let ranges = &[KeyRange::whole(table.primary_key().id)];
        let throttle = state.engine.job_throttle(&state.process);
        throttle.begin("copying rows for a backup", state.engine.estimate_rows(table));
        let mut image = Vec::new();
        self.reader.scan(&Scan::of_rows(table, ranges, &columns), &mut |values| {
            image.clear();
            for ((column, value), _) in
                table.columns.iter().zip(values).zip(&columns).filter(|it| *it.1)
            {
                row::write_field(column.field, value, &mut image);
            }
            send_counted(&image, send)?;
            throttle.advance(1).map(|()| Visit::Matched)
        })
    }

    pub fn send_log(&self, mut after: u64, state: &State, send: &mut Send) -> Result<()> {
        let (throttle, mut bytes) = (state.engine.job_throttle(&state.process), Vec::new());
        throttle.begin("copying the log for a backup", self.position.saturating_sub(after));
        while after < self.position {
            let limit = RECORDS_PER_READ.min((self.position - after) as usize);
            let records = state.engine.store.changes_after(after, limit)?;
            after = records.last().ok_or_else(log_trimmed)?.number;
            for record in records.iter().filter(|record| record.number <= self.position) {
                bytes.clear();
                log::write_record(record, &mut bytes)?;
                send_counted(&bytes, send)?;
            }
            throttle.advance(records.len() as u64).and_then(|()| throttle.pace())?;
        }
        Ok(())
    }
}

fn send_counted(bytes: &[u8], send: &mut Send) -> Result<()> {
    send(&(bytes.len() as u64).to_le_bytes())?;
    send(bytes)
}
