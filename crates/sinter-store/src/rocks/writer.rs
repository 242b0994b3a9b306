//! The one writer of the change log, and so of all that it describes.
//!
//! 1. A change record is in the same durable batch as its effects, or in the same ingest.
//! 2. A view is published only after the sync, and before the change is acknowledged.
//! 3. A batch that fails uses up no number. RocksDB then refuses writes until it has flushed and left
//!    the log that may hold the batch, so the number's next use cannot meet its first. If it was the
//!    sync that failed, a restart before that may find the batch, so its outcome is unknown.
//! 4. An [`Overwrite`] has no record, because no reader of the log could tell the difference.

use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::{Condvar, Mutex, RwLock};
use rocksdb::{DB, WriteBatch};
use sinter_catalog::{Catalog, CatalogEdit, Difference, IndexId, IndexState};
use sinter_types::{Error, Result, clock, errors::internal};

use super::census::Census;
use super::files::{self, Files};
use super::follower::IndexFollower;
use super::group::Member;
use super::instance::{self, Durability};
use super::journal::Journal;
use super::milestone::Milestone;
use super::mutations::Mutation;
use super::point_cache::PointCache;
use super::shortcuts::Shortcuts;
use super::view::{Era, Moment, View};
use super::{change_log, metadata};
use crate::format::catalog::dropped_indexes;
use crate::format::keys::Key;
use crate::format::log;
use crate::{SchemaChange, Sequel, errors};

/// A record's header and key, and the batch's framing of them.
const RECORD_OVERHEAD_BYTES: usize = 64;

pub struct Writer {
    db: Arc<DB>,
    shortcuts: Arc<Shortcuts>,
    latest: RwLock<Arc<View>>,
    state: Mutex<State>,
    /// Rung with each view. Its mutex is not that of the state, which is held through a sync.
    bell: (Mutex<()>, Condvar),
}

/// A write of the store's own, which changes no row as statements see it.
pub struct Overwrite {
    pub key: Key,
    /// `None` deletes the key.
    pub value: Option<Vec<u8>>,
}

struct State {
    journal: Journal,
    /// That of the latest view, until a write changes it.
    now: Moment,
    /// Earlier catalog versions that may still have views.
    past_eras: Vec<(u64, Weak<()>)>,
    /// Indexes at the end of their build, which follow each commit before it is visible.
    followers: Vec<IndexFollower>,
    /// Those that could not, and why.
    failures: Vec<(IndexId, Error)>,
    is_closed: bool,
    /// The last write failed.
    is_failing: bool,
}

impl Writer {
    pub fn new(
        db: &Arc<DB>,
        journal: Journal,
        catalog: Arc<Catalog>,
        points: PointCache,
    ) -> Result<Self> {
        let shortcuts = Arc::new(Shortcuts { points, gaps: Default::default() });
        let position = change_log::last_number(db)?;
        let (era, census) = Default::default();
        let now = Moment { catalog, era, position, generation: 0, census };
        let view = View::new(db, &shortcuts, now.clone(), Vec::new());
        let state = State {
            journal,
            now,
            past_eras: Vec::new(),
            followers: Vec::new(),
            failures: Vec::new(),
            is_closed: false,
            is_failing: false,
        };
        Ok(Self {
            db: db.clone(),
            shortcuts,
            latest: RwLock::new(Arc::new(view)),
            state: Mutex::new(state),
            bell: Default::default(),
        })
    }

    pub fn latest(&self) -> Arc<View> {
        self.latest.read().clone()
    }

    pub fn is_latest(&self, view: &Arc<View>) -> bool {
        Arc::ptr_eq(&self.latest.read(), view)
    }

    pub fn catalog(&self) -> Arc<Catalog> {
        self.latest.read().catalog.clone()
    }

    pub fn await_view_after(&self, position: u64, timeout: Duration) {
        let (mutex, bell) = &self.bell;
        bell.wait_while_for(&mut mutex.lock(), |()| self.latest().position <= position, timeout);
    }

    /// Sets the outcome of the members that fail.
    pub fn write_group(&self, group: &mut [Member]) {
        let mut state = self.state.lock();
        for member in group.iter_mut() {
            member.outcome = member.commit.follow(&state.now.catalog);
        }
        if let Err(error) = self.write_commits(&mut state, group) {
            for member in group {
                member.outcome = Err(error.clone());
            }
        }
    }

