//! The `Store` contract over partitions that other servers keep.
//!
//! A [`backend`] offers ordered keys, and one kind of atomic write within a partition. All else is
//! built on that here, the same for every backend. Nodes never speak to each other.
//!
//! The layers, each of which uses only those before it:
//!
//! 1. `backend`, then `placement` and `format`, then `link`, by which all others reach the partitions.
//! 2. `node`; then `read`, `hints`, `survey` and `log`, which need no transaction.
//! 3. `transaction`, which is its state; then `scan` and `commit`, which work on that.
//! 4. Work in the background, such as `build`, `upkeep` and `cleaner`.
//! 5. `store`, which makes the contract of them, and `servers`, which finds and administers backends.
//!
//! The one exception is that [`Node`] owns the state that `read` and `commit` keep for each node.

pub mod backend;
pub mod build;
pub mod close;
pub mod commit;
pub mod errors;
pub mod format;
pub mod hints;
pub mod log;
pub mod read;
pub mod rewrite;
pub mod scan;
pub mod servers;
pub mod settle;
pub mod torn;

mod background;
mod backlog;
mod cleaner;
mod duplicates;
mod errand;
mod ids;
mod link;
mod node;
mod placement;
mod sink;
mod store;
mod survey;
mod time;
mod traffic;
mod transaction;
mod upkeep;
mod walk;
mod written;

pub use cleaner::Cleaner;
pub use format::Fate;
pub use ids::Ids;
pub use link::Link;
pub use node::{Base, Node, NodeSummary};
pub use placement::{Layout, Placement};
pub use store::ClusterStore;
pub use time::{SystemTime, Time, Timestamp};
pub use transaction::ClusterTransaction;
