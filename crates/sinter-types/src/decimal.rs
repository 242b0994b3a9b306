//! Exact decimal numbers with MySQL's arithmetic.
//!
//! A number is an integer coefficient and a scale. Coefficients that fit an `i128` never allocate.
//!
//! MySQL computes in nine words of nine digits, and that shows in its results: a quotient carries
//! whole words of decimals, more than its type displays, and a result may outgrow the 65 digits of
//! a column before it overflows. Arithmetic returns `None` on overflow and on division by zero.

#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{Signed, ToPrimitive};

use crate::limits::MAX_DECIMAL_PRECISION;
use crate::number_text::NumberText;

const WORD_DIGITS: u32 = 9;
const MAX_DIGITS: u32 = 9 * WORD_DIGITS;
/// Up to this scale, every `i128` coefficient fits in the nine words.
const MAX_SMALL_SCALE: u32 = 4 * WORD_DIGITS;

/// `==` is identity, so 1.0 differs from 1.00. Numeric order is [`Decimal::compare`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decimal(Parts);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Parts {
    Small(i128, u8),
    /// Only for a coefficient that `Small` cannot hold.
    Large(Box<BigInt>, u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    HalfAwayFromZero,
    TowardZero,
    Floor,
    Ceiling,
}

impl Rounding {
    /// What to add to a truncated quotient, given the sign and the size of what was cut off.
    fn correction(self, remainder: Ordering, at_least_half: bool) -> i8 {
        match self {
            Self::HalfAwayFromZero if at_least_half => remainder as i8,
            Self::Floor if remainder.is_lt() => -1,
            Self::Ceiling if remainder.is_gt() => 1,
            _ => 0,
        }
    }
}

impl Decimal {
    pub const ZERO: Self = Self::new(0, 0);
    /// The digits that a division adds to the scale of its dividend: `div_precision_increment`.
    pub const DIVISION_SCALE_INCREMENT: u8 = 4;

    /// The number `coefficient / 10^scale`.
    pub const fn new(coefficient: i128, scale: u8) -> Self {
        Self(Parts::Small(coefficient, scale))
    }

    pub(crate) fn from_big(coefficient: BigInt, scale: u8) -> Self {
        match coefficient.to_i128() {
            Some(small) => Self::new(small, scale),
            None => Self(Parts::Large(Box::new(coefficient), scale)),
        }
    }

    /// The greatest value of DECIMAL(precision, scale).
    pub fn largest(precision: u8, scale: u8) -> Self {
        Self::from_big(big_power(precision.into()) - 1, scale)
    }

    /// What stands in for a number that overflows.
    pub(crate) fn extreme(negative: bool) -> Self {
        let largest = Self::largest(MAX_DECIMAL_PRECISION, 0);
        if negative { largest.negated() } else { largest }
    }

    pub fn scale(&self) -> u8 {
        let (Parts::Small(_, scale) | Parts::Large(_, scale)) = self.0;
        scale
    }

    /// Digits before the point. A number below 1 has none.
    pub fn integer_digits(&self) -> u8 {
        let digits = match &self.0 {
            Parts::Small(small, _) => small.unsigned_abs().checked_ilog10().map_or(0, |n| n + 1),
            Parts::Large(large, _) => large.magnitude().to_string().len() as u32,
        };
        u8::try_from(digits.saturating_sub(self.scale().into())).unwrap_or(u8::MAX)
    }

    pub fn is_zero(&self) -> bool {
        matches!(self.0, Parts::Small(0, _))
    }

    pub fn is_negative(&self) -> bool {
        match &self.0 {
            Parts::Small(small, _) => *small < 0,
            Parts::Large(large, _) => large.is_negative(),
        }
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        let scale = self.scale().max(other.scale()).into();
        match self.small_at(scale).zip(other.small_at(scale)) {
            Some((left, right)) => left.cmp(&right),
            None => self.big_at(scale).cmp(&other.big_at(scale)),
        }
    }

    pub fn negated(&self) -> Self {
        match self.small().and_then(i128::checked_neg) {
            Some(small) => Self::new(small, self.scale()),
            None => Self::from_big(-self.big().into_owned(), self.scale()),
        }
    }

    pub fn abs(&self) -> Self {
        if self.is_negative() { self.negated() } else { self.clone() }
    }

    #[inline]
    pub fn checked_add(&self, other: &Self) -> Option<Self> {
        if let (Parts::Small(left, scale), Parts::Small(right, other_scale)) = (&self.0, &other.0)
            && let Some(sum) = left.checked_add(*right).filter(|_| scale == other_scale)
        {
            return Some(Self::new(sum, *scale));
        }
        self.combine(other, i128::checked_add, |left, right| left + right)
    }

    pub fn checked_sub(&self, other: &Self) -> Option<Self> {
        self.combine(other, i128::checked_sub, |left, right| left - right)
    }

