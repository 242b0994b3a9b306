//! Checks the SQL scripts in `tests/cases`, whose outcomes were recorded from MySQL.
//!
//! A statement ends with `;` at the end of a line. Its outcome follows in lines that start with
//! `-- > `: rows (`| 1 | text | NULL |`), `no rows`, `ok`, `ok affected=N [insert_id=N]` or
//! `error N`. In a row, `\xNN` is a byte that is unprintable, a `|`, a backslash, a space at either
//! end of the value, or the first letter of the text "NULL". The order of rows counts only under an
//! ORDER BY outside all parentheses. Each file gets a new server, connection and database.
//!
//! Where a cluster is documented to differ, its outcome follows in lines that start with
//! `-- cluster > `. Those are written by hand.
//!
//! `SINTER_CASES=word` checks only the files with that in their name. To add a case, write the
//! statements and let `scripts/record` fill in the outcomes.

use std::fmt::Write;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::{env, fs, process};

use crate::support::raw::{Client, Handshake, Reply};
use crate::support::{Server, is_on_cluster};

const MARK: &str = "-- > ";
const CLUSTER_MARK: &str = "-- cluster > ";
const CONNECTION_LOST: &str = "connection lost";

#[test]
fn match_mysql() {
    let filter = env::var("SINTER_CASES").unwrap_or_default();
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let mut paths: Vec<_> =
        directory.read_dir().unwrap().map(|file| file.unwrap().path()).collect();
    paths.retain(|path| {
        let name = path.file_name().unwrap().to_string_lossy();
        name.ends_with(".sql") && name.contains(&filter)
    });
    paths.sort();
    assert!(!paths.is_empty(), "no case file has {filter:?} in its name");
    let failures: usize = paths.iter().map(|path| check(path)).sum();
    assert!(failures == 0, "{failures} statements differ from MySQL");
}

#[test]
#[ignore = "scripts/record runs it, to rewrite files from a real MySQL"]
fn record() {
    let port = env::var("RECORD_PORT").unwrap().parse().expect("a port number");
    for path in env::var("RECORD_FILES").unwrap().lines() {
        let script = Script::read(Path::new(path));
        let mut text = String::new();
        for (case, outcome) in
            script.cases.iter().zip(script.run((Ipv4Addr::LOCALHOST, port).into()))
        {
            assert!(outcome != [CONNECTION_LOST], "{path}:{}: {CONNECTION_LOST}", case.line);
            text += &case.source;
            outcome.iter().for_each(|line| writeln!(text, "{MARK}{line}").unwrap());
        }
        fs::write(path, text + &script.tail).unwrap();
        println!("{path}: {} statements recorded", script.cases.len());
    }
}

/// Prints the statements that differ, and returns their number.
fn check(path: &Path) -> usize {
    let script = Script::read(path);
    let server = Server::start();
    let mut failures = 0;
    for (case, got) in script.cases.iter().zip(script.run(server.address)) {
        let differs = is_on_cluster() && !case.on_cluster.is_empty();
        let expected =
            case.in_order(if differs { &case.on_cluster } else { &case.expected }.clone());
        if got != expected {
            failures += 1;
            let sql = case.sql.split_whitespace().collect::<Vec<_>>().join(" ");
            println!("{}:{}: {sql:.300}", path.display(), case.line);
            println!("  want: {:.600}\n  got:  {:.600}", expected.join("  "), got.join("  "));
            if got == [CONNECTION_LOST] {
                break;
            }
        }
    }
    failures
}

struct Script {
    cases: Vec<Case>,
    /// The comments after the last statement.
    tail: String,
}

#[derive(Default)]
struct Case {
    line: usize,
    sql: String,
    /// The statement with the comments above it.
    source: String,
    expected: Vec<String>,
    on_cluster: Vec<String>,
}

impl Script {
    fn read(path: &Path) -> Self {
        let mut cases: Vec<Case> = Vec::new();
        let mut case = Case::default();
        for (number, line) in (1..).zip(fs::read_to_string(path).unwrap().trim_end().split('\n')) {
            if let Some(outcome) = line.strip_prefix(MARK) {
                let Some(previous) = cases.last_mut().filter(|_| case.source.is_empty()) else {
                    panic!("{}:{number}: the outcome follows no statement", path.display());
                };
                previous.expected.push(outcome.trim_end().to_owned());
                continue;
            }
            if let (Some(outcome), Some(previous)) =
                (line.strip_prefix(CLUSTER_MARK), cases.last_mut())
            {
                previous.on_cluster.push(outcome.trim_end().to_owned());
            }
            writeln!(case.source, "{line}").unwrap();
            if line.trim().is_empty() || line.trim_start().starts_with("--") {
                continue;
            }
            if case.sql.is_empty() {
                case.line = number;
            }
            if let Some(last_line) = line.trim_end().strip_suffix(';') {
                case.sql += last_line;
                cases.push(std::mem::take(&mut case));
            } else {
                writeln!(case.sql, "{line}").unwrap();
            }
        }
        assert!(case.sql.is_empty() && !cases.is_empty(), "{}: a `;` is missing", path.display());
        Self { cases, tail: case.source }
    }

