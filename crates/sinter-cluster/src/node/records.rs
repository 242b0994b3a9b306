//! Reading and writing the first partition's records, which are JSON.

use std::ops::RangeInclusive;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sinter_store::NoticeId;
use sinter_store::format::json;
use sinter_types::Result;

use super::Node;
use crate::Timestamp;
use crate::backend::{Address, Batch, Check, Key, Partition, Version, Write, landed};
use crate::format::NodeId;

pub const HEAD: &[u8] = b"\0Ch";
pub const STEP: &[u8] = b"\0Cs";
pub const OBJECT: &[u8] = b"\0Co";
pub const FOLDED: &[u8] = b"\0Cf";
pub const LAST_CHANGE: &[u8] = b"\0Cc";
pub const LAST_NODE: &[u8] = b"\0Ni";
pub const LEASE: &[u8] = b"\0Nl";
pub const NOTICE: &[u8] = b"\0Nn";
pub const BELL: &[u8] = b"\0Nb";
pub const TRIMMED: &[u8] = b"\0Nt";

const SESSION_ID_BITS: u32 = 22;
pub const SEATS: u32 = 1 << (u32::BITS - SESSION_ID_BITS);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Lease {
    pub node: u32,
    /// The lowest that was free. It decides the ids of the node's sessions.
    pub seat: u32,
    /// Where its clients connect, for operators.
    pub address: String,
    /// Names the process, for the one that follows it in its directory.
    pub run: String,
    /// Set by another node. The lease then stays only until every partition is fenced.
    pub is_expelled: bool,
    pub catalog_version: u64,
    /// That of its oldest base.
    pub oldest_version: u64,
    pub oldest_base: Timestamp,
    pub closed: Timestamp,
    pub answers: Vec<(NoticeId, String)>,
}

impl Lease {
    pub fn session_ids(&self) -> RangeInclusive<u32> {
        let first = self.seat << SESSION_ID_BITS;
        first.max(1)..=first | ((1 << SESSION_ID_BITS) - 1)
    }
}

pub fn step_key(version: u64) -> Key {
    [STEP, &version.to_be_bytes()].concat()
}

pub fn lease_key(node: NodeId) -> Key {
    [LEASE, &node.0.to_be_bytes()].concat()
}

pub fn address(key: &[u8]) -> Address {
    Address { partition: Partition::FIRST, key: key.into() }
}

pub fn put(key: impl Into<Key>, record: &impl Serialize) -> Result<Write> {
    Ok(Write::Put(key.into(), json::write(record)?.into_bytes()))
}

pub fn decode<T: DeserializeOwned>(value: &[u8]) -> Result<T> {
    json::read("record of the cluster", value)
}

pub fn batch(checks: Vec<Check>, writes: Vec<Write>) -> Batch {
    Batch { checks, writes, ..Batch::new(Partition::FIRST) }
}

impl Node {
    pub(super) fn read<T: DeserializeOwned>(&self, key: &[u8]) -> Result<Option<(T, Version)>> {
        let stored = self.link.get_one(address(key))?;
        stored.map(|it| Ok((decode(&it.value)?, it.version))).transpose()
    }

    /// One that is absent is zero.
    pub(super) fn read_number(&self, key: &[u8]) -> Result<(u64, Option<Version>)> {
        let (number, version) = self.read(key)?.unzip();
        Ok((number.unwrap_or(0), version))
    }

    /// Returns as [`landed`] does.
    pub(super) fn write(&self, checks: Vec<Check>, writes: Vec<Write>) -> Result<Option<Version>> {
        landed(self.link.write(vec![batch(checks, writes)]).pop())
    }
}
