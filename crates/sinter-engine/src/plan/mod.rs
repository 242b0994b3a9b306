//! Chooses how to run a query: which indexes, which join order, and where to sort.
//!
//! A plan holds no values. Key ranges are worked out from a [`Restriction`] on each run, so a
//! prepared statement can keep its plan.

mod access;
mod advice;
mod alternatives;
mod batching;
mod computed;
mod extremes;
mod filter;
mod join;
mod operator;
mod ranges;
mod restriction;
mod rewrite;
mod search;
mod select;
mod slice;
mod source;
mod span;
mod window;

use sinter_catalog::IndexId;
use sinter_expr::Env;
use sinter_store::fed::Filter;
use sinter_store::{Store, Transaction};

pub use self::advice::require_indexes;
pub use self::filter::FilterBuilder;
pub use self::operator::*;
pub use self::ranges::{KeyColumn, RangeBuilder};
pub use self::restriction::Restriction;
pub use self::slice::Slice;
use crate::Engine;
use crate::fed::FedIndexes;

pub struct Planner<'a> {
    store: &'a dyn Store,
    fed: &'a FedIndexes,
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
    /// The statement writes, so under REPEATABLE READ it locks whatever it reads.
    pub locks_all: bool,
    /// A filter that no index serves will be refused.
    pub requires_index: bool,
    pub avoids_log_fed: bool,
    /// The log-fed indexes that would have been weighed, had they been usable.
    missed_indexes: Vec<IndexId>,
    /// What sinks have answered, since a join weighs each read many times.
    search_estimates: Vec<(IndexId, Filter, u64)>,
}

impl<'a> Planner<'a> {
    pub fn new(
        engine: &'a Engine,
        transaction: &'a dyn Transaction,
        env: Env<'a>,
        always_estimates: bool,
    ) -> Self {
        Self {
            store: &*engine.store,
            fed: &engine.fed,
            transaction,
            env,
            always_estimates,
            used_estimates: false,
            is_correlated: false,
            hash_lookups: 0,
            may_read_ahead: false,
            locks_all: false,
            requires_index: false,
            avoids_log_fed: false,
            missed_indexes: Vec::new(),
            search_estimates: Vec::new(),
        }
    }

    pub fn is_making_do(&self) -> bool {
        !self.missed_indexes.is_empty()
    }

    pub fn used_estimates(&self) -> bool {
        self.used_estimates
    }
}
