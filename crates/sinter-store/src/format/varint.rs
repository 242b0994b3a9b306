//! Unsigned integers in seven-bit groups, lowest first, and byte strings that such a length precedes.

use sinter_types::Result;

use crate::errors;

const MORE: u8 = 0x80;

pub fn write(mut number: u64, out: &mut Vec<u8>) {
    while number >= u64::from(MORE) {
        out.push(number as u8 | MORE);
        number >>= 7;
    }
    out.push(number as u8);
}

#[inline]
pub fn read(input: &mut &[u8]) -> Result<u64> {
    let mut number = 0;
    for shift in (0..u64::BITS).step_by(7) {
        let Some(&byte) = input.split_off_first() else { break };
        number |= u64::from(byte & !MORE) << shift;
        if byte < MORE {
            return Ok(number);
        }
    }
    Err(errors::damaged("number"))
}

pub fn write_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    write(bytes.len() as u64, out);
    out.extend_from_slice(bytes);
}

pub fn read_bytes<'a>(input: &mut &'a [u8]) -> Result<&'a [u8]> {
    let length = usize::try_from(read(input)?).ok();
    length.and_then(|length| input.split_off(..length)).ok_or_else(|| errors::damaged("length"))
}
