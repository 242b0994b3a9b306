//! Moving a partition to another server while it is in use.
//!
//! | Step | Source | Target |
//! |---|---|---|
//! | 1. The source starts to note each written key in its [journal] | Sending | |
//! | 2. The target drops what it has left of the partition | Sending | Receiving |
//! | 3. The items are copied, and then the journal's keys until few remain | Sending | Receiving |
//! | 4. The source stops serving, and the last keys follow | Sealed | Receiving |
//! | 5. The target serves, under the next epoch | Sealed | Serving |
//! | 6. The source deletes its items | Discarding, then Absent | Serving |
//!
//! Each step is one transaction, or many that may be repeated, so anyone can resume the move.
//!
//! - A sealed partition names its target and never opens again. So it gets one new owner.
//! - A row keeps the last version served there. So a target whose epoch is later than the move's
//!   has taken over, even if it has passed the partition on since, and is not filled again.
//! - Only the last to claim the target may write to it. So an older copy of a key never replaces
//!   a newer one, though a mover that seemed dead comes back.

use std::collections::BTreeMap;

use sinter_types::{Error, Result};

use super::connection::{Connection, Outcome};
use super::items::{self, Change, Listed, literal};
use super::partitions::{self, Record, Stage};
use super::{MySql, journal, reads, scans};
use crate::backend::{Batch, Partition, Status, Version, successor};
use crate::errors;

/// How long a mover that has fallen silent keeps others from resuming its work.
const MOVER_SILENCE_SECONDS: u64 = 60;

/// Is told how many more keys have been carried.
type Progress<'a> = &'a mut dyn FnMut(usize);

pub fn hand_over(
    source: &MySql,
    target: &MySql,
    partition: Partition,
    progress: &mut dyn FnMut(u64),
) -> Result<()> {
    let mut transfer = Transfer { source, target, partition, id: Version::default(), claim: 0 };
    let mut turn = transfer.take_turn().map_err(|failure| source.pool.explain(failure))?;
    let mut total = 0;
    let mut advance = |keys| {
        total += keys as u64;
        progress(total);
        // Only the claim keeps movers safe, so the move goes on even if its turn is lost.
        let _ = turn.select::<u8>("SELECT 1");
    };
    if transfer.begin(&target.member_name()?)? {
        if let Some(start) = transfer.claim_target()? {
            transfer.copy(start, &mut advance)?;
            transfer.catch_up(&mut advance)?;
            transfer.switch()?;
        }
        transfer.give_up_source()?;
    }
    source.discard(partition)
}

struct Transfer<'a> {
    source: &'a MySql,
    target: &'a MySql,
    partition: Partition,
    id: Version,
    claim: u64,
}

