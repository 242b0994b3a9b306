//! Accepts clients, and gives each a thread and a session.

use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, Scope};
use std::time::Duration;

use sinter_engine::Engine;
use sinter_types::limits::THREAD_STACK_BYTES;

use crate::budget::Budget;
use crate::keys::Keys;
use crate::session::EngineSession;
use crate::socket::{self, ClientSocket};

/// The wait before another try when the system is out of something, such as file descriptors.
const RETRY_PAUSE: Duration = Duration::from_millis(100);
const WATCH_INTERVAL: Duration = Duration::from_millis(500);

sinter_types::mysql_errors! {
    no_thread(cause) = 1135 "HY000" "Can't create a new thread ({cause})";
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
    pub fn run(&self, budget: Budget) {
        thread::scope(|connections| {
            let (_watch_goes_on, ended) = mpsc::channel::<()>();
            let watch = thread::Builder::new().name("watch".to_owned());
            let watch = watch.spawn_scoped(connections, move || {
                while ended.recv_timeout(WATCH_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    self.engine.dismiss_absent_clients();
                    budget.give_back_excess();
                }
            });
            if let Err(error) = watch {
                tracing::error!("cannot watch for clients that stall: {error}");
            }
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
        socket::configure(socket, peer);
        match self.engine.connect(peer, Some(Box::new(ClientSocket(Arc::clone(socket))))) {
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
