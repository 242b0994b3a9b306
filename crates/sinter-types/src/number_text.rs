//! Finding the number at the start of a string.

use crate::value::ANY_INTEGER;
use crate::{Decimal, Rounding};

/// The number that a string starts with, after any spaces. It is 0 if there is none.
pub(crate) struct Prefix<T> {
    pub number: T,
    pub has_digits: bool,
    /// More than spaces follows the number.
    pub has_garbage: bool,
    /// The number is too large for `T`, and was replaced by the nearest that fits.
    pub overflows: bool,
}

impl<T> Prefix<T> {
    pub fn is_clean(&self) -> bool {
        self.has_digits && !self.has_garbage && !self.overflows
    }

    fn new(number: T, has_digits: bool, rest: &[u8], overflows: bool) -> Self {
        Self { number, has_digits, has_garbage: !rest.iter().all(is_space), overflows }
    }
}

impl Prefix<i128> {
    /// Reads no fraction and no exponent.
    pub fn integer(mut text: &[u8]) -> Self {
        take_while(&mut text, is_blank);
        let sign = if take_sign(&mut text) { -1 } else { 1 };
        let digits = take_digits(&mut text);
        let number = sign * digits_value(digits);
        let nearest = number.clamp(*ANY_INTEGER.start(), *ANY_INTEGER.end());
        Self::new(nearest, !digits.is_empty(), text, nearest != number)
    }

    /// Reads a decimal and rounds it. An exponent may lack its digits.
    pub fn rounded(mut text: &[u8]) -> Self {
        take_while(&mut text, is_blank);
        let Some(number) = NumberText::scan(text) else {
            return Self::new(0, false, text, false);
        };
        let decimal = number.to_decimal().unwrap_or_else(|| Decimal::extreme(number.negative));
        let rest = match number.rest {
            [b'e' | b'E', b'+' | b'-', rest @ ..] | [b'e' | b'E', rest @ ..] | rest => rest,
        };
        Self::new(decimal.to_integer(Rounding::HalfAwayFromZero), true, rest, false)
    }
}

impl Prefix<Decimal> {
    pub fn decimal(mut text: &[u8]) -> Self {
        take_while(&mut text, is_space);
        let Some(number) = NumberText::scan(text) else {
            return Self::new(Decimal::ZERO, false, text, false);
        };
        match number.to_decimal() {
            Some(decimal) => Self::new(decimal, true, number.rest, false),
            None => Self::new(Decimal::extreme(number.negative), true, number.rest, true),
        }
    }
}

impl Prefix<f64> {
    pub fn double(mut text: &[u8]) -> Self {
        take_while(&mut text, is_space);
        let Some(NumberText { rest, .. }) = NumberText::scan(text) else {
            return Self::new(0.0, false, text, false);
        };
        let number = str::from_utf8(&text[..text.len() - rest.len()]).unwrap_or_default();
        let double: f64 = number.parse().unwrap_or_default();
        Self::new(double.clamp(f64::MIN, f64::MAX), true, rest, double.is_infinite())
    }
}

/// The pieces of `[sign] digits [. digits] [e [sign] digits]`, with at least one digit.
pub(crate) struct NumberText<'a> {
    negative: bool,
    integer: &'a [u8],
    fraction: &'a [u8],
    exponent: i32,
    /// What follows the number.
    pub rest: &'a [u8],
}

impl<'a> NumberText<'a> {
    pub fn scan(text: &'a [u8]) -> Option<Self> {
        let mut rest = text;
        let negative = take_sign(&mut rest);
        let integer = take_digits(&mut rest);
        let fraction = if take_byte(&mut rest, b'.') { take_digits(&mut rest) } else { &[] };
        if integer.is_empty() && fraction.is_empty() {
            return None;
        }
        let exponent = take_exponent(&mut rest).unwrap_or(0);
        Some(Self { negative, integer, fraction, exponent, rest })
    }

    /// `None` if the number is too large.
    pub fn to_decimal(&self) -> Option<Decimal> {
        let digits = self.integer.iter().chain(self.fraction).copied();
        let point = self.integer.len() as i64 + i64::from(self.exponent);
        Decimal::from_digits(self.negative, digits, point)
    }
}

fn take_exponent(text: &mut &[u8]) -> Option<i32> {
    let [b'e' | b'E', rest @ ..] = *text else { return None };
    let mut rest = rest;
    let negative = take_sign(&mut rest);
    let digits = take_digits(&mut rest);
    if digits.is_empty() {
        return None;
    }
    *text = rest;
    let magnitude = i32::try_from(digits_value(digits)).unwrap_or(i32::MAX);
    Some(if negative { -magnitude } else { magnitude })
}

fn is_blank(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

pub(crate) fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

pub(crate) fn take_byte(text: &mut &[u8], wanted: u8) -> bool {
    text.first() == Some(&wanted) && text.split_off_first().is_some()
}

/// Returns whether the sign is a minus.
pub(crate) fn take_sign(text: &mut &[u8]) -> bool {
    !take_byte(text, b'+') && take_byte(text, b'-')
}

pub(crate) fn take_while<'a>(text: &mut &'a [u8], wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
    let taken;
    (taken, *text) = text.split_at(text.iter().take_while(|byte| wanted(byte)).count());
    taken
}

pub(crate) fn take_digits<'a>(text: &mut &'a [u8]) -> &'a [u8] {
    take_while(text, u8::is_ascii_digit)
}

/// Saturates far above any 64-bit integer.
pub(crate) fn digits_value(digits: &[u8]) -> i128 {
    digits.iter().fold(0, |sum: i128, digit| (sum * 10 + i128::from(digit - b'0')).min(1 << 100))
}
