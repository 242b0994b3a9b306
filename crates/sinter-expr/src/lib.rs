//! Typed expressions: binding, evaluation and the function registry.
//!
//! [`bind`] turns a syntax tree into an [`Expr`]. It settles every type, collation and conversion
//! by MySQL's rules, so evaluation decides nothing again and the planner can read the tree.

mod aggregate;
mod arithmetic;
mod bind;
mod bits;
mod cast;
mod coercibility;
mod compare;
mod conditional;
mod conversion;
mod env;
mod errors;
mod eval;
mod expr;
mod functions;
mod literal;
mod predicates;
mod property;
mod sessionless;
mod typing;
mod unify;
mod variables;

pub use aggregate::{Accumulator, Aggregate};
pub use arithmetic::Arithmetic;
pub use bind::bind;
pub use coercibility::Coercibility;
pub use env::{Env, Host, NamedLocks, Scope, Sequences, SessionFact, Settings};
pub use expr::{Expr, ExprKind, TextSearch};
pub use functions::{FunctionCall, JsonTable};
pub use sessionless::Sessionless;
pub use sinter_sql::ast::Comparison;
pub use unify::common_type;
pub use variables::as_user_variable;
