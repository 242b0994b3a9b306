//! Row locks, range locks and deadlock detection.
//!
//! - A **lock** is shared or exclusive, on one key. Rows are locked by their row key alone, whichever
//!   index led to them. Waiters are served in order of arrival.
//! - A **range** keeps other transactions from adding keys to a stretch of an index. Ranges never
//!   conflict with each other, or with locks.
//! - A **claim** is an exclusive lock on a key that is about to be added. It is granted only outside
//!   other transactions' ranges. A scan that finds one between two entries has found an uncommitted
//!   insert, and waits for it before it extends its range.
//!
//! One mutex guards it all, so a waiter sees every other wait when it looks for a cycle. Only a new
//! wait can close a cycle, so that is the one moment to look.

mod locker;
mod range_set;
mod scan;
mod table;

pub use locker::{Grant, Locker};
pub use scan::{LockingScan, Walk};
pub use table::{Closure, LockTable, Members};
