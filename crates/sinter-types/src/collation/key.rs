//! Keys: bytes that order as their strings do. This format is frozen, for indexes hold it.
//!
//! A key is one code for each weight of the string, and then [`END`]. No code contains `END`, so a
//! key can be skipped without knowing its collation.
//!
//! A table divides the weights into segments, one for each first byte from [`FIRST_CODE`] up. The
//! position within the segment follows in no, one or two digits, as the segment's size demands.
//! Every printable ASCII character has a segment to itself; most alphabets take two bytes a letter,
//! and ideographs three. Collations without a table use the string's bytes as their own codes.
//!
//! PAD SPACE compares as if endless spaces followed, so `'a\t' < 'a \t' < 'a' = 'a ' < 'a b'`.
//! Trailing spaces are dropped, and any other space is coded by what follows its run:
//!
//! ```text
//! BELOW_SPACE < SPACE_BEFORE_LOWER < END < SPACE < FIRST_CODE..
//! ```

use super::Collation;
use super::table::Table;
use crate::{Result, errors};

/// Starts the two-byte code of a weight that is less than a padding space's.
const BELOW_SPACE: u8 = 0;
const SPACE_BEFORE_LOWER: u8 = 1;
const END: u8 = 2;
const SPACE: u8 = 3;
const FIRST_CODE: u8 = 4;
/// The radix of the bytes after a code's first, which avoid the four above.
const DIGITS: u16 = 256 - FIRST_CODE as u16;

impl Collation {
    /// Appends bytes that order, and are equal, exactly as [`compare`](Self::compare) says.
    pub fn write_key(self, text: &str, out: &mut Vec<u8>) {
        self.write_key_prefix(text, out);
        out.push(END);
    }

    /// Appends bytes that begin the key of every string that matches `LIKE 'prefix%'`.
    pub fn write_key_prefix(self, prefix: &str, out: &mut Vec<u8>) {
        let mut key = KeyWriter { start: out.len(), out };
        match self.table() {
            Some(table) => key.write_weighted(table, self.pads_space(), prefix),
            None if self.pads_space() => key.write_padded_bytes(prefix.as_bytes()),
            None => write_bytes_key_prefix(prefix.as_bytes(), key.out),
        }
        let length = key.out.len() - key.trailing_spaces().len();
        out.truncate(length);
    }
}

/// [`Collation::write_key`] for a binary string.
pub(crate) fn write_bytes_key(bytes: &[u8], out: &mut Vec<u8>) {
    write_bytes_key_prefix(bytes, out);
    out.push(END);
}

fn write_bytes_key_prefix(bytes: &[u8], out: &mut Vec<u8>) {
    out.reserve(bytes.len() + 1);
    for run in bytes.split_inclusive(|&byte| byte <= FIRST_CODE) {
        match run {
            [plain @ .., low @ ..=FIRST_CODE] => {
                out.extend_from_slice(plain);
                out.extend([FIRST_CODE, FIRST_CODE + low]);
            }
            plain => out.extend_from_slice(plain),
        }
    }
}

/// Moves past one key of any collation, whose bytes may have been inverted to sort descending.
pub fn skip_key(input: &mut &[u8], inverted: bool) -> Result<()> {
    let end = if inverted { !END } else { END };
    let length = memchr::memchr(end, input).ok_or_else(|| errors::internal("key without end"))?;
    *input = &input[length + 1..];
    Ok(())
}

struct KeyWriter<'a> {
    out: &'a mut Vec<u8>,
    start: usize,
}

impl KeyWriter<'_> {
    fn write_weighted(&mut self, table: &Table, pads: bool, text: &str) {
        // Translate every byte first and look for a failure afterwards: both loops are branchless.
        self.out.reserve(text.len() + 1);
        self.out.extend(text.bytes().map(|byte| table.ascii_codes[usize::from(byte)]));
        let Some(translated) = memchr::memchr(0, &self.out[self.start..]) else { return };
        self.out.truncate(self.start + translated);

        let space = pads.then(|| table.space_weight());
        for character in text[translated..].chars() {
            match table.ascii_codes.get(character as usize) {
                Some(&code @ 1..) => self.out.push(code),
                _ => self.write_character(table, space, character),
            }
        }
    }

    fn write_character(&mut self, table: &Table, space: Option<u16>, character: char) {
        let mut weights = table.weights_of(character);
        while let Some(weight) = weights.next() {
            match space {
                Some(space) if weight == space => self.out.push(SPACE),
                Some(space) if weight < space => self.write_below_space((space - weight) as u8),
                _ => self.write_weight(table, weight),
            }
            if table.starts_pair(weight)
                && let Some(second) = weights.next()
            {
                self.write_two_digits(second & 0x7FFF);
            }
        }
    }

    fn write_weight(&mut self, table: &Table, weight: u16) {
        let (number, segment) = table.segment(weight);
        self.out.push(FIRST_CODE + number);
        let position = weight - segment.start();
        match segment.end() - segment.start() {
            0 => {}
            1..DIGITS => self.out.push(FIRST_CODE + position as u8),
            _ => self.write_two_digits(position),
        }
    }

    fn write_two_digits(&mut self, number: u16) {
        self.out.extend([number / DIGITS, number % DIGITS].map(|digit| FIRST_CODE + digit as u8));
    }

    fn write_padded_bytes(&mut self, bytes: &[u8]) {
        self.out.reserve(bytes.len() + 1);
        for &byte in bytes {
            match byte {
                b' ' => self.out.push(SPACE),
                ..b' ' => self.write_below_space(b' ' - byte),
                _ => self.out.push(byte),
            }
        }
    }

    fn write_below_space(&mut self, distance: u8) {
        self.trailing_spaces().fill(SPACE_BEFORE_LOWER);
        self.out.extend([BELOW_SPACE, u8::MAX - distance]);
    }

    fn trailing_spaces(&mut self) -> &mut [u8] {
        let key = &mut self.out[self.start..];
        let kept = key.iter().rposition(|&byte| byte != SPACE).map_or(0, |last| last + 1);
        &mut key[kept..]
    }
}
