//! The engine as one of several nodes that share a store. A node that is alone takes the same paths,
//! and its store answers them at once.
//!
//! - What must exclude other nodes waits in a `queue` of notices: locks, and the claims of DDL.
//! - What must reach their sessions is a `question`, which each node's `responder` answers.
//! - The `steward` takes over what sessions that are gone have left in the catalog.

mod question;
mod queue;
mod responder;
mod steward;
mod whereabouts;

pub use self::question::{Owner, Question};
pub use self::queue::Queue;
pub use self::responder::Responder;
pub use self::steward::{Steward, clear_leftovers};
pub use self::whereabouts::Whereabouts;
