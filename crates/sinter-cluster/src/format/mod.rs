//! What the keys and values of a partition mean. All of it is part of the stored format.

mod attempt;
mod cell;
mod debris;
mod record;

pub mod keys;

pub use attempt::{AttemptId, NodeId};
pub use cell::{Cell, Intent, RowVersion};
pub use debris::Debris;
pub use record::Record;
