//! The `Store` contract over partitions that other servers keep.
//!
//! A [`backend`] offers ordered keys, and one kind of atomic write within a partition. All else is
//! built on that here, the same for every backend. Nodes never speak to each other.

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
pub mod servers;
pub mod settle;
pub mod torn;

mod background;
mod backlog;
mod cleaner;
mod duplicates;
mod errand;
mod fate;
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

pub use cleaner::Cleaner;
pub use fate::Fate;
pub use ids::Ids;
pub use link::Link;
pub use node::{Base, Node, NodeSummary};
pub use placement::{Layout, Placement};
pub use store::ClusterStore;
pub use time::{SystemTime, Time, Timestamp};
pub use transaction::ClusterTransaction;
