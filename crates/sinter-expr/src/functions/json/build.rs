//! Functions that make and change documents.

use std::collections::BTreeMap;

use sinter_types::{DataType, Json, JsonEdit, JsonObject, Result, Value};

use super::{document_type, errors};
use crate::errors::{null_member_name, wrong_argument_count};
use crate::functions::Takes::{Any, JsonValue, String};
use crate::functions::definition::Body;
use crate::functions::{Call, Function, MANY, Signature};

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::new("json_array", 0..=MANY, &[JsonValue], document_type, array)
        .sees_nulls()
        .nullable(),
    editing("json_array_append", |call| edit(call, JsonEdit::ArrayAppend)),
    editing("json_array_insert", |call| edit(call, JsonEdit::ArrayInsert)),
    editing("json_insert", |call| edit(call, JsonEdit::Insert)),
    Function::new("json_merge", 2..=MANY, &[Any], deprecated_merge_type, merge_preserve).nullable(),
    Function::new("json_merge_patch", 2..=MANY, &[Any], document_type, merge_patch)
        .sees_nulls()
        .nullable(),
    Function::new("json_merge_preserve", 2..=MANY, &[Any], document_type, merge_preserve)
        .nullable(),
    Function::new("json_object", 0..=MANY, &[String, JsonValue], pairs_after::<0>, object)
        .repeating(2)
        .sees_nulls()
        .nullable(),
    Function::new("json_remove", 2..=MANY, &[Any, String], document_type, remove).nullable(),
    editing("json_replace", |call| edit(call, JsonEdit::Replace)),
    editing("json_set", |call| edit(call, JsonEdit::Set)),
];

const fn editing(name: &'static str, body: Body) -> Function {
    Function::new(name, 3..=MANY, &[Any, String, JsonValue], pairs_after::<1>, body)
        .repeating(2)
        .sees_nulls()
        .nullable()
}

fn pairs_after<const SINGLES: usize>(signature: &mut Signature) -> Result<DataType> {
    if signature.arguments.len() % 2 != SINGLES {
        return Err(wrong_argument_count(signature.name));
    }
    document_type(signature)
}

/// Whether the arguments after the first fit in one result. Asked before any of them is copied.
fn fits(call: &Call) -> Result<bool> {
    let mut bytes = 0;
    for value in call.values.iter().skip(1) {
        bytes += match &**value {
            Value::Json(json) => json.approximate_bytes(),
            other => other.as_bytes().map_or(0, <[u8]>::len),
        };
        if !call.allows_bytes(bytes)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn array(call: &Call) -> Result<Value> {
    if !fits(call)? {
        return Ok(Value::Null);
    }
    call.grown(Json::Array((0..call.values.len()).map(|position| call.element(position)).collect()))
}

fn object(call: &Call) -> Result<Value> {
    if !fits(call)? {
        return Ok(Value::Null);
    }
    let member = |position| match call.value(position) {
        Value::Null => Err(null_member_name()),
        _ => Ok((call.unicode_text(position)?.into(), call.element(position + 1))),
    };
    call.grown(Json::Object((0..call.values.len()).step_by(2).map(member).collect::<Result<_>>()?))
}

fn edit(call: &Call, edit: JsonEdit) -> Result<Value> {
    if call.value(0).is_null() || !fits(call)? {
        return Ok(Value::Null);
    }
    let mut document = call.document(0)?.into_owned();
    for position in (1..call.values.len()).step_by(2) {
        if call.value(position).is_null() {
            return Ok(Value::Null);
        }
        call.path(position)?.edit(&mut document, edit, call.element(position + 1))?;
    }
    call.grown(document)
}

fn remove(call: &Call) -> Result<Value> {
    let mut document = call.document(0)?.into_owned();
    for position in 1..call.values.len() {
        call.path(position)?.remove(&mut document)?;
    }
    Ok(document.into())
}

fn deprecated_merge_type(signature: &mut Signature) -> Result<DataType> {
    signature.settings.context.warn(errors::deprecated_merge());
    document_type(signature)
}

fn merge_preserve(call: &Call) -> Result<Value> {
    if !fits(call)? {
        return Ok(Value::Null);
    }
    let mut merged = call.document(0)?.into_owned();
    for position in 1..call.values.len() {
        merged = preserving(merged, call.document(position)?.into_owned());
    }
    call.grown(merged)
}

fn preserving(left: Json, right: Json) -> Json {
    match (left, right) {
        (Json::Object(left), Json::Object(right)) => merge_members(left, right, |old, new| {
            Some(if let Some(old) = old { preserving(old, new) } else { new })
        }),
        (left, right) => {
            let mut elements = left.into_elements();
            elements.extend(right.into_elements());
            Json::Array(elements)
        }
    }
}

/// SQL's NULL is an unknown document, which only a patch that is no object makes known again.
fn merge_patch(call: &Call) -> Result<Value> {
    let mut merged = None;
    for position in 0..call.values.len() {
        if call.value(position).is_null() {
            merged = None;
            continue;
        }
        merged = match call.document(position)?.into_owned() {
            patch @ Json::Object(_) if position > 0 => merged.map(|target| patched(target, patch)),
            replacement => Some(replacement),
        };
    }
    merged.map_or(Ok(Value::Null), |merged| call.grown(merged))
}

/// RFC 7396.
fn patched(target: Json, patch: Json) -> Json {
    let Json::Object(patch) = patch else { return patch };
    let target = if let Json::Object(target) = target { target } else { JsonObject::default() };
    merge_members(target, patch, |old, new| {
        (new != Json::Null).then(|| patched(old.unwrap_or_default(), new))
    })
}

/// `merge` gets each value of `right`, with `left`'s of that name, and says what takes their place.
fn merge_members(
    left: JsonObject,
    right: JsonObject,
    merge: fn(Option<Json>, Json) -> Option<Json>,
) -> Json {
    let mut members = BTreeMap::from_iter(left);
    for (name, new) in right {
        if let Some(merged) = merge(members.remove(&name), new) {
            members.insert(name, merged);
        }
    }
    Json::Object(members.into_iter().collect())
}
