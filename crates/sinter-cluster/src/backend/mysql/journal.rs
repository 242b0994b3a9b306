//! The keys that were written while their partition was being sent, and have yet to follow.

use super::connection::{Connection, Outcome};
use super::items::{self, Listed, literal};
use super::partitions::Record;
use crate::backend::{Batch, Partition, Version};

pub const TABLE: &str = "CREATE TABLE IF NOT EXISTS sinter_journal (
    part SMALLINT UNSIGNED NOT NULL,
    name VARBINARY(3070) NOT NULL,
    tail LONGBLOB NOT NULL,
    version BIGINT UNSIGNED NOT NULL,
    PRIMARY KEY (part, name)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC";

/// Notes the keys under the partition's present version.
pub fn note<'a>(
    connection: &mut Connection,
    record: &Record,
    keys: impl Iterator<Item = &'a [u8]>,
) -> Outcome<()> {
    let (partition, Version(version)) = (record.partition, record.status.version);
    let rows = keys.map(|key| {
        let (name, tail) = (literal(&items::name_of(key)), literal(items::tail_of(key)));
        format!("({partition},{name},{tail},{version})")
    });
    items::lists(rows, String::len).try_for_each(|rows| {
        connection.push(&format!("REPLACE INTO sinter_journal VALUES {}", rows.join(",")))
    })
}

/// Selects the first keys from the name `start` on that were last noted by `until`, as [`Listed`].
pub fn listing(partition: Partition, start: &[u8], Version(until): Version) -> String {
    format!(
        "SELECT part, name, j.tail, 0, 0, '', COALESCE(large_bytes, 0) \
         FROM sinter_journal j FORCE INDEX (PRIMARY) LEFT JOIN sinter_items USING (part, name) \
         WHERE part = {partition} AND name >= {} AND j.version <= {until} \
         ORDER BY name LIMIT {}",
        literal(start),
        Batch::MAX_KEYS,
    )
}

/// Forgets the keys, but for those noted again after `until`. The partition must be locked.
pub fn forget(
    connection: &mut Connection,
    keys: &[Listed],
    Version(until): Version,
) -> Outcome<()> {
    items::at(keys.iter().map(Listed::address)).iter().try_for_each(|condition| {
        connection.push(&format!(
            "DELETE sinter_journal FROM sinter_journal FORCE INDEX (PRIMARY) \
             WHERE {condition} AND version <= {until}"
        ))
    })
}
