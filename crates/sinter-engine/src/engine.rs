//! What all sessions share.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Instant;

use sinter_binlog::Binlog;
use sinter_catalog::Table;
use sinter_store::errors::shutting_down;
use sinter_store::fed::SearchSink;
use sinter_store::{KeyRange, MemoryPool, Store};
use sinter_types::Result;

use crate::accounts::{Accounts, Security, StartFailure};
use crate::background::{self, Attendants};
use crate::cleaner::Cleaner;
use crate::fed::FedIndexes;
use crate::locks::LocalLocks;
use crate::monitor::Monitor;
use crate::process::{Client, Processes};
use crate::replication::{self, Keeper};
use crate::session::Session;
use crate::system::SYSTEM_TABLES;
use crate::system_table::SystemTables;
use crate::{ddl, variables};

/// A database server without its network.
pub struct Engine {
    pub(crate) store: Arc<dyn Store>,
    pub(crate) accounts: Accounts,
    pub(crate) locks: Arc<LocalLocks>,
    pub(crate) processes: Processes,
    pub(crate) schema_changes: ddl::Coordinator,
    pub(crate) jobs: ddl::Jobs,
    pub(crate) cleaner: Cleaner,
    pub(crate) attendants: Attendants,
    pub(crate) binlog: Binlog,
    pub(crate) keeper: Keeper,
    pub(crate) fed: FedIndexes,
    pub(crate) monitor: Monitor,
    pub(crate) system_tables: &'static SystemTables,
    pub(crate) work_memory: Arc<MemoryPool>,
    /// The names that a feed may be sent to.
    pub(crate) queues: Vec<String>,
    pub(crate) started: Instant,
    pub(crate) hostname: String,
    pub(crate) address: SocketAddr,
}

impl Engine {
    pub fn new(store: Arc<dyn Store>, security: Security) -> Result<Self, StartFailure> {
        let schema_changes = ddl::Coordinator::default();
        let engine = Self {
            accounts: Accounts::open(&*store, &schema_changes, security)?,
            locks: Arc::default(),
            processes: Processes::default(),
            schema_changes,
            jobs: ddl::Jobs::default(),
            cleaner: Cleaner::default(),
            attendants: Attendants::default(),
            binlog: replication::open(&store)?,
            keeper: Keeper::default(),
            fed: FedIndexes::new(Arc::clone(&store)),
            monitor: Monitor::default(),
            system_tables: &SYSTEM_TABLES,
            work_memory: MemoryPool::new(usize::MAX),
            queues: Vec::new(),
            started: Instant::now(),
            hostname: String::new(),
            address: (Ipv4Addr::UNSPECIFIED, 0).into(),
            store,
        };
        variables::forget_globals_if_alone(&*engine.store)?;
        background::clear_leftovers(&engine)?;
        engine.processes.open(engine.store.peers().session_ids());
        Ok(engine)
    }

    /// Tells the engine where its server listens, which clients can ask.
    pub fn reached_at(self, hostname: String, address: SocketAddr) -> Self {
        Self { hostname, address, ..self }
    }

    /// Lets feeds be created for these. Running them is left to the caller.
    pub fn with_queues(self, queues: Vec<String>) -> Self {
        Self { queues, ..self }
    }

    /// Bounds what the sorts, groupings and hash joins of all statements hold together.
    pub fn with_work_memory(self, bytes: usize) -> Self {
        Self { work_memory: MemoryPool::new(bytes), ..self }
    }

    /// Gives SEARCH and FULLTEXT indexes their place.
    pub fn with_search(mut self, sink: Arc<dyn SearchSink>) -> Self {
        self.fed.search = Some(sink);
        self
    }

    pub fn binlog(&self) -> &Binlog {
        &self.binlog
    }

    /// How this node is told from the others of a cluster.
    pub fn node_name(&self) -> String {
        format!("{} ({})", self.hostname, self.address)
    }

    /// Opens a session for the client at `peer`. KILL and shutdown end it through `client`.
    pub fn connect(
        &self,
        peer: SocketAddr,
        client: Option<Box<dyn Client>>,
    ) -> Result<Session<'_>> {
        let limit = variables::global(&*self.store).settings.max_connections;
        let process = self.processes.admit(peer, client, limit)?;
        Ok(Session::new(self, process))
    }

    pub(crate) fn estimate_rows(&self, table: &Table) -> u64 {
        let key = table.primary_key();
        self.store.estimate_rows(table, key, &[KeyRange::whole(key.id)])
    }

    /// Ends every session, and the background work. Their jobs go on at the next start, or on
    /// another node.
    pub fn shut_down(&self) {
        self.jobs.stop();
        self.cleaner.stop();
        self.keeper.stop();
        self.fed.stop();
        self.attendants.stop();
        self.processes.close(shutting_down());
    }
}
