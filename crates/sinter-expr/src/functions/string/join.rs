//! Functions that put strings together.

use sinter_types::{DataType, Result, Value};
use smallvec::SmallVec;

use super::{Characters, UNBOUNDED, saturating_count};
use crate::functions::Takes::{Collated, Int, String};
use crate::functions::{Call, Function, MANY, Signature};

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::new("concat", 1..=MANY, &[Collated], concat_type, concat).nullable(),
    Function::new("concat_ws", 2..=MANY, &[Collated], concat_ws_type, concat_ws)
        .sees_nulls()
        .nullable(),
    Function::new("elt", 2..=MANY, &[Int, Collated], elt_type, elt).sees_nulls().nullable(),
    Function::new(
        "export_set",
        3..=5,
        &[Int, Collated, Collated, Collated, Int],
        export_set_type,
        export_set,
    )
    .nullable(),
    Function::new("lpad", 3..=3, &[Collated, Int, String], pad_type, |call| pad(call, true))
        .nullable(),
    Function::new("make_set", 2..=MANY, &[Int, Collated], make_set_type, make_set)
        .sees_nulls()
        .nullable(),
    Function::new("repeat", 2..=2, &[Collated, Int], repeat_type, repeat).nullable(),
    Function::new("rpad", 3..=3, &[Collated, Int, String], pad_type, |call| pad(call, false))
        .nullable(),
    Function::new("space", 1..=1, &[Int], space_type, space).nullable(),
];

const SET_BITS: usize = 64;

type Parts<'a> = SmallVec<[&'a [u8]; 8]>;

/// The strings from argument `first` on, without the NULLs.
fn parts<'a>(call: &Call<'a>, first: usize) -> Parts<'a> {
    call.values.iter().skip(first).filter_map(|value| value.as_bytes()).collect()
}

fn lengths(signature: &Signature, first: usize) -> impl Iterator<Item = u64> {
    (first..signature.arguments.len()).map(|position| signature.length(position))
}

fn concat_type(signature: &mut Signature) -> Result<DataType> {
    signature.string(lengths(signature, 0).sum())
}

fn concat(call: &Call) -> Result<Value> {
    call.joined(&parts(call, 0), b"")
}

fn concat_ws_type(signature: &mut Signature) -> Result<DataType> {
    separated_type(signature, signature.length(0))
}

fn separated_type(signature: &Signature, separator: u64) -> Result<DataType> {
    signature
        .string(lengths(signature, 1).map(|length| length + separator).sum::<u64>() - separator)
}

fn concat_ws(call: &Call) -> Result<Value> {
    let Some(separator) = call.value(0).as_bytes() else { return Ok(Value::Null) };
    call.joined(&parts(call, 1), separator)
}

fn elt_type(signature: &mut Signature) -> Result<DataType> {
    signature.string(lengths(signature, 1).max().unwrap_or(0))
}

fn elt(call: &Call) -> Result<Value> {
    Ok(match saturating_count(call.int_or(0, 0)) {
        0 => Value::Null,
        position => call.value(position).clone(),
    })
}

fn make_set_type(signature: &mut Signature) -> Result<DataType> {
    separated_type(signature, 1)
}

fn make_set(call: &Call) -> Result<Value> {
    let Some(bits) = call.value(0).as_int() else { return Ok(Value::Null) };
    let chosen = (0..SET_BITS).filter(|bit| bits >> bit & 1 == 1);
    call.joined(&chosen.filter_map(|bit| call.value(bit + 1).as_bytes()).collect::<Parts>(), b",")
}

fn export_set_type(signature: &mut Signature) -> Result<DataType> {
    let separator = if signature.arguments.len() > 3 { signature.length(3) } else { 1 };
    let word = signature.length(1).max(signature.length(2));
    signature.string((word + separator) * SET_BITS as u64 - separator)
}

fn export_set(call: &Call) -> Result<Value> {
    let (bits, on, off) = (call.int(0)?, call.bytes(1)?, call.bytes(2)?);
    let count = usize::try_from(call.int_or(4, -1)).map_or(SET_BITS, |count| count.min(SET_BITS));
    let words: Parts = (0..count).map(|bit| if bits >> bit & 1 == 1 { on } else { off }).collect();
    call.joined(&words, call.value(3).as_bytes().unwrap_or(b","))
}

fn repeat_type(signature: &mut Signature) -> Result<DataType> {
    let known = signature.literal_count(1).map(|times| times.saturating_mul(signature.length(0)));
    signature.string(known.unwrap_or(UNBOUNDED))
}

fn repeat(call: &Call) -> Result<Value> {
    repeated(call, call.bytes(0)?, call.count(1)?)
}

fn space_type(signature: &mut Signature) -> Result<DataType> {
    signature.string(signature.literal_count(0).unwrap_or(UNBOUNDED))
}

fn space(call: &Call) -> Result<Value> {
    repeated(call, b" ", call.count(0)?)
}

fn repeated(call: &Call, part: &[u8], times: usize) -> Result<Value> {
    let times = if part.is_empty() { 0 } else { times };
    call.bounded(part.len().saturating_mul(times), || part.repeat(times))
}

fn pad_type(signature: &mut Signature) -> Result<DataType> {
    signature.string(signature.literal_count(1).unwrap_or(UNBOUNDED))
}

fn pad(call: &Call, on_left: bool) -> Result<Value> {
    if call.int(1)? < 0 {
        return Ok(Value::Null);
    }
    let (subject, wanted, padding) = (call.characters(0), call.count(1)?, call.adapted(2)?);
    let padding = Characters::of(&padding);
    let missing = wanted.saturating_sub(subject.count());
    if missing == 0 {
        return call.string(subject.split(wanted).0.bytes);
    }
    let Some(times) = missing.checked_div(padding.count()) else { return call.string("") };
    let partial = padding.split(missing % padding.count()).0.bytes;
    let whole = padding.bytes.len().saturating_mul(times);
    call.bounded(whole.saturating_add(partial.len() + subject.bytes.len()), || {
        let whole = padding.bytes.repeat(times);
        let subject = subject.bytes;
        if on_left { [&whole, partial, subject] } else { [subject, &whole, partial] }.concat()
    })
}
