//! The commands and statements that read or purge the binary log.

use std::time::Duration;

use sinter_binlog::Dump;
use sinter_expr::Host;
use sinter_sql::ast::{Limit, PurgeLimit};
use sinter_types::errors::wrong_arguments;
use sinter_types::replication::{DumpRequest, EventSink, Replica};
use sinter_types::{DataType, Outcome, Result, Value, convert};

use super::{Reply, Session};
use crate::process::StatementKind;
use crate::program::Parameters;
use crate::replication::{self, show};

const MIN_HEARTBEAT: Duration = Duration::from_millis(1);

impl Session<'_> {
    pub fn register_replica(&mut self, replica: Replica) -> Result<()> {
        self.require_replication()?;
        let uuid = self.either_variable("replica_uuid", "slave_uuid");
        let replica = Some((replica, uuid.as_text().unwrap_or_default().to_owned()));
        self.state.process.activity.lock().log_reader.get_or_insert_default().replica = replica;
        Ok(())
    }

    pub fn dump(&mut self, request: &DumpRequest, sink: &mut dyn EventSink) -> Result<()> {
        self.transaction.roll_back();
        self.require_replication()?;
        let checksum = self.either_variable("source_binlog_checksum", "master_binlog_checksum");
        let checksum = checksum.as_bytes().ok_or_else(replication::no_checksums)?;
        let period = self.either_variable("source_heartbeat_period", "master_heartbeat_period");
        let nanoseconds =
            period.as_int().and_then(|it| u64::try_from(it).ok()).filter(|&it| it > 0);
        let process = &self.state.process;
        // With no statement to show, it does not count as traffic that jobs give way to.
        process.begin_statement(b"", StatementKind::Other)?;
        let outcome = self.state.engine.binlog.dump(Dump {
            request,
            sink,
            heartbeat: nanoseconds.map(|it| Duration::from_nanos(it).max(MIN_HEARTBEAT)),
            expects_checksums: checksum.eq_ignore_ascii_case(b"CRC32"),
            interrupt: &process.interrupt,
            report: &|file| {
                process.activity.lock().log_reader.get_or_insert_default().file = Some(file);
                self.require_replication()
            },
        });
        process.activity.lock().log_reader = None;
        outcome
    }

    pub(super) fn show_binlog_events(
        &self,
        start: (&str, u64),
        limit: Option<Limit>,
        reply: &mut Reply,
    ) -> Result<Outcome> {
        let (report, heading) = (show::events_heading(), self.heading());
        let send = &mut |row: Vec<_>| reply.row(&report.columns, &heading, &row);
        show::events(start, crate::show::skip_and_take(limit)?, &self.state, send)?;
        reply.report(&report, &heading)
    }

    pub(super) fn purge_binary_logs(
        &mut self,
        limit: &PurgeLimit,
        parameters: Parameters,
    ) -> Result<()> {
        let (value, data_type) = match limit {
            PurgeLimit::To(name) => return replication::purge_to(name, &self.state),
            PurgeLimit::Before(time) => self.evaluate(time, parameters)?,
        };
        let context = &self.state.context;
        match convert(&value, &data_type, &DataType::DateTime { precision: 6 }, context)? {
            Value::DateTime(time) if time.is_real_day() => {
                let time = context.time_zone.to_utc(time).unix_microseconds();
                replication::purge_ended_before(time, &self.state)
            }
            _ => Err(wrong_arguments("PURGE LOGS BEFORE")),
        }
    }

    fn require_replication(&self) -> Result<()> {
        let catalog = self.state.engine.store.catalog();
        self.state.identity.rights(&catalog).require_one_of("REPLICATION SLAVE")
    }

    /// Readers set a user variable under its newer name, or its older.
    fn either_variable(&self, newer: &str, older: &str) -> Value {
        let mut values = [newer, older].map(|name| self.state.user_variable(name).0).into_iter();
        values.find(|value| !value.is_null()).unwrap_or_default()
    }
}
