//! The commit protocol.

mod conflicts;
mod costs;
mod doubts;
mod schema;
