//! Going through an index in short steps, each in a view of its own.

use rocksdb::DB;
use sinter_catalog::{Bookmark, IndexId};
use sinter_types::Result;

use crate::format::keys::{self, Key};
use crate::rocks::view::View;
use crate::{KeyRange, errors};

const KEYS_PER_STEP: usize = 256;
const BYTES_PER_STEP: usize = 256 << 10;

pub struct Walk<'a> {
    view: &'a View,
    unread: KeyRange,
}

impl<'a> Walk<'a> {
    /// Goes on at the bookmark, if that is in the index.
    pub fn new(db: &DB, view: &'a View, index: IndexId, from: Option<&Bookmark>) -> Result<Self> {
        if let Some(Bookmark { next, end }) = from.filter(|from| Self::is_in(index, from)) {
            let unread = KeyRange::spanning(Key::from_slice(next), Key::from_slice(end));
            return Ok(Self { view, unread });
        }
        let mut unread = KeyRange::whole(index);
        let last = view.iterate(db, &unread, true);
        last.status().map_err(errors::storage)?;
        let end = last.key().map_or_else(|| unread.start.clone(), keys::successor);
        drop(last);
        unread.end = end;
        Ok(Self { view, unread })
    }

    pub fn is_in(index: IndexId, bookmark: &Bookmark) -> bool {
        keys::is_of_index(&bookmark.next, index)
    }

    pub fn bookmark(&self) -> Bookmark {
        Bookmark { next: self.unread.start.to_vec(), end: self.unread.end.to_vec() }
    }

    /// `visit` returns how many other bytes it has read. Returns `None` at the end.
    pub fn step(
        self,
        mut visit: impl FnMut(&[u8], &[u8]) -> Result<usize>,
    ) -> Result<Option<Bookmark>> {
        let mut entries = self.view.sweeper(&self.unread);
        let (mut count, mut bytes) = (0, 0);
        while let Some((key, value)) = entries.item() {
            if count == KEYS_PER_STEP || bytes >= BYTES_PER_STEP {
                return Ok(Some(Bookmark { next: key.to_vec(), ..self.bookmark() }));
            }
            bytes += value.len() + visit(key, value)?;
            count += 1;
            entries.next();
        }
        entries.status().map(|()| None).map_err(errors::storage)
    }
}