    fn write_commits(&self, state: &mut State, group: &[Member]) -> Result<()> {
        let commits =
            group.iter().filter(|member| member.outcome.is_ok()).map(|member| &member.commit);
        let batch_bytes =
            commits.clone().map(|commit| commit.batch_bytes() + RECORD_OVERHEAD_BYTES).sum();
        let mut batch = WriteBatch::with_capacity_bytes(batch_bytes);
        let (mut position, time) = (state.now.position, clock::microseconds());
        let mut header = Vec::new();
        for commit in commits.clone() {
            position += 1;
            commit.for_each_mutation(|it| instance::set(it.key, it.value, &mut batch))?;
            header.clear();
            log::write_header(commit.kind, time, state.now.catalog.version(), &mut header);
            change_log::add(&self.db, &mut batch, position, &mut header, &commit.body)?;
        }
        state.write(|state| state.journal.commit(&self.db, state.now.position + 1, batch))?;
        state.now.position = position;
        let follow = self.shortcuts.follower(state.now.generation + 1);
        for commit in commits {
            commit.for_each_mutation(follow)?;
            commit.growth.iter().for_each(|&(table, rows)| state.now.census.grow(table, rows));
        }
        self.publish_commits(state);
        Ok(())
    }

    /// Writes what `decide` makes of the latest view, with no commit in between. Commits wait, so
    /// it must be quick.
    pub fn overwrite(
        &self,
        durability: Durability,
        decide: impl FnOnce(&View) -> Result<Vec<Overwrite>>,
    ) -> Result<()> {
        let mut state = self.state.lock();
        let writes = decide(&self.latest())?;
        if writes.is_empty() {
            return Ok(());
        }
        let mutations = writes.iter().map(|Overwrite { key, value }| Mutation {
            key,
            value: value.as_deref(),
            // Nobody has asked for it, so it displaces nothing from the cache.
            is_row: false,
        });
        let mut batch = WriteBatch::new();
        mutations.clone().for_each(|it| instance::set(it.key, it.value, &mut batch));
        state.write(|_| instance::write(&self.db, batch, durability))?;
        mutations.for_each(self.shortcuts.follower(state.now.generation + 1));
        self.publish(&mut state);
        Ok(())
    }

    /// Returns the new catalog, and the indexes whose entries it has deleted.
    pub fn change_catalog(
        &self,
        edit: CatalogEdit,
        sequels: Vec<Sequel>,
    ) -> Result<(Arc<Catalog>, Vec<IndexId>)> {
        let mut state = self.state.lock();
        let difference =
            edit.into_difference(&state.now.catalog).ok_or_else(errors::definition_changed)?;
        let catalog =
            Arc::new(state.now.catalog.apply(&difference).ok_or_else(errors::definition_changed)?);
        state.review_indexes(&difference)?;
        let dropped = dropped_indexes(&state.now.catalog, &difference, &catalog);

        let mut batch = WriteBatch::new();
        metadata::add_difference(&difference, &mut batch)?;
        dropped.iter().for_each(|&index| instance::add_index_deletion(index, &mut batch));
        for index in state.ended_builds(&difference) {
            Milestone::add_removal(index, &mut batch);
        }
        let mut header = Vec::new();
        log::write_header(log::SCHEMA, clock::microseconds(), catalog.version(), &mut header);
        let body = metadata::to_json(&SchemaChange { sequels, difference })?;
        change_log::add(&self.db, &mut batch, state.now.position + 1, &mut header, &body)?;
        state.write(|_| instance::write(&self.db, batch, Durability::Synced))?;

        state.now.position += 1;
        state.begin_era(catalog.clone());
        // An index may have been filled while it was not ready.
        self.shortcuts.gaps.forget(state.now.generation + 1);
        state.followers.retain(|follower| follower.is_building_in(&catalog));
        state.failures.retain(|(index, _)| !dropped.contains(index));
        self.publish(&mut state);
        Ok((catalog, dropped))
    }

    /// Ingests the files of a load, with those that `number` makes of the first free record number,
    /// the time and the catalog. It also returns the last number that it has used.
    pub fn ingest(
        &self,
        load: &[Files],
        replaces_values: bool,
        number: impl FnOnce(u64, u64, &Catalog) -> Result<(Files, u64)>,
    ) -> Result<()> {
        let mut state = self.state.lock();
        if state.is_closed {
            return Err(errors::shutting_down());
        }
        let (numbering, last) =
            number(state.now.position + 1, clock::microseconds(), &state.now.catalog)?;
        let paths = load.iter().chain([&numbering]).flat_map(|files| &files.paths);
        // The journal gives back only commits that come after the last record.
        self.db.flush_wal(true).map_err(errors::storage)?;
        files::ingest(&self.db, paths.collect())?;
        state.now.position = last;
        self.shortcuts.points.follow_load(replaces_values, state.now.generation + 1);
        self.shortcuts.gaps.forget(state.now.generation + 1);
        self.publish(&mut state);
        Ok(())
    }

