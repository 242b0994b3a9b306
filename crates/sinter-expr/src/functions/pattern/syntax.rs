//! From ICU's regular expressions, which MySQL uses, to those of the `regex` crate.
//!
//! Most syntax is shared. What would mean something else is rewritten, and what needs backtracking
//! is refused.

use std::str::Chars;

use regex_syntax::ast::{self, ErrorKind};
use sinter_types::errors::unsupported;
use sinter_types::{Error, Result};

use super::errors;

/// Starts the names of the groups that stand for `$`. No name of ICU's has an underscore.
///
/// ICU's `$` also matches before a final line break. Without look-ahead we must consume that break,
/// so an empty group marks where the match really ends.
pub const END_MARK: &str = "_end";

const HORIZONTAL_SPACE: &str = r"\t\p{Zs}";
const VERTICAL_SPACE: &str = r"\n-\r\x85\u2028\u2029";

pub fn translate(source: &str, unix_lines: bool) -> Result<String> {
    let mut translator =
        Translator { source, rest: source.chars(), out: String::new(), set_depth: 0, unix_lines };
    while let Some(character) = translator.rest.next() {
        translator.translate(character)?;
    }
    Ok(translator.out)
}

struct Translator<'a> {
    source: &'a str,
    rest: Chars<'a>,
    out: String,
    set_depth: usize,
    unix_lines: bool,
}

impl Translator<'_> {
    fn translate(&mut self, character: char) -> Result<()> {
        match (character, self.set_depth) {
            ('\\', _) => return self.escape(),
            ('[', _) => return self.open_set(),
            (']', 1..) => {
                self.set_depth -= 1;
                self.out.push(']');
            }
            ('~', _) => self.literal("~"),
            ('$', 0) => self.end_of_text("$"),
            ('(', 0) if self.rest.as_str().starts_with("?>") => return Err(needs("atomic groups")),
            ('(', 0) if self.take("?#") => drop(self.take_until(")")),
            ('*' | '+' | '?' | '}', 0) => return self.quantifier_end(character),
            _ => self.out.push(character),
        }
        Ok(())
    }

    fn take(&mut self, prefix: &str) -> bool {
        let rest = self.rest.as_str().strip_prefix(prefix);
        rest.inspect(|rest| self.rest = rest.chars()).is_some()
    }

    /// Takes the text up to `end`, and `end` itself.
    fn take_until(&mut self, end: &str) -> String {
        let rest = self.rest.as_str();
        let (taken, rest) = rest.split_once(end).unwrap_or((rest, ""));
        self.rest = rest.chars();
        taken.into()
    }

    fn literal(&mut self, text: &str) {
        for character in text.chars() {
            self.out += &format!("\\x{{{:X}}}", u32::from(character));
        }
    }

    fn end_of_text(&mut self, anchor: &str) {
        let line_break =
            if self.unix_lines { r"\n".into() } else { format!(r"\r\n|[{VERTICAL_SPACE}]") };
        let unique = self.out.len();
        self.out += &format!(r"(?:{anchor}|(?<{END_MARK}{unique}>)(?:{line_break})\z)");
    }

    /// The crate would read a second quantifier as repeating the first.
    fn quantifier_end(&mut self, character: char) -> Result<()> {
        self.out.push(character);
        match self.rest.clone().next() {
            Some('+') => Err(needs("possessive quantifiers")),
            Some('*' | '{') => {
                let read = &self.source[..self.source.len() - self.rest.as_str().len()];
                Err(errors::syntax(read.chars().count() + 1))
            }
            _ => Ok(()),
        }
    }

    fn open_set(&mut self) -> Result<()> {
        let named = self.rest.as_str().strip_prefix(':').is_some_and(|rest| {
            rest.trim_start_matches(|c: char| !":[]".contains(c)).starts_with(":]")
        });
        if named {
            self.take(":");
            let negation = if self.take("^") { "^" } else { "" };
            let class = named_class(&self.take_until(":]"));
            self.out += &format!("[{negation}{class}]");
            return Ok(());
        }
        self.set_depth += 1;
        self.out.push('[');
        for special_at_start in ["^", "]"] {
            if self.take(special_at_start) {
                self.out += special_at_start;
            }
        }
        Ok(())
    }

    fn escape(&mut self) -> Result<()> {
        let letter = self.rest.next().ok_or_else(errors::bad_escape)?;
        match letter {
            // A hyphen after a class starts no range.
            'd' | 'D' | 's' | 'S' | 'w' | 'W'
                if self.set_depth > 0
                    && !self.rest.as_str().starts_with("--")
                    && self.take("-") =>
            {
                self.out.extend(['\\', letter, '\\', '-']);
            }
            'p' | 'P' | 'x' if self.take("{") => {
                let name = self.take_until("}");
                self.out += &format!("\\{letter}{{{name}}}");
            }
            'a' | 'A' | 'b' | 'B' | 'd' | 'D' | 'f' | 'n' | 'p' | 'P' | 'r' | 's' | 'S' | 't'
            | 'u' | 'U' | 'w' | 'W' | 'x' | 'z' => self.out.extend(['\\', letter]),
            'h' => self.out += &format!("[{HORIZONTAL_SPACE}]"),
            'H' => self.out += &format!("[^{HORIZONTAL_SPACE}]"),
            'v' => self.out += &format!("[{VERTICAL_SPACE}]"),
            'V' => self.out += &format!("[^{VERTICAL_SPACE}]"),
            'R' => self.out += &format!(r"(?:\r\n|[{VERTICAL_SPACE}])"),
            'Z' => self.end_of_text(r"\z"),
            'e' => self.literal("\u{1B}"),
            'Q' => {
                let quoted = self.take_until(r"\E");
                self.literal(&quoted);
            }
            '0' => return self.octal(),
            '1'..='9' | 'k' => return Err(needs("back-references")),
            'c' | 'G' | 'N' | 'X' => return Err(needs(&format!("\\{letter}"))),
            other => self.literal(other.encode_utf8(&mut [0; 4])),
        }
        Ok(())
    }

    fn octal(&mut self) -> Result<()> {
        let rest = self.rest.as_str();
        let parse = |length| Some((u8::from_str_radix(rest.get(..length)?, 8).ok()?, length));
        let (code, length) = (1..=3).rev().find_map(parse).ok_or_else(errors::bad_escape)?;
        self.rest = rest[length..].chars();
        self.literal(char::from(code).encode_utf8(&mut [0; 4]));
        Ok(())
    }
}

