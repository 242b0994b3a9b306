//! `sinter import`.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use clap::Args;
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use parking_lot::Mutex;
use sinter_import::{Observer, Options, Summary};

use super::client::ClientFlags;
use super::output::{Outcome, say};

/// A server on the same machine comes first.
const NICENESS: i32 = 10;
/// Many files may give the same cause for one.
const MAX_NOTES: usize = 10;
const TICK: Duration = Duration::from_millis(200);

#[derive(Args)]
pub struct ImportFlags {
    #[command(flatten)]
    client: ClientFlags,
    #[command(flatten)]
    options: Options,
}

impl ImportFlags {
    pub fn run(self) -> Outcome {
        let (options, mut server, started) = (self.options, self.client.connect()?, Instant::now());
        let _as_urgent_as_before_otherwise = rustix::process::nice(NICENESS);
        let display = Display::new()?;
        if options.dry_run {
            let preview = sinter_import::preview(&options, &mut server, &display)?;
            drop(display);
            return say(preview.trim_end());
        }
        let summary = sinter_import::import(&options, &mut server, &display)?;
        drop(display);
        report(&summary, &options, started.elapsed()).iter().try_for_each(|line| say(line))
    }
}

fn report(summary: &Summary, options: &Options, time: Duration) -> Vec<String> {
    let Summary { read, inserted, updated, loaded_earlier, refused, .. } = *summary;
    let unchanged = read.saturating_sub(inserted + updated + loaded_earlier + refused);
    let counts = [
        (updated, "updated"),
        (unchanged, "skipped or unchanged"),
        (loaded_earlier, "loaded earlier"),
    ];
    let others = counts.iter().filter(|(count, _)| *count > 0);
    let others: String =
        others.map(|(count, what)| format!(", {} {what}", HumanCount(*count))).collect();
    let mut lines =
        Vec::from_iter(summary.creation.as_ref().map(|statement| format!("{statement};")));
    lines.push(format!(
        "Rows: {} read, {} inserted{others}, {} refused. {:.1} s.",
        HumanCount(read),
        HumanCount(inserted),
        HumanCount(refused),
        time.as_secs_f64()
    ));
    lines.extend(summary.rounded.iter().map(|(column, count)| {
        format!("Values that were rounded to fit the column '{column}': {}.", HumanCount(*count))
    }));
    if let Some(path) = options.rejects.as_ref().filter(|_| refused > 0) {
        lines.push(format!("The refused rows and the reasons are in {}.", path.display()));
    }
    if loaded_earlier > 0 {
        lines.push(
            "An earlier import had loaded some of these rows. --again loads them once more.".into(),
        );
    }
    lines.extend(
        summary.schema_change.map(|id| format!("To take it back: UNDO SCHEMA CHANGE {id};")),
    );
    lines
}

/// It draws only on a terminal.
struct Display {
    bar: ProgressBar,
    measured: ProgressStyle,
    open_ended: ProgressStyle,
    notes: Mutex<HashSet<String>>,
}

impl Display {
    fn new() -> Outcome<Self> {
        let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
        let measured =
            ProgressStyle::with_template("{prefix} {bar:24} {percent}%, {eta} left  {msg}")?;
        let open_ended = ProgressStyle::with_template("{prefix} {spinner} {elapsed}")?;
        bar.set_style(open_ended.clone());
        bar.enable_steady_tick(TICK);
        Ok(Self { bar, measured, open_ended, notes: Mutex::default() })
    }
}

impl Observer for Display {
    fn begin(&self, stage: &str, bytes: Option<u64>) {
        self.bar.set_style(if bytes.is_some() { &self.measured } else { &self.open_ended }.clone());
        self.bar.set_length(bytes.unwrap_or(0));
        self.bar.set_prefix(stage.to_owned());
        self.bar.set_message("");
        self.bar.reset();
    }

    fn advance(&self, bytes: u64, rows: u64) {
        let rate = rows as f64 / self.bar.elapsed().as_secs_f64();
        self.bar.set_message(format!(
            "{} rows, {} a second",
            HumanCount(rows),
            HumanCount(rate as u64)
        ));
        self.bar.set_position(bytes);
    }

    fn note(&self, text: String) {
        let mut notes = self.notes.lock();
        if notes.len() < MAX_NOTES && notes.insert(text.clone()) {
            self.bar.suspend(|| eprintln!("sinter: {text}"));
        }
    }
}
