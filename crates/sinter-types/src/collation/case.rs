//! UPPER and LOWER, which map one character to one by the collation's version of Unicode.
//!
//! A table lists the characters that have another case, in order. A record is three code points of
//! three big-endian bytes each: the character, its upper case and its lower case.

use super::Collation;
use crate::Charset;

type Record = [[u8; 3]; 3];

const fn records(file: &[u8]) -> &[Record] {
    file.as_chunks().0.as_chunks().0
}

static UNICODE_9: &[Record] = records(include_bytes!("tables/cases_0900.bin"));
static UNICODE_5: &[Record] = records(include_bytes!("tables/cases_520.bin"));
static GENERAL: &[Record] = records(include_bytes!("tables/cases_general.bin"));
static LATIN1: &[Record] = records(include_bytes!("tables/cases_latin1.bin"));

impl Collation {
    pub fn to_upper(self, text: &str) -> String {
        self.map_non_ascii(text.to_ascii_uppercase(), |[_, upper, _]| upper)
    }

    pub fn to_lower(self, text: &str) -> String {
        self.map_non_ascii(text.to_ascii_lowercase(), |[_, _, lower]| lower)
    }

    fn map_non_ascii(self, text: String, case: fn(Record) -> [u8; 3]) -> String {
        if text.is_ascii() {
            return text;
        }
        let records = match self {
            Self::Utf8mb4_0900AiCi | Self::Utf8mb4_0900Bin => UNICODE_9,
            Self::Utf8mb4Unicode520Ci => UNICODE_5,
            _ if self.charset() == Charset::Latin1 => LATIN1,
            _ => GENERAL,
        };
        let point = |[high, middle, low]: [u8; 3]| u32::from_be_bytes([0, high, middle, low]);
        let mapped = |character: char| {
            let found = records.binary_search_by_key(&character.into(), |record| point(record[0]));
            char::from_u32(point(case(records[found.ok()?])))
        };
        text.chars().map(|character| mapped(character).unwrap_or(character)).collect()
    }
}
