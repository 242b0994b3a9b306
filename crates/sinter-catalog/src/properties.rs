//! What makes a table schemaless.
//!
//! An indexed property has a hidden generated column of its own name, which all its indexes share.

use sinter_types::DataType;

use crate::{Column, Index, Table};

impl Table {
    /// The JSON column that holds the properties.
    pub fn body(&self) -> Option<(usize, &Column)> {
        self.column(self.properties?)
    }

    pub fn indexes_property(&self, index: &Index) -> bool {
        index
            .parts
            .iter()
            .filter_map(|part| self.column(part.column))
            .any(|(_, it)| it.is_property())
    }

    /// Whether the index starts with a property, and so has no entry for a row that lacks that one.
    pub fn is_sparse(&self, index: &Index) -> bool {
        let first = index.parts.first();
        first.and_then(|part| self.column(part.column)).is_some_and(|(_, it)| it.is_property())
    }

    /// Whether a column of the table's next definition has a name that now means a property. One
    /// that is generated from the body is taken to show it.
    pub fn is_shadowed_by(&self, column: &Column) -> bool {
        let mut operands = column.generated.iter().flat_map(|it| &it.expression.columns);
        self.properties.is_some_and(|body| operands.all(|(_, operand)| *operand != body))
            && column.is_declared()
            && self.column_named(&column.name).is_none()
    }

    /// Whether such a column can take over the property's values.
    pub fn is_adopted_by(&self, column: &Column) -> bool {
        let is_new = self.column(column.id).is_none_or(|(_, own)| !own.is_declared());
        is_new && column.generated.is_none() && !column.auto_increment
    }
}

impl Column {
    pub fn is_property(&self) -> bool {
        self.data_type == DataType::Property
    }
}
