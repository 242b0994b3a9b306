//! The `Store` contract, its key, row and log formats, row locks, and the RocksDB store.

mod allowance;
mod amend;
mod contract;
mod counters;
mod load;
mod notes;
mod own;
mod peers;
mod range;
mod references;
mod remote;
mod rocks;
mod scan;
mod throttle;
mod upkeep;

pub mod errors;
pub mod fed;
pub mod format;
pub mod lock;
pub mod naming;
pub mod sorter;
pub mod staging;
pub mod transfer;
pub mod writes;

pub use allowance::{Allowance, MemoryPool};
pub use contract::{Isolation, Lookup, Outlook, RowOutlook, Savepoint, Store, Transaction};
pub use counters::{CounterId, Counters, Leases, Series, Shift, Suspension, Wish};
pub use format::log::{Change, ChangeRecord, RowChange, RowImage, SchemaChange};
pub use format::sequel::{LoggedStatement, RowCopy, Sequel, Verb};
pub use load::{Load, LoadPlan, Loaded, Update};
pub use naming::{describe_row, duplicate_in_zone};
pub use notes::{Note, Notes};
pub use own::{OwnIndex, OwnPairs};
pub use peers::{Alone, Notice, NoticeId, Peers, Posted};
pub use range::{Interval, KeyRange};
pub use references::values_of;
pub use remote::{Remote, Spread, Traffic};
pub use rocks::{FORMAT_FILE, OpenError, OpenFailure, RocksStore};
pub use scan::{Lock, LockMode, LockWait, RowFilter, Scan, ScanPart, Visit, Visitor};
pub use sorter::{Sorted, Sorter};
pub use throttle::{Stage, Throttle};
pub use upkeep::{Compaction, Fault, FaultKind, Remedy, Step, Upkeep};
