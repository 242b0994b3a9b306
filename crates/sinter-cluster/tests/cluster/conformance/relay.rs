//! A relay in front of a server, which counts requests and can fail at a chosen one.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use parking_lot::Mutex;
use sinter_cluster::backend::{Kind, ServerUrl};

const QUIT: u8 = 0x01;
const CLOSE_STATEMENT: u8 = 0x19;

/// After any of these, no request passes until [`Relay::heal`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The connection breaks, and the server never gets the request.
    LoseRequest,
    /// The server gets the request, and the connection breaks.
    LoseReply,
    /// The request is lost, and both sides are left waiting.
    Hang,
}

pub struct Relay {
    port: u16,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    requests: usize,
    /// The fault, and the count of requests that pass before it.
    plan: Option<(Fault, usize)>,
    sockets: Vec<TcpStream>,
}

impl Relay {
    pub fn to(server: &ServerUrl) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let relay = Self { port: listener.local_addr().unwrap().port(), state: Arc::default() };
        let kind = server.kind;
        let (server, state) = ((server.host.clone(), server.port), Arc::downgrade(&relay.state));
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let Some(state) = state.upgrade() else { return };
                let server = TcpStream::connect(&server).unwrap();
                thread::spawn(move || carry(kind, &client, &server, &state));
            }
        });
        relay
    }

    pub fn url(&self, url: &ServerUrl) -> ServerUrl {
        ServerUrl { host: "127.0.0.1".into(), port: self.port, ..url.clone() }
    }

    pub fn count_requests(&self, work: impl FnOnce()) -> usize {
        let before = self.state.lock().requests;
        work();
        self.state.lock().requests - before
    }

    pub fn fail_after(&self, requests: usize, fault: Fault) {
        let mut state = self.state.lock();
        state.plan = Some((fault, state.requests + requests));
    }

    /// Breaks every connection, as a restart does, and lets new ones work.
    pub fn heal(&self) {
        let mut state = self.state.lock();
        state.plan = None;
        state.sockets.drain(..).for_each(|socket| drop(socket.shutdown(Shutdown::Both)));
    }
}

fn carry(
    kind: Kind,
    client: &TcpStream,
    mut server: &TcpStream,
    state: &Mutex<State>,
) -> io::Result<()> {
    for socket in [client, server] {
        socket.set_nodelay(true)?;
        state.lock().sockets.push(socket.try_clone()?);
    }
    let (mut replies, mut waiting) = (server.try_clone()?, client.try_clone()?);
    let hangs = Arc::new(AtomicBool::new(false));
    let is_deaf = Arc::clone(&hangs);
    thread::spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        loop {
            match replies.read(&mut buffer).unwrap_or_default() {
                _ if is_deaf.load(Ordering::SeqCst) => return Ok(()),
                0 => return waiting.shutdown(Shutdown::Both),
                length => waiting.write_all(&buffer[..length])?,
            }
        }
    });
    let mut commands = redis::Parser::new();
    let mut read = || match kind {
        Kind::MySql => read_packet(client).ok().map(|packet| {
            let is_request = packet[3] == 0 && ![QUIT, CLOSE_STATEMENT].contains(&packet[4]);
            (packet, is_request)
        }),
        Kind::Kvrocks => {
            let words = redis::from_redis_value::<Vec<_>>(commands.parse_value(client).ok()?);
            Some((redis::pack_command(&words.ok()?), true))
        }
    };
    while let Some((packet, is_request)) = read() {
        match is_request.then(|| state.lock().admit()).flatten() {
            None => server.write_all(&packet)?,
            Some(Fault::Hang) => {
                hangs.store(true, Ordering::SeqCst);
                return Ok(());
            }
            Some(Fault::LoseRequest) => break,
            Some(Fault::LoseReply) => {
                client.shutdown(Shutdown::Both)?;
                server.write_all(&packet)?;
                break;
            }
        }
    }
    server.shutdown(Shutdown::Write)
}

fn read_packet(mut client: &TcpStream) -> io::Result<Vec<u8>> {
    let mut packet = vec![0; 4];
    client.read_exact(&mut packet)?;
    packet.resize(4 + u32::from_le_bytes([packet[0], packet[1], packet[2], 0]) as usize, 0);
    client.read_exact(&mut packet[4..])?;
    Ok(packet)
}

impl State {
    fn admit(&mut self) -> Option<Fault> {
        self.requests += 1;
        match self.plan.filter(|&(_, passing)| self.requests > passing)? {
            (Fault::LoseReply, passing) if self.requests > passing + 1 => Some(Fault::LoseRequest),
            (fault, _) => Some(fault),
        }
    }
}
