//! EXPLAIN of a schema change.

use mysql::Conn;

use crate::support::{Server, Sql, wait_until_running};

fn start() -> (Server, Conn) {
    let server = Server::start();
    let mut root = server.connect();
    root.run("CREATE TABLE p (id INT PRIMARY KEY)");
    root.run(
        "CREATE TABLE t (id INT PRIMARY KEY AUTO_INCREMENT, n INT, fare DECIMAL(8,3), p INT, \
         KEY by_n (n), CONSTRAINT to_p FOREIGN KEY (p) REFERENCES p (id), \
         CONSTRAINT positive CHECK (fare > 0) NOT ENFORCED)",
    );
    root.run("INSERT INTO t (n, fare) VALUES (1, 1.125), (2, 2), (NULL, 3)");
    (server, root)
}

#[test]
fn each_effect_has_a_row() {
    let (_server, mut root) = start();
    let mut explains = |sql: &str, effects: &[&str]| {
        let effects: Vec<_> = effects.iter().map(|effect| format!("test.t|{effect}")).collect();
        assert_eq!(root.rows(&format!("EXPLAIN {sql}")), effects, "{sql}");
    };
    explains(
        "ALTER TABLE t MODIFY n BIGINT, DROP fare, DROP CHECK positive, ADD note TEXT FIRST",
        &[
            "change column `n` int DEFAULT NULL to `n` bigint DEFAULT NULL|instant|0|NULL|\
             if the values written since fit",
            "drop column `fare` decimal(8,3) DEFAULT NULL|instant|0|loses its values|yes",
            "add column `note` text|instant|0|NULL|unless values are written to it",
            "drop CONSTRAINT `positive` CHECK ((`fare` > 0)) /*!80016 NOT ENFORCED */|instant|0|NULL|yes",
        ],
    );
    explains(
        "ALTER TABLE t MODIFY fare DECIMAL(6,2)",
        &[
            "change column `fare` decimal(8,3) DEFAULT NULL to `fare` decimal(6,2) DEFAULT NULL|job|3|\
           fails if a value does not fit; may change values|yes",
        ],
    );
    explains(
        "ALTER TABLE t MODIFY n INT NOT NULL AFTER fare",
        &[
            "change column `n` int DEFAULT NULL to `n` int NOT NULL|job|3|fails if a value is NULL|yes",
            "order the columns as `id`, `fare`, `n`, `p`|instant|0|NULL|yes",
        ],
    );
    explains(
        "CREATE UNIQUE INDEX u ON t (fare)",
        &["add UNIQUE KEY `u` (`fare`)|job|3|fails if two rows have the same key|yes"],
    );
    explains("DROP INDEX by_n ON t", &["drop KEY `by_n` (`n`)|instant|0|NULL|yes"]);
    explains(
        "ALTER TABLE t RENAME KEY by_n TO k, DROP FOREIGN KEY to_p, ADD FOREIGN KEY (n) REFERENCES p (id)",
        &[
            "change KEY `by_n` (`n`) to KEY `k` (`n`)|instant|0|NULL|yes",
            "drop FOREIGN KEY `to_p`|instant|0|NULL|if the rows still obey it",
            "add FOREIGN KEY `t_ibfk_1`|job|3|fails if a row has no parent|yes",
        ],
    );
    explains(
        "TRUNCATE t",
        &["truncate table|instant|0|loses its rows (about 3)|unless new rows clash with the old"],
    );
    explains(
        "DROP TABLE t",
        &["drop table|instant|0|loses its rows (about 3)|if its foreign keys still hold"],
    );
    explains("RENAME TABLE t TO u", &["rename to test.u|instant|0|NULL|yes"]);
    explains("ALTER TABLE t ENGINE = InnoDB", &[]);

    root.run("SET sql_mode = ''");
    root.run("SET GLOBAL sinter_undo_retention = 0");
    let narrowing = root.rows("EXPLAIN ALTER TABLE t MODIFY n TINYINT NOT NULL");
    assert!(narrowing[0].ends_with("|job|3|cuts values that do not fit; replaces NULL|no"));
    assert_eq!(narrowing[1..], ["test.t|rebuild KEY `by_n` (`n`)|job|3|NULL|no"]);
    assert_eq!(
        root.rows("EXPLAIN DROP DATABASE test"),
        [
            "test|drop database|instant|0|NULL|no",
            "test.p|drop table|instant|0|loses its rows (about 0)|no",
            "test.t|drop table|instant|0|loses its rows (about 3)|no",
        ]
    );
}

