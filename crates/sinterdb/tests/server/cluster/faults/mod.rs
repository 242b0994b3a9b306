//! Two nodes on storage servers of the test's own, which it kills, pauses and replaces.

mod doubt;
mod load;
mod outages;
mod promotion;
mod turmoil;

use std::process::{Command, Output};
use std::sync::Arc;

use mysql::Conn;
use mysql::prelude::Queryable;

use crate::support::{Cluster, Server, Sql, StorageServer, eventually};

const NAME: &str = "faults";
const UNAVAILABLE: u16 = 9100;

/// The first server holds the first partition.
fn cluster_on(servers: &[StorageServer], partitions: usize) -> Arc<Cluster> {
    Cluster::init(servers.iter().map(|server| server.url(NAME)).collect(), partitions)
}

/// What the command printed.
#[track_caller]
fn succeed(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

/// A connection on which the statement has worked. A node that was expelled drops its clients.
#[track_caller]
fn once_it_serves(node: &Server, sql: &str) -> Conn {
    let mut served = None;
    eventually("the node serves again", || {
        served = Conn::new(node.driver_options()).ok();
        served.as_mut().is_some_and(|connection| connection.query_drop(sql).is_ok())
    });
    served.unwrap()
}

#[track_caller]
fn assert_sound(connection: &mut Conn, table: &str) {
    let lines = connection.rows(&format!("CHECK TABLE {table}"));
    assert_eq!(lines, [format!("test.{table}|check|status|OK")]);
}
