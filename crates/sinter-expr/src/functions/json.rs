//! JSON functions, and how they read their arguments.

pub(super) mod build;
mod errors;
pub(super) mod query;
pub(super) mod search;
mod table;
mod value;

use std::borrow::Cow;

use sinter_types::{DataType, Json, JsonPath, Result, Value};

pub(crate) use self::search::bind_member_of;
pub use self::table::JsonTable;
pub(crate) use self::value::bind_json_value;
use super::{Call, Signature};
use crate::errors::json_from_binary;
use crate::{Coercibility, Expr};

/// By position, each argument that is a literal and reads as a path.
struct LiteralPaths(Vec<Option<JsonPath>>);

impl LiteralPaths {
    fn of(arguments: &[Expr]) -> Self {
        let parse = |argument: &Expr| {
            let text = argument.as_literal()?.as_text().filter(|text| text.starts_with('$'))?;
            JsonPath::parse(text).ok()
        };
        Self(arguments.iter().map(parse).collect())
    }
}

impl Signature<'_> {
    fn prepare_paths(&mut self) {
        self.prepare(LiteralPaths::of(&self.arguments));
    }
}

fn document_type(signature: &mut Signature) -> Result<DataType> {
    signature.prepare_paths();
    signature.coercibility = Coercibility::Implicit;
    Ok(DataType::Json)
}

/// A JSON value, or text to be parsed as one. `number` counts the function's arguments from 1.
fn document<'a>(value: &'a Value, number: usize, function: &str) -> Result<Cow<'a, Json>> {
    match value {
        Value::Json(json) => Ok(Cow::Borrowed(json)),
        Value::Property(property) => Ok(Cow::Borrowed(property.json())),
        Value::Text(text) => Json::parse_argument(text, number, function).map(Cow::Owned),
        Value::Bytes(_) => Err(json_from_binary()),
        _ => Err(errors::not_a_document(number, function)),
    }
}

impl<'a> Call<'a> {
    fn document(&self, position: usize) -> Result<Cow<'a, Json>> {
        document(self.value(position), position + 1, self.name())
    }

    /// An argument taken as `JsonValue`, where SQL's NULL stands for JSON's.
    fn element(&self, position: usize) -> Json {
        match self.value(position) {
            Value::Json(json) => Json::clone(json),
            _ => Json::Null,
        }
    }

    fn unicode_text(&self, position: usize) -> Result<&'a str> {
        match self.value(position) {
            Value::Text(text) => Ok(text),
            Value::Property(property) => match &**property.json() {
                Json::String(text) => Ok(text),
                _ => Err(errors::wrong_type(position + 1, self.name())),
            },
            Value::Bytes(_) => Err(json_from_binary()),
            _ => Err(errors::wrong_type(position + 1, self.name())),
        }
    }

    /// `$` for a path that was left out.
    fn path(&self, position: usize) -> Result<Cow<'a, JsonPath>> {
        match self.prepared().and_then(|LiteralPaths(paths)| paths.get(position)) {
            Some(Some(path)) => Ok(Cow::Borrowed(path)),
            _ if position >= self.values.len() => Ok(Cow::Owned(JsonPath::default())),
            _ => JsonPath::parse(self.unicode_text(position)?).map(Cow::Owned),
        }
    }

    /// A path without wildcards.
    fn single_path(&self, position: usize) -> Result<Cow<'a, JsonPath>> {
        let path = self.path(position)?;
        path.require_single().map(|()| path)
    }

    /// A result that may be larger or deeper than any argument.
    fn grown(&self, document: Json) -> Result<Value> {
        let document = document.within_depth_limit()?;
        Ok(self.allows_bytes(document.approximate_bytes())?.then_some(document).into())
    }
}

/// What `->>` gives.
fn unquoted(json: &Json) -> String {
    match json {
        Json::String(text) => text.clone(),
        other => other.to_string().trim_matches('"').into(),
    }
}
