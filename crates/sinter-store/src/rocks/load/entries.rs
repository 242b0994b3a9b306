//! The entries that a load has in an index other than its plan's key, and the duplicates among them.

use rocksdb::perf::{PerfStatsLevel, set_perf_stats};
use sinter_catalog::Index;
use sinter_types::Result;

use super::Job;
use super::edit::{Edit, Occupants};
use super::register::Register;
use crate::format::varint;
use crate::rocks::files::Files;
use crate::rocks::view::View;
use crate::sorter::Merge;
use crate::{Store, Throttle};

// A sorted record starts with one of these, and a put ends with its value.
const DELETE: u64 = 0;
const PUT: u64 = 1;
/// The origin and the key of its edit come next.
const OWNED_PUT: u64 = 2;
/// The same, for a unique key that must be free.
const CLAIM: u64 = 3;

pub struct Written {
    pub files: Files,
    pub register: Option<Register>,
    /// The origins of the duplicates. If there are any, the rest is of no use.
    pub losers: Vec<u64>,
}

impl Job<'_> {
    /// Whether a commit could take one of the index's keys, or the parent of one.
    pub fn registers(&self, index: &Index) -> bool {
        index.unique || self.table().foreign_keys.iter().any(|key| index.starts_with(&key.columns))
    }
}

pub fn write_record(value: Option<&[u8]>, owner: Option<&Edit>, is_claim: bool, out: &mut Vec<u8>) {
    match (value, owner) {
        (None, _) => varint::write(DELETE, out),
        (Some(_), None) => varint::write(PUT, out),
        (Some(_), Some(edit)) => {
            varint::write(if is_claim { CLAIM } else { OWNED_PUT }, out);
            varint::write(edit.origin, out);
            varint::write_bytes(&edit.key, out);
        }
    }
    out.extend_from_slice(value.unwrap_or_default());
}

pub(super) fn write(
    job: &Job,
    view: &View,
    index: &Index,
    mut entries: Merge,
    throttle: &Throttle,
) -> Result<Written> {
    set_perf_stats(PerfStatsLevel::Disable);
    let (mut files, mut occupants) =
        (job.file_writer(index.unique)?, Occupants::new(view, index.id));
    let register = job.registers(index).then(|| Register::new(job.store.scratch_directory()));
    let (mut register, mut losers) = (register.transpose()?, Vec::new());
    let is_skipping = job.plan.skipping_keys.contains(&index.id);
    // With the earliest row that claims it.
    let (mut previous_key, mut winner) = (Vec::new(), None);
    while (is_skipping || losers.len() <= job.plan.max_refusals)
        && let Some((key, mut value)) = entries.next_record()?
    {
        let kind = varint::read(&mut value)?;
        let owner = match kind {
            OWNED_PUT | CLAIM => Some((varint::read(&mut value)?, varint::read_bytes(&mut value)?)),
            _ => None,
        };
        // A key comes twice only where this index or another has a duplicate.
        if key != previous_key {
            key.clone_into(&mut previous_key);
            winner = None;
            files.set(key, (kind != DELETE).then_some(value))?;
            if let Some((register, (_, edit_key))) = register.as_mut().zip(owner) {
                register.add(key, edit_key)?;
            }
        }
        if let Some((origin, _)) = owner.filter(|_| kind == CLAIM) {
            if occupants.of(key)?.is_some() {
                losers.push(origin);
            } else {
                losers.extend(winner.map(|rival| origin.max(rival)));
                winner = Some(winner.map_or(origin, |rival| origin.min(rival)));
            }
        }
        throttle.advance(1)?;
    }
    occupants.finish()?;
    let register = register.map(Register::finish).transpose()?;
    Ok(Written { files: files.finish()?, register, losers })
}
