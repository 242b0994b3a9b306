//! One node of an Apache Kvrocks cluster, as a server of partitions.
//!
//! A partition is one hash, alone in its slot ([`layout`]). Its *heading* holds its status and names
//! its *keeper*. Every read and write looks at the heading, so none is served by a slot that has
//! lost its data, by a copy that is still arriving ([`moves`]), or by a replica that was promoted
//! and has not begun a new epoch.

mod connection;
mod directory;
mod errors;
mod layout;
mod moves;
mod pool;
mod scans;
mod setup;
mod topology;
mod writes;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use parking_lot::RwLock;
use redis::{Value, cmd};
use sinter_types::{Error, Result};

use self::connection::{Connection, Endpoint, describe};
use self::directory::Directory;
use self::layout::{HEADING, Heading, LABEL, field, read_stored};
use self::pool::{Job, Pool};
use self::scans::ItemSizes;
use super::queue::Queue;
use super::{
    Address, Backend, Batch, Key, Marks, Page, Partition, Scan, Server, ServerUrl, Status, Stored,
    Survey, Verdict,
};
use crate::errors::{MOVED, moved, not_adopted, server_unavailable};

/// A read takes another connection for each this many commands.
const COMMANDS_PER_LANE: usize = 24;

pub struct Kvrocks {
    endpoint: Arc<Endpoint>,
    pool: Pool,
    queue: Queue,
    /// As last read. It is read again when it lacks a partition, or has led to an error.
    directory: RwLock<Option<Arc<Directory>>>,
    item_sizes: ItemSizes,
}

impl Kvrocks {
    /// Does not connect yet.
    pub fn new(url: &ServerUrl) -> Result<Self> {
        let endpoint = Endpoint::new(url)?;
        let (queue, directory, item_sizes) = Default::default();
        Ok(Self { pool: Pool::new(&endpoint), endpoint, queue, directory, item_sizes })
    }

    /// Removes all that the cluster keeps on this server, and frees its slots.
    pub fn erase(&self) -> Result<()> {
        let connection = &mut Connection::open(&self.endpoint)?;
        let directory = Directory::read(connection)?;
        for (&partition, tag) in &directory.tags {
            // One that is halfway through a move is removed by the server that has its slot.
            connection.request(cmd("DEL").arg((directory.key(partition)?, tag.claim_key())))?;
        }
        directory.home_key().map_or(Ok(()), |key| connection.ask(cmd("DEL").arg(key)))
    }

    fn url(&self) -> &ServerUrl {
        &self.endpoint.url
    }

    fn directory<'p>(
        &self,
        mut partitions: impl Iterator<Item = &'p Partition>,
    ) -> Result<Arc<Directory>> {
        let known = self.directory.read().clone();
        let known = known.filter(|known| partitions.all(|it| known.tags.contains_key(it)));
        known.map_or_else(|| self.read_directory(), Ok)
    }

    fn read_directory(&self) -> Result<Arc<Directory>> {
        let directory = Arc::new(self.pool.run(Directory::read)?);
        *self.directory.write() = Some(Arc::clone(&directory));
        Ok(directory)
    }

    fn forget_directory(&self) {
        *self.directory.write() = None;
    }

    /// Runs a job for each partition, given the key of its hash. No reply is an error.
    fn read<T>(
        &self,
        wanted: &BTreeMap<Partition, T>,
        job: impl Fn(&str, &T) -> Job,
    ) -> Result<(Arc<Directory>, Vec<Vec<Value>>)> {
        let directory = self.directory(wanted.keys())?;
        let job = |(&partition, wanted)| Ok(job(&directory.key(partition)?, wanted));
        let jobs = wanted.iter().map(job).collect::<Result<Vec<_>>>()?;
        let lanes = jobs.iter().map(Vec::len).sum::<usize>().div_ceil(COMMANDS_PER_LANE);
        let outcomes = self.pool.query(&directory.node, &jobs, lanes);
        let check = |(&partition, outcome): (&Partition, Result<Vec<Value>, _>)| {
            let replies = outcome?;
            match replies.iter().find(|reply| matches!(reply, Value::ServerError(_))) {
                Some(reply) => Err(self.error_in(reply, partition)),
                None => Ok(replies),
            }
        };
        let replies = wanted.keys().zip(outcomes).map(check).collect::<Result<_>>();
        Ok((directory, replies.inspect_err(|_| self.forget_directory())?))
    }

    fn error_in(&self, reply: &Value, partition: Partition) -> Error {
        refusal(reply, partition, self.url()).unwrap_or_else(|| match reply {
            Value::ServerError(error) => self.endpoint.unavailable(describe(error)),
            _ => self.endpoint.unavailable("its reply is wrong"),
        })
    }

    /// Fails unless the partition belongs to this server, or to the primary whose copy it is.
    fn held(&self, directory: &Directory, partition: Partition, reply: Value) -> Result<Heading> {
        let heading = match reply {
            Value::BulkString(bytes) => Some(Heading::read(&bytes)?),
            Value::Nil => None,
            reply => return Err(self.error_in(&reply, partition)),
        };
        heading.filter(|heading| Some(heading.keeper.home) == directory.home).ok_or_else(|| {
            self.forget_directory();
            moved(partition, self.url())
        })
    }

    /// Fails also if it has come by replication to what is now a primary.
    fn served(&self, directory: &Directory, partition: Partition, reply: Value) -> Result<Status> {
        let Heading { status, keeper } = self.held(directory, partition, reply)?;
        match keeper.node == directory.node || self.url().is_replica {
            true => Ok(status),
            false => Err(not_adopted(partition, self.url())),
        }
    }

    /// The headings of the listed partitions that are held here.
    fn headings(&self, directory: &Directory) -> Result<Vec<(Partition, Heading)>> {
        let partitions = directory.tags.keys().copied();
        let job =
            |partition| Ok(vec![cmd("HGET").arg((directory.key(partition)?, HEADING)).take()]);
        let jobs = partitions.clone().map(job).collect::<Result<Vec<_>>>()?;
        let mut headings = Vec::new();
        for (partition, replies) in partitions.zip(self.pool.query(&directory.node, &jobs, 1)) {
            match self.held(directory, partition, replies?.remove(0)) {
                Err(error) if error.code() == MOVED => {}
                heading => headings.push((partition, heading?)),
            }
        }
        Ok(headings)
    }
}

