//! What past schema changes have left with a table.

use serde::{Deserialize, Serialize};
use sinter_types::Value;

use crate::{Column, ColumnDefault, ColumnId, Table, TableId};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lineage {
    /// A statement whose definition has a lower fence would misread rows, or write them short of
    /// some rule. It must start again.
    pub fence: u64,
    /// A snapshot of an earlier catalog version may hold rows that do not fit this definition.
    pub oldest_snapshot: u64,
    /// The id that the table had before its first TRUNCATE.
    pub first_id: Option<TableId>,
    /// In order of field.
    pub retained_fields: Vec<RetainedField>,
    /// Rows may still hold these, but no update keeps them and nothing can read them. In order.
    pub purged_fields: Vec<ColumnId>,
    pub stripping: Option<Stripping>,
    /// Its last change has the binary log copy its rows, and the next must wait until that is done.
    pub owes_copy: bool,
}

/// A pass that takes purged fields out of the rows, and how far it has come.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stripping {
    pub fields: Vec<ColumnId>,
    pub rest: Bookmark,
}

/// What is left of a walk through an index. Only the store knows what the bytes mean.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bookmark {
    pub next: Vec<u8>,
    pub end: Vec<u8>,
}

/// A field that no column shows, and that rows keep so that an undo can show it again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RetainedField {
    pub field: ColumnId,
    pub cause: Retirement,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Retirement {
    /// A new row gets `inserted`, unless lacking the field comes to the same.
    Dropped { inserted: Option<Value> },
    /// The column has moved to another field. A row keeps this one until the column's value changes.
    Converted { column: ColumnId },
}

impl Lineage {
    pub fn retained(&self, field: ColumnId) -> Option<&RetainedField> {
        let found = self.retained_fields.binary_search_by_key(&field, |it| it.field);
        self.retained_fields.get(found.ok()?)
    }

    pub fn retain(&mut self, fields: impl IntoIterator<Item = RetainedField>) {
        self.retained_fields.extend(fields);
        self.retained_fields.sort_by_key(|it| it.field);
    }

    pub fn purge(&mut self, fields: impl IntoIterator<Item = ColumnId>) {
        self.purged_fields.extend(fields);
        self.purged_fields.sort();
        self.purged_fields.dedup();
        self.retained_fields.retain(|it| self.purged_fields.binary_search(&it.field).is_err());
    }
}

impl Table {
    /// The same for a table and for those that TRUNCATE puts in its place.
    pub fn first_id(&self) -> TableId {
        self.lineage.first_id.unwrap_or(self.id)
    }
}

impl Column {
    /// Marks a retained field whose value an undo must work out. It is of a kind that the column
    /// never holds, so it differs from NULL and from every value.
    pub fn unset_value(&self) -> Value {
        if self.data_type.is_string() { Value::Int(0) } else { Value::Bytes(Vec::new()) }
    }

    /// What a row that is inserted while the column is dropped holds for it.
    pub fn value_while_dropped(&self) -> Value {
        match &self.default {
            _ if self.auto_increment => self.unset_value(),
            ColumnDefault::Now | ColumnDefault::Expression(_) => self.unset_value(),
            ColumnDefault::Value(value) => value.clone(),
            ColumnDefault::None if self.nullable => Value::Null,
            ColumnDefault::None => self.data_type.implicit_default(),
        }
    }
}
