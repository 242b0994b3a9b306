//! Any bytes from a client are answered or refused. The session behind them agrees to everything.

#![no_main]

use std::io::{self, Write};
use std::net::{Shutdown, TcpStream};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use rustls::ServerConfig;
use rustls::server::ResolvesServerCertUsingSni;
use sinter_types::login::{Admission, Login, Plugin, Proof};
use sinter_types::replication::{DumpRequest, EventSink, Replica};
use sinter_types::{Charset, Outcome, Parameter, PreparedStatement, Result, ResultSink, Status};

static TLS: LazyLock<Arc<ServerConfig>> = LazyLock::new(|| {
    let no_certificate = Arc::new(ResolvesServerCertUsingSni::new());
    #[expect(deprecated, reason = "the provider that the server uses")]
    Arc::new(ServerConfig::builder().with_no_client_auth().with_cert_resolver(no_certificate))
});

libfuzzer_sys::fuzz_target!(init: survive_broken_pipes(), |bytes: &[u8]| {
    // Half of the inputs are commands that end at 0xFE, and are framed here.
    let framed = match bytes {
        [0..=127, commands @ ..] => after_login(commands),
        _ => bytes.iter().skip(1).copied().collect(),
    };
    converse(&framed).expect("a pair of sockets");
});

/// As a program with Rust's own `main` does.
fn survive_broken_pipes() {
    signal_hook::flag::register(signal_hook::consts::SIGPIPE, Arc::default()).expect("a handler");
}

fn after_login(commands: &[u8]) -> Vec<u8> {
    let login = [&0x8200_u32.to_le_bytes()[..], &[0, 0, 0, 1, 255], &[0; 23], b"root\0\0"].concat();
    let commands = commands.split(|&byte| byte == 0xFE).map(|command| (command, 0));
    let frame = |(payload, sequence): (&[u8], u8)| {
        [&payload.len().to_le_bytes()[..3], &[sequence], payload].concat()
    };
    [(&login[..], 1)].into_iter().chain(commands).flat_map(frame).collect()
}

fn converse(bytes: &[u8]) -> io::Result<()> {
    let (mut client, server) = UnixStream::pair()?;
    client.write_all(bytes)?;
    client.shutdown(Shutdown::Write)?;
    // Nobody reads the replies.
    server.set_nonblocking(true)?;
    let _ = sinter_wire::serve(&TcpStream::from(OwnedFd::from(server)), &Agreeable, Agreeable);
    Ok(())
}

struct Agreeable;

impl sinter_wire::Keys for Agreeable {
    fn tls(&self) -> Arc<ServerConfig> {
        Arc::clone(&TLS)
    }
    fn public_key(&self) -> Result<String> {
        Ok(String::new())
    }
    fn decrypt(&self, message: &[u8]) -> Result<Option<Vec<u8>>> {
        Ok(Some(message.to_vec()))
    }
}

impl sinter_wire::Session for Agreeable {
    fn id(&self) -> u32 {
        1
    }
    fn server_version(&self) -> &str {
        "8.4"
    }
    fn status(&self) -> Status {
        Status::default()
    }
    fn is_released(&self) -> bool {
        false
    }
    fn max_allowed_packet(&self) -> usize {
        1024
    }
    fn wait_timeout(&self) -> Duration {
        Duration::from_secs(1)
    }
    fn write_timeout(&self) -> Duration {
        Duration::from_secs(1)
    }
    fn client_charset(&self) -> Charset {
        Charset::Utf8mb4
    }
    fn result_charset(&self) -> Option<Charset> {
        None
    }
    fn statistics(&self) -> String {
        String::new()
    }
    fn plugin_for(&self, _: &str) -> Plugin {
        Plugin::CachingSha2
    }
    fn log_in(&mut self, _: &Login, proof: Proof) -> Result<Admission> {
        let is_scramble = matches!(proof, Proof::Scramble { .. });
        Ok(if is_scramble { Admission::NeedsPassword } else { Admission::Granted })
    }
    fn reset(&mut self) {}
    fn use_database(&mut self, _: &str) -> Result<()> {
        Ok(())
    }
    fn kill(&mut self, _: u64) -> Result<()> {
        Ok(())
    }
    fn query(&mut self, sql: &[u8], _: bool, sink: &mut dyn ResultSink) -> Result<()> {
        if sql.is_empty() {
            let mut file = sink.request_file("file", 1024, Duration::from_secs(1))?;
            while !file.next_part()?.is_empty() {}
        }
        sink.finish(&Outcome::default(), Status::default())
    }
    fn prepare(&mut self, sql: &[u8]) -> Result<PreparedStatement> {
        let (columns, format) = Default::default();
        Ok(PreparedStatement { id: 0, parameter_count: sql.len(), columns, format })
    }
    fn execute(&mut self, _: u32, _: Vec<Parameter>, sink: &mut dyn ResultSink) -> Result<()> {
        sink.finish(&Outcome::default(), Status::default())
    }
    fn close_statement(&mut self, _: u32) {}
    fn register_replica(&mut self, _: Replica) -> Result<()> {
        Ok(())
    }
    fn dump(&mut self, _: &DumpRequest, _: &mut dyn EventSink) -> Result<()> {
        Ok(())
    }
}
