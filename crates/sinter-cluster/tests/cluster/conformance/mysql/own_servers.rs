//! What needs a server of the test's own: settings, logins, crashes and replicas.

use ::mysql::prelude::Queryable;
use sinter_cluster::backend::MySql;
use sinter_cluster::errors::{NOT_ADOPTED, SERVER_UNAVAILABLE};

use super::super::process::{Process, certificate, eventually};
use super::super::*;
use super::administrator;

fn url(process: &Process, login: &str, options: &str) -> ServerUrl {
    format!("mysql://{login}@127.0.0.1:{}/test?{options}", process.port).parse().unwrap()
}

fn as_root(process: &Process, statement: &str) {
    administrator(&url(process, "root", "")).query_drop(statement).unwrap();
}

fn prepared(url: &ServerUrl) -> MySql {
    let server = MySql::new(url);
    server.prepare(&PARTITIONS, &[]).unwrap();
    server
}

pub fn unsafe_settings_are_named(kind: &'static str) {
    let process = Process::start(kind, &[]);
    let server = prepared(&url(&process, "root", ""));
    let refusal = || server.check_settings().unwrap_err().message().to_owned();
    for (name, bad, good) in [
        ("innodb_flush_log_at_trx_commit", "2", "1"),
        ("sync_binlog", "0", "1"),
        ("binlog_format", "STATEMENT", "ROW"),
        ("read_only", "ON", "OFF"),
        ("max_allowed_packet", "1048576", "4194304"),
        ("max_connections", "20", "151"),
    ] {
        as_root(&process, &format!("SET GLOBAL {name} = {bad}"));
        assert!(refusal().contains(&format!("/test has {name} = {bad}, but")), "{}", refusal());
        as_root(&process, &format!("SET GLOBAL {name} = {good}"));
        server.check_settings().unwrap();
    }
    // The least packet that is accepted must do.
    batches::a_batch_may_be_of_full_size(&server);

    as_root(&process, "SET GLOBAL read_only = ON");
    let Verdict::Failed(error) = verdict(&server, Batch::new(ONE)) else {
        panic!("root wrote to a read-only server");
    };
    assert!(error.message().ends_with("it is read-only"), "{error}");

    let unlogged = Process::start(kind, &["--skip-log-bin"]);
    let error = MySql::new(&url(&unlogged, "root", "")).check_settings().unwrap_err();
    assert!(error.message().contains("log_bin = OFF"), "{error}");
}

pub fn odd_session_defaults_change_nothing(kind: &'static str) {
    let defaults = [
        "--autocommit=0",
        "--completion-type=RELEASE",
        "--transaction-isolation=READ-UNCOMMITTED",
        "--sql-mode=ANSI,NO_BACKSLASH_ESCAPES,PAD_CHAR_TO_FULL_LENGTH",
        "--character-set-server=latin1",
        "--default-storage-engine=MyISAM",
        "--max-join-size=1",
    ];
    let process = Process::start(kind, &defaults);
    as_root(&process, "SET GLOBAL sql_select_limit = 1, GLOBAL sql_safe_updates = 1");
    let server = prepared(&url(&process, "root", ""));
    assert!(server.replace_label(None, "é").unwrap());
    assert_eq!(server.survey().unwrap().label.unwrap(), "é");
    reads::keys_and_values_are_any_bytes(&server);
    concurrency::no_page_is_torn(&server);
}

pub fn a_killed_server_is_named_and_comes_back(kind: &'static str) {
    let mut process = Process::start(kind, &[]);
    let url = url(&process, "root", "");
    let server = prepared(&url);
    let (before, _) = commit(&server, batch(ONE, [put("a", "1")]));
    process.kill();
    let Verdict::Failed(refusal) = verdict(&server, batch(ONE, [put("a", "2")])) else {
        panic!("a batch that reached no server must fail");
    };
    for error in [refusal, server.get(&[address(ONE, "a")]).unwrap_err()] {
        assert_eq!(error.code(), SERVER_UNAVAILABLE);
        assert!(error.message().contains(&url.to_string()), "{error}");
    }
    process.restart(&[]);
    assert_eq!(value(&server, ONE, "a").unwrap(), b"1");
    assert!(commit(&server, Batch::new(ONE)).0 > before);
}

