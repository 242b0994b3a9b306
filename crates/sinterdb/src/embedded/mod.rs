//! Sinter inside a program: SQL and entities over a session, with no protocol between.
//!
//! Rust values meet SQL values as [`Json`](sinter_types::Json), which holds every integer, decimal
//! and binary string exactly. `encode` leads there from `Serialize`, and `decode` back.

mod connection;
mod decode;
mod encode;
mod entities;
mod errors;
mod layout;
mod lookup;
mod rows;
mod transaction;

pub use self::connection::Connection;
pub use self::lookup::{Lookup, Page};
pub(crate) use self::rows::Rows;
pub use self::transaction::Transaction;
