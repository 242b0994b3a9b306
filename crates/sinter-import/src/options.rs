//! What an import is asked to do.

use std::num::NonZero;
use std::path::PathBuf;
use std::str::FromStr;

use clap::{Args, ValueEnum};
use encoding_rs::Encoding;
use sinter_catalog::Subject;
use sinter_sql::ast::Expr;
use sinter_store::transfer::OnDuplicate;

#[derive(Args)]
pub struct Options {
    /// Files, folders, patterns such as 'day=*/*.parquet', s3://BUCKET/PATH, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<String>,
    /// The table to load
    #[arg(long, env = "SINTER_INTO", value_name = "DATABASE.TABLE", value_parser = table_name)]
    pub into: Subject,
    /// Create the table from the data, unless it exists
    #[arg(long, env = "SINTER_CREATE")]
    pub create: bool,
    /// The primary key of the table that --create makes [default: none]
    #[arg(long, env = "SINTER_KEY", value_name = "COLUMNS", value_delimiter = ',')]
    #[arg(requires = "create")]
    pub key: Vec<String>,
    /// Compute a column from the fields
    #[arg(long, env = "SINTER_MAP", value_name = "COLUMN=SQL")]
    pub map: Vec<String>,
    /// Fields to leave out
    #[arg(long, env = "SINTER_IGNORE", value_name = "FIELDS", value_delimiter = ',')]
    pub ignore: Vec<String>,
    /// What becomes of a row whose key is taken
    #[arg(long, env = "SINTER_ON_DUPLICATE", value_name = "error|skip|update")]
    #[arg(default_value = "error", value_parser = on_duplicate)]
    pub on_duplicate: OnDuplicate,
    /// Swap the table's whole contents for these rows, at once. It can be undone
    #[arg(long, env = "SINTER_REPLACE", conflicts_with = "part")]
    pub replace: bool,
    /// Load all good rows, and write the others to this file as JSON Lines
    #[arg(long, env = "SINTER_REJECTS", value_name = "FILE")]
    pub rejects: Option<PathBuf>,
    /// Show the mapping and the first rows, and change nothing
    #[arg(long, env = "SINTER_DRY_RUN")]
    pub dry_run: bool,
    /// Load only one of so many parts, counted from 1
    #[arg(long, env = "SINTER_PART", value_name = "I/N")]
    pub part: Option<Part>,
    /// Send at most so many rows a second
    #[arg(long, env = "SINTER_RATE", value_name = "ROWS")]
    pub rate: Option<NonZero<u32>>,
    /// On a cluster, also load what an earlier import of these files has loaded
    #[arg(long, env = "SINTER_AGAIN")]
    pub again: bool,
    /// [default: by each file's contents]
    #[arg(long, env = "SINTER_FORMAT", help_heading = READING)]
    pub format: Option<Format>,
    /// One character, or 'tab' [default: whichever of , ; tab | fits]
    #[arg(long, env = "SINTER_DELIMITER", value_name = "CHARACTER", help_heading = READING)]
    #[arg(value_parser = delimiter)]
    pub delimiter: Option<u8>,
    /// The names of the fields, for files that have no header
    #[arg(long, env = "SINTER_FIELDS", value_name = "NAMES", value_delimiter = ',')]
    #[arg(help_heading = READING)]
    pub fields: Vec<String>,
    /// The line that holds the header [default: the first that looks like one]
    #[arg(long, env = "SINTER_HEADER_LINE", value_name = "NUMBER", help_heading = READING)]
    pub header_line: Option<u64>,
    /// Such as windows-1252 or gbk [default: UTF-8, or what a byte-order mark says]
    #[arg(long, env = "SINTER_ENCODING", value_name = "NAME", help_heading = READING)]
    #[arg(value_parser = encoding)]
    pub encoding: Option<&'static Encoding>,
    /// Text that stands for NULL in any column, as \N does
    #[arg(long, env = "SINTER_NULL", value_name = "TEXT", help_heading = READING)]
    pub null: Vec<String>,
    /// How to read 03/04/2026 [default: as other dates in the files show]
    #[arg(long, env = "SINTER_DATE_ORDER", help_heading = READING)]
    pub date_order: Option<DateOrder>,
    /// How to read 1,234 [default: as other numbers in the files show]
    #[arg(long, env = "SINTER_DECIMAL_MARK", help_heading = READING)]
    pub decimal_mark: Option<DecimalMark>,
}

const READING: &str = "Reading text";

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Parquet,
    Orc,
    Csv,
    Tsv,
    Jsonl,
    Hive,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum DateOrder {
    Dmy,
    Mdy,
    Ymd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum DecimalMark {
    Point,
    Comma,
}

#[derive(Clone, Copy)]
pub struct Part {
    /// Counted from 0.
    index: usize,
    pub count: usize,
}

impl Part {
    pub fn has(self, number: usize) -> bool {
        number % self.count == self.index
    }
}

impl FromStr for Part {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(i, n)| i.parse().ok().zip(n.parse().ok()));
        let numbers = numbers.filter(|(number, count)| (1..=*count).contains(number));
        let (number, count): (usize, _) =
            numbers.ok_or("give a part from 1/N to N/N, such as 2/8")?;
        Ok(Self { index: number - 1, count })
    }
}

/// A name that has a dot of its own takes backticks.
fn table_name(text: &str) -> Result<Subject, &'static str> {
    let quoted = match sinter_sql::parse_expression(text) {
        Ok(Expr::Column(name)) if name.database.is_none() => name.table.zip(Some(name.name)),
        _ => None,
    };
    let bare = || text.split_once('.').map(|(database, table)| (database.into(), table.into()));
    let (database, table): (String, String) =
        quoted.or_else(bare).ok_or("give the database too, as in shop.orders")?;
    Ok(Subject::table(&database, &table))
}

fn on_duplicate(text: &str) -> Result<OnDuplicate, &'static str> {
    match text {
        "error" => Ok(OnDuplicate::Error),
        "skip" => Ok(OnDuplicate::Skip),
        "update" => Ok(OnDuplicate::Update),
        _ => Err("give error, skip or update"),
    }
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        [byte] if !b"\"\r\n".contains(byte) => Ok(*byte),
        _ => Err("give one ASCII character, or 'tab'"),
    }
}

fn encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes()).ok_or("no such encoding is known")
}
