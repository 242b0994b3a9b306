//! The partitions' logs as one, which is the same from every node.
//!
//! A record's position is its commit time and then its partition, so positions rise with gaps. The
//! log ends at a closed time: a record that is not there yet will come after it.

use std::ops::RangeInclusive;
use std::time::Duration;

use sinter_store::ChangeRecord;
use sinter_store::errors::{damaged, log_trimmed};
use sinter_store::format::log::read_record;
use sinter_types::Result;

use crate::backend::{Item, Key, Partition, Scan};
use crate::close::close_highest;
use crate::format::{Record, keys};
use crate::{Layout, Node, Timestamp};

const PARTITION_BITS: u32 = Layout::MAX_ROW_PARTITIONS.ilog2();
const LAST_PARTITION: Partition = Partition(Layout::MAX_ROW_PARTITIONS - 1);
/// Closing a time writes to most partitions, so a reader at the end gathers this much at once.
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// Every change that was acknowledged before the call is at or below it.
pub fn position(node: &Node) -> Result<u64> {
    close_highest(node).map(position_after)
}

/// Where the log ends as far as this node knows. It costs no request.
pub fn closed_position(node: &Node) -> u64 {
    position_after(node.closed())
}

/// Of the last record that can have been committed by then.
pub fn position_after(time: Timestamp) -> u64 {
    position_of(time, LAST_PARTITION)
}

/// Empty only if no record lies between `position` and [`closed_position`].
pub fn changes_after(node: &Node, position: u64, limit: usize) -> Result<Vec<ChangeRecord>> {
    let records = read(node, position.saturating_add(1)..=closed_position(node), false, limit);
    // Afterwards, because the mark rises before anything is deleted.
    if position < node.trimmed_position()? { Err(log_trimmed()) } else { records }
}

/// Writes nothing while no record comes.
pub fn await_changes(node: &Node, position: u64, timeout: Duration) -> Result<()> {
    node.link.time.sleep(timeout.min(POLL_INTERVAL));
    let partitions = &node.link.layout.homes();
    let keys = key_at(position.saturating_add(1))..keys::starting_with(keys::LOG).end;
    if !node.link.first_items(Scan { partitions, keys, reverse: false, limit: 1 })?.is_empty() {
        close_highest(node)?;
    }
    Ok(())
}

/// The chunks of large records are left to the cleaner's sweep.
pub fn trim(node: &Node, position: u64) -> Result<()> {
    node.raise_trimmed_position(position)?;
    let keys = key_at(0)..key_at(position.saturating_add(1));
    node.link.delete_range(&node.link.layout.homes(), &keys)
}

pub fn last_change_within(
    node: &Node,
    within: RangeInclusive<u64>,
) -> Result<Option<ChangeRecord>> {
    read(node, within, true, 1).map(|mut records| records.pop())
}

fn read(
    node: &Node,
    positions: RangeInclusive<u64>,
    reverse: bool,
    limit: usize,
) -> Result<Vec<ChangeRecord>> {
    let partitions = &node.link.layout.homes();
    let keys = key_at(*positions.start())..key_at(positions.end().saturating_add(1));
    let items = node.link.first_items(Scan { partitions, keys, reverse, limit })?;
    let (mut records, mut bytes) = (Vec::new(), 0);
    for item in items.iter().take(limit) {
        let record = record_of(node, item)?;
        bytes += record.stored_bytes;
        records.push(record);
        if bytes >= ChangeRecord::BYTES_PER_READ {
            break;
        }
    }
    Ok(records)
}

fn record_of(node: &Node, Item { address, stored }: &Item) -> Result<ChangeRecord> {
    let number = position_of(stored.stamp, address.partition);
    let record = match Record::read(&stored.value)? {
        Record::Whole(bytes) => read_record(number, bytes)?,
        Record::Chunked { attempt, count } => {
            let mut bytes = Vec::new();
            for number in 0..count {
                let chunk = node.link.get_one(keys::chunk_address(attempt, number))?;
                bytes.extend(chunk.ok_or_else(|| damaged("log record"))?.value);
            }
            read_record(number, &bytes)?
        }
    };
    Ok(ChangeRecord { time_microseconds: stored.stamp.0, ..record })
}

pub fn position_of(committed: Timestamp, home: Partition) -> u64 {
    committed.0.saturating_mul(1 << PARTITION_BITS) | u64::from(home.0)
}

fn key_at(position: u64) -> Key {
    let home = Partition(position as u16 & LAST_PARTITION.0);
    keys::log_key(Timestamp(position >> PARTITION_BITS), home)
}
