//! Splits a file into lines and fields while it arrives. Only the current line is in memory.
//!
//! The rules are MySQL's. Where those would misread a file as editors and spreadsheets save it,
//! and say nothing, this reader departs from them:
//!
//! - A UTF-8 byte order mark is skipped, and that of a wider encoding is refused.
//! - If lines end in `\n` and the first one ends in `\r\n`, either ends a line.
//! - A file that has line breaks, but never the one that was declared, is refused.
//! - So is one that ends inside an enclosed field.

use sinter_sql::ast::TextFormat;
use sinter_types::errors::unsupported;
use sinter_types::{Charset, Context, Result};

use super::errors;

const UTF8_MARK: &[u8] = b"\xEF\xBB\xBF";
const WIDE_MARKS: [&[u8]; 3] = [b"\xFF\xFE", b"\xFE\xFF", b"\0\0\xFE\xFF"];

/// Appends the next part of the file, or nothing at its end.
pub type NextPart<'a> = dyn FnMut(&mut Vec<u8>) -> Result<()> + 'a;

pub struct Lines<'a> {
    format: &'a TextFormat,
    context: &'a Context,
    next_part: &'a mut NextPart<'a>,
    /// `buffer[position..]` has arrived and is not yet read.
    buffer: Vec<u8>,
    position: usize,
    is_complete: bool,
    line_bytes: usize,
    /// Unknown until the first line has ended.
    has_windows_ends: Option<bool>,
    /// The last bare line break that ended no line.
    stray_break: Option<u8>,
}

#[derive(PartialEq)]
enum End {
    Field,
    Line,
}

pub fn check_format(format: &TextFormat) -> Result<()> {
    if format.enclosure.len() > 1 || format.escape.len() > 1 {
        return Err(errors::wrong_separator());
    }
    if format.field_end.is_empty() || format.line_end.is_empty() {
        return Err(unsupported("LOAD DATA with an empty terminator"));
    }
    Ok(())
}

impl<'a> Lines<'a> {
    pub fn new(
        format: &'a TextFormat,
        charset: Charset,
        context: &'a Context,
        next_part: &'a mut NextPart<'a>,
    ) -> Result<Self> {
        let mut lines = Self {
            format,
            context,
            next_part,
            buffer: Vec::new(),
            position: 0,
            is_complete: false,
            line_bytes: 0,
            has_windows_ends: None,
            stray_break: None,
        };
        if charset.is_unicode() && !lines.eat(UTF8_MARK)? {
            for mark in WIDE_MARKS {
                if lines.eat(mark)? {
                    return Err(errors::wide_encoding());
                }
            }
        }
        Ok(lines)
    }

    /// IGNORE n LINES, which knows escapes but no enclosures.
    pub fn skip(&mut self, count: u64) -> Result<()> {
        for _ in 0..count {
            while !self.eat_line_end()? {
                match self.bare_byte()? {
                    None => return self.check_line_ends(),
                    Some(byte) if self.format.escape == [byte] => drop(self.byte()?),
                    Some(_) => {}
                }
            }
        }
        Ok(())
    }

    /// The next line's first `limit` fields, where `None` is NULL. No fields mean no more lines.
    pub fn next(&mut self, limit: usize) -> Result<Vec<Option<Vec<u8>>>> {
        let mut fields = Vec::with_capacity(limit);
        while !self.eat(&self.format.line_start)? {
            if self.byte()?.is_none() {
                return Ok(fields);
            }
        }
        self.line_bytes = 0;
        while self.has(1)? {
            let (field, end) = self.field()?;
            if fields.len() < limit {
                fields.push(field);
            }
            if end == End::Line {
                break;
            }
        }
        self.check_line_ends().map(|()| fields)
    }

