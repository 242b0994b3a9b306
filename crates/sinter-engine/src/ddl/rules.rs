//! Rules that several parts of a definition share.

use sinter_types::{Error, Result, limits};

use crate::state::State;

/// The first `limit` characters of a comment. `too_long` is the complaint if there are more.
pub fn fit_comment(
    comment: &str,
    limit: usize,
    too_long: impl FnOnce(usize) -> Error,
    state: &State,
) -> Result<String> {
    if comment.chars().count() > limit {
        state.complain_of_definition(too_long(limit))?;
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
