//! What each page of the console shows. Its statements run as the account that has signed in.

use serde_json::{Value, json};
use sinter_engine::Session;

use super::answer::Refusal;
use super::{Site, rows};

const CHANGE_ACTIONS: [&str; 6] = ["approve", "reject", "pause", "resume", "cancel", "undo"];

const TABLES: &str = "SELECT table_schema, table_name, table_rows, data_length
    FROM information_schema.tables WHERE table_type = 'BASE TABLE' AND engine IS NOT NULL
    ORDER BY data_length DESC, table_schema, table_name";
/// Those that have not ended come first, however old they are.
const CHANGES: &str = "SELECT id, state, progress, statement, account, db, error, reviewer,
        UNIX_TIMESTAMP(requested) AS requested, undoable_until IS NOT NULL AS is_undoable
    FROM information_schema.schema_changes ORDER BY ended IS NOT NULL, id DESC LIMIT 100";
const LOG_READERS: &str =
    "SELECT id, user, host, time FROM information_schema.processlist WHERE command = 'Binlog Dump'";
const STATEMENTS: &str = "SELECT * FROM information_schema.statement_statistics ORDER BY total_microseconds DESC LIMIT 50";

pub fn page(name: &str, site: &Site, session: &mut Session) -> Result<Value, Refusal> {
    let parts: &[(&str, &str)] = match (name, &site.cluster) {
        ("overview", _) => return Ok(overview(site)),
        ("cluster", None) => return Ok(json!({ "servers": null })),
        ("cluster", Some(cluster)) => {
            session.require_privilege("PROCESS")?;
            return Ok(cluster.describe()?);
        }
        ("tables", _) => &[
            ("tables", TABLES),
            ("indexes", "SELECT * FROM information_schema.index_sizes"),
            ("fed", "SELECT * FROM information_schema.log_fed_indexes"),
        ],
        ("changes", _) => &[("changes", CHANGES)],
        ("streams", _) => {
            &[("feeds", "SHOW FEEDS"), ("log", "SHOW BINARY LOG STATUS"), ("readers", LOG_READERS)]
        }
        ("statements", _) => &[("statements", STATEMENTS)],
        _ => return Err(Refusal::not_found()),
    };
    let part = |(name, sql): &(&str, &str)| Ok((name.to_string(), rows::all(session, sql)?));
    parts.iter().map(part).collect()
}

/// Returns when the statement does, which for an approved job is when that ends.
pub fn control_change(id: &str, action: &str, session: &mut Session) -> Result<Value, Refusal> {
    let action = CHANGE_ACTIONS.into_iter().find(|known| *known == action);
    let (id, action) = id.parse::<u64>().ok().zip(action).ok_or_else(Refusal::not_found)?;
    rows::all(session, &format!("{} SCHEMA CHANGE {id}", action.to_uppercase()))?;
    Ok(json!({}))
}

fn overview(site: &Site) -> Value {
    let vitals = site.engine.vitals();
    json!({
        "version": env!("CARGO_PKG_VERSION"),
        "uptime": vitals.uptime.as_secs(),
        "connections": vitals.connections,
        "transactions": vitals.open_transactions,
        "memory": crate::budget::resident_bytes(),
        "samples": site.history.samples(),
    })
}
