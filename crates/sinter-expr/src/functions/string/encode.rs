//! Functions that write bytes and numbers as text, and read them back.

use base64::alphabet::STANDARD;
use base64::engine::{Engine, GeneralPurpose, GeneralPurposeConfig};
use sinter_types::errors::unsupported;
use sinter_types::limits::MAX_DECIMAL_SCALE;
use sinter_types::{
    Charset, Collation, DataType, Decimal, Result, Value, base64_lines, format_fixed,
};

use super::errors;
use crate::coercibility::Coercibility;
use crate::errors::wrong_value_for_function;
use crate::functions::Takes::{Bytes, Collated, Int, Number, Text};
use crate::functions::{Call, Function, MANY, Signature};
use crate::typing::string_type;
use crate::{Expr, Settings, cast};

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::new("format", 2..=3, &[Number, Int, Text], format_type, format)
        .sees_nulls()
        .nullable(),
    Function::new("from_base64", 1..=1, &[Bytes], from_base64_type, from_base64).nullable(),
    Function::rewritten("hex", 1..=1, bind_hex),
    Function::new("to_base64", 1..=1, &[Bytes], to_base64_type, to_base64).ascii().nullable(),
    Function::new("unhex", 1..=1, &[Bytes], unhex_type, unhex).nullable(),
    Function::new("weight_string", 1..=1, &[Collated], weight_string_type, weight_string)
        .nullable(),
];

static CHAR: Function =
    Function::new("char", 1..=MANY, &[Int], char_type, char).wide().sees_nulls().nullable();
static HEX_OF_BYTES: Function =
    Function::new("hex", 1..=1, &[Bytes], hex_type, hex).ascii().nullable();
static HEX_OF_NUMBER: Function =
    Function::new("hex", 1..=1, &[Int], |signature| signature.string(16), hex_of_number)
        .ascii()
        .nullable();

/// Like MySQL, it ignores the spare bits of the last digit.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

fn binary_type(bytes: u64) -> Result<DataType> {
    Ok(string_type(bytes, Collation::Binary))
}

fn bind_hex(operands: Vec<Expr>, settings: &Settings) -> Result<Expr> {
    if let [operand] = &operands[..]
        && operand.is_property()
    {
        return crate::property::bind_by_kind(
            operand.clone(),
            &HEX_OF_NUMBER,
            &HEX_OF_BYTES,
            settings,
        );
    }
    let is_number = operands.iter().any(|operand| operand.data_type.is_numeric());
    if is_number { &HEX_OF_NUMBER } else { &HEX_OF_BYTES }.bind(operands, settings)
}

fn hex_type(signature: &mut Signature) -> Result<DataType> {
    signature.string(signature.length(0) * 2)
}

fn hex(call: &Call) -> Result<Value> {
    let bytes = call.bytes(0)?;
    call.bounded(bytes.len() * 2, || hex::encode_upper(bytes).into())
}

fn hex_of_number(call: &Call) -> Result<Value> {
    call.string(format!("{:X}", call.int(0)? as u64))
}

fn unhex_type(signature: &mut Signature) -> Result<DataType> {
    binary_type(signature.length(0).div_ceil(2))
}

fn unhex(call: &Call) -> Result<Value> {
    let digits = call.bytes(0)?;
    let add_digit = |sum: u8, &digit: &u8| Some(sum << 4 | char::from(digit).to_digit(16)? as u8);
    let bytes = digits.rchunks(2).rev().map(|pair| pair.iter().try_fold(0, add_digit)).collect();
    if let Some(bytes) = bytes {
        return Ok(Value::Bytes(bytes));
    }
    let written = format!("'{}'", String::from_utf8_lossy(digits));
    call.reject(wrong_value_for_function("string", written, call.name()))
}

fn to_base64_type(signature: &mut Signature) -> Result<DataType> {
    let digits = signature.length(0).div_ceil(3) * 4;
    signature.string(digits + digits.saturating_sub(1) / 76)
}

