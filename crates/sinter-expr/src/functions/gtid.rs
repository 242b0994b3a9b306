//! Functions on sets of GTIDs.

use std::time::Duration;

use sinter_types::errors::wrong_arguments;
use sinter_types::{GtidSet, Result, Value, clock};

use super::Takes::{Double, Text};
use super::{Call, Function, boolean, text};

const POLL_INTERVAL: Duration = Duration::from_millis(20);
const SET_CHARACTERS: u64 = 1 << 24;

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("gtid_subset", 2..=2, &[Text, Text], boolean, |call| {
        Ok(set(call, 0)?.without(&set(call, 1)?).is_empty().into())
    })
    .nullable(),
    Function::new("gtid_subtract", 2..=2, &[Text, Text], text::<SET_CHARACTERS>, |call| {
        Ok(set(call, 0)?.without(&set(call, 1)?).to_string().into())
    })
    .ascii()
    .nullable(),
    Function::new("wait_for_executed_gtid_set", 1..=2, &[Text, Double], boolean, wait)
        .nullable()
        .volatile(),
];

fn set(call: &Call, position: usize) -> Result<GtidSet> {
    call.text(position)?.parse()
}

/// Gives 1 if the time runs out. A timeout of zero never does.
fn wait(call: &Call) -> Result<Value> {
    let (wanted, started, seconds) = (set(call, 0)?, clock::now(), call.double(1).unwrap_or(0.0));
    if seconds < 0.0 {
        return Err(wrong_arguments("WAIT_FOR_EXECUTED_GTID_SET."));
    }
    while !wanted.without(&call.host.executed_gtids()?).is_empty() {
        if seconds > 0.0 && clock::since(started).as_secs_f64() >= seconds {
            return Ok(true.into());
        }
        call.host.interrupt().check()?;
        clock::sleep(POLL_INTERVAL);
    }
    Ok(false.into())
}
