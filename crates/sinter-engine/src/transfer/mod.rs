//! The server's side of `sinter import` and `sinter backup`. `sinter_store::transfer` has the protocol.

mod backup;
mod batch;
pub mod errors;
mod import;
mod receipts;

pub use self::backup::Backup;
pub use self::import::{Import, describe, needs};

/// What a session has under way. Any failure ends it, and so does any other statement.
pub enum Transfer<'e> {
    Import(Box<Import<'e>>),
    Backup(Backup<'e>),
}
