//! Comparing whole strings.

use std::cmp::Ordering;

use super::Collation;
use super::table::Table;
use crate::Charset;

impl Collation {
    pub fn compare(self, left: &str, right: &str) -> Ordering {
        match self.table() {
            Some(table) => compare_weights(table, left, right, self.pads_space()),
            None if self.pads_space() => compare_padded(left.bytes(), right.bytes(), b' '),
            None => left.cmp(right),
        }
    }

    /// What MySQL's WEIGHT_STRING returns.
    pub fn weight_string(self, text: &str) -> Vec<u8> {
        let bytes_per_weight = match self {
            Self::Utf8mb4_0900Bin | Self::Binary => return text.into(),
            Self::Utf8mb4Bin => 3,
            _ if matches!(self.charset(), Charset::Latin1 | Charset::Ascii) => 1,
            _ => 2,
        };
        let bytes = |weight: u32| weight.to_be_bytes().into_iter().skip(4 - bytes_per_weight);
        match self.table() {
            Some(table) => table.weights(text).map(u32::from).flat_map(bytes).collect(),
            None => text.chars().map(u32::from).flat_map(bytes).collect(),
        }
    }
}

pub(super) fn compare_weights(table: &Table, left: &str, right: &str, pads: bool) -> Ordering {
    // Key codes order as weights do, and cost one load.
    let mut equal_bytes = 0;
    for (left, right) in left.bytes().zip(right.bytes()) {
        match [left, right].map(|byte| table.ascii_codes[usize::from(byte)]) {
            [0, _] | [_, 0] => break,
            [left, right] if left != right => return left.cmp(&right),
            _ => equal_bytes += 1,
        }
    }
    let (left, right) = (&left[equal_bytes..], &right[equal_bytes..]);
    if left == right {
        Ordering::Equal
    } else if pads {
        compare_padded(table.weights(left), table.weights(right), table.space_weight())
    } else {
        table.weights(left).cmp(table.weights(right))
    }
}

fn compare_padded<Weight: Copy + Ord>(
    mut left: impl Iterator<Item = Weight>,
    mut right: impl Iterator<Item = Weight>,
    space: Weight,
) -> Ordering {
    loop {
        let ordering = match (left.next(), right.next()) {
            (None, None) => return Ordering::Equal,
            (left, right) => left.unwrap_or(space).cmp(&right.unwrap_or(space)),
        };
        if ordering.is_ne() {
            return ordering;
        }
    }
}
