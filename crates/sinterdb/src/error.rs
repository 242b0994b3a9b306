//! Why a server did not start. Each reason reads as one line that says what to do.

use std::io;
use std::net::SocketAddr;

use bytesize::ByteSize;
use sinter_types::limits::MIN_MEMORY_BYTES;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    #[error("cannot listen on '{address}': {cause}; give --listen HOST:PORT")]
    BadAddress { address: String, cause: io::Error },
    #[error("will not listen on {0}: root has no password, so use a loopback address")]
    NotLoopback(SocketAddr),
    #[error("cannot listen on {0}: the port is taken; choose another with --listen")]
    PortTaken(String),
    #[error("cannot listen on {address}: {cause}")]
    Listen { address: String, cause: io::Error },
    #[error("--memory {0} is too little: the least is {min}", min = ByteSize(MIN_MEMORY_BYTES))]
    TooLittleMemory(ByteSize),
    #[error(transparent)]
    Store(#[from] sinter_store::OpenError),
    #[error("cannot start the engine: {}", .0.message())]
    Engine(#[from] sinter_types::Error),
    #[error("cannot start a thread: {0}")]
    Thread(io::Error),
}
