//! Functions that look for values in documents.

use std::collections::{HashMap, HashSet};
use std::fmt::{Display, Write};
use std::ptr;

use sinter_types::errors::wrong_arguments;
use sinter_types::{Collation, DataType, Json, JsonPath, Result, Value};

use super::{document_type, errors};
use crate::coercibility::Derivation;
use crate::functions::Takes::{self, Any, Collated, JsonValue, Text};
use crate::functions::{Call, Function, MANY, Signature};
use crate::typing::BOOLEAN;
use crate::{Expr, Settings, literal};

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::new("json_contains", 2..=3, &[Any, Any, Takes::String], test_type, json_contains)
        .nullable(),
    Function::new("json_contains_path", 3..=MANY, &[Any, Takes::String], test_type, contains_path)
        .nullable(),
    Function::new("json_overlaps", 2..=2, &[Any], test_type, overlaps).nullable(),
    Function::new(
        "json_search",
        3..=MANY,
        &[Any, Text, Collated, Text, Takes::String],
        search_type,
        search,
    )
    .sees_nulls()
    .nullable(),
];

static MEMBER_OF: Function =
    Function::new("member of", 2..=2, &[JsonValue, Any], test_type, member_of);

pub(crate) fn bind_member_of(operands: Vec<Expr>, settings: &Settings) -> Result<Expr> {
    MEMBER_OF.bind(operands, settings)
}

fn test_type(signature: &mut Signature) -> Result<DataType> {
    signature.prepare_paths();
    Ok(BOOLEAN)
}

fn member_of(call: &Call) -> Result<Value> {
    let (wanted, array) = (call.json(0)?, call.document(1)?);
    Ok(array.as_elements().iter().any(|element| element.compare(wanted).is_eq()).into())
}

/// Sorted, so that two large arrays are compared in less than quadratic time.
struct ValueSet<'a>(Vec<&'a Json>);

impl<'a> ValueSet<'a> {
    fn new(mut values: Vec<&'a Json>) -> Self {
        values.sort_unstable_by(|left, right| left.compare(right));
        Self(values)
    }

    fn has(&self, wanted: &Json) -> bool {
        self.0.binary_search_by(|value| value.compare(wanted)).is_ok()
    }
}

fn overlaps(call: &Call) -> Result<Value> {
    let (left, right) = (call.document(0)?, call.document(1)?);
    if let (Json::Object(left), Json::Object(right)) = (&*left, &*right) {
        let is_shared =
            |(name, value)| right.get(name).is_some_and(|other| other.compare(value).is_eq());
        return Ok(left.iter().any(is_shared).into());
    }
    let right = ValueSet::new(right.as_elements().iter().collect());
    Ok(left.as_elements().iter().any(|element| right.has(element)).into())
}

fn json_contains(call: &Call) -> Result<Value> {
    let (document, candidate) = (call.document(0)?, call.document(1)?);
    let target = call.single_path(2)?.find(&document).pop();
    Ok(target.map(|target| contains(target, &candidate)).into())
}

fn contains(target: &Json, candidate: &Json) -> bool {
    match (target, candidate) {
        (Json::Object(target), Json::Object(candidate)) => candidate
            .iter()
            .all(|(name, wanted)| target.get(name).is_some_and(|value| contains(value, wanted))),
        (Json::Array(elements), _) => {
            let wanted = candidate.as_elements();
            let known = ValueSet::new(if wanted.len() > 1 {
                elements.iter().collect()
            } else {
                Vec::new()
            });
            wanted.iter().all(|wanted| {
                known.has(wanted) || elements.iter().any(|element| contains(element, wanted))
            })
        }
        _ => target.compare(candidate).is_eq(),
    }
}

fn wants_all(call: &Call) -> Result<bool> {
    match call.unicode_text(1)? {
        word if word.eq_ignore_ascii_case("all") => Ok(true),
        word if word.eq_ignore_ascii_case("one") => Ok(false),
        _ => Err(errors::neither_one_nor_all(call.name())),
    }
}

