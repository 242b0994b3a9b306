//! `sinter backup` and `sinter restore`.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use mysql::Conn;
use tempfile::TempDir;

use crate::support::{Cluster, Finish, Server, Sql, eventually, sinter};

const SHOP: &str = "CREATE SEQUENCE tickets START WITH 100;
    CREATE TABLE people (id INT AUTO_INCREMENT PRIMARY KEY, name VARCHAR(20) UNIQUE, fare DECIMAL(6,2), FULLTEXT (name));
    CREATE TABLE orders (ticket BIGINT DEFAULT (NEXTVAL(tickets)), person INT, at TIMESTAMP(6) DEFAULT NOW(6),
        CHECK (person > 0), FOREIGN KEY (person) REFERENCES people (id) ON DELETE CASCADE);
    CREATE TABLE entries (id INT PRIMARY KEY, body JSON) PROPERTIES = body;
    CREATE INDEX by_user ON entries (user) ASYNC;
    CREATE VIEW rich AS SELECT name FROM people WHERE fare > 1;
    CREATE USER ann IDENTIFIED BY 'secret';
    GRANT SELECT ON rich TO ann;
    INSERT INTO people (name, fare) VALUES ('Ann', 1.5), ('Bob', NULL), ('Cid', 3);
    INSERT INTO orders (person) VALUES (1), (1), (2);
    INSERT INTO entries (id, user, tags) VALUES (1, 7, JSON_ARRAY('a'));
    DELETE FROM people WHERE id = 3";

/// A directory of backups.
pub struct Shelf(TempDir);

impl Shelf {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn backup_command(&self, server: &Server) -> Command {
        let mut command = server.command("backup");
        command.arg(self.0.path());
        command
    }

    pub fn back_up(&self, server: &Server, flags: &str) -> String {
        self.backup_command(server).args(flags.split_whitespace()).succeeds()
    }

    fn restore_command(&self, flags: &str) -> Command {
        let mut command = sinter();
        command.arg("restore").arg(self.0.path()).args(flags.split_whitespace());
        command
    }

    /// A new embedded server.
    #[track_caller]
    pub fn restore(&self, flags: &str) -> Server {
        Server::start_with(|command, directory| {
            self.restore_command(flags).arg("--data").arg(directory).succeeds();
            command.args(["--listen", "127.0.0.1:0", "--cache", "64MiB", "--data"]).arg(directory);
        })
    }

    #[track_caller]
    fn refuses(&self, flags: &str, expected: &str) {
        let target = TempDir::new().unwrap();
        self.restore_command(flags).arg("--data").arg(target.path()).fails_with(expected);
        assert_eq!(fs::read_dir(target.path()).unwrap().count(), 0);
    }
}

/// The definitions and rows of `test`, and the accounts. Counters are left out.
pub fn contents(server: &Server) -> Vec<String> {
    let mut sql = server.connect();
    let mut lines =
        sql.rows("SELECT user, host, authentication_string FROM mysql.user ORDER BY 1, 2");
    lines.extend(sql.rows("SELECT * FROM information_schema.table_privileges ORDER BY 1, 4, 5"));
    for table in sql.rows("SHOW TABLES") {
        let definition = sql.row(&format!("SHOW CREATE TABLE `{table}`"));
        let words = definition.split(' ').filter(|word| !word.starts_with("AUTO_INCREMENT="));
        lines.push(Vec::from_iter(words).join(" "));
        let mut rows = sql.rows(&format!("SELECT * FROM `{table}`"));
        rows.sort();
        lines.extend(rows);
    }
    lines
}

fn shop(server: Server) -> (Server, Conn) {
    let mut sql = server.connect();
    SHOP.split(';').for_each(|statement| _ = sql.run(statement));
    (server, sql)
}

/// As `--until` takes it.
fn now(sql: &mut Conn) -> String {
    format!("--until {}Z", sql.row("SELECT UTC_TIMESTAMP(6)").replace(' ', "T"))
}

#[track_caller]
fn require_working_shop(server: &Server) {
    let mut sql = server.connect();
    assert_eq!(sql.rows("SELECT id FROM people WHERE MATCH (name) AGAINST ('bob')"), ["2"]);
    assert_eq!(sql.rows("SELECT id FROM entries WHERE user = 7"), ["1"]);
    sql.run("INSERT INTO people (name) VALUES ('Dee')");
    sql.run("INSERT INTO orders (person) VALUES (LAST_INSERT_ID())");
    assert_eq!(sql.row("SELECT MAX(person) > 3, COUNT(DISTINCT ticket) FROM orders"), "1|4");
    assert_eq!(sql.error("INSERT INTO orders (person) VALUES (3)"), 1452);
    assert_eq!(sql.error("INSERT INTO people (name) VALUES ('ANN')"), 1062);
    let mut ann =
        Conn::new(server.driver_options().user(Some("ann")).pass(Some("secret"))).unwrap();
    assert_eq!(
        (ann.rows("SELECT * FROM rich"), ann.error("SELECT * FROM people")),
        (vec!["Ann".into()], 1142)
    );
}

