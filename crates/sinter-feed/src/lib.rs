//! Feeds: the changes of some tables, read from the binary log and sent to a queue.
//!
//! The engine keeps their definitions in the catalog. The leader's `supervisor` gives each a thread,
//! whose `runner` turns transactions into messages (`format`) and sends them through an `outbox` to a
//! broker (`sink`). A feed's stored progress never passes a message that is not acknowledged. So
//! after any failure, on this node or another, it goes on with some repeats and no gap.

mod errors;
mod format;
mod host;
mod outbox;
mod queue;
mod queue_url;
mod runner;
mod sink;
mod snapshot;
mod supervisor;

pub use host::Host;
pub use queue::Queue;
pub use supervisor::supervise;
