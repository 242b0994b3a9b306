//! Scanning the text of a number.

/// The pieces of `[sign] digits [. digits] [e [sign] digits]`, with at least one digit.
pub(crate) struct NumberText<'a> {
    pub negative: bool,
    pub integer: &'a [u8],
    pub fraction: &'a [u8],
    pub exponent: i32,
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
