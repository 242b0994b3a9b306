//! The engine as one of several nodes that share a store. A node that is alone takes the same paths,
//! and its store answers them at once.
//!
//! - What must exclude other nodes waits in a `queue` of notices: locks, and the claims of DDL.
//! - What must reach their sessions is a `question`, which `background::responder` answers.
//! - What sessions that are gone have left in the catalog, `background::steward` takes over.

mod question;
mod queue;
mod whereabouts;

pub use self::question::{Order, Question};
pub use self::queue::Queue;
pub use self::whereabouts::Whereabouts;
