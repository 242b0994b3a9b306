//! The protocol's codes for the types of columns and parameters.

pub use sinter_types::field_type::*;
use sinter_types::{DataType, IntSize, StringForm};

pub fn of(data_type: &DataType) -> u8 {
    match data_type {
        DataType::Null => NULL,
        DataType::Int { size: IntSize::Tiny, .. } => TINY,
        DataType::Int { size: IntSize::Small, .. } => SHORT,
        DataType::Int { size: IntSize::Medium, .. } => INT24,
        DataType::Int { size: IntSize::Regular, .. } => LONG,
        DataType::Int { size: IntSize::Big, .. } => LONG_LONG,
        DataType::Decimal { .. } => DECIMAL,
        DataType::Float { .. } => FLOAT,
        DataType::Double { .. } => DOUBLE,
        DataType::Bit { .. } => BIT,
        DataType::Year => YEAR,
        DataType::String { form: StringForm::Fixed, .. }
        | DataType::Enum { .. }
        | DataType::Set { .. } => STRING,
        DataType::String { form: StringForm::Varying, .. } => VAR_STRING,
        DataType::String { form: StringForm::Large, .. } => BLOB,
        DataType::Date => DATE,
        DataType::Time { .. } => TIME,
        DataType::DateTime { .. } => DATETIME,
        DataType::Timestamp { .. } => TIMESTAMP,
        DataType::Json => JSON,
        DataType::Property => LONG_BLOB,
    }
}

/// The bytes that the binary protocol gives an integer of this type. `None` for other types.
pub fn integer_bytes(code: u8) -> Option<usize> {
    match code {
        TINY => Some(1),
        SHORT | YEAR => Some(2),
        LONG | INT24 => Some(4),
        LONG_LONG => Some(8),
        _ => None,
    }
}
