//! The history of schema changes.
//!
//! A session describes its statement in an `Underway`, from which `record` writes the change's
//! record. `requests` keeps those that await approval, and `gate` stops those that are rehearsed.

mod gate;
mod record;
mod requests;

pub mod errors;

pub use self::errors::wrong_state;
pub use self::record::end_abandoned;
