//! All that holds for an INSERT holds for an import.

use super::{Bench, csv};
use crate::support::{Finish, Sql, eventually};

const PEOPLE: &str = "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, email VARCHAR(20) UNIQUE, \
    n INT DEFAULT 5, twice INT AS (n * 2), note VARCHAR(9) DEFAULT 'new', KEY (n), CHECK (n < 100)); \
    INSERT INTO t (id, email, n, note) VALUES (1, 'a', 1, 'old'), (2, 'b', 2, 'old')";

#[test]
fn defaults_ids_and_checks_hold() {
    let mut bench = Bench::new(&format!(
        "CREATE SEQUENCE ids START WITH 50; {PEOPLE}; ALTER TABLE t ADD ticket INT DEFAULT (NEXTVAL(ids))"
    ));
    bench
        .import_text("{\"email\": \"c\", \"twice\": 1}\n{\"id\": 70, \"n\": 7, \"ticket\": 90}", "")
        .succeeds();
    bench.sql.run("INSERT INTO t () VALUES ()");
    let rows = bench
        .sql
        .rows("SELECT id > 70, email, n, twice, note, ticket > 90 FROM t WHERE id > 2 ORDER BY id");
    assert_eq!(rows, ["0|c|5|10|new|0", "0|NULL|7|14|new|0", "1|NULL|5|10|new|1"]);
    bench.refuses(
        "email,n\nx,1\ny,100\n",
        "",
        "input: line 3: Check constraint 't_chk_1' is violated",
    );
    bench.require_sound();
}

