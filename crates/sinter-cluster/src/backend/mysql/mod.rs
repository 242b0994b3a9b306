//! Partitions on a MySQL or MariaDB server, in a database of their own.
//!
//! | Table | Holds |
//! |---|---|
//! | [`sinter_items`](items) | The keys and values of all partitions |
//! | [`sinter_partitions`](partitions) | Each one's marks, version and stage |
//! | [`sinter_journal`](journal) | The keys that were written during a [move](transfer) |
//! | [`sinter_member`](member) | The server's name in the cluster, and its label |
//!
//! A partition's row names the server that wrote it. A replica gets that row with all the others,
//! so once promoted it refuses the partition until it is told to start a new epoch.

mod connection;
mod discard;
mod items;
mod journal;
mod member;
mod partitions;
mod pool;
mod reads;
mod scans;
mod settings;
mod transfer;
mod writes;

use std::ops::Range;

use sinter_types::Result;

use self::connection::{BULK_TIMEOUT, Connection, TIMEOUT};
use self::partitions::{Record, Records};
use self::pool::Pool;
use super::queue::Queue;
use super::{
    Address, Backend, Batch, Key, Marks, Page, Partition, Scan, ServerUrl, Status, Stored, Verdict,
};
use crate::errors;

pub struct MySql {
    url: ServerUrl,
    pool: Pool,
    /// For huge values, and for the steps of a move.
    bulk: Pool,
    /// Its connections need no database, and never wait behind those of clients.
    control: Pool,
    queue: Queue,
}

impl MySql {
    /// Does not connect.
    pub fn new(url: &ServerUrl) -> Self {
        Self {
            url: url.clone(),
            pool: Pool::new(url, Some(&url.name), TIMEOUT),
            bulk: Pool::new(url, Some(&url.name), BULK_TIMEOUT),
            control: Pool::new(url, None, TIMEOUT),
            queue: Queue::default(),
        }
    }

    fn served(&self, records: &Records, partition: Partition, by: &Connection) -> Result<Status> {
        let record = records.get(&partition).ok_or_else(|| errors::moved(partition, &self.url))?;
        self.require_served(record, by).map(|()| record.status)
    }

    fn require_served(&self, record: &Record, by: &Connection) -> Result<()> {
        match record.stage.is_open() {
            false => Err(errors::moved(record.partition, &self.url)),
            true if record.server == by.server || self.url.is_replica => Ok(()),
            true => Err(errors::not_adopted(record.partition, &self.url)),
        }
    }
}

impl Backend for MySql {
    fn get(&self, addresses: &[Address]) -> Result<(Vec<Option<Stored>>, Marks)> {
        match addresses {
            [address] => self.get_one(address),
            _ => self.get_many(addresses),
        }
    }

    fn scan(&self, scans: &[Scan<'_>]) -> Result<(Vec<Page>, Marks)> {
        self.pool.run(|connection| self.read_pages(connection, scans))
    }

    fn write(&self, batches: &[Batch]) -> (Vec<Verdict>, Marks) {
        self.queue.write(batches, |group| self.write_group(group))
    }

    fn status(&self, partitions: &[Partition]) -> Result<Vec<Status>> {
        self.statuses(partitions)
    }

    fn delete_range(&self, partitions: &[Partition], keys: &Range<Key>) -> Result<()> {
        self.delete_all(partitions, keys)
    }
}
