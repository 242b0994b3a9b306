//! The weights of characters, read in place from the files that `scripts/collation_tables.py`
//! writes.
//!
//! A file starts with 256 bytes: the key code of each ASCII character whose code is one byte, and
//! 0 for the rest. Four lists of little-endian 16-bit words follow, each after its length:
//!
//! 1. the lowest weight whose key code starts with each byte (see [`super::key`]);
//! 2. for each run of 256 code points, the number of its page of entries;
//! 3. the pages. An entry is 0 if the weights are computed, the only weight if below 0x8000, and
//!    otherwise 0x8000 plus a position in the last list;
//! 4. expansions: a count, and that many weights. An ignorable character has none.

use std::ops::RangeInclusive;

type Words = &'static [[u8; 2]];

pub(super) struct Table {
    pub ascii_codes: &'static [u8; 256],
    segment_starts: Words,
    page_numbers: Words,
    entries: Words,
    expansions: Words,
    unlisted: Unlisted,
}

/// How the characters that a table does not list are weighed.
#[derive(Clone, Copy, PartialEq)]
enum Unlisted {
    CodePoint,
    Unicode4,
    Unicode5,
    Unicode9,
}

macro_rules! tables {
    ($($name:ident = $file:literal $unlisted:ident;)*) => {$(
        pub(super) static $name: Table = Table::new(include_bytes!($file), Unlisted::$unlisted);
    )*};
}

tables! {
    UNICODE_9 = "tables/0900_ai_ci.bin" Unicode9;
    UNICODE_5 = "tables/unicode_520_ci.bin" Unicode5;
    UNICODE_4 = "tables/unicode_ci.bin" Unicode4;
    GENERAL = "tables/general_ci.bin" CodePoint;
    LATIN1_SWEDISH = "tables/latin1_swedish_ci.bin" CodePoint;
    LATIN1_GENERAL = "tables/latin1_general_ci.bin" CodePoint;
    LATIN1_GENERAL_CASED = "tables/latin1_general_cs.bin" CodePoint;
    LATIN1_BINARY = "tables/latin1_bin.bin" CodePoint;
}

const EXPANSION: u16 = 0x8000;
/// The one weight that the older collations give to everything above U+FFFF.
const SUPPLEMENTARY_WEIGHT: u16 = 0xFFFD;
/// MySQL counts the unassigned code points at the end of the block as syllables.
const HANGUL_SYLLABLES: RangeInclusive<u32> = 0xAC00..=0xD7AF;
const TANGUT: RangeInclusive<u32> = 0x17000..=0x18AFF;

/// The weights of one character.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Weights {
    list: [u16; 8],
    count: u8,
}

impl Weights {
    fn new(weights: impl IntoIterator<Item = u16>) -> Self {
        let mut new = Self::default();
        for (slot, weight) in new.list.iter_mut().zip(weights) {
            *slot = weight;
            new.count += 1;
        }
        new
    }

    fn into_iter(self) -> impl Iterator<Item = u16> {
        self.list.into_iter().take(self.count.into())
    }
}

impl Table {
    const fn new(file: &'static [u8], unlisted: Unlisted) -> Self {
        const fn split_list(words: Words) -> (Words, Words) {
            words.split_at(1).1.split_at(u16::from_le_bytes(words[0]) as usize)
        }
        let ascii_codes = &file.as_chunks().0[0];
        let (segment_starts, rest) = split_list(file.split_at(256).1.as_chunks().0);
        let (page_numbers, rest) = split_list(rest);
        let (entries, rest) = split_list(rest);
        let (expansions, _) = split_list(rest);
        Self { ascii_codes, segment_starts, page_numbers, entries, expansions, unlisted }
    }

    pub fn weights(&self, text: &str) -> impl Iterator<Item = u16> {
        text.chars().flat_map(|character| self.weights_of(character))
    }

    pub fn weights_of(&self, character: char) -> impl Iterator<Item = u16> {
        let point = u32::from(character);
        self.listed(point).unwrap_or_else(|| self.computed(point)).into_iter()
    }

    pub fn space_weight(&self) -> u16 {
        self.weights_of(' ').next().unwrap_or_default()
    }

    /// Whether the weights are those of the Unicode Collation Algorithm.
    pub fn follows_unicode(&self) -> bool {
        self.unlisted != Unlisted::CodePoint
    }

