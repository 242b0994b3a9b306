//! The commit protocol.

mod conflicts;
mod contest;
mod costs;
mod doubts;
mod foreign_keys;
mod schema;
