//! What a schema change did, in the detail that undoing it takes.
//!
//! It lists only what the change touched, so its size does not depend on the table's. Field and
//! variant names are part of the disk format.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sinter_types::Collation;

use crate::{
    AccountId, ChangeId, Check, Column, ColumnId, Database, ForeignKey, Index, Sequence, Subject,
    Table, TableId, View,
};

/// What is kept of a schema change for an undo.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Retention {
    /// It has changed no definition, or has been undone.
    #[default]
    Nothing,
    Kept(Arc<Reversal>),
    Expired,
    PurgedBy(ChangeId),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reversal {
    /// Every write that followed the change is after this position of the change log.
    pub position: u64,
    /// The one in which the first of a series of changes and undos converted values.
    pub time_zone: String,
    /// The accounts that could read all the data that the change took away.
    pub readers: Vec<AccountId>,
    pub databases: Vec<Edited<Arc<Database>>>,
    pub views: Vec<Edited<Arc<View>>>,
    pub tables: Vec<(Trace, TableEvent)>,
}

/// `None` where the thing did not exist.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edited<T> {
    pub before: Option<T>,
    pub after: Option<T>,
}

/// A table as the change found it, or made it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    pub id: TableId,
    pub first_id: TableId,
    pub database: String,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TableEvent {
    /// `brought_rows` if it was filled by its statement, or came back by an undo.
    Created {
        brought_rows: bool,
    },
    /// It is retained, without its foreign keys.
    Dropped {
        foreign_keys: Vec<KeptKey>,
    },
    /// It is retained, and an empty one has its place.
    Truncated,
    /// The rows came back that it had lost at this position of the change log.
    Refilled {
        truncated_at: u64,
    },
    Altered(Alteration),
}

/// Constraints have the names that go with the table's earlier name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Alteration {
    /// Each as it was before, and after.
    pub options: Vec<(TableOption, TableOption)>,
    /// In their earlier order, with the new ones last.
    pub columns: Vec<ColumnEdit>,
    /// Each with its earlier position, and in that order.
    pub indexes: Vec<(usize, Edited<Index>)>,
    pub foreign_keys: Vec<Edited<KeptKey>>,
    pub checks: Vec<Edited<Check>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TableOption {
    Name {
        database: String,
        table: String,
    },
    Collation(Collation),
    Comment(String),
    Properties(Option<ColumnId>),
    /// The earlier one has the value that was next as its origin.
    Sequence(Option<Sequence>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnEdit {
    pub column: Edited<Column>,
    /// Where it was, if it was dropped or moved.
    pub place: Option<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub previous: Option<ColumnId>,
    /// The first of the later columns that stayed in place.
    pub next: Option<ColumnId>,
}

/// A foreign key that no table has, and that must find its parent again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeptKey {
    /// Its parent is `Missing`, with the names of that time.
    pub key: ForeignKey,
    /// The parent's first id and its columns, which outlast names.
    pub parent: Option<(TableId, Vec<ColumnId>)>,
}

impl<T> Edited<T> {
    pub fn either(&self) -> Option<&T> {
        self.before.as_ref().or(self.after.as_ref())
    }
}

impl Trace {
    pub fn of(table: &Table) -> Self {
        let (database, name) = (table.database.clone(), table.name.clone());
        Self { id: table.id, first_id: table.first_id(), database, name }
    }

    pub fn subject(&self) -> Subject {
        Subject::table(&self.database, &self.name)
    }
}

impl Alteration {
    pub fn is_renaming(&self) -> bool {
        let Self { options, columns, indexes, foreign_keys, checks } = self;
        matches!(options[..], [(TableOption::Name { .. }, _)])
            && columns.len() + indexes.len() + foreign_keys.len() + checks.len() == 0
    }
}

impl TableEvent {
    pub fn alteration(&self) -> Option<&Alteration> {
        if let Self::Altered(alteration) = self { Some(alteration) } else { None }
    }

    pub fn retains_table(&self) -> bool {
        matches!(self, Self::Dropped { .. } | Self::Truncated)
    }

    /// The fields that rows keep for the change's sake.
    pub fn retained_fields(&self) -> impl Iterator<Item = ColumnId> {
        let edits = self.alteration().into_iter().flat_map(|alteration| &alteration.columns);
        edits.filter_map(ColumnEdit::retired).map(|column| column.field)
    }

    pub fn retains_data(&self) -> bool {
        self.retains_table() || self.retained_fields().next().is_some()
    }
}

impl ColumnEdit {
    /// The column as it was, if rows keep the field that it had. A generated one is computed again.
    pub fn retired(&self) -> Option<&Column> {
        let Edited { before, after } = &self.column;
        let left_field = |before: &Column| after.as_ref().is_none_or(|it| it.field != before.field);
        before.as_ref().filter(|before| before.generated.is_none() && left_field(before))
    }
}
