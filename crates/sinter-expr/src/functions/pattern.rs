//! REGEXP and the REGEXP_ functions. Binary strings are matched as if they were latin1.

mod errors;
mod matcher;
mod syntax;

use std::borrow::Cow;
use std::sync::Arc;

use parking_lot::Mutex;
use sinter_types::errors::{internal, wrong_arguments};
use sinter_types::{Charset, Collation, DataType, Result, Value};

use self::matcher::{Flags, Match, Pattern};
use super::Takes::{self, Collated, Int, Text};
use super::definition::{Body, Returns};
use super::string::{UNBOUNDED, as_long_as_first};
use super::{Call, Function, Signature, boolean, integer};
use crate::coercibility::{Derivation, has_collation};
use crate::errors::wrong_parameters;
use crate::{Expr, Settings};

pub(super) static FUNCTIONS: &[Function] = &[
    Function::rewritten("regexp_instr", 2..=6, |operands, settings| {
        bind(&INSTR, operands, settings)
    }),
    Function::rewritten("regexp_like", 2..=3, |operands, settings| bind(&LIKE, operands, settings)),
    Function::rewritten("regexp_replace", 3..=6, |operands, settings| {
        bind(&REPLACE, operands, settings)
    }),
    Function::rewritten("regexp_substr", 2..=5, |operands, settings| {
        bind(&SUBSTR, operands, settings)
    }),
];

static INSTR: Function =
    matching("regexp_instr", &[Collated, Collated, Int, Int, Int, Text], integer, instr);
static LIKE: Function = matching("regexp_like", &[Collated, Collated, Text], boolean, like);
static REPLACE: Function =
    matching("regexp_replace", &[Collated, Collated, Text, Int, Int, Text], replace_type, replace)
        .nullable();
static SUBSTR: Function =
    matching("regexp_substr", &[Collated, Collated, Int, Int, Text], as_long_as_first, substr)
        .nullable();

const fn matching(
    name: &'static str,
    takes: &'static [Takes],
    returns: Returns,
    body: Body,
) -> Function {
    Function::new(name, 2..=takes.len(), takes, returns, body).compares()
}

/// The pattern that a call compiled last. A literal or a parameter is thus compiled once.
#[derive(Default)]
struct LastPattern(Mutex<Option<Arc<Pattern>>>);

fn bind(function: &'static Function, operands: Vec<Expr>, settings: &Settings) -> Result<Expr> {
    let strings = operands.iter().take(2).filter(|operand| has_collation(&operand.data_type));
    let mut collations =
        strings.map(|operand| Derivation::of(operand, settings.collation).collation);
    if let (Some(subject), Some(pattern)) = (collations.next(), collations.next())
        && (subject == Collation::Binary) != (pattern == Collation::Binary)
    {
        return Err(errors::charset_mismatch(subject, pattern, function.name));
    }
    Ok(function.bind(operands, settings)?.prepared_with(LastPattern::default()))
}

fn replace_type(signature: &mut Signature) -> Result<DataType> {
    signature.string(UNBOUNDED)
}

fn text<'a>(call: &Call<'a>, position: usize) -> Result<Cow<'a, str>> {
    match call.value(position) {
        Value::Text(text) => Ok(Cow::Borrowed(text)),
        _ => Charset::Latin1.decode(call.bytes(position)?).map_err(internal),
    }
}

fn result(call: &Call, text: &str) -> Value {
    match call.collation.charset() {
        Charset::Binary => Value::Bytes(Charset::Latin1.encode(text).into()),
        charset => charset.restrict(text).into_owned().into(),
    }
}

fn pattern(call: &Call, flags_position: usize) -> Result<Arc<Pattern>> {
    let letters = call.value(flags_position).as_text().unwrap_or_default();
    let flags =
        Flags::parse(letters, call.collation).ok_or_else(|| wrong_arguments(call.name()))?;
    let source = text(call, 1)?;
    let LastPattern(last) = call.prepared().ok_or_else(|| internal("a pattern has no cache"))?;
    let mut last = last.lock();
    match &*last {
        Some(pattern) if pattern.is_compiled_from(&source, flags) => Ok(pattern.clone()),
        _ => Ok(last.insert(Arc::new(Pattern::compile(&source, flags)?)).clone()),
    }
}

/// The byte offset for a position argument, which may be just past the end.
fn start_offset(call: &Call, subject: &str, position: usize) -> Result<usize> {
    let skipped = usize::try_from(call.int_or(position, 1) - 1);
    let skipped = skipped.map_err(|_| wrong_parameters(call.name()))?;
    let mut offsets = subject.char_indices().map(|(offset, _)| offset).chain([subject.len()]);
    offsets.nth(skipped).ok_or_else(errors::index_out_of_bounds)
}

/// The match that an occurrence argument names.
fn occurrence(
    call: &Call,
    mut matches: impl Iterator<Item = Result<Match>>,
    position: usize,
) -> Result<Option<Match>> {
    for _ in 1..call.int_or(position, 1) {
        if matches.next().transpose()?.is_none() {
            break;
        }
    }
    matches.next().transpose()
}

fn like(call: &Call) -> Result<Value> {
    Ok(pattern(call, 2)?.is_match(&text(call, 0)?).into())
}

fn instr(call: &Call) -> Result<Value> {
    let (pattern, subject) = (pattern(call, 5)?, text(call, 0)?);
    let gives_end = match call.int_or(4, 0) {
        option @ (0 | 1) => option == 1,
        _ => return Err(wrong_arguments("regexp_instr: return_option must be 1 or 0.")),
    };
    // Unlike its relatives, this function hides what precedes the position from the pattern.
    let start = match start_offset(call, &subject, 2) {
        Ok(start) if start < subject.len() => start,
        _ if subject.is_empty() && call.int_or(2, 1) > 0 => 0,
        _ => return Err(errors::index_out_of_bounds()),
    };
    let matches = pattern.matches(&subject[start..], 0, call.host.interrupt());
    let Some(found) = occurrence(call, matches, 3)? else { return Ok(Value::Int(0)) };
    let offset = start + if gives_end { found.range().end } else { found.range().start };
    Ok((subject[..offset].chars().count() + 1).into())
}

fn substr(call: &Call) -> Result<Value> {
    let (pattern, subject) = (pattern(call, 4)?, text(call, 0)?);
    let matches =
        pattern.matches(&subject, start_offset(call, &subject, 2)?, call.host.interrupt());
    let found = occurrence(call, matches, 3)?;
    Ok(found.map_or(Value::Null, |found| result(call, &subject[found.range()])))
}

fn replace(call: &Call) -> Result<Value> {
    let (pattern, subject, template) = (pattern(call, 5)?, text(call, 0)?, call.text(2)?);
    let mut matches =
        pattern.matches(&subject, start_offset(call, &subject, 3)?, call.host.interrupt());
    let (mut replaced, mut copied) = (String::new(), 0);
    let mut next = occurrence(call, &mut matches, 4)?.filter(|_| !subject.is_empty());
    while let Some(found) = next {
        replaced.push_str(&subject[copied..found.range().start]);
        for piece in pattern.expand(template, &found, &subject) {
            let piece = piece?;
            if !call.allows_bytes(replaced.len() + piece.len())? {
                return Ok(Value::Null);
            }
            replaced.push_str(&piece);
        }
        copied = found.range().end;
        next = if call.int_or(4, 0) == 0 { matches.next().transpose()? } else { None };
    }
    replaced.push_str(&subject[copied..]);
    Ok(result(call, &replaced))
}
