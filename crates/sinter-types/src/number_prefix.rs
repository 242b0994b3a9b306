//! Finding the number at the start of a string.

use crate::number_text::{NumberText, digits_value, is_space, take_digits, take_sign, take_while};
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
        let decimal =
            Decimal::from_text(&number).unwrap_or_else(|| Decimal::extreme(number.negative));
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
        match Decimal::from_text(&number) {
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

fn is_blank(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t')
}
