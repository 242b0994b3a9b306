//! Scans, on a table with every kind of index.

mod costs;
mod locking;
mod model;
mod races;
mod rig;
mod soundness;
