//! Internet addresses, as text, as numbers and as bytes.

use std::net::{Ipv4Addr, Ipv6Addr};

use sinter_types::{Result, Value};

use super::Takes::{self, Bytes, Int};
use super::{Call, Function, boolean, bytes, text, unsigned};
use crate::conversion::quoted;
use crate::errors;

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("inet_aton", 1..=1, &[Bytes], unsigned, to_number).nullable(),
    Function::new("inet_ntoa", 1..=1, &[Int], text::<31>, from_number).wide().nullable(),
    Function::new("inet6_aton", 1..=1, &[Bytes], bytes::<16>, to_bytes).nullable(),
    Function::new("inet6_ntoa", 1..=1, &[Takes::String], text::<39>, from_bytes).ascii().nullable(),
    Function::new("is_ipv4", 1..=1, &[Bytes], boolean, |call| {
        Ok(ipv4(call.bytes(0)?).is_some().into())
    }),
    Function::new("is_ipv6", 1..=1, &[Bytes], boolean, |call| {
        Ok(ipv6(call.bytes(0)?).is_some().into())
    }),
    Function::new("is_ipv4_compat", 1..=1, &[Takes::String], boolean, |call| {
        Ok(packed_ipv6(call.value(0))
            .is_some_and(|address| (2..1 << 32).contains(&address.to_bits()))
            .into())
    }),
    Function::new("is_ipv4_mapped", 1..=1, &[Takes::String], boolean, |call| {
        Ok(packed_ipv6(call.value(0)).and_then(|address| address.to_ipv4_mapped()).is_some().into())
    }),
];

fn malformed(call: &Call, kind: &str) -> Result<Value> {
    let quote = if kind == "string" { "'" } else { "" };
    let argument = format!("{quote}{}{quote}", quoted(call.value(0)));
    call.reject(errors::wrong_value_for_function(kind, argument, call.name()))
}

/// Up to four numbers between dots. MySQL allows leading zeros, which the standard parser refuses.
fn octets(text: &[u8]) -> Option<Vec<u8>> {
    let octet = |digits: &[u8]| {
        digits.iter().try_fold(0_u8, |sum, digit| {
            sum.checked_mul(10)?.checked_add(char::from(*digit).to_digit(10)? as u8)
        })
    };
    let octets: Vec<_> = text.splitn(4, |byte| *byte == b'.').map(octet).collect::<Option<_>>()?;
    text.last().is_some_and(u8::is_ascii_digit).then_some(octets)
}

fn ipv4(text: &[u8]) -> Option<Vec<u8>> {
    let is_plain = text.split(|byte| *byte == b'.').all(|digits| (1..=3).contains(&digits.len()));
    octets(text).filter(|octets| is_plain && octets.len() == 4)
}

fn ipv6(text: &[u8]) -> Option<Ipv6Addr> {
    str::from_utf8(text).ok()?.parse().ok()
}

fn packed_ipv6(value: &Value) -> Option<Ipv6Addr> {
    let Value::Bytes(bytes) = value else { return None };
    <[u8; 16]>::try_from(bytes.as_slice()).ok().map(Ipv6Addr::from)
}

/// In a short form such as 127.1, the last number is the last byte.
fn to_number(call: &Call) -> Result<Value> {
    let Some(mut octets) = octets(call.bytes(0)?) else { return malformed(call, "string") };
    let last = octets.pop().unwrap_or(0);
    octets.resize(3, 0);
    Ok(octets.into_iter().chain([last]).fold(0, |sum, octet| sum << 8 | u64::from(octet)).into())
}

fn from_number(call: &Call) -> Result<Value> {
    match u32::try_from(call.int(0)?) {
        Ok(bits) => Ok(Ipv4Addr::from_bits(bits).to_string().into()),
        Err(_) => malformed(call, "integer"),
    }
}

fn to_bytes(call: &Call) -> Result<Value> {
    let text = call.bytes(0)?;
    match ipv4(text).or_else(|| Some(ipv6(text)?.octets().into())) {
        Some(bytes) => Ok(Value::Bytes(bytes)),
        None => malformed(call, "string"),
    }
}

fn from_bytes(call: &Call) -> Result<Value> {
    if let Value::Bytes(bytes) = call.value(0)
        && let Ok(octets) = <[u8; 4]>::try_from(bytes.as_slice())
    {
        return Ok(Ipv4Addr::from(octets).to_string().into());
    }
    match packed_ipv6(call.value(0)) {
        Some(address) if (1 << 16..1 << 32).contains(&address.to_bits()) => {
            Ok(format!("::{}", Ipv4Addr::from_bits(address.to_bits() as u32)).into())
        }
        Some(address) => Ok(abbreviated(address).into()),
        None => malformed(call, "string"),
    }
}

/// Unlike the standard form, MySQL's also leaves out a lone group of zeros.
fn abbreviated(address: Ipv6Addr) -> String {
    let standard = address.to_string();
    let mut groups: Vec<_> = standard.split(':').collect();
    let lone_zero =
        groups.iter().position(|group| *group == "0").filter(|_| !standard.contains("::"));
    let Some(position) = lone_zero else { return standard };
    let after = groups.split_off(position + 1);
    groups.pop();
    format!("{}::{}", groups.join(":"), after.join(":"))
}
