//! Finding the delimiter and the header of a text file.

use std::cmp::Reverse;
use std::io::Read;

use super::splitter::Splitter;
use super::{Reading, not_utf8};
use crate::Format;
use crate::failure::{Failure, Result, shown};
use crate::names::{find_name, gist};
use crate::source::Input;

pub const HIVE_DELIMITER: u8 = 1;
const DELIMITERS: [u8; 4] = *b",;\t|";
const SAMPLE_RECORDS: usize = 200;
/// So many records may stand above a header.
const MAX_TITLES: usize = 30;

pub struct Layout {
    pub delimiter: u8,
    pub has_quotes: bool,
    /// A space follows each delimiter.
    pub is_padded: bool,
    pub names: Vec<String>,
    /// By place. Such a field counts only where it has a value.
    pub is_unnamed: Vec<bool>,
    pub has_header: bool,
    pub header: Vec<Vec<u8>>,
    pub last_skipped_line: u64,
}

/// The first records, as one delimiter splits them.
struct Sample {
    delimiter: u8,
    records: Vec<(u64, Vec<Vec<u8>>)>,
}

pub fn find(
    start: &[u8],
    format: Format,
    input: &Input,
    reading: &Reading,
    note: &dyn Fn(String),
) -> Result<Layout> {
    let (options, has_quotes) = (reading.options, format != Format::Hive);
    let delimiters = match (options.delimiter, format) {
        (Some(delimiter), _) => vec![delimiter],
        (None, Format::Hive) => vec![HIVE_DELIMITER],
        (None, Format::Tsv) => vec![b'\t'],
        (None, _) => DELIMITERS.to_vec(),
    };
    let has_header = options.header_line.is_some() || (has_quotes && options.fields.is_empty());
    let known: Vec<_> = reading.known_names.iter().map(|name| gist(name)).collect();
    let mut candidates = Vec::new();
    for delimiter in delimiters {
        let sample = Sample::new(start, delimiter, has_quotes)?;
        let place = match options.header_line {
            Some(line) => sample.records.iter().position(|(own, _)| *own == line),
            None if has_header => sample.likeliest_header(&known),
            None => Some(0),
        };
        candidates
            .extend(place.filter(|&it| it < sample.records.len()).map(|place| (sample, place)));
    }
    let best =
        candidates.into_iter().min_by_key(|(sample, place)| Reverse(sample.fit(*place, &known)));
    let (sample, place) = best.ok_or_else(|| Failure("no header is found".into()))?;
    let (line, header) = sample.records[place].clone();
    let mut names = match (&options.fields[..], has_header) {
        ([], true) => {
            header_names(&header, line, known.is_empty() && options.header_line.is_none())?
        }
        ([], false) if reading.columns.is_empty() => vec![String::new(); header.len()],
        ([], false) => {
            let partitions = || input.partitions.iter().map(|(name, _)| name.as_str());
            let own = reading.columns.iter().filter(|it| find_name(it, partitions()).is_none());
            own.cloned().collect()
        }
        (given, _) => given.to_vec(),
    };
    let is_unnamed = names.iter().map(|name| has_header && name.is_empty()).collect();
    for (number, name) in (1..).zip(&mut names).filter(|(_, name)| name.is_empty()) {
        *name = format!("field{number}");
    }
    if place > 0 {
        note(format!("the header is on line {line}, and the text above it is passed over"));
    }
    Ok(Layout {
        delimiter: sample.delimiter,
        has_quotes,
        is_padded: has_header
            && header.len() > 1
            && header[1..].iter().all(|it| it.starts_with(b" "))
            && !header[0].starts_with(b" "),
        names,
        is_unnamed,
        has_header,
        header,
        last_skipped_line: if has_header { line } else { 0 },
    })
}

/// With nothing to compare them with, names that look like data are doubted.
fn header_names(header: &[Vec<u8>], line: u64, is_guessed: bool) -> Result<Vec<String>> {
    let name = |field: &Vec<u8>| str::from_utf8(field).map(|it| it.trim().to_owned());
    let mut names =
        header.iter().map(name).collect::<Result<Vec<_>, _>>().map_err(|_| not_utf8(line))?;
    while names.pop_if(|name| name.is_empty()).is_some() {}
    let is_number =
        |name: &&String| name.contains(char::is_numeric) && !name.contains(char::is_alphabetic);
    match names.iter().find(is_number).filter(|_| is_guessed) {
        None => Ok(names),
        Some(name) => Err(Failure(format!(
            "line {line} has '{}', so it may be no header. Name the fields with --fields, or give \
             --header-line {line}",
            shown(name)
        ))),
    }
}

impl Sample {
    fn new(start: &[u8], delimiter: u8, has_quotes: bool) -> Result<Self> {
        let (mut splitter, mut records) =
            (Splitter::new(start.chain(&b"\n"[..]), delimiter, has_quotes), Vec::new());
        while records.len() < SAMPLE_RECORDS && splitter.advance()? {
            if !splitter.is_blank() {
                records.push((splitter.line, splitter.fields().map(<[u8]>::to_vec).collect()));
            }
        }
        Ok(Self { delimiter, records })
    }

    /// The record with most known names. Failing those, the first that is about as full as any.
    fn likeliest_header(&self, known: &[String]) -> Option<usize> {
        let places = || 0..self.records.len().min(MAX_TITLES);
        let named = places().min_by_key(|&place| Reverse(self.known_names(place, known)));
        let filled = |place: usize| {
            self.records[place].1.iter().filter(|field| !field.trim_ascii().is_empty()).count()
        };
        let width =
            places().max_by_key(|&place| (self.followers(place), self.records[place].1.len()));
        let width = self.records[width?].1.len();
        let fitting = || {
            places().filter(|&place| {
                self.records[place].1.len() + 1 >= width.max(3)
                    || width == 1
                    || self.records[place].1.len() == width
            })
        };
        let fullest = fitting().map(filled).max()?;
        let is_full = |&place: &usize| 2 * filled(place) > fullest;
        named
            .filter(|&place| self.known_names(place, known) > 0)
            .or_else(|| fitting().find(is_full))
    }

    fn known_names(&self, place: usize, known: &[String]) -> usize {
        let gists = self.records[place].1.iter().map(|field| gist(&String::from_utf8_lossy(field)));
        gists.filter(|name| known.contains(name)).count()
    }

    /// How many records from this one on have as many fields.
    fn followers(&self, place: usize) -> usize {
        let width = self.records[place].1.len();
        self.records[place..].iter().filter(|(_, fields)| fields.len() == width).count()
    }

    /// Higher if the delimiter and the header are likelier.
    fn fit(&self, place: usize, known: &[String]) -> impl Ord + use<> {
        let width = self.records[place].1.len();
        let is_split =
            width > 1 && (place == 0 || 2 * self.followers(place) > self.records.len() - place);
        (self.known_names(place, known), is_split, self.followers(place), width)
    }
}
