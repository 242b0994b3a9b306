//! Killing the importer or the server.

use std::process::Stdio;
use std::thread;
use std::time::Instant;

use rustix::process::Signal;

use super::{Bench, csv};
use crate::support::{Finish, Server, Sql, eventually, is_on_cluster};

const ROWS: u64 = 12_000;
const TABLE: &str = "CREATE TABLE t (id SERIAL, n INT, KEY (n))";
const TALLY: &str = "SELECT COUNT(*), COUNT(DISTINCT n) FROM t";

impl Bench {
    fn kill_server(&mut self) {
        self.server.stop(Signal::KILL);
        self.server.restart();
        self.sql = self.server.connect();
    }
}

#[test]
fn an_embedded_table_is_as_before_or_has_all_rows() {
    const ROUNDS: u32 = 10;
    let mut bench = Bench::on(Server::start_embedded(), TABLE);
    bench.write("input", csv("n", 0..ROWS, |n| n.to_string()));
    let (started, mut loads, mut failures) = (Instant::now(), 1, 0);
    bench.import("input").succeeds();
    let duration = started.elapsed();
    for round in 0..ROUNDS {
        let mut import =
            bench.import("input").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        thread::sleep(duration * round / (ROUNDS - 2));
        if round % 2 == 0 {
            import.kill().unwrap()
        } else {
            bench.kill_server()
        }
        let has_succeeded = import.wait().unwrap().success();
        let others = "SELECT 1 FROM information_schema.processlist WHERE id <> CONNECTION_ID()";
        eventually("its session ends", || bench.sql.rows(others).is_empty());
        let is_loaded = bench.sql.row(TALLY) != format!("{}|{ROWS}", loads * ROWS);
        (loads, failures) = (loads + u64::from(is_loaded), failures + u32::from(!is_loaded));
        assert_eq!(bench.sql.row(TALLY), format!("{}|{ROWS}", loads * ROWS));
        assert!(is_loaded || !has_succeeded);
    }
    assert!(failures > 0);
    bench.require_sound();
}

#[test]
fn ids_and_the_log_go_on_after_a_crash() {
    let mut bench = Bench::on(Server::start_embedded(), TABLE);
    let events = |bench: &mut Bench| {
        bench.sql.rows("SHOW BINLOG EVENTS").iter().filter(|it| it.contains("Write_rows")).count()
    };
    bench.import_text("id,n\n500000,1\n", "").succeeds();
    bench.kill_server();
    bench.sql.run("INSERT INTO t (n) VALUES (2)");
    assert_eq!(bench.sql.rows("SELECT n FROM t ORDER BY id"), ["1", "2"]);
    assert_eq!(events(&mut bench), 2);

    bench.sql.run("FLUSH BINARY LOGS");
    bench.import_text("n\n3\n", "").succeeds();
    bench.sql.run("PURGE BINARY LOGS TO 'binlog.000002'");
    bench.kill_server();
    assert_eq!(events(&mut bench), 1);
}

#[test]
#[ignore = "scripts/test-cluster names the servers"]
fn on_a_cluster_a_rerun_finishes_the_load() {
    assert!(is_on_cluster());
    let mut bench = Bench::new(TABLE);
    bench.write("input", csv("n", 0..ROWS, |n| n.to_string()));
    let count = |bench: &mut Bench| bench.sql.row("SELECT COUNT(*) FROM t").parse::<u64>().unwrap();
    for kills_server in [false, true] {
        let before = count(&mut bench);
        let mut import = bench.import("input --rate 1500").stderr(Stdio::null()).spawn().unwrap();
        eventually("a batch is loaded", || count(&mut bench) > before);
        if kills_server {
            bench.kill_server()
        } else {
            import.kill().unwrap()
        }
        import.wait().unwrap();
    }
    assert!(count(&mut bench) < ROWS);
    assert!(bench.import("input").succeeds().contains("loaded earlier"));
    assert_eq!(bench.sql.row(TALLY), format!("{ROWS}|{ROWS}"));
    assert!(bench.import("input").succeeds().contains("0 inserted, 12,000 loaded earlier"));
    bench.import("input --again").succeeds();
    assert_eq!(bench.sql.row(TALLY), format!("{}|{ROWS}", 2 * ROWS));
    assert_eq!(bench.sql.rows("SHOW TABLES"), ["t"]);
    bench.require_sound();
}