/// The error, if the reply shows that the server did not begin the command.
fn refusal(reply: &Value, partition: Partition, url: &ServerUrl) -> Option<Error> {
    let Value::ServerError(error) = reply else { return None };
    match error.code() {
        "MOVED" | "TRYAGAIN" | "CLUSTERDOWN" => Some(moved(partition, url)),
        "LOADING" | "NOAUTH" | "READONLY" => Some(server_unavailable(url, describe(error))),
        _ => None,
    }
}

/// Sets a field if it is still `old`, and tells whether it was.
fn replace(
    connection: &mut Connection,
    key: &str,
    field: &str,
    old: Option<&[u8]>,
    new: &[u8],
) -> Result<bool> {
    let script = include_str!("scripts/replace.lua");
    connection.ask(cmd("EVAL").arg((script, 1, key, field, new)).arg(old))
}

impl Backend for Kvrocks {
    fn get(&self, addresses: &[Address]) -> Result<(Vec<Option<Stored>>, Marks)> {
        let mut places = BTreeMap::<_, Vec<_>>::new();
        for (place, address) in addresses.iter().enumerate() {
            places.entry(address.partition).or_default().push(place);
        }
        let (directory, replies) = self.read(&places, |hash, places| {
            let fields: Vec<_> = places.iter().map(|&place| field(&addresses[place].key)).collect();
            vec![cmd("HMGET").arg(hash).arg(fields).arg(HEADING).take()]
        })?;
        let (mut found, mut marks) = (vec![None; addresses.len()], Marks::default());
        for ((partition, places), mut replies) in places.into_iter().zip(replies) {
            let mut values: Vec<Value> = self.endpoint.decode(replies.remove(0))?;
            let heading = values.pop().filter(|_| values.len() == places.len());
            marks.raise(self.served(&directory, partition, heading.unwrap_or_default())?.marks);
            for (place, value) in places.into_iter().zip(values) {
                found[place] = read_stored(self.endpoint.decode(value)?)?;
            }
        }
        Ok((found, marks))
    }

    fn scan(&self, scans: &[Scan<'_>]) -> Result<(Vec<Page>, Marks)> {
        self.scan_pages(scans)
    }

    fn write(&self, batches: &[Batch]) -> (Vec<Verdict>, Marks) {
        self.queue.write(batches, |group| self.write_group(group))
    }

    fn status(&self, partitions: &[Partition]) -> Result<Vec<Status>> {
        let wanted: BTreeMap<_, _> = partitions.iter().map(|&partition| (partition, ())).collect();
        let (directory, replies) =
            self.read(&wanted, |hash, ()| vec![cmd("HGET").arg((hash, HEADING)).take()])?;
        let mut statuses = BTreeMap::new();
        for (partition, mut replies) in wanted.into_keys().zip(replies) {
            statuses.insert(partition, self.held(&directory, partition, replies.remove(0))?.status);
        }
        Ok(partitions.iter().map(|partition| statuses[partition]).collect())
    }

    fn delete_range(&self, partitions: &[Partition], keys: &Range<Key>) -> Result<()> {
        partitions.iter().try_for_each(|&partition| self.delete_keys(partition, keys))
    }
}

impl Server for Kvrocks {
    fn check_settings(&self) -> Result<()> {
        setup::check_settings(&mut Connection::open(&self.endpoint)?)
    }

    fn survey(&self) -> Result<Survey> {
        let directory = self.read_directory()?;
        let partitions = self.headings(&directory)?.into_iter().map(|(it, _)| it).collect();
        Ok(Survey { instance: directory.node.clone(), label: directory.label.clone(), partitions })
    }

    fn prepare(&self, partitions: &[Partition], all: &[ServerUrl]) -> Result<()> {
        let connection = &mut Connection::open(&self.endpoint)?;
        setup::join(connection, all)?;
        setup::create(connection, partitions)
    }

    fn replace_label(&self, old: Option<&str>, new: &str) -> Result<bool> {
        self.pool.run(|connection| {
            let key = Directory::read(connection)?.home_key()?;
            replace(connection, &key, LABEL, old.map(str::as_bytes), new.as_bytes())
        })
    }

    fn hand_over(
        &self,
        partition: Partition,
        to: &ServerUrl,
        all: &[ServerUrl],
        progress: &mut dyn FnMut(u64),
    ) -> Result<()> {
        self.move_partition(partition, to, all, progress)
    }

    fn start_epoch(&self) -> Result<()> {
        let connection = &mut Connection::open(&self.endpoint)?;
        let directory = Directory::read(connection)?;
        for (partition, mut old) in self.headings(&directory)? {
            let key = directory.key(partition)?;
            loop {
                let mut new = old.clone();
                new.status.version = old.status.version.next_epoch()?;
                new.keeper.node.clone_from(&directory.node);
                if replace(connection, &key, HEADING, Some(&old.to_bytes()), &new.to_bytes())? {
                    break;
                }
                let reply = connection.request(cmd("HGET").arg((&key, HEADING)))?;
                old = self.held(&directory, partition, reply)?;
            }
        }
        Ok(())
    }
}
