//! Sessions, the planner, the executor and the row-write path.
//!
//! A statement goes one way. `session` parses it and gives it a transaction; `bind` resolves its
//! names and types into the tree of `logical`; `plan` chooses indexes and a join order;
//! `execute` pushes rows from the store through the operators; `write` changes them.
//!
//! The modules below are grouped in layers, lowest first: rules that need no session; what sessions
//! share; one session's `state`; queries and writes; statements about the schema and the server;
//! and what drives the rest. A module uses its own layer and lower ones, and never in a circle. The
//! one exception is [`Engine`]: it owns every part's shared state, and any part may take it.

// Words and rules that need no session.
mod claim;
mod elements;
mod errors;
mod load;
mod report;
mod stack;
mod system_database;
mod underway;

// What sessions share: this node, and the others.
mod fed;
mod locks;
mod peers;
mod process;
mod rights;
mod sequence;
mod throttle;

// One session's state, and what is read against it.
mod column_type;
mod foreign_key_text;
mod replication;
mod state;
mod stored_expr;
mod system_table;
mod table_name;
mod variables;

// Queries and writes.
mod bind;
mod execute;
mod explain;
mod logical;
mod monitor;
mod plan;
mod program;
mod write;

// Statements about the schema and the server.
mod access;
mod accounts;
mod cleaner;
mod ddl;
mod maintenance;
mod show;
mod system;
mod transfer;

// What drives the rest.
mod background;
mod clients;
mod session;

// The root.
mod engine;

pub use accounts::{Security, StartFailure};
pub use engine::Engine;
pub use monitor::Vitals;
pub use process::{Client, StatementKind, Tally};
pub use session::{Session, Ticket};

/// Clients choose their dialect by the number in front, so it is MySQL's.
pub const VERSION: &str = concat!("8.4.2-Sinter-", env!("CARGO_PKG_VERSION"));
