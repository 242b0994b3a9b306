//! Reading rows.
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
mod estimate;
mod found;
mod locking;
mod pager;
mod past;
mod plain;
mod sample;
mod snapshot;
mod source;
mod watch;

use std::collections::BTreeMap;

use sinter_store::format::log::LoggedRow;
use sinter_store::{Scan, Visitor};
use sinter_types::Result;

pub(crate) use self::candidates::scan_candidates;
pub use self::errors::READ_TOO_OLD;
pub use self::estimate::{Estimates, estimate_rows, refresh_estimates};
pub use self::found::{Found, latest, resolve, resolve_items};
pub use self::snapshot::Reading;
pub(crate) use self::snapshot::{begin_statement, can_read, start_snapshot};
pub use self::watch::Watches;
use crate::{ClusterTransaction, Node};

pub(crate) fn scan(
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

/// Tells the node's readers of the rows that a transaction has tried to commit. It still has its
/// locks. A commit that has failed may have happened all the same.
pub(crate) fn learn_commit(node: &Node, body: &[u8], has_succeeded: bool) {
    let mut growth = BTreeMap::<_, i64>::new();
    for LoggedRow { table, old, new } in logged_rows(body) {
        *growth.entry(table).or_default() += i64::from(new.is_some()) - i64::from(old.is_some());
    }
    node.watches.notify(growth.keys().copied(), body);
    if has_succeeded {
        node.estimates.grow(&growth);
    }
}

/// `body` is a write set's, which has never left this process.
fn logged_rows(mut body: &[u8]) -> impl Iterator<Item = LoggedRow<'_>> {
    std::iter::from_fn(move || (!body.is_empty()).then(|| LoggedRow::read(&mut body).ok())?)
}
