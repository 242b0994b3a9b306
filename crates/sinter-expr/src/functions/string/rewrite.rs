//! Functions that make a changed copy of a string.

use memchr::memmem;
use sinter_types::{Collation, DataType, Result, Value};

use super::as_long_as_first;
use crate::functions::Takes::{Collated, Int};
use crate::functions::definition::Body;
use crate::functions::{Call, Function, Signature, Takes};

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::new("insert", 4..=4, &[Collated, Int, Int, Takes::String], insert_type, insert)
        .nullable(),
    same_length("lower", lower),
    Function::new("quote", 1..=1, &[Collated], quote_type, quote).sees_nulls().nullable(),
    Function::new("replace", 3..=3, &[Collated, Takes::String], replace_type, replace).nullable(),
    same_length("reverse", reverse),
    Function::new("soundex", 1..=1, &[Collated], soundex_type, soundex).nullable(),
    same_length("upper", upper),
];

const SOUNDEX_LENGTH: usize = 4;

const fn same_length(name: &'static str, body: Body) -> Function {
    Function::new(name, 1..=1, &[Collated], as_long_as_first, body).nullable()
}

fn lower(call: &Call) -> Result<Value> {
    Ok(change_case(call, Collation::to_lower))
}

fn upper(call: &Call) -> Result<Value> {
    Ok(change_case(call, Collation::to_upper))
}

fn change_case(call: &Call, change: fn(Collation, &str) -> String) -> Value {
    match call.value(0) {
        Value::Text(text) => change(call.collation, text).into(),
        bytes => bytes.clone(),
    }
}

fn reverse(call: &Call) -> Result<Value> {
    Ok(match call.value(0) {
        Value::Text(text) => Value::Text(text.chars().rev().collect()),
        _ => Value::Bytes(call.bytes(0)?.iter().rev().copied().collect()),
    })
}

fn insert_type(signature: &mut Signature) -> Result<DataType> {
    signature.string(signature.length(0) + signature.length(3))
}

fn insert(call: &Call) -> Result<Value> {
    let (subject, start, new) = (call.characters(0), call.count(1)?, call.adapted(3)?);
    // MySQL lets a string grow at its end only if it has more bytes than characters.
    let grows = call.collation.charset().is_unicode() && subject.wide.is_some();
    if !(1..=subject.count() + usize::from(grows)).contains(&start) {
        return call.string(subject.bytes);
    }
    let (head, rest) = subject.split(start - 1);
    let tail = rest.split(call.int(2)?.try_into().unwrap_or(usize::MAX)).1;
    call.joined(&[head.bytes, tail.bytes], new.as_bytes().unwrap_or_default())
}

fn replace_type(signature: &mut Signature) -> Result<DataType> {
    signature
        .string(signature.length(0).saturating_mul(signature.length(2).saturating_sub(1).max(1)))
}

fn replace(call: &Call) -> Result<Value> {
    let (subject, old, new) = (call.bytes(0)?, call.adapted(1)?, call.adapted(2)?);
    let [old, new] = [&old, &new].map(|value| value.as_bytes().unwrap_or_default());
    if old.is_empty() {
        return call.string(subject);
    }
    let finder = memmem::Finder::new(old);
    let count = finder.find_iter(subject).count();
    let length =
        (subject.len() - count * old.len()).saturating_add(count.saturating_mul(new.len()));
    call.bounded(length, || {
        let (mut replaced, mut copied) = (Vec::with_capacity(length), 0);
        for offset in finder.find_iter(subject) {
            replaced.extend_from_slice(&subject[copied..offset]);
            replaced.extend_from_slice(new);
            copied = offset + old.len();
        }
        replaced.extend_from_slice(&subject[copied..]);
        replaced
    })
}

fn quote_type(signature: &mut Signature) -> Result<DataType> {
    if signature.collation == Collation::Binary {
        signature.collation = signature.settings.collation;
    }
    signature.string((signature.length(0) * 2 + 2).max("NULL".len() as u64))
}

fn quote(call: &Call) -> Result<Value> {
    let subject = call.adapted(0)?;
    let Some(subject) = subject.as_bytes() else { return call.string("NULL") };
    let mut quoted = vec![b'\''];
    for &byte in subject {
        match byte {
            0 => quoted.extend(b"\\0"),
            0x1A => quoted.extend(b"\\Z"),
            b'\'' | b'\\' => quoted.extend([b'\\', byte]),
            _ => quoted.push(byte),
        }
    }
    quoted.push(b'\'');
    call.bounded(quoted.len(), || quoted)
}

fn soundex_type(signature: &mut Signature) -> Result<DataType> {
    signature.string(signature.length(0).max(SOUNDEX_LENGTH as u64))
}

/// The original Soundex, which drops vowels before it drops repeats, at any length.
fn soundex(call: &Call) -> Result<Value> {
    let digit = |letter: char| {
        let index = (letter as usize).checked_sub('A' as usize)?;
        b"01230120022455012623010202".get(index).copied().filter(|&digit| digit != b'0')
    };
    let is_text = call.collation != Collation::Binary;
    let text = String::from_utf8_lossy(call.bytes(0)?).to_ascii_uppercase();
    let mut letters = text.chars().filter(|&c| c.is_ascii_alphabetic() || is_text && c >= 'À');
    let Some(first) = letters.next() else { return call.string("") };
    let mut digits: Vec<_> = [first].into_iter().chain(letters).filter_map(digit).collect();
    digits.dedup();
    let digits = digits.into_iter().skip(digit(first).is_some().into()).map(char::from);
    call.string(format!(
        "{:0<SOUNDEX_LENGTH$}",
        String::from_iter([first].into_iter().chain(digits))
    ))
}
