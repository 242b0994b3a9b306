//! Tests that drive the real `sinter` process, as its clients do. They share one binary, because
//! each further one would be linked on every change.

#![expect(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "tests fail by panic")]

mod accounts;
mod aggregates;
mod backup;
mod binlog;
mod cases;
mod cleaner;
mod cluster;
mod constraints;
mod counts;
mod crash;
mod documentation;
mod expression_indexes;
mod formats;
mod ids;
mod import;
mod indexes;
mod isolation;
mod job_control;
mod jobs;
mod library;
mod lifecycle;
mod load_data;
mod locks;
mod model;
mod objects;
mod operation;
mod plans;
mod properties;
mod protocol;
mod queries;
mod schema_changes;
mod search;
mod support;
mod transactions;
mod undo;
mod variables;
