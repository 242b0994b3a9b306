//! Canal's flat messages, in which every value is a string.

use serde::Serialize;
use sinter_store::Verb;
use sinter_types::{
    Collation, DataType, IntSize, Result, StringForm, TimeZone, Value, clock, text_of,
};

use super::{Formatter, Members, Origin, RowChange, to_bytes};

type Rows<'a> = Option<[Members<'a, Option<String>>; 1]>;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Flat<'a> {
    data: Rows<'a>,
    database: &'a str,
    es: u64,
    gtid: String,
    id: u64,
    is_ddl: bool,
    mysql_type: Option<Members<'a, String>>,
    old: Rows<'a>,
    pk_names: Option<Vec<&'a str>>,
    sql: &'a str,
    sql_type: Option<Members<'a, i32>>,
    table: &'a str,
    ts: u64,
    r#type: &'static str,
}

/// The numbers of `java.sql.Types`.
mod jdbc {
    pub const BIT: i32 = -7;
    pub const TINYINT: i32 = -6;
    pub const BIGINT: i32 = -5;
    pub const CHAR: i32 = 1;
    pub const DECIMAL: i32 = 3;
    pub const INTEGER: i32 = 4;
    pub const SMALLINT: i32 = 5;
    pub const REAL: i32 = 7;
    pub const DOUBLE: i32 = 8;
    pub const VARCHAR: i32 = 12;
    pub const DATE: i32 = 91;
    pub const TIME: i32 = 92;
    pub const TIMESTAMP: i32 = 93;
    pub const BLOB: i32 = 2004;
    pub const CLOB: i32 = 2005;
}

pub fn row(change: &RowChange, origin: Origin, formatter: &Formatter) -> Result<Vec<u8>> {
    let RowChange { layout, old, new } = *change;
    let (kind, row) = match (old, new) {
        (None, new) => ("INSERT", new.unwrap_or_default()),
        (Some(old), None) => ("DELETE", old),
        (Some(_), Some(new)) => ("UPDATE", new),
    };
    let values = |row| layout.values(row).map(|(it, own)| (it.name.as_str(), &it.data_type, own));
    let replaced = old.zip(new).map(|(old, new)| {
        let changed = values(old).zip(values(new)).filter(|(old, new)| old.2 != new.2);
        [Members(changed.map(|((name, data_type, it), _)| (name, text(it, data_type))).collect())]
    });
    let key: Vec<_> = layout.key().map(|(_, column)| column.name.as_str()).collect();
    to_bytes(&Flat {
        data: Some([Members(
            values(row).map(|(name, data_type, it)| (name, text(it, data_type))).collect(),
        )]),
        mysql_type: Some(Members(
            values(row).map(|(name, it, _)| (name, it.to_string())).collect(),
        )),
        sql_type: Some(Members(
            values(row).map(|(name, data_type, it)| (name, jdbc_type(it, data_type))).collect(),
        )),
        old: replaced,
        pk_names: (!key.is_empty()).then_some(key),
        ..flat(kind, (&layout.table.database, &layout.table.name), origin, formatter)
    })
}

pub fn statement(
    name: (&str, &str),
    verb: Verb,
    sql: &str,
    origin: Origin,
    formatter: &Formatter,
) -> Result<Vec<u8>> {
    let kind = match verb {
        Verb::Create => "CREATE",
        Verb::Alter => "ALTER",
        Verb::Rename => "RENAME",
        Verb::Truncate => "TRUNCATE",
        Verb::Drop => "ERASE",
    };
    to_bytes(&Flat { is_ddl: true, sql, ..flat(kind, name, origin, formatter) })
}

fn flat<'a>(
    kind: &'static str,
    (database, table): (&'a str, &'a str),
    origin: Origin,
    formatter: &Formatter,
) -> Flat<'a> {
    Flat {
        data: None,
        database,
        es: origin.time / 1000,
        gtid: formatter.gtid(origin).unwrap_or_default(),
        id: origin.point.transactions + u64::from(!origin.is_snapshot),
        is_ddl: false,
        mysql_type: None,
        old: None,
        pk_names: None,
        sql: "",
        sql_type: None,
        table,
        ts: clock::microseconds() / 1000,
        r#type: kind,
    }
}

/// An ENUM shows as its position and a SET as its bits. Each byte of a binary string is a character.
fn text(value: &Value, data_type: &DataType) -> Option<String> {
    Some(match (value, data_type) {
        (Value::Null, _) => return None,
        (Value::Int(year), DataType::Year) => format!("{year:04}"),
        (Value::Int(integer), _) => integer.to_string(),
        (Value::Decimal(decimal), _) => decimal.with_scale(data_type.scale()).to_string(),
        (&Value::Double(float), DataType::Float { .. }) => format!("{:?}", float as f32),
        (Value::Double(double), _) => format!("{double:?}"),
        (Value::Bytes(bytes), _) => bytes.iter().copied().map(char::from).collect(),
        _ => String::from_utf8_lossy(&text_of(value, data_type, &TimeZone::UTC)).into_owned(),
    })
}

fn jdbc_type(value: &Value, data_type: &DataType) -> i32 {
    match *data_type {
        DataType::Int { size, .. } => {
            let (own, wider) = match size {
                IntSize::Tiny => (jdbc::TINYINT, jdbc::SMALLINT),
                IntSize::Small => (jdbc::SMALLINT, jdbc::INTEGER),
                IntSize::Medium => (jdbc::INTEGER, jdbc::INTEGER),
                IntSize::Regular => (jdbc::INTEGER, jdbc::BIGINT),
                IntSize::Big => (jdbc::BIGINT, jdbc::DECIMAL),
            };
            // Java has no unsigned integers.
            if value.as_int().is_none_or(|it| size.range(false).contains(&it)) {
                own
            } else {
                wider
            }
        }
        DataType::Decimal { .. } => jdbc::DECIMAL,
        DataType::Float { .. } => jdbc::REAL,
        DataType::Double { .. } => jdbc::DOUBLE,
        DataType::Bit { .. } | DataType::Set { .. } => jdbc::BIT,
        DataType::Enum { .. } => jdbc::INTEGER,
        DataType::Date => jdbc::DATE,
        DataType::Time { .. } => jdbc::TIME,
        DataType::DateTime { .. } | DataType::Timestamp { .. } => jdbc::TIMESTAMP,
        DataType::String { collation: Collation::Binary, .. } => jdbc::BLOB,
        DataType::String { form: StringForm::Large, .. } => jdbc::CLOB,
        DataType::String { form: StringForm::Fixed, .. } => jdbc::CHAR,
        _ => jdbc::VARCHAR,
    }
}
