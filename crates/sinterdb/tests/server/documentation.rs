//! The SQL that the manual and the demo give their readers.

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::Stdio;

use mysql::prelude::Queryable;
use mysql::{Conn, OptsBuilder};
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use crate::support::{Server, Sql, eventually, sinter};

/// What a page takes for granted, unless it makes the table itself.
const ORDERS: &str = "CREATE DATABASE billing;
    CREATE TABLE orders (id INT PRIMARY KEY, rider_id INT, state VARCHAR(10), note TEXT, KEY (rider_id))";

/// Unlike one call of the driver, this reports an error in any of the statements.
fn run_script(client: &mut Conn, script: &str) -> mysql::Result<()> {
    let mut results = client.query_iter(script)?;
    while let Some(rows) = results.iter() {
        rows.into_iter().try_for_each(|row| row.map(drop))?;
    }
    Ok(())
}

#[test]
fn every_block_of_sql_in_the_manual_runs() {
    let silent_broker = TcpListener::bind("127.0.0.1:0").unwrap();
    let queue = format!("--queue=events=nats://{}", silent_broker.local_addr().unwrap());
    let pages = fs::read_dir("../../docs").unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|path| path.extension().is_some_and(|it| it == "md"));
    let mut count = 0;
    for page in pages.chain(["../../README.md".into()]) {
        let text = fs::read_to_string(&page).unwrap();
        let blocks: Vec<_> = text.split("```").filter_map(|it| it.strip_prefix("sql\n")).collect();
        if blocks.is_empty() {
            continue;
        }
        let server = Server::start_embedded_with(|command, _| {
            command.arg(&queue);
        });
        let mut client = server.connect();
        let setting = (!text.contains("CREATE TABLE orders")).then_some(ORDERS);
        for block in setting.into_iter().chain(blocks) {
            run_script(&mut client, block)
                .unwrap_or_else(|error| panic!("{page:?}: {block}{error}"));
            count += 1;
        }
    }
    assert!(count > 10);
}

#[test]
fn the_demo_is_busy_its_suggestions_work_and_it_leaves_nothing() {
    let scratch = TempDir::new().unwrap();
    let mut demo =
        sinter().arg("demo").env("TMPDIR", scratch.path()).stdout(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(demo.stdout.take().unwrap()).lines().map(Result::unwrap);
    let lines: Vec<_> = lines.take_while(|line| !line.contains("Ctrl-C")).collect();
    let tried = std::panic::catch_unwind(|| {
        let port = lines[0].split(' ').find_map(|word| word.parse().ok()).unwrap();
        let options = OptsBuilder::new().ip_or_hostname(Some("127.0.0.1")).tcp_port(port);
        let mut client = Conn::new(options.prefer_socket(false).user(Some("root"))).unwrap();
        let statements =
            lines.iter().filter_map(|line| Some(line.strip_prefix("  ")?.split_once(';')?.0));
        assert_eq!(
            statements.map(|sql| client.rows(sql).len()).collect::<Vec<_>>(),
            [0, 0, 0, 0, 5]
        );
        assert_eq!(client.row("SELECT MAX(tip) FROM orders"), "3.50");
        let newest = client.row("SELECT MAX(id) FROM orders");
        eventually("an order comes in", || client.row("SELECT MAX(id) FROM orders") != newest);
    });
    kill_process(Pid::from_child(&demo), Signal::INT).unwrap();
    assert!(demo.wait().unwrap().success() && tried.is_ok());
    assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 0);
}
