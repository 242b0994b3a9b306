//! The table of the random test, with values and conditions for it.

use rand::prelude::*;

pub const TABLE: &str = "CREATE TABLE t (
    id INT PRIMARY KEY, n INT, u BIGINT UNSIGNED, d DECIMAL(30,6), f DOUBLE, at DATETIME(6),
    ts TIMESTAMP NULL, day DATE, tm TIME, e ENUM('new', 'paid', 'Done'), s VARCHAR(300),
    p VARCHAR(20) COLLATE utf8mb4_general_ci, b VARBINARY(20), note TEXT, body JSON,
    SEARCH KEY finder (n, u, d, f, at, ts, day, tm, e, s, p, b, note, x),
    FULLTEXT KEY words (s, note), KEY by_n (n, d DESC) ASYNC, KEY by_s (s) ASYNC, KEY by_x (x, n) ASYNC
) PROPERTIES = body";

pub struct Column {
    pub name: &'static str,
    /// With commas between. Those after a `|` are only compared with.
    values: &'static str,
    /// Equal values may be spelled differently.
    pub has_spellings: bool,
}

const fn column(name: &'static str, values: &'static str, has_spellings: bool) -> Column {
    Column { name, values, has_spellings }
}

/// `LONG` stands for a start that no key of a search index has room for.
pub const COLUMNS: [Column; 13] = [
    column("n", "-2147483648,-1,0,1,2,7,2147483647|1.5,'7','7x',7e0,2147483648", false),
    column(
        "u",
        "0,1,9007199254740992,9007199254740993,18446744073709551615|-1,9007199254740992e0",
        false,
    ),
    column(
        "d",
        "-0.000001,0,1.5,1.500001,123456789012345678.000001,123456789012345678.000002|1,1.5e0,'1.50'",
        false,
    ),
    column("f", "-1e300,-0e0,0e0,0.1e0,2.5e0,1e300|0.1,2", true),
    column(
        "at",
        "'1000-01-01','1960-05-06 07:08:09','2026-01-01','2026-01-01 00:00:00.000001'|20260101,DATE '2026-01-01'",
        false,
    ),
    column(
        "ts",
        "'1971-01-01','2026-03-29 02:30:00','2038-01-01'|'2026-03-29 02:30:00.5','1960-01-01'",
        false,
    ),
    column("day", "'1960-05-06','2026-01-01','9999-12-31'|'2026-01-01 00:00:01'", false),
    column("tm", "'-838:59:59','00:00:00','12:00:00','100:00:00'|'12:00:00.4'", false),
    column("e", "'new','paid','Done'|'DONE','lost',2,''", false),
    column(
        "s",
        "'','ss','ß','Zürich','zurich','ZURICH ','a*b\" OR {x}','数据',LONG'a',LONG'A',LONG'b',LONG''|'z',0",
        true,
    ),
    column("p", "'','a','A ','a\\t','ä','b'|'a  '", true),
    column("b", "'',0x00,0x0001,0x01,'a','ab','A',0xFF,0xFFFF|0x02", false),
    column("x", "1,1.0,2.5e0,-3,'1','a','A','ab',TRUE,LONG'a',LONG'b'|2,'b'", true),
];

/// In groups that are one word under the collation.
pub const WORDS: [&[&str]; 7] = [
    &["cafe", "Café", "CAFE"],
    &["ride"],
    &["rider"],
    &["late", "LATE"],
    &["airport"],
    &["strasse", "Straße"],
    &["toll"],
];
const NOISE: [&str; 3] = ["the", "a", "to"];

impl Column {
    pub fn stored(&self, random: &mut StdRng) -> String {
        pick(self.values.split('|').next().unwrap(), random)
    }

    fn operand(&self, random: &mut StdRng) -> String {
        pick(&self.values.replace('|', ","), random)
    }

    fn test(&self, random: &mut StdRng) -> String {
        let (name, [a, b, c]) = (self.name, [(); 3].map(|()| self.operand(random)));
        let not = if random.random_ratio(1, 3) { "NOT" } else { "" };
        match random.random_range(0..10) {
            0 => format!("{name} IS {not} NULL"),
            1 | 2 => format!("{name} {not} IN ({a}, {b}, {c})"),
            3 => format!("{name} {not} BETWEEN {a} AND {b}"),
            4 | 5 if ["s", "p", "b", "x"].contains(&name) => {
                let rest = ["'%'", "'%'", "'_%'", "''"].choose(random).unwrap();
                format!(
                    "{name} {not} LIKE CONCAT(LEFT({a}, {}), {rest})",
                    [1, 2, 200].choose(random).unwrap()
                )
            }
            _ => format!(
                "{name} {} {a}",
                ["=", "<>", "<", "<=", ">", ">=", "<=>"].choose(random).unwrap()
            ),
        }
    }
}

