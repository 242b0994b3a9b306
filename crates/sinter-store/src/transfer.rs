//! What `sinter import` and `sinter backup` exchange with a server.
//!
//! Each step is a prepared statement with one binary argument. Its answer is a run of bytes, cut into
//! rows of one column. Both are JSON, except where they hold rows or change records.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sinter_catalog::{Column, Difference, IndexId, Subject, Table};
use sinter_types::{Result, Value, codec};

use crate::CounterId;
use crate::format::{json, varint};

/// A connection to a server.
pub trait Channel {
    /// Runs `STEP ?`, and gives `receive` each piece of the answer.
    fn call(
        &mut self,
        step: &str,
        argument: &[u8],
        receive: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()>;

    fn execute(&mut self, sql: &str) -> Result<()>;
}

impl dyn Channel + '_ {
    pub fn ask<T: DeserializeOwned>(&mut self, step: &str, argument: &impl Serialize) -> Result<T> {
        self.ask_with(step, json::write(argument)?.as_bytes())
    }

    pub fn ask_with<T: DeserializeOwned>(&mut self, step: &str, argument: &[u8]) -> Result<T> {
        let mut answer = Vec::new();
        self.call(step, argument, &mut |piece| {
            answer.extend_from_slice(piece);
            Ok(())
        })?;
        json::read("answer of the server", answer)
    }
}

/// The answer to `IMPORT DESCRIBE`, which is given a [`Subject`].
#[derive(Serialize, Deserialize)]
pub struct Destination {
    pub table: Option<Table>,
    pub time_zone: String,
    pub sql_mode: String,
    /// The store commits each batch on its own.
    pub is_cluster: bool,
}

/// The argument of `IMPORT BEGIN`.
#[derive(Serialize, Deserialize)]
pub struct ImportPlan {
    pub table: Subject,
    /// As they were described. Fields go by their places here.
    pub columns: Vec<Column>,
    /// A unique key whose columns the rows give.
    pub key: Option<IndexId>,
    pub on_duplicate: OnDuplicate,
    pub replaces: bool,
    /// A refused row does not end the import.
    pub keeps_going: bool,
    /// The rows are checked, and not written.
    pub is_rehearsal: bool,
    /// A cluster takes a batch even if it has a receipt for it.
    pub repeats: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum OnDuplicate {
    #[default]
    Error,
    Skip,
    Update,
}

/// The answer to each of `IMPORT BEGIN`, `IMPORT ROWS` and `IMPORT COMMIT`.
#[derive(Default, Serialize, Deserialize)]
pub struct Receipt {
    pub inserted: u64,
    pub updated: u64,
    /// Rows that an earlier import has written.
    pub earlier: u64,
    /// Origins and reasons. Unless the import keeps going, one of these has ended it.
    pub refusals: Vec<(u64, String)>,
    /// The one that has replaced the table's contents.
    pub schema_change: Option<u64>,
}

/// `IMPORT ROWS` is given a digest of where the rows came from, and then the rows.
pub const DIGEST_BYTES: usize = 16;

/// A column that has no field takes its default. The place after the last column is that of a
/// JSON object with properties.
#[derive(Clone, Copy)]
pub struct ImportedRow<'a> {
    /// Rises in the order of the files and their lines.
    pub origin: u64,
    pub fields: &'a [u8],
}

impl<'a> ImportedRow<'a> {
    pub fn write_field(position: usize, value: &Value, fields: &mut Vec<u8>) {
        varint::write(position as u64, fields);
        codec::encode(value, fields);
    }

    pub fn read_field(fields: &mut &[u8]) -> Result<(usize, Value)> {
        Ok((varint::read(fields)? as usize, codec::decode(fields)?))
    }

    pub fn write(self, batch: &mut Vec<u8>) {
        varint::write(self.origin, batch);
        varint::write_bytes(self.fields, batch);
    }

    pub fn read(batch: &mut &'a [u8]) -> Result<Self> {
        Ok(Self { origin: varint::read(batch)?, fields: varint::read_bytes(batch)? })
    }
}

/// The answer to `BACKUP BEGIN`.
///
/// `BACKUP TABLE` is then given a table's id, and answers with its row images. `BACKUP LOG` is given a
/// position, and answers with the change records from there to the snapshot. Each follows its length,
/// which is eight bytes, lowest first.
#[derive(Clone, Serialize, Deserialize)]
pub struct Snapshot {
    pub position: u64,
    pub time_microseconds: u64,
    pub catalog: Difference,
    /// Each with an id above all that it has given.
    pub counters: Vec<(CounterId, u64)>,
    pub is_cluster: bool,
}
