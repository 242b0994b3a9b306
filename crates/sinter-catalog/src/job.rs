//! What schema changes keep with a table: the one that is under way, and what past ones left.

use serde::{Deserialize, Serialize};
use sinter_types::{Row, Value};

use crate::{ChangeId, Column, ColumnId, Index, IndexId, IndexState, Table};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lineage {
    /// A statement whose definition has a lower fence would misread rows, or write them short of
    /// some rule. It must start again.
    pub fence: u64,
    /// A snapshot of an earlier catalog version may hold rows that do not fit this definition.
    pub oldest_snapshot: u64,
    /// Rows keep their values for these, also when they are updated. In order of field.
    pub dropped_columns: Vec<Column>,
}

/// A change that must look at every row. It holds all that any server needs to finish it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub id: ChangeId,
    pub origin: Origin,
    pub plan: Plan,
    pub state: JobState,
}

/// The statement that asked for a change, and the settings by which values are converted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub sql: String,
    pub database: Option<String>,
    pub sql_mode: String,
    pub time_zone: String,
    /// In UTC.
    pub now: Value,
}

/// A table's next definition, and what it takes to get there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub target: Table,
    /// Columns and fields from this id on are new.
    pub first_new_field: ColumnId,
    /// The columns of `target` that need a look at every row.
    pub columns: Vec<(ColumnId, ColumnWork)>,
    /// Whether `target` enforces a CHECK that the rows have not passed.
    pub verifies_checks: bool,
    /// The indexes of `target` that must be built. A new primary key comes first.
    pub indexes: Vec<IndexId>,
    /// The names of the foreign keys of `target` that the rows must be tested against.
    pub foreign_keys: Vec<String>,
    /// The AUTO_INCREMENT option.
    pub next_id: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ColumnWork {
    /// Each value must fit the new definition as it is.
    Verify,
    /// Each value is converted, into a new field.
    Convert,
    /// A new field gets the column's default, generated value or id.
    Fill,
}

/// A job passes through these in order, and skips those with nothing to do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum JobState {
    /// Verifying, converting and filling the columns of old rows.
    Columns(Progress),
    Indexes,
    ForeignKeys(Progress),
    Publishing,
}

/// How far a pass over the rows has come.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub rows: u64,
    /// The last row that is done, with NULL outside its primary key.
    pub after: Option<Row>,
}

impl Plan {
    pub fn is_instant(&self) -> bool {
        !self.has_row_rules() && self.indexes.is_empty() && self.foreign_keys.is_empty()
    }

    /// Whether each row, old or newly written, must be held against `target`.
    pub fn has_row_rules(&self) -> bool {
        self.verifies_checks || !self.columns.is_empty()
    }

    pub fn rewrites_values(&self) -> bool {
        self.columns.iter().any(|(_, work)| *work != ColumnWork::Verify)
    }

    /// Whether the rows move to a new primary key, and so every index is built anew.
    pub fn moves_rows(&self) -> bool {
        self.indexes.contains(&self.target.primary_key().id)
    }

    /// The column that holds the values of one of `target` while the job runs.
    pub fn stand_in(&self, column: &Column) -> ColumnId {
        if column.field >= self.first_new_field { column.field } else { column.id }
    }
}

impl Table {
    /// The indexes that may have entries: its own, and those that its job builds for moved rows.
    pub fn stored_indexes(&self) -> impl Iterator<Item = &Index> {
        self.indexes.iter().chain(self.moved().into_iter().flat_map(|target| &target.indexes))
    }

    /// An index that is being built, with the definition that its entries follow.
    pub fn building(&self, id: IndexId) -> Option<(&Table, &Index)> {
        match self.index(id) {
            Some(index) => (index.state == IndexState::Building).then_some((self, index)),
            None => self.moved().and_then(|target| Some((target, target.index(id)?))),
        }
    }

    /// The definition as it was before its job began, except that the job's ids stay used.
    pub fn without_job(&self) -> Table {
        let mut table = self.clone();
        if let Some(job) = table.job.take() {
            table.columns.retain(|column| column.id < job.plan.first_new_field);
        }
        table.indexes.retain(|index| index.state == IndexState::Ready);
        table.forget_unverified();
        table
    }

    fn moved(&self) -> Option<&Table> {
        let plan = &self.job.as_ref()?.plan;
        plan.moves_rows().then_some(&plan.target)
    }
}
