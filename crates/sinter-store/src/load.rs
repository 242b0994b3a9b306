//! The part of the contract that takes many rows at once, past transactions and their locks.

use std::sync::Arc;
use std::time::Duration;

use sinter_catalog::{IndexId, Table};
use sinter_types::{Error, Result, Row, Value};

use crate::Throttle;

/// The caller keeps the table's definition as it is, until the load has ended.
pub struct LoadPlan {
    pub table: Arc<Table>,
    /// The unique key by which a new row meets a stored one. Each row has one entry in it.
    pub key: IndexId,
    /// A row that is a duplicate in one of these is left out. In any other, it is refused.
    pub skipping_keys: Vec<IndexId>,
    /// With more than so many, nothing is loaded.
    pub max_refusals: usize,
    /// The caller has seen each row's parents since the load began, and they must stay.
    pub needs_parents: bool,
    /// Without change records, no follower and no log-fed index learns of the rows.
    pub is_logged: bool,
}

/// Makes a stored row what a new row's *note* asks for. The inner error refuses the new row.
pub type Update<'a> = dyn Fn(&[Value], &[u8]) -> Result<Result<Row>> + 'a;

/// Rows that appear all at once or not at all. Dropping it leaves nothing.
pub trait Load {
    /// The row is finished. No two have one `origin`, and those with one key come in its order.
    fn add(&mut self, row: &[Value], origin: u64, note: &[u8]) -> Result<()>;

    /// Says that the rows since the last call may well be in the order of the plan's key.
    fn end_run(&mut self) -> Result<()>;

    /// With `update`, a row that meets another by the plan's key changes that one.
    ///
    /// Writers go on meanwhile, and are held back for an instant at the end. It waits up to
    /// `timeout` for their transactions.
    fn commit(
        self: Box<Self>,
        update: Option<&Update<'_>>,
        timeout: Duration,
        throttle: &Throttle,
    ) -> Result<Loaded>;
}

#[derive(Default)]
pub struct Loaded {
    pub inserted: u64,
    pub updated: u64,
    /// Each with the origin of its row.
    pub refusals: Vec<(u64, Error)>,
}

impl Loaded {
    pub fn add(&mut self, other: Self) {
        self.inserted += other.inserted;
        self.updated += other.updated;
        self.refusals.extend(other.refusals);
    }
}