#[test]
fn a_backup_has_the_schema_rows_accounts_and_counters() {
    let ((server, mut sql), shelf) = (shop(Server::start()), Shelf::new());
    assert!(shelf.back_up(&server, "").contains("full: 4 tables"));
    let restored = shelf.restore("");
    assert_eq!(contents(&restored), contents(&server));
    require_working_shop(&restored);
    let uuid = "SELECT @@server_uuid";
    assert_ne!(restored.connect().row(uuid), sql.row(uuid));
    shelf.backup_command(&restored).fails_with("holds the backups of another server");
}

#[test]
fn each_moment_since_the_first_backup_can_be_restored() {
    let ((server, mut sql), shelf) = (shop(Server::start_embedded()), Shelf::new());
    let undo = "UNDO SCHEMA CHANGE @@sinter_last_schema_change";
    let stretches: [&[&str]; 3] = [
        &[
            "UPDATE people SET fare = 2; DELETE FROM people WHERE id = 2",
            "ALTER TABLE people ADD city VARCHAR(9) DEFAULT 'Oslo', MODIFY fare DECIMAL(9,4); DROP USER ann",
            "CREATE TABLE copy SELECT * FROM people; UPDATE entries SET id = 2, user = 8",
            "DROP TABLE copy; TRUNCATE entries; INSERT INTO entries (id) VALUES (5)",
        ],
        &[
            // The rows that this gives are in no change record, so only the next copy leads to them.
            "ALTER TABLE people ADD token CHAR(36) DEFAULT (UUID())",
            "UPDATE people SET token = 'x'; INSERT INTO people (name) VALUES ('Eve')",
            "ALTER TABLE entries DROP PRIMARY KEY, ADD PRIMARY KEY (id DESC); DELETE FROM entries",
        ],
        &[
            &format!("DROP TABLE orders; {undo}; INSERT INTO orders (person) VALUES (1)"),
            &format!("ALTER TABLE people DROP city; UPDATE people SET fare = 0; {undo}"),
        ],
    ];
    shelf.back_up(&server, "");
    let mut moments = vec![("--backup 1".to_owned(), contents(&server))];
    for (number, steps) in (2..).zip(stretches) {
        for step in steps {
            step.split(';').for_each(|statement| _ = sql.run(statement));
            moments.push((now(&mut sql), contents(&server)));
        }
        assert!(shelf.back_up(&server, "").contains("incremental"));
        moments.push((format!("--backup {number}"), contents(&server)));
    }
    assert_eq!(fs::read_dir(shelf.path("000002")).unwrap().count(), 2, "the log and the manifest");
    for (flags, expected) in moments {
        assert_eq!(contents(&shelf.restore(&flags)), expected, "{flags}");
    }
    shelf.refuses(&now(&mut sql), "To reach a later time, take another first");
    shelf.refuses("--until 2000-01-01", "No backup has the log of that time");

    sql.run("ALTER TABLE people ADD gone CHAR(36) DEFAULT (UUID())");
    let between = now(&mut sql);
    sql.run("ALTER TABLE people DROP gone");
    shelf.back_up(&server, "--full");
    shelf.refuses(&between, "lack the rows of test.people");
    (1..=4).for_each(|number| fs::remove_dir_all(shelf.path(&format!("00000{number}"))).unwrap());
    assert_eq!(contents(&shelf.restore("")), contents(&server));
}

