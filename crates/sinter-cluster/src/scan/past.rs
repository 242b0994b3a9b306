//! Going back through the versions of rows.

use std::ops::Range;

use sinter_types::Result;

use crate::backend::{Address, Key, Scan};
use crate::format::{RowVersion, keys};
use crate::read::Found;
use crate::{Link, Timestamp};

const MAX_VERSIONS_AT_ONCE: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Search {
    Done,
    GoBack,
}

/// Offers each row's versions to `judge`, newest first, until it is done with the row or there are
/// no more. It starts at `until`, if that is given. The cells answer for the newest, at no cost.
pub fn search(
    link: &Link,
    rows: Vec<(Address, Found)>,
    until: Option<Timestamp>,
    mut judge: impl FnMut(&[u8], RowVersion) -> Result<Search>,
) -> Result<()> {
    let end = until.map_or(Timestamp(u64::MAX), Timestamp::next);
    let mut open: Vec<(Address, Range<Key>)> = Vec::new();
    'rows: for (row, Found { visible, cell, .. }) in rows {
        let mut below = end;
        let is_present = visible.is_some();
        for version in [visible, cell.current].into_iter().flatten() {
            if version.committed < below {
                below = version.committed;
                if judge(&row.key, version)? == Search::Done {
                    continue 'rows;
                }
            }
        }
        if is_present {
            let older = keys::past_key(&row.key, Timestamp(0))..keys::past_key(&row.key, below);
            open.push((row, older));
        }
    }
    let mut limit = 1;
    while !open.is_empty() {
        let scans = open.iter().map(|(row, older)| Scan {
            partitions: std::slice::from_ref(&row.partition),
            keys: older.clone(),
            reverse: true,
            limit,
        });
        let pages = link.scan(&scans.collect::<Vec<_>>())?;
        'pages: for ((row, _), page) in std::mem::take(&mut open).into_iter().zip(pages) {
            for item in page.items {
                let version = RowVersion::read(&mut item.stored.value.as_slice())?;
                if judge(&row.key, version)? == Search::Done {
                    continue 'pages;
                }
            }
            open.extend(page.rest.map(|older| (row, older)));
        }
        limit = MAX_VERSIONS_AT_ONCE.min(limit * 4);
    }
    Ok(())
}
