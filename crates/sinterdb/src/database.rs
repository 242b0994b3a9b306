//! An open data directory, with its engine and its background work. A server adds a listener to it.

use std::path::Path;
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

use bytesize::ByteSize;
use sinter_engine::{Engine, Security};
use sinter_store::RocksStore;
use sinter_types::limits::MIN_MEMORY_BYTES;
use sinter_types::{Result, errors};

use crate::{Config, Connection, StartError};

/// A data directory that is open in this process. Threads may share it, and each takes its own
/// [`Connection`].
///
/// Dropping it closes it too, but only [`close`](Self::close) tells how that went.
pub struct Database {
    engine: Arc<Engine>,
    store: Arc<RocksStore>,
    /// The thread outlives all background work, and ends it when the sender is dropped. `None` once
    /// closed.
    background: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl Database {
    /// Creates the directory if it is missing. No other process can open it meanwhile.
    pub fn open(directory: impl AsRef<Path>) -> Result<Self, StartError> {
        Self::open_with_memory(directory, Config::default().memory.as_u64())
    }

    /// As [`open`](Self::open), with another budget for caches and write buffers than 1 GiB.
    pub fn open_with_memory(directory: impl AsRef<Path>, bytes: u64) -> Result<Self, StartError> {
        let store = open_store(directory.as_ref(), ByteSize(bytes))?;
        let engine = Engine::new(store.clone(), Security::default())?;
        Self::start(store, engine)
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

    pub(crate) fn start(store: Arc<RocksStore>, engine: Engine) -> Result<Self, StartError> {
        let (engine, (stop, stopped), (starting, started)) =
            (Arc::new(engine), mpsc::channel::<()>(), mpsc::channel::<()>());
        let thread = thread::Builder::new().name("background".to_owned()).spawn({
            let engine = Arc::clone(&engine);
            move || {
                thread::scope(|scope| {
                    if let Err(error) = engine.start_background_work(scope) {
                        tracing::error!("cannot start the background work: {error}");
                    }
                    drop(starting);
                    wait_for_drop(&stopped);
                    engine.shut_down();
                });
            }
        });
        let background = Some((stop, thread.map_err(StartError::Thread)?));
        // Resumed jobs claim their tables before any statement can.
        wait_for_drop(&started);
        Ok(Self { engine, store, background })
    }

    pub(crate) fn engine(&self) -> &Arc<Engine> {
        &self.engine
    }

    pub(crate) fn shut_down(&mut self) -> Result<()> {
        let Some((stop, thread)) = self.background.take() else { return Ok(()) };
        drop(stop);
        let joined = thread.join();
        self.store.close()?;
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

pub(crate) fn open_store(path: &Path, memory: ByteSize) -> Result<Arc<RocksStore>, StartError> {
    if memory.as_u64() < MIN_MEMORY_BYTES {
        return Err(StartError::TooLittleMemory(memory));
    }
    let bytes = usize::try_from(memory.as_u64()).unwrap_or(usize::MAX);
    Ok(Arc::new(RocksStore::open(path, bytes)?))
}

/// Nothing is sent: this ends when the sender is dropped.
fn wait_for_drop(channel: &mpsc::Receiver<()>) {
    channel.iter().for_each(drop);
}
