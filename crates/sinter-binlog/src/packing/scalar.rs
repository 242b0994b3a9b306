//! The packed decimals and times that rows and JSON documents share.

use sinter_types::{DateTime, Decimal, Time};

use super::Put;

const DIGITS_PER_GROUP: usize = 9;
/// Of a group of so many digits.
const GROUP_BYTES: [usize; DIGITS_PER_GROUP + 1] = [0, 1, 1, 2, 2, 3, 3, 4, 4, 4];

/// Groups of nine digits, counted from the point. The first bit is set unless the number is
/// negative, in which case all are inverted.
pub fn write_decimal(decimal: &Decimal, precision: u8, scale: u8, out: &mut Vec<u8>) {
    let (start, text) = (out.len(), decimal.with_scale(scale).abs().to_string());
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    let whole_digits = usize::from(precision.saturating_sub(scale));
    let whole = format!("{:0>whole_digits$}", whole.trim_start_matches('0'));
    let groups = whole.as_bytes().rchunks(DIGITS_PER_GROUP).rev();
    for group in groups.chain(fraction.as_bytes().chunks(DIGITS_PER_GROUP)) {
        let number = group.iter().fold(0, |number, digit| number * 10 + u64::from(digit - b'0'));
        out.put_big_endian(number, GROUP_BYTES[group.len()]);
    }
    let inversion = if decimal.is_negative() { u8::MAX } else { 0 };
    for (place, byte) in out[start..].iter_mut().enumerate() {
        *byte ^= inversion ^ if place == 0 { 0x80 } else { 0 };
    }
}

/// Without its sign and its fraction.
pub fn packed_time(time: Time) -> u64 {
    u64::from(time.hour()) << 12 | u64::from(time.minute()) << 6 | u64::from(time.second())
}

/// Without its fraction.
pub fn packed_date_time(moment: DateTime) -> u64 {
    let months = u64::from(moment.year()) * 13 + u64::from(moment.month());
    (months << 5 | u64::from(moment.day())) << 17 | packed_time(moment.time())
}
