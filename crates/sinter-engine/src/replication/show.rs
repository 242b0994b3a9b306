//! What SHOW tells of the binary log, its replicas and its feeds.

use std::ops::ControlFlow;
use std::time::Duration;

use sinter_binlog::{Item, Point, Progress};
use sinter_catalog::{Feed, Subject};
use sinter_store::errors::LOG_TRIMMED;
use sinter_types::{DataType, GtidSet, IntSize, Result, Row, clock};

use super::{errors, head, readers};
use crate::report::Report;
use crate::state::State;

const TEXT: DataType = Report::TEXT;
const OFFSET: DataType = DataType::BIGINT_UNSIGNED;
const NUMBER: DataType = DataType::integer(IntSize::Regular, true);

pub fn status(state: &State) -> Result<Report> {
    let head = head(state)?;
    let executed = state.engine.binlog.gtids_before(&head)?.to_string();
    let columns = [
        ("File", TEXT),
        ("Position", OFFSET),
        ("Binlog_Do_DB", TEXT),
        ("Binlog_Ignore_DB", TEXT),
        ("Executed_Gtid_Set", TEXT),
    ];
    let row = vec![
        head.file.to_string().into(),
        head.offset.into(),
        "".into(),
        "".into(),
        executed.into(),
    ];
    Ok(Report::new(columns, vec![row]))
}

pub fn files(state: &State) -> Result<Report> {
    let files = state.engine.binlog.files(&head(state)?)?.into_iter();
    let rows = files.map(|it| vec![it.start.file.to_string().into(), it.size.into(), "No".into()]);
    Ok(Report::new(
        [("Log_name", TEXT), ("File_size", OFFSET), ("Encrypted", TEXT)],
        rows.collect(),
    ))
}

pub fn replicas(state: &State) -> Result<Report> {
    let source_id = u64::from(state.engine.binlog.source().server_id());
    let readers = readers::on_all_nodes(state.engine, &state.process.interrupt)?;
    let rows = readers.into_iter().filter_map(|it| it.replica).map(|(replica, uuid)| {
        let (id, port) = (u64::from(replica.server_id), u64::from(replica.port));
        vec![id.into(), replica.host.into(), port.into(), source_id.into(), uuid.into()]
    });
    let columns = [
        ("Server_Id", NUMBER),
        ("Host", TEXT),
        ("Port", NUMBER),
        ("Source_Id", NUMBER),
        ("Replica_UUID", TEXT),
    ];
    Ok(Report::new(columns, rows.collect()))
}

/// Sinter follows no source, so there is no row.
pub fn replica_status() -> Report {
    let names = ["Replica_IO_State", "Source_Host", "Source_User", "Source_Port"];
    Report::of_text(&names, Vec::new())
}

/// Without rows, which [`events`] gives one at a time.
pub fn events_heading() -> Report {
    let columns = [
        ("Log_name", TEXT),
        ("Pos", OFFSET),
        ("Event_type", TEXT),
        ("Server_id", NUMBER),
        ("End_log_pos", OFFSET),
        ("Info", Report::LONG_TEXT),
    ];
    Report::new(columns, Vec::new())
}

pub fn events(
    start: (&str, u64),
    (mut skipped, mut wanted): (usize, usize),
    state: &State,
    send: &mut dyn FnMut(Row) -> Result<()>,
) -> Result<()> {
    let binlog = &state.engine.binlog;
    let server_id = u64::from(binlog.source().server_id());
    let listed = binlog.list_events(start, &state.process.interrupt, &mut |file, event| {
        if skipped > 0 {
            skipped -= 1;
        } else if wanted > 0 {
            wanted -= 1;
            let (file, kind, info) =
                (file.to_string().into(), event.kind.into(), event.info.into());
            send(vec![file, event.start.into(), kind, server_id.into(), event.end.into(), info])?;
        }
        Ok(if wanted > 0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
    });
    listed.map_err(|error| match error.code() {
        LOG_TRIMMED => errors::cannot_list(error.message()),
        _ => error,
    })
}

pub fn feeds(state: &State) -> Result<Report> {
    let (binlog, mut rows) = (&state.engine.binlog, Vec::new());
    for feed in &state.engine.store.catalog().policy().feeds {
        if let Some(progress) = binlog.progress(feed.id)? {
            rows.push(describe_feed(feed, progress, state)?);
        }
    }
    let count = DataType::BIGINT_UNSIGNED;
    let texts = ["Name", "State", "Tables", "Queue", "Format", "Node", "File"].map(|it| (it, TEXT));
    let others = [
        ("Position", count.clone()),
        ("Sent_Gtid_Set", TEXT),
        ("Lag_transactions", count.clone()),
        ("Lag_seconds", count),
        ("Last_error", TEXT),
    ];
    Ok(Report::new(texts.into_iter().chain(others), rows))
}

fn describe_feed(feed: &Feed, progress: Progress, state: &State) -> Result<Row> {
    let (binlog, Progress { point, snapshot, error, node }) = (&state.engine.binlog, progress);
    // Before the question, because a purge may come in between.
    let waited = age_of_next(point, state);
    let has_failed = binlog.has_purged(&point)?;
    let condition = match () {
        () if has_failed => "failed",
        () if feed.is_paused => "paused",
        () if error.is_some() => "held",
        () if snapshot.is_some() => "snapshot",
        () => "running",
    };
    let failure = has_failed.then(|| errors::feed_has_failed(&feed.name, point.file));
    let name = |it: &Subject| format!("{}.{}", it.database, it.table.as_deref().unwrap_or("*"));
    let behind = head(state)?.transactions.saturating_sub(point.transactions);
    let waited = (!has_failed).then_some(waited).transpose()?;
    Ok(vec![
        feed.name.as_str().into(),
        condition.into(),
        feed.subjects.iter().map(name).collect::<Vec<_>>().join(", ").into(),
        feed.queue.as_str().into(),
        feed.format.name().into(),
        node.into(),
        point.file.to_string().into(),
        point.offset.into(),
        GtidSet::first(binlog.source().uuid, point.transactions).to_string().into(),
        behind.into(),
        waited.map(|it| it.as_secs()).into(),
        failure.map(|it| it.message().to_owned()).or(error).into(),
    ])
}

/// How long ago the first transaction after `point` was committed.
fn age_of_next(point: Point, state: &State) -> Result<Duration> {
    let mut reader = state.engine.binlog.resume(point, &state.process.interrupt)?;
    while let Some(item) = reader.next_item()? {
        if let Item::Transaction(next) = item {
            return Ok(clock::age_of(next.time));
        }
    }
    Ok(Duration::ZERO)
}
