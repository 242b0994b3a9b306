//! The server's side of `sinter import` and `sinter backup`. `sinter_store::transfer` has the protocol.

mod backup;
mod batch;
pub mod errors;
mod import;
mod receipts;
mod target;

use sinter_store::{Isolation, Transaction};

pub use self::backup::Backup;
pub use self::import::{Import, describe, needs};
use crate::state::State;

/// What a session has under way. Any failure ends it, and so does any other statement.
pub enum Transfer<'e> {
    Import(Box<Import<'e>>),
    Backup(Backup<'e>),
}

fn begin_transaction<'e>(state: &State<'e>) -> Box<dyn Transaction + 'e> {
    let interrupt = state.process.interrupt.clone();
    let mut transaction = state.engine.store.begin(Isolation::ReadCommitted, interrupt);
    transaction.begin_statement(state.settings().lock_timeout);
    transaction
}
