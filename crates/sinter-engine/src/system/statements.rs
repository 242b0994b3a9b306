//! STATEMENT_STATISTICS.

use std::time::Duration;

use sinter_types::{Collation, StringForm};

use super::Listing;
use super::declaration::*;
use crate::monitor::Shape;

const SQL: Type = string(StringForm::Large, 0xFFFF, Collation::Utf8mb4_0900AiCi);

system_table! {
    STATEMENT_STATISTICS for shape in shapes {
        SHAPE: SQL => shape.text;
        USER: varchar(32) => shape.user;
        DB: NAME.or_null() => shape.database;
        RUNS: BIGINT_UNSIGNED => shape.runs;
        ERRORS: BIGINT_UNSIGNED => shape.errors;
        TOTAL_MICROSECONDS: BIGINT_UNSIGNED => microseconds(shape.total_time);
        MAX_MICROSECONDS: BIGINT_UNSIGNED => microseconds(shape.longest_time);
        ROWS_EXAMINED: BIGINT_UNSIGNED => shape.rows_examined;
        RESULT_ROWS: BIGINT_UNSIGNED => shape.rows;
        PLAN: SQL.or_null() => shape.plan;
    }
}

/// A plan may quote a statement's values, so it shows to those who could have seen the statement run.
fn shapes<'a>(listing: &'a Listing) -> impl Iterator<Item = Shape> + 'a {
    let shapes = listing.state.engine.monitor.shapes.list().into_iter();
    shapes.filter(|shape| listing.rights().sees_sessions_of(&shape.user))
}

fn microseconds(time: Duration) -> u64 {
    time.as_micros() as u64
}
