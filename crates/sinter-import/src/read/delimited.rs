//! CSV, TSV and Hive's text.

use std::io::BufRead;
use std::sync::Arc;

use csv_core::ReadRecordResult;
use sinter_types::limits::MAX_IMPORTED_RECORD_BYTES;

use super::layout::Layout;
use super::{CHUNK_BYTES, Chunk, Visit, loose, not_utf8, too_long};
use crate::Options;
use crate::cell::{Cell, Record, Style};
use crate::failure::Result;

pub struct Rows {
    pub layout: Arc<Layout>,
    text: Vec<u8>,
    /// Where each field ends in `text`.
    ends: Vec<usize>,
    /// Each with its line, how many fields it has, and its own text if that is badly quoted.
    rows: Vec<(u64, usize, Option<String>)>,
}

/// Reads one record after another.
pub struct Splitter<R> {
    input: R,
    parser: csv_core::Reader,
    delimiter: u8,
    has_quotes: bool,
    /// Of the present record.
    pub line: u64,
    raw: Vec<u8>,
    text: Vec<u8>,
    ends: Vec<usize>,
    count: usize,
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

    fn text(&self) -> &[u8] {
        &self.text[..self.ends[..self.count].last().copied().unwrap_or(0)]
    }

    /// The parser would take `"a" b` for `a b`, and a quote that is never closed for a long field.
    fn is_badly_quoted(&self) -> bool {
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

pub fn read(
    text: impl BufRead,
    layout: Layout,
    chunk_rows: usize,
    emit: &mut dyn FnMut(Chunk) -> bool,
) -> Result<()> {
    let layout = Arc::new(layout);
    let mut splitter = Splitter::new(text.chain(&b"\n"[..]), layout.delimiter, layout.has_quotes);
    let empty = || Rows {
        layout: Arc::clone(&layout),
        text: Vec::new(),
        ends: Vec::new(),
        rows: Vec::new(),
    };
    let mut chunk = empty();
    while splitter.advance()? {
        // Files that were joined repeat their header.
        let is_header = || {
            layout.has_header
                && splitter.count > 1
                && splitter.fields().eq(layout.header.iter().map(Vec::as_slice))
        };
        if splitter.line <= layout.last_skipped_line || splitter.is_blank() || is_header() {
            continue;
        }
        let raw = splitter.is_badly_quoted().then(|| String::from_utf8_lossy(&splitter.raw).into());
        chunk.rows.push((splitter.line, splitter.count, raw));
        chunk.ends.extend(splitter.ends[..splitter.count].iter().map(|end| chunk.text.len() + end));
        chunk.text.extend_from_slice(splitter.text());
        let is_full =
            chunk.rows.len() >= chunk_rows || chunk.text.len() + chunk.ends.len() >= CHUNK_BYTES;
        if is_full && !emit(Chunk::Delimited(std::mem::replace(&mut chunk, empty()))) {
            return Ok(());
        }
    }
    if !chunk.rows.is_empty() {
        emit(Chunk::Delimited(chunk));
    }
    Ok(())
}

impl Rows {
    pub fn for_each(
        &self,
        mut names: Vec<String>,
        leading: &[(usize, Cell)],
        options: &Options,
        visit: &mut Visit,
    ) -> Result<()> {
        let (first, layout, width) = (names.len(), &self.layout, self.layout.names.len());
        let style = if layout.delimiter == b';' { Style::BetweenSemicolons } else { Style::Loose };
        names.extend_from_slice(&layout.names);
        let (mut ends, mut start, mut fields) = (self.ends.iter(), 0, Vec::new());
        for &(line, count, ref raw) in &self.rows {
            fields.clear();
            for &end in ends.by_ref().take(count) {
                let field = str::from_utf8(&self.text[start..end]).map_err(|_| not_utf8(line))?;
                let unpadded =
                    field.strip_prefix(' ').filter(|_| layout.is_padded && !fields.is_empty());
                fields.push(unpadded.unwrap_or(field));
                start = end;
            }
            let used =
                fields.iter().rposition(|it| !it.trim().is_empty()).map_or(0, |last| last + 1);
            let flaw = match raw {
                Some(raw) => {
                    Some(("a quote is not closed, or text follows it".into(), raw.clone()))
                }
                None if count < width || used > width => {
                    let reason = format!("{width} fields are expected, and the row has {count}");
                    Some((reason, fields.join(&char::from(layout.delimiter).to_string())))
                }
                None => None,
            };
            let mut cells = Vec::with_capacity(names.len());
            cells.extend_from_slice(leading);
            for (place, &field) in fields.iter().enumerate().take(width) {
                if !field.is_empty() || !layout.is_unnamed[place] {
                    cells.push((first + place, loose(field.into(), style, options)));
                }
            }
            visit(Record { line, names: &names, cells, flaw })?;
        }
        Ok(())
    }
}
