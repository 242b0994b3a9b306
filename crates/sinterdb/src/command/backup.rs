//! `sinter backup` and `sinter restore`.

use std::cell::{Cell, RefCell};
use std::path::PathBuf;

use bytesize::ByteSize;
use clap::Args;
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use sinter_backup::{Moment, Restoration};
use sinterdb::Config;
use tempfile::TempDir;

use super::client::ClientFlags;
use super::output::{Failure, Outcome, say};
use super::shared::SharedFlags;

/// The bar is not told of less.
const PROGRESS_STEP_BYTES: u64 = 256 << 10;

#[derive(Args)]
pub struct BackupFlags {
    /// Where the backups of this server are kept. It is made if it is missing
    directory: PathBuf,
    /// Copy every table, so that the backups before this one can be deleted
    #[arg(long, env = "SINTER_FULL")]
    full: bool,
    #[command(flatten)]
    client: ClientFlags,
}

#[derive(Args)]
pub struct RestoreFlags {
    /// What `sinter backup` was given
    directory: PathBuf,
    /// The data directory to make. For a cluster, give --store instead
    #[arg(long, env = "SINTER_DATA", value_name = "DIRECTORY")]
    data: Option<PathBuf>,
    /// The number of the backup [default: the last]
    #[arg(long, env = "SINTER_BACKUP", value_name = "NUMBER", conflicts_with = "until")]
    backup: Option<u64>,
    /// A time between two backups, as in '2026-03-04 05:06:07', local unless it has an offset or Z
    #[arg(long, env = "SINTER_UNTIL", value_name = "TIME", value_parser = microseconds)]
    until: Option<u64>,
    #[command(flatten)]
    shared: SharedFlags,
}

impl BackupFlags {
    pub fn run(self) -> Outcome {
        let (mut server, progress) = (self.client.connect()?, progress()?);
        let taken = sinter_backup::take(&self.directory, self.full, &mut server, &progress)?;
        drop(progress);
        if taken.has_gap {
            say(
                "The server no longer has its log since the last backup, so this one starts anew.",
            )?;
        }
        say(&format!(
            "Backup {} of {}, {}: {} tables, {} in {}.",
            taken.number,
            time(taken.time_microseconds)?,
            if taken.is_full { "full" } else { "incremental" },
            HumanCount(taken.tables as u64),
            ByteSize(taken.bytes),
            taken.directory.display(),
        ))
    }
}

impl RestoreFlags {
    pub fn run(self) -> Outcome {
        let (base, scratch) = (self.shared.into_config()?, TempDir::new()?);
        let data = match (self.data, base.servers().is_empty()) {
            (Some(data), _) => data,
            (None, false) => scratch.path().into(),
            (None, true) if base.data != Config::default().data => base.data.clone(),
            (None, true) => {
                return Err(Failure("say where to restore, with --data or --store".into()));
            }
        };
        rlimit::increase_nofile_limit(u64::MAX)?;
        let moment = self.until.map(Moment::Time).or(self.backup.map(Moment::Backup));
        let progress = progress()?;
        let restoration =
            Restoration::prepare(&self.directory, moment.unwrap_or(Moment::Latest), &progress)?;
        let (tables, rows) = sinterdb::restore(&restoration, &Config { data, ..base }, &progress)?;
        drop(progress);
        let (tables, rows) = (HumanCount(tables as u64), HumanCount(rows));
        say(&format!(
            "Restored the state of {}: {tables} tables, {rows} rows.",
            time(restoration.time_microseconds)?
        ))
    }
}

fn progress() -> Outcome<impl Fn(&str, u64)> {
    let style = ProgressStyle::with_template("{spinner} {bytes}, {bytes_per_sec}  {wide_msg}")?;
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    let (shown, untold) = (RefCell::new(String::new()), Cell::new(0));
    Ok(move |stage: &str, bytes| {
        untold.update(|untold| untold + bytes);
        if untold.get() >= PROGRESS_STEP_BYTES || *shown.borrow() != stage {
            bar.set_message(stage.to_owned());
            bar.inc(untold.take());
            shown.replace(stage.to_owned());
        }
    })
}

fn microseconds(text: &str) -> Result<u64, jiff::Error> {
    let local = || {
        text.parse::<jiff::civil::DateTime>()
            .and_then(|it| TimeZone::system().to_ambiguous_timestamp(it).unambiguous())
    };
    let instant = text.parse::<Timestamp>().or_else(|_| local())?;
    Ok(instant.as_microsecond().try_into().unwrap_or(0))
}

/// In a form that `--until` takes.
fn time(microseconds: u64) -> Outcome<String> {
    Ok(Timestamp::from_microsecond(microseconds as i64)?.to_string())
}
