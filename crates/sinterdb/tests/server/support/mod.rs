//! A server process for each test, and two kinds of client: a real driver, and bare packets.

mod cluster;
mod command;
mod driver;
mod process;
mod storage;

pub mod raw;

pub use cluster::{Cluster, is_on_cluster};
pub use command::Finish;
pub use driver::{Sql, error_code, server_error};
pub use process::{Server, sinter};
pub use storage::StorageServer;

use std::thread;
use std::time::{Duration, Instant};

/// After this long, whatever a test waits for is taken to hang.
pub const HANG: Duration = Duration::from_secs(60);

/// Waits for something that another thread or process brings about.
#[track_caller]
pub fn eventually(what: &str, mut happened: impl FnMut() -> bool) {
    let deadline = Instant::now() + HANG;
    while !happened() {
        assert!(Instant::now() < deadline, "never happened: {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

pub fn wait_until_running(observer: &mut mysql::Conn, sql: &str) {
    let query = format!("SELECT 1 FROM information_schema.processlist WHERE info = '{sql}'");
    eventually("the statement starts", || !observer.rows(&query).is_empty());
}

/// Runs a schema change, and returns the statement that undoes it.
pub fn change(sql: &str, connection: &mut mysql::Conn) -> String {
    connection.run(sql);
    format!("UNDO SCHEMA CHANGE {}", connection.row("SELECT @@sinter_last_schema_change"))
}
