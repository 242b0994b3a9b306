//! A log record, which is a change record as on RocksDB. Its time is its item's stamp.
//!
//! One that is too long for its deciding batch is announced in chunks, and the log holds only a
//! pointer: a zero byte, the attempt and the number of chunks.

use sinter_store::errors::damaged;
use sinter_store::format::varint;
use sinter_types::Result;

use super::AttemptId;

/// No change record starts with it.
const CHUNKED: u8 = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Record<'a> {
    Whole(&'a [u8]),
    /// The values at [`chunk_address`](super::keys::chunk_address), from 0 up to `count`.
    Chunked {
        attempt: AttemptId,
        count: u32,
    },
}

impl<'a> Record<'a> {
    pub fn read(value: &'a [u8]) -> Result<Self> {
        let Some(mut input) = value.strip_prefix(&[CHUNKED]) else { return Ok(Self::Whole(value)) };
        let attempt = AttemptId::read(&mut input)?;
        let count = varint::read(&mut input)?.try_into().map_err(|_| damaged("log record"))?;
        Ok(Self::Chunked { attempt, count })
    }

    pub fn to_bytes(self) -> Vec<u8> {
        match self {
            Self::Whole(record) => record.to_vec(),
            Self::Chunked { attempt, count } => {
                let mut value = vec![CHUNKED];
                attempt.write(&mut value);
                varint::write(count.into(), &mut value);
                value
            }
        }
    }
}
