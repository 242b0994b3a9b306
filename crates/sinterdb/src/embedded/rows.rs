//! A statement's answer, collected in memory.

use std::sync::Arc;
use std::time::Duration;

use sinter_types::errors::unsupported;
use sinter_types::{
    ClientFile, DataType, Json, Outcome, Result, ResultColumn, ResultFormat, ResultSink, Row,
    Status, TimeZone, Value, text_of,
};

use super::encode::BINARY_STRING;

#[derive(Default)]
pub struct Rows {
    pub columns: Vec<ResultColumn>,
    pub rows: Vec<Row>,
    pub outcome: Outcome,
    time_zone: TimeZone,
}

impl Rows {
    /// Each row, as the names and values of its columns.
    pub fn into_named(self) -> impl Iterator<Item = Vec<(String, Json)>> {
        let Self { columns, rows, time_zone, .. } = self;
        rows.into_iter().map(move |row| {
            let named = |(column, value): (&ResultColumn, Value)| {
                (column.name.clone(), to_json(value, &column.data_type, &time_zone))
            };
            columns.iter().zip(row).map(named).collect()
        })
    }
}

/// Dates, times and the members of an ENUM or a SET become the text that a client would get.
fn to_json(value: Value, data_type: &DataType, zone: &TimeZone) -> Json {
    let has_members = matches!(data_type, DataType::Enum { .. } | DataType::Set { .. });
    match value {
        Value::Null => Json::Null,
        Value::Int(integer) if !has_members => Json::Int(integer),
        Value::Double(number) => Json::Double(number),
        Value::Decimal(number) => Json::Decimal(number.with_scale(data_type.scale())),
        Value::Text(text) => Json::String(text),
        Value::Bytes(bytes) => Json::Opaque { field_type: BINARY_STRING, bytes },
        Value::Json(document) => Arc::unwrap_or_clone(document),
        Value::Property(property) => Json::clone(property.json()),
        other => Json::String(String::from_utf8_lossy(&text_of(&other, data_type, zone)).into()),
    }
}

impl ResultSink for Rows {
    fn columns(
        &mut self,
        columns: &[ResultColumn],
        format: &ResultFormat,
        _: Status,
    ) -> Result<()> {
        let time_zone = format.time_zone.clone();
        *self = Self { columns: columns.to_vec(), time_zone, ..Self::default() };
        Ok(())
    }

    fn row(&mut self, _: &[ResultColumn], values: &[Value]) -> Result<()> {
        self.rows.push(values.to_vec());
        Ok(())
    }

    fn finish(&mut self, outcome: &Outcome, _: Status) -> Result<()> {
        self.outcome.clone_from(outcome);
        Ok(())
    }

    fn request_file(&mut self, _: &str, _: usize, _: Duration) -> Result<Box<dyn ClientFile + '_>> {
        Err(unsupported("LOAD DATA LOCAL in process"))
    }
}
