//! Cases of variables and SHOW that a script recorded from MySQL cannot hold.

use mysql::prelude::Queryable;

use crate::support::{Server, Sql};

#[test]
fn a_global_value_is_for_later_sessions_and_for_default() {
    let server = Server::start();
    let mut earlier = server.connect();
    earlier.run("SET GLOBAL lock_wait_timeout = 7, sort_buffer_size = 65536");
    let both = "SELECT @@lock_wait_timeout, @@sort_buffer_size";
    assert_eq!(earlier.row(both), "31536000|262144");
    assert_eq!(server.connect().row(both), "7|65536");
    earlier.run("SET lock_wait_timeout = DEFAULT");
    assert_eq!(earlier.row(both), "7|262144");
    earlier.run("SET GLOBAL lock_wait_timeout = DEFAULT, sort_buffer_size = DEFAULT");
    assert_eq!(server.connect().row(both), "31536000|262144");
    earlier.run("SET GLOBAL TRANSACTION ISOLATION LEVEL READ COMMITTED");
    assert_eq!(server.connect().row("SELECT @@transaction_isolation"), "READ-COMMITTED");
    assert_eq!(earlier.error("SET GLOBAL timestamp = 1"), 1228);
}

#[test]
fn the_server_tells_where_it_is() {
    let server = Server::start();
    let found = server.connect().row("SELECT @@bind_address, @@port, @@hostname <> ''");
    assert_eq!(found, format!("127.0.0.1|{}|1", server.address.port()));
}

#[test]
fn a_value_that_would_not_be_honoured_is_refused() {
    let server = Server::start();
    let mut client = server.connect();
    for assignment in [
        "sql_auto_is_null = ON",
        "lc_time_names = 'de_DE'",
        "default_storage_engine = MyISAM",
        "insert_id = 5",
        "sql_mode = 'PAD_CHAR_TO_FULL_LENGTH'",
        "character_set_results = gbk",
        "GLOBAL read_only = 1",
    ] {
        assert_eq!(client.error(&format!("SET {assignment}")), 1235, "{assignment}");
    }
    client
        .run("SET sql_safe_updates = 0, default_storage_engine = innodb, lc_time_names = DEFAULT");
}

#[test]
fn headings_are_those_of_mysql() {
    let server = Server::start();
    let mut client = server.connect();
    for (statement, expected) in [
        ("SHOW DATABASES LIKE 't%'", "Database (t%)"),
        ("SHOW FULL TABLES", "Tables_in_test|Table_type"),
        ("SHOW TABLES LIKE 'a''b'", "Tables_in_test (a'b)"),
        ("SHOW TABLES WHERE tables_in_test = 't'", "Tables_in_test"),
        ("DESCRIBE information_schema.engines", "Field|Type|Null|Key|Default|Extra"),
        ("SHOW PROCESSLIST", "Id|User|Host|db|Command|Time|State|Info"),
        ("SHOW ENGINES", "Engine|Support|Comment|Transactions|XA|Savepoints"),
        ("SHOW PLUGINS", "Name|Status|Type|Library|License"),
        ("SHOW CREATE DATABASE test", "Database|Create Database"),
    ] {
        let result = client.query_iter(statement).unwrap();
        let columns = result.columns();
        let headings: Vec<_> = columns.as_ref().iter().map(|column| column.name_str()).collect();
        assert_eq!(headings.join("|"), expected);
    }
}

#[test]
fn the_process_list_shows_other_sessions() {
    let server = Server::start();
    let (mut watcher, idle) = (server.connect(), server.connect());
    let id = idle.connection_id();
    let row = watcher.row(&format!(
        "SELECT user, db, command, info IS NULL FROM information_schema.processlist WHERE id = {id}"
    ));
    assert_eq!(row, "root|test|Sleep|1");
}
