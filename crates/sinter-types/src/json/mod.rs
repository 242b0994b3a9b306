//! JSON documents, as MySQL parses, prints, orders and edits them.
//!
//! Functions here recurse into documents, so whatever builds one keeps it within
//! [`MAX_JSON_DEPTH`].

mod binary;
mod edit;
mod errors;
mod marks;
mod order;
mod parse;
mod path;
mod print;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;

pub use self::edit::JsonEdit;
pub use self::errors::JSON_TOO_DEEP;
pub use self::parse::JsonSyntaxError;
pub use self::path::JsonPath;
pub use self::print::{JsonQuoted, base64_lines};
use crate::field_type::{BIT, STRING, TINY_BLOB, VARCHAR};
use crate::limits::{MAX_JSON_DEPTH, MAX_JSON_KEY_BYTES};
use crate::{DateTime, Decimal, Result, Time};

/// `==` is identity; [`Json::compare`] is SQL's comparison.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Json {
    #[default]
    Null,
    Bool(bool),
    Int(i128),
    /// From an unsigned SQL type, or from text if it needs more than 32 bits. Only its type name
    /// sets it apart from an `Int`.
    Unsigned(i128),
    Double(f64),
    Decimal(Decimal),
    String(String),
    Array(Vec<Json>),
    Object(JsonObject),
    Date(DateTime),
    DateTime(DateTime),
    Time(Time),
    /// A binary string or a BIT, with the protocol's number for its SQL type.
    Opaque {
        field_type: u8,
        bytes: Vec<u8>,
    },
}

impl Json {
    /// What JSON_TYPE returns.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "NULL",
            Self::Bool(_) => "BOOLEAN",
            Self::Unsigned(_) | Self::Int(0x8000_0000_0000_0000..) => "UNSIGNED INTEGER",
            Self::Int(_) => "INTEGER",
            Self::Double(_) => "DOUBLE",
            Self::Decimal(_) => "DECIMAL",
            Self::String(_) => "STRING",
            Self::Array(_) => "ARRAY",
            Self::Object(_) => "OBJECT",
            Self::Date(_) => "DATE",
            Self::DateTime(_) => "DATETIME",
            Self::Time(_) => "TIME",
            Self::Opaque { field_type: BIT, .. } => "BIT",
            Self::Opaque { field_type: VARCHAR | TINY_BLOB..=STRING, .. } => "BLOB",
            Self::Opaque { .. } => "OPAQUE",
        }
    }

    /// The elements of an array, or the values of an object.
    pub fn children(&self) -> impl DoubleEndedIterator<Item = &Json> {
        let (elements, members): (&[_], &[_]) = match self {
            Self::Array(elements) => (elements, &[]),
            Self::Object(object) => (&[], &object.0),
            _ => (&[], &[]),
        };
        elements.iter().chain(members.iter().map(|(_, value)| value))
    }

    /// The elements of an array. Any other value counts as an array of itself.
    pub fn as_elements(&self) -> &[Json] {
        match self {
            Self::Array(elements) => elements,
            other => std::slice::from_ref(other),
        }
    }

    /// [`as_elements`](Self::as_elements), by value.
    pub fn into_elements(self) -> Vec<Json> {
        match self {
            Self::Array(elements) => elements,
            other => vec![other],
        }
    }

    /// A stored document must have MySQL's binary form, which the binary log holds.
    pub fn check_keys(&self) -> Result<()> {
        if matches!(self, Self::Object(object) if object.iter().any(|(key, _)| key.len() > MAX_JSON_KEY_BYTES))
        {
            return Err(errors::key_too_long());
        }
        self.children().try_for_each(Self::check_keys)
    }

    /// About how many bytes the stored form takes.
    pub fn approximate_bytes(&self) -> usize {
        let own = match self {
            Self::String(text) => text.len(),
            Self::Opaque { bytes, .. } => bytes.len(),
            Self::Object(object) => object.iter().map(|(name, _)| name.len()).sum(),
            _ => 0,
        };
        3 + own + self.children().map(Self::approximate_bytes).sum::<usize>()
    }

    /// Fails if the document nests too deeply. Call it after wrapping values in a new container.
    pub fn within_depth_limit(self) -> Result<Self> {
        self.check_depth(0).map(|()| self)
    }

    /// Fails if the value would nest too deeply inside that many containers.
    pub fn check_depth(&self, enclosing: usize) -> Result<()> {
        let depth = enclosing + usize::from(matches!(self, Self::Array(_) | Self::Object(_)));
        if depth > MAX_JSON_DEPTH {
            return Err(errors::too_deep());
        }
        self.children().try_for_each(|child| child.check_depth(depth))
    }
}

/// Members with distinct names, in MySQL's order: by the name's length, then by its bytes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct JsonObject(Vec<(String, Json)>);

impl JsonObject {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Json)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }

    pub fn get(&self, name: &str) -> Option<&Json> {
        self.position(name).ok().map(|position| &self.0[position].1)
    }

    pub fn get_mut(&mut self, name: &str) -> Option<&mut Json> {
        self.position(name).ok().map(|position| &mut self.0[position].1)
    }

    /// Takes time in proportion to the object's size: collect to build a large one.
    pub fn insert(&mut self, name: &str, value: Json) {
        match self.position(name) {
            Ok(position) => self.0[position].1 = value,
            Err(position) => self.0.insert(position, (name.into(), value)),
        }
    }

    pub fn remove(&mut self, name: &str) -> Option<Json> {
        self.position(name).ok().map(|position| self.0.remove(position).1)
    }

    fn position(&self, name: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|(other, _)| compare_names(other, name))
    }
}

fn compare_names(left: &str, right: &str) -> Ordering {
    (left.len(), left).cmp(&(right.len(), right))
}

/// Of members with one name, the last wins.
impl FromIterator<(String, Json)> for JsonObject {
    fn from_iter<Members: IntoIterator<Item = (String, Json)>>(members: Members) -> Self {
        let mut members = Vec::from_iter(members);
        members.sort_by(|left, right| compare_names(&left.0, &right.0));
        members.dedup_by(|later, kept| {
            let repeated = later.0 == kept.0;
            if repeated {
                std::mem::swap(later, kept);
            }
            repeated
        });
        Self(members)
    }
}

impl IntoIterator for JsonObject {
    type Item = (String, Json);
    type IntoIter = std::vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}
