//! CONVERT TO CHARACTER SET.

use sinter_catalog::{Column, ColumnDefault, Table};
use sinter_sql::ast::{ColumnType, Encoding, StringKind};
use sinter_types::{Collation, Context, DataType, Result, StringForm, Target, assign};

use super::columns::Sources;
use crate::column_type;
use crate::ddl::errors;
use crate::state::State;

/// Gives every column of text the table's collation.
pub fn convert(table: &mut Table, sources: &Sources, state: &State) -> Result<()> {
    let collation = table.collation;
    let is_text = |column: &&mut Column| {
        column.is_declared() && column.data_type.collation() != Collation::Binary
    };
    for column in table.columns.iter_mut().filter(is_text) {
        let Some(kind) = kind_of(&column.data_type, collation, sources.defines(column.id)) else {
            continue;
        };
        let written =
            ColumnType::String { kind, encoding: Encoding::default(), binary_order: false };
        let converted = column_type::resolve(&written, &column.name, collation, state)?;
        if let ColumnDefault::Value(value) = &mut column.default {
            let target = Target { table: &table.name, column: &column.name, row: 1 };
            let context = Context { strict: true, ..Context::default() };
            *value = assign(value.clone(), &column.data_type, &converted, target, &context)
                .map_err(|_| errors::invalid_default(&column.name))?;
        }
        column.data_type = converted;
    }
    Ok(())
}

/// A type that holds as many characters in the new collation. A TEXT type that the statement has
/// just named keeps its size in bytes instead.
fn kind_of(data_type: &DataType, to: Collation, is_just_defined: bool) -> Option<StringKind> {
    let width = |collation: Collation| collation.charset().max_bytes_per_char();
    Some(match data_type {
        DataType::String { form: StringForm::Fixed, length, .. } => StringKind::Char(*length),
        DataType::String { form: StringForm::Varying, length, .. } => StringKind::VarChar(*length),
        DataType::String { length, .. } if is_just_defined => {
            StringKind::Text(Some(length / width(to)))
        }
        DataType::String { length, .. } => {
            StringKind::Text(Some(length / width(data_type.collation())))
        }
        DataType::Enum { members, .. } => StringKind::Enum(members.to_vec()),
        DataType::Set { members, .. } => StringKind::Set(members.to_vec()),
        _ => return None,
    })
}
