//! The fields that payloads are made of.
//!
//! Integers are little-endian. A *length-encoded* integer is one byte if it is below 251, and
//! otherwise a marker followed by 2, 3 or 8 bytes. A *counted* string starts with such a length.

use sinter_types::{Charset, Result};

use crate::errors;

const LONGEST_IN_ONE_BYTE: u8 = 250;
const TWO_BYTES_FOLLOW: u8 = 0xFC;
const THREE_BYTES_FOLLOW: u8 = 0xFD;
const EIGHT_BYTES_FOLLOW: u8 = 0xFE;

/// Reads a payload from the front. One that ends too soon is a malformed packet.
pub struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    pub fn new(payload: &'a [u8]) -> Self {
        Self(payload)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn rest(self) -> &'a [u8] {
        self.0
    }

    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(errors::malformed_packet)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (array, rest) = self.0.split_first_chunk().ok_or_else(errors::malformed_packet)?;
        self.0 = rest;
        Ok(*array)
    }

    pub fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn u16(&mut self) -> Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    /// An unsigned integer of up to eight bytes.
    pub fn unsigned(&mut self, width: usize) -> Result<u64> {
        Ok(self.bytes(width)?.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte)))
    }

    pub fn counted(&mut self) -> Result<&'a [u8]> {
        let length = match self.u8()? {
            short @ ..=LONGEST_IN_ONE_BYTE => short.into(),
            TWO_BYTES_FOLLOW => self.unsigned(2)?,
            THREE_BYTES_FOLLOW => self.unsigned(3)?,
            EIGHT_BYTES_FOLLOW => self.unsigned(8)?,
            _ => return Err(errors::malformed_packet()),
        };
        self.bytes(usize::try_from(length).unwrap_or(usize::MAX))
    }

    /// A string whose length is always one byte.
    pub fn short_counted(&mut self) -> Result<&'a [u8]> {
        let length = self.u8()?;
        self.bytes(length.into())
    }

    pub fn nul_terminated(&mut self) -> Result<&'a [u8]> {
        let length = self.0.iter().position(|&byte| byte == 0).unwrap_or(self.0.len());
        let string = self.bytes(length)?;
        self.u8()?;
        Ok(string)
    }
}

/// The name of a user, a database or a column.
pub fn decode_name(bytes: &[u8], charset: Charset) -> Result<String> {
    let name = charset.decode(bytes);
    Ok(name.map_err(|_| errors::invalid_string(charset.name(), bytes.escape_ascii()))?.into_owned())
}

/// Appends fields to a payload.
pub trait Put {
    fn put_u16(&mut self, integer: u16);
    fn put_u32(&mut self, integer: u32);
    fn put_length_encoded(&mut self, integer: u64);
    fn put_counted(&mut self, string: &[u8]);
    /// A counted string that `write` appends in place, so that it needs no buffer of its own.
    fn put_counted_with(&mut self, write: impl FnOnce(&mut Self));
    fn put_nul_terminated(&mut self, string: &[u8]);
}

impl Put for Vec<u8> {
    fn put_u16(&mut self, integer: u16) {
        self.extend_from_slice(&integer.to_le_bytes());
    }

    fn put_u32(&mut self, integer: u32) {
        self.extend_from_slice(&integer.to_le_bytes());
    }

    fn put_length_encoded(&mut self, integer: u64) {
        match integer.to_le_bytes() {
            [short @ ..=LONGEST_IN_ONE_BYTE, 0, 0, 0, 0, 0, 0, 0] => self.push(short),
            [low, high, 0, 0, 0, 0, 0, 0] => self.extend([TWO_BYTES_FOLLOW, low, high]),
            [low, middle, high, 0, 0, 0, 0, 0] => {
                self.extend([THREE_BYTES_FOLLOW, low, middle, high]);
            }
            all => {
                self.push(EIGHT_BYTES_FOLLOW);
                self.extend(all);
            }
        }
    }

    fn put_counted(&mut self, string: &[u8]) {
        self.put_length_encoded(string.len() as u64);
        self.extend_from_slice(string);
    }

    fn put_counted_with(&mut self, write: impl FnOnce(&mut Self)) {
        let start = self.len();
        self.push(0);
        write(self);
        let end = self.len();
        let length = end - start - 1;
        if length <= LONGEST_IN_ONE_BYTE.into() {
            self[start] = length as u8;
        } else {
            // The byte that was set aside is too small: move a longer length in front instead.
            self.put_length_encoded(length as u64);
            let length_bytes = self.len() - end;
            self.remove(start);
            self[start..].rotate_right(length_bytes);
        }
    }

    fn put_nul_terminated(&mut self, string: &[u8]) {
        self.extend_from_slice(string);
        self.push(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counted_strings_take_the_shortest_length() {
        let cases: [(usize, &[u8]); 6] = [
            (0, &[0]),
            (250, &[250]),
            (251, &[0xFC, 251, 0]),
            (0xFFFF, &[0xFC, 0xFF, 0xFF]),
            (0x1_0000, &[0xFD, 0, 0, 1]),
            (0x100_0000, &[0xFE, 0, 0, 0, 1, 0, 0, 0, 0]),
        ];
        for (length, prefix) in cases {
            let string = &b"abc".repeat(length / 3 + 1)[..length];
            let expected = [b"before", prefix, string].concat();
            let (mut copied, mut in_place) = (b"before".to_vec(), b"before".to_vec());
            copied.put_counted(string);
            in_place.put_counted_with(|out| out.extend_from_slice(string));
            assert!(copied == expected && in_place == expected, "length {length}");
            assert!(Fields::new(&expected[6..]).counted().unwrap() == string, "length {length}");
        }
    }
}
