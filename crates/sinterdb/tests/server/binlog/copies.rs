//! The rows that an undo brings are logged as they were at the undo, whenever they are read.

use rustix::process::Signal;

use super::*;

const WRITE_ROWS: u8 = 30;
const ROWS: u32 = 20_000;

/// Of a table with two INT columns, neither NULL.
fn inserted_rows(events: &[Event]) -> Vec<(u32, u32)> {
    let bodies = events.iter().filter(|it| it[4] == WRITE_ROWS).map(|it| &it[31..it.len() - 4]);
    let number = |bytes: &[u8]| u32::from_le_bytes(*bytes.first_chunk().unwrap());
    bodies
        .flat_map(|body| body.chunks(9))
        .map(|row| (number(&row[1..]), number(&row[5..])))
        .collect()
}

#[test]
fn writes_kills_and_further_changes_leave_a_copy_as_it_was() {
    let mut server = Server::start();
    let mut connection = server.connect();
    connection.run(&format!("SET cte_max_recursion_depth = {ROWS}"));
    connection.run(&format!(
        "CREATE TABLE t (PRIMARY KEY (id)) WITH RECURSIVE n (id) AS (SELECT 1 UNION ALL \
         SELECT id + 1 FROM n WHERE id < {ROWS}) SELECT id, id AS v FROM n"
    ));
    connection.run("ALTER TABLE t MODIFY id INT, MODIFY v INT");
    connection.run("DROP TABLE t");
    let (file, offset) = head(&mut connection);
    // With statements running, the copy is now too slow to end before the kill.
    connection.run("SET GLOBAL sinter_job_cpu_percent = 1");
    connection.run("UNDO SCHEMA CHANGE @@sinter_last_schema_change");
    connection.run(&format!("DELETE FROM t WHERE id IN (1, 7, {ROWS})"));
    connection.run("UPDATE t SET v = 0 WHERE id IN (2, 19000)");
    connection.run("UPDATE t SET id = 0 WHERE id = 3");
    connection.run("INSERT INTO t VALUES (7, 0)");
    server.stop(Signal::KILL);
    server.restart();
    let mut connection = server.connect();
    connection.run("SET GLOBAL sinter_undo_retention = 0");
    connection.run("DROP TABLE t");

    let logged = inserted_rows(&Dump::at(&server, &file, offset, STOPS_AT_END).events().unwrap());
    assert!(logged.into_iter().eq((1..=ROWS).map(|id| (id, id)).chain([(7, 0)])));
}
