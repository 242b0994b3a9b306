//! Many servers as one cluster: who belongs to it, how requests find them, and how that is changed.
//!
//! Every server keeps a copy of the [`Manifest`], so any one of them leads to the rest. Nothing
//! records who holds which partition: the servers are asked, and so no map can go stale.
//!
//! Like the backends, and unlike the protocol above it, this code uses threads and real time.

mod admin;
mod census;
pub mod errors;
mod manifest;
mod router;
mod status;

use std::sync::Arc;

use sinter_types::Result;

pub use self::admin::{Cluster, Progress};
pub use self::census::{Census, Seat};
pub use self::manifest::{Manifest, Member, Move, Role};
pub use self::status::ServerStatus;
use crate::backend::{Access, Connector, Kind, Kvrocks, MySql, Server, ServerUrl};

/// The way to a cluster: some of its servers, and how to log in to them.
#[derive(Clone)]
pub struct Contacts {
    urls: Vec<ServerUrl>,
    /// Servers that may not be members yet.
    newcomers: Vec<ServerUrl>,
    connector: Arc<Connector>,
}

impl Contacts {
    pub fn new(urls: &[ServerUrl]) -> Self {
        Self::with_connector(urls, Arc::new(connect))
    }

    pub fn with_connector(urls: &[ServerUrl], connector: Arc<Connector>) -> Self {
        Self { urls: urls.to_vec(), newcomers: Vec::new(), connector }
    }

    /// Learns how to log in to servers that were not given, and asks them nothing yet.
    pub fn knowing(mut self, urls: &[ServerUrl]) -> Self {
        self.newcomers = urls.iter().map(|url| self.with_login(url)).collect();
        self
    }

    /// The same for servers that are about to join, which a census would refuse if they were given.
    pub fn expecting(mut self, newcomers: &[ServerUrl]) -> Self {
        self = self.knowing(newcomers);
        let is_other =
            |url: &ServerUrl| newcomers.iter().all(|it| it.to_string() != url.to_string());
        if self.urls.iter().any(is_other) {
            self.urls.retain(is_other);
        }
        self
    }

    /// Whether a node that was not given the server's URL can log in to it.
    pub fn has_usual_login(&self, url: &ServerUrl) -> bool {
        self.url_of(&url.to_string()).is_ok_and(|url| url.access == self.usual_login())
    }

    /// A URL without a user and password takes what it leaves unsaid from those that were given.
    fn with_login(&self, url: &ServerUrl) -> ServerUrl {
        let has_login = url.access.user.is_some() || url.access.password.is_some();
        let Some(known) = self.url_of(&url.to_string()).ok().filter(|_| !has_login) else {
            return url.clone();
        };
        let tls = if url.access.uses_tls { url.access.clone() } else { known.access.clone() };
        let access = Access { user: known.access.user, password: known.access.password, ..tls };
        ServerUrl { access, replica: url.replica.clone().or(known.replica), ..url.clone() }
    }

    /// For the servers that were not given.
    fn usual_login(&self) -> Access {
        self.urls.first().map(|url| url.access.clone()).unwrap_or_default()
    }

    fn url_of(&self, address: &str) -> Result<ServerUrl> {
        match self.newcomers.iter().chain(&self.urls).find(|url| url.to_string() == address) {
            Some(given) => Ok(given.clone()),
            None => Ok(ServerUrl { access: self.usual_login(), ..address.parse()? }),
        }
    }

    fn connect(&self, url: &ServerUrl) -> Result<Arc<dyn Server>> {
        match self.urls.iter().find(|given| given.kind != url.kind) {
            Some(other) => Err(errors::mixed_backends(url, other)),
            None => (self.connector)(url).map(Arc::from),
        }
    }
}

fn connect(url: &ServerUrl) -> Result<Box<dyn Server>> {
    match url.kind {
        Kind::MySql => Ok(Box::new(MySql::new(url))),
        Kind::Kvrocks => Ok(Box::new(Kvrocks::new(url)?)),
    }
}
