//! Matching parts of strings: LIKE and LOCATE.

use super::Collation;
use super::order::compare_weights;
use super::table::Table;
use crate::{Charset, Interrupt, Result};

/// How many characters a search compares between looks at the interrupt.
const STEPS_PER_CHECK: usize = 1 << 16;

impl Collation {
    /// LIKE matches character by character, so `'ß'` is not like `'ss'`, and it never pads.
    pub fn like(
        self,
        text: &str,
        pattern: &str,
        escape: Option<char>,
        interrupt: &Interrupt,
    ) -> Result<bool> {
        let (text, pattern) = (text.chars(), pattern.chars());
        match self.table() {
            Some(table) => {
                like(text, pattern, escape, interrupt, |a, b| table.same_character(a, b))
            }
            None => like(text, pattern, escape, interrupt, |a, b| a == b),
        }
    }

    /// Equality in which trailing spaces count, whether or not the collation pads.
    pub fn equals_unpadded(self, left: &str, right: &str) -> bool {
        self.table()
            .map_or(left == right, |table| compare_weights(table, left, right, false).is_eq())
    }

    /// The byte offset of the first part of `haystack` that equals `needle`. As in MySQL, only
    /// parts whose encoding is as long as the needle's count: `'e'` is not found in `'é'`.
    pub fn find(
        self,
        haystack: &str,
        needle: &str,
        interrupt: &Interrupt,
    ) -> Result<Option<usize>> {
        if self.is_binary_order() || needle.is_empty() {
            return Ok(haystack.find(needle));
        }
        let starts = haystack.char_indices().map(|(offset, _)| offset);
        if self.charset() == Charset::Latin1 {
            let ends = starts.clone().chain([haystack.len()]).skip(needle.chars().count());
            let parts = starts.zip(ends).map(|(start, end)| (start, &haystack[start..end]));
            return self.first_equal(parts, needle, interrupt);
        }
        // The collations of the Unicode algorithm overlook a character that the part's end cuts.
        let overlooks_cut = self.table().is_some_and(Table::follows_unicode);
        let starts = starts.take_while(|start| start + needle.len() <= haystack.len());
        let parts = starts.filter_map(|start| {
            let end = start + needle.len();
            let end = if overlooks_cut { haystack.floor_char_boundary(end) } else { end };
            Some((start, haystack.get(start..end)?))
        });
        self.first_equal(parts, needle, interrupt)
    }

    fn first_equal<'a>(
        self,
        parts: impl Iterator<Item = (usize, &'a str)>,
        needle: &str,
        interrupt: &Interrupt,
    ) -> Result<Option<usize>> {
        let mut pace = Pace { interrupt, steps: 0 };
        for (offset, part) in parts {
            pace.advance(part.len())?;
            if self.equals_unpadded(part, needle) {
                return Ok(Some(offset));
            }
        }
        Ok(None)
    }
}

/// LIKE for binary strings.
pub fn like_bytes(
    text: &[u8],
    pattern: &[u8],
    escape: Option<u8>,
    interrupt: &Interrupt,
) -> Result<bool> {
    like(text.iter().copied(), pattern.iter().copied(), escape, interrupt, |a, b| a == b)
}

struct Pace<'a> {
    interrupt: &'a Interrupt,
    steps: usize,
}

impl Pace<'_> {
    #[inline]
    fn advance(&mut self, steps: usize) -> Result<()> {
        self.steps += steps;
        if self.steps < STEPS_PER_CHECK {
            return Ok(());
        }
        self.steps = 0;
        self.interrupt.check()
    }
}

enum Token<Unit> {
    AnyRun,
    AnyOne,
    Literal(Unit),
}

fn next_token<Unit: Copy + PartialEq + From<u8>>(
    pattern: &mut impl Iterator<Item = Unit>,
    escape: Option<Unit>,
) -> Option<Token<Unit>> {
    Some(match pattern.next()? {
        unit if Some(unit) == escape => Token::Literal(pattern.next().unwrap_or(unit)),
        unit if unit == b'%'.into() => Token::AnyRun,
        unit if unit == b'_'.into() => Token::AnyOne,
        unit => Token::Literal(unit),
    })
}

/// After a mismatch only the latest `%` takes another character: letting an earlier one take more
/// could not help. So the time is at most the product of the two lengths.
fn like<Unit, Units>(
    mut text: Units,
    mut pattern: Units,
    escape: Option<Unit>,
    interrupt: &Interrupt,
    same: impl Fn(Unit, Unit) -> bool,
) -> Result<bool>
where
    Unit: Copy + PartialEq + From<u8>,
    Units: Iterator<Item = Unit> + Clone,
{
    let (mut after_run, mut pace) = (None, Pace { interrupt, steps: 0 });
    loop {
        pace.advance(1)?;
        let token = next_token(&mut pattern, escape);
        if let Some(Token::AnyRun) = token {
            if pattern.clone().next().is_none() {
                return Ok(true);
            }
            after_run = Some((text.clone(), pattern.clone()));
            continue;
        }
        match (token, text.next()) {
            (token, None) => return Ok(token.is_none()),
            (Some(Token::AnyOne), Some(_)) => {}
            (Some(Token::Literal(wanted)), Some(found)) if same(wanted, found) => {}
            _ => {
                let Some((later_text, later_pattern)) = &mut after_run else { return Ok(false) };
                later_text.next();
                (text, pattern) = (later_text.clone(), later_pattern.clone());
            }
        }
    }
}
