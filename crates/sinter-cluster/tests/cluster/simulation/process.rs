//! One life of a node: its store, and the actors that stand for its threads.
//!
//! Only its one writer takes row locks, so no actor ever blocks on another outside the scheduler.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use sinter_cluster::errors::SERVER_UNAVAILABLE;
use sinter_cluster::read::READ_TOO_OLD;
use sinter_cluster::{Cleaner, ClusterStore, Link, Time, commit};
use sinter_store::Store;
use sinter_store::errors::{DEADLOCK, DEFINITION_CHANGED, LOCK_WAIT_TIMEOUT, OUTCOME_UNKNOWN};
use sinter_types::errors::DUPLICATE_ENTRY;
use sinter_types::{Error, Result};

use super::host::{HASTE, Host};
use super::invariant::Invariant;
use super::reader::{Reader, read_snapshot};
use super::schema::{self, LAYOUT};
use super::world::World;
use super::{builder, writer};

const EXPELLED: u16 = 9110;

/// All that a fault or a rival may cause.
pub const ERRORS: [(u16, &str); 9] = [
    (SERVER_UNAVAILABLE, "error: server unavailable"),
    (OUTCOME_UNKNOWN, "error: outcome unknown"),
    (EXPELLED, "error: expelled"),
    (READ_TOO_OLD, "error: read too old"),
    (DEADLOCK, "error: conflict"),
    (LOCK_WAIT_TIMEOUT, "error: timeout"),
    (DEFINITION_CHANGED, "error: definition changed"),
    (DUPLICATE_ENTRY, "error: duplicate"),
    (writer::FOREIGN_KEY_FAILS, "error: foreign key"),
];

/// Nothing needs doing soon once it is calm, and each step costs real time.
const CALM_REST_MILLISECONDS: Range<u64> = 600..1400;

pub struct Process {
    pub host: Arc<Host>,
    name: String,
    store: OnceLock<ClusterStore>,
    /// How many clients are in the middle of their work.
    sessions: AtomicUsize,
}

impl Process {
    pub fn start(world: &Arc<World>, number: usize) -> Arc<Self> {
        let (name, (store, sessions)) = (format!("node {number}"), Default::default());
        let process = Arc::new(Self { host: Host::new(world), name, store, sessions });
        let own = Arc::clone(&process);
        world.spawn(process.name.clone(), move || own.boot());
        process
    }

    pub fn world(&self) -> &World {
        &self.host.world
    }

    pub fn store(&self) -> &ClusterStore {
        self.store.get().unwrap()
    }

    /// It has started, and none of its clients is at work.
    pub fn is_idle(&self) -> bool {
        self.store.get().is_some() && self.sessions.load(Relaxed) == 0
    }

    fn boot(self: Arc<Self>) {
        while self.store.get().is_none() {
            let link = Link::new(self.host.clone(), self.host.clone(), LAYOUT);
            match ClusterStore::open(link, std::env::temp_dir()) {
                Ok(store) => drop(self.store.set(store)),
                Err(error) => self.note_error(&error),
            }
            self.host.sleep(self.world().dice.milliseconds(0..100));
        }
        let catalog = self.store().catalog();
        if catalog.version() == 0 {
            let mut edit = catalog.edit();
            schema::create(&mut edit);
            self.store().change_catalog(edit, None).unwrap();
        }
        self.start_chores();
        self.start_clients();
    }

    fn start_chores(self: &Arc<Self>) {
        let mut cleaner = Cleaner::default();
        self.repeat("lease", 25..150, |it| it.store().node().keep_lease());
        self.repeat("fence", 100..500, |it| it.store().node().finish_fences());
        self.repeat("catalog", 200..800, |it| it.store().node().tidy_catalog());
        self.repeat("cleaner", 0..500, move |it| {
            // A quick cleaner overtakes the clients, and a slow one is overtaken.
            HASTE.set(*it.world().dice.pick(&[1, 50, 50, 50]));
            cleaner.step(it.store().node())
        });
        self.repeat("settler", 0..600, |it| {
            commit::settle_some(it.store().node());
            Ok(())
        });
        self.repeat("recalls", 100..600, |it| {
            it.store().ids().serve_recalls();
            Ok(())
        });
        self.repeat("membership", 200..800, |it| {
            let peers = it.store().peers();
            if peers.require_membership().is_err() && it.is_idle() {
                peers.rejoin()?;
                it.world().count("rejoin");
            }
            Ok(())
        });
    }

    fn start_clients(self: &Arc<Self>) {
        let mut reader = Reader::default();
        self.repeat("writer", 0..60, |it| it.while_stormy(writer::write));
        self.repeat("reader", 0..100, move |it| it.while_stormy(|it| reader.read(it)));
        self.repeat("snapshots", 0..300, |it| it.while_stormy(read_snapshot));
        self.repeat("builder", 500..4000, |it| {
            HASTE.set(*it.world().dice.pick(&[1, 10]));
            it.in_session(builder::alter)
        });
    }

    fn while_stormy(&self, work: impl FnOnce(&Self) -> Result<()>) -> Result<()> {
        if self.world().is_calm() { Ok(()) } else { self.in_session(work) }
    }

    fn in_session(&self, work: impl FnOnce(&Self) -> Result<()>) -> Result<()> {
        self.sessions.fetch_add(1, Relaxed);
        let outcome = self.store().peers().require_membership().and_then(|()| work(self));
        self.sessions.fetch_sub(1, Relaxed);
        outcome
    }

    fn repeat(
        self: &Arc<Self>,
        role: &str,
        rest_milliseconds: Range<u64>,
        mut step: impl FnMut(&Self) -> Result<()> + Send + 'static,
    ) {
        let process = Arc::clone(self);
        self.host.world.spawn(format!("{} {role}", self.name), move || {
            let world = process.world();
            loop {
                let rest =
                    if world.is_calm() { &CALM_REST_MILLISECONDS } else { &rest_milliseconds };
                process.host.sleep(world.dice.milliseconds(rest.clone()));
                step(&process).unwrap_or_else(|error| process.note_error(&error));
                world.history.lock().note_closed(process.store().node().closed());
            }
        });
    }

    fn note_error(&self, error: &Error) {
        match ERRORS.iter().find(|(code, _)| *code == error.code()) {
            Some((_, name)) => self.world().count(name),
            None => self.world().fail(Invariant::NodesStaySound, format!("{}: {error}", self.name)),
        }
    }
}
