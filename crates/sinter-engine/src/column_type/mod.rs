//! A column's type, from the type as it was written.

pub mod errors;
mod size;

use std::collections::HashSet;
use std::sync::Arc;

use sinter_sql::ast::{ColumnType, Encoding, Sign, StringKind};
use sinter_types::limits::{
    MAX_DECIMAL_PRECISION, MAX_DECIMAL_SCALE, MAX_ENUM_MEMBERS, MAX_MEMBER_CHARS, MAX_ROW_BYTES,
    MAX_SET_MEMBERS, MAX_TIME_PRECISION,
};
use sinter_types::{Collation, DataType, IntSize, Result, StringForm};

pub use self::size::{bytes_per_char, is_large, part_bytes, row_bytes, value_bytes};
use crate::state::State;

const MAX_WIDTH: u8 = 255;
const MAX_BITS: u8 = 64;
const DEFAULT_DECIMAL_PRECISION: u32 = 10;
/// The bytes that TINYTEXT, TEXT, MEDIUMTEXT and LONGTEXT hold.
const LARGE_LENGTHS: [u32; 4] = [0xFF, 0xFFFF, 0xFF_FFFF, u32::MAX];

/// `inherited` is the table's collation.
pub fn resolve(
    written: &ColumnType,
    column: &str,
    inherited: Collation,
    state: &State,
) -> Result<DataType> {
    let fraction = |digits| precision_within(digits, MAX_TIME_PRECISION, column);
    Ok(match *written {
        ColumnType::Int { size, width, sign } => DataType::Int {
            size,
            unsigned: sign != Sign::Signed,
            width: width
                .filter(|&it| it > 0)
                .map(|it| width_within(it, MAX_WIDTH, column))
                .transpose()?,
            zerofill: sign == Sign::Zerofill,
        },
        ColumnType::Bool => {
            DataType::Int { size: IntSize::Tiny, unsigned: false, width: Some(1), zerofill: false }
        }
        ColumnType::Decimal { precision, scale, sign } => decimal(precision, scale, sign, column)?,
        ColumnType::Float { precision: Some(25..=53), scale: None, sign } => DataType::Double {
            digits: None,
            unsigned: sign != Sign::Signed,
            zerofill: sign == Sign::Zerofill,
        },
        ColumnType::Float { precision: Some(54..), scale: None, .. } => {
            return Err(errors::wrong_column_specifier(column));
        }
        ColumnType::Float { precision, scale, sign } => DataType::Float {
            digits: floating_digits(precision.zip(scale), column)?,
            unsigned: sign != Sign::Signed,
            zerofill: sign == Sign::Zerofill,
        },
        ColumnType::Double { digits, sign } => DataType::Double {
            digits: floating_digits(digits, column)?,
            unsigned: sign != Sign::Signed,
            zerofill: sign == Sign::Zerofill,
        },
        ColumnType::Bit { bits: 0 } => return Err(errors::invalid_size(column)),
        ColumnType::Bit { bits } => DataType::Bit { bits: width_within(bits, MAX_BITS, column)? },
        ColumnType::Year { width: None | Some(4) } => DataType::Year,
        ColumnType::Year { .. } => return Err(errors::invalid_year_width()),
        ColumnType::Date => DataType::Date,
        ColumnType::Time { precision } => DataType::Time { precision: fraction(precision)? },
        ColumnType::DateTime { precision } => {
            DataType::DateTime { precision: fraction(precision)? }
        }
        ColumnType::Timestamp { precision } => {
            DataType::Timestamp { precision: fraction(precision)? }
        }
        ColumnType::Json => DataType::Json,
        ColumnType::String { ref kind, encoding, binary_order } => {
            let mut collation = collation_of(encoding, inherited)?;
            if binary_order && encoding.collation.is_none() {
                collation = collation.charset().binary_collation();
            }
            string(kind, collation, column, state)?
        }
    })
}

/// The collation that CHARACTER SET and COLLATE clauses choose, or without them `inherited`.
pub fn collation_of(encoding: Encoding, inherited: Collation) -> Result<Collation> {
    match (encoding.charset, encoding.collation) {
        (Some(charset), Some(collation)) if collation.charset() != charset => {
            Err(sinter_sql::errors::collation_mismatch(collation, charset))
        }
        (_, Some(collation)) => Ok(collation),
        (Some(charset), None) => Ok(charset.default_collation()),
        (None, None) => Ok(inherited),
    }
}

fn within(number: u32, limit: u8) -> Option<u8> {
    u8::try_from(number).ok().filter(|&number| number <= limit)
}

fn width_within(width: u32, limit: u8, column: &str) -> Result<u8> {
    let width = within(width, limit).filter(|&width| width > 0);
    width.ok_or_else(|| errors::width_out_of_range(column, limit))
}

