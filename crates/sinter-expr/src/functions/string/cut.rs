//! Functions that take a part of a string.

use memchr::memmem;
use sinter_sql::ast::TrimSide;
use sinter_types::{DataType, Result, Value};

use super::{as_long_as_first, saturating_count};
use crate::functions::Takes::{Collated, Int, String};
use crate::functions::definition::Body;
use crate::functions::{Call, Function, Signature};
use crate::{Expr, Settings};

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::new("left", 2..=2, &[Collated, Int], end_type, left).nullable(),
    Function::rewritten("ltrim", 1..=1, |operands, settings| TRIM_LEADING.bind(operands, settings)),
    Function::new("right", 2..=2, &[Collated, Int], end_type, right).nullable(),
    Function::rewritten("rtrim", 1..=1, |operands, settings| {
        TRIM_TRAILING.bind(operands, settings)
    }),
    Function::new("substr", 2..=3, &[Collated, Int], substring_type, substring).nullable(),
    Function::new(
        "substring_index",
        3..=3,
        &[Collated, String, Int],
        as_long_as_first,
        substring_index,
    )
    .nullable(),
];

static TRIM_BOTH: Function = trim_named("trim", |call| trim(call, TrimSide::Both));
static TRIM_LEADING: Function = trim_named("ltrim", |call| trim(call, TrimSide::Leading));
static TRIM_TRAILING: Function = trim_named("rtrim", |call| trim(call, TrimSide::Trailing));

const fn trim_named(name: &'static str, body: Body) -> Function {
    Function::new(name, 1..=2, &[Collated, String], as_long_as_first, body).nullable()
}

/// `operands` are what to remove, if that was written, and then the string.
pub(crate) fn bind_trim(
    side: TrimSide,
    mut operands: Vec<Expr>,
    settings: &Settings,
) -> Result<Expr> {
    operands.reverse();
    match side {
        TrimSide::Both => &TRIM_BOTH,
        TrimSide::Leading => &TRIM_LEADING,
        TrimSide::Trailing => &TRIM_TRAILING,
    }
    .bind(operands, settings)
}

fn trim(call: &Call, side: TrimSide) -> Result<Value> {
    let (mut rest, unwanted) = (call.bytes(0)?, call.adapted(1)?);
    let unwanted = unwanted.as_bytes().unwrap_or(b" ");
    if unwanted.is_empty() {
        return call.string(rest);
    }
    while let Some(shorter) = rest.strip_prefix(unwanted).filter(|_| side != TrimSide::Trailing) {
        rest = shorter;
    }
    while let Some(shorter) = rest.strip_suffix(unwanted).filter(|_| side != TrimSide::Leading) {
        rest = shorter;
    }
    call.string(rest)
}

fn end_type(signature: &mut Signature) -> Result<DataType> {
    signature.string(signature.length(0).min(signature.literal_count(1).unwrap_or(u64::MAX)))
}

fn left(call: &Call) -> Result<Value> {
    call.string(call.characters(0).split(call.count(1)?).0.bytes)
}

fn right(call: &Call) -> Result<Value> {
    let subject = call.characters(0);
    call.string(subject.split(subject.count().saturating_sub(call.count(1)?)).1.bytes)
}

fn substring_type(signature: &mut Signature) -> Result<DataType> {
    let length = i128::from(signature.length(0));
    let available = match signature.literal(1).and_then(Value::as_int) {
        Some(from_end @ ..=-1) => length.min(-from_end),
        Some(start @ 1..) => length - (start - 1),
        _ => length,
    };
    let available = saturating_count(available) as u64;
    signature.string(available.min(signature.literal_count(2).unwrap_or(u64::MAX)))
}

fn substring(call: &Call) -> Result<Value> {
    let subject = call.characters(0);
    let skipped = match call.int(1)? {
        from_end @ ..0 => subject.count() as i128 + from_end,
        start => start - 1,
    };
    let Ok(skipped) = usize::try_from(skipped) else { return call.string("") };
    let length = saturating_count(call.int_or(2, i128::MAX));
    call.string(subject.split(skipped).1.split(length).0.bytes)
}

fn substring_index(call: &Call) -> Result<Value> {
    let (subject, delimiter, count) = (call.bytes(0)?, call.adapted(1)?, call.int(2)?);
    let delimiter = delimiter.as_bytes().unwrap_or_default();
    if count == 0 || delimiter.is_empty() {
        return call.string("");
    }
    let skipped = saturating_count(count.abs() - 1);
    let forwards = || memmem::find_iter(subject, delimiter);
    if count > 0 {
        return call.string(&subject[..forwards().nth(skipped).unwrap_or(subject.len())]);
    }
    // Where delimiters overlap the direction matters, and MySQL scans Unicode only forwards.
    let found = if call.collation.charset().is_unicode() {
        let before = forwards().count().checked_sub(skipped.saturating_add(1));
        before.and_then(|before| forwards().nth(before))
    } else {
        memmem::rfind_iter(subject, delimiter).nth(skipped)
    };
    call.string(&subject[found.map_or(0, |offset| offset + delimiter.len())..])
}
