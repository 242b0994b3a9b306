//! CSV and JSON Lines as people save them.

use super::Bench;
use crate::support::{Finish, Sql};

const ORDERS: &str =
    "CREATE TABLE t (id INT PRIMARY KEY, full_name VARCHAR(20), fare DECIMAL(8,2), day DATE)";
const CLEAN: &str =
    "id,full_name,fare,day\n1,\"Zoë, \"\"Z\"\"\",1234.50,2026-03-04\n2,Bo,-7.10,2026-03-25\n";
const ROWS: [&str; 2] = ["1|Zoë, \"Z\"|1234.50|2026-03-04", "2|Bo|-7.10|2026-03-25"];

#[test]
fn a_file_as_it_is_really_saved_loads_like_a_clean_one() {
    let mut bench = Bench::new(ORDERS);
    let with =
        |delimiter: &str| CLEAN.replace(',', delimiter).replace(&format!("Zoë{delimiter}"), "Zoë,");
    let dated = |first: &str, second: &str| {
        CLEAN.replace("2026-03-04", first).replace("2026-03-25", second)
    };
    let texts = [
        CLEAN.to_owned(),
        CLEAN.trim_end().to_owned(),
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n,,,\n"),
        CLEAN.replace('\n', ",,\n"),
        CLEAN.replace("id,full_name,fare", " ID ,Full Name,FARE"),
        CLEAN.replace("\n2,", "\nid,full_name,fare,day\n2,"),
        format!("Orders, first quarter\nas of 2026-04-01,,,\n\n{CLEAN}"),
        with("\t"),
        with("|"),
        format!("sep=;\n{}", with(";").replace("1234.50", "1.234,50").replace("7.10", "7,1")),
        CLEAN.replace("1234.50", "\"$1,234.50\"").replace("-7.10", "(7.10)"),
        dated("04/03/2026", "25/03/2026"),
        dated("3/4/2026", "3/25/2026"),
        dated("4.3.2026", "25.3.2026"),
        dated("4 Mar 2026", "\"Wednesday, March 25th, 2026\""),
        dated("2026/03/04 00:00", "20260325"),
    ];
    for text in texts {
        assert_eq!(bench.load(&text, ""), ROWS, "{text}");
    }
    let utf_16: Vec<_> =
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(bench.load(utf_16, ""), ROWS);
    assert_eq!(
        bench.load(CLEAN.split_once('\n').unwrap().1, "--fields id,full_name,fare,day"),
        ROWS
    );
}

