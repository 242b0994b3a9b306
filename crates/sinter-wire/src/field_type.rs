//! The protocol's codes for the types of columns and parameters.

use sinter_types::{DataType, IntSize, StringForm};

pub const OLD_DECIMAL: u8 = 0;
pub const TINY: u8 = 1;
pub const SHORT: u8 = 2;
pub const LONG: u8 = 3;
pub const FLOAT: u8 = 4;
pub const DOUBLE: u8 = 5;
pub const NULL: u8 = 6;
pub const TIMESTAMP: u8 = 7;
pub const LONG_LONG: u8 = 8;
pub const INT24: u8 = 9;
pub const DATE: u8 = 10;
pub const TIME: u8 = 11;
pub const DATETIME: u8 = 12;
pub const YEAR: u8 = 13;
pub const VARCHAR: u8 = 15;
pub const BIT: u8 = 16;
pub const JSON: u8 = 245;
pub const DECIMAL: u8 = 246;
pub const TINY_BLOB: u8 = 249;
pub const MEDIUM_BLOB: u8 = 250;
pub const LONG_BLOB: u8 = 251;
pub const BLOB: u8 = 252;
pub const VAR_STRING: u8 = 253;
pub const STRING: u8 = 254;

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
