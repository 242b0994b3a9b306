//! The cleaner: one background thread that reclaims dropped data and keeps indexes sound. Of the
//! nodes that share a store, only the leader's works.
//!
//! It takes turns at three chores, a short step of each:
//!
//! 1. ending the retention of old schema changes, as PURGE does;
//! 2. stripping purged fields from the rows (`strip`);
//! 3. verifying and mending indexes, for the latest commits first (`verify`).
//!
//! It keeps to its share of one core even on an idle server, holds no lock or snapshot between
//! steps, and writes only when there is something to remove or mend. CHECK, REPAIR and OPTIMIZE TABLE
//! take the same steps on demand (`demand`).

mod demand;
mod strip;
mod verify;

use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use sinter_store::{Fault, FaultKind, Throttle};
use sinter_types::errors::interrupted;
use sinter_types::{Error, Interrupt, clock};

pub use self::demand::{Message, check, optimize, repair};
use self::strip::Stripper;
use self::verify::Verifier;
use crate::{Engine, ddl};

/// How often it looks for new work.
const TICK: Duration = Duration::from_millis(250);
/// A chore that fails is left alone for this long.
const RETRY_PAUSE: Duration = Duration::from_secs(60);

/// What other threads know of the cleaner.
#[derive(Default)]
pub struct Cleaner {
    stop: Interrupt,
    stopped: Condvar,
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    entries_verified: u64,
    faults_mended: u64,
    faults_unmended: u64,
    indexes_to_verify: u64,
    rows_stripped: u64,
    tables_to_strip: u64,
}

impl Cleaner {
    /// The thread's whole life. Returns after [`stop`](Self::stop).
    pub fn run(&self, engine: &Engine) {
        let cpu_percent = || engine.store.catalog().policy().cleaner_cpu_percent;
        let throttle = Throttle::new(self.stop.clone(), cpu_percent);
        let (mut stripper, mut verifier) = (Stripper::new(engine), Verifier::new(engine));
        let mut next_expiry = clock::now();
        while throttle.pace().is_ok() {
            if cpu_percent() == 0 || !engine.store.peers().is_leader() {
                self.idle();
                continue;
            }
            if next_expiry <= clock::now() {
                let failure = ddl::undo::expire(engine).err();
                failure.iter().for_each(|error| self.complain("end a retention", error));
                next_expiry = clock::now() + if failure.is_some() { RETRY_PAUSE } else { TICK };
            }
            let (has_stripped, has_verified) = (stripper.take_turn(), verifier.take_turn());
            if !has_stripped && !has_verified {
                self.idle();
            }
        }
        stripper.save_bookmarks();
    }

    pub fn stop(&self) {
        let _orders_this_with_idle = self.tally.lock();
        self.stop.raise(interrupted());
        self.stopped.notify_all();
    }

    /// Its status variables.
    pub fn status(&self) -> [(&'static str, u64); 6] {
        let tally = self.tally.lock();
        [
            ("Sinter_cleaner_entries_verified", tally.entries_verified),
            ("Sinter_cleaner_faults_mended", tally.faults_mended),
            ("Sinter_cleaner_faults_unmended", tally.faults_unmended),
            ("Sinter_cleaner_indexes_to_verify", tally.indexes_to_verify),
            ("Sinter_cleaner_rows_stripped", tally.rows_stripped),
            ("Sinter_cleaner_tables_to_strip", tally.tables_to_strip),
        ]
    }

    fn idle(&self) {
        let mut tally = self.tally.lock();
        if self.stop.check().is_ok() {
            clock::wait_for(&self.stopped, &mut tally, TICK);
        }
    }

    fn complain(&self, chore: &str, error: &Error) {
        if self.stop.check().is_ok() {
            tracing::warn!("the cleaner cannot {chore}: {error}");
        }
    }
}

/// Primary keys are data, so they are shown only to those who may read the table.
fn describe(fault: &Fault, shows_rows: bool) -> String {
    let name = |row: &str| if shows_rows { format!("'{row}'") } else { "(not shown)".to_owned() };
    let (index, row) = (&fault.index, name(&fault.row));
    let text = match &fault.kind {
        FaultKind::MissingEntry => format!("Index '{index}' has no entry for the row {row}"),
        FaultKind::WrongEntry => format!("Index '{index}' has a wrong entry for the row {row}"),
        FaultKind::StrayEntry => format!("Index '{index}' has a stray entry for the row {row}"),
        FaultKind::DamagedRow => format!("The row {row} is damaged"),
        FaultKind::Duplicate { other_row } => format!(
            "Index '{index}' is unique, but the rows {} and {row} have the same value",
            name(other_row)
        ),
    };
    if fault.is_mended { format!("Mended: {text}") } else { text }
}
