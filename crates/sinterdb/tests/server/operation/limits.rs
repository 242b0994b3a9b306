//! At each limit and just past it, on a server whose memory is capped. `protocol/` has those of packets and logins.

use std::{fs, thread};

use mysql::prelude::Queryable;
use mysql::{Conn, OptsBuilder};
use sinter_types::limits::*;

use super::metric;
use crate::support::raw::{Client, Handshake, Reply};
use crate::support::{Server, Sql, error_code};

const MEMORY_BYTES: u64 = 320 << 20;

/// Makes one with so many of something.
type Statement = fn(usize) -> String;

fn capped_server() -> Server {
    let server = Server::start_embedded_with(|command, _| {
        command.args(["--memory", &MEMORY_BYTES.to_string()]);
    });
    // The cap also counts stacks that are never touched.
    server.cap_memory(1 << 30);
    server
}

fn peak_bytes(server: &Server) -> u64 {
    let status = fs::read_to_string(format!("/proc/{}/status", server.process_id())).unwrap();
    let kibibytes = |name| {
        let line = status.lines().find_map(|line| line.strip_prefix(name)).unwrap();
        line.trim_end_matches("kB").trim().parse::<u64>().unwrap()
    };
    (kibibytes("VmHWM:") - kibibytes("RssFile:")) << 10
}

fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(", ")
}

#[test]
fn a_statement_at_a_limit_runs_and_one_past_it_is_refused() {
    let server = capped_server();
    let mut client = server.connect();
    let cases: [(usize, Statement, u16); 6] = [
        (
            MAX_JSON_DEPTH,
            |n| format!("DO CAST('{}{}' AS JSON)", "[".repeat(n), "]".repeat(n)),
            3157,
        ),
        (
            MAX_COLUMNS,
            |n| format!("CREATE TABLE c{n} ({})", list(n, |it| format!("c{it} INT"))),
            1117,
        ),
        (
            MAX_INDEXES,
            |n| format!("CREATE TABLE i{n} (c INT, {})", list(n, |it| format!("KEY k{it} (c)"))),
            1069,
        ),
        (
            MAX_KEY_BYTES as usize,
            |n| format!("CREATE TABLE k{n} (c VARBINARY({n}) PRIMARY KEY)"),
            1071,
        ),
        (
            MAX_JOINED_TABLES,
            |n| format!("SELECT 1 FROM {}", list(n, |it| format!("k3072 t{it}"))),
            1116,
        ),
        (MAX_RESULT_COLUMNS, |n| format!("SELECT {}", list(n, |it| it.to_string())), 1117),
    ];
    for (limit, statement, code) in cases {
        client.run(&statement(limit));
        assert_eq!(client.error(&statement(limit + 1)), code, "past {limit}");
    }

    client.run(
        &(0..MAX_PREPARED_STATEMENTS)
            .map(|it| format!("PREPARE p{it} FROM 'DO 1';"))
            .collect::<String>(),
    );
    assert_eq!(client.error("PREPARE more FROM 'DO 1'"), 1461);
    server.connect().run("PREPARE more FROM 'DO 1'");

    client.run("SET max_execution_time = 50");
    let endless =
        "SELECT COUNT(*) FROM information_schema.keywords a, information_schema.keywords b,
        information_schema.keywords c, information_schema.keywords d";
    assert_eq!(client.error(endless), 3024);
}

#[test]
fn statements_share_their_memory_and_give_it_back() {
    let server = capped_server();
    server.connect().run(
        "CREATE TABLE t (id INT PRIMARY KEY, noise BLOB);
         INSERT INTO t WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 600)
         SELECT i, RANDOM_BYTES(1000) FROM n",
    );
    // Each sort holds 60 MB until its client reads on. Together they would pass the cap.
    let sort = "SELECT id, REPEAT(noise, 100) AS wide FROM t GROUP BY id, wide ORDER BY id % 7, id";
    let mut clients: Vec<_> = (0..16).map(|_| server.connect()).collect();
    let results: Vec<_> = thread::scope(|scope| {
        let start = |client| scope.spawn(move || Conn::query_iter(client, sort).unwrap());
        let threads: Vec<_> = clients.iter_mut().map(start).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    assert!((1.0..=(64 << 20) as f64).contains(&metric(&server, "work_memory_bytes")));
    let mut expected = Vec::from_iter(1..=600);
    expected.sort_by_key(|id| id % 7);
    for rows in results {
        assert!(
            rows.map(|row| row.unwrap().get::<u32, _>(0).unwrap()).eq(expected.iter().copied())
        );
    }

    let doubling = "WITH RECURSIVE n (wide) AS (SELECT REPEAT('x', 9000) UNION ALL
        SELECT wide FROM n, (SELECT 1 UNION ALL SELECT 2) two) SELECT COUNT(*) FROM n";
    assert_eq!(server.connect().error(doubling), 3170);
    assert_eq!(metric(&server, "work_memory_bytes"), 0.0);
}

