//! Rules that several parts of a definition share.

use sinter_sql::ast::Encoding;
use sinter_types::{Collation, Error, Result, limits};

use crate::session::State;

/// MySQL enforces some of its rules for definitions only in strict mode.
pub fn complain(condition: Error, state: &State) -> Result<()> {
    if state.context.sql_mode.is_strict() {
        return Err(condition);
    }
    state.context.warn(condition);
    Ok(())
}

/// The first `limit` characters of a comment. `too_long` is the complaint if there are more.
pub fn fit_comment(
    comment: &str,
    limit: usize,
    too_long: impl FnOnce(usize) -> Error,
    state: &State,
) -> Result<String> {
    if comment.chars().count() > limit {
        complain(too_long(limit), state)?;
    }
    Ok(comment.chars().take(limit).collect())
}

/// MySQL's rule for the names of columns and indexes.
pub fn check_name(name: &str, wrong: impl FnOnce() -> Error) -> Result<()> {
    if name.chars().count() > limits::MAX_NAME_CHARS {
        return Err(sinter_sql::errors::name_too_long(name));
    }
    if name.is_empty() || name.ends_with(' ') || name.contains('\0') {
        Err(wrong())
    } else {
        Ok(())
    }
}

/// The collation that CHARACTER SET and COLLATE clauses choose, or without them `inherited`.
pub fn collation_of(encoding: Encoding, inherited: Collation) -> Result<Collation> {
    match (encoding.charset, encoding.collation) {
        (Some(charset), Some(collation)) if collation.charset() != charset => {
            Err(sinter_sql::errors::collation_mismatch(collation, charset))
        }
        (_, Some(collation)) => Ok(collation),
        (Some(charset), None) => Ok(charset.default_collation()),
        (None, None) => Ok(inherited),
    }
}
