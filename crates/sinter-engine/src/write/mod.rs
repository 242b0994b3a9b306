//! The one path by which rows change.
//!
//! Its first half, [`TableRules`], is pure: it assigns and coerces values, and adds defaults,
//! automatic timestamps and generated columns, and evaluates checks. Its second half, [`RowWriter`],
//! hands the finished row to the store, which keeps the keys unique and the indexes exact, and then
//! follows its foreign keys. A cascade is a row change like any other.

mod change;
mod children;
mod errors;
mod exactness;
mod ids;
mod insert;
mod outlook;
mod parents;
mod properties;
mod retype;
mod rules;
mod transition;
mod writer;

use sinter_expr::Expr;

pub use self::change::{Change, ChangeKind, Target};
pub use self::errors::NO_PARENT_ROW;
pub use self::exactness::check_stored;
pub use self::insert::{Destination, Importer, Insert, Load, NewRow, NewRows, OnConflict};
pub use self::parents::verify_parent;
pub use self::rules::{TableRules, ViewCheck, now_for};
pub use self::transition::Transition;
use self::writer::RowWriter;
pub use self::writer::violated_key;

/// What a statement gives a column.
pub enum Given {
    Default,
    Value(Expr),
}

pub struct Assignment {
    pub position: usize,
    /// Only this property of the column is set.
    pub property: Option<String>,
    pub value: Given,
}
