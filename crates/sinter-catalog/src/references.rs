//! The way from a parent to its children, and from a constraint's name to its table.

use rpds::{RedBlackTreeMapSync, RedBlackTreeSetSync};

use crate::{ConstraintKind, ConstraintState, Parent, Table, TableId};

/// A database, a kind, and a name in lower case.
type ConstraintName = (String, ConstraintKind, String);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ParentName {
    Present(TableId),
    Missing { database: String, table: String },
}

#[derive(Clone, Debug, Default)]
pub struct References {
    /// Each is a parent, and a table with a foreign key to it.
    children: RedBlackTreeSetSync<(ParentName, TableId)>,
    owners: RedBlackTreeMapSync<ConstraintName, TableId>,
}

impl References {
    pub fn children(&self, parent: ParentName) -> impl Iterator<Item = TableId> {
        let all = (parent.clone(), TableId(0))..=(parent, TableId(u64::MAX));
        self.children.range(all).map(|(_, child)| *child)
    }

    pub fn owner(&self, database: &str, kind: ConstraintKind, name: &str) -> Option<TableId> {
        self.owners.get(&(database.to_owned(), kind, name.to_lowercase())).copied()
    }

    /// `None` if another table has one of its constraints' names.
    pub fn add(&mut self, table: &Table) -> Option<()> {
        for name in names(table) {
            if self.owners.get(&name).is_some_and(|owner| *owner != table.id) {
                return None;
            }
            self.owners.insert_mut(name, table.id);
        }
        parents(table).for_each(|parent| self.children.insert_mut((parent, table.id)));
        Some(())
    }

    pub fn remove(&mut self, table: &Table) {
        for name in names(table) {
            self.owners.remove_mut(&name);
        }
        for parent in parents(table) {
            self.children.remove_mut(&(parent, table.id));
        }
    }
}

/// A constraint holds its name only once it is ready: its table may yet move to another database.
fn names(table: &Table) -> impl Iterator<Item = ConstraintName> {
    let keys = table.foreign_keys.iter().filter(|key| key.state == ConstraintState::Ready);
    (keys.map(|key| (ConstraintKind::ForeignKey, &key.name)))
        .chain(table.checks.iter().map(|check| (ConstraintKind::Check, &check.name)))
        .filter(|_| table.is_permanent())
        .map(|(kind, name)| (table.database.clone(), kind, name.to_lowercase()))
}

fn parents(table: &Table) -> impl Iterator<Item = ParentName> {
    table.foreign_keys.iter().map(|key| match &key.parent {
        Parent::Present { table, .. } => ParentName::Present(*table),
        Parent::Missing { database, table, .. } => {
            ParentName::Missing { database: database.clone(), table: table.clone() }
        }
    })
}
