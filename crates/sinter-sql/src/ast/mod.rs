//! The syntax tree.
//!
//! It records what a statement means, not how it was spelled: parentheses, synonyms and clauses
//! without effect leave no trace. Names keep their letter case. The parser bounds the depth of
//! every tree, so code that walks one may recurse.

mod account;
mod children;
mod comparison;
mod ddl;
mod dml;
mod expr;
mod names;
mod query;
mod replication;
mod sequence;
mod show;
mod statement;
mod transfer;

pub use account::*;
pub use ddl::*;
pub use dml::*;
pub use expr::*;
pub use query::*;
pub use replication::*;
pub use sequence::*;
pub use show::*;
pub use statement::*;
pub use transfer::*;
