//! A compiled pattern, which finds and expands matches as ICU does.

use std::borrow::Cow;
use std::iter;
use std::ops::Range;

use regex::{Regex, RegexBuilder};
use sinter_types::limits::{MAX_COMPILED_REGEXP_BYTES, MAX_REGEXP_BYTES};
use sinter_types::{Collation, Interrupt, Result};

use super::errors;
use super::syntax::{self, END_MARK};

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Flags {
    ignores_case: bool,
    multi_line: bool,
    dot_matches_all: bool,
    unix_lines: bool,
}

impl Flags {
    /// Reads a `match_type` argument.
    pub fn parse(letters: &str, collation: Collation) -> Option<Self> {
        let mut flags = Self { ignores_case: collation.ignores_case(), ..Self::default() };
        for letter in letters.chars() {
            match letter {
                'c' | 'i' => flags.ignores_case = letter == 'i',
                'm' => flags.multi_line = true,
                'n' => flags.dot_matches_all = true,
                'u' => flags.unix_lines = true,
                _ => return None,
            }
        }
        Some(flags)
    }
}

pub struct Pattern {
    source: String,
    flags: Flags,
    regex: Regex,
    /// The crate's numbers for the groups that were written, after 0 for the whole match.
    groups: Vec<usize>,
    end_marks: Vec<usize>,
}

/// The byte range of each written group, after that of the whole match.
pub struct Match(Vec<Range<usize>>);

impl Match {
    pub fn range(&self) -> Range<usize> {
        self.0.first().cloned().unwrap_or_default()
    }
}

impl Pattern {
    pub fn compile(source: &str, flags: Flags) -> Result<Self> {
        match source.len() {
            0 => return Err(errors::illegal_argument()),
            1..=MAX_REGEXP_BYTES => {}
            _ => return Err(errors::too_big()),
        }
        let translated = syntax::translate(source, flags.unix_lines)?;
        let regex = RegexBuilder::new(&translated)
            .case_insensitive(flags.ignores_case)
            .multi_line(flags.multi_line)
            .dot_matches_new_line(flags.dot_matches_all)
            .crlf(!flags.unix_lines)
            .size_limit(MAX_COMPILED_REGEXP_BYTES)
            .build()
            .map_err(|error| match error {
                regex::Error::CompiledTooBig(_) => errors::too_big(),
                _ => syntax::explain(&translated),
            })?;
        let names: Vec<_> = regex.capture_names().collect();
        let (end_marks, groups) = (0..names.len())
            .partition(|&number| names[number].is_some_and(|name| name.starts_with(END_MARK)));
        Ok(Self { source: source.into(), flags, regex, groups, end_marks })
    }

    pub fn is_compiled_from(&self, source: &str, flags: Flags) -> bool {
        self.source == source && self.flags == flags
    }

    pub fn is_match(&self, subject: &str) -> bool {
        if self.flags.multi_line {
            self.find(subject, 0).is_some()
        } else {
            self.regex.is_match(subject)
        }
    }

    /// Unlike the crate's iterator, this also yields an empty match right after a longer one.
    pub fn matches(
        &self,
        subject: &str,
        start: usize,
        interrupt: &Interrupt,
    ) -> impl Iterator<Item = Result<Match>> {
        let following = move |previous: &Match| match previous.range() {
            Range { start, end } if start < end => self.find(subject, end),
            Range { end, .. } => {
                self.find(subject, end + subject[end..].chars().next()?.len_utf8())
            }
        };
        iter::successors(self.find(subject, start), following)
            .map(|found| interrupt.check().map(|()| found))
    }

    fn find(&self, subject: &str, start: usize) -> Option<Match> {
        let captures = self.regex.captures_at(subject, start)?;
        // For ICU no line starts after a final line break.
        let is_after_last_line = !subject.is_empty() && captures.get(0)?.start() == subject.len();
        if is_after_last_line && self.source.starts_with('^') && !self.source.contains('|') {
            return None;
        }
        let mark = self.end_marks.iter().find_map(|&number| captures.get(number));
        let end = mark.map_or(subject.len(), |mark| mark.start());
        let range = |&number| {
            captures.get(number).map_or(0..0, |group| group.start().min(end)..group.end().min(end))
        };
        Some(Match(self.groups.iter().map(range).collect()))
    }

    /// The pieces of a replacement, in which `$1` and `${name}` stand for groups and `\` quotes.
    pub fn expand<'a>(
        &self,
        mut template: &'a str,
        found: &Match,
        subject: &'a str,
    ) -> impl Iterator<Item = Result<Cow<'a, str>>> {
        iter::from_fn(move || {
            if let Some(reference) = template.strip_prefix('$') {
                template = reference;
                let number = self.take_group(&mut template);
                let range =
                    number.and_then(|n| found.0.get(n).ok_or_else(errors::index_out_of_bounds));
                return Some(range.map(|range| subject[range.clone()].into()));
            }
            if let Some(quoted) = template.strip_prefix('\\') {
                template = quoted;
                return take_quoted(&mut template)
                    .map(|character| Ok(character.to_string().into()));
            }
            let plain;
            (plain, template) =
                template.split_at(template.find(['$', '\\']).unwrap_or(template.len()));
            (!plain.is_empty()).then_some(Ok(plain.into()))
        })
    }

    /// Takes `{name}`, or as many digits as still make the number of a group.
    fn take_group(&self, template: &mut &str) -> Result<usize> {
        if let Some((name, rest)) = template.strip_prefix('{').and_then(|rest| rest.split_once('}'))
        {
            *template = rest;
            let number = self.regex.capture_names().position(|other| other == Some(name));
            let written = self.groups.iter().position(|&group| Some(group) == number);
            return written.ok_or_else(errors::invalid_group_name);
        }
        let mut number = None;
        while let Some(digit) = template.chars().next().and_then(|digit| digit.to_digit(10)) {
            let longer = number.unwrap_or(0) * 10 + digit as usize;
            if number.is_some() && longer >= self.groups.len() {
                break;
            }
            (number, *template) = (Some(longer), &template[1..]);
        }
        number.ok_or_else(errors::invalid_group_name)
    }
}

/// Takes what follows a backslash: `uXXXX`, or any one character.
fn take_quoted(template: &mut &str) -> Option<char> {
    let digits = template.strip_prefix('u').and_then(|rest| rest.get(..4));
    let coded = digits.and_then(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?));
    let first = template.chars().next()?;
    *template = &template[if coded.is_some() { "uXXXX".len() } else { first.len_utf8() }..];
    coded.or(Some(first))
}
