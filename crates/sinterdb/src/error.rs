//! Why a database did not open, or its server did not start. Each reason reads as one line that says what to do.

use std::error::Error;
use std::io;
use std::path::PathBuf;

use bytesize::ByteSize;
use sinter_engine::StartFailure;
use sinter_types::limits::{MIN_CACHE_BYTES, MIN_MEMORY_BYTES};

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    #[error("cannot listen on '{address}': {cause}; give {flag} HOST:PORT")]
    BadAddress { flag: &'static str, address: String, cause: io::Error },
    #[error("will not listen beyond loopback while root has no password: set SINTER_ROOT_PASSWORD")]
    NoRootPassword,
    #[error(
        "will not listen beyond loopback while {0} has no password: start on a loopback address and give it one with ALTER USER"
    )]
    NoPassword(String),
    #[error("give both --tls-cert and --tls-key, or neither")]
    HalfOfTls,
    #[error("cannot use the certificate {} with the key {}: {cause}", certificate.display(), key.display())]
    Tls { certificate: PathBuf, key: PathBuf, cause: Box<dyn Error + Send + Sync> },
    #[error("cannot make a certificate: {0}")]
    NewCertificate(Box<dyn Error + Send + Sync>),
    #[error("cannot listen on {address}: the port is taken; choose another with {flag}")]
    PortTaken { flag: &'static str, address: String },
    #[error("cannot listen on {address}: {cause}")]
    Listen { address: String, cause: io::Error },
    #[error("--memory {0} is too little: the least is {min}", min = ByteSize(MIN_MEMORY_BYTES))]
    TooLittleMemory(ByteSize),
    #[error(
        "--cache {given} must be from {} to {most}, which is 7/8 of --memory",
        ByteSize(MIN_CACHE_BYTES)
    )]
    BadCache { given: ByteSize, most: ByteSize },
    #[error("two queues have the name '{0}'")]
    RepeatedQueue(String),
    #[error(transparent)]
    Store(#[from] sinter_store::OpenError),
    #[error("data directory {} holds embedded databases: with --store, give another --data", .0.display())]
    DirectoryHasData(PathBuf),
    #[error("data directory {} belongs to a node of a cluster: give --store, or another --data", .0.display())]
    DirectoryOfNode(PathBuf),
    #[error("cannot join the cluster: {}", .0.message())]
    Cluster(sinter_types::Error),
    #[error("cannot finish the repair: {}", .0.message())]
    Repair(sinter_types::Error),
    #[error("cannot restore: {}", .0.message())]
    Restore(sinter_types::Error),
    #[error("cannot start the engine: {}", .0.message())]
    Engine(#[from] sinter_types::Error),
    #[error("cannot start a thread: {0}")]
    Thread(io::Error),
}

impl From<StartFailure> for StartError {
    fn from(failure: StartFailure) -> Self {
        match failure {
            StartFailure::NoRootPassword => Self::NoRootPassword,
            StartFailure::NoPassword(account) => Self::NoPassword(account),
            StartFailure::Other(error) => Self::Engine(error),
        }
    }
}
