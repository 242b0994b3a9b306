//! COLUMNS.

use std::borrow::Cow;

use sinter_catalog::{Column, ColumnDefault, Privileges, Visibility};
use sinter_types::{Collation, DataType, IntSize, StringForm, TimeZone, Value, text_of};

use super::declaration::*;
use super::keys::{declared_indexes, strongest_key};
use super::{CATALOG, ListedTable, Listing};
use crate::ddl::show_create::{current_timestamp, escaped, expression};
use crate::report::yes_or_no;

system_table! {
    COLUMNS for Entry { table, number, column, key, zone, granted } in entries {
        TABLE_CATALOG: NAME => CATALOG;
        TABLE_SCHEMA: DATABASE => table.database();
        TABLE_NAME: TABLE => table.name();
        COLUMN_NAME: WORD.or_null() => column.name.as_str();
        ORDINAL_POSITION: INT_UNSIGNED => number;
        COLUMN_DEFAULT: TEXT.or_null() => default(&column, zone);
        IS_NULLABLE: varchar(3) => yes_or_no(column.nullable);
        DATA_TYPE: LONGTEXT.or_null() => column.data_type.to_string().split(['(', ' ']).next();
        CHARACTER_MAXIMUM_LENGTH: BIGINT.or_null() => characters(&column.data_type);
        CHARACTER_OCTET_LENGTH: BIGINT.or_null() => bytes(&column.data_type);
        NUMERIC_PRECISION: BIGINT_UNSIGNED.or_null() => precision(&column.data_type);
        NUMERIC_SCALE: BIGINT_UNSIGNED.or_null() => scale(&column.data_type);
        DATETIME_PRECISION: INT_UNSIGNED.or_null() => fraction_digits(&column.data_type);
        CHARACTER_SET_NAME: WORD.or_null() => collation(&column).map(|own| own.charset().name());
        COLLATION_NAME: WORD.or_null() => collation(&column).map(Collation::name);
        COLUMN_TYPE: MEDIUMTEXT => column.data_type.to_string();
        COLUMN_KEY: one_of(&["", "PRI", "UNI", "MUL"]) => key;
        EXTRA: varchar(256).or_null() => extra(&column);
        PRIVILEGES: varchar(154).or_null() => privileges(granted);
        COLUMN_COMMENT: TEXT => column.comment.as_str();
        GENERATION_EXPRESSION: LONGTEXT =>
            column.generated.as_ref().map(|it| escaped(&expression(&it.expression))).unwrap_or_default();
        SRS_ID: INT_UNSIGNED.or_null() => NULL;
    }
}

struct Entry<'a> {
    table: ListedTable<'a>,
    /// From 1.
    number: usize,
    column: Cow<'a, Column>,
    key: &'static str,
    zone: &'a TimeZone,
    granted: Privileges,
}

fn privileges(granted: Privileges) -> String {
    let of_columns =
        Privileges::SELECT | Privileges::INSERT | Privileges::UPDATE | Privileges::REFERENCES;
    (granted & of_columns).names().collect::<Vec<_>>().join(",").to_ascii_lowercase()
}

fn entries<'a>(listing: &'a Listing) -> impl Iterator<Item = Entry<'a>> {
    let zone = &listing.state.settings().time_zone;
    listing.tables().into_iter().flat_map(move |table| {
        let indexes = table.stored().map(declared_indexes).unwrap_or_default();
        let granted = listing.rights().on_table(table.database(), table.name());
        table.columns(listing).into_iter().zip(1..).map(move |(column, number)| {
            let key = table.stored().map_or("", |table| strongest_key(table, &indexes, column.id));
            Entry { table, number, column, key, zone, granted }
        })
    })
}

fn default(column: &Column, zone: &TimeZone) -> Option<String> {
    match (&column.default, &column.data_type) {
        (ColumnDefault::None | ColumnDefault::Value(Value::Null), _) => None,
        (ColumnDefault::Now, _) => Some(current_timestamp(column)),
        (ColumnDefault::Expression(stored), _) => Some(escaped(&expression(stored))),
        (ColumnDefault::Value(Value::Int(bits)), DataType::Bit { .. }) => {
            Some(format!("b'{bits:b}'"))
        }
        (ColumnDefault::Value(Value::Bytes(bytes)), _) if !bytes.is_empty() => {
            let padding = bytes.iter().rev().take_while(|byte| **byte == 0).count();
            let digits = bytes[..bytes.len() - padding].iter().map(|byte| format!("{byte:02X}"));
            Some(format!("0x{}", digits.collect::<String>()))
        }
        (ColumnDefault::Value(value), data_type) => {
            Some(String::from_utf8_lossy(&text_of(value, data_type, zone)).into_owned())
        }
    }
}

fn extra(column: &Column) -> String {
    let on_update =
        column.on_update_now.then(|| format!("on update {}", current_timestamp(column)));
    let computes_default =
        matches!(column.default, ColumnDefault::Now | ColumnDefault::Expression(_));
    let is_stored = column.generated.as_ref().map(|generated| generated.stored);
    let attributes = [
        computes_default.then_some("DEFAULT_GENERATED"),
        on_update.as_deref(),
        column.auto_increment.then_some("auto_increment"),
        is_stored.map(|stored| if stored { "STORED GENERATED" } else { "VIRTUAL GENERATED" }),
        (column.visibility == Visibility::Invisible).then_some("INVISIBLE"),
    ];
    attributes.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn collation(column: &Column) -> Option<Collation> {
    let is_text = characters(&column.data_type).is_some();
    Some(column.data_type.collation()).filter(|own| is_text && *own != Collation::Binary)
}

fn characters(data_type: &DataType) -> Option<u64> {
    matches!(data_type, DataType::String { .. } | DataType::Enum { .. } | DataType::Set { .. })
        .then(|| data_type.display_length().into())
}

fn bytes(data_type: &DataType) -> Option<u64> {
    let bytes_per_character = match data_type {
        DataType::String { form: StringForm::Large, .. } => 1,
        _ => data_type.collation().charset().max_bytes_per_char(),
    };
    Some(characters(data_type)? * u64::from(bytes_per_character))
}

fn precision(data_type: &DataType) -> Option<u64> {
    match data_type {
        DataType::Int { size, unsigned, .. } => Some(match size {
            IntSize::Tiny => 3,
            IntSize::Small => 5,
            IntSize::Medium => 7,
            IntSize::Regular => 10,
            IntSize::Big => 19 + u64::from(*unsigned),
        }),
        DataType::Decimal { precision, .. } => Some((*precision).into()),
        DataType::Float { .. } | DataType::Double { .. } | DataType::Bit { .. } => {
            Some(data_type.display_length().into())
        }
        _ => None,
    }
}

fn scale(data_type: &DataType) -> Option<u64> {
    let is_fixed = matches!(
        data_type,
        DataType::Int { .. }
            | DataType::Decimal { .. }
            | DataType::Float { digits: Some(_), .. }
            | DataType::Double { digits: Some(_), .. }
    );
    is_fixed.then(|| data_type.scale().into())
}

fn fraction_digits(data_type: &DataType) -> Option<u64> {
    (data_type.is_temporal() && *data_type != DataType::Date).then(|| data_type.scale().into())
}
