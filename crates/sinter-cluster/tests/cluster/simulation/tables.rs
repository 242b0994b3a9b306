//! The rows that a replay of the log gives.

use std::collections::{BTreeMap, BTreeSet};

use sinter_catalog::{Catalog, ConstraintState, ForeignKey, IndexState, Parent};

use super::history::Entry;
use super::invariant::{Checked, require};
use super::schema::{ID, Kind, Row, SPARE, SPARE_LIMIT, column_of};

pub type RowId = (Kind, Option<i64>);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tables(BTreeMap<RowId, Row>);

/// An insert has no `old`, and a delete no `new`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edit {
    pub kind: Kind,
    pub old: Option<Row>,
    pub new: Option<Row>,
}

impl Edit {
    pub fn rows(&self) -> impl Iterator<Item = (Kind, Row)> {
        [self.old, self.new].into_iter().flatten().map(|row| (self.kind, row))
    }
}

impl Tables {
    pub fn get(&self, id: RowId) -> Option<Row> {
        self.0.get(&id).copied()
    }

    pub fn rows(&self, kind: Kind) -> impl Iterator<Item = &Row> {
        self.0.range((kind, None)..=(kind, Some(i64::MAX))).map(|(_, row)| row)
    }

    pub fn replay(&mut self, entry: &Entry) -> Checked {
        self.apply(&entry.edits)?;
        self.check_constraints(&entry.catalog)
    }

    pub fn apply(&mut self, edits: &[Edit]) -> Checked {
        for edit @ &Edit { kind, old, new } in edits {
            let removed = old.and_then(|old| self.0.remove(&(kind, old[ID])));
            let displaced = new.and_then(|new| self.0.insert((kind, new[ID]), new));
            require!(
                RowsEqualTheLog,
                removed == old && displaced.is_none(),
                "{edit:?} is logged after {:?}",
                displaced.or(removed)
            );
        }
        Ok(())
    }

    /// A value that two rows have in the column.
    pub fn duplicate(&self, kind: Kind, column: usize) -> Option<i64> {
        let mut seen = BTreeSet::new();
        self.values(kind, column).find(|&value| !seen.insert(value))
    }

    fn check_constraints(&self, catalog: &Catalog) -> Checked {
        for table in catalog.permanent_tables() {
            let (kind, indexes) = (Kind::of(table), table.indexes.iter());
            for index in indexes.filter(|index| index.unique && index.state == IndexState::Ready) {
                let twice = self.duplicate(kind, column_of(index));
                require!(
                    ConstraintsHold,
                    twice.is_none(),
                    "{kind:?} share {twice:?} in {}",
                    index.name
                );
            }
            for key in table.foreign_keys.iter().filter(|it| it.state == ConstraintState::Ready) {
                let orphan = self.orphan(kind, key, catalog);
                require!(
                    ConstraintsHold,
                    orphan.is_none(),
                    "{orphan:?} has no parent in {}",
                    key.name
                );
            }
            let is_small = self.values(kind, SPARE).all(|it| it < SPARE_LIMIT);
            require!(
                ConstraintsHold,
                is_small || table.checks.is_empty(),
                "{kind:?} fail their CHECK"
            );
        }
        Ok(())
    }

    fn orphan(&self, kind: Kind, key: &ForeignKey, catalog: &Catalog) -> Option<i64> {
        let Parent::Present { table, columns } = &key.parent else { panic!("a parent is gone") };
        let parents = Kind::of(catalog.table_by_id(*table).unwrap());
        let has_parent = |value| self.values(parents, columns[0].0 as usize).any(|it| it == value);
        self.values(kind, key.columns[0].0 as usize).find(|&value| !has_parent(value))
    }

    fn values(&self, kind: Kind, column: usize) -> impl Iterator<Item = i64> {
        self.rows(kind).filter_map(move |row| row[column])
    }
}
