//! What all requests to the HTTP port share.

use std::sync::Arc;

use sinter_engine::Engine;

use super::ClusterMap;
use super::history::History;
use super::sign_ins::SignIns;

pub struct Site {
    pub(super) engine: Arc<Engine>,
    pub(super) cluster: Option<ClusterMap>,
    pub(super) history: History,
    /// The names that a browser may know this server by.
    pub(super) hosts: Vec<String>,
    pub(super) sign_ins: SignIns,
}

impl Site {
    pub fn new(engine: Arc<Engine>, cluster: Option<ClusterMap>, hosts: Vec<String>) -> Self {
        Self { engine, cluster, hosts, history: History::default(), sign_ins: SignIns::default() }
    }
}
