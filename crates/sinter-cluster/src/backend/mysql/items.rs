//! The table of items.
//!
//! An item's `name` is its key, if that has no more than [`HEAD_BYTES`]. A longer key is named by
//! that many of its bytes and its SHA-256, and the rest of it lies in `tail`. So names sort as keys
//! do, except within a *run*: the long keys that share a head.
//!
//! A large value lies in a column of its own, so that a scan can count its size without reading it.

use std::collections::BTreeMap;
use std::ops::Range;

use mysql::Row;
use sha2::{Digest, Sha256};
use sinter_types::Result;

use super::connection::{Connection, Outcome, REQUEST_BYTES, decode};
use crate::Timestamp;
use crate::backend::{Address, Item, Key, Partition, Stored, Version};

/// InnoDB's keys hold 3,072 bytes, of which the partition takes two.
const NAME_BYTES: usize = 3070;
const HASH_BYTES: usize = 32;
const HEAD_BYTES: usize = NAME_BYTES - HASH_BYTES;
const SMALL_VALUE_BYTES: usize = 16 << 10;
/// A larger item is sent as parameters, because hexadecimal doubles its size.
const LITERAL_BYTES: usize = REQUEST_BYTES / 4;
/// Keys or items in one statement.
const LIST_LENGTH: usize = 500;

pub const TABLE: &str = "CREATE TABLE IF NOT EXISTS sinter_items (
    part SMALLINT UNSIGNED NOT NULL,
    name VARBINARY(3070) NOT NULL,
    tail LONGBLOB NOT NULL,
    version BIGINT UNSIGNED NOT NULL,
    stamp BIGINT UNSIGNED NOT NULL,
    small_value BLOB NOT NULL,
    large_bytes INT UNSIGNED NOT NULL,
    large_value LONGBLOB NOT NULL,
    PRIMARY KEY (part, name),
    KEY across_partitions (name, part)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC";

/// What to select for a [`Listed`] with its whole value, with only a small one, and with none.
pub const WHOLE: &str = "part, name, tail, version, stamp, CONCAT(small_value, large_value), 0";
pub const SMALL: &str = "part, name, tail, version, stamp, small_value, large_bytes";
pub const BARE: &str = "part, name, tail, version, stamp, '', large_bytes";

pub struct Listed {
    pub item: Item,
    /// The size of a large value that was not read.
    pub missing_bytes: usize,
}

impl Listed {
    pub fn read(row: Row) -> Result<Self> {
        let (partition, name, tail, version, stamp, value, missing_bytes) = decode(row)?;
        let address = Address { partition: Partition(partition), key: key_of(name, tail) };
        let stored = stored(version, stamp, value);
        Ok(Self { item: Item { address, stored }, missing_bytes })
    }

    pub fn read_all(rows: impl IntoIterator<Item = Row>) -> Result<Vec<Self>> {
        rows.into_iter().map(Self::read).collect()
    }

    pub fn address(&self) -> (Partition, &[u8]) {
        (self.item.address.partition, &self.item.address.key)
    }
}

pub fn stored(version: u64, stamp: u64, value: Vec<u8>) -> Stored {
    Stored { version: Version(version), stamp: Timestamp(stamp), value }
}

/// The head and the tail of a long key.
pub fn split(key: &[u8]) -> Option<(&[u8], &[u8])> {
    key.split_at_checked(HEAD_BYTES).filter(|(_, tail)| !tail.is_empty())
}

pub fn name_of(key: &[u8]) -> Vec<u8> {
    split(key).map_or_else(|| key.to_vec(), |(head, _)| [head, &Sha256::digest(key)].concat())
}

pub fn tail_of(key: &[u8]) -> &[u8] {
    split(key).unwrap_or_default().1
}

fn key_of(mut name: Vec<u8>, tail: Vec<u8>) -> Key {
    name.truncate(HEAD_BYTES);
    name.extend(tail);
    name
}

pub fn literal(bytes: &[u8]) -> String {
    format!("x'{}'", hex::encode(bytes))
}

/// The condition that an item's key is in the range.
pub fn within(keys: &Range<Key>) -> String {
    let whole_key = format!("CONCAT(LEFT(name, {HEAD_BYTES}), tail)");
    let (start, end) = (literal(&keys.start), literal(&keys.end));
    let lower = match split(&keys.start) {
        Some((head, _)) => format!("name > {} AND {whole_key} >= {start}", literal(head)),
        None => format!("name >= {start}"),
    };
    let upper = match split(&keys.end) {
        Some((head, _)) => format!("name <= {} AND {whole_key} < {end}", end_of_run(head)),
        None => format!("name < {end}"),
    };
    format!("{lower} AND {upper}")
}

