//! No password shows up anywhere, and SQL does not reach the server's files.

use std::fs;
use std::path::Path;

use mysql::prelude::Queryable;
use rustix::process::Signal;
use sinter_store::{RocksStore, Store};

use super::{log_in, refusal};
use crate::support::{Server, Sql, eventually};

const PASSWORD: &str = "Tr0ub4dor";

fn assert_no_file_holds(text: &str, directory: &Path) {
    for path in fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            assert_no_file_holds(text, &path);
        } else {
            let content = fs::read(&path).unwrap();
            assert!(!String::from_utf8_lossy(&content).contains(text), "{}", path.display());
        }
    }
}

#[test]
fn no_error_log_or_file_holds_a_password() {
    let mut server = Server::start_embedded();
    let mut root = server.connect();
    root.run(&format!("CREATE USER ann IDENTIFIED WITH mysql_native_password BY '{PASSWORD}'"));
    for sql in [
        "CREATE USER ann IDENTIFIED BY '?'",
        "CREATE USER bob IDENTIFIED BY ?",
        "CREATE USER bob IDENTIFIED BY '?",
        "CREATE USER bob IDENTIFED BY '?'",
        "CREATE USER bob WITH PASSWORD '?'",
        "CREATE USER bob IDENTIFIED WITH mysql_native_password AS '?'",
        "CRATE USER bob IDENTIFIED BY '?'",
        "SELEC 1; ALTER USER ann IDENTIFIED BY '?'",
        "SET /* new */ PASSWORD FOR ann = PASSWORD('?')",
        "SET PASSWORD = 'x' REPLACE '?'",
        "GRANT ALL ON *.* TO ann IDENTIFIED BY '?'",
        "PREPARE s FROM 'CREATE USER bob IDENTIFIED BY ?'",
        "PREPARE s FORM 'SET PASSWORD = ''?'''",
    ] {
        let message = refusal(root.query_drop(sql.replace('?', PASSWORD)));
        let shown = format!("{message} {:?}", root.rows("SHOW WARNINGS"));
        assert!(!shown.contains(PASSWORD), "{sql}: {shown}");
    }
    log_in(&server, "ann", PASSWORD).unwrap();
    assert!(!refusal(log_in(&server, "bob", PASSWORD)).contains(PASSWORD));
    let definition = root.row("SHOW CREATE USER ann");
    let hash = definition.split('\'').find(|part| part.starts_with('*')).unwrap();
    let events = root.rows("SHOW BINLOG EVENTS").concat();
    assert!(events.contains("CREATE DATABASE test"));
    assert!(!events.contains("ann") && !events.contains(hash), "{events}");

    // Killed, the server leaves its write-ahead log, which is not compressed.
    server.stop(Signal::KILL);
    assert!(!server.log().contains(PASSWORD));
    assert_no_file_holds(PASSWORD, server.directory());
    let store = RocksStore::open(server.directory(), 64 << 20).unwrap();
    let changes = format!("{:?}", store.changes_after(0, 100).unwrap());
    assert!(changes.contains("CREATE DATABASE test") && !changes.contains("CREATE USER"));
}

#[test]
fn the_process_list_stops_before_a_password() {
    let server = Server::start();
    let (mut root, mut sleeper) = (server.connect(), server.connect_raw());
    sleeper.start_query(&format!(
        "SET @a = SLEEP(60), @b = 'ALTER USER ann IDENTIFIED BY \"{PASSWORD}\"'"
    ));
    let running = "SELECT info FROM information_schema.processlist WHERE info LIKE 'SET%'";
    eventually("the statement runs", || !root.rows(running).is_empty());
    assert_eq!(
        root.row(running),
        "SET @a = SLEEP(60), @b = 'ALTER USER ann IDENTIFIED BY <secret>"
    );
}

#[test]
fn a_hash_is_shown_only_to_those_who_could_replace_it() {
    let server = Server::start();
    let mut root = server.connect();
    root.run(&format!("CREATE USER reader, ann IDENTIFIED BY '{PASSWORD}'"));
    root.run("GRANT SELECT ON *.* TO reader");
    let stored = "SELECT authentication_string FROM mysql.user WHERE user IN ('ann', 'reader')";
    assert_eq!(root.rows(stored), ["<secret>", ""]);
    let mut reader = log_in(&server, "reader", "").unwrap();
    assert!(reader.row("SHOW CREATE USER ann").contains(" AS '<secret>' "));

    let definition = root.row("SHOW CREATE USER ann");
    root.run(&definition.replace("`ann`", "`twin`"));
    log_in(&server, "twin", PASSWORD).unwrap();
}

#[test]
fn not_even_root_reaches_the_servers_files() {
    let server = Server::start();
    let mut root = server.connect();
    root.run("CREATE TABLE t (line TEXT)");
    let (key, new) = (server.directory().join("tls-key.pem"), server.directory().join("new"));
    for sql in [
        format!("SELECT LOAD_FILE('{}')", key.display()),
        format!("LOAD DATA INFILE '{}' INTO TABLE t", key.display()),
        format!("SELECT 1 INTO OUTFILE '{}'", new.display()),
        format!("SELECT 1 INTO DUMPFILE '{}'", new.display()),
    ] {
        assert!([1235, 1290].contains(&root.error(&sql)), "{sql}");
    }
    assert!(!new.exists() && root.rows("SELECT * FROM t").is_empty());
}