/// What is inside the set for `[:name:]`. The crate's own classes are ASCII; ICU's are not.
fn named_class(name: &str) -> String {
    match name {
        "alnum" => r"\p{Alphabetic}\d".into(),
        "blank" => HORIZONTAL_SPACE.into(),
        "graph" => r"[^\s\p{Cc}\p{Cn}]".into(),
        "print" => r"[^\p{Cc}\p{Cn}\p{Zl}\p{Zp}]".into(),
        "word" => r"\w".into(),
        "xdigit" => r"\d\p{Hex_Digit}".into(),
        // `alpha`, `digit`, `space` and the rest are also Unicode's names for their properties.
        property => format!(r"\p{{{property}}}"),
    }
}

fn needs(feature: &str) -> Error {
    unsupported(format_args!("{feature} in regular expressions"))
}

/// MySQL's error for a translated pattern that the crate refused.
pub fn explain(translated: &str) -> Error {
    let Err(error) = ast::parse::Parser::new().parse(translated) else {
        return errors::illegal_argument();
    };
    match error.kind() {
        ErrorKind::GroupUnclosed | ErrorKind::GroupUnopened => errors::mismatched_parenthesis(),
        ErrorKind::ClassUnclosed => errors::unclosed_bracket(),
        ErrorKind::ClassRangeInvalid => errors::reversed_range(),
        ErrorKind::RepetitionCountInvalid => errors::reversed_interval(),
        ErrorKind::RepetitionCountUnclosed
        | ErrorKind::RepetitionCountDecimalEmpty
        | ErrorKind::DecimalInvalid => errors::bad_interval(),
        ErrorKind::EscapeHexEmpty
        | ErrorKind::EscapeHexInvalid
        | ErrorKind::EscapeHexInvalidDigit
        | ErrorKind::EscapeUnexpectedEof => errors::bad_escape(),
        ErrorKind::GroupNameDuplicate { .. }
        | ErrorKind::GroupNameEmpty
        | ErrorKind::GroupNameInvalid => errors::invalid_group_name(),
        ErrorKind::NestLimitExceeded(_) => errors::too_big(),
        ErrorKind::UnsupportedLookAround => needs("look-ahead and look-behind"),
        _ => errors::syntax(error.span().start.column),
    }
}
