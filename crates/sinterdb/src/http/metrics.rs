//! Metrics in Prometheus's text format. Anybody may read them, so no label holds a user's name for anything.

use std::fmt::{Display, Write};

use serde_json::Value;
use sinter_engine::{Engine, Session, StatementKind, Tally};
use sinter_types::Result;

use super::rows;
use crate::budget::resident_bytes;

/// Gauges that a query gives, each with its name and its help.
const QUERIED: [(&str, &str, &str); 5] = [
    (
        "table_bytes",
        "Size of all tables and ordinary indexes",
        "SELECT SUM(size_bytes) FROM information_schema.index_sizes",
    ),
    (
        "schema_changes_running",
        "Jobs that are running or paused",
        "SELECT COUNT(*) FROM information_schema.schema_changes WHERE state IN ('running', 'paused')",
    ),
    (
        "schema_changes_requested",
        "Schema changes that await approval",
        "SELECT COUNT(*) FROM information_schema.schema_changes WHERE state = 'requested'",
    ),
    (
        "index_lag_seconds",
        "Greatest lag of a search or async index",
        "SELECT IFNULL(MAX(lag_milliseconds), 0) / 1e3 FROM information_schema.log_fed_indexes",
    ),
    (
        "indexes_failing",
        "Search and async indexes that cannot follow the log",
        "SELECT COUNT(*) FROM information_schema.log_fed_indexes WHERE state = 'failing'",
    ),
];

#[derive(Default)]
struct Page(String);

pub fn text(engine: &Engine) -> String {
    let (vitals, mut page) = (engine.vitals(), Page::default());
    page.family("statements_total", "counter", "Statements that have ended");
    for kind in StatementKind::ALL {
        let name = format!("statements_total{{kind=\"{}\"}}", kind.name());
        page.sample(&name, vitals.tally.of_kind(kind));
    }
    page.family("errors_total", "counter", "Statements that have failed, by the code of the error");
    for (code, count) in &vitals.errors {
        page.sample(&format!("errors_total{{code=\"{code}\"}}"), count);
    }
    page.histogram(&vitals.tally);
    page.gauge("connections", "Clients that are connected", vitals.connections);
    page.gauge("running_statements", "Statements that are running", vitals.running_statements);
    page.gauge("open_transactions", "Transactions that are open", vitals.open_transactions);
    page.gauge("binlog_readers", "Readers of the binary log", vitals.log_readers);
    let allocated = sinter_types::heap::allocated_bytes().max(0).cast_unsigned();
    page.gauge("allocated_bytes", "Allocated or reserved, outside RocksDB", allocated);
    page.gauge("work_memory_bytes", "Held by sorts, groupings and joins", vitals.work_memory_bytes);
    page.gauge("uptime_seconds", "Time since the start", vitals.uptime.as_secs());
    if let Some(bytes) = resident_bytes() {
        page.gauge("resident_memory_bytes", "Memory of the process, without mapped files", bytes);
    }
    let is_complete = engine.connect_as_owner().and_then(|mut it| page.queried(&mut it)).is_ok();
    page.gauge("scrape_complete", "Whether every query for this page ran", u8::from(is_complete));
    page.0
}

impl Page {
    fn queried(&mut self, session: &mut Session) -> Result<()> {
        session.leave_out_of_statistics();
        for (name, help, sql) in QUERIED {
            if let Value::Number(number) = rows::value(session, sql)? {
                self.gauge(name, help, number);
            }
        }
        let feeds = rows::all(session, "SHOW FEEDS")?;
        let lag = feeds.iter().filter_map(|feed| feed["lag_seconds"].as_u64()).max();
        let is_failing = |feed: &&Value| feed["state"] == "held" || feed["state"] == "failed";
        let failing = feeds.iter().filter(is_failing).count();
        self.gauge("feed_lag_seconds", "Greatest lag of a feed", lag.unwrap_or(0));
        self.gauge("feeds_failing", "Feeds that are held or have failed", failing);
        Ok(())
    }

    fn histogram(&mut self, tally: &Tally) {
        let seconds = |microseconds: u64| microseconds as f64 / 1e6;
        let bounds = Tally::BOUNDS_MICROSECONDS.map(|bound| seconds(bound).to_string());
        let mut count = 0;
        self.family("statement_seconds", "histogram", "How long statements took");
        for (bound, own) in bounds.iter().map(String::as_str).chain(["+Inf"]).zip(tally.by_time) {
            count += own;
            self.sample(&format!("statement_seconds_bucket{{le=\"{bound}\"}}"), count);
        }
        self.sample("statement_seconds_sum", seconds(tally.microseconds));
        self.sample("statement_seconds_count", count);
    }

    fn gauge(&mut self, name: &str, help: &str, value: impl Display) {
        self.family(name, "gauge", help);
        self.sample(name, value);
    }

    fn family(&mut self, name: &str, kind: &str, help: &str) {
        let _ = writeln!(self.0, "# HELP sinter_{name} {help}.\n# TYPE sinter_{name} {kind}");
    }

    fn sample(&mut self, name: &str, value: impl Display) {
        let _ = writeln!(self.0, "sinter_{name} {value}");
    }
}
