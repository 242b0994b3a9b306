//! How MySQL prints floating-point numbers.

/// The digits that a FLOAT shows.
pub(crate) const FLOAT_DIGITS: usize = 6;
/// The digits that tell any two doubles apart.
pub(crate) const DOUBLE_DIGITS: usize = 17;
/// A number that would need more zeros than this around its digits gets an exponent.
const MAX_PLAIN_MAGNITUDE: i32 = 15;

/// The text of a DOUBLE: the fewest digits that read back as the same number.
pub fn format_double(double: f64) -> String {
    format_general(double, DOUBLE_DIGITS)
}

pub(crate) fn format_general(double: f64, max_digits: usize) -> String {
    let digits = Digits::significant(double, max_digits);
    if digits.is_extreme() { digits.scientific() } else { digits.plain() }
}

/// The fewest digits that read back as `double`. Midway between two such texts, the standard
/// library rounds up, and MySQL to the even one.
pub(crate) fn shortest_scientific(double: f64) -> String {
    /// Only a number with a short binary fraction has few enough digits to lie midway.
    const SHORT_FRACTION: f64 = (1 << 25) as f64;
    let shortest = format!("{double:e}");
    if (double * SHORT_FRACTION).fract() != 0.0 {
        return shortest;
    }
    let digits = shortest.bytes().take_while(|byte| *byte != b'e').filter(u8::is_ascii_digit);
    let decimals = digits.count().saturating_sub(1);
    if decimals + 2 < DOUBLE_DIGITS {
        return shortest;
    }
    let even = format!("{double:.decimals$e}");
    if even.parse() == Ok(double) { even } else { shortest }
}

/// The text with exactly `decimals` places. Digits that a double does not hold show as zeros.
pub fn format_fixed(double: f64, decimals: usize) -> String {
    let mut text = double.to_string();
    let present = text.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    if present > decimals {
        return format!("{double:.decimals$}");
    }
    if present == 0 && decimals > 0 {
        text.push('.');
    }
    text.extend(std::iter::repeat_n('0', decimals - present));
    text
}

/// The most precise text of at most `width` characters. `Err` holds a text that had to be cut.
pub(crate) fn format_within(
    double: f64,
    max_digits: usize,
    width: usize,
) -> Result<String, String> {
    let room = width.min(i16::MAX as usize) as i32 - i32::from(double < 0.0);
    let digits = Digits::significant(double, max_digits.min(room.max(1) as usize));
    let (count, point) = (digits.count(), digits.point);
    let plain_length =
        if point <= 0 { count - point + 2 } else { point.max(count + i32::from(point < count)) };
    let exponent_length = (point - 1).to_string().len() as i32;
    let is_plain = if plain_length <= room {
        !digits.is_extreme()
    } else {
        let only_zeros_fit = point <= 0 && room <= 2 - point;
        let exponent_fits = room >= 2 + exponent_length + i32::from(point > 0);
        (-2..=room).contains(&point) && !(only_zeros_fit && exponent_fits)
    };
    let (mut text, fits) = if is_plain {
        let decimals = room - point.max(1) - i32::from(point < count);
        let rounded = if plain_length <= room { digits } else { Digits::fixed(double, decimals) };
        (rounded.plain(), decimals >= 0)
    } else {
        let kept = room - 1 - exponent_length - i32::from(count > 1);
        (Digits::significant(double, kept.clamp(1, count) as usize).scientific(), kept > 0)
    };
    text.truncate(width);
    if fits { Ok(text) } else { Err(text) }
}

/// The number `0.digits * 10^point`. Only zero has a leading or trailing zero digit.
struct Digits {
    sign: &'static str,
    digits: String,
    point: i32,
}

impl Digits {
    fn significant(double: f64, max_digits: usize) -> Self {
        let shortest = Self::from_scientific(&shortest_scientific(double));
        if shortest.digits.len() <= max_digits {
            return shortest;
        }
        Self::from_scientific(&format!("{double:.*e}", max_digits - 1))
    }

    fn fixed(double: f64, decimals: i32) -> Self {
        let rounded: f64 = format_fixed(double, decimals.max(0) as usize).parse().unwrap_or(double);
        Self::significant(rounded + 0.0, DOUBLE_DIGITS)
    }

    fn from_scientific(text: &str) -> Self {
        let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
        let mut digits: String = mantissa.chars().filter(char::is_ascii_digit).collect();
        digits.truncate(digits.trim_end_matches('0').len().max(1));
        let sign = if mantissa.starts_with('-') { "-" } else { "" };
        Self { sign, digits, point: exponent.parse().unwrap_or(0) + 1 }
    }

    fn count(&self) -> i32 {
        self.digits.len() as i32
    }

    fn is_extreme(&self) -> bool {
        self.point <= -MAX_PLAIN_MAGNITUDE
            || (self.point > MAX_PLAIN_MAGNITUDE && self.point >= self.count())
    }

    fn plain(&self) -> String {
        let Self { sign, digits, point } = self;
        let places = point.unsigned_abs() as usize;
        if *point <= 0 {
            return format!("{sign}0.{:0<places$}{digits}", "");
        }
        match digits.split_at_checked(places) {
            None | Some((_, "")) => format!("{sign}{digits:0<places$}"),
            Some((integer, fraction)) => format!("{sign}{integer}.{fraction}"),
        }
    }

    fn scientific(&self) -> String {
        let (first, rest) = self.digits.split_at_checked(1).unwrap_or_default();
        let point = if rest.is_empty() { "" } else { "." };
        format!("{}{first}{point}{rest}e{}", self.sign, self.point - 1)
    }
}
