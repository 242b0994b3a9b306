//! MySQL's binary log, derived from the store's change log.
//!
//! No event is stored. A [`Reader`] makes the same bytes of the same records on any node and at any
//! time, so positions and GTIDs are a matter of counting. That makes the encoding part of the disk
//! format: a change to the size of an event would move every later position.
//!
//! One reader, the [`Binlog`]'s *head*, stays near the end of the log. It keeps notes in the store
//! (`ledger`), from which any other can start: a [`Point`] every few megabytes, the definitions of
//! tables (`tables`), and the rows that a schema change brings and that no record has (`copy`).

mod binlog;
mod copy;
mod dump;
mod errors;
mod event;
mod layout;
mod ledger;
mod packing;
mod point;
mod progress;
mod reader;
mod retention;
mod tables;
mod transaction;

pub use binlog::Binlog;
pub use dump::Dump;
pub use event::{Listed, Source};
pub use layout::Layout;
pub use ledger::LogFile;
pub use point::{FileNumber, Point};
pub use progress::{Progress, Snapshot};
pub use reader::{Item, Reader};
pub use transaction::{Content, RowEdit, Transaction};
