//! The table of partitions. A row is the lock on its partition's items, and is never deleted.

use std::collections::{BTreeMap, BTreeSet};

use mysql::Row;
use sinter_store::errors::damaged;
use sinter_types::Result;

use super::MySql;
use super::connection::{Connection, Outcome, decode};
use super::items::literal;
use crate::backend::{Marks, Partition, Status, Version};
use crate::{Timestamp, errors};

pub const TABLE: &str = "CREATE TABLE IF NOT EXISTS sinter_partitions (
    part SMALLINT UNSIGNED NOT NULL PRIMARY KEY,
    stage TINYINT UNSIGNED NOT NULL,
    server VARBINARY(64) NOT NULL,
    version BIGINT UNSIGNED NOT NULL DEFAULT 0,
    clock BIGINT UNSIGNED NOT NULL DEFAULT 0,
    horizon BIGINT UNSIGNED NOT NULL DEFAULT 0,
    fence BIGINT UNSIGNED NOT NULL DEFAULT 0,
    transfer BIGINT UNSIGNED NOT NULL DEFAULT 0,
    destination VARBINARY(64) NOT NULL DEFAULT '',
    claim BIGINT UNSIGNED NOT NULL DEFAULT 0,
    resume_at VARBINARY(3071) NOT NULL DEFAULT ''
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC";

const COLUMNS: &str =
    "part, stage, server, version, clock, horizon, fence, transfer, destination, claim, resume_at";

/// The [move](super::transfer) explains these. Their numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Absent = 0,
    Receiving = 1,
    Serving = 2,
    Sending = 3,
    Sealed = 4,
    Discarding = 5,
}

impl Stage {
    pub const OPEN: [Self; 2] = [Self::Serving, Self::Sending];

    fn read(number: u8) -> Result<Self> {
        use Stage::*;
        let stages = [Absent, Receiving, Serving, Sending, Sealed, Discarding];
        stages.into_iter().find(|&stage| stage as u8 == number).ok_or_else(|| damaged("partition"))
    }

    pub fn is_open(self) -> bool {
        Self::OPEN.contains(&self)
    }
}

#[derive(Clone, Debug)]
pub struct Record {
    pub partition: Partition,
    pub stage: Stage,
    /// Where the row was written. On any other server it has come by replication.
    pub server: String,
    /// As of the last time that the partition was served here.
    pub status: Status,
    /// Names the latest move to or from here: the version at which it began.
    pub transfer: Version,
    /// The member that it was last sent to.
    pub destination: String,
    /// Counts those who have set out to fill it. Only the last may go on.
    pub claim: u64,
    /// The name from which the copy goes on.
    pub resume_at: Vec<u8>,
}

pub type Records = BTreeMap<Partition, Record>;

impl Record {
    pub fn read_all(rows: impl IntoIterator<Item = Row>) -> Result<Records> {
        rows.into_iter().map(|row| Self::read(row).map(|it| (it.partition, it))).collect()
    }

    fn read(row: Row) -> Result<Self> {
        let (
            part,
            stage,
            server,
            version,
            clock,
            horizon,
            fence,
            transfer,
            destination,
            claim,
            resume_at,
        ) = decode(row)?;
        Ok(Self {
            partition: Partition(part),
            stage: Stage::read(stage)?,
            server,
            status: Status { marks: marks(clock, horizon, fence), version: Version(version) },
            transfer: Version(transfer),
            destination,
            claim,
            resume_at,
        })
    }

    /// The row must be locked.
    fn save(&self, connection: &mut Connection) -> Outcome<()> {
        let Self { partition, stage, server, status, transfer, destination, claim, resume_at } =
            self;
        let [server, destination, resume_at] =
            [server.as_bytes(), destination.as_bytes(), resume_at].map(literal);
        connection.push(&format!(
            "UPDATE sinter_partitions SET stage = {}, server = {server}, {}, transfer = {}, \
             destination = {destination}, claim = {claim}, resume_at = {resume_at} \
             WHERE part = {partition}",
            *stage as u8,
            assignments(*status),
            transfer.0,
        ))
    }

    pub fn save_status(&self, connection: &mut Connection) -> Outcome<()> {
        let (partition, status) = (self.partition, assignments(self.status));
        connection.push(&format!("UPDATE sinter_partitions SET {status} WHERE part = {partition}"))
    }
}

fn assignments(Status { marks, version: Version(version) }: Status) -> String {
    let Marks { clock: Timestamp(clock), horizon: Timestamp(horizon), fence } = marks;
    format!("version = {version}, clock = {clock}, horizon = {horizon}, fence = {fence}")
}

pub fn marks(clock: u64, horizon: u64, fence: u64) -> Marks {
    Marks { clock: Timestamp(clock), horizon: Timestamp(horizon), fence }
}

/// The condition that a row belongs to one of the partitions.
pub fn among(partitions: impl IntoIterator<Item = Partition>) -> String {
    let partitions: BTreeSet<_> = partitions.into_iter().collect();
    let numbers: Vec<_> = partitions.iter().map(Partition::to_string).collect();
    if numbers.is_empty() { "FALSE".to_owned() } else { format!("part IN ({})", numbers.join(",")) }
}

pub fn selection(condition: &str) -> String {
    format!(
        "SELECT {COLUMNS} FROM sinter_partitions FORCE INDEX (PRIMARY) \
         WHERE {condition} ORDER BY part"
    )
}

/// Begins a transaction and pushes the statement that locks these rows. All writers lock them
/// first, and in order, so none deadlocks.
pub fn lock(
    connection: &mut Connection,
    partitions: impl IntoIterator<Item = Partition>,
) -> Outcome<()> {
    connection.begin_writing()?;
    connection.push(&format!("{} FOR UPDATE", selection(&among(partitions))))
}

impl MySql {
    /// Changes a partition's row, and whatever else `work` does, in one transaction.
    pub(super) fn amend<T>(
        &self,
        partition: Partition,
        work: impl Fn(&mut Connection, &mut Record) -> Outcome<T>,
    ) -> Result<T> {
        self.bulk.run(|connection| {
            lock(connection, [partition])?;
            let record =
                Record::read_all(connection.send()?.into_iter().flatten())?.remove(&partition);
            let mut record = record.ok_or_else(|| errors::moved(partition, &self.url))?;
            let result = work(connection, &mut record)?;
            record.save(connection)?;
            connection.commit().map(|()| result)
        })
    }
}

/// Pushes a statement that adds the rows that are missing.
pub fn add(connection: &mut Connection, partitions: &[Partition], stage: Stage) -> Outcome<()> {
    let (stage, server) = (stage as u8, literal(connection.server.as_bytes()));
    let rows: Vec<_> = partitions.iter().map(|it| format!("({it}, {stage}, {server})")).collect();
    if rows.is_empty() {
        return Ok(());
    }
    connection.push(&format!(
        "INSERT INTO sinter_partitions (part, stage, server) VALUES {} \
         ON DUPLICATE KEY UPDATE part = part",
        rows.join(",")
    ))
}
