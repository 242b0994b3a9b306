//! An index never changes an answer.
//!
//! Two tables get the same rows and the same statements. One has random keys, the other has none.

use mysql::Conn;
use mysql::prelude::Queryable;
use rand::prelude::*;

use crate::support::{Server, Sql};

const SEEDS: u64 = 24;
const STATEMENTS_PER_SEED: usize = 250;

/// Literals between bars. Each column stores the nearest value, and is compared with the literal.
const NUMBERS: &str = "0|1|-1|2|3|127|128|-129|255|256|2.5|-0.6|9.994|9.99|1e0|2.5e0|1e30|-0e0|'3'|'2.5'|' 1'|\
    4294967295|9007199254740992|9007199254740993|9007199254740993e0|9223372036854775807|\
    9223372036854775808|18446744073709551615|-9223372036854775808|1999|99|0.1";
const TEXTS: &str = "''|' '|'a'|'A'|'a '|'a\\t'|'a b'|'ab'|'abc'|'abd'|'á'|'a\u{301}b'|'ß'|'ss'|'st'|'ßa'|'s'|\
    'æ'|'ae'|'Z'|'z%'|'_'|'1'|'01'|'10'|'ключ'|'😀'|'a\\0'|'\u{200b}ab'|1";
const MOMENTS: &str = "'2024-02-29'|'2024-02-29 00:00:00'|'2024-02-29 08:00:00'|'2024-02-29 08:00:00.4'|\
    '2024-02-29 23:59:59.6'|'2024-03-01'|'1970-01-02'|'1965-07-04'|'9999-12-31'|20240229|DATE '2024-03-01'";
const DURATIONS: &str =
    "'00:00:00'|'-00:00:01'|'09:05:00'|'09:05:00.25'|'100:00:00'|'-838:59:59'|90500";
const MEMBERS: &str = "'low'|'HIGH'|'mid'|''|'none'|'low,mid'|1|2|0";
const PATTERNS: &str = "'a%'|'A_'|'ab%'|'s%'|'ß%'|'%b'|'a'|'a %'|'z\\%%'|'\\_%'|''|'%'|'ключ%'";

const TYPES: &[(&str, &str)] = &[
    ("TINYINT", NUMBERS),
    ("INT UNSIGNED", NUMBERS),
    ("BIGINT", NUMBERS),
    ("BIGINT UNSIGNED", NUMBERS),
    ("DECIMAL(6,2)", NUMBERS),
    ("DECIMAL(40,10)", NUMBERS),
    ("DOUBLE", NUMBERS),
    ("FLOAT", NUMBERS),
    ("YEAR", NUMBERS),
    ("BIT(9)", NUMBERS),
    ("VARCHAR(5)", TEXTS),
    ("CHAR(5)", TEXTS),
    ("VARCHAR(5) COLLATE utf8mb4_bin", TEXTS),
    ("VARCHAR(5) COLLATE utf8mb4_0900_bin", TEXTS),
    ("VARCHAR(5) COLLATE utf8mb4_general_ci", TEXTS),
    ("VARCHAR(5) COLLATE utf8mb4_unicode_ci", TEXTS),
    ("VARBINARY(5)", TEXTS),
    ("BINARY(5)", TEXTS),
    ("DATE", MOMENTS),
    ("DATETIME", MOMENTS),
    ("DATETIME(3)", MOMENTS),
    ("TIMESTAMP(1)", MOMENTS),
    ("TIME(1)", DURATIONS),
    ("ENUM('low','mid','high')", MEMBERS),
    ("SET('low','mid','high')", MEMBERS),
];

const COLUMNS: usize = 4;

struct Generator {
    random: StdRng,
    columns: [(&'static str, &'static str); COLUMNS],
}

impl Generator {
    fn new(seed: u64) -> Self {
        let mut random = StdRng::seed_from_u64(seed);
        let columns = [(); COLUMNS].map(|()| *TYPES.choose(&mut random).unwrap());
        Self { random, columns }
    }

    fn pick(&mut self, choices: &'static str) -> &'static str {
        choices.split('|').choose(&mut self.random).unwrap()
    }

    fn column(&mut self) -> usize {
        self.random.random_range(0..COLUMNS)
    }

    fn literal(&mut self, column: usize) -> &'static str {
        if self.random.random_ratio(1, 12) { "NULL" } else { self.pick(self.columns[column].1) }
    }

    fn key(&mut self) -> String {
        let count = self.random.random_range(1..=3);
        let columns = rand::seq::index::sample(&mut self.random, COLUMNS, count);
        let parts = columns.iter().map(|column| {
            let prefix = if self.columns[column].1 == TEXTS { self.pick("||(1)|(2)") } else { "" };
            format!("c{column}{prefix} {}", self.pick("ASC|ASC|DESC"))
        });
        parts.collect::<Vec<_>>().join(", ")
    }

    fn row(&mut self, id: usize) -> String {
        let values: Vec<&str> = (0..COLUMNS).map(|column| self.literal(column)).collect();
        format!("({id}, {})", values.join(", "))
    }

    fn condition(&mut self, depth: u32) -> String {
        let (column, other) = (self.column(), self.column());
        let [a, b, c] = [column, column, other].map(|column| self.literal(column));
        let (not, operator) = (self.pick("|||NOT"), self.pick("=|=|=|<=>|<>|<|<=|>|>="));
        match self.random.random_range(0..if depth == 0 { 10 } else { 18 }) {
            0..=2 => format!("c{column} {operator} {a}"),
            3 => format!("{a} {operator} c{column}"),
            4 => format!("c{column} {not} BETWEEN {a} AND {b}"),
            5 => format!("c{column} {not} IN ({a}, {b}, {})", self.literal(column)),
            6 => format!("c{column} IS {not} NULL"),
            7 => format!("c{column} {not} LIKE {}", self.pick(PATTERNS)),
            8 => format!("(c{column}, c{other}) {operator} ({a}, {c})"),
            9 => format!("id {operator} {}", self.random.random_range(0..60)),
            _ => {
                let (left, right) = (self.condition(depth - 1), self.condition(depth - 1));
                format!("{not} ({left} {} {right})", self.pick("AND|AND|OR"))
            }
        }
    }

