//! Starts and stops a server.

use std::net::SocketAddr;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use gethostname::gethostname;
use sinter_engine::{Engine, Security};
use sinter_types::{Result, errors};
use sinter_wire::Keys as _;

use crate::budget::Budget;
use crate::database::{Database, equip};
use crate::http::{ClusterMap, HttpServer, Site};
use crate::keys::Keys;
use crate::listener::Listener;
use crate::port::Port;
use crate::storage::Storage;
use crate::{Config, StartError};

const USUAL_HTTP: &str = "127.0.0.1:3380";

/// A running server. Dropping it stops it too, but only [`stop`](Self::stop) tells how that went.
pub struct Server {
    listener: Arc<Listener>,
    http: Option<HttpServer>,
    database: Database,
    drain: Duration,
    /// Outlives every connection's thread. `None` once stopped.
    acceptor: Option<JoinHandle<()>>,
}

impl Server {
    /// Returns once the server is ready for queries.
    pub fn start(config: &Config) -> Result<Self, StartError> {
        let (port, http_port) = (Port::reserve("--listen", &config.listen)?, http_port(config)?);
        let is_exposed = port.is_exposed() || http_port.as_ref().is_some_and(Port::is_exposed);
        let budget = Budget::of(config)?;
        let storage = Storage::open(config, budget)?;
        let keys = Keys::open(config)?;
        let security = Security { root_password: &config.root_password.0, is_exposed };
        let engine = equip(Engine::new(storage.store(), security)?, config, budget);
        let ((socket, address), http_port) = (port.open()?, http_port.map(Port::open).transpose()?);
        let hostname = gethostname().to_string_lossy().into_owned();
        let engine = engine.reached_at(hostname.clone(), address);
        if let Some(node) = storage.node() {
            // For `sinter cluster status`.
            node.set_address(engine.node_name()).map_err(StartError::Cluster)?;
        }
        let cluster = storage.node().map(|node| ClusterMap::new(&config.servers(), node));
        let hosts = [&config.http_host[..], &[hostname]].concat();
        let database = Database::start(storage, engine, &config.queue)?;
        let site = Site::new(database.engine().clone(), cluster, hosts);
        let http = http_port.map(|(socket, _)| HttpServer::start(socket, keys.tls(), site));
        let http = http.transpose().map_err(StartError::Thread)?;
        let listener = Arc::new(Listener::new(socket, address, database.engine().clone(), keys));
        let acceptor = thread::Builder::new().name("listener".to_owned()).spawn({
            let listener = Arc::clone(&listener);
            move || listener.run(budget)
        });
        let acceptor = Some(acceptor.map_err(StartError::Thread)?);
        Ok(Self { listener, http, database, drain: Duration::from_secs(config.drain), acceptor })
    }

    /// Where clients connect. It has the real port if the configuration asked for port 0.
    pub fn address(&self) -> SocketAddr {
        self.listener.address()
    }

    /// Where the console and the metrics are, unless the configuration has turned them off.
    pub fn http_address(&self) -> Option<SocketAddr> {
        self.http.as_ref().map(|http| http.address)
    }

    /// For connections from inside this process.
    pub fn database(&self) -> &Database {
        &self.database
    }

    /// Gives open transactions the configuration's `drain` seconds to end. Then it ends every
    /// session, which rolls back what is left, and closes the store.
    pub fn stop(mut self) -> Result<()> {
        self.shut_down()
    }

    fn shut_down(&mut self) -> Result<()> {
        let Some(acceptor) = self.acceptor.take() else { return Ok(()) };
        self.database.engine().drain(self.drain);
        self.listener.stop(|| acceptor.is_finished());
        let joined = acceptor.join().and(self.http.take().map_or(Ok(()), HttpServer::stop));
        self.database.shut_down()?;
        joined.map_err(|_| errors::internal("a connection's thread panicked"))
    }
}

fn http_port(config: &Config) -> Result<Option<Port>, StartError> {
    let reserve = |address| Port::reserve("--http", address).map(Some);
    match config.http.as_deref() {
        Some("off") => Ok(None),
        Some(address) => reserve(address),
        // A second server on one machine should not need a flag for a port that it never asked for.
        None => reserve(USUAL_HTTP).or_else(|_| reserve("127.0.0.1:0")),
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Err(error) = self.shut_down() {
            tracing::error!("cannot stop cleanly: {error}");
        }
    }
}
