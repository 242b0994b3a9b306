//! The server side of the MySQL protocol.
//!
//! [`serve`] holds one client's conversation on the calling thread: it greets the client, logs it
//! in, and turns each command into a call on a [`Session`]. This crate knows no SQL engine.
//!
//! An ordinary command costs one `read` and one `write`. Rows are encoded straight into the output
//! buffer, which is sent whenever it fills, so a result of any size takes constant memory.

mod column;
mod connection;
mod dump;
mod errors;
mod field_type;
mod flags;
mod frame;
mod login;
mod parameters;
mod payload;
mod reader;
mod reply;
mod row;
mod session;
mod statements;
mod transport;
mod upload;
mod vigil;
mod writer;

pub use connection::{refuse, serve};
pub use session::{Keys, Session};
pub use transport::tls_details;
