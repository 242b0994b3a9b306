//! Splitting delimited text into records and fields.

use std::io::BufRead;

use csv_core::ReadRecordResult;
use sinter_types::limits::MAX_IMPORTED_RECORD_BYTES;

use super::too_long;
use crate::failure::Result;

/// Reads one record after another.
pub struct Splitter<R> {
    input: R,
    parser: csv_core::Reader,
    delimiter: u8,
    has_quotes: bool,
    /// Of the present record.
    pub line: u64,
    pub raw: Vec<u8>,
    text: Vec<u8>,
    pub ends: Vec<usize>,
    pub count: usize,
}

impl<R: BufRead> Splitter<R> {
    /// `input` ends with a line break.
    pub fn new(input: R, delimiter: u8, has_quotes: bool) -> Self {
        let parser =
            csv_core::ReaderBuilder::new().delimiter(delimiter).quoting(has_quotes).build();
        let (raw, text, ends) = (Vec::new(), vec![0; 1024], vec![0; 64]);
        Self { input, parser, delimiter, has_quotes, line: 1, raw, text, ends, count: 0 }
    }

    /// False at the end.
    pub fn advance(&mut self) -> Result<bool> {
        let (mut length, mut line) = (0, self.parser.line());
        self.raw.clear();
        self.count = 0;
        loop {
            let input = self.input.fill_buf()?;
            let (text, ends) = (&mut self.text[length..], &mut self.ends[self.count..]);
            let (outcome, read, written, ended) = self.parser.read_record(input, text, ends);
            let mut bytes = &input[..read];
            while let (true, [byte @ (b'\r' | b'\n'), rest @ ..]) = (self.raw.is_empty(), bytes) {
                (line, bytes) = (line + u64::from(*byte == b'\n'), rest);
            }
            self.raw.extend_from_slice(bytes);
            self.input.consume(read);
            (length, self.count) = (length + written, self.count + ended);
            match outcome {
                _ if self.raw.len() > MAX_IMPORTED_RECORD_BYTES => return Err(too_long(line)),
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => self.text.resize(2 * self.text.len(), 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * self.ends.len(), 0),
                ReadRecordResult::Record => break,
                ReadRecordResult::End => return Ok(false),
            }
        }
        // The parser counts only line feeds.
        if self.raw.ends_with(b"\r") && !self.input.fill_buf()?.starts_with(b"\n") {
            self.parser.set_line(self.parser.line() + 1);
        }
        self.line = line;
        Ok(true)
    }

    pub fn fields(&self) -> impl Iterator<Item = &[u8]> {
        let (ends, starts) = (&self.ends[..self.count], [&0].into_iter().chain(&self.ends));
        starts.zip(ends).map(|(&start, &end)| &self.text[start..end])
    }

    /// A spreadsheet saves a blank row as delimiters. To Hive, which has no quotes, those are values.
    pub fn is_blank(&self) -> bool {
        (self.has_quotes || self.count == 1)
            && self.fields().all(|field| field.trim_ascii().is_empty())
    }

    pub fn text(&self) -> &[u8] {
        &self.text[..self.ends[..self.count].last().copied().unwrap_or(0)]
    }

    /// The parser would take `"a" b` for `a b`, and a quote that is never closed for a long field.
    pub fn is_badly_quoted(&self) -> bool {
        if !self.has_quotes || !self.raw.contains(&b'"') {
            return false;
        }
        let mut rest = self.raw.as_slice();
        for field in self.fields() {
            let quotes = || 2 + field.iter().filter(|&&byte| byte == b'"').count();
            let is_quoted = rest.starts_with(b"\"");
            let length = field.len() + if is_quoted { quotes() } else { 0 };
            let Some((own, [next, later @ ..])) = rest.split_at_checked(length) else {
                return true;
            };
            if (is_quoted && !own.ends_with(b"\""))
                || ![self.delimiter, b'\r', b'\n'].contains(next)
            {
                return true;
            }
            rest = later;
        }
        false
    }
}
