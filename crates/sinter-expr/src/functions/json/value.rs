//! `JSON_VALUE(document, path [RETURNING type] [.. ON EMPTY] [.. ON ERROR])`

use sinter_sql::ast::{self, CastType, JsonFallback};
use sinter_types::errors::unsupported;
use sinter_types::{
    Collation, Context, DataType, Error, Json, JsonPath, Result, StringForm, Target, Value, assign,
};

use super::{LiteralPaths, errors, unquoted};
use crate::errors::out_of_range;
use crate::functions::{Call, Function};
use crate::typing::BOOLEAN;
use crate::{Coercibility, Expr, Settings, arithmetic, cast, literal};

static JSON_VALUE: Function = Function::operator("json_value", json_value).sees_nulls().nullable();

// After the document and the path, each clause is two arguments: whether to fail, and the default.
const ON_EMPTY: usize = 2;
const ON_ERROR: usize = 4;

const COLLATION: Collation = Collation::Utf8mb4_0900Bin;
const LONG_TEXT: DataType =
    DataType::String { form: StringForm::Large, length: u32::MAX, collation: COLLATION };

pub(crate) fn bind_json_value(
    call: &ast::JsonValue,
    document: Expr,
    settings: &Settings,
) -> Result<Expr> {
    JsonPath::parse(&call.path)?;
    let data_type = result_type(call.returning, settings)?;
    let mut arguments = vec![document, Expr::literal(call.path.as_str().into(), LONG_TEXT)];
    for fallback in [&call.on_empty, &call.on_error] {
        let default = match fallback {
            JsonFallback::Default(written) => default_value(written, settings)?,
            JsonFallback::Null | JsonFallback::Error => Expr::null(),
        };
        arguments.push(Expr::literal((*fallback == JsonFallback::Error).into(), BOOLEAN));
        arguments.push(default);
    }
    let paths = LiteralPaths::of(&arguments);
    let call = JSON_VALUE.applied_to(arguments, data_type).prepared_with(paths);
    Ok(call.with_coercibility(Coercibility::Coercible))
}

fn result_type(returning: Option<CastType>, settings: &Settings) -> Result<DataType> {
    let string = |length: Option<u32>, collation| match length {
        Some(length) => DataType::varchar(length, collation),
        None => DataType::String { form: StringForm::Large, length: u32::MAX, collation },
    };
    Ok(match returning {
        None => string(Some(512), COLLATION),
        Some(CastType::Char { length, charset }) => {
            string(length, charset.map_or(COLLATION, |charset| charset.default_collation()))
        }
        Some(CastType::Binary { length }) => string(length, Collation::Binary),
        Some(target) => cast::bind(Expr::column(0, LONG_TEXT, true), target, settings)?.data_type,
    })
}

fn default_value(written: &ast::Expr, settings: &Settings) -> Result<Expr> {
    match written {
        ast::Expr::Literal(written) => literal::bind(written, settings),
        ast::Expr::Negate(operand) => default_value(operand, settings).map(arithmetic::negate),
        _ => Err(unsupported("a JSON_VALUE default that is not a literal")),
    }
}

fn json_value(call: &Call) -> Result<Value> {
    let document = match call.document(0) {
        Ok(document) => document,
        Err(_) if call.value(0).is_null() => return Ok(Value::Null),
        Err(error) if call.value(0).as_text().is_none() => return Err(error),
        Err(error) => {
            let default = fall_back(call, ON_ERROR, error.clone())?;
            call.context.warn(error);
            return Ok(default);
        }
    };
    match call.path(1)?.find(&document).as_slice() {
        [] => fall_back(call, ON_EMPTY, errors::no_value()),
        [found] => {
            let (value, data_type) = sql_value(found, call.data_type);
            fitted(call, value, &data_type).or_else(|error| fall_back(call, ON_ERROR, error))
        }
        _ => fall_back(call, ON_ERROR, errors::many_values()),
    }
}

fn fall_back(call: &Call, clause: usize, error: Error) -> Result<Value> {
    if call.int(clause)? == 1 {
        return Err(error);
    }
    fitted(call, call.value(clause + 1).clone(), call.argument_type(clause + 1))
}

pub(super) fn sql_value(json: &Json, wanted: &DataType) -> (Value, DataType) {
    match json {
        Json::Null => (Value::Null, DataType::Null),
        Json::String(_) if *wanted != DataType::Json => (unquoted(json).into(), LONG_TEXT),
        _ if wanted.is_string() => (unquoted(json).into(), LONG_TEXT),
        _ => (json.clone().into(), DataType::Json),
    }
}

/// Converts as a strict INSERT would, so that nothing is cut or clamped.
pub(super) fn assign_strictly(
    value: Value,
    from: &DataType,
    to: &DataType,
    context: &Context,
) -> Result<Value> {
    let Context { time_zone, now, .. } = context;
    let strict =
        Context { strict: true, time_zone: time_zone.clone(), now: *now, ..Context::default() };
    assign(value, from, to, Target { table: "", column: "", row: 1 }, &strict)
}

fn fitted(call: &Call, value: Value, from: &DataType) -> Result<Value> {
    assign_strictly(value, from, call.data_type, call.context).map_err(|_| {
        let kind = match call.data_type {
            DataType::Int { unsigned: true, .. } => "UNSIGNED".into(),
            DataType::Int { .. } => "SIGNED".into(),
            DataType::String { .. } => "STRING".into(),
            other => other.to_string().to_uppercase().replace(|c: char| !c.is_alphabetic(), ""),
        };
        out_of_range(kind, call.name())
    })
}
