//! Locks on names: LOCK TABLES, the global read lock and GET_LOCK. Row locks are the store's.
//!
//! A statement claims the **use** of each table that it reads or writes. Uses never exclude one
//! another, so they cost next to nothing. A **lock** excludes other sessions' uses and locks:
//!
//! | | Read | Write | Shared | Exclusive |
//! |---|---|---|---|---|
//! | **Shared** | | waits | | waits |
//! | **Exclusive** | waits | waits | waits | waits |
//!
//! [`LocalLocks`] decides between the sessions of one node, and a [`Claimant`] carries locks to the
//! others. [`SessionLocks`] adds MySQL's rules.

mod claimant;
pub mod errors;
mod local;
mod session;

pub use self::claimant::Claimant;
pub use self::local::LocalLocks;
pub use self::session::{LockedTable, SessionLocks, TransactionLocks};

/// A session, and how many of its transactions have ended.
pub type TransactionId = (u32, u64);
