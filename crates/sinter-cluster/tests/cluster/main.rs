//! The cluster below SQL.

mod conformance;
mod fates;
mod protocol;
mod servers;
