//! `COUNT(*)` of a whole table, which an embedded server reads only once.

use std::thread;

use mysql::Conn;
use mysql::prelude::Queryable;
use rand::prelude::*;

use crate::support::{Finish, Server, Sql, change};

const TABLES: &str = "CREATE TABLE t (id INT PRIMARY KEY, code INT UNIQUE);
    CREATE TABLE child (parent INT, FOREIGN KEY (parent) REFERENCES t (id) ON DELETE CASCADE)";

#[track_caller]
fn require_right_counts(session: &mut Conn) {
    for table in ["t", "child"] {
        let rows = session.rows(&format!("SELECT 1 FROM {table}")).len();
        assert_eq!(session.row(&format!("SELECT COUNT(*) FROM {table}")), rows.to_string());
    }
}

fn write_at_random(session: &mut Conn, random: &mut StdRng) {
    let [a, b] = [(); 2].map(|()| random.random_range(0..40));
    let statements = [
        format!("INSERT INTO t VALUES ({a}, {b}), ({b}, NULL)"),
        format!("REPLACE INTO t VALUES ({a}, {b})"),
        format!("INSERT INTO t VALUES ({a}, {b}) ON DUPLICATE KEY UPDATE code = NULL"),
        format!("UPDATE t SET id = {a} WHERE id = {b}"),
        format!("DELETE FROM t WHERE id BETWEEN {a} AND {a} + 2"),
        format!("INSERT INTO child SELECT id FROM t WHERE id BETWEEN {a} AND {a} + 5"),
        "BEGIN; SAVEPOINT early".to_owned(),
        "ROLLBACK TO early".to_owned(),
        ["COMMIT", "ROLLBACK"][a % 2].to_owned(),
    ];
    let _may_be_refused = session.query_drop(statements.choose(random).unwrap());
}

#[test]
fn only_the_first_count_reads_the_rows() {
    let server = Server::start_embedded();
    let mut session = server.connect();
    session.run(&format!("{TABLES}; INSERT INTO t VALUES (1, 1), (2, 2), (3, 3)"));
    for rows in 3..6 {
        assert_eq!(session.row("SELECT COUNT(*) FROM t"), rows.to_string());
        assert_eq!(session.row("SELECT COUNT(*) FROM t FORCE INDEX (code)"), rows.to_string());
        session.run(&format!("INSERT INTO t VALUES ({rows} + 1, NULL)"));
    }
    assert_eq!(session.row("SELECT COUNT(code), COUNT(*) FROM t"), "3|6");
    assert_eq!(session.row("SELECT COUNT(1) FROM t WHERE code > 1"), "2");
    let examined = "SELECT runs, rows_examined FROM information_schema.statement_statistics \
                    WHERE shape LIKE 'SELECT COUNT%' AND runs > 1 ORDER BY LENGTH(shape)";
    assert_eq!(session.rows(examined), ["3|3", "3|12"]);
}

#[test]
fn a_count_is_that_of_its_snapshot_under_any_writes() {
    let server = Server::start_embedded();
    let [mut early, mut session] = [(); 2].map(|()| server.connect());
    session.run(&format!("{TABLES}; INSERT INTO t VALUES (1, 1); INSERT INTO child VALUES (1)"));
    early.run("START TRANSACTION WITH CONSISTENT SNAPSHOT");
    thread::scope(|scope| {
        for seed in 0..3 {
            let (mut session, mut random) = (server.connect(), StdRng::seed_from_u64(seed));
            scope.spawn(move || (0..600).for_each(|_| write_at_random(&mut session, &mut random)));
        }
        let mut random = StdRng::seed_from_u64(3);
        for _ in 0..100 {
            session.run("BEGIN");
            require_right_counts(&mut session);
            let _may_be_refused = session.query_drop("DELETE FROM child LIMIT 1");
            session.run(["COMMIT", "ROLLBACK"].choose(&mut random).unwrap());
        }
    });
    require_right_counts(&mut session);
    assert_eq!(early.row("SELECT (SELECT COUNT(*) FROM t), COUNT(*) FROM child"), "1|1");

    let mut random = StdRng::seed_from_u64(4);
    for _ in 0..300 {
        write_at_random(&mut session, &mut random);
        require_right_counts(&mut session);
    }
}

#[test]
fn a_count_follows_imports_and_schema_changes() {
    let server = Server::start_embedded();
    let mut session = server.connect();
    session.run(&format!("{TABLES}; INSERT INTO t VALUES (1, 1); INSERT INTO child VALUES (1)"));
    require_right_counts(&mut session);

    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "id,code\n2,2\n3,3\n").unwrap();
    server.command("import").arg(file.path()).args(["--into", "test.t"]).succeeds();
    assert_eq!(session.row("SELECT COUNT(*) FROM t"), "3");

    for (statement, id) in
        [("TRUNCATE child", 2), ("ALTER TABLE child ADD PRIMARY KEY (parent)", 3)]
    {
        require_right_counts(&mut session);
        let undo = change(statement, &mut session);
        for statement in ["DO 0", &format!("INSERT INTO child VALUES ({id})"), &undo] {
            session.run(statement);
            require_right_counts(&mut session);
        }
    }
    assert_eq!(session.row("SELECT COUNT(*) FROM child"), "3");
}

#[test]
fn a_count_of_an_outer_null_is_not_that_of_the_table() {
    let server = Server::start_embedded();
    let mut session = server.connect();
    session.run(&format!("{TABLES}; INSERT INTO t VALUES (1, 1); INSERT INTO child VALUES (1)"));
    session.run("SET sql_mode = ''");
    let of_no_rows = "SELECT n FROM (SELECT id + 0 AS x, COUNT(*) AS n FROM t WHERE id < 0) d \
                      WHERE (SELECT COUNT(d.x) FROM child) = 0";
    assert_eq!(session.rows(of_no_rows), ["0"]);
    require_right_counts(&mut session);
    let of_total = "SELECT id, (SELECT 1 FROM t u WHERE (SELECT COUNT(t.id) FROM child) > 0) \
                    FROM t GROUP BY id WITH ROLLUP";
    assert_eq!(session.rows(of_total), ["1|1", "NULL|NULL"]);
}
