//! The cluster below SQL.

mod fates;
