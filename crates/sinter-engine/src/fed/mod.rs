//! Log-fed indexes: ASYNC, SEARCH and FULLTEXT. Commits do not write them, and yet they show the last write.
//!
//! - `build` fills an index from the rows, for a schema job or because it was lost (`warden`).
//! - `follower` applies the change log to it. Its sink keeps the position with the data.
//! - A statement takes the index's hits, except for the rows that have changed between the index's
//!   position and its own snapshot, or that it has written itself. Those come from an `overlay`, which
//!   is made of the log's `tail`. Every row is then fetched at the snapshot, and tested.
//!
//! Whatever stands in the way of that is the error `INDEX_UNAVAILABLE`, upon which the statement is
//! planned again without such indexes.

mod build;
mod check;
mod documents;
mod entries;
mod follower;
mod overlay;
mod reading;
mod report;
mod tail;
pub mod text;
mod warden;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use parking_lot::{Condvar, Mutex};
use sinter_catalog::{Catalog, Index, IndexId, Table};
use sinter_store::Store;
use sinter_store::errors::{MARK_MOVED, definition_changed, index_unavailable, shutting_down};
use sinter_store::fed::{FedIndex, Mark, Phase, SearchSink, Sink};
use sinter_types::errors::internal;
use sinter_types::limits::THREAD_STACK_BYTES;
use sinter_types::{Error, Interrupt, Result};

pub use self::build::{build, rebuild};
pub use self::check::is_sound;
pub use self::reading::Reading;
pub use self::report::{Report, report};
use self::tail::Tail;
use crate::Engine;

/// Rises with any change to the documents that rows give, or to how a sink keeps them.
const FORMAT: u32 = 1;
/// After a failure, an index is left alone for this long.
const RETRY_INTERVAL: Duration = Duration::from_secs(1);

pub struct FedIndexes {
    store: Arc<dyn Store>,
    pub search: Option<Arc<dyn SearchSink>>,
    statuses: Mutex<HashMap<IndexId, Arc<Status>>>,
    stop: Interrupt,
    stop_bell: (Mutex<()>, Condvar),
}

/// What this node knows of one index.
#[derive(Default)]
pub struct Status {
    tail: Mutex<Tail>,
    /// It was built when last seen. That only spares the planner a question.
    seems_usable: AtomicBool,
    /// Statements that have read it, and those that would have.
    reads: AtomicU64,
    fallbacks: AtomicU64,
    /// Why the last attempt to write it failed, and when.
    failure: Mutex<Option<(Error, Instant)>>,
}

impl Engine {
    /// Starts the threads that keep log-fed indexes. They end with [`shut_down`](Self::shut_down).
    pub fn start_index_followers<'s>(&'s self, scope: &'s Scope<'s, '_>) -> Result<()> {
        let thread = || thread::Builder::new().name("index".into()).stack_size(THREAD_STACK_BYTES);
        for is_search in [false, true] {
            let Some(sink) = self.fed.sink_for(is_search) else { continue };
            let listing = move || Listing { is_search, version: None, indexes: Vec::new() };
            thread()
                .spawn_scoped(scope, move || follower::run(self, sink, listing()))
                .map_err(internal)?;
            thread()
                .spawn_scoped(scope, move || warden::run(self, sink, listing()))
                .map_err(internal)?;
        }
        Ok(())
    }
}

impl FedIndexes {
    pub fn new(store: Arc<dyn Store>) -> Self {
        let (statuses, stop, stop_bell) = Default::default();
        Self { store, search: None, statuses, stop, stop_bell }
    }

    pub fn stop(&self) {
        let _held = self.stop_bell.0.lock();
        self.stop.raise(shutting_down());
        self.stop_bell.1.notify_all();
    }

    pub fn describe(&self, table: &Arc<Table>, index: &Index) -> FedIndex {
        let log = self.store.catalog().policy().server_uuid;
        FedIndex { table: Arc::clone(table), index: index.clone(), log }
    }

    pub fn sink(&self, index: &Index) -> Result<&dyn Sink> {
        self.sink_for(!index.is_ordered()).ok_or_else(|| no_search(index))
    }

    pub fn search_sink(&self, index: &Index) -> Result<&dyn SearchSink> {
        self.search.as_deref().ok_or_else(|| no_search(index))
    }

    /// Whether a plan may count on the index.
    pub fn seems_usable(&self, index: &FedIndex) -> bool {
        let status = self.status(index.index.id);
        if !status.seems_usable.load(Relaxed) {
            let mark = self.sink(&index.index).and_then(|sink| sink.mark(index));
            let is_usable = mark.is_ok_and(|mark| mark.is_some_and(|it| is_built(index, &it)));
            status.seems_usable.store(is_usable, Relaxed);
        }
        status.seems_usable.load(Relaxed)
    }

