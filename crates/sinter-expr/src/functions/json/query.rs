//! Functions that extract from documents, describe them, and turn them into text.

use std::fmt::{self, Display, Write};

use sinter_types::{Collation, DataType, JSON_TOO_DEEP, Json, JsonQuoted, Result, Value};

use super::{document_type, unquoted};
use crate::functions::Takes::{self, Any};
use crate::functions::definition::{Body, Returns};
use crate::functions::{Call, Function, MANY, Signature, boolean, integer};
use crate::typing::{INTEGER, string_type};

pub(crate) static FUNCTIONS: &[Function] = &[
    describing("json_depth", integer, |call| Ok(depth(&*call.document(0)?).into())),
    Function::new("json_extract", 2..=MANY, &[Any, Takes::String], document_type, extract)
        .nullable(),
    Function::new("json_keys", 1..=2, &[Any, Takes::String], document_type, keys).nullable(),
    Function::new("json_length", 1..=2, &[Any, Takes::String], length_type, length).nullable(),
    describing("json_pretty", |_| text_type(u32::MAX.into()), pretty),
    describing("json_quote", |signature| text_type(signature.length(0) * 6 + 2), quote),
    describing("json_type", |_| text_type(17), |call| Ok(call.document(0)?.type_name().into())),
    describing("json_unquote", |signature| text_type(signature.length(0)), unquote),
    describing("json_valid", boolean, valid),
];

const fn describing(name: &'static str, returns: Returns, body: Body) -> Function {
    Function::new(name, 1..=1, &[Any], returns, body).nullable()
}

fn text_type(characters: u64) -> Result<DataType> {
    Ok(string_type(characters, Collation::Utf8mb4Bin))
}

/// Stops printing once the text is too long for a result.
fn bounded_text(call: &Call, text: impl Display) -> Result<Value> {
    struct Bounded(String, usize);
    impl Write for Bounded {
        fn write_str(&mut self, piece: &str) -> fmt::Result {
            self.0.push_str(piece);
            if self.0.len() > self.1 { Err(fmt::Error) } else { Ok(()) }
        }
    }
    let mut out = Bounded(String::new(), call.context.max_allowed_packet);
    _ = write!(out, "{text}");
    Ok(call.allows_bytes(out.0.len())?.then_some(out.0).into())
}

fn extract(call: &Call) -> Result<Value> {
    let (document, first) = (call.document(0)?, call.path(1)?);
    if call.values.len() == 2 && !first.can_match_many() {
        return Ok(first.find(&document).pop().cloned().into());
    }
    let (mut elements, mut bytes) = (Vec::new(), 0);
    for position in 1..call.values.len() {
        for found in call.path(position)?.find(&document) {
            bytes += found.approximate_bytes();
            if !call.allows_bytes(bytes)? {
                return Ok(Value::Null);
            }
            elements.push(found.clone());
        }
    }
    if elements.is_empty() { Ok(Value::Null) } else { call.grown(Json::Array(elements)) }
}

fn keys(call: &Call) -> Result<Value> {
    let document = call.document(0)?;
    let found = call.single_path(1)?.find_strictly(&document).pop();
    let Some(Json::Object(object)) = found else { return Ok(Value::Null) };
    Ok(Json::Array(object.iter().map(|(name, _)| Json::String(name.into())).collect()).into())
}

fn length_type(signature: &mut Signature) -> Result<DataType> {
    signature.prepare_paths();
    Ok(INTEGER)
}

/// The length of what JSON_EXTRACT would give.
fn length(call: &Call) -> Result<Value> {
    let (document, path) = (call.document(0)?, call.path(1)?);
    Ok(match path.find(&document).as_slice() {
        [] => Value::Null,
        many if path.can_match_many() => many.len().into(),
        [Json::Object(object), ..] => object.len().into(),
        [other, ..] => other.as_elements().len().into(),
    })
}

fn depth(document: &Json) -> usize {
    1 + document.children().map(depth).max().unwrap_or(0)
}

fn valid(call: &Call) -> Result<Value> {
    match call.document(0) {
        Err(error) if error.code() == JSON_TOO_DEEP => Err(error),
        document => Ok(document.is_ok().into()),
    }
}

fn pretty(call: &Call) -> Result<Value> {
    bounded_text(call, format_args!("{:#}", call.document(0)?))
}

fn quote(call: &Call) -> Result<Value> {
    bounded_text(call, JsonQuoted(call.unicode_text(0)?))
}

fn unquote(call: &Call) -> Result<Value> {
    if let Value::Json(_) | Value::Property(_) = call.value(0) {
        return Ok(unquoted(&*call.document(0)?).into());
    }
    let text = call.unicode_text(0)?;
    Ok(match text.as_bytes() {
        [b'"', .., b'"'] => unquoted(&*call.document(0)?).into(),
        _ => text.into(),
    })
}
