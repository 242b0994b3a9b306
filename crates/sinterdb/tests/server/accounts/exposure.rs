//! The rules for a server that other hosts could reach. No test listens beyond loopback.

use std::sync::Arc;
use std::time::Duration;

use rustix::process::Signal;
use sinter_engine::{Engine, Security};
use sinter_store::RocksStore;
use sinter_types::login::{Login, Proof};
use sinter_types::{
    ClientFile, Outcome, Result, ResultColumn, ResultFormat, ResultSink, Status, Value,
};
use tempfile::TempDir;

use super::log_in;
use crate::lifecycle::{assert_refused, on_free_port};
use crate::support::{Server, Sql, error_code};

/// An address reserved for documentation, which no machine could bind.
const BEYOND_LOOPBACK: [&str; 2] = ["--listen", "192.0.2.1:0"];

#[test]
fn an_account_without_a_password_keeps_the_server_on_loopback() {
    let mut server = Server::start_with(|command, directory| {
        // A refused first start does not use up the chance to set the password.
        assert_refused(on_free_port(directory).args(BEYOND_LOOPBACK), &["SINTER_ROOT_PASSWORD"]);
        command.args(["--listen", "127.0.0.1:0", "--data"]).arg(directory);
        command.env("SINTER_ROOT_PASSWORD", "first");
    });
    assert_eq!(error_code(log_in(&server, "root", "")), 1045);
    let mut root = log_in(&server, "root", "first").unwrap();
    assert_eq!(root.rows("SELECT user, host FROM mysql.user"), ["root|%"]);
    root.run("CREATE USER bare@localhost");
    server.stop(Signal::TERM);

    let mut exposed = on_free_port(server.directory());
    exposed.args(BEYOND_LOOPBACK).env("SINTER_ROOT_PASSWORD", "second");
    assert_refused(&mut exposed, &["'bare'@'localhost' has no password", "loopback"]);
    server.restart();
    log_in(&server, "root", "first").unwrap();
}

#[test]
fn a_certificate_needs_its_own_key() {
    let [mut first, second] = [(); 2].map(|()| Server::start_embedded());
    first.stop(Signal::TERM);
    let start = || {
        let mut command = on_free_port(first.directory());
        command.arg("--tls-cert").arg(first.directory().join("tls-cert.pem"));
        command
    };
    assert_refused(&mut start(), &["--tls-key"]);
    let other_key = second.directory().join("tls-key.pem");
    assert_refused(start().arg("--tls-key").arg(other_key), &["cannot use the certificate"]);
}

struct NoRows;

impl ResultSink for NoRows {
    fn columns(&mut self, _: &[ResultColumn], _: &ResultFormat, _: Status) -> Result<()> {
        panic!("a result set")
    }

    fn row(&mut self, _: &[ResultColumn], _: &[Value]) -> Result<()> {
        panic!("a row")
    }

    fn request_file(&mut self, _: &str, _: usize, _: Duration) -> Result<Box<dyn ClientFile + '_>> {
        panic!("a request for a file")
    }

    fn finish(&mut self, _: &Outcome, _: Status) -> Result<()> {
        Ok(())
    }
}

/// The engine runs here without any socket.
#[test]
fn an_exposed_server_leaves_no_account_without_a_password() {
    let directory = TempDir::new().unwrap();
    let store = Arc::new(RocksStore::open(directory.path(), 64 << 20).unwrap());
    let engine = Engine::new(store, Security { root_password: "first", is_exposed: true }).unwrap();
    let mut session = engine.connect("192.0.2.7:4000".parse().unwrap(), None).unwrap();
    let root = Login { user: "root".into(), ..Login::default() };
    session.log_in(&root, Proof::Password(b"first")).unwrap();
    let mut run =
        |sql: &str| session.query(sql.as_bytes(), false, &mut NoRows).map_err(|error| error.code());
    for sql in [
        "CREATE USER ann",
        "CREATE USER ann IDENTIFIED BY 'good', bob@localhost ACCOUNT LOCK",
        "CREATE USER ann IDENTIFIED WITH mysql_native_password AS ''",
        "ALTER USER root IDENTIFIED BY ''",
        "SET PASSWORD = ''",
    ] {
        assert_eq!(run(sql), Err(1819), "{sql}");
    }
    assert_eq!(run("CREATE USER ann@localhost IDENTIFIED BY 'good'"), Ok(()));

    let ann = Login { user: "ann".into(), ..Login::default() };
    let refusal = session.log_in(&ann, Proof::Password(b"good")).unwrap_err();
    assert_eq!(refusal.message(), "Access denied for user 'ann'@'192.0.2.7' (using password: YES)");
    // The refusal took root's rights away.
    assert_eq!(
        session.query(b"DROP USER ann@localhost", false, &mut NoRows).unwrap_err().code(),
        1227
    );
}

#[test]
fn an_exposed_node_admits_no_account_that_another_made_without_a_password() {
    let directory = TempDir::new().unwrap();
    let store = Arc::new(RocksStore::open(directory.path(), 64 << 20).unwrap());
    let [exposed, private] = [true, false].map(|is_exposed| {
        Engine::new(store.clone(), Security { root_password: "first", is_exposed }).unwrap()
    });
    private.connect_as_owner().unwrap().query(b"CREATE USER ann", false, &mut NoRows).unwrap();
    let refusal = |engine: &Engine| {
        let mut session = engine.connect(([127, 0, 0, 1], 1).into(), None).unwrap();
        let ann = Login { user: "ann".into(), ..Login::default() };
        session.log_in(&ann, Proof::NoPassword).err().map(|error| error.code())
    };
    assert_eq!([refusal(&private), refusal(&exposed)], [None, Some(1045)]);
}