fn contains_path(call: &Call) -> Result<Value> {
    let (document, all) = (call.document(0)?, wants_all(call)?);
    for position in 2..call.values.len() {
        let found = !call.path(position)?.find(&document).is_empty();
        if found != all {
            return Ok(found.into());
        }
    }
    Ok(all.into())
}

const ESCAPE: usize = 3;

fn search_type(signature: &mut Signature) -> Result<DataType> {
    // The document's strings give way to the pattern's collation as a literal would.
    let string = literal::typed(String::new().into(), Collation::Utf8mb4Bin);
    let pattern = signature.argument(2)?;
    let compared = Derivation::for_comparison(&[&string, pattern], "like", Collation::default())?;
    signature.collation = compared.collation;
    document_type(signature)
}

fn search(call: &Call) -> Result<Value> {
    if call.values.iter().enumerate().any(|(position, value)| position != ESCAPE && value.is_null())
    {
        return Ok(Value::Null);
    }
    let (document, all) = (call.document(0)?, wants_all(call)?);
    let mut matches = matching_strings(call, &document)?;
    matches.truncate(if all { usize::MAX } else { 1 });

    let mut locator = Locator {
        ranks: matches.iter().map(|&found| ptr::from_ref(found)).zip(0..).collect(),
        paths: vec![Json::Null; matches.len()],
        path: "$".into(),
        bytes: 0,
        max_bytes: call.context.max_allowed_packet,
    };
    locator.visit(&document);
    if !call.allows_bytes(locator.bytes)? {
        return Ok(Value::Null);
    }
    let mut paths = locator.paths;
    Ok(if paths.len() > 1 { Json::Array(paths).into() } else { paths.pop().into() })
}

/// Each string that is like the pattern, once, in the order of the paths that lead to it.
fn matching_strings<'a>(call: &Call, document: &'a Json) -> Result<Vec<&'a Json>> {
    let pattern = String::from_utf8_lossy(call.bytes(2)?);
    let mut escape = call.value(ESCAPE).as_text().unwrap_or("\\").chars();
    let (escape, None) = (escape.next(), escape.next()) else {
        return Err(wrong_arguments("ESCAPE"));
    };

    let (mut matches, mut seen) = (Vec::new(), HashSet::new());
    for position in ESCAPE + 1..call.values.len().max(ESCAPE + 2) {
        let mut pending = call.path(position)?.find_strictly(document);
        pending.reverse();
        while let Some(value) = pending.pop() {
            match value {
                _ if !seen.insert(ptr::from_ref(value)) => {}
                Json::String(text)
                    if call.collation.like(text, &pattern, escape, call.host.interrupt())? =>
                {
                    matches.push(value)
                }
                _ => pending.extend(value.children().rev()),
            }
        }
    }
    Ok(matches)
}

/// Walks a document to spell out the paths of some of its values.
struct Locator {
    /// For the address of each such value, its place in `paths`.
    ranks: HashMap<*const Json, usize>,
    paths: Vec<Json>,
    path: String,
    bytes: usize,
    max_bytes: usize,
}

impl Locator {
    fn visit(&mut self, value: &Json) {
        match value {
            Json::Array(elements) => (elements.iter().enumerate())
                .for_each(|(index, element)| self.descend(format_args!("[{index}]"), element)),
            Json::Object(object) => object
                .iter()
                .for_each(|(name, member)| self.descend(JsonPath::member_leg(name), member)),
            _ => {
                let Some(&rank) = self.ranks.get(&ptr::from_ref(value)) else { return };
                self.bytes += self.path.len();
                if self.bytes <= self.max_bytes {
                    self.paths[rank] = Json::String(self.path.clone());
                }
            }
        }
    }

    fn descend(&mut self, leg: impl Display, child: &Json) {
        let length = self.path.len();
        _ = write!(self.path, "{leg}");
        self.visit(child);
        self.path.truncate(length);
    }
}