pub fn logins_and_certificates_are_verified(kind: &'static str) {
    let directory = tempfile::tempdir().unwrap();
    let [[right, right_key], [wrong, wrong_key]] = ["127.0.0.1", "elsewhere"]
        .map(|host| certificate(directory.path(), host).map(|path| path.display().to_string()));
    let flags =
        |certificate, key| [format!("--ssl-cert={certificate}"), format!("--ssl-key={key}")];
    let mut process =
        Process::start(kind, &flags(&right, &right_key).each_ref().map(String::as_str));
    as_root(&process, "CREATE USER sinter IDENTIFIED BY 'se/cret' REQUIRE SSL");
    as_root(&process, "GRANT ALL ON test.* TO sinter");
    let login = "sinter:se%2Fcret";

    let trusting = url(&process, login, &format!("tls-ca={right}"));
    assert_eq!(MySql::new(&trusting).survey().unwrap().label, None);
    let server = prepared(&trusting);
    server.check_settings().unwrap();
    reads::large_values_come_back_whole(&server);

    let refuses = |url: ServerUrl, cause: &str| {
        let error = MySql::new(&url).survey().unwrap_err();
        assert!(error.message().contains(cause) && !error.message().contains("cret"), "{error}");
    };
    refuses(url(&process, "sinter:concrete", &format!("tls-ca={right}")), "Access denied");
    refuses(url(&process, login, ""), "Access denied");
    refuses(url(&process, login, "tls=on"), "certificate");
    refuses(url(&process, login, &format!("tls-ca={wrong}")), "certificate");
    process.restart(&flags(&wrong, &wrong_key).each_ref().map(String::as_str));
    refuses(url(&process, login, &format!("tls-ca={wrong}")), "not valid for name");
}

pub fn a_promoted_replica_is_refused_until_it_starts_an_epoch(kind: &'static str) {
    let [primary, replica] = [(); 2].map(|()| Process::start(kind, &[]));
    let (change, source) = match kind {
        "mysql" => ("REPLICATION SOURCE", "SOURCE"),
        _ => ("MASTER", "MASTER"),
    };
    let place = format!("{source}_HOST = '127.0.0.1', {source}_PORT = {}", primary.port);
    as_root(&replica, &format!("CHANGE {change} TO {place}, {source}_USER = 'root'"));
    as_root(&replica, "START REPLICA");
    let first = prepared(&url(&primary, "root", ""));
    servers::fill(&first, 1);
    let (status, items) = (first.status(&[ONE]), contents(&first, ONE));

    let reader = MySql::new(&ServerUrl { is_replica: true, ..url(&replica, "root", "") });
    eventually(|| reader.status(&[ONE]) == status);
    assert!(contents(&reader, ONE) == items);
    assert_eq!(value(&reader, ONE, "").unwrap(), b"first");

    as_root(&replica, "STOP REPLICA");
    let (lost, _) = commit(&first, batch(ONE, [put("lost", "")]));
    let heir = MySql::new(&url(&replica, "root", ""));
    assert_ne!(heir.survey().unwrap().instance, first.survey().unwrap().instance);
    assert_eq!(heir.get(&[address(ONE, "")]).unwrap_err().code(), NOT_ADOPTED);
    assert!(
        matches!(verdict(&heir, Batch::new(ONE)), Verdict::Failed(it) if it.code() == NOT_ADOPTED)
    );
    heir.start_epoch().unwrap();
    assert!(contents(&heir, ONE) == items);
    assert!(commit(&heir, Batch::new(ONE)).0 > lost);
}