impl Transfer<'_> {
    /// Other movers are refused while the connection is open.
    fn take_turn(&self) -> Outcome<Connection> {
        let mut connection = self.source.pool.connect()?;
        connection.push(&format!("SET wait_timeout = {MOVER_SILENCE_SECONDS}"))?;
        let database = crc32fast::hash(self.source.url.name.as_bytes());
        let lock = format!("SELECT GET_LOCK('sinter {database} {}', 1)", self.partition);
        match connection.select(&lock)?.contains(&Some(true)) {
            true => Ok(connection),
            false => Err(self.refusal("it is being moved already").into()),
        }
    }

    /// `destination` is the target's name as a member. False if only the last step is left.
    fn begin(&mut self, destination: &str) -> Result<bool> {
        let (source, partition) = (self.source, self.partition);
        self.target.pool.run(|connection| {
            connection.begin_writing()?;
            partitions::add(connection, &[partition], Stage::Absent)?;
            connection.commit()
        })?;
        let at_target = self.target.amend(partition, |_, record| Ok(record.clone()))?;
        let id = source.amend(partition, |connection, record| {
            let is_resumed = record.stage != Stage::Serving && record.destination == destination;
            match record.stage {
                Stage::Discarding | Stage::Absent if is_resumed => {
                    return match at_target.status.version.epoch() > record.transfer.epoch() {
                        true => Ok(None),
                        false => Err(self.refusal("the target has lost it").into()),
                    };
                }
                Stage::Sealed if is_resumed => return Ok(Some(record.transfer)),
                Stage::Sealed => Err(self.refusal("it is sealed for another server"))?,
                _ => source.require_served(record, connection)?,
            }
            if at_target.stage.is_open() {
                return Err(self.refusal("the target serves it already").into());
            }
            if !is_resumed {
                record.status.version.0 += 1;
                (record.stage, record.transfer) = (Stage::Sending, record.status.version);
                destination.clone_into(&mut record.destination);
            }
            Ok(Some(record.transfer))
        })?;
        self.id = id.unwrap_or_default();
        Ok(id.is_some())
    }

    /// Returns the name from which to copy, unless the target has taken over.
    fn claim_target(&mut self) -> Result<Option<Vec<u8>>> {
        loop {
            let record = self.target.amend(self.partition, |connection, record| {
                if record.status.version.epoch() > self.id.epoch() {
                    return Ok(None);
                }
                if record.stage.is_open() || record.transfer.max(record.status.version) > self.id {
                    return Err(self.refusal("the target has a later state of it").into());
                }
                if record.stage == Stage::Absent {
                    (record.stage, record.transfer) = (Stage::Receiving, self.id);
                    (record.server, record.resume_at) = (connection.server.clone(), Vec::new());
                }
                // A promoted replica may lack keys that the journal has forgotten.
                match self.is_receiving(record, connection) {
                    true => record.claim += 1,
                    false => record.stage = Stage::Discarding,
                }
                record.destination.clear();
                Ok(Some(record.clone()))
            })?;
            match record {
                None => return Ok(None),
                Some(Record { stage: Stage::Receiving, claim, resume_at, .. }) => {
                    self.claim = claim;
                    return Ok(Some(resume_at));
                }
                Some(_) => self.target.discard(self.partition)?,
            }
        }
    }

    fn copy(&self, mut start: Vec<u8>, progress: Progress<'_>) -> Result<()> {
        loop {
            let keys = self.list(&format!(
                "SELECT {} FROM sinter_items FORCE INDEX (PRIMARY) WHERE part = {} AND name >= {} \
                 ORDER BY name LIMIT {}",
                items::BARE,
                self.partition,
                literal(&start),
                Batch::MAX_KEYS,
            ))?;
            let Some(next) = name_after(&keys) else { return Ok(()) };
            self.carry(&keys, Some(&next))?;
            progress(keys.len());
            start = next;
        }
    }

    /// Goes through the journal until it is short, or gets no shorter.
    fn catch_up(&self, progress: Progress<'_>) -> Result<()> {
        let mut before = usize::MAX;
        loop {
            let until = self.at_source(|_, record| Ok(record.status.version))?;
            let count = self.follow(until, progress)?;
            if count <= Batch::MAX_KEYS / 10 || count >= before {
                return Ok(());
            }
            before = count;
        }
    }

    /// Nobody serves the partition meanwhile.
    fn switch(&self) -> Result<()> {
        let Status { marks, version } = self.at_source(|_, record| {
            record.stage = Stage::Sealed;
            Ok(record.status)
        })?;
        self.follow(version, &mut |_| ())?;
        let status = Status { marks, version: version.next_epoch()? };
        self.at_target(|_, record| {
            (record.stage, record.status) = (Stage::Serving, status);
            Ok(())
        })
    }

    fn give_up_source(&self) -> Result<()> {
        self.at_source(|_, record| {
            if record.stage != Stage::Sealed {
                return Err(self.refusal("the target has a later epoch of it").into());
            }
            record.stage = Stage::Discarding;
            Ok(())
        })
    }

    /// Carries the keys that the journal noted by `until`, and counts them.
    fn follow(&self, until: Version, progress: Progress<'_>) -> Result<usize> {
        let (mut start, mut count) = (Vec::new(), 0);
        loop {
            let keys = self.list(&journal::listing(self.partition, &start, until))?;
            let Some(next) = name_after(&keys) else { return Ok(count) };
            self.carry(&keys, None)?;
            self.at_source(|connection, _| journal::forget(connection, &keys, until))?;
            progress(keys.len());
            (start, count) = (next, count + keys.len());
        }
    }

    fn list(&self, listing: &str) -> Result<Vec<Listed>> {
        let mut listed = self.read_source(|connection| connection.push(listing))?;
        listed.truncate(scans::fitting(&listed).len());
        Ok(listed)
    }

    /// Makes the keys at the target what they now are at the source.
    fn carry(&self, keys: &[Listed], resume_at: Option<&[u8]>) -> Result<()> {
        let found = self.read_source(|connection| {
            items::select(connection, items::WHOLE, keys.iter().map(Listed::address))
        })?;
        let found: BTreeMap<_, _> =
            found.iter().map(|it| (it.address(), &it.item.stored)).collect();
        let changes = keys.iter().map(Listed::address).map(|(partition, key)| {
            let stored = found.get(&(partition, key));
            Change {
                partition,
                key,
                stored: stored.map(|it| (it.version, it.stamp, &it.value[..])),
            }
        });
        let changes: Vec<_> = changes.collect();
        self.at_target(|connection, record| {
            for ((_, key), stored) in &found {
                self.target.require_fit(key, &stored.value, connection)?;
            }
            if let Some(name) = resume_at {
                record.resume_at = name.to_vec();
            }
            items::change(connection, &changes)
        })
    }

    /// A new connection may lead to a replica that lags, so each read checks where it is.
    fn read_source(&self, select: impl Fn(&mut Connection) -> Outcome<()>) -> Result<Vec<Listed>> {
        self.source.bulk.run(|connection| {
            reads::begin(connection, &[self.partition])?;
            select(connection)?;
            let mut results = connection.end_reading()?.into_iter();
            let records = Record::read_all(results.next().into_iter().flatten())?;
            if !records.values().any(|record| self.is_sending(record, connection)) {
                return Err(self.overtaken().into());
            }
            Ok(Listed::read_all(results.flatten())?)
        })
    }

    fn at_source<T>(&self, work: impl Fn(&mut Connection, &mut Record) -> Outcome<T>) -> Result<T> {
        self.source.amend(self.partition, |connection, record| {
            if !self.is_sending(record, connection) {
                return Err(self.overtaken().into());
            }
            work(connection, record)
        })
    }

    fn at_target(&self, work: impl Fn(&mut Connection, &mut Record) -> Outcome<()>) -> Result<()> {
        self.target.amend(self.partition, |connection, record| {
            if !self.is_receiving(record, connection) || record.claim != self.claim {
                return Err(self.overtaken().into());
            }
            work(connection, record)
        })
    }

    /// A replica that has got the seal has got all that was written.
    fn is_sending(&self, record: &Record, connection: &Connection) -> bool {
        let is_open = record.stage == Stage::Sending && record.server == connection.server;
        (is_open || record.stage == Stage::Sealed) && record.transfer == self.id
    }

    fn is_receiving(&self, record: &Record, connection: &Connection) -> bool {
        record.stage == Stage::Receiving
            && record.transfer == self.id
            && record.server == connection.server
    }

    fn overtaken(&self) -> Error {
        self.refusal("another move has taken its place")
    }

    fn refusal(&self, cause: &str) -> Error {
        errors::cannot_move(self.partition, &self.source.url, &self.target.url, cause)
    }
}

/// The least name that follows those of the keys.
fn name_after(keys: &[Listed]) -> Option<Vec<u8>> {
    keys.last().map(|last| successor(&items::name_of(last.address().1)))
}
