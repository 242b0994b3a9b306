//! Going through an index in steps, between which only a [`Bookmark`] is kept.

use sinter_catalog::{Bookmark, IndexId};
use sinter_store::KeyRange;
use sinter_store::format::keys::is_of_index;
use sinter_types::Result;

use crate::Link;
use crate::backend::{Address, Item, Key, Page, Partition, Scan, successor};
use crate::read::{self, Found};

pub struct Walk<'a> {
    link: &'a Link,
    /// All of them, so that it also finds what is in the wrong one.
    partitions: Vec<Partition>,
    /// `None` at the end.
    pub rest: Option<Bookmark>,
    /// A replica that has reached this fence may answer.
    pub replica_fence: Option<u64>,
}

pub type FoundRow = (Address, Found);

impl<'a> Walk<'a> {
    pub fn new(link: &'a Link, rest: Option<Bookmark>) -> Self {
        Self { link, partitions: link.layout.partitions(), rest, replica_fence: None }
    }

    pub fn over(link: &'a Link, range: &KeyRange) -> Self {
        Self::new(link, Some(Bookmark { next: range.start.to_vec(), end: range.end.to_vec() }))
    }

    /// Goes on at the bookmark, if that is in the index. Otherwise it begins, and will end at the key
    /// that is last now.
    pub fn resume(link: &'a Link, index: IndexId, from: Option<&Bookmark>) -> Result<Self> {
        if let Some(from) = from.filter(|from| is_of_index(&from.next, index)) {
            return Ok(Self::new(link, Some(from.clone())));
        }
        let (mut walk, whole) = (Self::new(link, None), KeyRange::whole(index));
        let mut unread = Some(whole.to_bytes());
        while let Some(keys) = unread.filter(|_| walk.rest.is_none()) {
            let scan = Scan { partitions: &walk.partitions, keys, reverse: true, limit: 1 };
            let Page { items, rest } = link.page(scan)?;
            let end = items.first().map(|last| successor(&last.address.key));
            walk.rest = end.map(|end| Bookmark { next: whole.start.to_vec(), end });
            unread = rest;
        }
        Ok(walk)
    }

    /// About `limit` items. There may be none, also before the end.
    pub fn items(&mut self, limit: usize) -> Result<Vec<Item>> {
        let Some(Bookmark { next, end }) = self.rest.clone() else { return Ok(Vec::new()) };
        let scan = [Scan { partitions: &self.partitions, keys: next..end, reverse: false, limit }];
        let mut pages = match self.replica_fence {
            Some(fence) => self.link.scan_replica(&scan, fence)?,
            None => self.link.scan(&scan)?,
        };
        let Page { items, rest } = pages.pop().unwrap_or_default();
        self.rest = rest.map(|rest| Bookmark { next: rest.start, end: rest.end });
        Ok(items)
    }

    /// As `items`, for a primary key. It leaves out what has no row.
    pub fn rows(&mut self, limit: usize) -> Result<Vec<FoundRow>> {
        let items = self.items(limit)?;
        rows_in(self.link, items)
    }

    /// Has the next step begin at a key that this one has given, unless the walk has ended.
    pub fn step_back_to(&mut self, key: &Key) {
        self.rest.iter_mut().for_each(|rest| rest.next.clone_from(key));
    }
}

pub fn rows_in(link: &Link, items: Vec<Item>) -> Result<Vec<FoundRow>> {
    let mut rows = read::resolve_items(link, items)?;
    rows.retain(|(_, found)| found.image().is_some());
    Ok(rows)
}
