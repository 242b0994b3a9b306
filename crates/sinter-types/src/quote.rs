//! Showing a rejected value in a message.

use crate::{Charset, Collation, DataType};

/// More than any message shows.
const MAX_QUOTED_BYTES: usize = 512;

/// The start of a value's text. Messages are in utf8mb3, so other characters show as `?`.
pub(crate) fn quoted(text: &[u8], data_type: &DataType) -> String {
    let start = &text[..text.len().min(MAX_QUOTED_BYTES)];
    match data_type {
        DataType::String { collation: Collation::Binary, .. } => escaped(start),
        _ => Charset::Utf8mb3.restrict(&String::from_utf8_lossy(start)).into_owned(),
    }
}

/// Bytes with `\xNN` for each that is not printable ASCII.
pub fn escaped(bytes: &[u8]) -> String {
    let show = |byte: &u8| match byte {
        b' '..=b'~' => char::from(*byte).to_string(),
        _ => format!("\\x{byte:02X}"),
    };
    bytes.iter().map(show).collect()
}

/// The first few bytes, [`escaped`], and `...` if more follow.
pub fn excerpt(bytes: &[u8]) -> String {
    const SHOWN_BYTES: usize = 6;
    let (shown, hidden) = bytes.split_at(bytes.len().min(SHOWN_BYTES));
    escaped(shown) + if hidden.is_empty() { "" } else { "..." }
}
