//! Reading rows.

mod found;

pub use found::{Found, latest, resolve};
