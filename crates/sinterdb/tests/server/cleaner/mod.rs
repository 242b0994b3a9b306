//! The cleaner, and CHECK, REPAIR and OPTIMIZE TABLE.

mod disk;
mod indexes;
mod reclaiming;

use mysql::Conn;

use crate::support::{Server, Sql, eventually};

/// A server whose files the test may open, and whose cleaner is off until the test sets its pace.
fn start_without_cleaner() -> (Server, Conn) {
    without_cleaner(Server::start_embedded())
}

fn without_cleaner(server: Server) -> (Server, Conn) {
    let mut admin = server.connect();
    set_pace(&mut admin, 0);
    (server, admin)
}

fn set_pace(admin: &mut Conn, cpu_percent: u32) {
    admin.run(&format!("SET GLOBAL sinter_cleaner_cpu_percent = {cpu_percent}"));
}

pub fn status(connection: &mut Conn, name: &str) -> u64 {
    let row = connection.row(&format!("SHOW GLOBAL STATUS LIKE 'Sinter_cleaner_{name}'"));
    row.split_once('|').unwrap().1.parse().unwrap()
}

fn await_round(admin: &mut Conn) {
    eventually("every index is verified", || {
        status(admin, "entries_verified") > 0 && status(admin, "indexes_to_verify") == 0
    });
}

/// A derived table `n` of the numbers from 1 to `count`, for `INSERT INTO t {numbers} SELECT ...`.
fn numbers(count: u32) -> String {
    format!(
        "WITH RECURSIVE d (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM d WHERE i < 199),
         n (i) AS (SELECT a.i * 200 + b.i + 1 FROM d a, d b WHERE a.i * 200 + b.i < {count})"
    )
}
