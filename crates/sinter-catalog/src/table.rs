//! A table with its columns and indexes. Field and variant names are part of the disk format.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sinter_types::{Collation, DataType, Decimal, Value};

use crate::{Check, ForeignKey, IndexMethod, Job, Lineage, Sequence};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TableId(pub u64);

/// Unique across the catalog. Every key of the index starts with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct IndexId(pub u64);

/// Unique within a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ColumnId(pub u32);

/// A row of the table has one value for each of `columns`, in that order.
///
/// A table that declares no primary key gets a hidden column to serve as one. So does each
/// expression and each property in an index.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub id: TableId,
    pub database: String,
    pub name: String,
    pub tenure: Tenure,
    pub columns: Vec<Column>,
    /// Never empty: the first is the primary key, which holds the rows.
    pub indexes: Vec<Index>,
    pub foreign_keys: Vec<ForeignKey>,
    pub checks: Vec<Check>,
    pub next_column_id: ColumnId,
    /// The JSON column in which any undeclared name is a property.
    pub properties: Option<ColumnId>,
    pub collation: Collation,
    pub comment: String,
    pub sequence: Option<Sequence>,
    pub lineage: Lineage,
    /// The change that is under way.
    pub job: Option<Arc<Job>>,
}

/// Whose a table is. Only a permanent one is in its database's list, or matters to a log reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tenure {
    Permanent,
    /// Only this session knows its name.
    Temporary(u32),
    /// This session is filling it, and may yet make it permanent with its rows. Or it has dropped
    /// it, in a transaction that is still open.
    Unnamed(u32),
    /// It is retained, and an undo is verifying its foreign keys. Only writers to its parents see it.
    Returning,
    /// The server's own, which no statement can name.
    Internal,
}

impl Tenure {
    pub fn session(self) -> Option<u32> {
        match self {
            Self::Permanent | Self::Returning | Self::Internal => None,
            Self::Temporary(session) | Self::Unnamed(session) => Some(session),
        }
    }
}

impl Table {
    pub fn full_name(&self) -> String {
        format!("{}.{}", self.database, self.name)
    }

    pub fn is_private(&self) -> bool {
        self.tenure.session().is_some()
    }

    pub fn is_permanent(&self) -> bool {
        self.tenure == Tenure::Permanent
    }

    pub fn primary_key(&self) -> &Index {
        &self.indexes[0]
    }

    /// The [ordinary](Self::ordinary_indexes) ones.
    pub fn secondary_indexes(&self) -> impl Iterator<Item = &Index> {
        self.ordinary_indexes().skip(1)
    }

    pub fn position(&self, id: ColumnId) -> Option<usize> {
        self.column(id).map(|(position, _)| position)
    }

    pub fn column(&self, id: ColumnId) -> Option<(usize, &Column)> {
        self.find_column(|column| column.id == id)
    }

    /// Ignores case, and never finds a hidden column.
    pub fn column_named(&self, name: &str) -> Option<(usize, &Column)> {
        self.find_column(|column| column.is_declared() && same_name(&column.name, name))
    }

    pub fn index(&self, id: IndexId) -> Option<&Index> {
        self.indexes.iter().find(|index| index.id == id)
    }

    /// Ignores case.
    pub fn index_named(&self, name: &str) -> Option<&Index> {
        self.indexes.iter().find(|index| same_name(&index.name, name))
    }

    /// Whether the index has an entry for each element of an array.
    pub fn is_multi_valued(&self, index: &Index) -> bool {
        index.parts.iter().filter_map(|part| self.column(part.column)).any(|(_, it)| it.is_array)
    }

    /// The column that was declared AUTO_INCREMENT.
    pub fn auto_increment(&self) -> Option<(usize, &Column)> {
        self.find_column(|column| column.auto_increment && column.is_declared())
    }

    /// The hidden primary key of a table that declares none.
    pub fn row_id(&self) -> Option<(usize, &Column)> {
        let key = self.column(self.primary_key().parts.first()?.column);
        key.filter(|(_, column)| !column.is_declared())
    }

    /// All that an entry of `index` holds: its own parts, then those of the primary key that it lacks.
    ///
    /// A non-unique index is ordered by all of them.
    pub fn entry_parts<'a>(&'a self, index: &'a Index) -> impl Iterator<Item = &'a IndexPart> {
        let is_secondary = index.id != self.primary_key().id;
        let lacks = move |key: &&IndexPart| {
            is_secondary && !index.parts.iter().any(|own| own.holds_same_as(key))
        };
        index.parts.iter().chain(self.primary_key().parts.iter().filter(lacks))
    }