    pub fn note_fallback(&self, index: IndexId) {
        let status = self.status(index);
        status.seems_usable.store(false, Relaxed);
        status.fallbacks.fetch_add(1, Relaxed);
    }

    /// The log after this position is still to be applied. An index that is stuck holds nothing
    /// back: it is built anew if its place is gone.
    pub fn oldest_position(&self) -> u64 {
        let catalog = self.store.catalog();
        let position = |index: FedIndex| {
            let mark = self.sink(&index.index).ok()?.mark(&index).ok()??;
            self.status(index.index.id).failure.lock().is_none().then_some(mark.position)
        };
        let followed = all_indexes(&catalog).filter(|_| catalog.policy().follows_indexes);
        followed.filter_map(position).min().unwrap_or(u64::MAX)
    }

    fn sink_for(&self, is_search: bool) -> Option<&dyn Sink> {
        if is_search { Some(self.search.as_deref()?) } else { Some(self.store.sink()) }
    }

    fn status(&self, index: IndexId) -> Arc<Status> {
        Arc::clone(self.statuses.lock().entry(index).or_default())
    }

    /// Whether this node is the one to keep the sink's indexes.
    fn is_in_charge(&self, sink: &dyn Sink) -> bool {
        let peers = self.store.peers();
        peers.require_membership().is_ok() && (!sink.is_shared() || peers.is_leader())
    }

    /// Tells whether to go on.
    fn rest(&self, duration: Duration) -> bool {
        let (mutex, bell) = &self.stop_bell;
        bell.wait_while_for(&mut mutex.lock(), |()| self.stop.check().is_ok(), duration);
        self.stop.check().is_ok()
    }

    fn is_resting(&self, index: &FedIndex) -> bool {
        let status = self.status(index.index.id);
        status.failure.lock().as_ref().is_some_and(|(_, time)| time.elapsed() < RETRY_INTERVAL)
    }

    /// Only the first of a run of failures is logged.
    fn note_failure(&self, index: &FedIndex, error: Error) {
        if error.code() == MARK_MOVED || self.stop.check().is_err() {
            return;
        }
        let (status, Table { database, name, .. }) = (self.status(index.index.id), &*index.table);
        if status.failure.lock().replace((error.clone(), Instant::now())).is_none() {
            tracing::warn!("an index of {database}.{name} is held up: {}", error.message());
        }
    }

    fn note_success(&self, index: &FedIndex) {
        self.status(index.index.id).failure.lock().take();
    }
}

fn no_search(index: &Index) -> Error {
    index_unavailable(&index.name, "this engine has no place for search indexes")
}

/// What counts as a letter comes with the compiler and a library, and may differ between builds.
fn basis(index: &FedIndex) -> String {
    match index.index.is_ordered() {
        true => format!("{FORMAT} {}", index.log),
        false => format!("{FORMAT} {} {:?}", index.log, text::UNICODE_VERSIONS),
    }
}

fn is_built(index: &FedIndex, mark: &Mark) -> bool {
    mark.phase == Phase::Following && mark.basis == basis(index)
}

/// Those of a table, with the ones that its job is building.
pub fn indexes_of<'a>(
    table: &'a Arc<Table>,
    catalog: &'a Catalog,
) -> impl Iterator<Item = FedIndex> {
    table.log_fed_indexes().map(|(definition, index)| FedIndex {
        table: match std::ptr::eq(definition, &**table) {
            true => Arc::clone(table),
            false => Arc::new(definition.clone()),
        },
        index: index.clone(),
        log: catalog.policy().server_uuid,
    })
}

/// The index and its table, as another version of the catalog has them.
fn as_of<'c>(index: &FedIndex, catalog: &'c Catalog) -> Result<(&'c Arc<Table>, FedIndex)> {
    let table = catalog.table_by_id(index.table.id).ok_or_else(definition_changed)?;
    let current = indexes_of(table, catalog).find(|it| it.index.id == index.index.id);
    Ok((table, current.ok_or_else(definition_changed)?))
}

fn all_indexes(catalog: &Catalog) -> impl Iterator<Item = FedIndex> {
    catalog.permanent_tables().flat_map(|table| indexes_of(table, catalog))
}

/// The indexes of one sink, as of some catalog version.
struct Listing {
    is_search: bool,
    version: Option<u64>,
    indexes: Vec<FedIndex>,
}

impl Listing {
    /// Tells whether the catalog has changed.
    fn refresh(&mut self, catalog: &Catalog) -> bool {
        let has_changed = self.version.replace(catalog.version()) != Some(catalog.version());
        if has_changed {
            let own = all_indexes(catalog).filter(|it| it.index.is_ordered() != self.is_search);
            self.indexes = own.collect();
        }
        has_changed
    }
}