fn pick(values: &str, random: &mut StdRng) -> String {
    let value = values.split(',').chain(["NULL"]).choose(random).unwrap();
    value.replace("LONG'", &format!("'{}", "long ".repeat(30)))
}

pub fn word(random: &mut StdRng) -> &'static str {
    WORDS.choose(random).unwrap().choose(random).unwrap()
}

pub fn note(random: &mut StdRng) -> String {
    let count = random.random_range(0..7);
    let word =
        |_| if random.random_ratio(1, 5) { NOISE.choose(random).unwrap() } else { word(random) };
    format!("NULLIF('{}', '')", (0..count).map(word).collect::<Vec<_>>().join(" "))
}

pub fn insertion(id: u32, random: &mut StdRng) -> String {
    let values: Vec<_> =
        COLUMNS.iter().map(|it| format!("{} = {}", it.name, it.stored(random))).collect();
    format!("REPLACE INTO t SET id = {id}, note = {}, {}", note(random), values.join(", "))
}

pub fn write(rows: u32, random: &mut StdRng) -> String {
    let (id, column) = (random.random_range(0..rows), COLUMNS.choose(random).unwrap());
    match random.random_range(0..10) {
        0..3 => insertion(id, random),
        3 => format!("DELETE FROM t WHERE id = {id}"),
        4 => format!("UPDATE IGNORE t SET id = {} WHERE id = {id}", random.random_range(0..rows)),
        5 => format!("UPDATE t SET note = {} WHERE id = {id}", note(random)),
        _ => format!("UPDATE t SET {} = {} WHERE id = {id}", column.name, column.stored(random)),
    }
}

pub fn text_match(columns: &str, random: &mut StdRng) -> String {
    let [a, b, c] = [(); 3].map(|()| word(random));
    let boolean = match random.random_range(0..9) {
        0 => format!("+{a} +{b}"),
        1 => format!("{a} {b} -{c}"),
        2 => format!("+rid* ~{a} >{b}"),
        3 => format!("\"{a} {b}\" {c}"),
        4 => format!("+{a} -\"{b} the\""),
        5 => format!("+({a} <{b}) -(+{c} +ca*)"),
        6 => format!("\"{a} {b}\" @3"),
        _ => return format!("MATCH ({columns}) AGAINST ('{a} the {b}')"),
    };
    format!("MATCH ({columns}) AGAINST ('{boolean}' IN BOOLEAN MODE)")
}

pub fn condition(depth: u32, random: &mut StdRng) -> String {
    let mut part = || condition(depth.saturating_sub(1), &mut StdRng::from_rng(random));
    let (left, right) = if depth > 0 { (part(), part()) } else { Default::default() };
    match random.random_range(if depth > 0 { 0..24 } else { 12..24 }) {
        0..5 => format!("({left} AND {right})"),
        5..10 => format!("({left} OR {right})"),
        10..12 => format!("(NOT {left})"),
        12 => format!("({})", text_match("note", random)),
        13 => "(id % 3 = 0)".to_owned(),
        _ => format!("({})", COLUMNS.choose(random).unwrap().test(random)),
    }
}

/// A test that the index is sure to be of use for, and an order that it has.
pub fn lead(index: &str, random: &mut StdRng) -> (String, String) {
    let direction = *["", "DESC"].choose(random).unwrap();
    let range = |name: &str, random: &mut StdRng| {
        let value = COLUMNS.iter().find(|it| it.name == name).unwrap().stored(random);
        format!("{name} {} {value}", ["=", "<=", ">=", "<>"].choose(random).unwrap())
    };
    match index {
        "words" => {
            let text = text_match("note, s", random);
            (text.clone(), format!("{text} DESC"))
        }
        "finder" if random.random_ratio(1, 4) => {
            let text = text_match("note", random);
            (text.clone(), format!("{text} DESC"))
        }
        "finder" => {
            let [first, second] = [(); 2].map(|()| COLUMNS.choose(random).unwrap().name);
            (
                range(["n", "d", "s", "at"].choose(random).unwrap(), random),
                format!("{first} {direction}, {second}"),
            )
        }
        "by_n" => {
            (range("n", random), ["n, d DESC", "n DESC, d"].choose(random).unwrap().to_string())
        }
        "by_s" => (range("s", random), format!("s {direction}")),
        _ => (range("x", random), format!("x {direction}, n {direction}")),
    }
}
