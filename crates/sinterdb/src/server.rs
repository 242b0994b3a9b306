//! Starts and stops a server.

use std::net::SocketAddr;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use gethostname::gethostname;
use sinter_engine::{Engine, Security};
use sinter_types::{Result, errors};

use crate::database::Database;
use crate::keys::Keys;
use crate::listener::{self, Listener};
use crate::storage::Storage;
use crate::{Config, StartError};

/// A running server. Dropping it stops it too, but only [`stop`](Self::stop) tells how that went.
pub struct Server {
    listener: Arc<Listener>,
    database: Database,
    /// Outlives every connection's thread. `None` once stopped.
    acceptor: Option<JoinHandle<()>>,
}

impl Server {
    /// Returns once the server is ready for queries.
    pub fn start(config: &Config) -> Result<Self, StartError> {
        let candidates = listener::resolve(&config.listen)?;
        let is_exposed = listener::is_exposed(&candidates);
        let bind = || listener::bind(&config.listen, &candidates);
        // A loopback port comes first, so that a start that is refused leaves no directory behind.
        // Any other waits until the engine has found that every account has a password.
        let loopback = (!is_exposed).then(bind).transpose()?;
        let storage = Storage::open(config)?;
        let keys = Keys::open(config)?;
        let security = Security { root_password: &config.root_password.0, is_exposed };
        let engine = Engine::new(storage.store(), security)?.with_search(config.search_sink());
        let (socket, address) = loopback.map_or_else(bind, Ok)?;
        let engine = engine.reached_at(gethostname().to_string_lossy().into_owned(), address);
        storage.set_address(engine.node_name()).map_err(StartError::Cluster)?;
        let database = Database::start(storage, engine, &config.queue)?;
        let listener = Arc::new(Listener::new(socket, address, database.engine().clone(), keys));
        let acceptor = thread::Builder::new().name("listener".to_owned()).spawn({
            let listener = Arc::clone(&listener);
            move || listener.run()
        });
        Ok(Self { listener, database, acceptor: Some(acceptor.map_err(StartError::Thread)?) })
    }

    /// Where clients connect. It has the real port if the configuration asked for port 0.
    pub fn address(&self) -> SocketAddr {
        self.listener.address()
    }

    /// Ends every session, which rolls back its open transaction, and then closes the store.
    pub fn stop(mut self) -> Result<()> {
        self.shut_down()
    }

    fn shut_down(&mut self) -> Result<()> {
        let Some(acceptor) = self.acceptor.take() else { return Ok(()) };
        self.listener.stop(|| acceptor.is_finished());
        let joined = acceptor.join();
        self.database.shut_down()?;
        joined.map_err(|_| errors::internal("a connection's thread panicked"))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Err(error) = self.shut_down() {
            tracing::error!("cannot stop cleanly: {error}");
        }
    }
}
