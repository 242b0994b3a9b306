//! The way from a statement to its client.

use sinter_types::{Outcome, Result, ResultColumn, ResultFormat, ResultSink, Status, Value};

use super::Session;
use crate::report::Report;

pub struct Reply<'a> {
    pub(super) sink: &'a mut dyn ResultSink,
    more_results: bool,
    /// `None` until the columns are sent.
    rows_sent: Option<u64>,
}

/// What precedes the rows of a result.
pub struct Heading {
    format: ResultFormat,
    status: Status,
}

impl<'a> Reply<'a> {
    pub fn new(sink: &'a mut dyn ResultSink, more_results: bool) -> Self {
        Self { sink, more_results, rows_sent: None }
    }

    pub fn rows_sent(&self) -> Option<u64> {
        self.rows_sent
    }

    /// Sends the columns, unless they are sent. They wait for the first row, so that a statement
    /// which meets a schema change before it can start again unseen.
    pub fn begin(&mut self, columns: &[ResultColumn], heading: &Heading) -> Result<()> {
        if self.rows_sent.is_some() {
            return Ok(());
        }
        self.rows_sent = Some(0);
        let status = Status { more_results: self.more_results, ..heading.status };
        self.sink.columns(columns, &heading.format, status)
    }

    pub fn row(
        &mut self,
        columns: &[ResultColumn],
        heading: &Heading,
        row: &[Value],
    ) -> Result<()> {
        self.begin(columns, heading)?;
        self.rows_sent = self.rows_sent.map(|count| count + 1);
        self.sink.row(columns, row)
    }

    pub fn report(&mut self, report: &Report, heading: &Heading) -> Result<Outcome> {
        self.begin(&report.columns, heading)?;
        report.rows.iter().try_for_each(|row| self.row(&report.columns, heading, row))?;
        Ok(Outcome::default())
    }

    pub fn finish(self, outcome: &Outcome, status: Status) -> Result<()> {
        self.sink.finish(outcome, Status { more_results: self.more_results, ..status })
    }
}

impl Session<'_> {
    pub(super) fn result_format(&self) -> ResultFormat {
        let settings = self.state.settings();
        ResultFormat { collation: settings.result_collation, time_zone: settings.time_zone.clone() }
    }

    pub(super) fn heading(&self) -> Heading {
        Heading { format: self.result_format(), status: self.status() }
    }
}
