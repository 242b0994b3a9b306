//! GET_LOCK and its family.

use std::time::Duration;

use sinter_types::limits::MAX_NAME_CHARS;
use sinter_types::{Result, Value};

use super::Takes::{Int, Text};
use super::{Call, Function, boolean, unsigned};

mod errors {
    sinter_types::mysql_errors! {
        wrong_name(name) = 3057 "42000"
            "Incorrect user-level lock name '{name}'. The name is empty, NULL, or can not be \
             expressed in the current character-set.";
        name_too_long(name, limit) = 4163 "42000"
            "User-level lock name '{name}' should not exceed {limit} characters.";
    }
}

pub(super) static FUNCTIONS: &[Function] = &[
    of_lock(Function::new("get_lock", 2..=2, &[Text, Int], boolean, get_lock)),
    of_lock(Function::new("release_lock", 1..=1, &[Text], boolean, release_lock)),
    of_lock(Function::new("is_free_lock", 1..=1, &[Text], boolean, |call| {
        Ok(holder(call)?.is_none().into())
    })),
    of_lock(Function::new("is_used_lock", 1..=1, &[Text], unsigned, |call| {
        Ok(holder(call)?.map(u64::from).into())
    })),
    Function::new("release_all_locks", 0..=0, &[], unsigned, |call| {
        Ok(call.host.named_locks().release_all().into())
    })
    .volatile(),
];

const fn of_lock(function: Function) -> Function {
    function.sees_nulls().nullable().volatile()
}

/// Names ignore case.
fn name(call: &Call) -> Result<String> {
    if call.value(0).is_null() {
        return Err(errors::wrong_name("NULL"));
    }
    match call.text(0)? {
        "" => Err(errors::wrong_name("")),
        name if name.chars().count() > MAX_NAME_CHARS => {
            Err(errors::name_too_long(name, MAX_NAME_CHARS))
        }
        name => Ok(name.to_lowercase()),
    }
}

fn holder(call: &Call) -> Result<Option<u32>> {
    call.host.named_locks().holder(&name(call)?)
}

/// A negative timeout never ends.
fn get_lock(call: &Call) -> Result<Value> {
    let seconds = u64::try_from(call.int_or(1, 0));
    let timeout = seconds.map_or(Duration::MAX, Duration::from_secs);
    Ok(call.host.named_locks().take(&name(call)?, timeout)?.into())
}

/// Gives 0 if the lock is another session's, and NULL if it is nobody's.
fn release_lock(call: &Call) -> Result<Value> {
    if call.host.named_locks().release(&name(call)?) {
        return Ok(true.into());
    }
    Ok(holder(call)?.map(|_| false).into())
}
