//! From a file to chunks of records.
//!
//! One thread reads, and does only what must be done in order. A chunk is taken apart on another.

mod arrow;
mod columnar;
mod delimited;
mod json;
mod layout;
mod splitter;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::panic::{self, AssertUnwindSafe};

use encoding_rs_io::DecodeReaderBytesBuilder;

pub use self::json::REJECTION;
use crate::cell::{Cell, Record, Style};
use crate::failure::{Failure, Result, failure};
use crate::source::Input;
use crate::{Format, Options};

/// A chunk of text ends with the record that takes it to this size.
const CHUNK_BYTES: usize = 4 << 20;
/// So much of a text is looked at to tell its format and layout.
const SAMPLE_BYTES: usize = 256 << 10;

/// The [unit](Chunk::unit) of text.
pub const LINE: &str = "line";
/// Once two JSON objects have shared a line, the place of each is its number with this bit.
pub const BY_COUNT: u64 = 1 << 39;

/// What reading takes beside the file.
pub struct Reading<'a> {
    pub options: &'a Options,
    /// The columns that a file without a header gives, in order.
    pub columns: Vec<String>,
    /// All names that a header may be expected to have.
    pub known_names: Vec<String>,
    pub chunk_rows: usize,
}

pub enum Chunk {
    Delimited(delimited::Rows),
    Json(json::Documents),
    Columns(arrow::Columns),
}

/// Takes a chunk, and the share of the file that is read. Tells whether to go on.
pub type Emit<'a> = dyn FnMut(Chunk, f64) -> bool + 'a;
pub type Visit<'a> = dyn FnMut(Record<'_>) -> Result<()> + 'a;

impl Chunk {
    /// The names of a record are `leading`, those of the input's partitions, and then its own.
    pub fn for_each(
        &self,
        input: &Input,
        leading: Vec<String>,
        options: &Options,
        visit: &mut Visit,
    ) -> Result<()> {
        let (mut names, mut cells) = (leading, Vec::new());
        for (name, value) in input.partitions.iter().filter(|(name, _)| !self.has_field(name)) {
            let text = value.as_ref().map(|text| Cell::Text(text.clone().into(), Style::Loose));
            cells.push((names.len(), text.unwrap_or(Cell::Null)));
            names.push(name.clone());
        }
        match self {
            Self::Delimited(rows) => rows.for_each(names, &cells, options, visit),
            Self::Json(documents) => documents.for_each(names, &cells, options, visit),
            Self::Columns(columns) => columns.for_each(names, &cells, visit),
        }
    }

    /// Whether a record may lack a field that others have.
    pub fn is_sparse(&self) -> bool {
        matches!(self, Self::Json(_))
    }

    /// What the numbers of its records count.
    pub fn unit(&self) -> &'static str {
        if matches!(self, Self::Columns(_)) { "row" } else { LINE }
    }

    fn has_field(&self, name: &str) -> bool {
        let is_it = |own: &String| sinter_catalog::same_name(own, name);
        match self {
            Self::Delimited(rows) => rows.layout.names.iter().any(is_it),
            Self::Json(_) => false,
            Self::Columns(columns) => columns.names.iter().any(is_it),
        }
    }
}

impl Reading<'_> {
    /// `note` is told of what is passed over.
    pub fn read(&self, input: &Input, note: &dyn Fn(String), emit: &mut Emit) -> Result<()> {
        // The readers of Parquet and ORC panic at some kinds of damage.
        let read = AssertUnwindSafe(|| self.read_unguarded(input, note, emit));
        panic::catch_unwind(read).unwrap_or_else(|_| Err(Failure("the file is damaged".into())))
    }

    fn read_unguarded(&self, input: &Input, note: &dyn Fn(String), emit: &mut Emit) -> Result<()> {
        let file = input.open()?;
        let mut raw = BufReader::new(&file);
        let is_packed = is_gzip(raw.fill_buf()?) || is_zstd(raw.fill_buf()?);
        let (start, bytes) = sample(unpacked(raw)?)?;
        let format = self.options.format.or_else(|| binary_format(&start, input));
        if let Some(format @ (Format::Parquet | Format::Orc)) = format {
            let file = if is_packed { copy_of(bytes)? } else { file.try_clone()? };
            return columnar::read(file, format, self.chunk_rows, emit);
        }
        let mut decoding = DecodeReaderBytesBuilder::new();
        decoding
            .encoding(self.options.encoding)
            .bom_override(true)
            .strip_bom(true)
            .utf8_passthru(true);
        let (start, text) = sample(decoding.build(bytes))?;
        let text = BufReader::with_capacity(SAMPLE_BYTES, text);
        let share = || (&file).stream_position().unwrap_or(0) as f64 / input.bytes.max(1) as f64;
        let emit = &mut |chunk| emit(chunk, share());
        if start.trim_ascii().is_empty() && start.len() < SAMPLE_BYTES {
            return Ok(());
        }
        if self.options.format.is_none()
            && start.iter().take_while(|&&byte| byte != b'\n').any(|&byte| byte == 0)
        {
            return Err(Failure(
                "this is no kind of file that can be read. Save a spreadsheet as CSV; for UTF-16 \
                 without a byte-order mark, give --encoding utf-16le"
                    .into(),
            ));
        }
        match format.unwrap_or_else(|| text_format(&start, input)) {
            Format::Jsonl => json::read(text, &start, self.chunk_rows, emit),
            format => {
                let layout = layout::find(&start, format, input, self, note)?;
                delimited::read(text, layout, self.chunk_rows, emit)
            }
        }
    }
}