    /// `@t` stands for the table, with its hint. Every order is total.
    fn statement(&mut self, id: usize) -> String {
        let (condition, column, other) = (self.condition(2), self.column(), self.column());
        let (way, other_way, limit) =
            (self.pick("ASC|DESC"), self.pick("ASC|DESC"), self.pick("1|3|2, 5|99"));
        match self.random.random_range(0..14) {
            0..=2 => format!("SELECT * FROM @t WHERE {condition} ORDER BY id + 0"),
            3 | 4 => format!(
                "SELECT id, c{column} FROM @t WHERE {condition} ORDER BY c{column} {way}, id {way} LIMIT {limit}"
            ),
            5 => format!(
                "SELECT id FROM @t WHERE {condition} ORDER BY c{column} {way}, c{other} {other_way}, id {way}"
            ),
            6 => format!("SELECT id FROM @t WHERE {condition} ORDER BY id {way} LIMIT {limit}"),
            7 => format!(
                "SELECT COUNT(*), MIN(id) FROM @t WHERE {condition} GROUP BY c{column} ORDER BY c{column} {way}"
            ),
            8 => format!("SELECT COUNT(*), COUNT(DISTINCT c{column}) FROM @t WHERE {condition}"),
            9 => {
                let bound = self.literal(column);
                format!(
                    "SELECT MIN(c{column}) < {bound}, MAX(c{column}) < {bound} FROM @t WHERE {condition}"
                )
            }
            10 => format!(
                "UPDATE IGNORE @t SET c{column} = {} WHERE {condition} ORDER BY id LIMIT 4",
                self.literal(column)
            ),
            11 => format!("INSERT IGNORE INTO @n VALUES {}", self.row(id)),
            12 => format!(
                "DELETE IGNORE FROM @n WHERE {condition} ORDER BY c{column} {way}, id LIMIT 1"
            ),
            _ => self.pick("BEGIN|BEGIN|COMMIT|ROLLBACK").to_owned(),
        }
    }
}

/// The rows and the affected count, or the error's code.
fn outcome(client: &mut Conn, sql: &str) -> Result<(Vec<Vec<mysql::Value>>, u64), u16> {
    match client.query_map(sql, mysql::Row::unwrap) {
        Ok(rows) => Ok((rows, client.affected_rows())),
        failure => Err(crate::support::error_code(failure)),
    }
}

/// Returns how many statements found rows through a key.
fn compare(client: &mut Conn, seed: u64) -> usize {
    let mut generator = Generator::new(seed);
    let columns =
        generator.columns.iter().enumerate().map(|(number, (name, _))| format!("c{number} {name}"));
    let columns = columns.collect::<Vec<_>>().join(", ");
    let [first, second, third] = [(); 3].map(|()| generator.key());
    let primary_key = generator.pick("|PRIMARY KEY (id),|PRIMARY KEY (id DESC),");
    let keys = format!("{primary_key} KEY k0 ({first}), UNIQUE KEY k1 ({second}, id)");
    client.run("DROP TABLE IF EXISTS plain, keyed");
    client.run(&format!("CREATE TABLE plain (id INT NOT NULL, {columns})"));
    client.run(&format!("CREATE TABLE keyed (id INT NOT NULL, {columns}, {keys})"));
    let rows = (0..60).map(|id| generator.row(id)).collect::<Vec<_>>().join(", ");
    client.run(&format!("INSERT IGNORE INTO plain VALUES {rows}"));
    client.run(&format!("INSERT IGNORE INTO keyed VALUES {rows}"));
    client.run(&format!("CREATE INDEX k2 ON keyed ({third})"));

    let mut served = 0;
    for id in 100..100 + STATEMENTS_PER_SEED {
        let sql = generator.statement(id);
        let hinted = generator
            .pick("keyed|keyed FORCE INDEX (k0)|keyed FORCE INDEX (k1)|keyed FORCE INDEX (k2)");
        let keyed = sql.replace("@t", hinted).replace("@n", "keyed");
        let expected = outcome(client, &sql.replace("@t", "plain").replace("@n", "plain"));
        assert_eq!(
            outcome(client, &keyed),
            expected,
            "seed {seed}: {keyed}\n{columns}, {keys}, k2 ({third})"
        );
        if expected.is_ok_and(|(rows, _)| !rows.is_empty()) {
            served += usize::from(!client.rows(&format!("EXPLAIN {keyed}"))[0].contains("|ALL|"));
        }
    }
    assert_eq!(
        client.rows("SELECT * FROM keyed ORDER BY id"),
        client.rows("SELECT * FROM plain ORDER BY id")
    );
    assert_eq!(client.row("CHECK TABLE keyed"), "test.keyed|check|status|OK");
    served
}

#[test]
fn a_query_answers_the_same_with_and_without_an_index() {
    let server = Server::start();
    let mut client = server.connect();
    client.run("SET time_zone = '+05:30'");
    let served: usize = (0..SEEDS).map(|seed| compare(&mut client, seed)).sum();
    assert!(
        served > SEEDS as usize * STATEMENTS_PER_SEED / 5,
        "only {served} queries used an index"
    );
}
