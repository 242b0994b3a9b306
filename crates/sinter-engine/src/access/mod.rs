//! Decides what an account may do. Whatever is not granted is denied.
//!
//! `rights::Rights` is the only reader of grants. It is asked at three points:
//!
//! 1. [`authorize`] sees every statement before it runs. It has one arm for each kind, so a new
//!    kind does not compile until it is decided on.
//! 2. The binder asks about each table as it meets the name, at any depth, because only the binder
//!    can tell a table from a common table expression, or what a statement reads from what it
//!    writes. See `bind::permission`.
//! 3. `system::Listing`, the source of every system table and SHOW statement, leaves out what the
//!    account may not see.
//!
//! A name is checked before it is looked up, so no error tells whether a forbidden table exists.
//!
//! Grants are read from the statement's own catalog, and a kept plan is used only with the catalog
//! that it was made from. So a REVOKE holds from the next statement of every session.

mod accounts;
mod defaults;
mod grant;
mod guard;
mod history;
mod schema;
mod statement;

pub use grant::selection_of;
pub use history::require_to_control;
pub use schema::{needs_of, needs_of_import};
pub use statement::authorize;
