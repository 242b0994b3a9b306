//! Sessions, the planner, the executor and the row-write path.
//!
//! A statement goes one way. `session` parses it and gives it a transaction; `bind` resolves its
//! names and types into the tree of `logical`; `plan` chooses indexes and a join order;
//! `execute` pushes rows from the store through the operators; `write` changes them.

mod access;
mod accounts;
mod background;
mod bind;
mod cleaner;
mod clients;
mod ddl;
mod engine;
mod errors;
mod execute;
mod explain;
mod fed;
mod load;
mod locks;
mod logical;
mod monitor;
mod peers;
mod plan;
mod process;
mod program;
mod replication;
mod report;
mod sequence;
mod session;
mod show;
mod stack;
mod system;
mod transfer;
mod variables;
mod write;

pub use accounts::{Security, StartFailure};
pub use engine::Engine;
pub use monitor::{StatementKind, Tally, Vitals};
pub use process::Client;
pub use session::{Session, Ticket};

/// Clients choose their dialect by the number in front, so it is MySQL's.
pub const VERSION: &str = concat!("8.4.2-Sinter-", env!("CARGO_PKG_VERSION"));
