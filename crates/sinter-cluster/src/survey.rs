//! Finding out whether any row has certain values in an index, as a constraint must.
//!
//! A scan and the reads of its rows are of different moments. In between, a row may trade its hint
//! for another with the same values. So a range that shows no live hint is scanned again, until it
//! shows nothing new.

use std::collections::BTreeSet;
use std::ops::Range;

use sinter_catalog::{Index, Table};
use sinter_store::KeyRange;
use sinter_types::Result;

use crate::backend::{Address, Item, Key, Partition, Scan, Version};
use crate::format::AttemptId;
use crate::hints::{self, Hint, Standing};
use crate::read::{self, Found};
use crate::{Link, Placement};

const SEARCHES_AT_ONCE: usize = 1000;
const PAGE_ITEMS: usize = 256;

/// A range of one index, which may be the primary key.
#[derive(Clone)]
pub struct Search<'a> {
    table: &'a Table,
    index: &'a Index,
    keys: Range<Key>,
    partitions: Vec<Partition>,
}

#[derive(Default)]
pub struct Survey {
    /// If there are any, there may be more.
    pub holders: Vec<Holder>,
    /// Those that may yet commit a row in the range.
    pub undecided: Vec<AttemptId>,
    /// If the range lies in one partition, it has been judged as far as this version.
    pub version: Version,
    judged: BTreeSet<(Address, Version)>,
}

/// A row that has the values.
pub struct Holder {
    /// What led to the row.
    pub hint: Address,
    pub row: Address,
    pub found: Found,
}

impl<'a> Search<'a> {
    pub fn new(link: &Link, table: &'a Table, index: &'a Index, range: &KeyRange) -> Self {
        let placement = Placement::of(table, index, link.layout);
        let partitions = placement.partitions(&range.start, &range.end);
        Self { table, index, keys: range.to_bytes(), partitions }
    }

    /// `None` if the item is a row itself.
    fn hint(&self, item: &'a Item) -> Option<Hint<'a>> {
        let Self { table, index, .. } = *self;
        (index.id != table.primary_key().id).then(|| Hint { table, index, key: &item.address.key })
    }

    fn scan(&self) -> Scan<'_> {
        let keys = self.keys.clone();
        Scan { partitions: &self.partitions, keys, reverse: false, limit: PAGE_ITEMS }
    }
}

/// One survey for each search. It passes over the rows that are `ignored`.
pub fn survey(
    link: &Link,
    searches: &[Search<'_>],
    ignored: &dyn Fn(&Table, &Address) -> bool,
) -> Result<Vec<Survey>> {
    let mut surveys: Vec<_> = searches.iter().map(|_| Survey::default()).collect();
    let chunks = searches.chunks(SEARCHES_AT_ONCE).zip(surveys.chunks_mut(SEARCHES_AT_ONCE));
    for (searches, surveys) in chunks {
        let mut open: Vec<_> = searches.iter().zip(surveys).collect();
        while !open.is_empty() {
            let scanned = scan(link, &open.iter().map(|(search, _)| *search).collect::<Vec<_>>())?;
            let mut news = Vec::new();
            for ((search, survey), (items, version)) in open.iter_mut().zip(scanned) {
                survey.version = version;
                news.push(survey.news_among(items, search, link, ignored)?);
            }
            judge(link, &mut open, &news)?;
            let mut news = news.iter();
            open.retain(|(_, survey)| {
                news.next().is_some_and(|items| !items.is_empty()) && survey.holders.is_empty()
            });
        }
    }
    Ok(surveys)
}

/// All items of each range, and a version such that whatever is missing has a later one.
fn scan(link: &Link, searches: &[&Search<'_>]) -> Result<Vec<(Vec<Item>, Version)>> {
    let scans: Vec<_> = searches.iter().map(|search| search.scan()).collect();
    let mut scanned = Vec::new();
    for (search, page) in searches.iter().zip(link.scan(&scans)?) {
        if page.rest.is_some() {
            scanned.push(scan_pages(link, search)?);
            continue;
        }
        let newest = page.items.iter().map(|item| item.stored.version).max();
        scanned.push((page.items, newest.unwrap_or_default()));
    }
    Ok(scanned)
}

/// The pages are of different moments, so only a version from before them all will do.
fn scan_pages(link: &Link, search: &Search<'_>) -> Result<(Vec<Item>, Version)> {
    let version = link.status(&search.partitions)?.iter().map(|status| status.version).min();
    Ok((link.all_items(search.scan())?, version.unwrap_or_default()))
}

/// `news` has the items of each open search.
fn judge(link: &Link, open: &mut [(&Search<'_>, &mut Survey)], news: &[Vec<Item>]) -> Result<()> {
    let (mut hints, mut cells) = (Vec::new(), Vec::new());
    for ((search, _), items) in open.iter().zip(news) {
        for item in items {
            match search.hint(item) {
                Some(hint) => hints.push(hint),
                None => cells.push(item.clone()),
            }
        }
    }
    let mut of_hints = hints::judge(link, &hints)?.into_iter();
    let mut rows = read::resolve_items(link, cells)?.into_iter();
    for ((search, survey), items) in open.iter_mut().zip(news) {
        for item in items {
            let standing = match search.hint(item) {
                Some(_) => of_hints.next(),
                None => rows.next().map(standing_of_row),
            };
            match standing {
                Some(Standing::Live(row, found)) => {
                    survey.holders.push(Holder { hint: item.address.clone(), row, found: *found })
                }
                Some(Standing::Undecided(attempt)) => survey.undecided.push(attempt),
                Some(Standing::Stale) | None => {}
            }
        }
    }
    Ok(())
}

fn standing_of_row((row, found): (Address, Found)) -> Standing {
    if found.image().is_some() {
        return Standing::Live(row, Box::new(found));
    }
    found.rival().map_or(Standing::Stale, Standing::Undecided)
}

impl Survey {
    fn news_among(
        &mut self,
        items: Vec<Item>,
        search: &Search<'_>,
        link: &Link,
        ignored: &dyn Fn(&Table, &Address) -> bool,
    ) -> Result<Vec<Item>> {
        let mut news = Vec::new();
        for item in items {
            let row = search.hint(&item).map(|hint| hint.row(link.layout)).transpose()?;
            if !ignored(search.table, row.as_ref().unwrap_or(&item.address))
                && self.judged.insert((item.address.clone(), item.stored.version))
            {
                news.push(item);
            }
        }
        Ok(news)
    }
}
