//! From Rust values to SQL's.

use ciborium::Value as Serialized;
use serde::Serialize;
use sinter_types::errors::wrong_arguments;
use sinter_types::{Collation, DataType, Json, Parameter, Result, Value};

use super::errors::unwritable;

/// The protocol's number for VARBINARY.
pub const BINARY_STRING: u8 = 15;
/// Strings up to this length share a type, so that a statement keeps its plan from call to call.
const SHORT_STRING_BYTES: usize = 16_383;

/// Uses serde's compact forms, so a UUID is its 16 bytes.
pub fn to_json(value: &(impl Serialize + ?Sized)) -> Result<Json> {
    let serialized = Serialized::serialized(value);
    convert(serialized.map_err(|ciborium::value::Error::Custom(cause)| unwritable(cause))?)?
        .within_depth_limit()
}

fn convert(value: Serialized) -> Result<Json> {
    Ok(match value {
        Serialized::Null => Json::Null,
        Serialized::Bool(truth) => Json::Bool(truth),
        Serialized::Integer(integer) if i128::from(integer) >= i64::MIN.into() => {
            Json::Int(integer.into())
        }
        Serialized::Float(number) if number.is_finite() => Json::Double(number),
        Serialized::Text(text) => Json::String(text),
        Serialized::Bytes(bytes) => Json::Opaque { field_type: BINARY_STRING, bytes },
        Serialized::Array(items) => {
            Json::Array(items.into_iter().map(convert).collect::<Result<_>>()?)
        }
        Serialized::Map(members) => {
            let member = |(name, value)| Ok((member_name(name)?, convert(value)?));
            Json::Object(members.into_iter().map(member).collect::<Result<_>>()?)
        }
        _ => return Err(unwritable("a number must be finite, and an integer must fit in 64 bits")),
    })
}

fn member_name(name: Serialized) -> Result<String> {
    match name {
        Serialized::Text(text) => Ok(text),
        Serialized::Integer(integer) => Ok(i128::from(integer).to_string()),
        _ => Err(unwritable("the keys of a map must be strings or integers")),
    }
}

/// A statement's parameters, from `()`, a tuple or a list.
pub fn parameters(values: &impl Serialize) -> Result<Vec<Parameter>> {
    match to_json(values)? {
        Json::Null => Ok(Vec::new()),
        Json::Array(values) => values.into_iter().map(parameter).collect(),
        _ => Err(wrong_arguments("a statement: give its parameters as a tuple or an array")),
    }
}

pub fn parameter(json: Json) -> Result<Parameter> {
    Ok(typed(match json {
        Json::Null => Value::Null,
        Json::Bool(truth) => truth.into(),
        Json::Int(integer) => Value::Int(integer),
        Json::Double(number) => number.into(),
        Json::String(text) => text.into(),
        Json::Opaque { bytes, .. } => Value::Bytes(bytes),
        // To serde a `Vec<u8>` is a list of numbers, which a BLOB would take as text.
        Json::Array(_) => {
            return Err(unwritable("a list is no SQL value; wrap bytes with serde_bytes"));
        }
        document => document.into(),
    }))
}

pub fn typed(value: Value) -> Parameter {
    let length = |bytes: usize| u32::try_from(bytes.max(SHORT_STRING_BYTES)).unwrap_or(u32::MAX);
    let data_type = match &value {
        Value::Int(integer) if *integer > i64::MAX.into() => DataType::BIGINT_UNSIGNED,
        Value::Int(_) => DataType::BIGINT,
        Value::Text(text) => DataType::varchar(length(text.len()), Collation::default()),
        Value::Bytes(bytes) => DataType::varbinary(length(bytes.len())),
        other => DataType::of(other, Collation::default()),
    };
    Parameter { value, data_type }
}
