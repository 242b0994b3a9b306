//! A server that comes back without its last writes, as a promoted replica does.

use std::fs;
use std::path::Path;

use rustix::process::Signal;
use tempfile::TempDir;

use super::*;

fn copy_directory(from: &Path, to: &Path) {
    fs::remove_dir_all(to).unwrap();
    succeed(Command::new("cp").arg("-a").args([from, to]));
}

#[test]
#[ignore = "needs real servers"]
fn the_repair_lists_what_was_torn_and_mends_the_rest() {
    lose_last_writes_of(1);
}

#[test]
#[ignore = "needs real servers"]
fn the_repair_outruns_a_catalog_that_went_back() {
    lose_last_writes_of(0);
}

fn lose_last_writes_of(lost: usize) {
    let mut servers = [(); 2].map(|()| StorageServer::start());
    let cluster = cluster_on(&servers, 4);
    let mut node = Server::start_on(&cluster);
    let mut connection = node.connect();
    connection.run("CREATE TABLE parents (id INT PRIMARY KEY, n INT, KEY (n))");
    connection.run(
        "CREATE TABLE children (id BIGINT AUTO_INCREMENT PRIMARY KEY, parent INT,
                FOREIGN KEY (parent) REFERENCES parents (id))",
    );
    connection.run("CREATE TABLE untouched (id INT PRIMARY KEY)");
    for id in 0..20 {
        connection.run(&format!("INSERT INTO untouched VALUES ({id})"));
    }

    let replica = TempDir::new().unwrap();
    servers[lost].kill();
    copy_directory(servers[lost].directory(), replica.path());
    servers[lost].restart();
    let mut connection = once_it_serves(&node, "SELECT * FROM parents");
    connection.run("ALTER TABLE parents COMMENT 'late'");
    for first in (0..40).step_by(5) {
        let rows = Vec::from_iter((first..first + 5).map(|id| format!("({id}, {})", 100 - id)));
        connection.run(&format!("INSERT INTO parents VALUES {}", rows.join(",")));
    }
    for parent in 0..40 {
        connection.run(&format!("INSERT INTO children (parent) VALUES ({parent})"));
    }
    let used_ids: Vec<u64> = connection.query("SELECT id FROM children").unwrap();

    let old_uuid = connection.row("SELECT @@server_uuid");
    node.stop(Signal::KILL);
    servers[lost].kill();
    copy_directory(replica.path(), servers[lost].directory());
    servers[lost].restart();
    let mut promote = cluster.command("promote");
    let report = succeed(promote.arg("--").arg(servers[lost].url(NAME)));
    eprintln!("{report}");
    assert!(report.contains("test.parents: torn transaction") && !report.contains("untouched"));
    assert!(report.contains("test.children: rows that break foreign key"));
    assert_eq!(report.contains("Schema changes were lost"), lost == 0);

    node.restart();
    let mut connection = node.connect();
    ["parents", "children"].iter().for_each(|table| assert_sound(&mut connection, table));
    assert_eq!(connection.row("SELECT COUNT(*) FROM untouched"), "20");
    assert_ne!(connection.row("SELECT @@server_uuid"), old_uuid);
    assert_eq!(connection.row("SELECT @@GLOBAL.gtid_purged = @@GLOBAL.gtid_executed"), "1");
    let by =
        |index| format!("SELECT id FROM parents FORCE INDEX ({index}) WHERE n > 0 ORDER BY id");
    assert_eq!(connection.rows(&by("n")), connection.rows(&by("PRIMARY")));
    for _ in 0..10 {
        connection.run("INSERT INTO children VALUES ()");
        assert!(!used_ids.contains(&connection.last_insert_id()));
    }
}
