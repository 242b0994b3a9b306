//! LOAD DATA LOCAL INFILE.

use std::io::Write;

use mysql::{Conn, LocalInfileHandler};

use crate::support::{Server, Sql};

const CSV: &str = r#"INTO TABLE t FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY '"'"#;

fn session(server: &Server) -> Conn {
    let mut session = server.connect();
    session.run("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, word VARCHAR(20))");
    session
}

/// The statement that loads `file`, which the client will send in parts of `part_bytes`.
fn offer(session: &mut Conn, file: &[u8], part_bytes: usize, clauses: &str) -> String {
    let file = file.to_vec();
    session.set_local_infile_handler(Some(LocalInfileHandler::new(move |_, out| {
        file.chunks(part_bytes).try_for_each(|part| out.write_all(part).and_then(|()| out.flush()))
    })));
    format!("LOAD DATA LOCAL INFILE 'file' {clauses}")
}

#[test]
fn formats_give_their_rows_however_the_file_is_cut() {
    let header = format!("{CSV} IGNORE 1 LINES");
    let doubled = format!("{CSV} ESCAPED BY '\"'");
    let cases: &[(&[u8], &str, &[&str])] = &[
        (b"", "INTO TABLE t", &[]),
        (b"1\ta\\tb\\\\\n2\t\\N\n3\t\\N.", "INTO TABLE t", &["1|'a\tb\\\\'", "2|NULL", "3|'N.'"]),
        (b"1,\"a,\n\"\"b\"\n2,NULL\n3,\"NULL\"", CSV, &["1|'a,\n\"b'", "2|NULL", "3|'NULL'"]),
        (b"1,\"a\"\"\\\"\n2,b\"c\n", &doubled, &["1|'a\"\\\\'", "2|'b\"c'"]),
        (b"\xEF\xBB\xBF7,\xC3\xA9\r\n8,\"b\"\r\n", CSV, &["7|'é'", "8|'b'"]),
        (b"id,word\r\n1,a\r\n2,b", &header, &["1|'a'", "2|'b'"]),
        (b"1,a\n2,b\r\n", CSV, &["1|'a'", "2|'b\r'"]),
        (b"1,a\n\n2,b\n\n", CSV, &["1|'a'", "2|'b'"]),
        (b"1\t\xE9\n", "INTO TABLE t CHARACTER SET latin1", &["1|'é'"]),
        (
            b"x>1::a;;skipped;;>2::b:c;;",
            "INTO TABLE t FIELDS TERMINATED BY '::' LINES STARTING BY '>' TERMINATED BY ';;'",
            &["1|'a'", "2|'b:c'"],
        ),
        (
            b"a\tb\nc\td\n",
            "INTO TABLE t (word, @x) SET word = CONCAT(@x, word)",
            &["1|'ba'", "2|'dc'"],
        ),
        (b"1\ta\n1\tb\n2\n3\tc\td\n", "INTO TABLE t", &["1|'a'", "2|''", "3|'c'"]),
        (b"1\ta\n1\tb\n", "REPLACE INTO TABLE t", &["1|'b'"]),
    ];
    let server = Server::start();
    let mut session = session(&server);
    for ((file, clauses, rows), part_bytes) in
        cases.iter().flat_map(|case| [(case, 1), (case, 999)])
    {
        session.run("TRUNCATE t");
        let load = offer(&mut session, file, part_bytes, clauses);
        session.run(&load);
        assert_eq!(session.rows("SELECT id, QUOTE(word) FROM t"), *rows, "{}", file.escape_ascii());
    }
}

#[test]
fn a_refused_file_leaves_no_rows_and_a_usable_connection() {
    let long = [&b"1\ta\n2\n"[..], &b"3\tc\n".repeat(50_000)].concat();
    let cases: &[(&[u8], &str, u16)] = &[
        (&long, "REPLACE INTO TABLE t", 1261),
        (b"1\ta\n2\t\xE9\n", "INTO TABLE t", 1300),
        (b"\xFF\xFE1\0\t\0a\0", "INTO TABLE t", 1300),
        (b"1\ta\r2\tb\r", "INTO TABLE t", 1083),
        (b"id\n1\ta\n", "INTO TABLE t LINES TERMINATED BY '\\r\\n' IGNORE 1 LINES", 1083),
        (b"1,a\n2,\"b\n3,c\n", CSV, 1083),
        (b"1", "INTO TABLE t (absent)", 1054),
    ];
    let server = Server::start();
    let mut session = session(&server);
    for (file, clauses, code) in cases {
        let load = offer(&mut session, file, 4096, clauses);
        assert_eq!(session.error(&load), *code, "{clauses}");
        assert_eq!(session.row("SELECT COUNT(*) FROM t"), "0");
    }
    assert_eq!(session.error("LOAD DATA INFILE 'file' INTO TABLE t"), 1290);
}

#[test]
fn fields_become_properties() {
    let server = Server::start();
    let mut session = server.connect();
    session.run("CREATE TABLE t (id INT PRIMARY KEY, body JSON) PROPERTIES = body");
    let clauses = "INTO TABLE t (id, word, @n) SET n = CAST(@n AS SIGNED), twice = n * 2";
    let load = offer(&mut session, b"1\t7\t7\n2\t\\N\t\\N\n", 64, clauses);
    assert_eq!(session.run(&load), 2);
    let bodies = [r#"{"n": 7, "word": "7", "twice": 14}"#, "{}"];
    assert_eq!(session.rows("SELECT body FROM t ORDER BY id"), bodies);
}