    /// Has the index follow every commit from now on, until it is ready or gone.
    pub fn attach(&self, follower: IndexFollower) -> Result<()> {
        let mut state = self.state.lock();
        if !follower.is_building_in(&state.now.catalog) {
            return Err(errors::definition_changed());
        }
        state.followers.push(follower);
        self.publish(&mut state);
        Ok(())
    }

    pub fn forget_failure(&self, index: IndexId) {
        self.state.lock().failures.retain(|(failed, _)| *failed != index);
    }

    pub fn require_following(&self, index: IndexId) -> Result<()> {
        self.state.lock().require_following(index)
    }

    pub fn has_views_before(&self, version: u64) -> bool {
        let state = self.state.lock();
        state.past_eras.iter().any(|(past, era)| *past < version && era.strong_count() > 0)
    }

    /// Refuses all later changes.
    pub fn close(&self) {
        self.state.lock().is_closed = true;
    }

    /// For any write but commits, which may have changed tables in any way.
    fn publish(&self, state: &mut State) {
        state.now.census = Census::default();
        self.publish_commits(state);
    }

    fn publish_commits(&self, state: &mut State) {
        state.followers.retain_mut(|follower| {
            let outcome = follower.catch_up(&self.db, state.now.position);
            outcome.map_err(|error| state.failures.push((follower.index(), error))).is_ok()
        });
        state.now.generation += 1;
        let filled = state.followers.iter().map(IndexFollower::index).collect();
        let view = Arc::new(View::new(&self.db, &self.shortcuts, state.now.clone(), filled));
        let _released_after_unlocking = std::mem::replace(&mut *self.latest.write(), view);
        let (mutex, bell) = &self.bell;
        drop(mutex.lock());
        bell.notify_all();
    }
}

impl State {
    fn write(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if self.is_closed {
            return Err(errors::shutting_down());
        }
        let outcome = write(self);
        // From then on RocksDB refuses writes with the same error, and does not try them.
        let was_failing = std::mem::replace(&mut self.is_failing, outcome.is_err());
        match &outcome {
            Err(error) if !was_failing => {
                tracing::error!("cannot write to the data directory: {}", error.message());
                if instance::is_failed_sync(error) && error.code() != errors::OUTCOME_UNKNOWN {
                    return Err(errors::outcome_unknown(error.message()));
                }
            }
            Ok(()) if was_failing => tracing::info!("the data directory takes writes again"),
            _ => {}
        }
        outcome
    }

    fn begin_era(&mut self, catalog: Arc<Catalog>) {
        self.past_eras.retain(|(_, era)| era.strong_count() > 0);
        self.past_eras.push((self.now.catalog.version(), Arc::downgrade(&self.now.era)));
        (self.now.catalog, self.now.era) = (catalog, Era::default());
    }

    fn require_following(&self, index: IndexId) -> Result<()> {
        if self.followers.iter().any(|follower| follower.index() == index) {
            return Ok(());
        }
        let failure = self.failures.iter().find(|(failed, _)| *failed == index);
        Err(failure.map_or_else(errors::definition_changed, |(_, error)| error.clone()))
    }

    /// The indexes that are being built before the change, and not after it.
    fn ended_builds<'a>(&'a self, difference: &'a Difference) -> impl Iterator<Item = IndexId> {
        let tables = difference.tables.iter();
        let tables = tables.filter_map(|(id, new)| Some((self.now.catalog.table_by_id(*id)?, new)));
        tables.flat_map(|(old, new)| {
            old.stored_indexes().map(|index| index.id).filter(|&index| {
                old.building(index).is_some()
                    && new.as_ref().is_none_or(|new| new.building(index).is_none())
            })
        })
    }

    /// Refuses to make an index ready that may lack entries.
    fn review_indexes(&self, difference: &Difference) -> Result<()> {
        for (&id, new) in &difference.tables {
            let Some(old) = self.now.catalog.table_by_id(id) else { continue };
            let Some(new) = new else { continue };
            let keeps_rows = new.primary_key().id == old.primary_key().id;
            for index in new.ordinary_indexes().filter(|index| index.state == IndexState::Ready) {
                match old.index(index.id) {
                    Some(_) if !keeps_rows => {
                        return Err(internal("an index would outlive its rows"));
                    }
                    _ if old.building(index.id).is_some() => self.require_following(index.id)?,
                    None if keeps_rows => {
                        return Err(internal("an index must be built before it is ready"));
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }
}
