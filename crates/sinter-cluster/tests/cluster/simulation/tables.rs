//! The rows that a replay of the log gives.

use std::collections::{BTreeMap, BTreeSet};

use sinter_catalog::{Catalog, ConstraintState, ForeignKey, IndexState, Parent, TableId};

use super::history::Entry;
use super::invariant::{Checked, require};
use super::schema::{ID, Kind, Row, SPARE, SPARE_LIMIT, column_of};

pub type RowId = (Kind, Option<i64>);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tables {
    rows: BTreeMap<RowId, Row>,
    pub truncated: BTreeMap<TableId, Tables>,
}

/// What a change of the catalog does to the orders, with the id of the table that was truncated.
#[derive(Clone, Copy)]
pub enum Turnover {
    Truncation(TableId),
    Undo(TableId),
}

impl Turnover {
    pub fn between(before: &Catalog, after: &Catalog) -> Option<Self> {
        let (old, new) = (before.table("d", Kind::Orders.name())?, Kind::Orders.table(after));
        if new.id != old.id {
            return Some(Self::Truncation(old.id));
        }
        let source = old.old_rows().filter(|_| new.primary_key().id != old.primary_key().id);
        source.map(|table| Self::Undo(table.id))
    }
}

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
        self.rows.get(&id).copied()
    }

    pub fn rows(&self, kind: Kind) -> impl Iterator<Item = &Row> {
        self.rows.range((kind, None)..=(kind, Some(i64::MAX))).map(|(_, row)| row)
    }

    pub fn replay(&mut self, entry: &Entry) -> Checked {
        self.follow(entry)?;
        self.check_constraints(&entry.catalog)
    }

    pub fn follow(&mut self, entry: &Entry) -> Checked {
        match entry.turnover {
            Some(Turnover::Truncation(id)) => {
                let rows = self.rows.extract_if(.., |id, _| id.0 == Kind::Orders).collect();
                self.truncated.insert(id, Self { rows, ..Self::default() });
            }
            Some(Turnover::Undo(id)) => {
                for row in self.truncated[&id].rows.clone().into_values() {
                    self.apply(&Edit { kind: Kind::Orders, old: None, new: Some(row) })?;
                }
            }
            None => {}
        }
        // Until its fence, a TRUNCATE may be followed by commits that count as earlier.
        entry.edits_by_table().try_for_each(|(id, edit)| match self.truncated.get_mut(&id) {
            Some(truncated) => truncated.apply(edit),
            None => self.apply(edit),
        })
    }

    fn apply(&mut self, edit @ &Edit { kind, old, new }: &Edit) -> Checked {
        let removed = old.and_then(|old| self.rows.remove(&(kind, old[ID])));
        let displaced = new.and_then(|new| self.rows.insert((kind, new[ID]), new));
        require!(
            RowsEqualTheLog,
            removed == old && displaced.is_none(),
            "{edit:?} is logged after {:?}",
            displaced.or(removed)
        );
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
