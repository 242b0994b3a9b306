//! A storage server of a test's own.

use std::net::{Ipv4Addr, SocketAddrV4, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};
use std::{fs, thread};

use rustix::net::{self, AddressFamily, SocketFlags, SocketType};
use tempfile::TempDir;

/// Dropping it kills the process and removes its data.
pub struct Process {
    kind: &'static str,
    child: Child,
    directory: TempDir,
    pub port: u16,
}

impl Process {
    /// `kind` and `flags` are as for `scripts/storage-server`.
    pub fn start(kind: &'static str, flags: &[&str]) -> Self {
        let (directory, port) = (TempDir::new().unwrap(), free_port());
        let child = spawn(kind, directory.path(), port, flags);
        let mut process = Self { kind, child, directory, port };
        process.wait_until_it_listens();
        process
    }

    pub fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }

    /// Kills it, and starts it on the same data and port.
    pub fn restart(&mut self, flags: &[&str]) {
        self.kill();
        self.child = spawn(self.kind, self.directory.path(), self.port, flags);
        self.wait_until_it_listens();
    }

    fn wait_until_it_listens(&mut self) {
        let log = || fs::read_to_string(self.directory.path().join("log")).unwrap_or_default();
        eventually(|| {
            assert!(self.child.try_wait().unwrap().is_none(), "it has ended: {}", log());
            TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).is_ok()
        });
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// The socket never listens. A process that another test is starting holds it for a moment, and would
/// answer in the server's place.
pub fn free_port() -> u16 {
    let socket =
        net::socket_with(AddressFamily::INET, SocketType::STREAM, SocketFlags::CLOEXEC, None)
            .unwrap();
    net::bind(&socket, &SocketAddrV4::new(Ipv4Addr::LOCALHOST, 0)).unwrap();
    SocketAddrV4::try_from(net::getsockname(&socket).unwrap()).unwrap().port()
}

fn spawn(kind: &str, directory: &Path, port: u16, flags: &[&str]) -> Child {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/storage-server");
    Command::new(script).arg(kind).arg(directory).arg(port.to_string()).args(flags).spawn().unwrap()
}

#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    const HANG: Duration = Duration::from_secs(300);
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < HANG, "it never came true");
        thread::sleep(Duration::from_millis(20));
    }
}

/// Writes a self-signed certificate for the host, and its key. Returns their paths.
pub fn certificate(directory: &Path, host: &str) -> [PathBuf; 2] {
    let made = rcgen::generate_simple_self_signed([host.to_owned()]).unwrap();
    let paths = ["crt", "key"].map(|extension| directory.join(format!("{host}.{extension}")));
    fs::write(&paths[0], made.cert.pem()).unwrap();
    fs::write(&paths[1], made.signing_key.serialize_pem()).unwrap();
    paths
}
