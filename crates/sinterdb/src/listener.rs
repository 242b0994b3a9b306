//! Accepts clients, and gives each a thread and a session.

use std::io::ErrorKind;
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, Scope};
use std::time::Duration;

use sinter_engine::Engine;
use sinter_types::limits::THREAD_STACK_BYTES;

use crate::StartError;
use crate::keys::Keys;
use crate::session::EngineSession;

/// The wait before another try when the system is out of something, such as file descriptors.
const RETRY_PAUSE: Duration = Duration::from_millis(100);

sinter_types::mysql_errors! {
    no_thread(cause) = 1135 "HY000" "Can't create a new thread ({cause})";
}

pub fn resolve(listen: &str) -> Result<Vec<SocketAddr>, StartError> {
    let candidates = listen.to_socket_addrs().map(Iterator::collect);
    candidates.map_err(|cause| StartError::BadAddress { address: listen.to_owned(), cause })
}

/// Whether another host could connect to one of the addresses.
pub fn is_exposed(candidates: &[SocketAddr]) -> bool {
    candidates.iter().any(|address| !address.ip().to_canonical().is_loopback())
}

/// Returns the socket and the address that it got.
pub fn bind(
    listen: &str,
    candidates: &[SocketAddr],
) -> Result<(TcpListener, SocketAddr), StartError> {
    let bound = TcpListener::bind(candidates)
        .and_then(|socket| socket.local_addr().map(|address| (socket, address)));
    bound.map_err(|cause| match cause.kind() {
        ErrorKind::AddrInUse => StartError::PortTaken(listen.to_owned()),
        _ => StartError::Listen { address: listen.to_owned(), cause },
    })
}

pub struct Listener {
    socket: TcpListener,
    address: SocketAddr,
    engine: Arc<Engine>,
    keys: Keys,
    stopping: AtomicBool,
}

impl Listener {
    pub fn new(socket: TcpListener, address: SocketAddr, engine: Arc<Engine>, keys: Keys) -> Self {
        Self { socket, address, engine, keys, stopping: AtomicBool::new(false) }
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Returns after [`stop`](Self::stop), once the last connection has ended.
    pub fn run(&self) {
        thread::scope(|connections| {
            while !self.is_stopping() {
                match self.socket.accept() {
                    Ok((socket, peer)) => self.spawn(connections, Arc::new(socket), peer),
                    Err(error) => {
                        tracing::warn!("cannot accept a connection: {error}");
                        thread::sleep(RETRY_PAUSE);
                    }
                }
            }
        });
    }

    /// Kills every session and makes [`run`](Self::run) return.
    pub fn stop(&self, has_returned: impl Fn() -> bool) {
        self.stopping.store(true, Ordering::SeqCst);
        self.engine.shut_down();
        // Only a connection wakes a thread that is blocked in `accept`.
        while !has_returned() && TcpStream::connect_timeout(&self.address, RETRY_PAUSE).is_err() {
            thread::sleep(RETRY_PAUSE);
        }
    }

    fn is_stopping(&self) -> bool {
        self.stopping.load(Ordering::SeqCst)
    }

    fn spawn<'s>(&'s self, scope: &'s Scope<'s, '_>, socket: Arc<TcpStream>, peer: SocketAddr) {
        let thread = thread::Builder::new().name("connection".to_owned());
        let spawned = thread.stack_size(THREAD_STACK_BYTES).spawn_scoped(scope, {
            let socket = Arc::clone(&socket);
            move || self.serve(&socket, peer)
        });
        if let Err(error) = spawned {
            tracing::warn!("cannot start a thread for {peer}: {error}");
            sinter_wire::refuse(&socket, &no_thread(error));
        }
    }

    fn serve(&self, socket: &Arc<TcpStream>, peer: SocketAddr) {
        // These calls fail only on a socket that is already dead, which the next read reports.
        let _ = socket.set_nodelay(true);
        #[cfg(target_os = "linux")]
        if peer.ip().is_loopback() {
            // Loopback has no congestion to model, and the simplest algorithm costs the least.
            let _ = rustix::net::sockopt::set_tcp_congestion(&**socket, "reno");
        }
        let disconnect = Box::new({
            let socket = Arc::clone(socket);
            move || drop(socket.shutdown(Shutdown::Both))
        });
        match self.engine.connect(peer, disconnect) {
            // Checked after connecting: either this sees the flag, or `stop` sees the session.
            Ok(_) if self.is_stopping() => {}
            Ok(session) => {
                let session = EngineSession { engine: &self.engine, session };
                if let Err(error) = sinter_wire::serve(socket, &self.keys, session) {
                    tracing::debug!("connection from {peer} ended: {error}");
                }
            }
            Err(error) => sinter_wire::refuse(socket, &error),
        }
    }
}
