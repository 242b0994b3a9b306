//! The contract of *sinks*, which hold log-fed indexes: the store itself, or a search engine.
//!
//! A sink knows nothing of SQL. It gets [`Document`]s, whose values are ordered bytes, and keeps a
//! [`Mark`] with them. One invariant is all that readers need:
//!
//! > Once it is built, an index has every row as it was at the mark's `position`, except for the rows
//! > that changed after that and up to its `reach`. Of those it may have any versions, or none.

mod document;
mod filter;
mod ranking;
mod search;

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use sinter_catalog::{Index, IndexId, Table};
use sinter_types::{Result, Uuid};

pub use self::document::{Document, DocumentChange, Term, Words, net_entries};
pub use self::filter::{Filter, Pattern, ValueRange};
pub use self::ranking::Ranking;
pub use self::search::{Hits, Order, SearchSink, SearchView, Tally, VisitHits, page_sizes};
use crate::KeyRange;
use crate::format::keys::Key;

#[derive(Clone)]
pub struct FedIndex {
    /// The definition that its documents follow.
    pub table: Arc<Table>,
    pub index: Index,
    /// Names the log that feeds it.
    pub log: Uuid,
}

/// How far an index has come. Field and variant names are part of the disk format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    /// The log, and the rules that made the documents. Under any others the index is built anew.
    pub basis: String,
    /// Tells one build of the index from another.
    pub build: u32,
    /// The position at which the build began.
    pub origin: u64,
    pub position: u64,
    pub reach: u64,
    pub phase: Phase,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    /// The rows from this key on have yet to be read.
    Reading {
        next: Vec<u8>,
        rows: u64,
    },
    /// The log since the build began is being applied.
    CatchingUp,
    Following,
}

impl Mark {
    /// What a sink keeps while it writes changes up to `reach`.
    pub fn reaching(&self, reach: u64) -> Self {
        Self { reach: self.reach.max(reach), ..self.clone() }
    }
}

/// Takes changes in the order of the log. All those of one record come in one call. A search sink gets
/// a row at most once in a call.
pub type Add<'a> = dyn FnMut(&[DocumentChange]) -> Result<()> + 'a;

/// Gives a sink its changes, and returns the mark that they lead to.
pub type Fill<'a> = dyn FnMut(&mut Add<'_>) -> Result<Mark> + 'a;

/// Several writers may be at one index. A write that loses fails with `MARK_MOVED`.
pub trait Sink: Send + Sync {
    fn name(&self) -> &'static str;

    /// Whether the nodes of a cluster have one between them, or one each.
    fn is_shared(&self) -> bool;

    /// How long to gather changes for one [`advance`](Self::advance).
    fn interval(&self) -> Duration;

    /// What a statement pays to read an index at all, in rows read in key order.
    fn opening_cost(&self) -> f64;

    /// `None` if the index is missing or damaged.
    fn mark(&self, index: &FedIndex) -> Result<Option<Mark>>;

    /// Puts an empty index in place of any that is there.
    fn create(&self, index: &FedIndex, mark: &Mark) -> Result<()>;

    /// Leads from one mark to the next, with changes that are no later than `reach`. After a
    /// failure, the same changes or more come again.
    fn advance(&self, index: &FedIndex, from: &Mark, reach: u64, fill: &mut Fill<'_>)
    -> Result<()>;

    /// Lists the indexes of the log, and then removes those that are not wanted.
    fn retain(&self, log: Uuid, is_wanted: &dyn Fn(IndexId) -> bool) -> Result<()>;

    /// `None` where that is not known.
    fn bytes(&self, index: &FedIndex) -> Result<Option<u64>>;
}

/// An ASYNC index, open for reading. It may go on changing.
pub trait EntryView {
    /// As it was when the view was opened.
    fn mark(&self) -> &Mark;

    /// About `limit` entries from one end of the range. Fails if the index has been replaced.
    fn page(&self, range: &KeyRange, reverse: bool, limit: usize) -> Result<EntryPage>;
}

pub struct EntryPage {
    pub keys: Vec<Key>,
    /// What is left of the range.
    pub rest: Option<KeyRange>,
    /// The mark's, once the page was read.
    pub reach: u64,
}
