//! Change records: one for each commit and each catalog version, and as many as it takes for a
//! load, numbered from 1. Only a cluster leaves gaps.
//!
//! A record is a kind byte, the time and the schema version as varints, and a body.
//!
//! - A commit's body lists its row changes in the order in which they were made: the table id, then
//!   the old and the new row image, each after its length. An empty image stands for no row.
//! - A catalog version's body is JSON: its [`Sequel`]s and the [`Difference`].

use serde::{Deserialize, Serialize};
use sinter_catalog::{Difference, Table, TableId};
use sinter_types::{Error, Result, Row};

use super::{row, varint};
use crate::{Sequel, errors};

#[derive(Clone, Debug, PartialEq)]
pub struct ChangeRecord {
    pub number: u64,
    /// Since the Unix epoch.
    pub time_microseconds: u64,
    /// The catalog version in force once this record is applied.
    pub schema_version: u64,
    pub change: Change,
    /// It is a commit that followers are not to get.
    pub is_withheld: bool,
    pub stored_bytes: usize,
}

impl ChangeRecord {
    /// One read of the log ends with the record that takes it to this size.
    pub const BYTES_PER_READ: usize = 4 << 20;
}

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Rows(Vec<RowChange>),
    Schema(SchemaChange),
}

/// An insert has no `old`, and a delete no `new`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RowChange {
    pub table: TableId,
    pub old: Option<RowImage>,
    pub new: Option<RowImage>,
}

/// A whole row as it is stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RowImage(pub Vec<u8>);

impl RowImage {
    /// The row as any version of its table's definition shows it.
    pub fn decode(&self, table: &Table) -> Result<Row> {
        row::read_whole(table, &self.0)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SchemaChange {
    pub sequels: Vec<Sequel>,
    pub difference: Difference,
}

pub const ROWS: u8 = 1;
pub const SCHEMA: u8 = 2;
pub const WITHHELD_ROWS: u8 = 3;

pub fn write_header(kind: u8, time_microseconds: u64, schema_version: u64, out: &mut Vec<u8>) {
    out.push(kind);
    varint::write(time_microseconds, out);
    varint::write(schema_version, out);
}

/// The kind, the time and the schema version.
fn read_header(number: u64, input: &mut &[u8]) -> Result<(u8, u64, u64)> {
    let kind = *input.split_off_first().ok_or_else(|| damaged(number))?;
    Ok((kind, varint::read(input)?, varint::read(input)?))
}

fn damaged(number: u64) -> Error {
    errors::damaged(format_args!("change record {number}"))
}

/// The row changes of a record, which has none unless it is a commit's.
pub fn rows_body(number: u64, mut input: &[u8]) -> Result<&[u8]> {
    let (kind, ..) = read_header(number, &mut input)?;
    Ok(if kind == SCHEMA { &[] } else { input })
}

pub fn read_record(number: u64, mut input: &[u8]) -> Result<ChangeRecord> {
    let stored_bytes = input.len();
    let (kind, time_microseconds, schema_version) = read_header(number, &mut input)?;
    let change = match kind {
        ROWS | WITHHELD_ROWS => {
            let mut rows = Vec::new();
            for row in LoggedRow::all(input) {
                let LoggedRow { table, old, new } = row?;
                let own = |image: &[u8]| RowImage(image.into());
                rows.push(RowChange { table, old: old.map(own), new: new.map(own) });
            }
            Change::Rows(rows)
        }
        SCHEMA => Change::Schema(serde_json::from_slice(input).map_err(|_| damaged(number))?),
        _ => return Err(damaged(number)),
    };
    let is_withheld = kind == WITHHELD_ROWS;
    Ok(ChangeRecord {
        number,
        time_microseconds,
        schema_version,
        change,
        is_withheld,
        stored_bytes,
    })
}

/// What [`read_record`] reads.
pub fn write_record(record: &ChangeRecord, out: &mut Vec<u8>) -> Result<()> {
    let ChangeRecord { time_microseconds: time, schema_version, .. } = *record;
    match &record.change {
        Change::Schema(change) => {
            write_header(SCHEMA, time, schema_version, out);
            out.extend_from_slice(super::json::write(change)?.as_bytes());
        }
        Change::Rows(rows) => {
            let kind = if record.is_withheld { WITHHELD_ROWS } else { ROWS };
            write_header(kind, time, schema_version, out);
            for RowChange { table, old, new } in rows {
                let [old, new] = [old, new].map(|image| image.as_ref().map(|it| &it.0[..]));
                LoggedRow { table: *table, old, new }.write(out);
            }
        }
    }
    Ok(())
}

/// A row change in place in a record's body.
#[derive(Clone, Copy)]
pub struct LoggedRow<'a> {
    pub table: TableId,
    pub old: Option<&'a [u8]>,
    pub new: Option<&'a [u8]>,
}

impl<'a> LoggedRow<'a> {
    /// The most that is written beside the images.
    pub const MAX_FRAME_BYTES: usize = 30;

    /// The new image comes last.
    pub fn write(&self, out: &mut Vec<u8>) {
        varint::write(self.table.0, out);
        varint::write_bytes(self.old.unwrap_or_default(), out);
        varint::write_bytes(self.new.unwrap_or_default(), out);
    }

    /// Those of a commit's body, up to the first that is damaged.
    pub fn all(mut body: &'a [u8]) -> impl Iterator<Item = Result<Self>> {
        std::iter::from_fn(move || {
            (!body.is_empty()).then(|| Self::read(&mut body).inspect_err(|_| body = &[]))
        })
    }

    /// What it adds to the number of its table's rows.
    pub fn growth(&self) -> i64 {
        i64::from(self.new.is_some()) - i64::from(self.old.is_some())
    }

    pub fn read(input: &mut &'a [u8]) -> Result<Self> {
        let table = TableId(varint::read(input)?);
        let mut image =
            || varint::read_bytes(input).map(|image| Some(image).filter(|image| !image.is_empty()));
        Ok(Self { table, old: image()?, new: image()? })
    }
}
