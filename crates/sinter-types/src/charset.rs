//! Character sets. Text is always held as UTF-8: a character set limits which characters a value
//! may contain, and says which bytes stand for them outside the server.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Collation;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Charset {
    #[default]
    Utf8mb4,
    Utf8mb3,
    Latin1,
    Ascii,
    Binary,
}

/// MySQL's latin1 is Windows-1252: it differs from ISO 8859-1 in the bytes 0x80 to 0x9F.
const LATIN1_FROM_0X80: [char; 32] = [
    '€', '\u{81}', '‚', 'ƒ', '„', '…', '†', '‡', 'ˆ', '‰', 'Š', '‹', 'Œ', '\u{8D}', 'Ž', '\u{8F}',
    '\u{90}', '‘', '’', '“', '”', '•', '–', '—', '˜', '™', 'š', '›', 'œ', '\u{9D}', 'ž', 'Ÿ',
];

impl Charset {
    pub const ALL: [Self; 5] =
        [Self::Utf8mb4, Self::Utf8mb3, Self::Latin1, Self::Ascii, Self::Binary];

    /// Ignores case, and knows `utf8` as the old name of `utf8mb3`.
    pub fn from_name(name: &str) -> Option<Self> {
        if name.eq_ignore_ascii_case("utf8") {
            return Some(Self::Utf8mb3);
        }
        Self::ALL.into_iter().find(|charset| charset.name().eq_ignore_ascii_case(name))
    }

    pub const fn name(self) -> &'static str {
        match self {
            Self::Utf8mb4 => "utf8mb4",
            Self::Utf8mb3 => "utf8mb3",
            Self::Latin1 => "latin1",
            Self::Ascii => "ascii",
            Self::Binary => "binary",
        }
    }

    /// As SHOW CHARACTER SET gives it.
    pub const fn description(self) -> &'static str {
        match self {
            Self::Utf8mb4 | Self::Utf8mb3 => "UTF-8 Unicode",
            Self::Latin1 => "cp1252 West European",
            Self::Ascii => "US ASCII",
            Self::Binary => "Binary pseudo charset",
        }
    }

    pub const fn default_collation(self) -> Collation {
        match self {
            Self::Utf8mb4 => Collation::Utf8mb4_0900AiCi,
            Self::Utf8mb3 => Collation::Utf8mb3GeneralCi,
            Self::Latin1 => Collation::Latin1SwedishCi,
            Self::Ascii => Collation::AsciiGeneralCi,
            Self::Binary => Collation::Binary,
        }
    }

    /// What the BINARY attribute of a text column selects.
    pub const fn binary_collation(self) -> Collation {
        match self {
            Self::Utf8mb4 => Collation::Utf8mb4Bin,
            Self::Utf8mb3 => Collation::Utf8mb3Bin,
            Self::Latin1 => Collation::Latin1Bin,
            Self::Ascii => Collation::AsciiBin,
            Self::Binary => Collation::Binary,
        }
    }

    pub const fn max_bytes_per_char(self) -> u32 {
        match self {
            Self::Utf8mb4 => 4,
            Self::Utf8mb3 => 3,
            Self::Latin1 | Self::Ascii | Self::Binary => 1,
        }
    }

    pub const fn is_unicode(self) -> bool {
        matches!(self, Self::Utf8mb4 | Self::Utf8mb3)
    }

    pub fn contains(self, character: char) -> bool {
        match self {
            Self::Utf8mb4 | Self::Binary => true,
            Self::Utf8mb3 => character.len_utf8() <= 3,
            Self::Latin1 => latin1_byte(character).is_some(),
            Self::Ascii => character.is_ascii(),
        }
    }

    /// The byte offset in `text` of the first character that this set lacks.
    pub fn first_missing(self, text: &str) -> Option<usize> {
        if matches!(self, Self::Utf8mb4 | Self::Binary) || text.is_ascii() {
            return None;
        }
        text.find(|character| !self.contains(character))
    }

    /// `text` with `?` for each character that this set lacks.
    pub fn restrict(self, text: &str) -> Cow<'_, str> {
        match self.first_missing(text) {
            None => Cow::Borrowed(text),
            Some(_) => Cow::Owned(text.replace(|character| !self.contains(character), "?")),
        }
    }

    /// The bytes of `text` in this set, with `?` for each character that it lacks.
    pub fn encode(self, text: &str) -> Cow<'_, [u8]> {
        if self == Self::Latin1 && !text.is_ascii() {
            return text.chars().map(|character| latin1_byte(character).unwrap_or(b'?')).collect();
        }
        match self.restrict(text) {
            Cow::Borrowed(text) => Cow::Borrowed(text.as_bytes()),
            Cow::Owned(text) => Cow::Owned(text.into_bytes()),
        }
    }

    /// The length of [`encode`](Self::encode)'s result, for text that this set can hold.
    pub fn encoded_length(self, text: &str) -> usize {
        if self == Self::Latin1 { text.chars().count() } else { text.len() }
    }

    /// The text that `bytes` stand for, or else how many of them are valid. `Binary` reads UTF-8.
    pub fn decode(self, bytes: &[u8]) -> Result<Cow<'_, str>, usize> {
        if self == Self::Latin1 && !bytes.is_ascii() {
            return Ok(bytes.iter().copied().map(latin1_character).collect());
        }
        let text = match str::from_utf8(bytes) {
            Ok(text) => text,
            Err(_) => bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid()),
        };
        match self.first_missing(text).unwrap_or(text.len()) {
            valid if valid < bytes.len() => Err(valid),
            _ => Ok(Cow::Borrowed(text)),
        }
    }
}

impl fmt::Display for Charset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

pub(crate) fn latin1_byte(character: char) -> Option<u8> {
    match u8::try_from(character) {
        Ok(byte @ (..0x80 | 0xA0..)) => Some(byte),
        _ => (0x80..).zip(LATIN1_FROM_0X80).find(|pair| pair.1 == character).map(|pair| pair.0),
    }
}

fn latin1_character(byte: u8) -> char {
    match byte {
        0x80..0xA0 => LATIN1_FROM_0X80[usize::from(byte - 0x80)],
        _ => char::from(byte),
    }
}

#[cfg(test)]
mod tests {
    use super::Charset::*;

    #[test]
    fn latin1_keeps_every_byte() {
        let bytes = Vec::from_iter(0..=u8::MAX);
        assert_eq!(Latin1.encode(&Latin1.decode(&bytes).unwrap()), bytes);
        assert_eq!(*Latin1.encode("€中é"), *b"\x80?\xE9");
    }

    #[test]
    fn decoding_stops_at_what_a_set_lacks() {
        let bytes = ["aé😀".as_bytes(), b"\xFF"].concat();
        let valid = [Ascii, Utf8mb3, Utf8mb4].map(|charset| charset.decode(&bytes).unwrap_err());
        assert_eq!(valid, [1, 3, 7]);
    }
}
