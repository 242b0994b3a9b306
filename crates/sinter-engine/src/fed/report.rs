//! What an operator is told of an index.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use sinter_store::Change;
use sinter_store::fed::{FedIndex, Mark, Phase};
use sinter_types::{Result, clock};

use super::{FedIndexes, is_built};

/// So far is the log searched for a change that the index lacks.
const LAG_RECORDS: usize = 4096;

#[derive(Default)]
pub struct Report {
    pub sink: Option<&'static str>,
    pub state: &'static str,
    pub rows_read: Option<u64>,
    pub position: Option<u64>,
    /// The age of the oldest commit to the table that the index has yet to pass.
    pub lag: Option<Duration>,
    pub bytes: Option<u64>,
    pub reads: u64,
    pub fallbacks: u64,
    pub error: Option<String>,
}

pub fn report(fed: &FedIndexes, index: &FedIndex) -> Report {
    let status = fed.status(index.index.id);
    let (reads, fallbacks) = (status.reads.load(Relaxed), status.fallbacks.load(Relaxed));
    let mut report = Report { reads, fallbacks, ..Report::default() };
    let failure = status.failure.lock().as_ref().map(|(error, _)| error.clone());
    if let Some(error) = ask_sink(fed, index, &mut report).err().or(failure) {
        (report.state, report.error) = ("failing", Some(error.message().to_owned()));
    }
    report
}

fn ask_sink(fed: &FedIndexes, index: &FedIndex, report: &mut Report) -> Result<()> {
    let sink = fed.sink(&index.index)?;
    (report.sink, report.state) = (Some(sink.name()), "building");
    let Some(mark) = sink.mark(index)? else { return Ok(()) };
    if is_built(index, &mark) {
        report.state =
            if fed.store.catalog().policy().follows_indexes { "following" } else { "paused" };
    }
    if let Phase::Reading { rows, .. } = mark.phase {
        report.rows_read = Some(rows);
    }
    report.position = Some(mark.position);
    report.bytes = sink.bytes(index)?;
    report.lag = Some(lag(fed, index, &mark)?);
    Ok(())
}

fn lag(fed: &FedIndexes, index: &FedIndex, mark: &Mark) -> Result<Duration> {
    fed.store.position()?;
    let (mut position, mut passed) = (mark.position, 0);
    loop {
        let records = fed.store.changes_after(position, LAG_RECORDS)?;
        let Some(last) = records.last() else { return Ok(Duration::ZERO) };
        (position, passed) = (last.number, passed + records.len());
        let first = records.iter().find(|record| {
            matches!(&record.change, Change::Rows(rows) if rows.iter().any(|it| it.table == index.table.id))
        });
        if let Some(record) = first.or((passed >= LAG_RECORDS).then_some(last)) {
            return Ok(clock::age_of(record.time_microseconds));
        }
    }
}
