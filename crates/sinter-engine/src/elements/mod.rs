//! The values that a multi-valued index holds for a JSON array.
//!
//! Elements are converted alike in every session, and one that does not fit is always an error. So
//! a search that converts what it looks for in the same way misses no row.

pub mod errors;

use std::borrow::Cow;

use sinter_types::errors::unsupported;
use sinter_types::limits::MAX_INDEXED_ELEMENTS;
use sinter_types::{
    Context, DataType, Decimal, Json, Result, SqlMode, Target, Value, assign, codec,
};

/// What the hidden column stores: the elements, encoded one after the other.
pub fn pack(array: &Value, element_type: &DataType, index: &str) -> Result<Value> {
    let Some(document) = document(array)? else { return Ok(Value::Null) };
    if matches!(*document, Json::Object(_)) {
        return Err(unsupported("CAST-ing JSON OBJECT type to array"));
    }
    let mut packed = Vec::new();
    for json in document.as_elements() {
        codec::encode(&element(json, element_type, index)?, &mut packed);
    }
    if document.as_elements().len() > MAX_INDEXED_ELEMENTS {
        let excess = document.as_elements().len() - MAX_INDEXED_ELEMENTS;
        return Err(errors::too_many_elements(index, excess));
    }
    Ok(Value::Bytes(packed))
}

/// A JSON value, or text that is parsed as one. `None` for NULL.
pub fn document(value: &Value) -> Result<Option<Cow<'_, Json>>> {
    Ok(Some(match value {
        Value::Null => return Ok(None),
        Value::Json(json) => Cow::Borrowed(json),
        Value::Text(text) => Cow::Owned(Json::parse_argument(text, 1, "cast_as_array")?),
        _ => return Err(errors::array_is_not_json()),
    }))
}

/// Numbers that are equal become one value, unless the type is a string.
pub fn element(json: &Json, to: &DataType, index: &str) -> Result<Value> {
    let text = |text: String| (Value::Text(text), DataType::varchar(0, Default::default()));
    let typed = |value: Value| {
        let data_type = DataType::of(&value, Default::default());
        (value, data_type)
    };
    let (value, from) = match json {
        Json::Array(_) | Json::Object(_) => return Err(errors::element_is_not_scalar(index)),
        Json::Null => return Err(errors::invalid_element(index)),
        Json::String(string) => text(string.clone()),
        Json::Opaque { bytes, .. } => typed(Value::Bytes(bytes.clone())),
        Json::Date(date) => (Value::DateTime(*date), DataType::Date),
        Json::DateTime(instant) => (Value::DateTime(*instant), DataType::DateTime { precision: 6 }),
        Json::Time(time) => (Value::Time(*time), DataType::Time { precision: 6 }),
        other if to.is_string() => text(other.to_string()),
        Json::Bool(truth) => typed((*truth).into()),
        Json::Int(integer) | Json::Unsigned(integer) => typed(Value::Int(*integer)),
        Json::Decimal(decimal) => typed(decimal.clone().into()),
        Json::Double(number) => {
            typed(Decimal::from_f64(*number).map_or(Value::Double(*number), Value::Decimal))
        }
    };
    let context = Context { strict: true, sql_mode: SqlMode::empty(), ..Context::default() };
    let target = Target { table: "", column: index, row: 1 };
    assign(value, &from, to, target, &context)
}
