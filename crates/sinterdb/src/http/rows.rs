//! The answer to a statement, as JSON.

use serde_json::Value;
use sinter_engine::Session;
use sinter_types::{Json, Result};

use crate::embedded::Rows;

/// An object for each row, whose keys are the columns' names in lower case.
pub fn all(session: &mut Session, sql: &str) -> Result<Vec<Value>> {
    let field = |(name, value): (String, Json)| (name.to_lowercase(), to_value(value));
    Ok(run(session, sql)?.map(|row| row.into_iter().map(field).collect()).collect())
}

/// The first of the first row.
pub fn value(session: &mut Session, sql: &str) -> Result<Value> {
    Ok(run(session, sql)?.flatten().next().map_or(Value::Null, |(_, value)| to_value(value)))
}

fn run(
    session: &mut Session,
    sql: &str,
) -> Result<impl Iterator<Item = Vec<(String, Json)>> + use<>> {
    let mut rows = Rows::default();
    session.query(sql.as_bytes(), false, &mut rows).map(|()| rows.into_named())
}

fn to_value(value: Json) -> Value {
    match value {
        Json::String(text) => text.into(),
        other => other.to_string().parse().unwrap_or_default(),
    }
}