    fn run(&self, address: SocketAddr) -> Vec<Vec<String>> {
        let database = format!("sqlcase_{:012}", process::id());
        let mut client = Client::log_in(address, &Handshake::default());
        // Spelled out, because some builds of MySQL default to utf8mb3.
        client.ok(&format!("CREATE DATABASE {database} COLLATE utf8mb4_0900_ai_ci"));
        client.ok(&format!("USE {database}"));
        let outcomes = self.cases.iter().map(|case| case.outcome(&mut client)).collect();
        client.query(&format!("DROP DATABASE {database}"));
        outcomes
    }
}

impl Case {
    fn outcome(&self, client: &mut Client) -> Vec<String> {
        let line = match client.query(&self.sql) {
            Reply::Rows(result) if result.rows.is_empty() => "no rows".to_owned(),
            Reply::Rows(result) => {
                return self.in_order(result.rows.iter().map(|row| row_line(row)).collect());
            }
            Reply::Ok(_) if !self.changes_rows() => "ok".to_owned(),
            Reply::Ok(ok) if ok.insert_id == 0 => format!("ok affected={}", ok.affected_rows),
            Reply::Ok(ok) => format!("ok affected={} insert_id={}", ok.affected_rows, ok.insert_id),
            Reply::Error(code) => format!("error {code}"),
            Reply::Closed => CONNECTION_LOST.to_owned(),
        };
        vec![line]
    }

    fn changes_rows(&self) -> bool {
        let verb = words(self.sql.trim_start()).next().unwrap_or_default().to_uppercase();
        matches!(verb.as_str(), "INSERT" | "REPLACE" | "UPDATE" | "DELETE")
    }

    fn in_order(&self, mut lines: Vec<String>) -> Vec<String> {
        let outer = outside_quotes_and_parentheses(&self.sql).to_uppercase();
        let words: Vec<_> = words(&outer).filter(|word| !word.is_empty()).collect();
        if !words.windows(2).any(|pair| pair == ["ORDER", "BY"]) {
            lines.sort();
        }
        lines
    }
}

fn words(sql: &str) -> impl Iterator<Item = &str> {
    sql.split(|character: char| !character.is_alphanumeric() && character != '_')
}

fn outside_quotes_and_parentheses(sql: &str) -> String {
    let (mut outer, mut depth, mut quote) = (String::new(), 0, None);
    let mut characters = sql.chars();
    while let Some(character) = characters.next() {
        match (quote, character) {
            (Some('\'' | '"'), '\\') => drop(characters.next()),
            (Some(open), _) => quote = quote.filter(|_| character != open),
            (None, '\'' | '"' | '`') => quote = Some(character),
            (None, '(') => depth += 1,
            (None, ')') => depth -= 1,
            (None, _) => {}
        }
        outer.push(if quote.is_none() && depth == 0 { character } else { ' ' });
    }
    outer
}

fn row_line(row: &[Option<Vec<u8>>]) -> String {
    let cells = row.iter().map(|value| value.as_deref().map_or("NULL".to_owned(), cell));
    format!("| {} |", cells.collect::<Vec<_>>().join(" | "))
}

fn cell(value: &[u8]) -> String {
    let escape =
        |bytes: &[u8]| bytes.iter().map(|byte| format!("\\x{byte:02x}")).collect::<String>();
    let mut text = String::new();
    for chunk in value.utf8_chunks() {
        for character in chunk.valid().chars() {
            if character.is_control() || matches!(character, '|' | '\\') {
                text += &escape(character.to_string().as_bytes());
            } else {
                text.push(character);
            }
        }
        text += &escape(chunk.invalid());
    }
    if text.starts_with(' ') || text == "NULL" {
        text.replace_range(..1, &escape(&value[..1]));
    }
    match text.strip_suffix(' ') {
        Some(rest) => rest.to_owned() + &escape(b" "),
        None => text,
    }
}
