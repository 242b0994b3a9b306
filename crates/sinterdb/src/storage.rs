//! Where the rows are kept: in the data directory, or on a cluster's servers.
//!
//! A node of a cluster has a directory too, for its own keys, its scratch files and any search indexes
//! of its own. All of it can be made again.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, Seek, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sinter_cluster::servers::Contacts;
use sinter_cluster::{ClusterStore, Link, Node};
use sinter_store::{OpenError, OpenFailure, RocksStore, Store};
use sinter_types::Result;

use crate::budget::Budget;
use crate::{Config, StartError};

/// Holds a random name of the last process that had the directory.
const NODE_MARK: &str = "sinter.node";

pub enum Storage {
    Embedded(Arc<RocksStore>),
    Cluster { store: Arc<ClusterStore>, _lock: File },
}

impl Storage {
    pub fn open(config: &Config, budget: Budget) -> Result<Self, StartError> {
        let (servers, has) = (config.servers(), |mark| config.data.join(mark).exists());
        match servers.is_empty() {
            true if has(NODE_MARK) => Err(StartError::DirectoryOfNode(config.data.clone())),
            false if has(sinter_store::FORMAT_FILE) => {
                Err(StartError::DirectoryHasData(config.data.clone()))
            }
            true => {
                Ok(Self::Embedded(Arc::new(RocksStore::open(&config.data, budget.cache_bytes)?)))
            }
            false => {
                let link = Contacts::new(&servers).open_link().map_err(StartError::Cluster)?;
                Self::join(link, &config.data).map(|(storage, _)| storage)
            }
        }
    }

    pub fn join(link: Link, directory: &Path) -> Result<(Self, Arc<ClusterStore>), StartError> {
        let NodeDirectory { lock, scratch, last_run, run } = NodeDirectory::open(directory)
            .map_err(|cause| OpenError { path: directory.into(), cause })?;
        let store = Arc::new(ClusterStore::open(link, scratch).map_err(StartError::Cluster)?);
        let storage = Self::Cluster { store: Arc::clone(&store), _lock: lock };
        if let Err(error) = store.node().succeed(&last_run, run) {
            tracing::warn!("what this node held before its restart is freed later: {error}");
        }
        store.start_background_work().map_err(StartError::Thread)?;
        Ok((storage, store))
    }

    pub fn store(&self) -> Arc<dyn Store> {
        match self {
            Self::Embedded(store) => store.clone(),
            Self::Cluster { store, .. } => store.clone(),
        }
    }

    /// `None` unless it is a cluster's.
    pub fn node(&self) -> Option<&Arc<Node>> {
        match self {
            Self::Embedded(_) => None,
            Self::Cluster { store, .. } => Some(store.node()),
        }
    }

    pub fn close(&self) -> Result<()> {
        match self {
            Self::Embedded(store) => store.close(),
            Self::Cluster { store, .. } => store.close(),
        }
    }
}

impl Drop for Storage {
    /// A node whose start was refused leaves, or else the others would wait for it.
    fn drop(&mut self) {
        if let Self::Cluster { store, .. } = self {
            let _expelled_otherwise = store.close();
        }
    }
}

struct NodeDirectory {
    lock: File,
    /// Empty.
    scratch: PathBuf,
    /// The lock shows that this one has ended.
    last_run: String,
    run: String,
}

impl NodeDirectory {
    fn open(root: &Path) -> Result<Self, OpenFailure> {
        DirBuilder::new().recursive(true).mode(0o700).create(root)?;
        if root.read_dir()?.next().is_none() {
            fs::set_permissions(root, fs::Permissions::from_mode(0o700))?;
        }
        let mut options = File::options();
        let mut lock = options.read(true).write(true).create(true).open(root.join(NODE_MARK))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => OpenFailure::Locked,
            TryLockError::Error(error) => error.into(),
        })?;
        let last_run = io::read_to_string(&lock)?;
        let run = format!("{:016x}", getrandom::u64().map_err(io::Error::other)?);
        lock.rewind()?;
        lock.write_all(run.as_bytes())?;
        let scratch = root.join("sinter-scratch");
        if scratch.try_exists()? {
            fs::remove_dir_all(&scratch)?;
        }
        DirBuilder::new().mode(0o700).create(&scratch)?;
        Ok(Self { lock, scratch, last_run, run })
    }
}
