//! Numbers with decimal commas, grouped digits, currency signs and the signs of bookkeeping.

use super::Readings;

pub const CURRENCIES: [char; 6] = ['$', '€', '£', '¥', '₹', '₩'];
const GROUP_MARKS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// Whether it is written as SQL has it.
pub fn is_plain(text: &str) -> bool {
    let (mantissa, _) = split_exponent(text.strip_prefix(['-', '+']).unwrap_or(text));
    let (whole, decimals) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    are_digits(whole) && are_digits(decimals) && whole.len() + decimals.len() > 0
}

/// Its plain form with a decimal point, and with a decimal comma.
pub fn read(text: &str) -> Readings<String, 2> {
    let (is_negative, digits) = without_signs(text);
    let (mantissa, exponent) = split_exponent(digits);
    Readings([('.', ','), (',', '.')].map(|(mark, grouping)| {
        let (whole, decimals) = mantissa.split_once(mark).unwrap_or((mantissa, ""));
        let groups: Vec<_> =
            whole.split(|it| it == grouping || GROUP_MARKS.contains(&it)).collect();
        let is_grouped = match &groups[..] {
            // Indian numbers have pairs before the last three.
            [first, middle @ .., last] => {
                (1..=3).contains(&first.len())
                    && !first.starts_with('0')
                    && [2, 3].iter().any(|&size| middle.iter().all(|group| group.len() == size))
                    && last.len() == 3
            }
            _ => whole.len() + decimals.len() > 0,
        };
        let (whole, sign) = (groups.concat(), if is_negative { "-" } else { "" });
        let point = if decimals.is_empty() { "" } else { "." };
        (is_grouped && are_digits(&whole) && are_digits(decimals))
            .then(|| format!("{sign}{whole}{point}{decimals}{exponent}"))
    }))
}

fn are_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn split_exponent(text: &str) -> (&str, &str) {
    let is_exponent = |&at: &usize| text[at + 1..].parse::<i16>().is_ok();
    let start = text.bytes().rposition(|byte| byte.eq_ignore_ascii_case(&b'e'));
    text.split_at(start.filter(is_exponent).unwrap_or(text.len()))
}

/// Also tells whether it is negative.
fn without_signs(text: &str) -> (bool, &str) {
    fn bare(text: &str) -> &str {
        let text = text.trim();
        text.strip_prefix(CURRENCIES).or(text.strip_suffix(CURRENCIES)).unwrap_or(text).trim()
    }
    let (text, minus) = (bare(text), ['-', '−']);
    let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    match bracketed.or(text.strip_prefix(minus)).or(text.strip_suffix(minus)) {
        Some(digits) => (true, bare(digits)),
        None => (false, bare(text.strip_prefix('+').unwrap_or(text))),
    }
}
