//! Chooses how to run a query: which indexes, which join order, and where to sort.
//!
//! A plan holds no values. Key ranges are worked out from a [`Restriction`] on each run, so a
//! prepared statement can keep its plan.

mod access;
mod alternatives;
mod batching;
mod computed;
mod extremes;
mod join;
mod operator;
mod ranges;
mod restriction;
mod rewrite;
mod select;
mod source;
mod span;
mod window;

use sinter_expr::Env;
use sinter_store::{Store, Transaction};

pub use self::operator::*;
pub use self::ranges::{KeyColumn, RangeBuilder};

pub struct Planner<'a> {
    store: &'a dyn Store,
    transaction: &'a dyn Transaction,
    /// Holds the first run's parameters, for estimates.
    env: Env<'a>,
    /// Estimate also where no choice depends on it.
    always_estimates: bool,
    /// Some choice depended on how many rows there are.
    used_estimates: bool,
    /// The query being planned runs again for each row of an enclosing one.
    is_correlated: bool,
    hash_lookups: usize,
    /// A row may be read before its turn, since reading takes no lock and no variable.
    pub may_read_ahead: bool,
}

impl<'a> Planner<'a> {
    pub fn new(
        store: &'a dyn Store,
        transaction: &'a dyn Transaction,
        env: Env<'a>,
        always_estimates: bool,
    ) -> Self {
        Self {
            store,
            transaction,
            env,
            always_estimates,
            used_estimates: false,
            is_correlated: false,
            hash_lookups: 0,
            may_read_ahead: false,
        }
    }

    pub fn used_estimates(&self) -> bool {
        self.used_estimates
    }
}
