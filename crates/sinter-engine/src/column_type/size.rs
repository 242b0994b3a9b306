//! The sizes that MySQL counts for a column, in a row and in a key.

use sinter_catalog::Column;
use sinter_types::{DataType, StringForm};

/// The bytes that MySQL sets aside for a value, apart from its length. Its limits count these.
pub fn value_bytes(data_type: &DataType) -> u64 {
    let fraction = u64::from(data_type.scale().div_ceil(2));
    let packed = |digits: u8| u64::from(digits / 9 * 4 + (digits % 9).div_ceil(2));
    match data_type {
        DataType::Null | DataType::Property => 0,
        DataType::Int { size, .. } => u64::from(size.bits() / 8),
        DataType::Decimal { precision, scale, .. } => packed(precision - scale) + packed(*scale),
        DataType::Float { .. } => 4,
        DataType::Double { .. } => 8,
        DataType::Bit { bits } => bits.div_ceil(8).into(),
        DataType::Year => 1,
        DataType::Date => 3,
        DataType::Time { .. } => 3 + fraction,
        DataType::DateTime { .. } => 5 + fraction,
        DataType::Timestamp { .. } => 4 + fraction,
        DataType::String { form: StringForm::Large, length, .. } => (*length).into(),
        DataType::String { length, collation, .. } => {
            u64::from(*length) * u64::from(collation.charset().max_bytes_per_char())
        }
        DataType::Enum { members, .. } => 1 + u64::from(members.len() > 0xFF),
        DataType::Set { members, .. } if members.len() > 32 => 8,
        DataType::Set { members, .. } => members.len().div_ceil(8) as u64,
        DataType::Json => u32::MAX.into(),
    }
}

/// The bytes that a column takes in MySQL's row, where a large value is a pointer.
pub fn row_bytes(data_type: &DataType) -> u64 {
    const POINTER_BYTES: u64 = 8;
    let bytes = value_bytes(data_type);
    let length_bytes = u64::from(bytes.max(1).ilog2() / 8 + 1);
    match data_type {
        _ if is_large(data_type) => length_bytes + POINTER_BYTES,
        DataType::String { form: StringForm::Varying, .. } => length_bytes + bytes,
        _ => bytes,
    }
}

/// TEXT, BLOB and JSON.
pub fn is_large(data_type: &DataType) -> bool {
    matches!(data_type, DataType::String { form: StringForm::Large, .. } | DataType::Json)
}

pub fn bytes_per_char(column: &Column) -> u64 {
    column.data_type.collation().charset().max_bytes_per_char().into()
}

/// What a key part counts toward the length of its key.
pub fn part_bytes(prefix: Option<u32>, column: &Column) -> u64 {
    match prefix {
        Some(characters) => u64::from(characters) * bytes_per_char(column),
        None => value_bytes(&column.data_type),
    }
}