    /// The remainder has the sign of `self`.
    pub fn checked_rem(&self, divisor: &Self) -> Option<Self> {
        if divisor.is_zero() {
            return None;
        }
        self.combine(divisor, i128::checked_rem, |left, right| left % right)
    }

    pub fn checked_mul(&self, other: &Self) -> Option<Self> {
        let scale = u32::from(self.scale()) + u32::from(other.scale());
        let small =
            self.small().zip(other.small()).and_then(|(left, right)| left.checked_mul(right));
        match small {
            Some(product) if scale <= MAX_SMALL_SCALE => Some(Self::new(product, scale as u8)),
            _ => Self::fit(&*self.big() * &*other.big(), scale),
        }
    }

    /// The quotient, truncated to whole words of decimals. Round it to its type's scale to show it.
    pub fn checked_div(&self, divisor: &Self) -> Option<Self> {
        if divisor.is_zero() {
            return None;
        }
        let (left, right) = (u32::from(self.scale()), u32::from(divisor.scale()));
        let scale = (whole_words(left) + whole_words(right))
            .max(whole_words(left + right + u32::from(Self::DIVISION_SCALE_INCREMENT)));
        let small = self.small_at(scale + right).zip(divisor.small());
        match small.and_then(|(dividend, divisor)| dividend.checked_div(divisor)) {
            Some(quotient) if scale <= MAX_SMALL_SCALE => Some(Self::new(quotient, scale as u8)),
            _ => Self::fit(self.big_at(scale + right) / &*divisor.big(), scale),
        }
    }

    /// The number with exactly `scale` decimals, rounded half away from zero.
    pub fn with_scale(&self, scale: u8) -> Self {
        self.round(scale.into(), Rounding::HalfAwayFromZero)
    }

    /// The number with exactly `places` decimals. Negative places round left of the point.
    pub fn round(&self, places: i32, rounding: Rounding) -> Self {
        let places = places.clamp(-(MAX_DIGITS as i32) - 1, MAX_DIGITS as i32);
        let scale = places.max(0) as u8;
        let zeros = places.min(0).unsigned_abs();
        let Ok(dropped @ 1..) = u32::try_from(i32::from(self.scale()) - places) else {
            return match self.small_at(scale.into()) {
                Some(small) => Self::new(small, scale),
                None => Self::from_big(self.big_at(scale.into()), scale),
            };
        };
        let small = self.small().zip(small_power(dropped)).and_then(|(small, unit)| {
            let remainder = small % unit;
            let correction = rounding.correction(remainder.cmp(&0), remainder.abs() >= unit / 2);
            (small / unit + i128::from(correction)).checked_mul(small_power(zeros)?)
        });
        if let Some(small) = small {
            return Self::new(small, scale);
        }
        let (big, unit) = (self.big(), big_power(dropped));
        let remainder = &*big % &unit;
        let correction =
            rounding.correction(remainder.cmp(&BigInt::ZERO), remainder.abs() * 2 >= unit);
        Self::from_big((&*big / unit + correction) * big_power(zeros), scale)
    }

    /// The nearest integer in the given direction, saturating at the ends of `i128`.
    pub fn to_integer(&self, rounding: Rounding) -> i128 {
        let limit = if self.is_negative() { i128::MIN } else { i128::MAX };
        self.round(0, rounding).small().unwrap_or(limit)
    }

    pub fn to_f64(&self) -> f64 {
        match self.0 {
            // Both operands are exact, so the one rounding of the division is the right one.
            Parts::Small(small, scale @ ..=18) if small.unsigned_abs() < 1 << 53 => {
                small as f64 / 10_i64.pow(scale.into()) as f64
            }
            _ => self.to_string().parse().unwrap_or_default(),
        }
    }

    /// The shortest decimal that reads back as `double`. `None` if it is too large.
    pub fn from_f64(double: f64) -> Option<Self> {
        Self::parse(&crate::float_text::shortest_scientific(double))
    }

    /// Reads all of `[sign] digits [. digits] [e [sign] digits]`. `None` if it cannot.
    pub fn parse(text: &str) -> Option<Self> {
        let number = NumberText::scan(text.as_bytes())?;
        if number.rest.is_empty() { Self::from_text(&number) } else { None }
    }

    /// `None` if the number is too large.
    pub(crate) fn from_text(text: &NumberText<'_>) -> Option<Self> {
        let digits = text.integer.iter().chain(text.fraction).copied();
        let point = text.integer.len() as i64 + i64::from(text.exponent);
        Self::from_digits(text.negative, digits, point)
    }