    /// What decides where a cluster keeps the entries of `index`.
    pub fn sharding(&self, index: &Index) -> Sharding {
        let primary = self.primary_key();
        let shard_key = match primary.shard_parts {
            0 => primary.parts.len(),
            declared => declared,
        };
        let mut pairs = primary.parts.iter().zip(&index.parts).take(shard_key);
        let is_local = index.id == primary.id
            || ([0, shard_key].contains(&index.shard_parts)
                && index.parts.len() >= shard_key
                && pairs.all(|(key, own)| key.holds_same_as(own)));
        Sharding { parts: if is_local { shard_key } else { index.shard_parts.max(1) }, is_local }
    }

    pub(crate) fn has_valid_indexes(&self) -> bool {
        let mut parts = self.indexes.iter().flat_map(|index| &index.parts);
        self.indexes.first().is_some_and(|primary| primary.unique)
            && parts.all(|part| self.column(part.column).is_some())
    }

    fn find_column(&self, wanted: impl Fn(&Column) -> bool) -> Option<(usize, &Column)> {
        self.columns.iter().enumerate().find(|(_, column)| wanted(column))
    }
}

/// Whether two names of columns or indexes are the same, which ignores case.
pub fn same_name(left: &str, right: &str) -> bool {
    if left.is_ascii() && right.is_ascii() {
        return left.eq_ignore_ascii_case(right);
    }
    left.chars().flat_map(char::to_lowercase).eq(right.chars().flat_map(char::to_lowercase))
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub id: ColumnId,
    /// What marks its values in stored rows. It is `id` until a change rewrites them.
    pub field: ColumnId,
    pub name: String,
    pub data_type: DataType,
    /// It was declared with a character set or a collation, which SHOW CREATE TABLE then repeats.
    pub names_collation: bool,
    pub nullable: bool,
    pub default: ColumnDefault,
    pub on_update_now: bool,
    pub auto_increment: bool,
    pub generated: Option<Generated>,
    pub visibility: Visibility,
    /// The hidden column of a multi-valued index. A value packs any number of `data_type`.
    pub is_array: bool,
    /// What a row written before the column existed shows. Frozen when the column is added.
    pub absent_value: Value,
    pub comment: String,
}

impl Column {
    /// A visible, nullable column with no further attributes.
    pub fn new(id: ColumnId, name: impl Into<String>, data_type: DataType) -> Self {
        Self {
            id,
            field: id,
            name: name.into(),
            data_type,
            names_collation: false,
            nullable: true,
            default: ColumnDefault::Value(Value::Null),
            on_update_now: false,
            auto_increment: false,
            generated: None,
            visibility: Visibility::Visible,
            is_array: false,
            absent_value: Value::Null,
            comment: String::new(),
        }
    }

    pub fn is_declared(&self) -> bool {
        self.visibility != Visibility::Hidden
    }

    /// Whether it holds an expression of a functional or multi-valued index.
    pub fn is_index_expression(&self) -> bool {
        !self.is_declared() && self.generated.is_some()
    }

    /// Brings a value that was stored under a narrower type into the form of the present one.
    #[inline]
    pub fn widen(&self, value: &mut Value) {
        let DataType::Decimal { scale, .. } = self.data_type else { return };
        *value = match value {
            Value::Int(integer) => Decimal::from(*integer).with_scale(scale).into(),
            Value::Decimal(decimal) if decimal.scale() < scale => decimal.with_scale(scale).into(),
            _ => return,
        };
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Visibility {
    Visible,
    /// Left out of `*`, but found by name.
    Invisible,
    /// Out of SQL's reach.
    Hidden,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ColumnDefault {
    /// An INSERT must give a value.
    None,
    /// A constant, which may be NULL.
    Value(Value),
    Now,
    Expression(StoredExpr),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Generated {
    pub expression: StoredExpr,
    /// As declared. Virtual columns are stored too.
    pub stored: bool,
}

/// An expression kept as text, with what it takes to bind it the same way again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredExpr {
    pub sql: String,
    /// The names that `sql` uses, which stay valid when a column is renamed.
    pub columns: Vec<(String, ColumnId)>,
    pub collation: Collation,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Index {
    pub id: IndexId,
    pub name: String,
    pub method: IndexMethod,
    pub parts: Vec<IndexPart>,
    /// How many of the parts SHARD BY names; 0 without that clause.
    pub shard_parts: usize,
    pub unique: bool,
    pub visible: bool,
    /// It was made for a foreign key, and gives way to any index that serves as well.
    pub implicit: bool,
    pub state: IndexState,
    pub comment: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sharding {
    /// How many of the index's first parts decide.
    pub parts: usize,
    /// They are the table's shard key, so each entry lies beside its row.
    pub is_local: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum IndexState {
    /// Being filled, and never read.
    Building,
    Ready,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct IndexPart {
    pub column: ColumnId,
    /// In characters; in bytes for a binary string.
    pub prefix: Option<u32>,
    pub descending: bool,
}

impl IndexPart {
    /// Whether both hold the whole of one column.
    pub fn holds_same_as(&self, other: &IndexPart) -> bool {
        self.column == other.column && self.prefix.is_none() && other.prefix.is_none()
    }
}
