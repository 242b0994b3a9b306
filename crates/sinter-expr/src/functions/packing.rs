//! Encryption and compression, in the formats that MySQL writes.

use aes::Aes128;
use aes::cipher::{BlockDecrypt, BlockEncrypt, KeyInit};
use miniz_oxide::deflate::{CompressionLevel, compress_to_vec_zlib};
use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;
use sinter_types::{Collation, DataType, Result, Value};

use super::Takes::Bytes;
use super::{Call, Function, Signature, integer};
use crate::errors;
use crate::typing::string_type;

const BLOCK_BYTES: usize = 16;
/// The bits of a compressed value's header that hold its original length.
const LENGTH_MASK: u32 = 0x3FFF_FFFF;

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("aes_encrypt", 2..=3, &[Bytes], encrypted_type, encrypt).nullable(),
    Function::new("aes_decrypt", 2..=3, &[Bytes], decrypted_type, decrypt).nullable(),
    Function::new("compress", 1..=1, &[Bytes], long_bytes, compress).nullable(),
    Function::new("uncompress", 1..=1, &[Bytes], long_bytes, uncompress).nullable(),
    Function::new("uncompressed_length", 1..=1, &[Bytes], integer, |call| {
        Ok(unpacked(call.bytes(0)?).map_or(0, |(length, _)| length).into())
    }),
];

fn encrypted_type(signature: &mut Signature) -> Result<DataType> {
    let length = (signature.length(0) + 1).next_multiple_of(BLOCK_BYTES as u64);
    Ok(string_type(length, Collation::Binary))
}

fn decrypted_type(signature: &mut Signature) -> Result<DataType> {
    Ok(string_type(signature.length(0), Collation::Binary))
}

fn long_bytes(_: &mut Signature) -> Result<DataType> {
    Ok(string_type(u32::MAX.into(), Collation::Binary))
}

/// `block_encryption_mode` is fixed at aes-128-ecb. A longer key is folded onto itself.
fn cipher(call: &Call) -> Result<Aes128> {
    if call.values.len() > 2 {
        call.context.warn(errors::ignored_option("IV"));
    }
    let mut key = [0; BLOCK_BYTES];
    for part in call.bytes(1)?.chunks(BLOCK_BYTES) {
        key.iter_mut().zip(part).for_each(|(folded, byte)| *folded ^= byte);
    }
    Ok(Aes128::new(&key.into()))
}

fn encrypt(call: &Call) -> Result<Value> {
    let (cipher, mut bytes) = (cipher(call)?, call.bytes(0)?.to_vec());
    let padding = BLOCK_BYTES - bytes.len() % BLOCK_BYTES;
    bytes.resize(bytes.len() + padding, padding as u8);
    bytes.chunks_exact_mut(BLOCK_BYTES).for_each(|block| cipher.encrypt_block(block.into()));
    Ok(Value::Bytes(bytes))
}

fn decrypt(call: &Call) -> Result<Value> {
    let (cipher, mut bytes) = (cipher(call)?, call.bytes(0)?.to_vec());
    bytes.chunks_exact_mut(BLOCK_BYTES).for_each(|block| cipher.decrypt_block(block.into()));
    let padding = bytes.last().map_or(0, |byte| usize::from(*byte));
    let is_padded = bytes.len().is_multiple_of(BLOCK_BYTES)
        && (1..=BLOCK_BYTES).contains(&padding)
        && bytes.iter().rev().take(padding).all(|byte| usize::from(*byte) == padding);
    if !is_padded {
        return Ok(Value::Null);
    }
    bytes.truncate(bytes.len() - padding);
    Ok(Value::Bytes(bytes))
}

/// The original length in four bytes, then a zlib stream. Nothing stays nothing.
fn compress(call: &Call) -> Result<Value> {
    let bytes = call.bytes(0)?;
    if bytes.is_empty() {
        return Ok(Value::Bytes(Vec::new()));
    }
    let mut packed = (bytes.len() as u32 & LENGTH_MASK).to_le_bytes().to_vec();
    packed.extend(compress_to_vec_zlib(bytes, CompressionLevel::DefaultLevel as u8));
    // A CHAR column would drop a space at the end.
    if packed.ends_with(b" ") {
        packed.push(b'.');
    }
    Ok(Value::Bytes(packed))
}

fn unpacked(packed: &[u8]) -> Option<(usize, &[u8])> {
    let (header, stream) = packed.split_first_chunk().filter(|(_, stream)| !stream.is_empty())?;
    Some(((u32::from_le_bytes(*header) & LENGTH_MASK) as usize, stream))
}

fn uncompress(call: &Call) -> Result<Value> {
    let (packed, limit) = (call.bytes(0)?, call.context.max_allowed_packet);
    if packed.is_empty() {
        return Ok(Value::Bytes(Vec::new()));
    }
    let (length, stream) = unpacked(packed).unwrap_or_default();
    if length > limit {
        return call.reject(errors::too_big_to_uncompress(limit));
    }
    match decompress_to_vec_zlib_with_limit(stream, length) {
        Ok(bytes) => Ok(Value::Bytes(bytes)),
        Err(_) => call.reject(errors::corrupt_compressed_data()),
    }
}
