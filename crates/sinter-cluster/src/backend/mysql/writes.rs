//! Writing a group of batches in one transaction.
//!
//! The first request locks the partitions and reads what the checks speak of. The batches are then
//! judged here, in order. The second request writes what they came to, and commits. Only its reply
//! can leave doubt, and a connection that had gone stale is found out by the first.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use sinter_types::Result;

use super::connection::{Connection, Failure, Outcome};
use super::items::{self, Change, Listed};
use super::partitions::{self, Record, Records, Stage};
use super::{MySql, journal};
use crate::backend::keys::log_key;
use crate::backend::{
    Backend, Batch, Check, Key, Marks, Partition, Scan, Status, Verdict, Version, Write,
};
use crate::{Timestamp, errors};

/// A larger group may take longer than a server is usually given.
const BULK_BYTES: usize = 6 * Batch::USUAL_BYTES;

impl MySql {
    pub(super) fn write_group(&self, batches: &[Batch]) -> Vec<(Verdict, Marks)> {
        let mut answers = Vec::new();
        let is_bulk = batches.iter().map(Batch::put_bytes).sum::<usize>() > BULK_BYTES;
        let pool = if is_bulk { &self.bulk } else { &self.pool };
        let outcome = pool.attempt(|connection| {
            let mut group = Group::begin(connection, batches)?;
            let answer = |batch| match self.writable(&group, batch, connection) {
                Ok(status) => group.apply(batch, status),
                Err(error) => (Verdict::Failed(error), Marks::default()),
            };
            answers = batches.iter().map(answer).collect();
            group.commit(connection)
        });
        let Err(failure) = outcome else { return answers };
        let is_in_doubt = matches!(failure, Failure::InDoubt(_));
        let error = pool.explain(failure);
        // A conflict may have been with a batch of this group, so it is no longer known to be one.
        let verdict = |position| match answers.get(position) {
            Some((Verdict::Committed { .. }, _)) if is_in_doubt => Verdict::Unknown(error.clone()),
            _ => Verdict::Failed(error.clone()),
        };
        (0..batches.len()).map(|position| (verdict(position), Marks::default())).collect()
    }

    fn writable(&self, group: &Group, batch: &Batch, connection: &Connection) -> Result<Status> {
        let status = self.served(&group.records, batch.partition, connection)?;
        if group.is_read_only {
            return Err(errors::server_unavailable(&self.url, "it is read-only"));
        }
        batch.puts().try_for_each(|(key, value)| self.require_fit(key, value, connection))?;
        Ok(status)
    }

    pub(super) fn require_fit(
        &self,
        key: &[u8],
        value: &[u8],
        connection: &Connection,
    ) -> Result<()> {
        match items::packet_bytes(key, value) {
            bytes if bytes <= connection.max_packet_bytes => Ok(()),
            bytes => Err(errors::packet_too_small(&self.url, connection.max_packet_bytes, bytes)),
        }
    }

    /// Deletes by ordinary batches, so that a move under way sees it.
    pub(super) fn delete_all(&self, partitions: &[Partition], keys: &Range<Key>) -> Result<()> {
        let limit = Batch::MAX_KEYS - 1;
        let mut scan = Scan { partitions, keys: keys.clone(), reverse: false, limit };
        loop {
            let listed = self.pool.run(|connection| {
                let (listed, _) = self.begin_listing(connection, &scan)?;
                connection.end_reading().map(|_| listed)
            })?;
            let Some((_, last)) = listed.last().map(Listed::address) else { return Ok(()) };
            let reached = items::split(last).map_or(last, |(head, _)| head);
            scan.keys.start = reached.max(&keys.start).to_vec();
            let mut batches = BTreeMap::new();
            for (partition, key) in listed.iter().map(Listed::address) {
                let batch = batches.entry(partition).or_insert_with(|| Batch::new(partition));
                batch.writes.push(Write::Delete(key.to_vec()));
            }
            for verdict in self.write(&batches.into_values().collect::<Vec<_>>()).0 {
                verdict.has_landed()?;
            }
        }
    }
}

type Place<'b> = (Partition, Cow<'b, [u8]>);

