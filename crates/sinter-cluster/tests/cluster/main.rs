//! The cluster below SQL.

mod conformance;
mod fates;
mod servers;
