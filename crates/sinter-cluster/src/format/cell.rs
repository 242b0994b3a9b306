//! What is stored under a row key.
//!
//! A cell is a byte of flags and then what they announce: the committed version, the intent's
//! attempt, and the intent's version. A version is its commit time, its writers and its image.

use sinter_catalog::IndexId;
use sinter_store::errors::damaged;
use sinter_store::format::varint;
use sinter_types::Result;

use super::{AttemptId, Fate, keys};
use crate::Timestamp;
use crate::backend::{Stored, Write};

const HAS_CURRENT: u8 = 1;
const HAS_INTENT: u8 = 2;
const INTENT_WRITES: u8 = 4;

/// The default stands for a key that is absent.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cell {
    pub current: Option<RowVersion>,
    pub intent: Option<Intent>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RowVersion {
    /// Tells the versions of a row apart. Settling or rewriting its cell does not change it.
    pub committed: Timestamp,
    /// Who wrote the row's live hints in each index, unless that was the index's build.
    pub writers: Vec<(IndexId, AttemptId)>,
    /// `None` is a tombstone.
    pub image: Option<Vec<u8>>,
}

/// A row's next version, should the attempt commit. Until it is settled, no other may write the row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Intent {
    pub attempt: AttemptId,
    /// `None` if the attempt has only locked the row.
    pub next: Option<RowVersion>,
}

impl Cell {
    pub fn read(stored: Option<&Stored>) -> Result<Self> {
        let Some(stored) = stored else { return Ok(Self::default()) };
        let input = &mut stored.value.as_slice();
        let flags = *input.split_off_first().ok_or_else(|| damaged("row"))?;
        let has = |flag| flags & flag != 0;
        let mut current = has(HAS_CURRENT).then(|| RowVersion::read(input)).transpose()?;
        if let Some(current) = current.as_mut().filter(|it| it.committed == RowVersion::UNDECIDED) {
            current.committed = stored.stamp;
        }
        let attempt = has(HAS_INTENT).then(|| AttemptId::read(input)).transpose()?;
        let next = has(INTENT_WRITES).then(|| RowVersion::read(input)).transpose()?;
        Ok(Self { current, intent: attempt.map(|attempt| Intent { attempt, next }) })
    }

    /// The write that leaves this cell under `row_key`.
    pub fn write(&self, row_key: &[u8]) -> Write {
        let mut value = vec![0];
        if let Some(current) = &self.current {
            value[0] |= HAS_CURRENT;
            current.write(&mut value);
        }
        if let Some(Intent { attempt, next }) = &self.intent {
            value[0] |= HAS_INTENT;
            attempt.write(&mut value);
            if let Some(next) = next {
                value[0] |= INTENT_WRITES;
                next.write(&mut value);
            }
        }
        if value[0] == 0 {
            Write::Delete(row_key.into())
        } else {
            Write::Put(row_key.into(), value)
        }
    }

    /// When the row was deleted, if that is all that the cell holds.
    pub fn bare_tombstone(&self) -> Option<Timestamp> {
        let current = self.current.as_ref().filter(|_| self.intent.is_none())?;
        current.image.is_none().then_some(current.committed)
    }

    /// Makes `next` the current version. Returns the write that keeps the one before for snapshots.
    pub fn advance(&mut self, row_key: &[u8], next: RowVersion) -> Option<Write> {
        let past = self.current.replace(next)?;
        let mut value = Vec::new();
        past.write(&mut value);
        Some(Write::Put(keys::past_key(row_key, past.committed), value))
    }

    /// Applies or forgets the intent, whose attempt has met this fate. Returns as `advance` does.
    pub fn settle(&mut self, row_key: &[u8], fate: Fate) -> Option<Write> {
        let (Some(next), Fate::Committed(committed)) = (self.intent.take()?.next, fate) else {
            return None;
        };
        self.advance(row_key, RowVersion { committed, ..next })
    }
}

impl RowVersion {
    /// The commit time in an intent. In a deciding batch it stands for that batch's own.
    pub const UNDECIDED: Timestamp = Timestamp(0);

    pub fn writer(&self, index: IndexId) -> AttemptId {
        let remembered = self.writers.iter().find(|(id, _)| *id == index);
        remembered.map_or(AttemptId::BACKFILL, |(_, writer)| *writer)
    }

    pub fn read(input: &mut &[u8]) -> Result<Self> {
        let committed = Timestamp(varint::read(input)?);
        let mut writers = Vec::new();
        for _ in 0..varint::read(input)? {
            writers.push((IndexId(varint::read(input)?), AttemptId::read(input)?));
        }
        let image = Some(varint::read_bytes(input)?).filter(|image| !image.is_empty());
        Ok(Self { committed, writers, image: image.map(<[u8]>::to_vec) })
    }

    fn write(&self, out: &mut Vec<u8>) {
        varint::write(self.committed.0, out);
        varint::write(self.writers.len() as u64, out);
        for (index, writer) in &self.writers {
            varint::write(index.0, out);
            writer.write(out);
        }
        varint::write_bytes(self.image.as_deref().unwrap_or_default(), out);
    }
}