#[test]
fn a_backup_under_load_is_a_state_that_existed() {
    let (server, shelf, stop) = (Server::start(), Shelf::new(), AtomicBool::new(false));
    let mut sql = server.connect();
    sql.run("CREATE TABLE accounts (id INT PRIMARY KEY, balance INT)");
    sql.run("CREATE TABLE moves (number INT PRIMARY KEY, account INT)");
    sql.run(&format!(
        "INSERT INTO accounts VALUES {}",
        Vec::from_iter((0..500).map(|id| format!("({id}, 0)"))).join(",")
    ));
    let mut restores = Vec::new();
    thread::scope(|scope| {
        scope.spawn(|| {
            let mut sql = server.connect();
            for number in (1..).take_while(|_| !stop.load(Relaxed)) {
                let account = number * 37 % 500;
                sql.run("BEGIN");
                sql.run(&format!("UPDATE accounts SET balance = balance + 1 WHERE id = {account}"));
                sql.run(&format!("INSERT INTO moves VALUES ({number}, {account})"));
                sql.run("COMMIT");
                if number % 25 == 0 {
                    sql.run(&format!("ALTER TABLE accounts ADD c{number} INT"));
                }
            }
        });
        let backups = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            for number in 1..=3 {
                let before = sql.row("SELECT COUNT(*) FROM moves");
                eventually("a move is made", || sql.row("SELECT COUNT(*) FROM moves") != before);
                let time = now(&mut sql);
                restores.extend(shelf.back_up(&server, "").contains("incremental").then_some(time));
                restores.push(format!("--backup {number}"));
            }
        }));
        stop.store(true, Relaxed);
        backups.unwrap();
    });
    for flags in restores {
        let restored = shelf.restore(&flags);
        let mut sql = restored.connect();
        assert_eq!(sql.row("SELECT COUNT(*) = MAX(number) FROM moves"), "1", "{flags}");
        let balances = sql.rows("SELECT id, balance FROM accounts WHERE balance > 0 ORDER BY id");
        assert_eq!(
            balances,
            sql.rows("SELECT account, COUNT(*) FROM moves GROUP BY 1 ORDER BY 1"),
            "{flags}"
        );
    }
}

#[test]
fn a_damaged_backup_is_refused() {
    let ((server, mut sql), shelf) = (shop(Server::start_embedded()), Shelf::new());
    shelf.back_up(&server, "");
    sql.run("DELETE FROM orders");
    shelf.back_up(&server, "");
    for number in ["000001", "000002"] {
        for path in fs::read_dir(shelf.path(number)).unwrap().map(|entry| entry.unwrap().path()) {
            let (sound, name) = (fs::read(&path).unwrap(), path.to_str().unwrap());
            let mut flipped = sound.clone();
            flipped[sound.len() / 2] ^= 1;
            for damaged in [&flipped, &sound[..sound.len() - 1]] {
                fs::write(&path, damaged).unwrap();
                shelf.refuses("", &format!("{name} does not match its checksum"));
            }
            fs::remove_file(&path).unwrap();
            shelf.refuses("", name);
            fs::write(&path, sound).unwrap();
        }
    }
    fs::remove_dir_all(shelf.path("000001")).unwrap();
    shelf.refuses("", "an earlier backup is missing");
}

#[test]
fn a_purged_log_makes_the_next_backup_a_full_one() {
    let ((server, mut sql), shelf) = (shop(Server::start_embedded()), Shelf::new());
    shelf.back_up(&server, "");
    for statement in [
        "DELETE FROM orders",
        "FLUSH BINARY LOGS",
        "DELETE FROM entries",
        "PURGE BINARY LOGS TO 'binlog.000002'",
    ] {
        sql.run(statement);
    }
    eventually("the log is trimmed", || {
        let said = shelf.back_up(&server, "");
        said.contains("starts anew") || fs::remove_dir_all(shelf.path("000002")).is_err()
    });
    assert_eq!(contents(&shelf.restore("")), contents(&server));
}

#[test]
fn it_overwrites_nothing_and_takes_privileges() {
    let ((mut server, mut sql), shelf) = (shop(Server::start_embedded()), Shelf::new());
    let url = format!("mysql://ann:secret@{}", server.address);
    shelf.backup_command(&server).args(["--url", &url]).fails_with("BACKUP_ADMIN");
    sql.run("GRANT BACKUP_ADMIN ON *.* TO ann");
    shelf.backup_command(&server).args(["--url", &url]).fails_with("SELECT");
    sql.run("GRANT SELECT ON *.* TO ann");
    shelf.backup_command(&server).args(["--url", &url]).succeeds();

    server
        .command("backup")
        .arg(server.directory())
        .fails_with("is not empty, and holds no backups");
    shelf.restore_command("--data").arg(server.directory()).fails_with("in use by another process");
    server.stop(rustix::process::Signal::TERM);
    shelf
        .restore_command("--data")
        .arg(server.directory())
        .fails_with("There are databases here already");
}

#[test]
#[ignore = "scripts/test-cluster names the servers"]
fn an_embedded_server_moves_into_a_cluster_and_back() {
    let ((server, mut sql), shelf) = (shop(Server::start_embedded()), Shelf::new());
    shelf.back_up(&server, "");
    sql.run("CREATE TABLE many WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 70) SELECT a.i, b.i j FROM n a, n b");
    shelf.back_up(&server, "");
    let cluster = Cluster::on_shared_servers();
    shelf.restore_command("").args(cluster.flags()).succeeds();
    let (node, way_back) = (Server::start_on(&cluster), Shelf::new());
    assert_eq!(contents(&node), contents(&server));
    way_back.back_up(&node, "");
    require_working_shop(&node);
    let restored = way_back.restore("");
    assert_eq!(contents(&restored), contents(&server));
    require_working_shop(&restored);
}