#[test]
fn a_duplicate_is_an_error_skipped_or_an_update() {
    let mut bench = Bench::new(PEOPLE);
    bench.refuses("id,email\n9,x\n2,y\n", "", "line 3: Duplicate entry '2' for key 't.PRIMARY'");
    bench.refuses("id,email\n9,x\n8,B\n", "", "line 3: Duplicate entry 'B' for key 't.email'");
    bench.refuses("id,email\n9,x\n8,X\n", "", "line 3: Duplicate entry 'X' for key 't.email'");
    bench.refuses("id,email\n9,x\n9,y\n", "", "line 3: Duplicate entry '9'");

    let said = bench
        .import_text("id,email\n2,y\n5,A\n4,x\n3,X\n3,z\n3,w\n", "--on-duplicate skip")
        .succeeds();
    assert!(said.contains("6 read, 2 inserted, 4 skipped or unchanged, 0 refused"), "{said}");
    assert_eq!(bench.rows(), ["1|a|1|2|old", "2|b|2|4|old", "3|z|5|10|new", "4|x|5|10|new"]);

    let text = "id,email,n\n1,a,1\n2,q,20\n6,r,1\n6,s,2\n3,x,3\n";
    bench.import_text(text, "--on-duplicate update --rejects out").succeeds();
    assert_eq!(
        bench.rows(),
        ["1|a|1|2|old", "2|q|20|40|old", "3|z|5|10|new", "4|x|5|10|new", "6|s|2|4|new"]
    );
    assert!(bench.read("out").contains(r#""line": 6, "reason": "Duplicate entry 'x'"#));

    bench.import_text("email,n\nQ,30\nnew,31\n,32\n", "--on-duplicate update").succeeds();
    let rows = bench.sql.rows("SELECT id = 2, email, n, note FROM t WHERE n >= 30 ORDER BY n");
    assert_eq!(rows, ["1|q|30|old", "0|new|31|new", "0||32|new"]);
    bench.refuses(
        "n\n1\n",
        "--on-duplicate update",
        "needs fields for the primary key or a unique key",
    );
    bench.require_sound();
}

#[test]
fn foreign_keys_hold() {
    let mut bench = Bench::new(
        "CREATE TABLE parents (id INT PRIMARY KEY, code INT UNIQUE); INSERT INTO parents VALUES (1, 10); \
         CREATE TABLE t (id INT PRIMARY KEY, code INT, FOREIGN KEY (code) REFERENCES parents (code) ON UPDATE CASCADE); \
         CREATE TABLE tree (id INT PRIMARY KEY, up INT, FOREIGN KEY (up) REFERENCES tree (id))",
    );
    bench.refuses("id,code\n1,10\n2,11\n", "", "line 3: Cannot add or update a child row");
    bench.import_text("id,code\n1,10\n2,\n", "").succeeds();
    bench.import_text("id,code\n1,20\n", "--into test.parents --on-duplicate update").succeeds();
    assert_eq!(bench.rows(), ["1|20", "2|NULL"]);

    bench.import_text("id,up\n9,\n5,9\n6,7\n", "--into test.tree").fails_with("line 4: Cannot add");
    bench.import_text("id,up\n9,\n5,9\n", "--into test.tree").succeeds();
    assert_eq!(bench.sql.rows("SELECT * FROM tree ORDER BY id"), ["5|9", "9|NULL"]);
    bench.refuses("id\n1\n", "--replace", "replacing a table that has foreign keys");
}

#[test]
fn every_kind_of_index_gets_the_rows() {
    let mut bench = Bench::new(
        "CREATE TABLE t (id INT PRIMARY KEY, n INT, words TEXT, tags JSON, UNIQUE ((id + n)), KEY by_n (n DESC) ASYNC, \
         FULLTEXT (words), KEY by_tag ((CAST(tags AS UNSIGNED ARRAY))))",
    );
    let line = |id| format!("{id},{},word{},\"[{}, 99]\"", id % 10 * 100_000, id % 7, id % 5);
    bench.import_text(csv("id,n,words,tags", (1..=7000).rev(), line), "").succeeds();
    let counts = |bench: &mut Bench| {
        [
            "FORCE INDEX (by_n) WHERE n = 0",
            "WHERE MATCH (words) AGAINST ('word3')",
            "WHERE 1 MEMBER OF (tags)",
        ]
        .map(|filter| bench.sql.row(&format!("SELECT COUNT(*) FROM t {filter}")))
    };
    assert_eq!(counts(&mut bench), ["700", "1000", "1400"]);
    let behind = "SELECT 1 FROM information_schema.log_fed_indexes WHERE state <> 'following' OR lag_milliseconds > 0";
    eventually("the indexes catch up", || bench.sql.rows(behind).is_empty());
    assert_eq!(counts(&mut bench), ["700", "1000", "1400"]);
    bench.require_sound();
}

#[test]
fn a_replacement_is_whole_and_can_be_undone() {
    let mut bench = Bench::new(PEOPLE);
    let (before, definition) = (bench.rows(), bench.column_types());
    bench.refuses("id,email\n1,x\n2,X\n", "--replace", "Duplicate entry 'X'");
    bench.refuses("id,email\n", "--replace", "there is no row to load");
    let said = bench.import_text("id,email\n2,a\n3,c\n", "--replace").succeeds();
    assert_eq!(bench.rows(), ["2|a|5|10|new", "3|c|5|10|new"]);
    assert_eq!(
        (bench.column_types(), bench.sql.rows("SHOW TABLES")),
        (definition, vec!["t".to_owned()])
    );
    assert_eq!(bench.sql.error("INSERT INTO t (n) VALUES (100)"), 3819);
    bench.require_sound();
    let undo = said.lines().find_map(|line| line.strip_prefix("To take it back: ")).unwrap();
    bench.sql.run(undo);
    assert_eq!(bench.rows(), before);
}

#[test]
fn a_dropped_column_returns_with_its_values_after_an_update() {
    let mut bench = Bench::new(&format!("{PEOPLE}; ALTER TABLE t DROP note"));
    bench.import_text("id,n\n1,11\n3,33\n", "--on-duplicate update").succeeds();
    bench.sql.run("UNDO SCHEMA CHANGE @@sinter_last_schema_change");
    assert_eq!(bench.rows(), ["1|a|11|22|old", "2|b|2|4|old", "3|NULL|33|66|new"]);
}

#[test]
fn of_objects_that_share_a_line_only_the_bad_are_rejected() {
    let mut bench = Bench::new("CREATE TABLE t (id INT PRIMARY KEY, n INT)");
    let text = r#"[{"id":1,"n":1},{"id":"x","n":2},{"id":3,"n":3},{"id":1,"n":4}]"#;
    bench.refuses(text, "", "object 2: column 'id'");
    assert_eq!(bench.load(text, "--rejects out --on-duplicate skip"), ["1|1", "3|3"]);
    let rejected = bench.read("out");
    assert!(rejected.lines().count() == 1 && rejected.contains(r#""object": 2"#), "{rejected}");
}
