//! JSON Lines. An array of objects, and objects that span lines, are read too.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::io::{BufRead, Read};

use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use sinter_types::limits::MAX_IMPORTED_RECORD_BYTES;
use sinter_types::{DataType, Json, Value};

use super::{BY_COUNT, CHUNK_BYTES, Chunk, Visit, loose, not_utf8, too_long};
use crate::Options;
use crate::cell::{BOOLEAN, Cell, Record, Style};
use crate::failure::Result;

/// The member of a rejected row that says why. The strings of such a row are read as loosely as a CSV's.
pub const REJECTION: &str = "_rejected";

#[derive(Default)]
pub struct Documents {
    text: Vec<u8>,
    /// Each with its [place](Record::line), and where it ends in `text`.
    documents: Vec<(u64, usize)>,
}

pub fn read(
    mut text: impl BufRead,
    start: &[u8],
    chunk_rows: usize,
    emit: &mut dyn FnMut(Chunk) -> bool,
) -> Result<()> {
    // Where each has a line, one that is broken takes no other with it.
    let mut lines =
        start.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(|it| !it.is_empty());
    let is_whole =
        |line: &[u8]| line[0] == b'{' && serde_json::from_slice::<IgnoredAny>(line).is_ok();
    let is_in_lines =
        !start.trim_ascii_start().starts_with(b"[") && lines.by_ref().take(2).any(is_whole);
    let (mut chunk, mut line) = (Documents::default(), 1);
    let (mut count, mut last_place) = (0, 0);
    loop {
        let begin = chunk.text.len();
        let first_line = match is_in_lines {
            true => read_line(&mut text, &mut line, &mut chunk.text)?,
            false => read_object(&mut text, &mut line, &mut chunk.text)?,
        };
        match &chunk.text[begin..] {
            [] => break,
            document if document.len() > MAX_IMPORTED_RECORD_BYTES => {
                return Err(too_long(first_line));
            }
            document if document.trim_ascii().is_empty() => chunk.text.truncate(begin),
            _ => {
                count += 1;
                last_place = if first_line > last_place { first_line } else { BY_COUNT | count };
                chunk.documents.push((last_place, chunk.text.len()));
            }
        }
        let is_full = chunk.documents.len() >= chunk_rows || chunk.text.len() >= CHUNK_BYTES;
        if is_full && !emit(Chunk::Json(std::mem::take(&mut chunk))) {
            return Ok(());
        }
    }
    if !chunk.documents.is_empty() {
        emit(Chunk::Json(chunk));
    }
    Ok(())
}

/// Returns the line that it starts on.
fn read_line(text: &mut impl BufRead, line: &mut u64, out: &mut Vec<u8>) -> Result<u64> {
    text.take(MAX_IMPORTED_RECORD_BYTES as u64 + 1).read_until(b'\n', out)?;
    Ok(std::mem::replace(line, *line + 1))
}

/// As `read_line`, up to the brace that closes the next object.
fn read_object(text: &mut impl BufRead, line: &mut u64, out: &mut Vec<u8>) -> Result<u64> {
    let (begin, mut first_line) = (out.len(), *line);
    let (mut depth, mut is_in_string, mut is_escaped) = (0_usize, false, false);
    for byte in text.bytes() {
        let byte = byte?;
        *line += u64::from(byte == b'\n');
        if out.len() == begin && (byte.is_ascii_whitespace() || b"[],".contains(&byte)) {
            first_line = *line;
            continue;
        }
        out.push(byte);
        match byte {
            _ if std::mem::take(&mut is_escaped) => {}
            b'\\' if is_in_string => is_escaped = true,
            b'"' => is_in_string = !is_in_string,
            b'{' if !is_in_string => depth += 1,
            b'}' if !is_in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        let is_closed = depth == 0 && !is_in_string && b"},\n".contains(&byte);
        if is_closed || out.len() - begin > MAX_IMPORTED_RECORD_BYTES {
            break;
        }
    }
    Ok(first_line)
}

impl Documents {
    pub fn for_each(
        &self,
        mut names: Vec<String>,
        leading: &[(usize, Cell)],
        options: &Options,
        visit: &mut Visit,
    ) -> Result<()> {
        let known = leading.iter().map(|(place, _)| (Cow::Owned(names[*place].clone()), *place));
        let (mut places, mut start): (HashMap<_, _>, _) = (known.collect(), 0);
        for &(line, end) in &self.documents {
            let text = str::from_utf8(&self.text[start..end]).map_err(|_| not_utf8(line))?.trim();
            start = end;
            let (mut cells, mut flaw) = (leading.to_vec(), None);
            match members(text.strip_suffix(',').unwrap_or(text), options) {
                Err(reason) => flaw = Some((reason, text.to_owned())),
                Ok(members) => {
                    for (name, cell) in members {
                        let place = *places.entry(name).or_insert_with_key(|name| {
                            names.push(name.to_string());
                            names.len() - 1
                        });
                        match cells[..leading.len()].iter_mut().find(|(own, _)| *own == place) {
                            Some((_, partition)) => *partition = cell,
                            None => cells.push((place, cell)),
                        }
                    }
                }
            }
            visit(Record { line, names: &names, cells, flaw })?;
        }
        Ok(())
    }
}

fn members<'a>(text: &'a str, options: &Options) -> Result<Vec<(Cow<'a, str>, Cell<'a>)>, String> {
    let invalid = |error: serde_json::Error| {
        format!("this is no JSON object: {error}").replace(" line 1 ", " ")
    };
    let Members(mut members) = serde_json::from_str(text).map_err(invalid)?;
    let was_rejected = members.extract_if(.., |(name, _)| name.0 == REJECTION).count() > 0;
    if was_rejected && members.is_empty() {
        return Err("this row was rejected as a whole, and has no fields".into());
    }
    let style = if was_rejected { Style::Loose } else { Style::Json };
    let cell = |raw: &'a str| -> Result<_, String> {
        Ok(match raw.as_bytes() {
            [b'n', ..] => Cell::Null,
            [letter @ (b't' | b'f'), ..] => Cell::Typed((*letter == b't').into(), BOOLEAN),
            [b'"', ..]
                if was_rejected
                    && let Ok(Json::Opaque { bytes, .. }) = Json::parse_with_types(raw) =>
            {
                Cell::Typed(Value::Bytes(bytes), DataType::varbinary(u32::MAX))
            }
            [b'"', ..] => {
                loose(serde_json::from_str::<Text>(raw).map_err(invalid)?.0, style, options)
            }
            [b'{' | b'[', ..] => match Json::parse(raw) {
                Ok(document) => Cell::Typed(Value::from(document), DataType::Json),
                Err(_) => Cell::Unfit(raw.into(), "is too deep, or has too large a number"),
            },
            _ => Cell::number(raw).unwrap_or_else(|| Cell::Text(raw.into(), Style::Declared)),
        })
    };
    members.into_iter().map(|(name, raw)| Ok((name.0, cell(raw.get())?))).collect()
}

/// It is copied only if it has escapes.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// In their order, and with numbers as they are written.
struct Members<'a>(Vec<(Text<'a>, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