#[test]
fn it_gives_the_errors_of_the_statement() {
    let (_server, mut root) = start();
    for sql in [
        "ALTER TABLE missing ADD a INT",
        "ALTER TABLE t ADD n INT",
        "ALTER TABLE t DROP p",
        "ALTER TABLE p ADD CONSTRAINT positive CHECK (id > 0)",
        "ALTER TABLE t RENAME p",
        "DROP TABLE p",
        "TRUNCATE p",
        "DROP DATABASE mysql",
        "CREATE TABLE t (a INT)",
    ] {
        assert_eq!(root.error(&format!("EXPLAIN {sql}")), root.error(sql), "{sql}");
    }
    assert_eq!(root.error("EXPLAIN ANALYZE DROP TABLE t"), 1235);
    assert_eq!(root.error("EXPLAIN DROP USER root"), 1235);
    root.run("CREATE TABLE truncate (a INT)");
    assert_eq!(root.rows("DESCRIBE truncate").len(), 1);
}

#[test]
fn it_changes_nothing_and_waits_for_nobody() {
    let (server, mut root) = start();
    root.run("CREATE TEMPORARY TABLE scratch (a INT)");
    let queries = ["SHOW CREATE TABLE t", "SHOW TABLES", "TABLE t", "SHOW CREATE TABLE scratch"];
    let before = queries.map(|sql| root.rows(sql));
    let mut writer = server.connect();
    writer.run("BEGIN");
    writer.run("UPDATE t SET n = 7");
    let mut builder = server.connect();
    let build = "ALTER TABLE t MODIFY n INT NOT NULL";
    let job = std::thread::spawn(move || builder.error(build));
    wait_until_running(&mut root, build);

    root.run("BEGIN");
    root.run("INSERT INTO p VALUES (1)");
    for sql in [
        "ALTER TABLE t AUTO_INCREMENT = 500, RENAME u",
        "ALTER TABLE t ADD KEY (fare)",
        "DROP DATABASE test",
        "TRUNCATE t",
        "CREATE TABLE c AUTO_INCREMENT = 9 SELECT * FROM t",
        "ALTER TABLE scratch ADD KEY (a)",
        "DROP TEMPORARY TABLE scratch",
    ] {
        assert!(!root.rows(&format!("EXPLAIN {sql}")).is_empty(), "{sql}");
    }
    root.run("ROLLBACK");
    writer.run("ROLLBACK");
    assert_eq!(job.join().unwrap(), 1138);
    assert_eq!(queries.map(|sql| root.rows(sql)), before);
    assert_eq!(root.row("SELECT COUNT(*), DATABASE() FROM p"), "0|test");
    assert_eq!(root.rows("SHOW SCHEMA CHANGES").len(), 4);
}

#[test]
fn sequences_and_properties_have_their_effects() {
    let (_server, mut root) = start();
    root.run("CREATE SEQUENCE s MAXVALUE 99");
    root.run("DO NEXTVAL(s)");
    assert_eq!(
        root.row("EXPLAIN ALTER SEQUENCE s RESTART"),
        "test.s|continue from 1 with START WITH 1 MINVALUE 1 MAXVALUE 99 INCREMENT BY 1 CACHE 1000|\
         instant|0|gives values a second time|no"
    );
    assert_eq!(
        root.rows("EXPLAIN ALTER TABLE t ADD body JSON, PROPERTIES = body, ADD KEY (link)")[1..],
        [
            "test.t|add KEY `link` (`link`)|job|3|NULL|yes",
            "test.t|keep properties in `body`|instant|0|NULL|yes"
        ]
    );
    root.run("ALTER TABLE t ADD body JSON, PROPERTIES = body");
    let renaming = root.row("EXPLAIN ALTER TABLE t RENAME COLUMN n TO link");
    assert!(renaming.ends_with("|job|3|fails if a row has a property of that name|yes"));
    assert_eq!(root.row("SELECT NEXTVAL(s)"), "2");
}

#[test]
fn a_shard_key_that_moves_entries_takes_a_job() {
    let (_server, mut root) = start();
    root.run("CREATE TABLE s (a INT, b INT, PRIMARY KEY (a, b), KEY k (b, a))");
    for (change, methods) in [
        ("SHARD BY (a)", ["job", "job"].as_slice()),
        ("SHARD BY (a, b)", &["instant"]),
        ("DROP KEY k, ADD KEY k (b, a) SHARD BY (b, a)", &["job"]),
        ("DROP KEY k, ADD KEY k (b, a) SHARD BY (b)", &["instant"]),
    ] {
        let effects = root.rows(&format!("EXPLAIN ALTER TABLE s {change}"));
        let shown: Vec<_> = effects.iter().map(|row| row.split('|').nth(2).unwrap()).collect();
        assert_eq!(shown, methods, "{effects:?}");
    }
}
