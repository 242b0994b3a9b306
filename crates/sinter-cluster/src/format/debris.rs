//! What a commit leaves for the cleaner.
//!
//! A short list follows the first byte of the outcome. A longer one lies in parts, under keys that
//! follow the outcome's. Each piece is a kind, a partition and a key.

use sinter_store::errors::damaged;
use sinter_store::format::varint;
use sinter_types::Result;

use super::keys;
use crate::backend::{Address, Item, Partition};

const INTENT: u8 = 0;
const OBSOLETE: u8 = 1;
const TOMBSTONE: u8 = 2;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Debris {
    /// A row that must be settled before the horizon passes the commit.
    Intent(Address),
    /// A hint or a past version that no read from the commit on needs.
    Obsolete(Address),
    /// A row that the commit deleted. It may have been written again since.
    Tombstone(Address),
}

impl Debris {
    /// `item` is an outcome or one of its parts.
    pub fn read_all(item: &Item) -> Result<Vec<Self>> {
        let (_, is_part) = keys::split_outcome(&item.address.key)?;
        let mut input = item.stored.value.get(usize::from(!is_part)..).unwrap_or_default();
        let mut pieces = Vec::new();
        while let Some(&kind) = input.split_off_first() {
            let partition = varint::read(&mut input)?.try_into().map_err(|_| damaged("debris"))?;
            let key = varint::read_bytes(&mut input)?.to_vec();
            let address = Address { partition: Partition(partition), key };
            pieces.push(match kind {
                INTENT => Self::Intent(address),
                OBSOLETE => Self::Obsolete(address),
                TOMBSTONE => Self::Tombstone(address),
                _ => return Err(damaged("debris")),
            });
        }
        Ok(pieces)
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        let (kind, address) = match self {
            Self::Intent(address) => (INTENT, address),
            Self::Obsolete(address) => (OBSOLETE, address),
            Self::Tombstone(address) => (TOMBSTONE, address),
        };
        out.push(kind);
        varint::write(address.partition.0.into(), out);
        varint::write_bytes(&address.key, out);
    }
}
