//! One life of a node: its store, its engine, and the actors that stand for their threads.

use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::thread;

use sinter_cluster::errors::SERVER_UNAVAILABLE;
use sinter_cluster::scan::READ_TOO_OLD;
use sinter_cluster::{Cleaner, ClusterStore, Link, Time, commit};
use sinter_engine::{Engine, Security, StartFailure};
use sinter_store::Store;
use sinter_store::errors::{DEADLOCK, DEFINITION_CHANGED, LOCK_WAIT_TIMEOUT, OUTCOME_UNKNOWN};
use sinter_types::errors::{DUPLICATE_ENTRY, INTERRUPTED};
use sinter_types::{Error, Result, clock};

use super::client::Client;
use super::host::{HASTE, Host};
use super::invariant::Invariant;
use super::reader::{Reader, read_snapshot};
use super::schema::{self, LAYOUT};
use super::theme::Theme;
use super::world::World;
use super::{builder, writer};

const CHILD_IN_THE_WAY: u16 = 1451;
const CHECK_FAILS: u16 = 3819;
const EXPELLED: u16 = 9110;

/// All that a fault or a rival may cause.
pub const ERRORS: [(u16, &str); 12] = [
    (SERVER_UNAVAILABLE, "error: server unavailable"),
    (OUTCOME_UNKNOWN, "error: outcome unknown"),
    (EXPELLED, "error: expelled"),
    (INTERRUPTED, "error: ended by an expulsion"),
    (READ_TOO_OLD, "error: read too old"),
    (DEADLOCK, "error: conflict"),
    (LOCK_WAIT_TIMEOUT, "error: timeout"),
    (DEFINITION_CHANGED, "error: definition changed"),
    (DUPLICATE_ENTRY, "error: duplicate"),
    (writer::FOREIGN_KEY_FAILS, "error: foreign key"),
    (CHILD_IN_THE_WAY, "error: foreign key"),
    (CHECK_FAILS, "error: check"),
];

/// Nothing needs doing soon once it is calm, and each step costs real time.
const CALM_REST_MILLISECONDS: Range<u64> = 600..1400;

pub struct Process {
    pub host: Arc<Host>,
    name: String,
    store: OnceLock<Arc<ClusterStore>>,
    engine: OnceLock<Engine>,
}

impl Process {
    pub fn start(world: &Arc<World>, number: usize) -> Arc<Self> {
        let (name, (store, engine)) = (format!("node {number}"), Default::default());
        let process = Arc::new(Self { host: Host::new(world), name, store, engine });
        process.spawn("start", Self::boot);
        process
    }

    pub fn world(&self) -> &World {
        &self.host.world
    }

    pub fn store(&self) -> &ClusterStore {
        self.store.get().unwrap()
    }

    pub fn engine(&self) -> &Engine {
        self.engine.get().unwrap()
    }

    /// Returns the number of a new transaction of the node's one writer.
    pub fn begin_transaction(&self) -> i64 {
        let number = self.world().history.lock().begin();
        self.host.state.lock().transaction = number;
        number
    }

    pub fn spawn(self: &Arc<Self>, role: &str, act: impl FnOnce(&Arc<Self>) + Send + 'static) {
        let process = Arc::clone(self);
        self.host.world.spawn(format!("{} {role}", self.name), move || {
            clock::simulate(process.host.clone());
            act(&process);
        });
    }

    fn boot(self: &Arc<Self>) {
        let link = || Link::new(self.host.clone(), self.host.clone(), LAYOUT);
        let store = Arc::new(self.persist(|| ClusterStore::open(link(), std::env::temp_dir())));
        self.store.get_or_init(|| Arc::clone(&store));
        self.start_chores();
        let engine = self.persist(|| self.open_engine(&store));
        let engine = self.engine.get_or_init(|| engine);
        // The scope waits for the engine's threads, so this actor must end within it.
        thread::scope(|scope| {
            self.world().live(|| {
                engine.start_background_work(scope).unwrap_or_else(|it| self.note_error(&it));
                if !schema::is_created(&store.catalog()) {
                    Client::connect(self).and_then(|mut it| it.run(&schema::creation())).unwrap();
                }
                self.start_clients();
            });
        });
    }

    fn open_engine(&self, store: &Arc<ClusterStore>) -> Result<Engine> {
        if store.peers().require_membership().is_err() {
            store.peers().rejoin()?;
        }
        match Engine::new(store.clone(), Security { root_password: "", is_exposed: false }) {
            Ok(engine) => Ok(engine),
            Err(StartFailure::Other(error)) => Err(error),
            Err(other) => panic!("{other:?}"),
        }
    }

    fn persist<T>(&self, attempt: impl Fn() -> Result<T>) -> T {
        loop {
            self.host.sleep(self.world().dice.milliseconds(0..100));
            match attempt() {
                Ok(outcome) => return outcome,
                Err(error) => self.note_error(&error),
            }
        }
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
        let mut was_member = true;
        self.repeat("witness", 200..800, move |it| {
            let is_member = it.store().peers().require_membership().is_ok();
            if !std::mem::replace(&mut was_member, is_member) && is_member {
                it.world().count("rejoin");
            }
            Ok(())
        });
    }

    fn start_clients(self: &Arc<Self>) {
        let mut reader = Reader::default();
        self.repeat("writer", 0..60, |it| it.while_stormy(writer::write));
        self.repeat("reader", 0..100, move |it| it.read(|it| reader.read(it)));
        self.repeat("snapshots", 0..300, |it| it.read(read_snapshot));
        let rest = if self.world().theme == Theme::Alterations { 100..900 } else { 500..4000 };
        self.repeat("builder", rest, |it| {
            HASTE.set(*it.world().dice.pick(&[1, 10]));
            builder::alter(it)
        });
    }

    fn read(&self, mut work: impl FnMut(&Self) -> Result<()>) -> Result<()> {
        self.while_stormy(|it| Client::connect(it)?.within_statement(|| work(it)))
    }

    fn while_stormy(&self, work: impl FnOnce(&Self) -> Result<()>) -> Result<()> {
        if self.world().is_calm() { Ok(()) } else { work(self) }
    }

    fn repeat(
        self: &Arc<Self>,
        role: &str,
        rest_milliseconds: Range<u64>,
        mut step: impl FnMut(&Self) -> Result<()> + Send + 'static,
    ) {
        self.spawn(role, move |process| {
            let world = process.world();
            loop {
                let rest =
                    if world.is_calm() { &CALM_REST_MILLISECONDS } else { &rest_milliseconds };
                process.host.sleep(world.dice.milliseconds(rest.clone()));
                step(process).unwrap_or_else(|error| process.note_error(&error));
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
