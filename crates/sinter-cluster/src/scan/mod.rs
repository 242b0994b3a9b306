//! A transaction's scans.
//!
//! A scan takes its ranges in *windows*: a stretch of the index's keys and the rows that those lead
//! to. For the primary key that is one round. For any other index it is two, and the hints are only
//! candidates. A version of a row has its *position* at the hint that it remembers, and a window
//! gives the rows whose positions lie in its stretch, in that order. So stale hints change no answer.
//!
//! `plain` and `locking` say which version of a row they give.

mod candidates;
mod cursor;
mod direction;
mod errors;
mod locking;
mod pager;
mod past;
mod plain;
mod source;

use sinter_store::{Scan, Visitor};
use sinter_types::Result;

pub(crate) use self::candidates::candidates;
pub use self::errors::READ_TOO_OLD;
use crate::ClusterTransaction;

pub(crate) fn rows(
    transaction: &ClusterTransaction<'_>,
    scan: &Scan<'_>,
    visit: &mut Visitor<'_>,
) -> Result<()> {
    again_if_too_old(visit, |visit| match scan.lock {
        Some(lock) => locking::scan(transaction, scan, lock, visit),
        None => plain::scan(transaction, scan, visit),
    })
}

fn again_if_too_old(
    visit: &mut Visitor<'_>,
    run: impl Fn(&mut Visitor<'_>) -> Result<()>,
) -> Result<()> {
    let mut has_given = false;
    let outcome = run(&mut |row| {
        has_given = true;
        visit(row)
    });
    match outcome {
        // A node that has just joined learns only now of a horizon that was chosen without it.
        Err(error) if error.code() == READ_TOO_OLD && !has_given => run(visit),
        outcome => outcome,
    }
}