#[test]
fn nothing_that_a_client_sends_takes_the_server_past_its_memory() {
    let server = capped_server();
    let mut client = server.connect();
    client.run(
        "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, large LONGBLOB);
         CREATE TABLE n (i INT PRIMARY KEY);
         INSERT INTO n WITH RECURSIVE r (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < 999)
         SELECT i FROM r;
         SET @row = REPEAT(RANDOM_BYTES(1000), 20)",
    );
    let excesses = [
        "INSERT INTO t (large) SELECT @row FROM n a, n b".to_owned(),
        "SELECT JSON_LENGTH(JSON_ARRAYAGG(REPEAT('x', 20000))) FROM n a, n b".to_owned(),
        format!("SELECT {}", list(50, |it| format!("REPEAT('{}', 40000000)", it % 10))),
        format!("INSERT INTO n VALUES (0){}", ",(0)".repeat(3_000_000)),
    ];
    for sql in excesses {
        assert_eq!(client.error(&sql), 3170, "{}", &sql[..40]);
    }

    // Transactions that grow side by side each lose one statement, and commit the others.
    let grow = |mut client: Conn| {
        client.run("SET @row = REPEAT(RANDOM_BYTES(1000), 20); BEGIN");
        let insert = "INSERT INTO t (large) SELECT @row FROM n LIMIT 20";
        let mut rows = 0;
        let refusal = loop {
            match client.query_drop(insert) {
                Ok(()) => rows += 20,
                refusal => break refusal,
            }
        };
        assert_eq!(error_code(refusal), 3170);
        (client, rows)
    };
    let grown: Vec<_> = thread::scope(|scope| {
        let clients = (0..4).map(|_| server.connect());
        let threads: Vec<_> = clients.map(|client| scope.spawn(move || grow(client))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    client.run("INSERT INTO t (large) VALUES (@row)");
    let mut rows = 1;
    for (mut client, own_rows) in grown {
        client.run("COMMIT");
        rows += own_rows;
    }
    assert!(rows * 20_000 > MEMORY_BYTES / 10, "only {rows} rows");
    assert_eq!(client.row("SELECT COUNT(*) FROM t"), rows.to_string());
    let peak = peak_bytes(&server);
    assert!(peak <= MEMORY_BYTES, "{peak} bytes");
}

#[test]
fn a_job_that_passes_more_than_the_memory_through_is_not_refused() {
    let server = Server::start_embedded_with(|command, _| {
        command.args(["--memory", "128MiB"]);
    });
    let mut client = server.connect();
    client.run("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, word VARBINARY(2000))");
    for _ in 0..40 {
        client.run(
            "INSERT INTO t (word) WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n
             WHERE i < 1000) SELECT REPEAT(CHAR(i % 2), 2000) FROM n",
        );
    }
    client.run("CREATE SEARCH INDEX finder ON t (word); CREATE INDEX by_word ON t (word)");
    assert_eq!(client.row("CHECK TABLE t"), "test.t|check|status|OK");
}

#[test]
fn a_transaction_past_its_limit_loses_only_the_statement() {
    let server = Server::start_embedded_with(|command, _| {
        command.args(["--memory", "16GiB"]);
    });
    server.cap_memory(4 << 30);
    let mut client = server.connect();
    client.run(
        "CREATE TABLE t (id INT PRIMARY KEY, large LONGBLOB); BEGIN; INSERT INTO t VALUES (0, '')",
    );
    let rows = list(MAX_TRANSACTION_BYTES / 50_000_000 + 1, |it| format!("({}, @large)", it + 1));
    client.run("SET @large = REPEAT(RANDOM_BYTES(1000), 50000)");
    assert_eq!(client.error(&format!("INSERT INTO t VALUES {rows}")), 1197);
    client.query_drop("COMMIT").unwrap();
    assert_eq!(server.connect().rows("SELECT id FROM t"), ["0"]);
}

#[test]
fn wrong_passwords_block_their_user_and_no_other() {
    let server = capped_server();
    server.connect().run("CREATE USER ann IDENTIFIED BY 'right', bob IDENTIFIED BY 'right'");
    let log_in = |user, password| {
        let options: OptsBuilder = server.driver_options().db_name(None::<String>);
        Conn::new(options.user(Some(user)).pass(Some(password)))
    };
    for user in ["ann", "nobody"] {
        for _ in 0..MAX_FAILED_LOGINS {
            assert_eq!(error_code(log_in(user, "")), 1045);
        }
        assert_eq!(error_code(log_in(user, "right")), 3955);
    }

    // Guesses that are given up half way do not keep the right password out.
    log_in("bob", "right").unwrap();
    for _ in 0..MAX_FAILED_LOGINS {
        let guess = Handshake { user: "bob", proof: &[7; 32], ..Handshake::default() };
        assert_eq!(Client::answer_greeting(server.address, &guess.payload()).packet(), [1, 4]);
    }
    log_in("bob", "right").unwrap();
}

#[test]
fn long_data_for_many_parameters_is_refused_when_memory_runs_out() {
    const BLOB: [u8; 2] = [252, 0];
    let server = capped_server();
    let mut client = server.connect_raw();
    let statement = crate::protocol::Statement::prepare(
        &mut client,
        &format!("DO {}", list(200, |_| "?".into())),
    );
    let piece = vec![0; 8 << 20];
    (0..200).for_each(|position| statement.send_long_data(&mut client, position, &piece));
    let types = [&[0; 25][..], &[1], &BLOB.repeat(200)].concat();
    assert_eq!(statement.execute(&mut client, &types).reply(), Reply::Error(3170));
    assert!(peak_bytes(&server) < MEMORY_BYTES);
}