    fn field(&mut self) -> Result<(Option<Vec<u8>>, End)> {
        let TextFormat { enclosure, escape, .. } = self.format;
        let is_enclosed = !enclosure.is_empty() && self.eat(enclosure)?;
        let (mut text, mut has_null_mark) = (Vec::new(), false);
        let end = loop {
            if !is_enclosed && let Some(end) = self.eat_end()? {
                break end;
            }
            let Some(byte) = if is_enclosed { self.byte() } else { self.bare_byte() }? else {
                return Err(errors::unclosed_field(String::from_utf8_lossy(enclosure)));
            };
            self.line_bytes += 1;
            if self.line_bytes > self.context.max_allowed_packet {
                return Err(errors::line_too_long(self.context.max_allowed_packet));
            }
            if *escape == [byte]
                && escape != enclosure
                && let Some(escaped) = self.byte()?
            {
                has_null_mark |= escaped == b'N';
                text.push(unescaped(escaped));
                continue;
            }
            let may_double = *enclosure == [byte] && (is_enclosed || escape == enclosure);
            if may_double
                && !self.eat(enclosure)?
                && is_enclosed
                && let Some(end) = self.eat_end()?
            {
                break end;
            }
            text.push(byte);
        };
        let is_null_word = !is_enclosed && !enclosure.is_empty() && text == b"NULL";
        let is_null = is_null_word || (has_null_mark && text.len() == 1);
        Ok(((!is_null).then_some(text), end))
    }

    fn eat_end(&mut self) -> Result<Option<End>> {
        Ok(if self.eat_line_end()? || !self.has(1)? {
            Some(End::Line)
        } else {
            self.eat(&self.format.field_end)?.then_some(End::Field)
        })
    }

    fn eat_line_end(&mut self) -> Result<bool> {
        let may_be_windows = self.format.line_end == b"\n" && self.has_windows_ends != Some(false);
        let is_windows = may_be_windows && self.eat(b"\r\n")?;
        let has_ended = is_windows || self.eat(&self.format.line_end)?;
        if has_ended && self.has_windows_ends.is_none() {
            self.has_windows_ends = Some(is_windows);
            if is_windows {
                self.context.note(errors::windows_line_ends());
            }
        }
        Ok(has_ended)
    }

    fn check_line_ends(&self) -> Result<()> {
        let expects_breaks = self.format.line_end.iter().all(|byte| b"\r\n".contains(byte));
        match self.stray_break.filter(|_| expects_breaks && self.has_windows_ends.is_none()) {
            Some(found) => Err(errors::other_line_ends(found.escape_ascii())),
            None => Ok(()),
        }
    }

    /// A byte outside any enclosure.
    fn bare_byte(&mut self) -> Result<Option<u8>> {
        let byte = self.byte()?;
        self.stray_break = byte.filter(|byte| b"\r\n".contains(byte)).or(self.stray_break);
        Ok(byte)
    }

    fn byte(&mut self) -> Result<Option<u8>> {
        let byte = self.has(1)?.then(|| self.buffer[self.position]);
        self.position += usize::from(byte.is_some());
        Ok(byte)
    }

    fn eat(&mut self, wanted: &[u8]) -> Result<bool> {
        let is_next = self.has(wanted.len())?
            && wanted.iter().zip(&self.buffer[self.position..]).all(|(left, right)| left == right);
        if is_next {
            self.position += wanted.len();
        }
        Ok(is_next)
    }

    /// Whether the file has this many more bytes.
    fn has(&mut self, count: usize) -> Result<bool> {
        while self.buffer.len() - self.position < count && !self.is_complete {
            self.buffer.drain(..std::mem::take(&mut self.position));
            let before = self.buffer.len();
            (self.next_part)(&mut self.buffer)?;
            self.is_complete = self.buffer.len() == before;
        }
        Ok(self.buffer.len() - self.position >= count)
    }
}

fn unescaped(byte: u8) -> u8 {
    match byte {
        b'0' => 0,
        b'b' => 0x08,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'Z' => 0x1A,
        other => other,
    }
}