fn to_base64(call: &Call) -> Result<Value> {
    let text = base64_lines(call.bytes(0)?);
    call.bounded(text.len(), || text.into())
}

fn from_base64_type(signature: &mut Signature) -> Result<DataType> {
    binary_type(signature.length(0) * 3 / 4)
}

fn from_base64(call: &Call) -> Result<Value> {
    let mut digits = call.bytes(0)?.to_vec();
    digits.retain(|byte| !matches!(byte, b'\t'..=b'\r' | b' '));
    Ok(BASE64.decode(digits).map_or(Value::Null, Value::Bytes))
}

fn weight_string_type(signature: &mut Signature) -> Result<DataType> {
    binary_type(signature.length(0) * 64)
}

fn weight_string(call: &Call) -> Result<Value> {
    let Value::Text(text) = call.value(0) else { return Ok(call.value(0).clone()) };
    let weights = call.collation.weight_string(text);
    Ok(if call.allows_bytes(weights.len())? { Value::Bytes(weights) } else { Value::Null })
}

pub(crate) fn bind_char(codes: Vec<Expr>, charset: Charset, settings: &Settings) -> Result<Expr> {
    let bytes = CHAR.bind(codes, settings)?;
    if charset == Charset::Binary {
        return Ok(bytes);
    }
    let text = cast::to_string(bytes, None, charset.default_collation());
    Ok(text.with_coercibility(Coercibility::Coercible))
}

fn char_type(signature: &mut Signature) -> Result<DataType> {
    binary_type(signature.arguments.len() as u64 * 4)
}

fn char(call: &Call) -> Result<Value> {
    let codes = call.values.iter().filter_map(|value| value.as_int()).map(|code| code as u32);
    let significant =
        |code: u32| code.to_be_bytes().into_iter().skip((code | 1).leading_zeros() as usize / 8);
    Ok(Value::Bytes(codes.flat_map(significant).collect()))
}

fn format_type(signature: &mut Signature) -> Result<DataType> {
    let length = signature.length(0);
    signature.string(length + length / 3 + u64::from(MAX_DECIMAL_SCALE) + 2)
}

fn format(call: &Call) -> Result<Value> {
    let Some(places) = call.value(1).as_int() else { return Ok(Value::Null) };
    let places = places.clamp(0, MAX_DECIMAL_SCALE.into()) as u8;
    let (thousands, point) = separators(call)?;
    let plain = match call.value(0) {
        Value::Int(integer) => Decimal::from(*integer).with_scale(places).to_string(),
        Value::Decimal(decimal) => decimal.with_scale(places).to_string(),
        Value::Double(double) => {
            let unit = 10_f64.powi(places.into());
            let rounded = (double * unit).round_ties_even() / unit;
            format_fixed(if rounded.is_finite() { rounded } else { *double }, places.into())
        }
        _ => return Ok(Value::Null),
    };
    let (sign, magnitude) = plain.split_at(plain.starts_with('-').into());
    let (integer, fraction) = magnitude.split_once('.').unwrap_or((magnitude, ""));
    let groups: Vec<_> = integer.as_bytes().rchunks(3).rev().collect();
    let point = if fraction.is_empty() { "" } else { point };
    call.joined(
        &[sign.as_bytes(), &groups.join(&thousands), point.as_bytes(), fraction.as_bytes()],
        b"",
    )
}

/// The locale's marks for thousands and for the fraction.
fn separators(call: &Call) -> Result<(u8, &'static str)> {
    match call.value(2).as_text() {
        Some(locale) if locale.eq_ignore_ascii_case("de_DE") => return Ok((b'.', ",")),
        Some(locale) if !locale.eq_ignore_ascii_case("en_US") => {
            return Err(unsupported(format_args!("FORMAT in the locale {locale:.64}")));
        }
        None if call.values.len() > 2 => call.context.warn(errors::unknown_locale("NULL")),
        _ => {}
    }
    Ok((b',', "."))
}
