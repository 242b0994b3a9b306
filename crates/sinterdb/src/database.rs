//! An open store, with its engine and its background work. A server adds a listener to it.

use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};

use bytesize::ByteSize;
use sinter_engine::{Engine, Security};
use sinter_feed::{Host, Queue, supervise};
use sinter_search::{OpenSearch, Tantivy};
use sinter_store::fed::SearchSink;
use sinter_types::{Interrupt, Result, errors};

use crate::budget::Budget;
use crate::storage::Storage;
use crate::{Config, Connection, StartError};

/// A data directory or a cluster that is open in this process. Threads may share it, and each takes
/// its own [`Connection`].
///
/// Dropping it closes it too, but only [`close`](Self::close) tells how that went.
pub struct Database {
    engine: Arc<Engine>,
    storage: Storage,
    /// The thread outlives all background work, and ends it when the sender is dropped. `None` once
    /// closed.
    background: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl Database {
    /// Creates the directory if it is missing. No other process can open it meanwhile.
    pub fn open(directory: impl AsRef<Path>) -> Result<Self, StartError> {
        Self::open_with(&Config { data: directory.as_ref().into(), ..Config::default() })
    }

    /// As [`open`](Self::open), with so many bytes of caches and write buffers.
    pub fn open_with_cache(directory: impl AsRef<Path>, bytes: u64) -> Result<Self, StartError> {
        let (data, cache) = (directory.as_ref().into(), Some(ByteSize(bytes)));
        Self::open_with(&Config { data, cache, ..Config::default() })
    }

    /// Opens what a server would. If `store` names a cluster, this process is one of its nodes.
    pub fn open_with(config: &Config) -> Result<Self, StartError> {
        let budget = Budget::of(config)?;
        let storage = Storage::open(config, budget)?;
        let engine = Engine::new(storage.store(), Security::default())?;
        Self::start(storage, equip(engine, config, budget), &config.queue)
    }

    /// A connection with every privilege. Its current database is `name`, which is created if it is
    /// missing.
    pub fn connect(&self, name: &str) -> Result<Connection<'_>> {
        Connection::open(&self.engine, name)
    }

    /// Stops the background work, and leaves the next start nothing to recover.
    pub fn close(mut self) -> Result<()> {
        self.shut_down()
    }

    /// With no queues, and no search indexes.
    pub(crate) fn over(storage: Storage) -> Result<Self, StartError> {
        let engine = Engine::new(storage.store(), Security::default())?;
        Self::start(storage, engine, &[])
    }

    pub(crate) fn start(
        storage: Storage,
        engine: Engine,
        queues: &[Queue],
    ) -> Result<Self, StartError> {
        let mut names = Vec::new();
        for Queue { name, .. } in queues {
            if names.contains(name) {
                return Err(StartError::RepeatedQueue(name.clone()));
            }
            names.push(name.clone());
        }
        let engine = engine.with_queues(names);
        let (engine, (stop, stopped), (starting, started)) =
            (Arc::new(engine), mpsc::channel::<()>(), mpsc::channel::<()>());
        let thread = thread::Builder::new().name("background".to_owned()).spawn({
            let (engine, store, queues) = (Arc::clone(&engine), storage.store(), queues.to_vec());
            move || {
                let (binlog, node, stop) =
                    (engine.binlog(), &engine.node_name(), &Interrupt::default());
                let host = Host { store: &*store, binlog, queues: &queues, node, stop };
                thread::scope(|scope| {
                    let started = engine.start_background_work(scope);
                    if let Err(error) = started.and_then(|()| engine.start_index_followers(scope)) {
                        tracing::error!("cannot start the background work: {error}");
                    }
                    drop(starting);
                    supervise(&host, |rest| {
                        stopped.recv_timeout(rest) == Err(RecvTimeoutError::Timeout)
                    });
                    engine.shut_down();
                });
            }
        });
        let background = Some((stop, thread.map_err(StartError::Thread)?));
        // Resumed jobs claim their tables before any statement can.
        wait_for_drop(&started);
        Ok(Self { engine, storage, background })
    }

    pub(crate) fn engine(&self) -> &Arc<Engine> {
        &self.engine
    }

    pub(crate) fn shut_down(&mut self) -> Result<()> {
        let Some((stop, thread)) = self.background.take() else { return Ok(()) };
        drop(stop);
        let joined = thread.join();
        self.storage.close()?;
        joined.map_err(|_| errors::internal("a background thread panicked"))
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if let Err(error) = self.shut_down() {
            tracing::error!("cannot close cleanly: {error}");
        }
    }
}

/// Gives the engine its search sink and its memory for sorts.
pub(crate) fn equip(engine: Engine, config: &Config, budget: Budget) -> Engine {
    let sink: Arc<dyn SearchSink> = match &config.search {
        Some(url) => Arc::new(OpenSearch::new(url.clone())),
        None => Arc::new(Tantivy::new(config.data.join("search"), budget.search_writer_bytes())),
    };
    engine.with_search(sink).with_work_memory(budget.operator_bytes())
}

/// Nothing is sent: this ends when the sender is dropped.
fn wait_for_drop(channel: &mpsc::Receiver<()>) {
    channel.iter().for_each(drop);
}
