//! Decodes the arguments of a prepared statement.

use sinter_types::{Collation, DataType, DateTime, Decimal, Error, Parameter, Result, Time, Value};

use crate::payload::Fields;
use crate::{errors, field_type};

/// The lengths that MySQL gives string parameters. A type that did not stay the same from one
/// execution to the next would cost the statement its plan.
pub const TEXT_LENGTH: u32 = 16_383;
const BYTES_LENGTH: u32 = 65_535;

const UNSIGNED_FLAG: u8 = 0x80;

#[derive(Clone, Copy)]
pub struct ParameterType {
    code: u8,
    unsigned: bool,
}

impl ParameterType {
    pub fn new([code, flags]: [u8; 2]) -> Self {
        Self { code, unsigned: flags & UNSIGNED_FLAG != 0 }
    }

    /// Reads a value that is not NULL.
    pub fn read(self, fields: &mut Fields<'_>) -> Result<Parameter> {
        if let Some(width) = field_type::integer_bytes(self.code) {
            return Ok(self.integer(fields.unsigned(width)?, width));
        }
        match self.code {
            // Some drivers send this type and leave the NULL bitmap clear.
            field_type::NULL => Ok(typed(Value::Null)),
            field_type::FLOAT => double(f32::from_le_bytes(fields.array()?).into()),
            field_type::DOUBLE => double(f64::from_le_bytes(fields.array()?)),
            field_type::DECIMAL | field_type::OLD_DECIMAL => Ok(decimal(fields.counted()?)),
            field_type::DATE => date(fields.counted()?),
            field_type::DATETIME | field_type::TIMESTAMP => date_time(fields.counted()?),
            field_type::TIME => time(fields.counted()?),
            _ => self.string(fields.counted()?.to_vec()).ok_or_else(wrong_argument),
        }
    }

    /// A value that was sent ahead in pieces.
    pub fn long_data(self, bytes: Vec<u8>) -> Result<Parameter> {
        self.string(bytes).ok_or_else(errors::malformed_packet)
    }

    fn integer(self, bits: u64, width: usize) -> Parameter {
        if self.unsigned {
            return Parameter { value: bits.into(), data_type: DataType::BIGINT_UNSIGNED };
        }
        let unused_bits = 64 - 8 * width;
        let signed = (bits << unused_bits).cast_signed() >> unused_bits;
        Parameter { value: signed.into(), data_type: DataType::BIGINT }
    }

    fn string(self, bytes: Vec<u8>) -> Option<Parameter> {
        use field_type::{
            BLOB, JSON, LONG_BLOB, MEDIUM_BLOB, STRING, TINY_BLOB, VAR_STRING, VARCHAR,
        };
        match self.code {
            VARCHAR | VAR_STRING | STRING | JSON => Some(text(bytes)),
            TINY_BLOB | MEDIUM_BLOB | LONG_BLOB | BLOB => Some(Parameter {
                value: Value::Bytes(bytes),
                data_type: DataType::varbinary(BYTES_LENGTH),
            }),
            _ => None,
        }
    }
}

pub fn wrong_argument() -> Error {
    sinter_types::errors::wrong_arguments("mysqld_stmt_execute")
}

pub fn typed(value: Value) -> Parameter {
    Parameter { data_type: DataType::of(&value, Collation::default()), value }
}

/// Also stands in for a number or a time that is not valid. The statement then complains about it
/// as it would about the same literal.
fn text(bytes: impl Into<Vec<u8>>) -> Parameter {
    let data_type = DataType::varchar(TEXT_LENGTH, Collation::default());
    Parameter { value: Value::Bytes(bytes.into()), data_type }
}

fn double(double: f64) -> Result<Parameter> {
    if double.is_finite() { Ok(typed(double.into())) } else { Err(wrong_argument()) }
}

fn decimal(digits: &[u8]) -> Parameter {
    let decimal = str::from_utf8(digits).ok().and_then(Decimal::parse);
    decimal.map_or_else(|| text(digits), |decimal| typed(decimal.into()))
}

/// A time is sent without its trailing fields if they are zero.
fn zero_extended(bytes: &[u8]) -> [u8; 12] {
    std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0))
}

fn date(bytes: &[u8]) -> Result<Parameter> {
    let mut parameter = date_time(bytes.get(..4).unwrap_or(bytes))?;
    if parameter.data_type.is_temporal() {
        parameter.data_type = DataType::Date;
    }
    Ok(parameter)
}

fn date_time(bytes: &[u8]) -> Result<Parameter> {
    let extended = zero_extended(bytes);
    let mut fields = Fields::new(&extended);
    let (year, [month, day, hour, minute, second]) = (fields.u16()?, fields.array()?);
    let microsecond = fields.u32()?;
    let zone = match bytes {
        [_, _, _, _, _, _, _, _, _, _, _, low, high] => {
            let minutes = i16::from_le_bytes([*low, *high]);
            let (sign, minutes) = (if minutes < 0 { '-' } else { '+' }, minutes.unsigned_abs());
            format!("{sign}{:02}:{:02}", minutes / 60, minutes % 60)
        }
        _ => String::new(),
    };
    // As text, a zone offset is applied by the engine, which knows the session's zone.
    Ok(match DateTime::new(year, month, day, hour, minute, second, microsecond) {
        Some(moment) if zone.is_empty() && (moment.is_real_day() || moment == DateTime::ZERO) => {
            typed(moment.into())
        }
        _ => text(format!(
            "{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{microsecond:06}{zone}"
        )),
    })
}

fn time(bytes: &[u8]) -> Result<Parameter> {
    let extended = zero_extended(bytes);
    let mut fields = Fields::new(&extended);
    let (negative, days) = (fields.u8()? != 0, fields.u32()?);
    let ([hour, minute, second], microsecond) = (fields.array()?, fields.u32()?);
    let hours = days.saturating_mul(24).saturating_add(hour.into());
    Ok(match Time::new(negative, hours, minute, second, microsecond) {
        Some(time) => typed(time.into()),
        None => {
            let sign = if negative { "-" } else { "" };
            text(format!("{sign}{hours}:{minute:02}:{second:02}.{microsecond:06}"))
        }
    })
}
