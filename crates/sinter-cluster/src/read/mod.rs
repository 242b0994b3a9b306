//! Reading rows outside any transaction: their latest versions, their number, and news of commits.

mod estimate;
mod found;
mod sample;
mod watch;

use std::collections::BTreeMap;

use sinter_store::format::log::LoggedRow;

pub use self::estimate::{Estimates, estimate_rows, refresh_estimates};
pub use self::found::{Found, latest, resolve, resolve_items};
pub(crate) use self::watch::Watch;
pub use self::watch::Watches;
use crate::Node;

/// Tells the node's readers of the rows that a transaction has tried to commit. It still has its
/// locks. A commit that has failed may have happened all the same.
pub(crate) fn learn_commit(node: &Node, body: &[u8], has_succeeded: bool) {
    let mut growth = BTreeMap::<_, i64>::new();
    for row in logged_rows(body) {
        *growth.entry(row.table).or_default() += row.growth();
    }
    node.watches.notify(growth.keys().copied(), body);
    if has_succeeded {
        node.estimates.grow(&growth);
    }
}

/// `body` is a write set's, which has never left this process.
pub(crate) fn logged_rows(body: &[u8]) -> impl Iterator<Item = LoggedRow<'_>> {
    LoggedRow::all(body).flatten()
}
