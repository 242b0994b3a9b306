//! Reading keys. Every read sees its partitions' rows and their items at one moment.

use std::collections::BTreeMap;

use mysql::{Row, Statement};
use sinter_types::Result;

use super::MySql;
use super::connection::{Connection, Outcome, decode};
use super::items::{self, Listed};
use super::partitions::{self, Record, Stage};
use crate::backend::{Address, Marks, Partition, Status, Stored};

/// Gives a row only if the partition is served here. Columns and parameters cost time, so there are few.
fn prepare_key_read(connection: &mut Connection) -> Outcome<Statement> {
    let [serving, sending] = Stage::OPEN.map(|stage| stage as u8);
    connection.prepare(&format!(
        "SELECT clock, horizon, fence, i.version, stamp, CONCAT(small_value, large_value) AS v \
         FROM sinter_partitions p LEFT JOIN sinter_items i ON i.part = p.part AND name = ? \
         WHERE p.part = ? AND stage IN ({serving}, {sending}) AND server = {}",
        items::literal(connection.server.as_bytes())
    ))
}

impl MySql {
    pub(super) fn get_one(&self, address: &Address) -> Result<(Vec<Option<Stored>>, Marks)> {
        let row = self.pool.run(|connection| {
            let statement =
                connection.key_read.take().map_or_else(|| prepare_key_read(connection), Ok)?;
            let row =
                connection.execute(&statement, (items::name_of(&address.key), address.partition.0));
            connection.key_read = Some(statement);
            row
        })?;
        // The longer way tells what is the matter.
        let Some(row) = row else { return self.get_many(std::slice::from_ref(address)) };
        let (clock, horizon, fence, version, stamp, value) = decode(row)?;
        let stored = match (version, stamp, value) {
            (Some(version), Some(stamp), Some(value)) => Some(items::stored(version, stamp, value)),
            (None, ..) => None,
            // CONCAT gives NULL for a value that the server cannot send.
            _ => return self.get_many(std::slice::from_ref(address)),
        };
        Ok((vec![stored], partitions::marks(clock, horizon, fence)))
    }

    pub(super) fn get_many(&self, addresses: &[Address]) -> Result<(Vec<Option<Stored>>, Marks)> {
        let partitions: Vec<_> = addresses.iter().map(|address| address.partition).collect();
        self.pool.run(|connection| {
            begin(connection, &partitions)?;
            let keys = addresses.iter().map(|address| (address.partition, address.key.as_slice()));
            items::select(connection, items::WHOLE, keys)?;
            let mut results = connection.end_reading()?.into_iter();
            let marks = self.admit(results.next(), &partitions, connection)?;
            let found = Listed::read_all(results.flatten())?.into_iter();
            let found: BTreeMap<_, _> = found.map(|it| (it.item.address, it.item.stored)).collect();
            Ok((addresses.iter().map(|address| found.get(address).cloned()).collect(), marks))
        })
    }

    pub(super) fn statuses(&self, partitions: &[Partition]) -> Result<Vec<Status>> {
        let selection = partitions::selection(&partitions::among(partitions.iter().copied()));
        self.pool.run(|connection| {
            connection.push(&selection)?;
            let records = Record::read_all(connection.send()?.into_iter().flatten())?;
            let status = |&partition| self.served(&records, partition, connection);
            Ok(partitions.iter().map(status).collect::<Result<_>>()?)
        })
    }

    /// Takes the rows that [`begin`] selected. Returns the highest marks, if all are served.
    pub(super) fn admit(
        &self,
        rows: Option<Vec<Row>>,
        partitions: &[Partition],
        connection: &Connection,
    ) -> Result<Marks> {
        let records = Record::read_all(rows.into_iter().flatten())?;
        let mut marks = Marks::default();
        for &partition in partitions {
            marks.raise(self.served(&records, partition, connection)?.marks);
        }
        Ok(marks)
    }
}

/// Begins to read, with a statement that selects the partitions' rows.
pub fn begin(connection: &mut Connection, partitions: &[Partition]) -> Outcome<()> {
    connection.begin_reading()?;
    connection.push(&partitions::selection(&partitions::among(partitions.iter().copied())))
}