fn precision_within(precision: u32, limit: u8, column: &str) -> Result<u8> {
    within(precision, limit).ok_or_else(|| errors::precision_too_big(precision, column, limit))
}

fn scale_within(scale: u32, precision: u32, column: &str) -> Result<u8> {
    match within(scale, MAX_DECIMAL_SCALE) {
        None => Err(errors::scale_too_big(scale, column, MAX_DECIMAL_SCALE)),
        Some(_) if scale > precision => Err(errors::scale_above_precision(column)),
        Some(scale) => Ok(scale),
    }
}

fn decimal(
    precision: Option<u32>,
    scale: Option<u32>,
    sign: Sign,
    column: &str,
) -> Result<DataType> {
    let (precision, scale) = match (precision.unwrap_or(0), scale.unwrap_or(0)) {
        (0, 0) => (DEFAULT_DECIMAL_PRECISION, 0),
        digits => digits,
    };
    Ok(DataType::Decimal {
        scale: scale_within(scale, precision, column)?,
        precision: precision_within(precision, MAX_DECIMAL_PRECISION, column)?,
        unsigned: sign != Sign::Signed,
        zerofill: sign == Sign::Zerofill,
    })
}

fn floating_digits(digits: Option<(u32, u32)>, column: &str) -> Result<Option<(u8, u8)>> {
    let Some((width, scale)) = digits else { return Ok(None) };
    let scale = scale_within(scale, width, column)?;
    Ok(Some((width_within(width, MAX_WIDTH, column)?, scale)))
}

fn string(
    kind: &StringKind,
    collation: Collation,
    column: &str,
    state: &State,
) -> Result<DataType> {
    let bytes_per_char = u64::from(collation.charset().max_bytes_per_char());
    let large = |length| DataType::String { form: StringForm::Large, length, collation };
    let [tiny, regular, medium, long] = LARGE_LENGTHS;
    Ok(match *kind {
        StringKind::Char(length) if length > MAX_WIDTH.into() => {
            return Err(errors::column_too_long(column, MAX_WIDTH));
        }
        StringKind::Char(length) => DataType::String { form: StringForm::Fixed, length, collation },
        StringKind::VarChar(length) if u64::from(length) * bytes_per_char > MAX_ROW_BYTES => {
            if state.context.sql_mode.is_strict() {
                return Err(errors::column_too_long(column, MAX_ROW_BYTES / bytes_per_char));
            }
            let binary = collation == Collation::Binary;
            let (from, to) = if binary { ("VARBINARY", "BLOB") } else { ("VARCHAR", "TEXT") };
            state.context.note(errors::type_converted(column, from, to));
            large_enough(length, collation)
        }
        StringKind::VarChar(length) => DataType::varchar(length, collation),
        StringKind::TinyText => large(tiny),
        StringKind::Text(None | Some(0)) => large(regular),
        StringKind::Text(Some(length)) => large_enough(length, collation),
        StringKind::MediumText => large(medium),
        StringKind::LongText => large(long),
        StringKind::Enum(ref labels) => {
            if labels.len() > MAX_ENUM_MEMBERS {
                return Err(errors::too_many_enum_members(column));
            }
            DataType::Enum {
                members: members(labels, "ENUM", collation, column, state)?,
                collation,
            }
        }
        StringKind::Set(ref labels) => {
            if labels.len() > MAX_SET_MEMBERS {
                return Err(errors::too_many_set_members(column));
            }
            if let Some(label) = labels.iter().find(|label| label.contains(',')) {
                return Err(errors::comma_in_set_member(label));
            }
            DataType::Set { members: members(labels, "SET", collation, column, state)?, collation }
        }
    })
}

/// The smallest TEXT or BLOB that holds so many characters.
pub fn large_enough(characters: u32, collation: Collation) -> DataType {
    let bytes = characters.saturating_mul(collation.charset().max_bytes_per_char());
    let length = LARGE_LENGTHS.into_iter().find(|&it| it >= bytes).unwrap_or(u32::MAX);
    DataType::String { form: StringForm::Large, length, collation }
}

fn members(
    labels: &[String],
    kind: &str,
    collation: Collation,
    column: &str,
    state: &State,
) -> Result<Arc<[String]>> {
    let mut keys = HashSet::new();
    let member = |label: &String| {
        let label =
            if collation == Collation::Binary { label } else { label.trim_end_matches(' ') };
        let member = collation.charset().restrict(label).into_owned();
        if member.chars().count() > MAX_MEMBER_CHARS {
            return Err(errors::member_too_long(column));
        }
        let mut key = Vec::new();
        collation.write_key(&member, &mut key);
        if !keys.insert(key) {
            state.complain_of_definition(errors::duplicate_member(column, &member, kind))?;
        }
        Ok(member)
    };
    labels.iter().map(member).collect()
}
