//! Starting, refusing to start, and stopping.

use std::fs;
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;

use rustix::process::Signal;
use tempfile::TempDir;

use crate::support::raw::{Client, Handshake, Reply};
use crate::support::{Server, Sql, sinter};

pub fn on_free_port(data: &Path) -> Command {
    let mut command = sinter();
    command.env("SINTER_LISTEN", "127.0.0.1:0").arg("--data").arg(data);
    command
}

/// The start fails with one line, which has all of `phrases`.
#[track_caller]
pub fn assert_refused(command: &mut Command, phrases: &[&str]) {
    let output = command.output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), message.lines().count()), (Some(1), 1), "{message}");
    assert!(output.stdout.is_empty());
    assert!(phrases.iter().all(|phrase| message.contains(phrase)), "{message}");
}

#[test]
fn a_taken_port_is_refused_before_anything_is_created() {
    let (directory, holder) = (TempDir::new().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
    let (data, address) = (directory.path().join("data"), holder.local_addr().unwrap().to_string());
    assert_refused(on_free_port(&data).args(["--listen", &address]), &[&address, "port is taken"]);
    assert!(!data.exists());
}

#[test]
fn a_locked_directory_is_refused_and_its_server_goes_on() {
    let server = Server::start_embedded();
    let name = server.directory().to_str().unwrap();
    assert_refused(&mut on_free_port(server.directory()), &[name, "in use"]);
    server.connect().run("CREATE TABLE t (id INT PRIMARY KEY)");
}

#[test]
fn a_newer_format_is_refused() {
    let mut server = Server::start_embedded();
    server.stop(Signal::TERM);
    fs::write(server.directory().join("sinter.format"), "9999\n").unwrap();
    assert_refused(&mut on_free_port(server.directory()), &["9999", "newer"]);
}

#[test]
fn bad_settings_are_refused() {
    let directory = TempDir::new().unwrap();
    let start = || on_free_port(&directory.path().join("data"));
    // An address reserved for documentation, which no machine could bind.
    assert_refused(start().args(["--listen", "192.0.2.1:0"]), &["no password", "loopback"]);
    assert_refused(start().args(["--listen", "3306"]), &["'3306'", "HOST:PORT"]);
    assert_refused(start().args(["--memory", "512"]), &["512 B", "too little"]);
    let flags = ["--memory", "1GiB", "--cache", "1GiB"];
    assert_refused(start().args(flags), &["--cache", "896.0 MiB"]);

    let file = directory.path().join("sinter.toml");
    assert_refused(start().arg("--config").arg(&file), &["cannot read", "sinter.toml"]);
    fs::write(&file, "cache = '64MiB'\nlisen = 'x'\n").unwrap();
    assert_refused(start().arg("--config").arg(&file), &["sinter.toml:2", "lisen"]);
}

#[test]
fn a_flag_overrides_a_variable_which_overrides_the_file() {
    for (variable, flag, expected) in
        [(false, false, "file"), (true, false, "variable"), (true, true, "flag")]
    {
        let server = Server::start_with(|command, directory| {
            let file = "data = 'file'\nlisten = '127.0.0.1:0'\ncache = '64MiB'\n";
            fs::write(directory.join("sinter.toml"), file).unwrap();
            command.current_dir(directory).arg("serve").env("SINTER_CONFIG", "sinter.toml");
            command.envs(variable.then_some(("SINTER_DATA", "variable")));
            command.args(flag.then_some("--data=flag"));
        });
        let mut created = vec!["file", "variable", "flag"];
        created.retain(|name| server.directory().join(name).exists());
        assert_eq!(created, [expected]);
    }
}

#[test]
fn a_signal_ends_every_session_and_keeps_what_was_committed() {
    for signal in [Signal::TERM, Signal::INT] {
        let mut server = Server::start();
        let mut writer = server.connect_raw();
        writer.ok("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, n INT)");
        writer.ok("INSERT INTO t (n) VALUES (1), (2)");
        writer.ok("BEGIN");
        writer.ok("UPDATE t SET n = 0");
        let (mut sleeper, mut waiter) = (server.connect_raw(), server.connect_raw());
        sleeper.start_query("SELECT SLEEP(1000)");
        waiter.start_query("SELECT * FROM t FOR UPDATE");
        let mut stranger = Client::open(server.address);
        stranger.packet();

        assert!(server.stop(signal).success());
        assert_eq!([writer.reply(), stranger.reply()], [Reply::Closed, Reply::Closed]);

        server.restart();
        let mut connection = server.connect();
        connection.run("INSERT INTO t (n) VALUES (3)");
        assert_eq!(connection.rows("SELECT * FROM t ORDER BY id"), ["1|1", "2|2", "3|3"]);
    }
}

#[test]
fn running_out_of_file_descriptors_does_not_end_the_server() {
    const DESCRIPTORS: usize = 48;
    let server = Server::start_with(|command, directory| {
        let mut limited = Command::new("sh");
        limited.arg("-c").arg(format!("ulimit -n {DESCRIPTORS} && exec \"$@\""));
        limited.arg("sh").arg(command.get_program());
        limited.args(["--listen", "127.0.0.1:0", "--data"]).arg(directory);
        *command = limited;
    });
    let mut first = Client::log_in(server.address, &Handshake::default());
    let crowd: Vec<_> = (0..2 * DESCRIPTORS).map(|_| Client::open(server.address)).collect();
    assert_eq!(first.query("SELECT SLEEP(0.3)").value(), b"0");
    drop(crowd);
    Client::log_in(server.address, &Handshake::default()).ok("CREATE DATABASE afterwards");
}

#[test]
fn a_program_can_run_servers_in_its_own_process() {
    let directory = TempDir::new().unwrap();
    let config = sinterdb::Config {
        data: directory.path().into(),
        listen: "127.0.0.1:0".to_owned(),
        ..sinterdb::Config::default()
    };
    for sql in ["CREATE DATABASE kept", "USE kept"] {
        let server = sinterdb::Server::start(&config).unwrap();
        let mut client = Client::log_in(server.address(), &Handshake::default());
        client.ok(sql);
        server.stop().unwrap();
        assert_eq!(client.reply(), Reply::Closed);
    }
}
