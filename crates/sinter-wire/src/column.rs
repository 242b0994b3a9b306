//! Column definitions: how a result set describes its columns.
//!
//! MySQL describes a table's column and an expression of the same type differently, and drivers
//! choose their host types by these details. So each rule here asks which of the two it has.

use sinter_types::{Charset, Collation, ColumnOrigin, DataType, ResultColumn, StringForm};

use crate::field_type;
use crate::flags::ColumnFlags;
use crate::payload::Put;

/// The bytes from the collation to the end of the definition.
const FIXED_FIELDS_BYTES: u8 = 12;

/// `results` is the collation that the client asked for. An old driver may know no other.
pub fn write_definition(column: &ResultColumn, results: Option<Collation>, out: &mut Vec<u8>) {
    let [database, table_alias, table, name] = column.origin.as_ref().map_or([""; 4], |origin| {
        [&origin.database, &origin.table_alias, &origin.table, &origin.column]
    });
    let name_charset = results.unwrap_or_default().charset();
    for name in ["def", database, table_alias, table, &column.name, name] {
        out.put_counted(&name_charset.encode(name));
    }

    let own = own_collation(column);
    let sent = match results {
        Some(results) if own != Collation::Binary => results,
        _ => own,
    };
    out.push(FIXED_FIELDS_BYTES);
    out.put_u16(sent.id());
    out.put_u32(length_bytes(column, sent.charset()));
    out.push(type_code(column));
    out.put_u16(flags(column).bits());
    out.push(decimals(column));
    out.put_u16(0);
}

/// The character set in which the column's values are sent.
pub fn value_charset(column: &ResultColumn, results: Option<Collation>) -> Charset {
    match (own_collation(column).charset(), results.map(Collation::charset)) {
        (own @ Charset::Binary, _) | (own, None | Some(Charset::Binary)) => own,
        (_, Some(results)) => results,
    }
}

fn own_collation(column: &ResultColumn) -> Collation {
    match column.data_type {
        DataType::Json if column.origin.is_none() => Collation::Utf8mb4Bin,
        _ => column.data_type.collation(),
    }
}

/// One more than a column of that type has.
const COMPUTED_DOUBLE_LENGTH: u32 = 23;

fn length_bytes(column: &ResultColumn, charset: Charset) -> u32 {
    let characters = match column.data_type {
        DataType::Json if column.origin.is_none() => u32::MAX / 4,
        DataType::Double { digits: None, .. } if column.origin.is_none() => COMPUTED_DOUBLE_LENGTH,
        _ => column.data_type.display_length(),
    };
    characters.saturating_mul(charset.max_bytes_per_char())
}

fn type_code(column: &ResultColumn) -> u8 {
    match column.data_type {
        DataType::String { form: StringForm::Large, length, .. } if column.origin.is_none() => {
            match length {
                ..=0xFFFF => field_type::BLOB,
                0x1_0000..=0xFF_FFFF => field_type::MEDIUM_BLOB,
                _ => field_type::LONG_BLOB,
            }
        }
        _ => field_type::of(&column.data_type),
    }
}

fn decimals(column: &ResultColumn) -> u8 {
    match column.data_type {
        DataType::String { .. }
        | DataType::Enum { .. }
        | DataType::Set { .. }
        | DataType::Json
        | DataType::Property
            if column.origin.is_none() =>
        {
            DataType::FLOATING_SCALE
        }
        _ => column.data_type.scale(),
    }
}

fn flags(column: &ResultColumn) -> ColumnFlags {
    let data_type = &column.data_type;
    let mut flags = match &column.origin {
        Some(origin) => table_column_flags(origin, data_type),
        None if own_collation(column).is_binary_order() => ColumnFlags::BINARY,
        None => ColumnFlags::empty(),
    };
    flags.set(ColumnFlags::NOT_NULL, !column.nullable);
    flags.set(ColumnFlags::UNSIGNED, data_type.is_unsigned());
    flags
}

fn table_column_flags(origin: &ColumnOrigin, data_type: &DataType) -> ColumnFlags {
    let mut flags = match data_type {
        _ if data_type.is_zerofill() => ColumnFlags::ZEROFILL,
        DataType::Year => ColumnFlags::ZEROFILL,
        DataType::String { form: StringForm::Large, .. } | DataType::Json => ColumnFlags::BLOB,
        DataType::Enum { .. } => ColumnFlags::ENUM,
        DataType::Set { .. } => ColumnFlags::SET,
        DataType::Timestamp { .. } if origin.on_update_now => {
            ColumnFlags::TIMESTAMP | ColumnFlags::ON_UPDATE_NOW
        }
        DataType::Timestamp { .. } if origin.default_now => ColumnFlags::TIMESTAMP,
        _ => ColumnFlags::empty(),
    };
    let binary = !data_type.is_numeric() && data_type.collation().is_binary_order();
    flags.set(ColumnFlags::BINARY, binary);
    flags.set(ColumnFlags::PRIMARY_KEY, origin.primary_key);
    flags.set(ColumnFlags::UNIQUE_KEY, origin.unique_key);
    flags.set(ColumnFlags::MULTIPLE_KEY, origin.multiple_key);
    flags.set(ColumnFlags::PART_OF_KEY, origin.part_of_key);
    flags.set(ColumnFlags::AUTO_INCREMENT, origin.auto_increment);
    flags.set(ColumnFlags::NO_DEFAULT, origin.no_default);
    flags
}
