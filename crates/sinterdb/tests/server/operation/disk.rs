//! A disk that is full, that fails, or that has damaged a file.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use mysql::prelude::Queryable;
use rustix::process::Signal;
use tempfile::TempDir;

use crate::support::raw::Reply;
use crate::support::{Finish, Server, Sql, eventually};

const MEMORY_CAP_BYTES: u64 = 2 << 30;

/// A server with one row, and the file whose presence brings the fault about.
fn with_fault(fault: &str) -> (Server, PathBuf, TempDir) {
    let directory = TempDir::new().unwrap();
    let (library, source) =
        (directory.path().join("faulty_disk.so"), "tests/server/operation/faulty_disk.c");
    let flags = ["-shared", "-fPIC", "-Wall", "-Wextra", "-Werror", source, "-o"];
    Command::new("cc").args(flags).arg(&library).succeeds();
    let server = Server::start_embedded_with(|command, _| {
        command.env("LD_PRELOAD", library);
        command.envs(["DISK_FULL", "SYNC_FAILS"].map(|it| (it, directory.path().join(it))));
    });
    server.cap_memory(MEMORY_CAP_BYTES);
    server
        .connect()
        .run("CREATE TABLE t (id INT PRIMARY KEY, k INT, KEY (k)); INSERT INTO t VALUES (1, 1)");
    (server, directory.path().join(fault), directory)
}

#[test]
fn a_full_disk_fails_writes_serves_reads_and_recovers() {
    let (mut server, switch, _directory) = with_fault("DISK_FULL");
    let mut client = server.connect();
    fs::write(&switch, "").unwrap();
    for sql in ["INSERT INTO t VALUES (2, 2)", "DELETE FROM t", "ALTER TABLE t ADD n INT"] {
        let error = client.query_drop(sql).unwrap_err().to_string();
        assert!(error.contains("1030") && error.contains("No space left"), "{sql}: {error}");
    }
    assert_eq!(server.connect().rows("SELECT * FROM t"), ["1|1"]);

    fs::remove_file(&switch).unwrap();
    eventually("a write succeeds", || client.query_drop("INSERT INTO t VALUES (3, 3)").is_ok());
    server.stop(Signal::KILL);
    server.restart();
    let mut client = server.connect();
    assert_eq!(client.rows("SELECT * FROM t"), ["1|1", "3|3"]);
    assert_eq!(client.rows("CHECK TABLE t"), ["test.t|check|status|OK"]);
}

#[test]
fn a_commit_that_a_full_disk_refused_does_not_come_back() {
    let (mut server, switch, _directory) = with_fault("DISK_FULL");
    let mut client = server.connect();
    // The commit after this one goes to the journal, which needs no room.
    client.run("INSERT INTO t VALUES (2, 2)");
    fs::write(&switch, "").unwrap();
    assert_eq!(client.error("INSERT INTO t VALUES (3, 3)"), 1030);
    server.stop(Signal::KILL);
    fs::remove_file(&switch).unwrap();
    server.restart();
    assert_eq!(server.connect().rows("SELECT id FROM t"), ["1", "2"]);
}

#[test]
fn a_commit_whose_sync_fails_gets_no_answer() {
    let (mut server, switch, _directory) = with_fault("SYNC_FAILS");
    fs::write(&switch, "").unwrap();
    // An error would be untrue too: the next start may find the commit.
    assert_eq!(server.connect_raw().query("INSERT INTO t VALUES (2, 2)"), Reply::Closed);
    fs::remove_file(&switch).unwrap();
    let mut client = server.connect();
    assert_eq!(client.error("INSERT INTO t VALUES (3, 3)"), 1030);
    assert_eq!(client.rows("SELECT * FROM t"), ["1|1"]);

    server.stop(Signal::KILL);
    server.restart();
    let mut client = server.connect();
    client.run("INSERT INTO t VALUES (4, 4)");
    assert_eq!(client.rows("SELECT * FROM t WHERE id <> 2"), ["1|1", "4|4"]);
    assert_eq!(client.rows("CHECK TABLE t"), ["test.t|check|status|OK"]);
}

#[test]
fn a_damaged_file_is_named_and_its_rows_are_not_passed_over() {
    let mut server = Server::start_embedded();
    server.connect().run(
        "CREATE TABLE t (id INT PRIMARY KEY, noise BLOB);
         INSERT INTO t WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000)
         SELECT i, RANDOM_BYTES(1000) FROM n",
    );
    server.stop(Signal::TERM);
    // The rows' file is the larger: it has keys and a filter, and its blocks are small.
    let files =
        fs::read_dir(server.directory().join("rocksdb")).unwrap().map(|it| it.unwrap().path());
    let tables = files.filter(|it| it.extension().is_some_and(|it| it == "sst"));
    let file = tables.max_by_key(|it| it.metadata().unwrap().len()).unwrap();
    let mut bytes = fs::read(&file).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(&file, bytes).unwrap();

    server.restart();
    server.cap_memory(MEMORY_CAP_BYTES);
    let (mut client, name) = (server.connect(), file.file_name().unwrap().to_str().unwrap());
    for sql in [
        "SELECT COUNT(*) FROM t",
        "SELECT SUM(id) FROM (SELECT id FROM t ORDER BY id DESC LIMIT 900) s",
        "DELETE FROM t",
    ] {
        let error = client.query::<String, _>(sql).unwrap_err().to_string();
        assert!(error.contains("checksum") && error.contains(name), "{sql}: {error}");
    }
    assert_eq!(client.row("SELECT LENGTH(noise) FROM t WHERE id = 1"), "1000");
}
