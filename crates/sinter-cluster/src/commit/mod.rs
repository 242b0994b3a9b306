//! The commit protocol.
//!
//! Each *attempt* has a fresh id, which names its *home*: the partition of its first row.
//!
//! 1. **Announce**, side by side: an intent on each row outside home that it wrote or locked, and
//!    the hints outside home. What would not fit in the deciding batch goes here too. So does
//!    everything, if foreign keys are involved.
//! 2. **Look** at the other sides of those foreign keys.
//! 3. **Decide** in one batch at home: that no outcome is recorded, the rest of the rows and hints,
//!    the log record and the outcome.
//! 4. **Settle** the intents, in the background.
//!
//! Every row is written under a check of its cell's version, and every unique hint under a check that
//! its value has no hint newer than those examined. A failed check is only a reason to look again.
//! The transaction has lost, with error 1213, if it then finds a later version of one of its rows, or
//! another row in the way of a constraint. The node's locks keep its own transactions from that.
//!
//! An attempt that a rival has aborted, or whose plan is out of date, gives way to another. Only a
//! deciding batch can commit, so any failure before it is certain. If that batch's verdict is lost, the
//! attempt tries to abort itself, and obeys the outcome.

mod attempt;
mod clearance;
mod copies;
mod course;
mod decision;
mod late_searches;
mod latecomers;
mod leftovers;
mod memory;
mod net_change;
mod passing;
mod patience;
mod plan;
mod references;
mod rules;

use std::collections::BTreeMap;

use sinter_catalog::Catalog;
use sinter_store::errors::{lock_wait_timeout, overtaken};
use sinter_store::format::keys;
use sinter_types::{Error, Result};

use self::attempt::Attempt;
use self::leftovers::Leftover;
pub use self::leftovers::settle_some;
pub use self::memory::Commits;
use self::patience::Patience;
use self::plan::Plan;
use self::rules::Rules;
use crate::ClusterTransaction;
use crate::backend::Address;
use crate::read;
use crate::transaction::{Grounds, Known};

const MAX_ATTEMPTS: usize = 100;
const ROWS_AT_ONCE: usize = 2048;

/// Why an attempt has not committed.
enum Setback {
    /// Another may.
    Again,
    Failed(Error),
    /// It may have, or may yet.
    InDoubt(Error),
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(crate) fn commit(transaction: ClusterTransaction<'_>) -> Result<()> {
    let mut grounds = transaction.grounds.take();
    if grounds.is_overtaken {
        return Err(overtaken());
    }
    if transaction.writes.is_empty() {
        return confirm_locks(&transaction, &grounds);
    }
    let (node, mut leftovers) = (transaction.node, Vec::new());
    latecomers::require_none(&transaction, &node.catalog(), &grounds)?;
    let result = attempt_until_decided(&transaction, &mut grounds, &mut leftovers);
    read::learn_commit(node, transaction.writes.body(), result.is_ok());
    drop(transaction);
    leftovers::leave(node, leftovers);
    result
}

fn attempt_until_decided(
    transaction: &ClusterTransaction<'_>,
    grounds: &mut Grounds,
    leftovers: &mut Vec<Leftover>,
) -> Result<()> {
    let patience = Patience::new(&transaction.node.link, &transaction.locks);
    for _ in 0..MAX_ATTEMPTS {
        // It keeps the horizon below the attempt's id.
        let base = transaction.node.hold_base();
        let rules = Rules::of(transaction, transaction.node.catalog())?;
        let plan = Plan::new(transaction, &rules, &mut grounds.rows)?;
        let attempt = Attempt::new(transaction, &rules, &plan, grounds, &patience, base.time());
        match attempt.run(leftovers) {
            Ok(()) => return Ok(()),
            Err(Setback::Again) => patience.spend()?,
            Err(Setback::Failed(error) | Setback::InDoubt(error)) => return Err(error),
        }
    }
    Err(lock_wait_timeout())
}

/// A transaction that only locked rows takes effect when it finds them all unchanged.
fn confirm_locks(transaction: &ClusterTransaction<'_>, grounds: &Grounds) -> Result<()> {
    if grounds.rows.is_empty() {
        return Ok(());
    }
    let rows: Vec<_> = locked_rows(&grounds.rows, &transaction.node.catalog()).collect();
    for rows in rows.chunks(ROWS_AT_ONCE) {
        let addresses: Vec<_> = rows.iter().map(|(address, _)| Address::clone(address)).collect();
        let latest = read::latest(&transaction.node.link, &addresses)?;
        if !rows.iter().zip(&latest).all(|((_, known), now)| known.is_same_version(now)) {
            return Err(overtaken());
        }
    }
    Ok(())
}

/// Those of tables that are gone do not count.
fn locked_rows<'a>(
    rows: &'a BTreeMap<Address, Known>,
    catalog: &Catalog,
) -> impl Iterator<Item = (&'a Address, &'a Known)> {
    let is_ready = |key| keys::index_of(key).is_some_and(|index| catalog.is_ready(index));
    rows.iter().filter(move |(address, known)| known.is_locked && is_ready(&address.key))
}
