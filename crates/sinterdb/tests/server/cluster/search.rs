//! Log-fed indexes between the nodes of a cluster.

use rustix::process::Signal;

use super::two_nodes;
use crate::support::{Sql, eventually};

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn each_node_sees_the_others_last_write_and_one_takes_over() {
    let ([mut first, _second], [mut a, mut b]) = two_nodes();
    a.run("CREATE TABLE t (id INT PRIMARY KEY, n INT)");
    a.run("ALTER TABLE t ADD INDEX later (n) ASYNC, ADD SEARCH INDEX finder (n)");
    let caught_up = "SELECT COUNT(*) FROM information_schema.log_fed_indexes
                     WHERE state = 'following' AND lag_milliseconds = 0";
    eventually("the other node has both", || b.row(caught_up) == "2");
    let count = |session: &mut mysql::Conn, n| {
        ["later", "finder"].map(|it| {
            session.row(&format!("SELECT COUNT(*) FROM t FORCE INDEX ({it}) WHERE n = {n}"))
        })
    };
    for n in 0..20 {
        a.run(&format!("REPLACE INTO t VALUES (1, {n}), (2, {n})"));
        assert_eq!(count(&mut b, n), ["2", "2"]);
    }
    assert_eq!(b.rows("SELECT uses FROM information_schema.log_fed_indexes"), ["20", "20"]);

    first.stop(Signal::KILL);
    b.run("INSERT INTO t VALUES (3, 19)");
    assert_eq!(count(&mut b, 19), ["3", "3"]);
    eventually("the other node follows", || b.row(caught_up) == "2");
    assert_eq!(count(&mut b, 19), ["3", "3"]);
}
