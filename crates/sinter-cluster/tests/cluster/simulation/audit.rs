//! Comparing what the partitions hold with the history, after each batch.

use std::collections::BTreeSet;
use std::ops::Range;

use sinter_catalog::{Index, IndexState, Table};
use sinter_cluster::backend::{Address, Backend, Batch, Item, Key, Memory, Scan, Stored, Write};
use sinter_cluster::format::{AttemptId, Cell, RowVersion, keys};
use sinter_cluster::hints::{hints_of, row_of_hint};
use sinter_store::KeyRange;
use sinter_store::format::keys::index_of;
use sinter_store::format::row;

use super::history::History;
use super::invariant::{Checked, require};
use super::schema::{LAYOUT, row_of};

pub struct Audit<'a> {
    memory: &'a Memory,
    history: &'a History,
}

impl<'a> Audit<'a> {
    pub fn new(memory: &'a Memory, history: &'a History) -> Self {
        Self { memory, history }
    }

    /// Looks at the `changed` rows, and at those whose cells, hints or outcomes the batch has touched.
    pub fn after_batch(&self, batch: &Batch, changed: Vec<Address>) -> Checked {
        let (mut rows, mut forgets_an_outcome) = (BTreeSet::from_iter(changed), false);
        for write @ (Write::Put(key, _) | Write::Delete(key)) in &batch.writes {
            let is_deleted = matches!(write, Write::Delete(_));
            forgets_an_outcome |= is_deleted && key.starts_with(keys::OUTCOME);
            let Some((table, index)) = self.owner(key) else { continue };
            if index.id == table.primary_key().id {
                rows.insert(Address { partition: batch.partition, key: key.clone() });
            } else if is_deleted {
                rows.insert(row_of_hint(table, index, key, LAYOUT).unwrap());
            }
        }
        if forgets_an_outcome {
            self.cells()
                .try_for_each(|it| self.outcome_of(&Cell::read(Some(&it.stored)).unwrap()))?;
        }
        rows.iter().try_for_each(|row| self.row(row))
    }

    pub fn all_rows(&self) -> Checked {
        let stored = self.cells().map(|item| item.address);
        let rows = BTreeSet::from_iter(stored.chain(self.history.places.keys().cloned()));
        rows.iter().try_for_each(|row| self.row(row))
    }

    /// A range that was deleted must have held nothing that is in use.
    pub fn after_deleting(&self, keys: &Range<Key>) -> Checked {
        self.owner(&keys.start).map_or(Ok(()), |_| self.all_rows())
    }

    /// Something that the cleaner has yet to delete.
    pub fn garbage(&self) -> Option<String> {
        let rows = self.history.places.keys();
        let live: BTreeSet<_> = rows.flat_map(|row| self.hints(row, &self.cell(row))).collect();
        self.items(Vec::new()..vec![u8::MAX]).iter().find_map(|item @ Item { address, .. }| {
            let what = self.kind_of_garbage(item).filter(|_| !live.contains(address))?;
            Some(format!("{what} at {}", hex::encode(&address.key)))
        })
    }

    fn kind_of_garbage(&self, Item { address, stored }: &Item) -> Option<&'static str> {
        match self.owner(&address.key) {
            Some((table, index)) if index.id == table.primary_key().id => {
                let Cell { current, intent } = Cell::read(Some(stored)).unwrap();
                let is_tombstone = current.is_none_or(|version| version.image.is_none());
                intent.map(|_| "an intent").or(is_tombstone.then_some("a tombstone"))
            }
            Some(_) => Some("a stale hint"),
            None if index_of(&address.key).is_some() => Some("a hint of a dropped index"),
            None if address.key.starts_with(keys::OUTCOME) => Some("an outcome"),
            None if address.key.starts_with(keys::CHUNKS) => {
                let attempt = AttemptId::read(&mut &address.key[keys::CHUNKS.len()..]).unwrap();
                (!self.history.committed.contains(&attempt)).then_some("a chunk")
            }
            None => address.key.starts_with(keys::PAST).then_some("a past version"),
        }
    }

    fn row(&self, address: &Address) -> Checked {
        let (cell, (table, _)) = (self.cell(address), self.owner(&address.key).unwrap());
        self.outcome_of(&cell)?;
        let image = self.visible(&cell).and_then(|version| version.image.as_ref());
        let stored = image.map(|image| row_of(&row::read_whole(table, image).unwrap()));
        let logged = self.history.places.get(address).copied();
        require!(RowsEqualTheLog, stored == logged, "{stored:?} is stored, and {logged:?} logged");
        for hint in self.hints(address, &cell) {
            let is_stored = self.get(&hint).is_some();
            require!(RowsHaveTheirHints, is_stored, "{stored:?} lacks {}", hex::encode(&hint.key));
        }
        Ok(())
    }

    fn outcome_of(&self, cell: &Cell) -> Checked {
        let Some(attempt) = self.committed_intent(cell) else { return Ok(()) };
        let is_stored = self.get(&keys::outcome_address(attempt)).is_some();
        require!(OutcomesOutliveIntents, is_stored, "{attempt:?} has an intent, and no outcome");
        Ok(())
    }

    /// Those that the row needs in the indexes that are ready.
    fn hints(&self, address: &Address, cell: &Cell) -> Vec<Address> {
        let Some(version @ RowVersion { image: Some(image), .. }) = self.visible(cell) else {
            return Vec::new();
        };
        let (table, _) = self.owner(&address.key).unwrap();
        let row = row::read_whole(table, image).unwrap();
        let ready = table.secondary_indexes().filter(|it| it.state == IndexState::Ready);
        ready
            .flat_map(|it| hints_of(table, it, &row, version.writer(it.id), LAYOUT).unwrap())
            .collect()
    }

    fn visible<'c>(&self, cell: &'c Cell) -> Option<&'c RowVersion> {
        let intent = cell.intent.as_ref().filter(|_| self.committed_intent(cell).is_some());
        intent.and_then(|intent| intent.next.as_ref()).or(cell.current.as_ref())
    }

    fn committed_intent(&self, cell: &Cell) -> Option<AttemptId> {
        Some(cell.intent.as_ref()?.attempt).filter(|it| self.history.committed.contains(it))
    }

    fn owner(&self, key: &[u8]) -> Option<(&'a Table, &'a Index)> {
        let id = index_of(key)?;
        self.history.catalog.permanent_tables().find_map(|table| Some((&**table, table.index(id)?)))
    }

    /// Those of all tables.
    fn cells(&self) -> impl Iterator<Item = Item> {
        let tables = self.history.catalog.permanent_tables();
        let ranges = tables.map(|table| KeyRange::whole(table.primary_key().id));
        ranges.flat_map(|range| self.items(range.start.to_vec()..range.end.to_vec()))
    }

    fn items(&self, keys: Range<Key>) -> Vec<Item> {
        let all =
            Scan { partitions: &LAYOUT.partitions(), keys, reverse: false, limit: usize::MAX };
        self.memory.scan(&[all]).unwrap().0.remove(0).items
    }

    fn cell(&self, row: &Address) -> Cell {
        Cell::read(self.get(row).as_ref()).unwrap()
    }

    fn get(&self, address: &Address) -> Option<Stored> {
        self.memory.get(std::slice::from_ref(address)).unwrap().0.remove(0)
    }
}
