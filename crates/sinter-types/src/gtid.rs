//! Sets of global transaction ids, as in `3e11fa47-71ca-11e1-9e33-c80aa9429562:1-5:7`.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use uuid::Uuid;

use crate::{Error, Result};

crate::mysql_errors! {
    malformed(text) = 1772 "HY000" "Malformed GTID set specification '{text:.200}'.";
}

const MAX_TAG_CHARS: usize = 32;
const NUMBERS: Range<u64> = 1..i64::MAX as u64;

/// A server, and a tag that may be empty.
type Source = (Uuid, String);

/// Each source has some ranges, in order and apart from one another.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GtidSet(BTreeMap<Source, Vec<Range<u64>>>);

impl GtidSet {
    /// A server's first `count` transactions.
    pub fn first(server: Uuid, count: u64) -> Self {
        Self::from_iter([((server, String::new()), 1..count.saturating_add(1))])
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Those without a tag, in order.
    pub fn numbers_of(&self, server: Uuid) -> &[Range<u64>] {
        self.0.get(&(server, String::new())).map_or(&[], Vec::as_slice)
    }

    pub fn union(&self, other: &Self) -> Self {
        let both = self.0.iter().chain(&other.0);
        both.flat_map(|(source, ranges)| ranges.iter().map(|it| (source.clone(), it.clone())))
            .collect()
    }

    pub fn without(&self, other: &Self) -> Self {
        let mut left = Vec::new();
        for (source, ranges) in &self.0 {
            let holes = other.0.get(source).map_or(&[][..], Vec::as_slice);
            for range in ranges {
                let later = &holes[holes.partition_point(|hole| hole.end <= range.start)..];
                let mut start = range.start;
                for hole in later.iter().take_while(|hole| hole.start < range.end) {
                    left.push((source.clone(), start..hole.start));
                    start = hole.end;
                }
                left.push((source.clone(), start..range.end));
            }
        }
        left.into_iter().collect()
    }
}

impl FromIterator<(Source, Range<u64>)> for GtidSet {
    fn from_iter<I: IntoIterator<Item = (Source, Range<u64>)>>(ranges: I) -> Self {
        let mut sources = BTreeMap::<_, Vec<_>>::new();
        for (source, range) in ranges.into_iter().filter(|(_, range)| !range.is_empty()) {
            sources.entry(source).or_default().push(range);
        }
        for ranges in sources.values_mut() {
            ranges.sort_unstable_by_key(|range| range.start);
            ranges.dedup_by(|next, kept| {
                let touches = next.start <= kept.end;
                kept.end = if touches { kept.end.max(next.end) } else { kept.end };
                touches
            });
        }
        Self(sources)
    }
}

impl FromStr for GtidSet {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut ranges = Vec::new();
        for list in text.split(',').filter(|list| !list.trim().is_empty()) {
            let mut items = list.split(':').map(str::trim);
            let server = items.next().and_then(|server| Uuid::try_parse(server).ok());
            let mut source = (server.ok_or_else(|| malformed(text))?, String::new());
            for item in items {
                if is_tag(item) {
                    source.1 = item.to_ascii_lowercase();
                } else {
                    ranges.push((source.clone(), range(item).ok_or_else(|| malformed(text))?));
                }
            }
        }
        Ok(ranges.into_iter().collect())
    }
}

fn is_tag(item: &str) -> bool {
    item.len() <= MAX_TAG_CHARS
        && item.starts_with(|first: char| !first.is_ascii_digit())
        && item.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
}

fn range(item: &str) -> Option<Range<u64>> {
    let (first, last) = item.split_once('-').unwrap_or((item, item));
    let number = |text: &str| text.trim().parse().ok().filter(|it| NUMBERS.contains(it));
    Some(number(first)?..number(last)? + 1)
}

impl fmt::Display for GtidSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut previous = None;
        for ((server, tag), ranges) in &self.0 {
            match previous.replace(server) {
                None => write!(f, "{server}")?,
                Some(previous) if previous != server => write!(f, ",\n{server}")?,
                Some(_) => {}
            }
            if !tag.is_empty() {
                write!(f, ":{tag}")?;
            }
            for range in ranges {
                match range.end - 1 {
                    last if last == range.start => write!(f, ":{last}")?,
                    last => write!(f, ":{}-{last}", range.start)?,
                }
            }
        }
        Ok(())
    }
}
