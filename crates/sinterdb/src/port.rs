//! An address to listen on, from the flag that names it to its socket.

use std::io::ErrorKind;
use std::net::{SocketAddr, TcpListener, ToSocketAddrs};

use crate::StartError;

pub struct Port {
    flag: &'static str,
    given: String,
    candidates: Vec<SocketAddr>,
    bound: Option<(TcpListener, SocketAddr)>,
}

impl Port {
    /// A loopback port is taken at once, so that a start that is refused leaves no directory behind.
    /// Any other waits until the engine has found that every account has a password.
    pub fn reserve(flag: &'static str, given: &str) -> Result<Self, StartError> {
        let candidates = given.to_socket_addrs().map(Iterator::collect);
        let candidates = candidates.map_err(|cause| StartError::BadAddress {
            flag,
            address: given.to_owned(),
            cause,
        })?;
        let port = Self { flag, given: given.to_owned(), candidates, bound: None };
        Ok(Self { bound: (!port.is_exposed()).then(|| port.bind()).transpose()?, ..port })
    }

    /// Whether another host could connect to it.
    pub fn is_exposed(&self) -> bool {
        self.candidates.iter().any(|address| !address.ip().to_canonical().is_loopback())
    }

    /// Returns the socket and the address that it got.
    pub fn open(mut self) -> Result<(TcpListener, SocketAddr), StartError> {
        self.bound.take().map_or_else(|| self.bind(), Ok)
    }

    fn bind(&self) -> Result<(TcpListener, SocketAddr), StartError> {
        let bound = TcpListener::bind(&self.candidates[..])
            .and_then(|socket| socket.local_addr().map(|address| (socket, address)));
        let (flag, address) = (self.flag, self.given.clone());
        bound.map_err(|cause| match cause.kind() {
            ErrorKind::AddrInUse => StartError::PortTaken { flag, address },
            _ => StartError::Listen { address, cause },
        })
    }
}