    /// The number `0.digits * 10^point`, for ASCII digits. Decimals that do not fit are dropped.
    pub(crate) fn from_digits(
        negative: bool,
        digits: impl Iterator<Item = u8> + Clone,
        point: i64,
    ) -> Option<Self> {
        let leading_zeros = digits.clone().take_while(|digit| *digit == b'0').count();
        let digits = digits.skip(leading_zeros);
        let (count, point) = (digits.clone().count() as i64, point - leading_zeros as i64);
        let integer_digits = if count == 0 { 0 } else { u32::try_from(point.max(0)).ok()? };
        let scale = (count - point).clamp(0, room_for_decimals(integer_digits)?.into());
        let length = if count == 0 { 0 } else { (point + scale).max(0) as usize };
        let digits = digits.map(|digit| digit - b'0').chain(std::iter::repeat(0)).take(length);
        let magnitude = if length <= i128::MAX.ilog10() as usize {
            Self::new(digits.fold(0, |sum, digit| sum * 10 + i128::from(digit)), scale as u8)
        } else {
            Self::from_big(digits.fold(BigInt::ZERO, |sum, digit| sum * 10 + digit), scale as u8)
        };
        Some(if negative { magnitude.negated() } else { magnitude })
    }

    /// Splits the number exactly, into its floor and a fraction that is never negative.
    pub(crate) fn floor_and_fraction(&self) -> (Self, Self) {
        let (floor, scale) = (self.round(0, Rounding::Floor), self.scale());
        let fraction = match self.small().zip(small_power(scale.into())) {
            Some((small, unit)) => Self::new(small.rem_euclid(unit), scale),
            None => Self::from_big(&*self.big() - floor.big_at(scale.into()), scale),
        };
        (floor, fraction)
    }

    /// Lends the ASCII digits of the coefficient, without its sign.
    pub(crate) fn with_digits<T>(&self, read: impl FnOnce(&str) -> T) -> T {
        match &self.0 {
            Parts::Small(small, _) => read(itoa::Buffer::new().format(small.unsigned_abs())),
            Parts::Large(large, _) => read(&large.magnitude().to_string()),
        }
    }

    pub(crate) fn small(&self) -> Option<i128> {
        match self.0 {
            Parts::Small(small, _) => Some(small),
            Parts::Large(..) => None,
        }
    }

    pub(crate) fn big(&self) -> Cow<'_, BigInt> {
        match &self.0 {
            Parts::Small(small, _) => Cow::Owned(BigInt::from(*small)),
            Parts::Large(large, _) => Cow::Borrowed(large),
        }
    }

    /// The coefficient at a scale that is at least the number's own.
    fn small_at(&self, scale: u32) -> Option<i128> {
        match scale - u32::from(self.scale()) {
            0 => self.small(),
            added => self.small()?.checked_mul(small_power(added)?),
        }
    }

    fn big_at(&self, scale: u32) -> BigInt {
        &*self.big() * big_power(scale - u32::from(self.scale()))
    }

    /// Applies an operation to both coefficients at their common scale.
    fn combine(
        &self,
        other: &Self,
        small: fn(i128, i128) -> Option<i128>,
        big: fn(BigInt, BigInt) -> BigInt,
    ) -> Option<Self> {
        let scale = u32::from(self.scale().max(other.scale()));
        let operands = self.small_at(scale).zip(other.small_at(scale));
        match operands.and_then(|(left, right)| small(left, right)) {
            Some(result) => Some(Self::new(result, scale as u8)),
            None => Self::fit(big(self.big_at(scale), other.big_at(scale)), scale),
        }
    }

    /// Drops the decimals for which the integer part leaves no room.
    fn fit(coefficient: BigInt, scale: u32) -> Option<Self> {
        let digits = coefficient.magnitude().to_string().len() as u32;
        let kept = scale.min(room_for_decimals(digits.saturating_sub(scale))?);
        Some(Self::from_big(coefficient / big_power(scale - kept), kept as u8))
    }
}

fn whole_words(digits: u32) -> u32 {
    digits.div_ceil(WORD_DIGITS).saturating_mul(WORD_DIGITS)
}

fn room_for_decimals(integer_digits: u32) -> Option<u32> {
    MAX_DIGITS.checked_sub(whole_words(integer_digits))
}

fn small_power(exponent: u32) -> Option<i128> {
    10_i128.checked_pow(exponent)
}

fn big_power(exponent: u32) -> BigInt {
    BigInt::from(10).pow(exponent)
}

impl From<i128> for Decimal {
    fn from(integer: i128) -> Self {
        Self::new(integer, 0)
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scale = usize::from(self.scale());
        if self.is_negative() {
            f.write_str("-")?;
        }
        self.with_digits(|digits| {
            let (integer, fraction) = digits.split_at(digits.len().saturating_sub(scale));
            f.write_str(if integer.is_empty() { "0" } else { integer })?;
            if scale == 0 { Ok(()) } else { write!(f, ".{fraction:0>scale$}") }
        })
    }
}
