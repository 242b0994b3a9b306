//! The byte stream under the packets: the socket, or TLS on it once the client has asked for that.

use std::cell::{OnceCell, RefCell};
use std::io::{self, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::sync::Arc;

use rustix::io::Errno;
use rustix::net::{RecvFlags, SendFlags, recv, send};
use rustls::{CipherSuite, ProtocolVersion, ServerConfig, ServerConnection};
use sinter_types::login::TlsDetails;

use crate::vigil::Vigil;

pub struct Transport<'a> {
    pub socket: &'a TcpStream,
    tls: OnceCell<RefCell<ServerConnection>>,
    vigil: Vigil,
}

impl<'a> Transport<'a> {
    pub fn new(socket: &'a TcpStream) -> Self {
        Self { socket, tls: OnceCell::new(), vigil: Vigil::default() }
    }

    /// `received` has come from the socket already, and starts the TLS handshake. Reads finish it.
    pub fn start_tls(&self, config: Arc<ServerConfig>, mut received: &[u8]) -> io::Result<()> {
        let tls = ServerConnection::new(config).map_err(io::Error::other)?;
        let tls = &mut self.tls.get_or_init(|| RefCell::new(tls)).borrow_mut();
        while !received.is_empty() && self.receive(tls, &mut received)? {}
        Ok(())
    }

    pub fn tls_details(&self) -> Option<TlsDetails> {
        tls_details(&self.tls.get()?.borrow())
    }

    /// Whether the client has sent something or closed its end. It does not wait.
    pub fn has_input(&self) -> bool {
        let peeked = recv(self.socket, &mut [0], RecvFlags::PEEK | RecvFlags::DONTWAIT);
        !matches!(peeked, Err(Errno::AGAIN | Errno::INTR))
    }

    /// Tells a TLS client that nothing was cut off.
    pub fn close(&self) {
        if let Some(tls) = self.tls.get() {
            let tls = &mut tls.borrow_mut();
            tls.send_close_notify();
            // The client may be gone already.
            let _ = self.send_pending(tls);
        }
    }

    /// Takes in one read's worth of records, and answers them. False at the end of the stream.
    fn receive(&self, tls: &mut ServerConnection, source: &mut dyn Read) -> io::Result<bool> {
        let count = tls.read_tls(source)?;
        let processed = tls.process_new_packets();
        // After a failure, this is the alert that tells the client why.
        self.send_pending(tls)?;
        processed.map(|_| count > 0).map_err(io::Error::other)
    }

    fn send_pending(&self, tls: &mut ServerConnection) -> io::Result<()> {
        while tls.wants_write() {
            match tls.write_tls(&mut { self.socket }) {
                Err(error) if error.kind() != ErrorKind::Interrupted => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }
}

impl Read for &Transport<'_> {
    /// Reads the socket at most once, so that the caller keeps control of its deadline. If that
    /// yields no plain text yet, the read counts as interrupted.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut socket = self.socket;
        let Some(tls) = self.tls.get() else {
            return Ok(self.vigil.receive(socket, buffer)?);
        };
        let tls = &mut tls.borrow_mut();
        match tls.reader().read(buffer) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            outcome => return outcome,
        }
        if self.receive(tls, &mut socket)? { Err(ErrorKind::Interrupted.into()) } else { Ok(0) }
    }
}

impl Write for &Transport<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(tls) = self.tls.get() else {
            return Ok(send(self.socket, bytes, SendFlags::empty())?);
        };
        let tls = &mut tls.borrow_mut();
        let count = tls.writer().write(bytes)?;
        self.send_pending(tls).map(|()| count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// `None` until the handshake has settled them.
pub fn tls_details(tls: &ServerConnection) -> Option<TlsDetails> {
    let is_latest = tls.protocol_version()? == ProtocolVersion::TLSv1_3;
    let cipher = cipher_name(tls.negotiated_cipher_suite()?.suite());
    Some(TlsDetails { version: if is_latest { "TLSv1.3" } else { "TLSv1.2" }, cipher })
}

fn cipher_name(suite: CipherSuite) -> &'static str {
    match suite {
        CipherSuite::TLS13_AES_128_GCM_SHA256 => "TLS_AES_128_GCM_SHA256",
        CipherSuite::TLS13_AES_256_GCM_SHA384 => "TLS_AES_256_GCM_SHA384",
        CipherSuite::TLS13_CHACHA20_POLY1305_SHA256 => "TLS_CHACHA20_POLY1305_SHA256",
        other => other.as_str().unwrap_or("unknown"),
    }
}
