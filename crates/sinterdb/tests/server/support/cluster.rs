//! A cluster of a test's own, on storage servers that it may share with other tests.

use std::env;
use std::process::Command;
use std::sync::Arc;

use mysql::prelude::Queryable;
use mysql::{Conn, OptsBuilder};
use sinter_cluster::backend::{Kind, Kvrocks, ServerUrl};

use super::sinter;

/// The URLs of running storage servers, without a name, and with spaces between them.
const SHARED_SERVERS: &str = "SINTER_TEST_STORES";
/// Few, but more than servers, so that some share a server.
const PARTITIONS: usize = 5;

/// Whether [`Server::start`](super::Server::start) gives a node of a cluster.
pub fn is_on_cluster() -> bool {
    env::var_os(SHARED_SERVERS).is_some()
}

/// Dropping it removes its data from the servers that are up.
pub struct Cluster {
    pub urls: Vec<String>,
}

impl Cluster {
    pub fn on_shared_servers() -> Arc<Self> {
        let servers = env::var(SHARED_SERVERS).expect("scripts/test-cluster names the servers");
        let name = format!("sinter_test_{:016x}", rand::random::<u64>());
        let urls = servers.split_whitespace().map(|server| format!("{server}/{name}"));
        Self::init(urls.collect(), PARTITIONS)
    }

    pub fn init(urls: Vec<String>, partitions: usize) -> Arc<Self> {
        let cluster = Self { urls };
        let mut init = cluster.command("init");
        let output = init.args(["--partitions", &partitions.to_string()]).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Arc::new(cluster)
    }

    /// `sinter cluster ACTION`, for this cluster.
    pub fn command(&self, action: &str) -> Command {
        let mut command = sinter();
        command.args(["cluster", action]).args(self.flags());
        command
    }

    pub fn flags(&self) -> impl Iterator<Item = &str> {
        self.urls.iter().flat_map(|url| ["--store", url])
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        for url in &self.urls {
            if let Err(error) = erase(&url.parse().unwrap()) {
                eprintln!("{url} keeps its data: {error}");
            }
        }
    }
}

fn erase(url: &ServerUrl) -> Result<(), Box<dyn std::error::Error>> {
    match url.kind {
        Kind::Kvrocks => Kvrocks::new(url)?.erase()?,
        Kind::MySql => {
            let options = OptsBuilder::new()
                .ip_or_hostname(Some(&url.host))
                .tcp_port(url.port)
                .prefer_socket(false)
                .read_timeout(Some(super::HANG))
                .user(url.access.user.as_ref())
                .pass(url.access.password.as_ref());
            Conn::new(options)?.query_drop(format!("DROP DATABASE IF EXISTS `{}`", url.name))?;
        }
    }
    Ok(())
}
