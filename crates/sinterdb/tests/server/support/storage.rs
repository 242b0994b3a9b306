//! A storage server of a test's own, which it may kill or pause.

use std::net::{Ipv4Addr, SocketAddrV4, TcpStream};
use std::path::Path;
use std::process::{Child, Command};
use std::{env, fs};

use rustix::net::{self, AddressFamily, SocketFlags, SocketType};
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use super::eventually;

/// `mysql`, `mariadb` or `kvrocks`.
const KIND: &str = "SINTER_TEST_STORAGE";

/// Dropping it kills the process and removes its data.
pub struct StorageServer {
    process: Child,
    directory: TempDir,
    pub port: u16,
}

impl StorageServer {
    pub fn start() -> Self {
        let (directory, port) = (TempDir::new().unwrap(), free_port());
        let mut server = Self { process: spawn(directory.path(), port), directory, port };
        server.wait_until_it_listens();
        server
    }

    /// For the cluster with that name.
    pub fn url(&self, name: &str) -> String {
        let start = if kind() == "kvrocks" { "kvrocks://" } else { "mysql://root@" };
        format!("{start}127.0.0.1:{}/{name}", self.port)
    }

    pub fn directory(&self) -> &Path {
        self.directory.path()
    }

    /// `STOP` pauses it, and `CONT` lets it go on.
    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.process), signal).unwrap();
    }

    pub fn kill(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }

    /// Starts the killed server again, on the same data and port.
    pub fn restart(&mut self) {
        assert!(self.process.try_wait().unwrap().is_some(), "the server is still running");
        self.process = spawn(self.directory.path(), self.port);
        self.wait_until_it_listens();
    }

    fn wait_until_it_listens(&mut self) {
        let log = || fs::read_to_string(self.directory.path().join("log")).unwrap_or_default();
        eventually("the storage server listens", || {
            assert!(self.process.try_wait().unwrap().is_none(), "it has ended: {}", log());
            TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).is_ok()
        });
    }
}

impl Drop for StorageServer {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// The socket never listens. A process that another test is starting holds it for a moment, and would
/// answer in the server's place.
fn free_port() -> u16 {
    let socket =
        net::socket_with(AddressFamily::INET, SocketType::STREAM, SocketFlags::CLOEXEC, None)
            .unwrap();
    net::bind(&socket, &SocketAddrV4::new(Ipv4Addr::LOCALHOST, 0)).unwrap();
    SocketAddrV4::try_from(net::getsockname(&socket).unwrap()).unwrap().port()
}

fn kind() -> String {
    env::var(KIND).expect("scripts/test-cluster names the kind of storage server")
}

fn spawn(directory: &Path, port: u16) -> Child {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/storage-server");
    Command::new(script).arg(kind()).arg(directory).arg(port.to_string()).spawn().unwrap()
}
