//! The change events of Debezium's MySQL connector, as its JSON converter writes them without schemas.
//!
//! Values follow the connector's defaults, except that a DECIMAL is a string: its default form
//! cannot be read without a schema.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Serialize;
use serde_json::Value as Json;
use sinter_binlog::Layout;
use sinter_catalog::Column;
use sinter_store::format::json;
use sinter_types::{
    DataType, DateTime, MICROSECONDS_PER_DAY, Result, TimeZone, Value, clock, text_of,
};

use super::{Formatter, Members, Origin, RowChange, to_bytes};

type Row<'a> = Members<'a, Json>;

#[derive(Serialize)]
struct Envelope<'a> {
    before: Option<Row<'a>>,
    after: Option<Row<'a>>,
    source: Source<'a>,
    transaction: (),
    op: &'static str,
    #[serde(flatten)]
    processed: Moment,
}

#[derive(Serialize)]
struct Source<'a> {
    version: &'static str,
    connector: &'static str,
    name: &'a str,
    #[serde(flatten)]
    committed: Moment,
    snapshot: &'static str,
    db: &'a str,
    sequence: (),
    table: &'a str,
    server_id: u32,
    gtid: Option<String>,
    file: String,
    pos: u64,
    row: u64,
    thread: (),
    query: (),
}

#[derive(Serialize)]
struct Moment {
    ts_ms: u64,
    ts_us: u64,
    ts_ns: u64,
}

/// `None` for a table without a primary key.
pub fn key(layout: &Layout, row: &[Value]) -> Result<Option<String>> {
    let parts =
        layout.key().map(|(place, column)| (column.name.as_str(), value(&row[place], column)));
    let key = Members(parts.collect());
    (!key.0.is_empty()).then(|| json::write(&key)).transpose()
}

pub fn row(change: &RowChange, origin: Origin, formatter: &Formatter) -> Result<Vec<u8>> {
    let RowChange { layout, old, new } = *change;
    let op = match (old, new) {
        _ if origin.is_snapshot => "r",
        (None, _) => "c",
        (_, None) => "d",
        _ => "u",
    };
    let image = |row| {
        Members(layout.values(row).map(|(it, own)| (it.name.as_str(), value(own, it))).collect())
    };
    let name = (layout.table.database.as_str(), layout.table.name.as_str());
    to_bytes(&Envelope {
        before: old.map(image),
        after: new.map(image),
        ..envelope(op, name, origin, formatter)
    })
}

pub fn truncation(name: (&str, &str), origin: Origin, formatter: &Formatter) -> Result<Vec<u8>> {
    to_bytes(&envelope("t", name, origin, formatter))
}

fn envelope<'a>(
    op: &'static str,
    (db, table): (&'a str, &'a str),
    origin: Origin,
    formatter: &'a Formatter,
) -> Envelope<'a> {
    let moment = |ts_us| Moment { ts_ms: ts_us / 1000, ts_us, ts_ns: ts_us * 1000 };
    let source = Source {
        version: formatter.source.version,
        connector: "mysql",
        name: &formatter.feed.name,
        committed: moment(origin.time),
        snapshot: if origin.is_snapshot { "true" } else { "false" },
        db,
        sequence: (),
        table,
        server_id: if origin.is_snapshot { 0 } else { formatter.source.server_id() },
        gtid: formatter.gtid(origin),
        file: origin.point.file.to_string(),
        pos: origin.point.offset,
        row: origin.row,
        thread: (),
        query: (),
    };
    Envelope {
        before: None,
        after: None,
        source,
        transaction: (),
        op,
        processed: moment(clock::microseconds()),
    }
}

fn value(value: &Value, column: &Column) -> Json {
    let data_type = &column.data_type;
    match (value, data_type) {
        (Value::Null, _) => Json::Null,
        (&Value::Int(bit), DataType::Bit { bits: 1 }) => (bit == 1).into(),
        (Value::Int(bits), DataType::Bit { bits: count }) => {
            base64(&bits.to_le_bytes()[..count.div_ceil(8).into()]).into()
        }
        (&Value::Int(integer), DataType::Int { .. } | DataType::Year) => {
            i64::try_from(integer).map_or_else(|_| (integer as u64).into(), Json::from)
        }
        (Value::Decimal(decimal), _) => decimal.with_scale(data_type.scale()).to_string().into(),
        // By way of text, so that it shows no digits that a FLOAT does not have.
        (&Value::Double(float), DataType::Float { .. }) => {
            (float as f32).to_string().parse().unwrap_or(float).into()
        }
        (&Value::Double(double), _) => double.into(),
        (Value::Bytes(bytes), _) => base64(bytes).into(),
        (Value::Time(time), _) => time.total_microseconds().into(),
        (&Value::DateTime(moment), _) if moment.is_real_day() => date_time(moment, data_type),
        (Value::DateTime(_), _) if column.nullable => Json::Null,
        (Value::DateTime(_), _) => {
            DateTime::from_unix_microseconds(0).map(|it| date_time(it, data_type)).into()
        }
        _ => String::from_utf8_lossy(&text_of(value, data_type, &TimeZone::UTC)).into(),
    }
}

fn date_time(moment: DateTime, data_type: &DataType) -> Json {
    let since_epoch = moment.unix_microseconds();
    match *data_type {
        DataType::Date => since_epoch.div_euclid(MICROSECONDS_PER_DAY).into(),
        DataType::DateTime { precision: ..=3 } => since_epoch.div_euclid(1000).into(),
        DataType::DateTime { .. } => since_epoch.into(),
        _ => format!("{moment:.*}Z", data_type.scale().into()).replace(' ', "T").into(),
    }
}

pub fn base64(bytes: &[u8]) -> String {
    STANDARD.encode(bytes)
}