fn is_gzip(start: &[u8]) -> bool {
    start.starts_with(b"\x1f\x8b")
}

/// A frame that is to be skipped may come first.
fn is_zstd(start: &[u8]) -> bool {
    matches!(start, [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..])
}

fn unpacked<'a>(mut raw: impl BufRead + 'a) -> io::Result<Box<dyn Read + 'a>> {
    Ok(match raw.fill_buf()? {
        start if is_gzip(start) => Box::new(flate2::bufread::MultiGzDecoder::new(raw)),
        start if is_zstd(start) => Box::new(zstd::Decoder::with_buffer(raw)?),
        _ => Box::new(raw),
    })
}

/// The first bytes, and the whole stream still.
fn sample(mut stream: impl Read) -> Result<(Vec<u8>, impl Read)> {
    let mut start = Vec::new();
    stream.by_ref().take(SAMPLE_BYTES as u64).read_to_end(&mut start).map_err(failure)?;
    Ok((start.clone(), io::Cursor::new(start).chain(stream)))
}

fn copy_of(mut stream: impl Read) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    io::copy(&mut stream, &mut file).map(|_| file)
}

fn has_extension(input: &Input, extensions: &[&str]) -> bool {
    let mut own = input.file_name().split('.').skip(1);
    own.any(|it| extensions.iter().any(|extension| it.eq_ignore_ascii_case(extension)))
}

/// A header may start with the same letters, so there must be more that is not text.
fn binary_format(start: &[u8], input: &Input) -> Option<Format> {
    let is_binary = || start.iter().take(1024).any(|byte| matches!(byte, 0 | 2..=8));
    match start {
        [b'P', b'A', b'R', b'1', ..] if is_binary() => Some(Format::Parquet),
        [b'O', b'R', b'C', ..] if is_binary() => Some(Format::Orc),
        [_, ..] if has_extension(input, &["parquet"]) => Some(Format::Parquet),
        [_, ..] if has_extension(input, &["orc"]) => Some(Format::Orc),
        _ => None,
    }
}

fn text_format(start: &[u8], input: &Input) -> Format {
    let first_line = start.split(|&byte| byte == b'\n').next().unwrap_or_default();
    // As Hive names them: 000000_0.
    let is_numbered = input.file_name().split_once('_').is_some_and(|(task, _)| {
        task.len() == 6
            && task.bytes().all(|it| it.is_ascii_digit())
            && !has_extension(input, &["csv", "tsv"])
    });
    let start = start.trim_ascii_start();
    if has_extension(input, &["jsonl", "ndjson", "json"])
        || start.strip_prefix(b"[").unwrap_or(start).trim_ascii_start().starts_with(b"{")
    {
        Format::Jsonl
    } else if first_line.contains(&layout::HIVE_DELIMITER) || is_numbered {
        Format::Hive
    } else {
        Format::Csv
    }
}

/// The unit and the number that a message gives for a record's place.
pub fn named_place(unit: &str, place: u64) -> (&str, u64) {
    if place < BY_COUNT { (unit, place) } else { ("object", place - BY_COUNT) }
}

fn not_utf8(place: u64) -> Failure {
    let (unit, number) = named_place(LINE, place);
    Failure(format!(
        "{unit} {number}: the text is not UTF-8. Name its encoding, as in --encoding windows-1252"
    ))
}

fn too_long(line: u64) -> Failure {
    let limit = sinter_types::limits::MAX_IMPORTED_RECORD_BYTES >> 20;
    Failure(format!("line {line}: the record is longer than {limit} MiB, or a quote is not closed"))
}

/// Text in a field, unless it stands for NULL.
fn loose<'a>(text: std::borrow::Cow<'a, str>, style: Style, options: &Options) -> Cell<'a> {
    let is_null = (text == "\\N" && style.is_loose()) || options.null.iter().any(|it| *it == text);
    if is_null { Cell::Null } else { Cell::Text(text, style) }
}