#[test]
fn json_may_be_in_lines_or_an_array() {
    let mut bench = Bench::new(ORDERS);
    let first = r#"{"id": 1, "Full Name": "Zo\u00eb, \"Z\"", "fare": 1234.5, "day": "2026-03-04"}"#;
    let second = r#"{"day": "25 March 2026", "fare": "-7.10", "id": 2.0, "full_name": "Bo"}"#;
    let texts = [
        format!("{first}\n{second}"),
        format!("\u{feff}\r\n{first}\r\n\r\n{second}\r\n"),
        format!("[{first},{second}]"),
        format!("[\n{first},\n{second}\n]\n").replace(", \"f", ",\n  \"f"),
    ];
    for text in texts {
        assert_eq!(bench.load(&text, ""), ROWS, "{text}");
    }
    bench.refuses(
        "{\"id\": 5}\n{\"id\": 6,\n{\"id\": 7}",
        "",
        "input: line 2: this is no JSON object",
    );
    bench.refuses(r#"{"id": 5, "ID": 6}"#, "", "two fields have its name");
}

#[test]
fn what_is_ambiguous_names_the_flag_that_settles_it() {
    let mut bench = Bench::new(ORDERS);
    let dated = "id,day\n1,03/04/2026\n";
    bench.refuses(
        dated,
        "",
        "line 2: column 'day': '03/04/2026' may be more than one date. Give --date-order",
    );
    bench.refuses(dated, "--rejects out", "--date-order");
    assert_eq!(bench.load(dated, "--date-order dmy"), ["1|NULL|NULL|2026-04-03"]);
    assert_eq!(bench.load(dated, "--date-order mdy"), ["1|NULL|NULL|2026-03-04"]);
    bench.refuses("id,day\n2,25/04/2026\n3,04/25/2026\n4,03/04/2026\n", "", "line 4");
    bench.refuses("id,day\n2,25/04/2026\n", "--date-order mdy", "'25/04/2026' is not a date");

    for text in ["id,fare\n5,\"1,230\"\n", "id;fare\n5;1.230\n"] {
        bench.refuses(text, "", "may have decimals or thousands. Give --decimal-mark");
    }
    assert_eq!(bench.load("id;fare\n1;1.230\n", "--decimal-mark point"), ["1|NULL|1.23|NULL"]);
    assert_eq!(bench.load("id;fare\n1;1.230\n", "--decimal-mark comma"), ["1|NULL|1230.00|NULL"]);

    let latin = b"id,full_name\n1,a\n2,Zo\xeb\n";
    bench.sql.run("TRUNCATE t");
    bench.refuses(latin, "", "line 3: the text is not UTF-8. Name its encoding, as in --encoding");
    assert_eq!(bench.load(latin, "--encoding windows-1252")[1], "2|Zoë|NULL|NULL");
}

#[test]
fn a_late_value_settles_how_the_first_are_read() {
    let mut bench = Bench::new(ORDERS);
    let line = |id| format!("{id}\t{}", if id < 40_000 { "1.234" } else { "1.234,5" });
    bench.import_text(super::csv("id\tfare", 1..=40_000, line), "").succeeds();
    assert_eq!(
        bench.sql.row("SELECT COUNT(*), MIN(fare), MAX(fare) FROM t"),
        "40000|1234.00|1234.50"
    );
}

#[test]
fn a_bad_value_is_named_and_nothing_is_loaded() {
    let mut bench = Bench::new(ORDERS);
    let cases = [
        ("x,a,1,", "line 5: column 'id': 'x' is not a number"),
        ("2.5,a,1,", "column 'id': '2.5' is not a whole number"),
        ("1.23457E+08,a,1,", "has an exponent"),
        ("3000000000,a,1,", "column 'id': '3000000000' does not fit in int"),
        (",a,1,", "column 'id': there is no value"),
        (
            "2,a name that is far too long,1,",
            "column 'full_name': the value is too long for varchar(20)",
        ),
        ("2,a,1,2026-02-30", "column 'day': '2026-02-30' is not a date"),
        ("2,a,1,1772600000", "FROM_UNIXTIME"),
        ("2,a,1,2026-03-04 05:06", "has a time of day"),
        ("2,a,1", "line 5: 4 fields are expected, and the row has 3"),
        ("2,a,1,,more", "the row has 5"),
        ("2,\"a\" b,1,", "line 5: a quote is not closed, or text follows it"),
        ("2,\"a,1,\n3,b,1,", "line 5: a quote is not closed"),
    ];
    for (line, expected) in cases {
        bench.refuses(
            format!("id,full_name,fare,day\r\n\r\n1,\"a\r\nb\",1,\r\n{line}\r\n"),
            "",
            expected,
        );
    }
    bench.refuses(b"PK\x03\x04\x14\x00\x06\x00", "", "Save a spreadsheet as CSV");
    let said = bench.import_text("id,fare\n1,0.125\n", "").succeeds();
    assert!(said.contains("rounded to fit the column 'fare': 1."), "{said}");
    assert!(said.contains("no field for these columns: full_name, day"), "{said}");
}

#[test]
fn rejects_are_kept_and_can_be_mended_and_imported() {
    let mut bench = Bench::new(ORDERS);
    bench.sql.run("INSERT INTO t (id) VALUES (4)");
    let text = "id,full_name,fare,day\n1,a,1,\n2,\"b\"\"\",oops,\n3,c\n4,d,\\N,\n5,e,5,\n";
    let said = bench.import_text(text, "--rejects out").succeeds();
    assert!(said.contains("Rows: 5 read, 2 inserted, 3 refused."), "{said}");
    let kept = bench.read("out");
    let expected = [
        r#"{"id": "2", "full_name": "b\"", "fare": "oops", "day": "", "_rejected": {"file": "input", "line": 3, "reason": "column 'fare': 'oops' is not a number"}}"#,
        r#"{"_rejected": {"file": "input", "line": 4, "reason": "4 fields are expected, and the row has 2", "text": "3,c"}}"#,
        r#"{"id": "4", "full_name": "d", "fare": null, "day": "", "_rejected": {"file": "input", "line": 5, "reason": "Duplicate entry '4' for key 't.PRIMARY'"}}"#,
    ];
    assert_eq!(Vec::from_iter(kept.lines()), expected);
    bench.import("out --rejects out").fails_with("out is being imported");
    bench.import_text(kept.replace("oops", "2"), "--on-duplicate update --rejects out").succeeds();
    assert_eq!(
        bench.rows(),
        ["1|a|1.00|NULL", "2|b\"|2.00|NULL", "4|d|NULL|NULL", "5|e|5.00|NULL"]
    );
    assert!(bench.read("out").contains("rejected as a whole"));
}

#[test]
fn each_type_takes_its_usual_spellings() {
    let mut bench = Bench::new(
        "CREATE TABLE t (id INT, flag BOOL, bits BIT(4), kind ENUM('a', '1'), tags SET('x', 'y'), at TIME(1), \
         year YEAR, seen TIMESTAMP(3) NULL, doc JSON, data VARBINARY(9), ratio FLOAT, note TEXT); \
         SET time_zone = '+00:00'",
    );
    let text = "id,flag,bits,kind,tags,at,year,seen,doc,data,ratio,note\n\
        1,Yes,5,1,\"y,x\",2:05:06.5 PM,2026,2026-03-04T05:06:07.250+02:00,\"{\"\"a\"\": [1]}\",é,1e-3,NULL\n\
        2,false,N/A,A,,100:00:00,NULL,,,\\N,,-\n";
    bench.import_text(text, "--null -").succeeds();
    let rows = bench.sql.rows("SELECT id, flag, bits + 0, kind, tags, at, year, seen, doc, HEX(data), ratio, note FROM t ORDER BY id");
    assert_eq!(
        rows,
        [
            "1|1|5|1|x,y|14:05:06.5|2026|2026-03-04 03:06:07.250|{\"a\": [1]}|C3A9|0.001|NULL",
            "2|0|NULL|a||100:00:00.0|NULL|NULL|NULL|NULL|NULL|NULL",
        ]
    );
    bench.import_text("id,kind\n3,2\n", "").fails_with("'2' is none of the column's members");
    bench.import_text("id,at\n3,1030\n", "").fails_with("'1030' is not a time");
    bench.import_text("id,doc\n3,{a}\n", "").fails_with("'{a}' is not JSON");
}

#[test]
fn rows_that_only_look_like_padding_are_kept() {
    let mut bench = Bench::new("CREATE TABLE t (word TEXT, other TEXT)");
    assert_eq!(bench.load("word\na\nword\n", ""), ["a|NULL", "word|NULL"]);
    assert_eq!(bench.load("\x01\na\x01b\n", ""), ["|", "a|b"]);
}
