//! Kvrocks servers of a test's own. They start in no cluster, so `prepare` forms one.

use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::process::{Child, Command};
use std::time::Duration;
use std::{fs, thread};

use redis::FromRedisValue;
use sinter_cluster::backend::{Kvrocks, Server, ServerUrl};
use tempfile::TempDir;

use super::Rig;

pub struct Pair([Process; 2]);

impl Pair {
    pub fn start() -> Self {
        Self([Process::start(&[]), Process::start(&[])])
    }
}

impl Rig for Pair {
    fn urls(&self) -> [ServerUrl; 2] {
        self.0.each_ref().map(Process::url)
    }

    fn connect(&self, url: &ServerUrl) -> Box<dyn Server> {
        Box::new(Kvrocks::new(url).unwrap())
    }
}

struct Process {
    child: Child,
    directory: TempDir,
    port: u16,
}

impl Process {
    fn start(flags: &[&str]) -> Self {
        let (directory, port) = (TempDir::new().unwrap(), free_port());
        let mut process = Self { child: spawn(directory.path(), port, flags), directory, port };
        process.wait_until_it_answers();
        process
    }

    fn url(&self) -> ServerUrl {
        format!("kvrocks://127.0.0.1:{}/test", self.port).parse().unwrap()
    }

    fn ask<T: FromRedisValue>(&self, words: &[&str]) -> redis::RedisResult<T> {
        let mut connection = redis::Client::open(("127.0.0.1", self.port))?.get_connection()?;
        redis::Cmd::new().arg(words).query(&mut connection)
    }

    fn wait_until_it_answers(&mut self) {
        while self.ask::<()>(&["PING"]).is_err_and(|error| error.is_io_error()) {
            let log = || fs::read_to_string(self.directory.path().join("log")).unwrap_or_default();
            assert!(self.child.try_wait().unwrap().is_none(), "Kvrocks has ended: {}", log());
            thread::sleep(Duration::from_millis(10));
        }
    }

    fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

fn free_port() -> u16 {
    TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap().port()
}

fn spawn(directory: &Path, port: u16, flags: &[&str]) -> Child {
    let mut script =
        Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/storage-server"));
    script.arg("kvrocks").arg(directory).arg(port.to_string()).args(flags).spawn().unwrap()
}
