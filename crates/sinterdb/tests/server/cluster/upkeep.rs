//! Moving rows to other partitions, and taking purged columns out of them.

use super::two_nodes;
use crate::cleaner::status;
use crate::support::{Sql, eventually};

const SOUND: &str = "test.t|check|status|OK";

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn every_row_is_found_after_a_change_of_shard_key() {
    let (_servers, [mut first, mut second]) = two_nodes();
    first.run("CREATE TABLE t (a INT, b INT, c INT, PRIMARY KEY (a, b), KEY by_a (a, c), UNIQUE k (c, b))");
    let rows: Vec<_> = (0..60).map(|n| format!("({}, {n}, {})", n % 6, n % 5)).collect();
    first.run(&format!("INSERT INTO t VALUES {}", rows.join(",")));
    for change in [
        "ALTER TABLE t SHARD BY (a)",
        "ALTER TABLE t DROP KEY k, ADD UNIQUE k (c, b) SHARD BY (c, b)",
        "ALTER TABLE t SHARD BY DEFAULT",
        "UNDO SCHEMA CHANGE @@sinter_last_schema_change",
    ] {
        first.run(change);
        let count =
            |key, filter| format!("(SELECT COUNT(*) FROM t FORCE INDEX ({key}) WHERE {filter})");
        let counts =
            [count("PRIMARY", "a = 1"), count("by_a", "a = 1"), count("k", "c = 2 AND b = 7")];
        assert_eq!(second.row(&format!("SELECT {}", counts.join(","))), "10|10|1", "{change}");
        assert_eq!(second.error("INSERT INTO t VALUES (9, 7, 2)"), 1062, "{change}");
        assert_eq!(second.row("CHECK TABLE t"), SOUND, "{change}");
    }
}

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn the_cleaner_strips_a_purged_column_and_finds_no_fault() {
    let (_servers, [mut leader, mut other]) = two_nodes();
    leader.run("SET GLOBAL sinter_cleaner_cpu_percent = 100");
    other.run("CREATE TABLE t (id INT PRIMARY KEY, gone TEXT, n INT, KEY (n))");
    other.run("INSERT INTO t VALUES (1, 'a', 1), (2, 'b', 2), (3, 'c', 3)");
    other.run("ALTER TABLE t DROP gone");
    other.run("PURGE SCHEMA CHANGE @@sinter_last_schema_change");
    eventually("the rows are stripped and verified", || {
        status(&mut leader, "rows_stripped") == 3
            && status(&mut leader, "tables_to_strip") == 0
            && status(&mut leader, "entries_verified") >= 3
    });
    assert_eq!(status(&mut leader, "faults_mended") + status(&mut leader, "faults_unmended"), 0);
    assert_eq!(other.rows("SELECT * FROM t"), ["1|1", "2|2", "3|3"]);
    assert_eq!(other.row("CHECK TABLE t"), SOUND);
}
