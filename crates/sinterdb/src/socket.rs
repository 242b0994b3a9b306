//! A client's socket: how it is set up, and how the engine reaches it.

use std::net::{Shutdown, SocketAddr, TcpStream};
use std::sync::Arc;
use std::time::Duration;

use rustix::io::Errno;
use rustix::net::{RecvFlags, recv, sockopt};

/// A host that has vanished closes nothing. It is given up after a minute and a half of silence.
const SILENCE_BEFORE_PROBES: Duration = Duration::from_secs(60);
const PROBE_INTERVAL: Duration = Duration::from_secs(10);
const PROBES: u32 = 3;

pub struct ClientSocket(pub Arc<TcpStream>);

pub fn configure(socket: &TcpStream, peer: SocketAddr) {
    // These calls fail only on a socket that is already dead, which the next read reports.
    let _ = socket.set_nodelay(true);
    if peer.ip().is_loopback() {
        // Loopback has no congestion to model, and the simplest algorithm costs the least.
        #[cfg(target_os = "linux")]
        let _ = sockopt::set_tcp_congestion(socket, "reno");
    }
    let _ = sockopt::set_tcp_keepidle(socket, SILENCE_BEFORE_PROBES)
        .and_then(|()| sockopt::set_tcp_keepintvl(socket, PROBE_INTERVAL))
        .and_then(|()| sockopt::set_tcp_keepcnt(socket, PROBES))
        .and_then(|()| sockopt::set_socket_keepalive(socket, true));
}

impl sinter_engine::Client for ClientSocket {
    fn disconnect(&self) {
        let _ = self.0.shutdown(Shutdown::Both);
    }

    fn stop_reading(&self) {
        let _ = self.0.shutdown(Shutdown::Read);
    }

    fn has_left(&self) -> bool {
        let peeked = recv(&*self.0, &mut [0], RecvFlags::PEEK | RecvFlags::DONTWAIT);
        !matches!(peeked, Ok((1.., _)) | Err(Errno::AGAIN | Errno::INTR))
    }
}
