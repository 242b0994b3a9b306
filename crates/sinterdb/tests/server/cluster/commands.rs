//! The command line of a cluster.

use std::fs;
use std::net::TcpListener;

use rustix::process::Signal;
use tempfile::TempDir;

use crate::lifecycle::{assert_refused, on_free_port};
use crate::support::{Cluster, Server, Sql, sinter};

/// Of a port that the test holds, and that hangs up on every client.
fn url_of_broken_server() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || listener.incoming().for_each(drop));
    format!("mysql://app:hunter2@{address}/shop")
}

#[test]
fn no_output_shows_a_password() {
    let (url, directory) = (url_of_broken_server(), TempDir::new().unwrap());
    let mistyped = url.replace("hunter2", "12/hunter2");
    fs::write(directory.path().join("text.toml"), format!("store = '{url}'")).unwrap();
    fs::write(directory.path().join("list.toml"), format!("\nstore = ['{mistyped}']")).unwrap();
    for (arguments, phrase) in [
        (&["--help"][..], "SINTER_STORE"),
        (&["cluster", "init", "--help"], "SINTER_INDEX_STORE"),
        (&["serve"], "/shop is unavailable"),
        (&["cluster", "status"], "/shop is unavailable"),
        (&["cluster", "add", &url], "/shop is unavailable"),
        (&["cluster", "drain", &mistyped], "%2F"),
        (&["cluster", "status", &url], "unexpected argument"),
        (&["cluster", "init", "--partitions", &url], "invalid value"),
        (&["--config", "text.toml"], "text.toml:1"),
        (&["--config", "list.toml"], "list.toml:2"),
    ] {
        let mut command = sinter();
        command.env("SINTER_LISTEN", "127.0.0.1:0").current_dir(&directory).args(arguments);
        let output = command.env("SINTER_STORE", &url).env("SINTER_INDEX_STORE", &url).output();
        let output = output.map(|it| String::from_utf8([it.stdout, it.stderr].concat())).unwrap();
        let text = output.unwrap();
        assert!(text.contains(phrase) && !text.contains("hunter2"), "{arguments:?}: {text}");
    }
    assert!(!directory.path().join("sinter-data").exists());
}

#[test]
fn a_refused_login_names_the_server() {
    // Any server that speaks MySQL's protocol can refuse one.
    let server = Server::start_embedded();
    let url = format!("mysql://app:hunter2@{}/shop", server.address);
    let name = format!("mysql://{}/shop is unavailable", server.address);
    assert_refused(
        sinter().args(["cluster", "status", "--store", &url]),
        &[&name, "Access denied"],
    );
}

#[test]
fn embedded_data_is_never_hidden_behind_a_cluster() {
    let mut server = Server::start_embedded();
    server.stop(Signal::TERM);
    let mut command = on_free_port(server.directory());
    assert_refused(command.args(["--store", &url_of_broken_server()]), &["embedded databases"]);
}

#[test]
#[ignore = "needs real servers"]
fn a_node_that_lacks_its_stores_does_not_start_empty() {
    let mut node = Server::start_on(&Cluster::on_shared_servers());
    node.stop(Signal::TERM);
    assert_refused(&mut on_free_port(node.directory()), &["node of a cluster", "--store"]);
}

#[test]
#[ignore = "needs real servers"]
fn status_shows_the_servers_and_the_nodes() {
    let cluster = Cluster::on_shared_servers();
    let node = Server::start_on(&cluster);
    let output =
        sinter().args(["cluster", "status"]).env("SINTER_STORE", &cluster.urls[0]).output();
    let output = output.unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success() && text.contains(&node.address.to_string()), "{text}");
    assert_eq!(text.matches("rows   up").count(), cluster.urls.len(), "{text}");
    assert_refused(cluster.command("init").args(["--partitions", "99"]), &["already belongs"]);
}

#[test]
#[ignore = "needs real servers"]
fn a_program_can_be_a_node() {
    let (cluster, directory) = (Cluster::on_shared_servers(), TempDir::new().unwrap());
    let node = Server::start_on(&cluster);
    let store = cluster.urls.iter().map(|url| url.parse().unwrap()).collect();
    let config = sinterdb::Config { store, data: directory.path().into(), ..Default::default() };
    let database = sinterdb::Database::open_with(&config).unwrap();
    let script = "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (7)";
    database.connect("test").unwrap().execute_script(script).unwrap();
    database.close().unwrap();
    assert_eq!(node.connect().row("SELECT * FROM t"), "7");
}
