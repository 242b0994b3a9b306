//! The column that a query's result makes, in CREATE TABLE .. SELECT and in a view's description.

use sinter_catalog::{Catalog, Column, ColumnDefault, ColumnId};
use sinter_sql::ast::{ColumnDefinition, ColumnType, Encoding, Sign, StringKind};
use sinter_types::{ColumnOrigin, DataType, IntSize, ResultColumn, StringForm, Value};

use crate::bind::Binder;
use crate::column_type::{is_large, large_enough};
use crate::sequence::used_by;
use crate::state::State;

/// A longer string expression makes a TEXT or BLOB column.
const MAX_VARYING_CHARS: u32 = 512;
/// An integer expression of at most this many characters makes an INT column.
const MAX_INT_WIDTH: u8 = 9;

pub fn column(result: &ResultColumn, catalog: &Catalog, state: &State) -> Column {
    let source = result.origin.as_ref().and_then(|origin| source(origin, catalog, state));
    let source = source.filter(|source| source.data_type == result.data_type);
    let data_type = match &source {
        Some(source) => source.data_type.clone(),
        None => storable(&result.data_type),
    };
    let mut column =
        Column { nullable: result.nullable, ..Column::new(ColumnId(0), &result.name, data_type) };
    let implied = match &column.data_type {
        _ if column.nullable => ColumnDefault::Value(Value::Null),
        other if is_large(other) || other.is_temporal() => ColumnDefault::None,
        other => ColumnDefault::Value(other.implicit_default()),
    };
    let Some(source) = source else { return Column { default: implied, ..column } };
    let draws_ids = !used_by(&source).is_empty();
    column.default = match source.default {
        ColumnDefault::None if source.auto_increment || column.nullable => implied,
        ColumnDefault::Expression(_) if draws_ids => implied,
        ColumnDefault::Expression(default) if !default.columns.is_empty() => implied,
        ColumnDefault::Value(Value::Null) if !column.nullable => implied,
        other => other,
    };
    let Column { on_update_now, names_collation, comment, .. } = source;
    Column { on_update_now, names_collation, comment, ..column }
}

/// The table column behind a result column, through any views.
fn source(origin: &ColumnOrigin, catalog: &Catalog, state: &State) -> Option<Column> {
    let ColumnOrigin { database, table, column, .. } = origin;
    let stored = state.temporary_table(catalog, database, table).or(catalog.table(database, table));
    if let Some(table) = stored {
        return table.column_named(column).map(|(_, column)| column.clone());
    }
    let columns =
        Binder::new(state, catalog, &[]).view_columns(catalog.view(database, table)?).ok()?;
    source(columns.iter().find(|own| own.name == *column)?.origin.as_ref()?, catalog, state)
}

fn storable(data_type: &DataType) -> DataType {
    match *data_type {
        DataType::Null => DataType::varbinary(0),
        DataType::Property => DataType::String {
            form: StringForm::Large,
            length: u32::MAX,
            collation: data_type.collation(),
        },
        DataType::Int { size: IntSize::Big, unsigned, width, zerofill: false } => {
            let is_narrow = width.is_some_and(|width| width <= MAX_INT_WIDTH);
            DataType::integer(if is_narrow { IntSize::Regular } else { IntSize::Big }, unsigned)
        }
        DataType::String { form: StringForm::Varying | StringForm::Fixed, length, collation }
            if length > MAX_VARYING_CHARS =>
        {
            large_enough(length, collation)
        }
        _ => data_type.clone(),
    }
}

/// The column as CREATE TABLE would declare it, but for its default.
pub fn definition(column: &Column) -> ColumnDefinition {
    ColumnDefinition {
        name: column.name.clone(),
        column_type: column_type(&column.data_type),
        nullable: (!column.nullable).then_some(false),
        default: None,
        on_update_now: column.on_update_now.then(|| column.data_type.scale().into()),
        auto_increment: false,
        generated: None,
        invisible: false,
        comment: column.comment.clone(),
    }
}

fn column_type(data_type: &DataType) -> ColumnType {
    let sign = |unsigned, zerofill| match (unsigned, zerofill) {
        (_, true) => Sign::Zerofill,
        (true, _) => Sign::Unsigned,
        _ => Sign::Signed,
    };
    let widened = |digits: Option<(u8, u8)>| digits.map(|(all, scale)| (all.into(), scale.into()));
    let string = |kind| {
        let encoding = Encoding { charset: None, collation: Some(data_type.collation()) };
        ColumnType::String { kind, encoding, binary_order: false }
    };
    match *data_type {
        DataType::Null => string(StringKind::VarChar(0)),
        DataType::Int { size, unsigned, width, zerofill } => {
            ColumnType::Int { size, width: width.map(u32::from), sign: sign(unsigned, zerofill) }
        }
        DataType::Decimal { precision, scale, unsigned, zerofill } => {
            let (precision, scale) = (Some(precision.into()), Some(scale.into()));
            ColumnType::Decimal { precision, scale, sign: sign(unsigned, zerofill) }
        }
        DataType::Float { digits, unsigned, zerofill } => {
            let (precision, scale) = widened(digits).unzip();
            ColumnType::Float { precision, scale, sign: sign(unsigned, zerofill) }
        }
        DataType::Double { digits, unsigned, zerofill } => {
            ColumnType::Double { digits: widened(digits), sign: sign(unsigned, zerofill) }
        }
        DataType::Bit { bits } => ColumnType::Bit { bits: bits.into() },
        DataType::Year => ColumnType::Year { width: None },
        DataType::Date => ColumnType::Date,
        DataType::Time { precision } => ColumnType::Time { precision: precision.into() },
        DataType::DateTime { precision } => ColumnType::DateTime { precision: precision.into() },
        DataType::Timestamp { precision } => ColumnType::Timestamp { precision: precision.into() },
        DataType::Json => ColumnType::Json,
        DataType::Property => string(StringKind::LongText),
        DataType::Enum { ref members, .. } => string(StringKind::Enum(members.to_vec())),
        DataType::Set { ref members, .. } => string(StringKind::Set(members.to_vec())),
        DataType::String { form, length, .. } => string(match (form, length) {
            (StringForm::Fixed, _) => StringKind::Char(length),
            (StringForm::Varying, _) => StringKind::VarChar(length),
            (StringForm::Large, ..=0xFF) => StringKind::TinyText,
            (StringForm::Large, ..=0xFFFF) => StringKind::Text(None),
            (StringForm::Large, ..=0xFF_FFFF) => StringKind::MediumText,
            (StringForm::Large, _) => StringKind::LongText,
        }),
    }
}