    /// Whether `weight` is the first half of an implicit weight, whose second is 0x8000 or more.
    pub fn starts_pair(&self, weight: u16) -> bool {
        self.follows_unicode() && (0xFB00..0xFC00).contains(&weight)
    }

    /// Whether LIKE takes one character for the other. In the Unicode collations, a character
    /// whose weights are computed matches only itself.
    pub fn same_character(&self, left: char, right: char) -> bool {
        if left == right {
            return true;
        }
        let code = |character: char| self.ascii_codes.get(character as usize).copied();
        if let (Some(left @ 1..), Some(right @ 1..)) = (code(left), code(right)) {
            return left == right;
        }
        if !self.follows_unicode() {
            return self.weights_of(left).eq(self.weights_of(right));
        }
        self.listed(left.into()).is_some_and(|weights| self.listed(right.into()) == Some(weights))
    }

    /// The number of the segment that holds `weight`, and the weights in that segment.
    pub fn segment(&self, weight: u16) -> (u8, RangeInclusive<u16>) {
        let starts = self.segment_starts;
        let next = starts.partition_point(|start| u16::from_le_bytes(*start) <= weight);
        let number = next.saturating_sub(1);
        let last = word(starts, next).map_or(u16::MAX, |start| start - 1);
        (number as u8, word(starts, number).unwrap_or_default()..=last)
    }

    fn listed(&self, point: u32) -> Option<Weights> {
        let point = point as usize;
        let page = usize::from(word(self.page_numbers, point / 256)?);
        match word(self.entries, page * 256 + point % 256)? {
            0 => None,
            weight @ ..EXPANSION => Some(Weights::new([weight])),
            entry => {
                let rest = self.expansions.get(usize::from(entry - EXPANSION)..)?;
                let weights = rest.get(1..=usize::from(word(rest, 0)?))?;
                Some(Weights::new(weights.iter().copied().map(u16::from_le_bytes)))
            }
        }
    }

    fn computed(&self, point: u32) -> Weights {
        match (self.unlisted, u16::try_from(point)) {
            (Unlisted::Unicode9, _) if HANGUL_SYLLABLES.contains(&point) => self.hangul(point),
            (Unlisted::Unicode9, _) if TANGUT.contains(&point) => {
                implicit_weights(0xFB00, point - TANGUT.start())
            }
            (Unlisted::Unicode9 | Unlisted::Unicode5, _) | (Unlisted::Unicode4, Ok(_)) => {
                implicit_weights(self.implicit_base(point), point)
            }
            (_, point) => Weights::new([point.unwrap_or(SUPPLEMENTARY_WEIGHT)]),
        }
    }

    /// Common ideographs sort first, then rare ones, then unassigned code points.
    fn implicit_base(&self, point: u32) -> u16 {
        match point {
            0x4E00..=0x9FA5 => 0xFB40,
            0x9FA6..=0x9FD5 if self.unlisted == Unlisted::Unicode9 => 0xFB40,
            0xFA0E..=0xFA29 => 0xFB40,
            0x3400..=0x4DB5 => 0xFB80,
            0x20000..=0x2A6D6 | 0x2A700..=0x2B734 | 0x2B740..=0x2B81D | 0x2B820..=0x2CEA1
                if self.unlisted == Unlisted::Unicode9 =>
            {
                0xFB80
            }
            _ => 0xFBC0,
        }
    }

    /// A syllable weighs as its two or three letters do.
    fn hangul(&self, point: u32) -> Weights {
        const VOWELS: u32 = 21;
        const ENDINGS: u32 = 28;
        let index = point - HANGUL_SYLLABLES.start();
        let (opening, ending) = (index / ENDINGS, index % ENDINGS);
        let letters = [0x1100 + opening / VOWELS, 0x1161 + opening % VOWELS, 0x11A7 + ending];
        let letters = letters.into_iter().take(if ending == 0 { 2 } else { 3 });
        Weights::new(letters.filter_map(|letter| self.listed(letter)).flat_map(Weights::into_iter))
    }
}

fn implicit_weights(base: u16, point: u32) -> Weights {
    Weights::new([base + (point >> 15) as u16, point as u16 | 0x8000])
}

fn word(words: Words, index: usize) -> Option<u16> {
    words.get(index).copied().map(u16::from_le_bytes)
}