pub fn in_run(head: &[u8]) -> String {
    format!("name > {} AND name <= {}", literal(head), end_of_run(head))
}

fn end_of_run(head: &[u8]) -> String {
    literal(&[head, &[u8::MAX; HASH_BYTES]].concat())
}

/// Conditions that together pick the items at these addresses, each short enough for a statement.
pub fn at<'a>(addresses: impl IntoIterator<Item = (Partition, &'a [u8])>) -> Vec<String> {
    let names = addresses.into_iter().map(|(partition, key)| (partition, literal(&name_of(key))));
    let condition = |names: Vec<(Partition, String)>| {
        let mut lists = BTreeMap::<_, Vec<_>>::new();
        names.into_iter().for_each(|(part, name)| lists.entry(part).or_default().push(name));
        let term =
            |(part, names): (_, Vec<_>)| format!("part = {part} AND name IN ({})", names.join(","));
        format!("({})", lists.into_iter().map(term).collect::<Vec<_>>().join(" OR "))
    };
    lists(names, |(_, name)| name.len()).map(condition).collect()
}

/// Divides the elements of a list among statements.
pub fn lists<T>(
    elements: impl Iterator<Item = T>,
    bytes: impl Fn(&T) -> usize,
) -> impl Iterator<Item = Vec<T>> {
    let mut elements = elements.fuse();
    std::iter::from_fn(move || {
        let (mut list, mut size) = (Vec::new(), 0);
        while list.len() < LIST_LENGTH && size < REQUEST_BYTES / 2 {
            let Some(element) = elements.next() else { break };
            size += bytes(&element);
            list.push(element);
        }
        (!list.is_empty()).then_some(list)
    })
}

/// Pushes statements that select those of the items that exist.
pub fn select<'a>(
    connection: &mut Connection,
    columns: &str,
    addresses: impl IntoIterator<Item = (Partition, &'a [u8])>,
) -> Outcome<()> {
    at(addresses).iter().try_for_each(|condition| {
        connection.push(&format!(
            "SELECT {columns} FROM sinter_items FORCE INDEX (PRIMARY) WHERE {condition}"
        ))
    })
}

/// What a key is to become.
pub struct Change<'a> {
    pub partition: Partition,
    pub key: &'a [u8],
    /// `None` deletes it.
    pub stored: Option<(Version, Timestamp, &'a [u8])>,
}

/// The least `max_allowed_packet` that lets the item be written and read.
pub fn packet_bytes(key: &[u8], value: &[u8]) -> usize {
    const FRAMING_BYTES: usize = 1024;
    key.len() + value.len() + FRAMING_BYTES
}

/// No key may be given twice. The partitions must be locked.
pub fn change(connection: &mut Connection, changes: &[Change<'_>]) -> Outcome<()> {
    let mut rows = Vec::new();
    for &Change { partition, key, stored } in changes {
        let Some((Version(version), Timestamp(stamp), value)) = stored else { continue };
        let (name, tail, none) = (name_of(key), tail_of(key), &[][..]);
        let (small, large) =
            if value.len() > SMALL_VALUE_BYTES { (none, value) } else { (value, none) };
        let size = large.len();
        if key.len() + value.len() > LITERAL_BYTES {
            let values = (partition.0, name, tail, version, stamp, small, size, large);
            connection
                .execute("REPLACE INTO sinter_items VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values)?;
        } else {
            let [name, tail, small, large] = [&name, tail, small, large].map(literal);
            rows.push(format!(
                "({partition},{name},{tail},{version},{stamp},{small},{size},{large})"
            ));
        }
    }
    for rows in lists(rows.into_iter(), String::len) {
        connection.push(&format!("REPLACE INTO sinter_items VALUES {}", rows.join(",")))?;
    }
    let deleted = changes.iter().filter(|change| change.stored.is_none());
    at(deleted.map(|change| (change.partition, change.key))).iter().try_for_each(|condition| {
        connection.push(&format!(
            "DELETE sinter_items FROM sinter_items FORCE INDEX (PRIMARY) WHERE {condition}"
        ))
    })
}
