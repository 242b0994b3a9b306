//! Kills the server under concurrent writers, again and again, and checks what it wakes up with.
//!
//! Each writer numbers its transactions. One moves money between two accounts, writes an entry for
//! each side, and deletes the writer's oldest entries. Everything in it follows from the writer and
//! the number, so the whole state follows from how many transactions each writer has committed.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::Duration;

use mysql::Conn;
use mysql::prelude::Queryable;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use rustix::process::Signal;

use crate::support::{Server, Sql, eventually};

const KILLS: usize = 12;
const WRITERS: usize = 6;
const ACCOUNTS: usize = 10;
/// How many of a writer's transactions keep their entries.
const KEPT: u64 = 20;

const SCHEMA: [&str; 4] = [
    "CREATE TABLE accounts (id INT PRIMARY KEY, balance BIGINT NOT NULL, KEY by_balance (balance))",
    "CREATE TABLE progress (writer INT PRIMARY KEY, done BIGINT NOT NULL, KEY by_done (done DESC))",
    "CREATE TABLE entries (id BIGINT AUTO_INCREMENT PRIMARY KEY, writer INT, number BIGINT,
        account INT, amount BIGINT, note TEXT,
        UNIQUE KEY by_transfer (writer, number, account), KEY by_note (note(8), amount))",
    "CREATE TABLE receipts (writer INT, number BIGINT, KEY by_number (number))",
];

/// Each index, with its table and a range of it that holds every row.
const INDEXES: [(&str, &str, &str); 5] = [
    ("accounts", "by_balance", "balance > -1000000000"),
    ("progress", "by_done", "done >= 0"),
    ("entries", "by_transfer", "writer >= 0"),
    ("entries", "by_note", "note >= ''"),
    ("receipts", "by_number", "number >= 0"),
];

#[test]
fn no_acknowledged_commit_is_lost_or_torn() {
    let mut server = Server::start();
    create_tables(&mut server.connect());
    let mut random = StdRng::seed_from_u64(1);
    let acknowledged = [const { AtomicU64::new(0) }; WRITERS];
    let total = || acknowledged.iter().map(|count| count.load(Ordering::SeqCst)).sum::<u64>();
    for _ in 0..KILLS {
        let goal = total() + random.random_range(5..120);
        thread::scope(|scope| {
            for (writer, acknowledged) in acknowledged.iter().enumerate() {
                let connection = server.connect();
                scope.spawn(move || write_until_killed(connection, writer, acknowledged));
            }
            eventually("the writers make progress", || total() >= goal);
            thread::sleep(Duration::from_micros(random.random_range(0..3000)));
            server.stop(Signal::KILL);
        });
        server.restart();

        let mut connection = server.connect();
        let done: Vec<u64> = connection.query("SELECT done FROM progress ORDER BY writer").unwrap();
        assert_eq!(done.len(), WRITERS);
        for (&done, acknowledged) in done.iter().zip(&acknowledged) {
            // A commit may have been synced just before the kill, with its OK still unsent.
            let acknowledged = acknowledged.swap(done, Ordering::SeqCst);
            assert!(done == acknowledged || done == acknowledged + 1, "{done} of {acknowledged}");
        }
        assert_transactions_are_whole(&mut connection, &done);
        assert_indexes_equal_tables(&mut connection);
    }
}

fn create_tables(connection: &mut Conn) {
    for definition in SCHEMA {
        connection.run(definition);
    }
    for (table, rows) in [("accounts", ACCOUNTS), ("progress", WRITERS)] {
        for id in 0..rows {
            connection.run(&format!("INSERT INTO {table} VALUES ({id}, 0)"));
        }
    }
}

/// A transaction's two accounts with their amounts. They ascend, so that writers never deadlock.
fn transfer(writer: usize, number: u64) -> [(usize, i64); 2] {
    let mut random = StdRng::seed_from_u64(number * WRITERS as u64 + writer as u64);
    let (from, amount) = (random.random_range(0..ACCOUNTS - 1), random.random_range(-999..999));
    [(from, -amount), (random.random_range(from + 1..ACCOUNTS), amount)]
}

/// Some are long enough to span several blocks of the store's log.
fn note(amount: i64) -> String {
    format!("{amount};").repeat(if amount % 8 == 0 { 9000 } else { 3 })
}

fn write_until_killed(mut connection: Conn, writer: usize, acknowledged: &AtomicU64) {
    let mut write = || -> mysql::Result<()> {
        connection.query_drop("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED")?;
        loop {
            let number = acknowledged.load(Ordering::SeqCst) + 1;
            statements(writer, number).iter().try_for_each(|sql| connection.query_drop(sql))?;
            acknowledged.store(number, Ordering::SeqCst);
        }
    };
    let ended = write().unwrap_err();
    assert!(!matches!(ended, mysql::Error::MySqlError(_)), "writer {writer}: {ended}");
}

fn statements(writer: usize, number: u64) -> Vec<String> {
    let sides = transfer(writer, number);
    let entries = sides.map(|(account, amount)| {
        format!("({writer}, {number}, {account}, {amount}, '{}')", note(amount))
    });
    let mut statements = vec!["BEGIN".to_owned()];
    statements.extend(sides.map(|(account, amount)| {
        format!("UPDATE accounts SET balance = balance + {amount} WHERE id = {account}")
    }));
    statements.extend([
        format!(
            "INSERT INTO entries (writer, number, account, amount, note) VALUES {}",
            entries.join(", ")
        ),
        format!("DELETE FROM entries WHERE writer = {writer} AND number = {number} - {KEPT}"),
        format!("INSERT INTO receipts VALUES ({writer}, {number})"),
        format!("UPDATE progress SET done = done + 1 WHERE writer = {writer}"),
        "COMMIT".to_owned(),
    ]);
    statements
}

fn assert_transactions_are_whole(connection: &mut Conn, done: &[u64]) {
    let mut balances = [0; ACCOUNTS];
    let (mut entries, mut receipts) = (BTreeSet::new(), BTreeSet::new());
    for (writer, &done) in done.iter().enumerate() {
        for number in 1..=done {
            receipts.insert(format!("{writer}|{number}"));
            for (account, amount) in transfer(writer, number) {
                balances[account] += amount;
                if number + KEPT > done {
                    entries.insert(format!("{writer}|{number}|{account}|{}", note(amount)));
                }
            }
        }
    }
    let stored: Vec<i64> = connection.query("SELECT balance FROM accounts ORDER BY id").unwrap();
    assert_eq!(stored, balances);
    assert!(sorted(connection, "SELECT * FROM receipts").iter().eq(&receipts), "receipts differ");
    let stored = sorted(connection, "SELECT writer, number, account, note FROM entries");
    assert!(stored.iter().eq(&entries), "entries differ");
}

fn assert_indexes_equal_tables(connection: &mut Conn) {
    for (table, index, everything) in INDEXES {
        let through_index =
            format!("SELECT * FROM {table} FORCE INDEX ({index}) WHERE {everything}");
        assert!(
            connection.row(&format!("EXPLAIN {through_index}")).contains(&format!("|{index}|"))
        );
        let scanned = sorted(connection, &format!("SELECT * FROM {table} USE INDEX ()"));
        assert!(sorted(connection, &through_index) == scanned, "{index} differs from {table}");
        let verdict = connection.row(&format!("CHECK TABLE {table}"));
        assert_eq!(verdict, format!("test.{table}|check|status|OK"));
    }
}

fn sorted(connection: &mut Conn, sql: &str) -> Vec<String> {
    let mut rows = connection.rows(sql);
    rows.sort();
    rows
}
