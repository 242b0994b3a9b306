//! The guard of the stack, for binding, planning and running nested queries.

use sinter_types::Result;

use crate::errors;

/// The stack that one query may use before it starts another.
const STACK_BYTES_PER_QUERY: usize = 4 << 20;

/// Joins, expressions and nested queries each have a limit, but their product could still fill
/// the stack.
pub fn check_stack() -> Result<()> {
    match stacker::remaining_stack() {
        Some(bytes) if bytes < STACK_BYTES_PER_QUERY => Err(errors::stack_overrun()),
        _ => Ok(()),
    }
}
