//! Giving a stored value another type. MySQL does that a little differently from an assignment.

use sinter_types::{
    Collation, Context, DataType, Error, Result, StringForm, Target, Value, assign, text_of,
};

sinter_types::mysql_errors! {
    truncated(column, row) = 1265 "01000" "Data truncated for column '{column}' at row {row}";
}

const TOO_LONG: u16 = 1406;
const TEXT: DataType = DataType::varchar(u32::MAX, Collation::Utf8mb4Bin);

pub fn retype(
    value: &Value,
    from: &DataType,
    to: &DataType,
    target: Target,
    context: &Context,
) -> Result<Value> {
    let assign = |value, from: &DataType, to: &DataType| assign(value, from, to, target, context);
    if value.is_null() {
        Ok(Value::Null)
    } else if goes_as_integer(from, to) {
        assign(
            assign(value.clone(), from, &DataType::BIGINT_UNSIGNED)?,
            &DataType::BIGINT_UNSIGNED,
            to,
        )
    } else if goes_as_text(from, to) {
        let text = text_of(value, from, &context.time_zone);
        assign(String::from_utf8_lossy(&text).into_owned().into(), &TEXT, to)
    } else {
        assign(value.clone(), from, to).map_err(|error| reword(error, from, to, target))
    }
}

fn goes_as_integer(from: &DataType, to: &DataType) -> bool {
    match to {
        DataType::Bit { .. } => {
            from.is_string() || from.is_floating() || from.is_temporal() || *from == DataType::Json
        }
        DataType::Year => from.is_floating(),
        _ => false,
    }
}

/// Whether the new column takes what the value shows as.
fn goes_as_text(from: &DataType, to: &DataType) -> bool {
    match from {
        DataType::Bit { .. } => false,
        DataType::Json => to.is_numeric() || to.is_temporal(),
        _ => from.is_numeric() && !to.is_numeric() && !to.is_temporal(),
    }
}

/// A string that is shortened without being converted gets another error.
fn reword(error: Error, from: &DataType, to: &DataType, target: Target) -> Error {
    let shape = |data_type: &DataType| match data_type {
        DataType::String { form, collation, .. } if *form != StringForm::Large => {
            Some((*form, *collation))
        }
        _ => None,
    };
    let is_cut = error.code() == TOO_LONG && shape(from).is_some() && shape(from) == shape(to);
    if is_cut { truncated(target.column, target.row) } else { error }
}
