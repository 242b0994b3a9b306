//! How a locking read learns what its node commits while it runs.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use sinter_catalog::TableId;

/// A reader that falls further behind reads its window again.
const MAX_NEWS_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Watches {
    open: Mutex<BTreeMap<(TableId, u64), News>>,
    last_number: AtomicU64,
}

#[derive(Default)]
struct News {
    bodies: Vec<Arc<[u8]>>,
    bytes: usize,
}

/// Gathers the commits to one table, until it is dropped.
pub struct Watch<'a>(&'a Watches, (TableId, u64));

impl Watches {
    pub(crate) fn watch(&self, table: TableId) -> Watch<'_> {
        let id = (table, self.last_number.fetch_add(1, Ordering::Relaxed));
        self.open.lock().insert(id, News::default());
        Watch(self, id)
    }

    pub(super) fn notify(&self, tables: impl Iterator<Item = TableId>, body: &[u8]) {
        let (mut open, mut shared) = (self.open.lock(), None);
        for table in tables {
            for (_, news) in open.range_mut((table, u64::MIN)..=(table, u64::MAX)) {
                news.bytes = news.bytes.saturating_add(body.len());
                if news.bytes <= MAX_NEWS_BYTES {
                    news.bodies.push(Arc::clone(shared.get_or_insert_with(|| body.into())));
                }
            }
        }
    }
}

impl Watch<'_> {
    /// The bodies of the commits since the last call. `None` if they were too much to keep.
    pub fn take(&self) -> Option<Vec<Arc<[u8]>>> {
        let news = std::mem::take(self.0.open.lock().get_mut(&self.1)?);
        (news.bytes <= MAX_NEWS_BYTES).then_some(news.bodies)
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        self.0.open.lock().remove(&self.1);
    }
}
