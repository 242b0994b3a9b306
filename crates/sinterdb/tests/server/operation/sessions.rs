//! Clients that stall or leave, and a stop that lets the others finish.

use rustix::process::Signal;

use super::{get, metric};
use crate::support::raw::{Client, Reply};
use crate::support::{Finish, Server, Sql, eventually, sinter, wait_until_running};

const UPDATE: &str = "UPDATE t SET n = n + 1";

fn create_counter(server: &Server) -> mysql::Conn {
    let mut client = server.connect();
    client.run("CREATE TABLE t (id INT PRIMARY KEY, n INT); INSERT INTO t VALUES (1, 0)");
    client
}

fn holding_the_row(server: &Server) -> Client {
    let mut client = server.connect_raw();
    client.ok("BEGIN");
    client.ok(UPDATE);
    client
}

#[test]
fn a_client_that_stalls_or_leaves_frees_its_locks() {
    let server = Server::start_capped();
    let (mut other, mut idle) = (create_counter(&server), server.connect());
    idle.run("SET sinter_idle_transaction_timeout = 1; BEGIN; SELECT * FROM t; COMMIT");

    let mut silent = holding_the_row(&server);
    silent.ok("SET sinter_idle_transaction_timeout = 1");
    other.run(UPDATE);
    assert_eq!(silent.reply(), Reply::Closed);

    let mut deaf = holding_the_row(&server);
    deaf.ok("SET net_write_timeout = 1");
    deaf.start_query("SELECT REPEAT('x', 1e6) FROM information_schema.keywords");
    other.run(UPDATE);

    let mut gone = holding_the_row(&server);
    gone.start_query("SELECT SLEEP(1000)");
    wait_until_running(&mut other, "SELECT SLEEP(1000)");
    drop(gone);
    other.run(UPDATE);

    assert_eq!(idle.row("SELECT n FROM t"), "3");
    assert_eq!(metric(&server, "open_transactions"), 0.0);
}

#[test]
fn a_write_that_commits_by_itself_outlasts_its_client() {
    let server = Server::start_capped();
    let (mut other, sql) = (create_counter(&server), "UPDATE t SET n = 7 + SLEEP(1.5)");
    server.connect_raw().start_query(sql);
    eventually("the write commits", || other.row("SELECT n FROM t") == "7");
}

#[test]
fn a_stop_admits_nobody_and_lets_open_transactions_commit() {
    let mut server = Server::start_embedded_with(|command, _| {
        command.args(["--drain", "1000"]);
    });
    create_counter(&server);
    let (mut writer, mut idle) = (holding_the_row(&server), server.connect_raw());
    let mut waiter = server.connect_raw();
    waiter.start_query(UPDATE);
    wait_until_running(&mut server.connect(), UPDATE);

    server.signal(Signal::TERM);
    assert_eq!(idle.reply(), Reply::Closed);
    assert_eq!([get(&server, "/health").0, get(&server, "/ready").0], [200, 503]);
    assert_eq!(Client::open(server.address).reply(), Reply::Error(1053));
    writer.ok(UPDATE);
    writer.ok("COMMIT");
    assert_eq!(waiter.reply().ok().affected_rows, 1);
    assert!(server.wait().success());

    server.restart();
    assert_eq!(server.connect().row("SELECT n FROM t"), "3");
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    let script = sinter().args(["completions", "bash"]).succeeds();
    assert!(script.contains("restore") && script.contains("--on-duplicate"));
}
