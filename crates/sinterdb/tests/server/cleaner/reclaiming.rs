//! What becomes of dropped data after its retention.

use std::ops::RangeInclusive;

use mysql::Conn;

use super::disk::{Disk, with_disk};
use super::{numbers, set_pace, start_without_cleaner, status};
use crate::support::{Sql, eventually};

const SECRET: &str = "<dropped>";
const UNDO_REFUSED: RangeInclusive<u16> = 9020..=9039;

/// Makes `t`, with about `bytes` in each row that do not compress, and drops that column. Returns
/// the change's id.
fn drop_bulky_column(admin: &mut Conn, rows: u32, bytes: u32) -> String {
    admin.run("CREATE TABLE t (id INT PRIMARY KEY, bulk BLOB, n INT, KEY (n))");
    let bulk = format!("CONCAT('{SECRET}', RANDOM_BYTES({bytes}))");
    admin.run(&format!("INSERT INTO t {} SELECT i, {bulk}, i FROM n", numbers(rows)));
    admin.run("ALTER TABLE t DROP bulk");
    admin.row("SELECT @@sinter_last_schema_change")
}

fn await_stripping(admin: &mut Conn) {
    eventually("the rows are stripped", || {
        status(admin, "rows_stripped") > 0 && status(admin, "tables_to_strip") == 0
    });
}

fn secrets(disk: &Disk) -> usize {
    disk.count_holding(SECRET)
}

#[test]
fn the_cleaner_reclaims_columns_and_tables_after_the_retention() {
    let (mut server, mut admin) = start_without_cleaner();
    admin.run(&format!("CREATE TABLE gone AS SELECT '{SECRET}' AS secret"));
    admin.run("DROP TABLE gone");
    let change = drop_bulky_column(&mut admin, 1000, 10);
    set_pace(&mut admin, 100);
    super::await_round(&mut admin);
    let (before, mut admin) = with_disk(&mut server, |disk| (secrets(disk), disk.count_commits()));
    assert_eq!(before.0, 1001);

    let rows = admin.rows("SELECT * FROM t");
    admin.run("SET GLOBAL sinter_undo_retention = 0");
    await_stripping(&mut admin);
    admin.run("SET GLOBAL sinter_undo_retention = DEFAULT");
    assert!(UNDO_REFUSED.contains(&admin.error(&format!("UNDO SCHEMA CHANGE {change}"))));
    assert_eq!(admin.rows("SELECT * FROM t"), rows);
    assert_eq!(admin.row("CHECK TABLE t"), "test.t|check|status|OK");
    let (after, _) = with_disk(&mut server, |disk| (secrets(disk), disk.count_commits()));
    assert_eq!(after, (0, before.1));
}

#[test]
fn stripping_gives_way_to_writers_and_changes_and_misses_no_row() {
    let (mut server, mut admin) = start_without_cleaner();
    let change = drop_bulky_column(&mut admin, 2000, 10);
    let mut open = server.connect();
    open.run("BEGIN");
    open.run("UPDATE t SET n = 0 WHERE id = 1");
    admin.run("SET lock_wait_timeout = 5");
    admin.run(&format!("PURGE SCHEMA CHANGE {change}"));
    set_pace(&mut admin, 10);
    eventually("the cleaner waits", || status(&mut admin, "tables_to_strip") == 1);
    admin.run("ALTER TABLE t ADD extra INT DEFAULT 5");
    assert_eq!(status(&mut admin, "rows_stripped"), 0);
    open.run("COMMIT");

    eventually("the pass begins", || status(&mut admin, "rows_stripped") > 0);
    admin.run("ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (id DESC)");
    let mut rounds = 0;
    eventually("the rows are stripped", || {
        rounds += 1;
        admin.run("UPDATE t SET extra = extra + 1 WHERE id % 100 = 0");
        status(&mut admin, "tables_to_strip") == 0
    });
    let sums = admin.row("SELECT SUM(n), SUM(extra) FROM t");
    assert_eq!(sums, format!("{}|{}", 2000 * 2001 / 2 - 1, 2000 * 5 + 20 * rounds));
    assert_eq!(with_disk(&mut server, secrets).0, 0);
}

#[test]
fn stripping_goes_on_after_a_restart_where_it_was() {
    let (mut server, mut admin) = start_without_cleaner();
    let change = drop_bulky_column(&mut admin, 20_000, 1);
    admin.run(&format!("PURGE SCHEMA CHANGE {change}"));
    set_pace(&mut admin, 1);
    eventually("the pass begins", || status(&mut admin, "rows_stripped") > 0);
    set_pace(&mut admin, 0);
    let (left, mut admin) = with_disk(&mut server, secrets);
    assert!((1..20_000).contains(&left), "{left} rows are left");

    set_pace(&mut admin, 100);
    await_stripping(&mut admin);
    assert_eq!(status(&mut admin, "rows_stripped"), left as u64);
    assert_eq!(with_disk(&mut server, secrets).0, 0);
}

#[test]
fn optimize_gives_back_the_space_of_purged_columns_only() {
    let (mut server, mut admin) = start_without_cleaner();
    let change = drop_bulky_column(&mut admin, 3000, 1000);
    assert_eq!(admin.row("OPTIMIZE TABLE t"), "test.t|optimize|status|OK");
    let (before, mut admin) = with_disk(&mut server, Disk::data_bytes);
    assert!(before > 3_000_000, "{before} bytes");

    admin.run(&format!("PURGE SCHEMA CHANGE {change}"));
    assert_eq!(admin.row("OPTIMIZE TABLE t"), "test.t|optimize|status|OK");
    let (after, mut admin) = with_disk(&mut server, Disk::data_bytes);
    assert!(after < before / 10, "{after} bytes");
    assert_eq!(admin.row("SELECT COUNT(*), SUM(n = id) FROM t"), "3000|3000");
}

#[test]
fn a_purged_table_gives_back_its_space() {
    let (mut server, mut admin) = start_without_cleaner();
    drop_bulky_column(&mut admin, 3000, 1000);
    let (stored, mut admin) = with_disk(&mut server, Disk::data_bytes);
    assert!(stored > 3_000_000, "{stored} bytes");
    let file_bytes = || -> u64 {
        let files = server.directory().join("rocksdb").read_dir().unwrap().flatten();
        let tables = files.filter(|file| file.path().extension().is_some_and(|it| it == "sst"));
        tables.filter_map(|file| Some(file.metadata().ok()?.len())).sum()
    };
    let before = file_bytes();
    admin.run("DROP TABLE t");
    admin.run("PURGE SCHEMA CHANGE @@sinter_last_schema_change");
    eventually("the files are gone", || file_bytes() + 2_500_000 < before);
}
