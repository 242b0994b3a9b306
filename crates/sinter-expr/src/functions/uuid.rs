//! UUIDs, as text and as 16 bytes.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use sinter_types::{Collation, DataType, DateTime, MICROSECONDS_PER_SECOND, Result, Value};
use uuid::Uuid;

use super::Takes::{Bytes, Int};
use super::{Call, Function, Signature, boolean, bytes, text, unsigned};
use crate::conversion::quoted;
use crate::errors;

/// Random, with the multicast bit that marks a node id as no network card's.
static NODE: LazyLock<[u8; 6]> = LazyLock::new(|| {
    let mut node: [u8; 6] = rand::random();
    node[0] |= 1;
    node
});

/// Counts on from the second of its first use, which stands above the low 24 bits.
static SHORT: LazyLock<AtomicU64> = LazyLock::new(|| {
    let seconds = DateTime::now_utc().unix_microseconds() / MICROSECONDS_PER_SECOND;
    AtomicU64::new(SERVER_ID << 56 | (seconds as u64) << 24)
});
const SERVER_ID: u64 = 1;

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("uuid", 0..=0, &[], generated_type, |_| {
        Ok(Uuid::now_v1(&NODE).to_string().into())
    })
    .nullable()
    .volatile(),
    // The library orders the ids of one process, also within a millisecond or if the clock goes back.
    Function::new("uuid_v7", 0..=0, &[], bytes::<16>, |_| Ok(Value::Bytes(Uuid::now_v7().into())))
        .volatile(),
    Function::new("uuid_short", 0..=0, &[], unsigned, |_| {
        Ok(SHORT.fetch_add(1, Ordering::Relaxed).into())
    })
    .volatile(),
    Function::new("is_uuid", 1..=1, &[Bytes], boolean, |call| Ok(parse(call)?.is_some().into()))
        .nullable(),
    Function::new("uuid_to_bin", 1..=2, &[Bytes, Int], bytes::<16>, to_binary)
        .sees_nulls()
        .nullable(),
    Function::new("bin_to_uuid", 1..=2, &[Bytes, Int], text::<36>, to_text)
        .ascii()
        .sees_nulls()
        .nullable(),
];

fn generated_type(_: &mut Signature) -> Result<DataType> {
    Ok(DataType::varchar(36, Collation::Utf8mb3GeneralCi))
}

fn parse(call: &Call) -> Result<Option<Uuid>> {
    let text = call.bytes(0)?;
    Ok(Uuid::try_parse_ascii(text).ok().filter(|_| !text.starts_with(b"urn:")))
}

fn malformed(call: &Call) -> sinter_types::Error {
    errors::wrong_value_for_function("string", quoted(call.value(0)), call.name())
}

/// A second argument puts the slow fields of the time first, so that new ids sort last.
fn to_binary(call: &Call) -> Result<Value> {
    if call.value(0).is_null() {
        return Ok(Value::Null);
    }
    let mut bytes = parse(call)?.ok_or_else(|| malformed(call))?.into_bytes();
    if call.int_or(1, 0) != 0 {
        bytes[..8].rotate_left(4);
        bytes[..4].rotate_left(2);
    }
    Ok(Value::Bytes(bytes.into()))
}

fn to_text(call: &Call) -> Result<Value> {
    let Some(bytes) = call.value(0).as_bytes() else { return Ok(Value::Null) };
    let mut bytes: [u8; 16] = bytes.try_into().map_err(|_| malformed(call))?;
    if call.int_or(1, 0) != 0 {
        bytes[..4].rotate_right(2);
        bytes[..8].rotate_right(4);
    }
    Ok(Uuid::from_bytes(bytes).to_string().into())
}
