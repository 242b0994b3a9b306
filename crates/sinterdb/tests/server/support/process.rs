//! Runs the `sinter` binary.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use mysql::{Conn, OptsBuilder};
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use super::raw::{Client, Handshake, Reply};
use super::{Cluster, HANG, eventually, is_on_cluster};

/// The URL of a running OpenSearch, which servers are then given.
const SEARCH_URL: &str = "SINTER_TEST_SEARCH";

/// The command, unaffected by the variables of whoever runs the tests.
pub fn sinter() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sinter"));
    for (variable, _) in std::env::vars().filter(|(name, _)| name.starts_with("SINTER_")) {
        command.env_remove(variable);
    }
    command.env("SINTER_HTTP", "127.0.0.1:0").env("SINTER_DRAIN", "0");
    command
}

/// Collects what a server writes to standard error.
type Log = JoinHandle<String>;

/// A server process with a temporary directory. Dropping it kills the one and removes the other.
pub struct Server {
    process: Child,
    directory: TempDir,
    log: Option<Log>,
    cluster: Option<Arc<Cluster>>,
    /// The URL of OpenSearch, for the next start.
    pub search: Option<String>,
    pub address: SocketAddr,
    pub http: Option<SocketAddr>,
}

impl Server {
    /// A new server with an empty database named `test`. Where the tests are given storage servers,
    /// it is the one node of a new cluster on them.
    pub fn start() -> Self {
        match is_on_cluster() {
            true => Self::start_on(&Cluster::on_shared_servers()),
            false => Self::start_embedded(),
        }
    }

    /// For the tests of limits, which must hold without much memory.
    pub fn start_capped() -> Self {
        let server = Self::start();
        #[cfg(target_os = "linux")]
        server.cap_memory(2 << 30);
        server
    }

    /// For the tests that are about RocksDB or the data directory.
    pub fn start_embedded() -> Self {
        Self::start_in(None)
    }

    /// An embedded one, whose first start has further flags or variables.
    pub fn start_embedded_with(configure: impl FnOnce(&mut Command, &Path)) -> Self {
        let server = Self::start_with(|command, directory| {
            usual_flags(None, None)(command, directory);
            configure(command, directory);
        });
        Client::log_in(server.address, &Handshake::default())
            .ok("CREATE DATABASE IF NOT EXISTS test");
        server
    }

    /// A node of the cluster, which then has a database named `test`.
    pub fn start_on(cluster: &Arc<Cluster>) -> Self {
        Self::start_in(Some(Arc::clone(cluster)))
    }

    /// Another node of this one's cluster.
    pub fn start_peer(&self) -> Self {
        Self::start_on(self.cluster.as_ref().expect("scripts/test-cluster names the servers"))
    }

    fn start_in(cluster: Option<Arc<Cluster>>) -> Self {
        let search = std::env::var(SEARCH_URL).ok();
        let mut server = Self::start_with(usual_flags(cluster.as_deref(), search.as_deref()));
        (server.cluster, server.search) = (cluster, search);
        let mut client = Client::log_in(server.address, &Handshake::default());
        if matches!(client.query("USE test"), Reply::Error(_)) {
            client.ok("CREATE DATABASE test");
        }
        server
    }

    /// A new server with no database. `configure` is given the temporary directory.
    pub fn start_with(configure: impl FnOnce(&mut Command, &Path)) -> Self {
        let directory = TempDir::new().unwrap();
        let (process, (address, http), log) = launch(directory.path(), configure);
        Self { process, directory, log, cluster: None, search: None, address, http }
    }

    /// Starts the stopped server again, on the same data and a new port.
    pub fn restart(&mut self) {
        assert!(self.process.try_wait().unwrap().is_some(), "the server is still running");
        let configure = usual_flags(self.cluster.as_deref(), self.search.as_deref());
        (self.process, (self.address, self.http), self.log) =
            launch(self.directory.path(), configure);
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.process), signal).unwrap();
    }

    /// Past this much private memory, touched or not, its allocations fail and it ends.
    #[cfg(target_os = "linux")]
    pub fn cap_memory(&self, bytes: u64) {
        use rustix::process::{Resource, Rlimit, prlimit};
        let limit = Rlimit { current: Some(bytes), maximum: Some(bytes) };
        prlimit(Some(Pid::from_child(&self.process)), Resource::Data, limit).unwrap();
    }

    /// Sends the signal and waits for the process to end.
    pub fn stop(&mut self, signal: Signal) -> ExitStatus {
        assert_eq!(self.process.try_wait().unwrap(), None, "the server had already ended");
        self.signal(signal);
        self.wait()
    }

    pub fn wait(&mut self) -> ExitStatus {
        eventually("the server ends", || self.process.try_wait().unwrap().is_some());
        self.process.wait().unwrap()
    }

    /// What the stopped server has logged.
    pub fn log(&mut self) -> String {
        self.log.take().unwrap().join().unwrap()
    }

    /// `sinter ACTION`, for this server.
    pub fn command(&self, action: &str) -> Command {
        let mut command = sinter();
        command.arg(action).env("SINTER_URL", format!("mysql://root@{}", self.address));
        command
    }

    pub fn process_id(&self) -> u32 {
        self.process.id()
    }

    pub fn directory(&self) -> &Path {
        self.directory.path()
    }

    /// A driver's connection to `test`.
    pub fn connect(&self) -> Conn {
        Conn::new(self.driver_options()).unwrap()
    }

    pub fn driver_options(&self) -> OptsBuilder {
        OptsBuilder::new()
            .ip_or_hostname(Some(self.address.ip().to_string()))
            .tcp_port(self.address.port())
            .prefer_socket(false)
            .read_timeout(Some(HANG))
            .user(Some("root"))
            .db_name(Some("test"))
            .init(vec!["SET NAMES utf8mb4"])
    }

    /// A packet-level connection to `test`.
    pub fn connect_raw(&self) -> Client {
        Client::log_in(self.address, &Handshake { database: "test", ..Handshake::default() })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn usual_flags(
    cluster: Option<&Cluster>,
    search: Option<&str>,
) -> impl FnOnce(&mut Command, &Path) {
    move |command, directory| {
        command.args(["--listen", "127.0.0.1:0", "--cache", "64MiB", "--data"]).arg(directory);
        command.args(cluster.into_iter().flat_map(Cluster::flags));
        command.args(search.into_iter().flat_map(|url| ["--search", url]));
    }
}

fn launch(
    directory: &Path,
    configure: impl FnOnce(&mut Command, &Path),
) -> (Child, (SocketAddr, Option<SocketAddr>), Option<Log>) {
    let mut command = sinter();
    configure(&mut command, directory);
    let mut process = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // Printed from here, the server's log is shown only if the test fails.
    let log = BufReader::new(process.stderr.take().unwrap());
    let log = thread::spawn(|| {
        log.lines()
            .map_while(Result::ok)
            .inspect(|line| eprintln!("{line}"))
            .map(|line| line + "\n")
            .collect()
    });
    let mut ready = String::new();
    let mut output = BufReader::new(process.stdout.take().unwrap());
    output.read_line(&mut ready).unwrap();
    let address = ready.split(' ').find_map(|word| word.trim_end_matches('.').parse().ok());
    let address = address.unwrap_or_else(|| panic!("the server did not start: {ready:?}"));
    // Both lines come in one write.
    let http = output
        .buffer()
        .lines()
        .next()
        .and_then(|line| line.ok()?.split_once("http://")?.1.parse().ok());
    (process, (address, http), Some(log))
}
