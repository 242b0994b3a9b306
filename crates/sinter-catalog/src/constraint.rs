//! Foreign keys and CHECK constraints. Field and variant names are part of the disk format.

use serde::{Deserialize, Serialize};

use crate::{ColumnId, Index, StoredExpr, Table, TableId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ConstraintState {
    /// Enforced on writes while the older rows are checked, and not yet shown.
    Verifying,
    Ready,
}

/// The names of each kind are unique within a database, whatever their case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ConstraintKind {
    ForeignKey,
    Check,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub name: String,
    pub condition: StoredExpr,
    pub enforced: bool,
}

/// It belongs to the child table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ForeignKey {
    pub name: String,
    pub columns: Vec<ColumnId>,
    pub parent: Parent,
    pub on_delete: ReferenceAction,
    pub on_update: ReferenceAction,
    pub state: ConstraintState,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Parent {
    Present {
        table: TableId,
        columns: Vec<ColumnId>,
    },
    /// With `foreign_key_checks` off, a parent may be dropped, or be created after its child.
    Missing {
        database: String,
        table: String,
        columns: Vec<String>,
    },
}

/// What becomes of the children of a parent row that loses its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ReferenceAction {
    NoAction,
    Restrict,
    Cascade,
    SetNull,
    /// As in InnoDB, it restricts.
    SetDefault,
}

impl ReferenceAction {
    pub fn changes_children(self) -> bool {
        matches!(self, Self::Cascade | Self::SetNull)
    }

    pub fn keywords(self) -> &'static str {
        match self {
            Self::NoAction => "NO ACTION",
            Self::Restrict => "RESTRICT",
            Self::Cascade => "CASCADE",
            Self::SetNull => "SET NULL",
            Self::SetDefault => "SET DEFAULT",
        }
    }
}

impl ForeignKey {
    /// The columns that it refers to, if they are those of `parent`.
    pub fn columns_in(&self, parent: TableId) -> Option<&[ColumnId]> {
        match &self.parent {
            Parent::Present { table, columns } if *table == parent => Some(columns),
            _ => None,
        }
    }
}

impl Index {
    pub fn has_column(&self, column: ColumnId) -> bool {
        self.parts.iter().any(|part| part.column == column)
    }

    /// Whether a constraint can rely on it to find the rows that have given values in `columns`.
    pub fn starts_with(&self, columns: &[ColumnId]) -> bool {
        let whole = self.parts.iter().map_while(|it| it.prefix.is_none().then_some(&it.column));
        !self.is_log_fed() && whole.take(columns.len()).eq(columns)
    }
}

impl Table {
    /// The index that serves the parent's side of a foreign key.
    pub fn unique_key_on(&self, columns: &[ColumnId]) -> Option<&Index> {
        let is_whole = |index: &Index| index.unique && index.parts.len() == columns.len();
        self.indexes.iter().find(|index| is_whole(index) && index.starts_with(columns))
    }

    /// The index that serves the child's side of a foreign key.
    pub fn index_starting_with(&self, columns: &[ColumnId]) -> Option<&Index> {
        self.indexes.iter().find(|index| index.starts_with(columns))
    }

    pub fn constraint_names(&self) -> impl Iterator<Item = (ConstraintKind, &str)> {
        let keys = self.foreign_keys.iter().map(|key| (ConstraintKind::ForeignKey, &*key.name));
        keys.chain(self.checks.iter().map(|check| (ConstraintKind::Check, &*check.name)))
    }

    pub fn unverified_keys(&self) -> impl Iterator<Item = &ForeignKey> {
        self.foreign_keys.iter().filter(|key| key.state == ConstraintState::Verifying)
    }

    /// Removes the foreign keys that are being verified.
    pub fn forget_unverified(&mut self) {
        self.foreign_keys.retain(|key| key.state == ConstraintState::Ready);
    }
}
