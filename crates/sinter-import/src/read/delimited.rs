//! CSV, TSV and Hive's text.

use std::io::BufRead;
use std::sync::Arc;

use super::layout::Layout;
use super::splitter::Splitter;
use super::{CHUNK_BYTES, Chunk, Visit, loose, not_utf8};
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
