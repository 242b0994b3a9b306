//! The schema change that a table has under way.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sinter_types::{Row, SqlMode, Value};

use crate::{ChangeId, Column, ColumnId, Index, IndexId, IndexState, Table};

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
    /// The columns of `target` that show a retained field again, each with the id of its stand-in.
    pub revived: Vec<(ColumnId, ColumnId)>,
    pub undoing: Option<Undoing>,
}

/// What sets an undo's plan apart. Its conversions must be exact.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Undoing {
    pub change: ChangeId,
    /// Values are converted back in the zone that they were converted in.
    pub time_zone: String,
    /// A truncated table, whose rows join the table's own.
    pub old_rows: Option<Arc<Table>>,
}

impl Undoing {
    /// It refuses no value that a table may hold, and replaces none.
    pub const SQL_MODE: SqlMode = SqlMode::STRICT_ALL_TABLES.union(SqlMode::NO_AUTO_VALUE_ON_ZERO);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ColumnWork {
    /// Each value must fit the new definition as it is.
    Verify,
    /// Each value is converted, into a new field.
    Convert,
    /// A new field gets the column's default, generated value or id.
    Fill,
    /// A retained field returns. A row that has no value in it gets the present one, converted, or
    /// else the column's default.
    Restore,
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
    /// One with no work.
    pub fn instant(old: &Table, target: Table) -> Self {
        Self {
            target,
            first_new_field: old.next_column_id,
            columns: Vec::new(),
            verifies_checks: false,
            indexes: Vec::new(),
            foreign_keys: Vec::new(),
            next_id: None,
            revived: Vec::new(),
            undoing: None,
        }
    }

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
        match self.revived.iter().find(|(id, _)| *id == column.id) {
            Some((_, stand_in)) => *stand_in,
            None if column.field >= self.first_new_field => column.field,
            None => column.id,
        }
    }
}

impl Table {
    /// The ordinary indexes that may have entries: its own, and those that its job builds for moved rows.
    pub fn stored_indexes(&self) -> impl Iterator<Item = &Index> {
        self.ordinary_indexes().chain(self.moved().into_iter().flat_map(Table::ordinary_indexes))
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
            let is_new = |id| id >= job.plan.first_new_field;
            table.lineage.purge(self.columns.iter().map(|it| it.field).filter(|&it| is_new(it)));
            table.columns.retain(|column| !is_new(column.id));
        }
        table.indexes.retain(|index| index.state == IndexState::Ready);
        table.forget_unverified();
        table
    }

    /// The truncated table whose rows its job is bringing back.
    pub fn old_rows(&self) -> Option<&Arc<Table>> {
        self.job.as_ref()?.plan.undoing.as_ref()?.old_rows.as_ref()
    }

    pub(crate) fn moved(&self) -> Option<&Table> {
        let plan = &self.job.as_ref()?.plan;
        plan.moves_rows().then_some(&plan.target)
    }
}
