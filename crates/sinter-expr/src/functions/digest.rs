//! Checksums, hashes and random bytes.

use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha224, Sha256, Sha384, Sha512};
use sinter_types::{DataType, Result, Value};

use super::Takes::{Bytes, Int};
use super::{Call, Function, Signature, bytes, text};
use crate::errors;
use crate::typing::bigint;

const MAX_RANDOM_BYTES: u32 = 1024;

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("crc32", 1..=1, &[Bytes], |_| Ok(bigint(10, true)), checksum),
    Function::new("md5", 1..=1, &[Bytes], text::<32>, digest::<Md5>).ascii().nullable(),
    Function::new("sha", 1..=1, &[Bytes], text::<40>, digest::<Sha1>).ascii().nullable(),
    Function::new("sha2", 2..=2, &[Bytes, Int], sha2_type, sha2).ascii().nullable(),
    Function::new("random_bytes", 1..=1, &[Int], bytes::<MAX_RANDOM_BYTES>, random_bytes)
        .nullable()
        .volatile(),
];

fn checksum(call: &Call) -> Result<Value> {
    Ok(u64::from(crc32fast::hash(call.bytes(0)?)).into())
}

fn digest<Algorithm: Digest>(call: &Call) -> Result<Value> {
    Ok(hex::encode(Algorithm::digest(call.bytes(0)?)).into())
}

fn sha2_type(signature: &mut Signature) -> Result<DataType> {
    match signature.literal(1).map(Value::as_int) {
        Some(Some(224)) => text::<56>(signature),
        Some(Some(384)) => text::<96>(signature),
        Some(Some(512)) | None => text::<128>(signature),
        Some(_) => text::<64>(signature),
    }
}

fn sha2(call: &Call) -> Result<Value> {
    match call.int(1)? {
        224 => digest::<Sha224>(call),
        0 | 256 => digest::<Sha256>(call),
        384 => digest::<Sha384>(call),
        512 => digest::<Sha512>(call),
        _ => {
            call.context.warn(errors::wrong_parameters("sha2"));
            Ok(Value::Null)
        }
    }
}

fn random_bytes(call: &Call) -> Result<Value> {
    let length = call.int(0)?;
    if !(1..=MAX_RANDOM_BYTES.into()).contains(&length) {
        return Err(errors::out_of_range("length", "random_bytes"));
    }
    Ok(Value::Bytes(rand::random_iter().take(length as usize).collect()))
}
