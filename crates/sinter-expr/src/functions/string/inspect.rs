//! Functions that measure, search and compare strings.

use std::sync::Arc;

use memchr::memmem;
use sinter_types::{DataType, Result, Value};

use super::{Characters, saturating_count};
use crate::coercibility::{Coercibility, Derivation};
use crate::functions::Takes::{Collated, Double, Int, Number, String};
use crate::functions::definition::Body;
use crate::functions::{Call, Function, MANY, Signature, integer, narrow};
use crate::typing::Numeric;
use crate::{Expr, ExprKind, Settings};

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::new("ascii", 1..=1, &[Collated], narrow::<3>, ascii),
    Function::rewritten("bit_length", 1..=1, |it, settings| bind_size(&BIT_LENGTH, it, settings)),
    measure("char_length", |call| Ok(call.characters(0).count().into())),
    Function::rewritten("field", 2..=MANY, bind_field),
    Function::new("find_in_set", 2..=2, &[Collated], list_position, find_in_set).compares(),
    Function::new("instr", 2..=2, &[Collated, String], narrow::<11>, |call| locate(call, 0, 1)),
    Function::rewritten("length", 1..=1, |it, settings| bind_size(&LENGTH, it, settings)),
    Function::new("locate", 2..=3, &[String, Collated, Int], narrow::<11>, |call| {
        locate(call, 1, 0)
    }),
    Function::new("ord", 1..=1, &[Collated], integer, ord),
    Function::new("strcmp", 2..=2, &[Collated], narrow::<2>, strcmp).compares(),
];

static FIELD_OF_STRINGS: Function =
    Function::new("field", 2..=MANY, &[Collated], narrow::<3>, field).sees_nulls();
static FIELD_OF_EXACT_NUMBERS: Function =
    Function::new("field", 2..=MANY, &[Number], narrow::<3>, field).sees_nulls();
static FIELD_OF_DOUBLES: Function =
    Function::new("field", 2..=MANY, &[Double], narrow::<3>, field).sees_nulls();

static LENGTH: Function = measure("length", |call| Ok(byte_length(call).into()));
static BIT_LENGTH: Function = measure("bit_length", |call| Ok((byte_length(call) * 8).into()));

/// A property is measured as bytes, for it may be no text.
fn bind_size(size: &'static Function, operands: Vec<Expr>, settings: &Settings) -> Result<Expr> {
    let measured = |it: Expr| if it.is_property() { it.into_bytes(settings.collation) } else { it };
    size.bind(operands.into_iter().map(measured).collect(), settings)
}

const fn measure(name: &'static str, body: Body) -> Function {
    Function::new(name, 1..=1, &[Collated], narrow::<10>, body)
}

fn byte_length(call: &Call) -> usize {
    match call.value(0) {
        Value::Text(text) => call.collation.charset().encoded_length(text),
        other => other.as_bytes().map_or(0, <[u8]>::len),
    }
}

/// The bytes of the first character, in its character set.
fn first_character(call: &Call) -> Vec<u8> {
    let first = call.characters(0).split(1).0;
    first.wide.map_or(first.bytes.into(), |text| call.collation.charset().encode(text).into())
}

fn ascii(call: &Call) -> Result<Value> {
    Ok(Value::Int(first_character(call).first().map_or(0, |&byte| byte.into())))
}

fn ord(call: &Call) -> Result<Value> {
    Ok(Value::Int(
        first_character(call).into_iter().fold(0, |sum, byte| sum << 8 | i128::from(byte)),
    ))
}

fn strcmp(call: &Call) -> Result<Value> {
    Ok(Value::Int(call.value(0).compare(call.value(1), call.collation) as i128))
}

fn locate(call: &Call, haystack: usize, needle: usize) -> Result<Value> {
    let (haystack, needle) = (call.value(haystack), call.adapted(needle)?);
    let characters = Characters::of(haystack);
    let start = saturating_count(call.int_or(2, 1));
    if !(1..=characters.count() + 1).contains(&start) {
        return Ok(Value::Int(0));
    }
    let (skipped, rest) = characters.split(start - 1);
    let characters_before = match (haystack, &*needle) {
        (Value::Text(text), Value::Text(needle)) => {
            let rest = &text[skipped.bytes.len()..];
            let found = call.collation.find(rest, needle, call.host.interrupt())?;
            found.map(|offset| rest[..offset].chars().count())
        }
        _ => memmem::find(rest.bytes, needle.as_bytes().unwrap_or_default()),
    };
    Ok(characters_before.map_or(0, |count| start + count).into())
}

/// In a SET column, a member's position is the one that it has in the column's type.
fn list_position(signature: &mut Signature) -> Result<DataType> {
    if let ExprKind::Convert(list) = &signature.argument(1)?.kind
        && let DataType::Set { members, .. } = &list.data_type
    {
        signature.prepare(Arc::clone(members));
    }
    narrow::<3>(signature)
}

fn find_in_set(call: &Call) -> Result<Value> {
    let found = match (call.value(0), call.value(1)) {
        _ if call.bytes(1)?.is_empty() => None,
        (Value::Text(wanted), Value::Text(list)) => {
            let is_wanted = |item: &str| call.collation.equals_unpadded(item, wanted);
            let place = list.split(',').position(is_wanted);
            match call.prepared::<Arc<[_]>>() {
                Some(members) => {
                    place.and(members.iter().map(std::string::String::as_str).position(is_wanted))
                }
                None => place,
            }
        }
        _ => {
            let wanted = call.bytes(0)?;
            call.bytes(1)?.split(|&byte| byte == b',').position(|item| item == wanted)
        }
    };
    Ok(ordinal(found))
}

fn bind_field(mut operands: Vec<Expr>, settings: &Settings) -> Result<Expr> {
    let typed = || operands.iter().filter(|operand| operand.data_type != DataType::Null);
    let is_exact =
        |operand: &Expr| operand.data_type.is_numeric() && operand.numeric() != Numeric::Double;
    let function = if !typed().any(|operand| operand.data_type.is_numeric()) {
        // The first one's collation decides.
        if let Some((first, others)) = operands.split_first_mut() {
            let collation = Derivation::of(first, settings.collation).collation;
            for other in others {
                *other = std::mem::replace(other, Expr::null()).into_string(collation);
                other.coercibility = Coercibility::Ignorable;
            }
        }
        &FIELD_OF_STRINGS
    } else if typed().all(is_exact) {
        &FIELD_OF_EXACT_NUMBERS
    } else {
        &FIELD_OF_DOUBLES
    };
    function.bind(operands, settings)
}

fn field(call: &Call) -> Result<Value> {
    let wanted = call.value(0);
    let is_wanted =
        |value: &Value| !value.is_null() && value.compare(wanted, call.collation).is_eq();
    Ok(ordinal(call.values.iter().skip(1).position(|value| is_wanted(value))))
}

fn ordinal(position: Option<usize>) -> Value {
    position.map_or(0, |position| position + 1).into()
}
