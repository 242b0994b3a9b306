//! Which field goes where: `--map`, `--ignore`, properties, `--create` and `--dry-run`.

use super::Bench;
use crate::support::{Finish, Sql};

#[test]
fn several_fields_can_form_one_column() {
    let mut bench =
        Bench::new("CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(20), born DATE NOT NULL)");
    let text = "id,First Name,last,y,m,junk\n1,Ann,O'Lee,1990,2,x\n";
    let maps =
        ["--map", "name=CONCAT(first_name, ' ', last)", "--map", "born=CONCAT(y, '-', m, '-01')"];
    bench.import_text(text, "--ignore junk").args(maps).succeeds();
    assert_eq!(bench.rows(), ["1|Ann O'Lee|1990-02-01"]);

    bench.refuses("id,nmae,born\n2,a,2000-01-01\n", "", "t has no column for the field 'nmae'");
    bench.refuses("id,name\n2,a\n", "", "no field gives the column 'born'");
    bench.refuses(
        "id,born\n2,2000-01-01\n",
        "--map name=missing",
        "reads the field 'missing', and there is none",
    );
    bench.refuses(
        r#"{"id": 2, "born": "2000-01-01"}"#,
        "--map name=missing",
        "reads the field 'missing'",
    );
    bench.refuses(
        "id,born\n2,2000-01-01\n",
        "--map other=id",
        "--map gives 'other', which is no column",
    );
    bench.refuses("id,born\n2,2000-01-01\n", "--map name=USER()", "what needs a session");
    bench.refuses(
        "id,born\nx,2000-01-01\n",
        "--map id=id+1",
        "line 2: column 'id': Truncated incorrect",
    );
    let said = bench.import_text("id,name,born,more\n2,b,2000-01-01,x\n", "").succeeds();
    assert!(said.contains("the field 'more' has no column, and is left out"), "{said}");
}

#[test]
fn extra_fields_become_properties() {
    let mut bench = Bench::new(
        "CREATE TABLE t (id INT PRIMARY KEY, body JSON) PROPERTIES = body; CREATE INDEX by_user ON t (user)",
    );
    bench.import_text("id,user,zip,note\n1,7,01234,a\n2,8,12345,\n", "").succeeds();
    let nested = r#"{"id": 3, "user": 7, "tags": ["x", {"y": 1.5}], "big": 12345678901234567890.5, "ok": true}"#;
    bench.import_text(nested, "").succeeds();
    bench.import_text(r#"{"id": 1, "note": null, "seen": 2}"#, "--on-duplicate update").succeeds();
    assert_eq!(
        bench.rows(),
        [
            r#"1|{"zip": "01234", "seen": 2, "user": 7}"#,
            r#"2|{"zip": "12345", "user": 8}"#,
            r#"3|{"ok": true, "big": 12345678901234567890.5, "tags": ["x", {"y": 1.5}], "user": 7}"#,
        ]
    );
    assert_eq!(bench.sql.rows("SELECT id FROM t FORCE INDEX (by_user) WHERE user = 7"), ["1", "3"]);
    bench.require_sound();
}

#[test]
fn a_created_table_loses_nothing() {
    let mut bench = Bench::new("");
    let text = "id,zip,huge,longer,price,phone,day,at,ok,exact time,a`b\n\
        1,01234,18446744073709551615,123456789012345678901234567890,0.1,+4712345678,2026-03-04,2026-03-04T05:06:07.250Z,true,2026-03-04 05:06:07+02:00,1e5\n\
        2,12345,1,-1,12345678901234567.25,4712345678,,2026-03-05,FALSE,,12e3\n";
    bench.import_text(text, "--create --key id").succeeds();
    assert_eq!(
        bench.column_types(),
        [
            "id|bigint",
            "zip|varchar(255)",
            "huge|bigint unsigned",
            "longer|decimal(30,0)",
            "price|decimal(19,2)",
            "phone|varchar(255)",
            "day|date",
            "at|datetime(3)",
            "ok|tinyint(1)",
            "exact time|varchar(255)",
            "a`b|varchar(255)",
        ]
    );
    let rows = bench
        .sql
        .rows("SELECT id, zip, huge, longer, price, phone, day, ok, `a``b` FROM t ORDER BY id");
    assert_eq!(
        rows,
        [
            "1|01234|18446744073709551615|123456789012345678901234567890|0.10|+4712345678|2026-03-04|1|1e5",
            "2|12345|1|-1|12345678901234567.25|4712345678|NULL|0|12e3",
        ]
    );
    assert_eq!(bench.sql.error("INSERT INTO t (id) VALUES (1)"), 1062);

    bench.sql.run("DROP TABLE t");
    let long = "é".repeat(300);
    let text = format!(
        "{{\"n\": \"7\", \"mixed\": 1, \"doc\": {{}}}}\n{{\"n\": \"8\", \"mixed\": \"1\", \"long\": \"{long}\"}}"
    );
    bench.import_text(text, "--create").succeeds();
    assert_eq!(bench.column_types(), ["n|varchar(255)", "mixed|json", "doc|json", "long|text"]);
    assert_eq!(bench.rows(), ["7|1|{}|NULL".to_owned(), format!("8|\"1\"|NULL|{long}")]);
}

#[test]
fn no_table_is_created_for_rows_that_cannot_be_loaded() {
    let mut bench = Bench::new("");
    bench.import_text("a\n1\n", "").fails_with("there is no table test.t. With --create");
    bench.import_text("a,day\n1,03/04/2026\n", "--create").fails_with("--date-order");
    bench.import_text("a,b\n1,2\n3\n", "--create").fails_with("line 3");
    bench.import_text("1,Ann\n2,Bo\n", "--create").fails_with("may be no header");
    assert_eq!(bench.sql.rows("SHOW TABLES"), [""; 0]);
    bench.import_text("Report\na;b\n1;2\n", "--create --into fresh.t").succeeds();
    assert_eq!(bench.sql.row("SELECT a, b FROM fresh.t"), "1|2");
}

#[test]
fn a_dry_run_shows_the_mapping_and_changes_nothing() {
    let mut bench = Bench::new("CREATE TABLE t (id SERIAL, city VARCHAR(9), cents INT)");
    let shown = bench
        .import_text("City,fare\nOslo,2\n\x1b[2J,3\n", "--dry-run --map cents=fare*100")
        .succeeds();
    let expected = "Column  Type             From\n\
        id      bigint unsigned  (default)\n\
        city    varchar(9)       field 'City'\n\
        cents   int              fare*100\n\n\
        city       cents\n\
        Oslo       200\n\
        \\u{1b}[2J  300\n";
    assert_eq!(shown, expected);
    let shown = bench.import("input --dry-run --create --into test.new").succeeds();
    assert!(
        shown.starts_with("CREATE TABLE IF NOT EXISTS `test`.`new` (\n  `City` varchar(255),"),
        "{shown}"
    );
    assert_eq!((bench.rows().len(), bench.sql.rows("SHOW TABLES")), (0, vec!["t".to_owned()]));
}

#[test]
fn a_formula_tells_a_truth_from_a_number() {
    let mut bench = Bench::new("CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(9))");
    let text = "{\"id\": 1, \"x\": true}\n{\"id\": 2, \"x\": 5}\n";
    assert_eq!(bench.load(text, "--map v=x"), ["1|true", "2|5"]);
}
