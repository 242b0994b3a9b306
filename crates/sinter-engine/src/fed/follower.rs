//! Applying the change log to the indexes of one sink, which share each read of it.
//!
//! It remembers nothing between rounds: the marks say what is left to do.

use std::time::Duration;

use sinter_store::fed::{DocumentChange, FedIndex, Mark, Phase, Sink};
use sinter_store::{ChangeRecord, Store};
use sinter_types::{Result, clock};

use super::documents::Documenter;
use super::{FedIndexes, Listing, is_built};
use crate::Engine;

const RECORDS_PER_READ: usize = 1024;
const STRETCH_BYTES: usize = 8 << 20;
/// Records that do not concern an index move its mark only once they are so many, or so many
/// intervals old. Until then, its readers pass over them.
const IDLE_RECORDS: usize = 4096;
const IDLE_INTERVALS: u32 = 10;

/// All the records from some position up to `end`.
pub struct Stretch {
    records: Vec<ChangeRecord>,
    pub end: u64,
    /// The log was known to reach no further.
    pub is_last: bool,
}

impl Stretch {
    pub fn after(store: &dyn Store, position: u64) -> Result<Self> {
        let known = store.upkeep().known_position();
        let (mut records, mut end, mut bytes) = (Vec::new(), position, 0);
        while end < known && bytes < STRETCH_BYTES {
            let more = store.changes_after(end, RECORDS_PER_READ)?;
            end = more.last().map_or(known, |record| record.number);
            bytes += more.iter().map(|record| record.stored_bytes).sum::<usize>();
            records.extend(more);
        }
        Ok(Self { records, end, is_last: end >= known })
    }

    pub fn changes(&self, index: &FedIndex, mark: &Mark) -> Result<Vec<DocumentChange>> {
        let (documenter, mut changes) = (Documenter::new(index.clone()), Vec::new());
        let records = self.records_after(mark);
        if !index.index.is_ordered() {
            return documenter.last_changes(records);
        }
        records.iter().try_for_each(|it| documenter.add_changes(it, &mut changes)).map(|()| changes)
    }

    pub fn apply(
        &self,
        changes: &[DocumentChange],
        sink: &dyn Sink,
        (index, mark): (&FedIndex, &Mark),
        phase: &Phase,
    ) -> Result<()> {
        sink.advance(index, mark, self.end, &mut |add| {
            if !changes.is_empty() {
                add(changes)?;
            }
            Ok(Mark { position: self.end, phase: phase.clone(), ..mark.reaching(self.end) })
        })
    }

    fn records_after(&self, mark: &Mark) -> &[ChangeRecord] {
        &self.records[self.records.partition_point(|record| record.number <= mark.position)..]
    }
}

pub fn run(engine: &Engine, sink: &dyn Sink, mut listing: Listing) {
    let (fed, mut is_behind) = (&engine.fed, false);
    while fed.rest(if is_behind { Duration::ZERO } else { sink.interval() }) {
        let catalog = fed.store.catalog();
        listing.refresh(&catalog);
        is_behind = catalog.policy().follows_indexes
            && fed.is_in_charge(sink)
            && round(fed, sink, &listing.indexes);
    }
}

/// Tells whether some index has more to apply.
fn round(fed: &FedIndexes, sink: &dyn Sink, indexes: &[FedIndex]) -> bool {
    let mut pending = Vec::new();
    for index in indexes.iter().filter(|index| !fed.is_resting(index)) {
        match sink.mark(index) {
            Ok(mark) => pending.extend(mark.filter(|it| is_built(index, it)).map(|it| (index, it))),
            Err(error) => fed.note_failure(index, error),
        }
    }
    pending.sort_by_key(|(_, mark)| mark.position);
    let (store, mut rest, mut is_behind) = (&*fed.store, &pending[..], false);
    while let Some((_, Mark { position, .. })) = rest.first() {
        let stretch = store.await_changes(*position, Duration::ZERO);
        let stretch = stretch.and_then(|()| Stretch::after(store, *position));
        let end = stretch.as_ref().map_or(*position, |stretch| stretch.end);
        let (served, later) = rest.split_at(rest.partition_point(|(_, it)| it.position <= end));
        for (index, mark) in served {
            let stretch = stretch.as_ref().map_err(Clone::clone);
            match stretch.and_then(|it| follow(it, sink, index, mark).map(|()| it.is_last)) {
                Ok(is_last) => {
                    is_behind |= !is_last;
                    fed.note_success(index);
                }
                Err(error) => fed.note_failure(index, error),
            }
        }
        rest = later;
    }
    is_behind
}

fn follow(stretch: &Stretch, sink: &dyn Sink, index: &FedIndex, mark: &Mark) -> Result<()> {
    let (records, changes) = (stretch.records_after(mark), stretch.changes(index, mark)?);
    let is_due = !changes.is_empty()
        || !stretch.is_last
        || records.len() >= IDLE_RECORDS
        || records.first().is_some_and(|first| {
            clock::age_of(first.time_microseconds) >= sink.interval() * IDLE_INTERVALS
        });
    if is_due { stretch.apply(&changes, sink, (index, mark), &Phase::Following) } else { Ok(()) }
}
