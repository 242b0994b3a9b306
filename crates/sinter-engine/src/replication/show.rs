//! What SHOW tells of the binary log and its replicas.

use std::ops::ControlFlow;

use sinter_store::errors::LOG_TRIMMED;
use sinter_types::{Collation, DataType, IntSize, Result, Row, StringForm};

use super::{errors, head, readers};
use crate::report::Report;
use crate::session::State;

const TEXT: DataType = Report::TEXT;
const LONG_TEXT: DataType = DataType::String {
    form: StringForm::Large,
    length: u32::MAX,
    collation: Collation::Utf8mb4_0900AiCi,
};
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
        ("Info", LONG_TEXT),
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
