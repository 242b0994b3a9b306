//! What the keys and values of a partition mean. All of it is part of the stored format.

mod attempt;
mod cell;
mod debris;
mod image;
mod outcome;
mod record;

pub mod keys;

pub use attempt::{AttemptId, NodeId};
pub use cell::{Cell, Intent, RowVersion};
pub use debris::Debris;
pub(crate) use image::{indexed_values, row_key_of};
pub use outcome::Fate;
pub use record::Record;
