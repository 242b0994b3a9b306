//! The two stored forms of a value, and the pieces that they share. Both forms are frozen.
//!
//! A date and time is 5 big-endian bytes: year * 13 + month (17 bits), day (5), hour (5),
//! minute (6), second (6), and a bit that says whether 3 bytes of microseconds follow.
//! A time is its microseconds plus 2^47, in 6 big-endian bytes. Both sort as their values do.

pub mod codec;
pub mod key;
#[cfg(test)]
mod tests;

use crate::value::ANY_INTEGER;
use crate::{DateTime, Error, Result, Time, Value, errors};

const TIME_BYTES: usize = 6;
const TIME_BIAS: i64 = 1 << 47;

fn damaged() -> Error {
    errors::internal("a stored value is damaged")
}

/// Consumes stored bytes, which may have been inverted.
struct Reader<'a, 'b> {
    input: &'a mut &'b [u8],
    /// 0xFF if the bytes are inverted, otherwise 0.
    mask: u8,
}

impl<'a, 'b> Reader<'a, 'b> {
    fn new(input: &'a mut &'b [u8], inverted: bool) -> Self {
        Self { input, mask: if inverted { 0xFF } else { 0 } }
    }

    /// The next bytes as they are stored.
    #[inline]
    fn raw(&mut self, length: usize) -> Result<&'b [u8]> {
        self.input.split_off(..length).ok_or_else(damaged)
    }

    #[inline]
    fn byte(&mut self) -> Result<u8> {
        self.input.split_off_first().map(|byte| byte ^ self.mask).ok_or_else(damaged)
    }

    /// The low `length` bytes of an integer, whose other bits are all set if it is `negative`.
    #[inline]
    fn integer(&mut self, length: usize, negative: bool) -> Result<i128> {
        let bytes = self.raw(length)?.iter().map(|byte| i128::from(byte ^ self.mask));
        Ok(bytes.fold(-i128::from(negative), |sum, byte| sum << 8 | byte))
    }

    fn date_time(&mut self) -> Result<DateTime> {
        let packed = self.integer(5, false)? as u64;
        let microsecond = if packed & 1 == 1 { self.integer(3, false)? as u32 } else { 0 };
        let field = |shift: u32, bits: u32| (packed >> shift & ((1 << bits) - 1)) as u8;
        let (year, month) = (((packed >> 23) / 13) as u16, ((packed >> 23) % 13) as u8);
        DateTime::new(
            year,
            month,
            field(18, 5),
            field(13, 5),
            field(7, 6),
            field(1, 6),
            microsecond,
        )
        .ok_or_else(damaged)
    }

    fn time(&mut self) -> Result<Time> {
        Time::from_microseconds(self.integer(TIME_BYTES, false)? as i64 - TIME_BIAS)
            .ok_or_else(damaged)
    }

    fn bits(&mut self) -> Result<u64> {
        Ok(self.integer(8, false)? as u64)
    }
}

fn sql_integer(integer: i128) -> Result<Value> {
    ANY_INTEGER.contains(&integer).then_some(Value::Int(integer)).ok_or_else(damaged)
}

fn finite(bits: u64) -> Result<f64> {
    Some(f64::from_bits(bits)).filter(|double| double.is_finite()).ok_or_else(damaged)
}

/// The bytes that an integer needs beside its sign: none for 0 and -1.
#[inline]
fn significant_bytes(integer: i128) -> usize {
    let magnitude = if integer < 0 { !integer } else { integer };
    size_of::<i128>() - magnitude.leading_zeros() as usize / 8
}

#[inline]
fn write_low_bytes(integer: i128, length: usize, out: &mut Vec<u8>) {
    out.extend_from_slice(&integer.to_be_bytes()[size_of::<i128>() - length..]);
}

fn write_date_time(moment: DateTime, out: &mut Vec<u8>) {
    let has_fraction = moment.microsecond() != 0;
    let fields = [
        (moment.day(), 5),
        (moment.hour(), 5),
        (moment.minute(), 6),
        (moment.second(), 6),
        (u8::from(has_fraction), 1),
    ];
    let months = u64::from(moment.year()) * 13 + u64::from(moment.month());
    let packed = fields.iter().fold(months, |sum, (field, bits)| sum << bits | u64::from(*field));
    write_low_bytes(packed.into(), 5, out);
    if has_fraction {
        write_low_bytes(moment.microsecond().into(), 3, out);
    }
}

fn write_time(time: Time, out: &mut Vec<u8>) {
    write_low_bytes((time.total_microseconds() + TIME_BIAS).into(), TIME_BYTES, out);
}