/// The locked partitions, as the batches so far have left them.
struct Group<'b> {
    records: Records,
    /// An account with every privilege could write all the same.
    is_read_only: bool,
    /// Of enough keys to decide every check.
    versions: BTreeMap<Place<'b>, Version>,
    written: BTreeSet<Partition>,
    changes: BTreeMap<Place<'b>, Option<Put<'b>>>,
}

type Put<'b> = (Version, Timestamp, &'b [u8]);

impl<'b> Group<'b> {
    fn begin(connection: &mut Connection, batches: &[Batch]) -> Outcome<Self> {
        partitions::lock(connection, batches.iter().map(|batch| batch.partition))?;
        connection.push("SELECT 1 FROM DUAL WHERE @@read_only")?;
        select_checked(connection, batches)?;
        let mut results = connection.send()?.into_iter();
        let records = Record::read_all(results.next().into_iter().flatten())?;
        let is_read_only = results.next().is_some_and(|rows| !rows.is_empty());
        let version = |Listed { item, .. }| {
            ((item.address.partition, Cow::Owned(item.address.key)), item.stored.version)
        };
        let versions = Listed::read_all(results.flatten())?.into_iter().map(version).collect();
        let (written, changes) = Default::default();
        Ok(Self { records, is_read_only, versions, written, changes })
    }

    fn apply(&mut self, batch: &'b Batch, mut status: Status) -> (Verdict, Marks) {
        let partition = batch.partition;
        let place = |key: &'b [u8]| (partition, Cow::Borrowed(key));
        let failing = batch.checks.iter().position(|check| match check {
            Check::Unchanged(key, version) => self.versions.get(&place(key)) != version.as_ref(),
            Check::NoneNewer(keys, _) if keys.is_empty() => false,
            Check::NoneNewer(keys, newest) => {
                self.versions.range(place(&keys.start)..place(&keys.end)).any(|it| it.1 > newest)
            }
        });
        let verdict = status.judge(batch, failing);
        if let Verdict::Committed { version, stamp } = verdict {
            self.records.entry(partition).and_modify(|record| record.status = status);
            self.written.insert(partition);
            for write in &batch.writes {
                match write {
                    Write::Put(key, value) => self.set(place(key), Some((version, stamp, value))),
                    Write::Delete(key) => self.set(place(key), None),
                }
            }
            if let Some(record) = &batch.decision {
                let key = Cow::Owned(log_key(stamp, partition));
                self.set((partition, key), Some((version, stamp, record)));
            }
        }
        (verdict, status.marks)
    }

    fn set(&mut self, place: Place<'b>, stored: Option<(Version, Timestamp, &'b [u8])>) {
        match stored {
            Some((version, ..)) => self.versions.insert(place.clone(), version),
            None => self.versions.remove(&place),
        };
        self.changes.insert(place, stored);
    }

    fn commit(&self, connection: &mut Connection) -> Outcome<()> {
        let changes = self.changes.iter();
        let changes: Vec<_> = changes
            .map(|((partition, key), &stored)| Change { partition: *partition, key, stored })
            .collect();
        items::change(connection, &changes)?;
        for record in self.records.values().filter(|it| self.written.contains(&it.partition)) {
            if record.stage == Stage::Sending {
                let own = changes.iter().filter(|change| change.partition == record.partition);
                journal::note(connection, record, own.map(|change| change.key))?;
            }
            record.save_status(connection)?;
        }
        connection.commit()
    }
}

/// Pushes statements that select each key that is checked, and the newer keys of each range. One of
/// those is enough, beyond as many as the group may delete.
fn select_checked(connection: &mut Connection, batches: &[Batch]) -> Outcome<()> {
    let writes = batches.iter().flat_map(|batch| &batch.writes);
    let enough = 1 + writes.filter(|write| matches!(write, Write::Delete(_))).count();
    let mut checked = BTreeSet::new();
    for Batch { partition, checks, .. } in batches {
        for check in checks {
            match check {
                Check::Unchanged(key, _) => drop(checked.insert((*partition, key.as_slice()))),
                Check::NoneNewer(keys, Version(newest)) => connection.push(&format!(
                    "SELECT {} FROM sinter_items FORCE INDEX (PRIMARY) \
                     WHERE part = {partition} AND {} AND version > {newest} LIMIT {enough}",
                    items::BARE,
                    items::within(keys),
                ))?,
            }
        }
    }
    items::select(connection, items::BARE, checked)
}
