//! Functions that tell about the session or about their argument's type, and SLEEP.

use std::time::{Duration, Instant};

use sinter_types::errors::wrong_arguments;
use sinter_types::{Collation, DataType, Result, Value};

use super::Takes::{Double, Int};
use super::{Call, Function, Signature, integer, unsigned};
use crate::coercibility::{Coercibility, Derivation};
use crate::expr::only;
use crate::typing::bigint;
use crate::{Expr, SessionFact, Settings};

/// How long SLEEP may take to notice an interrupt.
const SLEEP_SLICE: Duration = Duration::from_millis(10);

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("database", 0..=0, &[], system::<64>, |call| fact(call, SessionFact::Database))
        .wide()
        .nullable()
        .per_statement(),
    Function::new("user", 0..=0, &[], system::<288>, |call| fact(call, SessionFact::User))
        .wide()
        .nullable()
        .per_statement(),
    Function::new("current_user", 0..=0, &[], system::<288>, |call| {
        fact(call, SessionFact::CurrentUser)
    })
    .wide()
    .nullable()
    .per_statement(),
    Function::new("version", 0..=0, &[], system::<64>, |call| fact(call, SessionFact::Version))
        .wide()
        .per_statement(),
    Function::new("connection_id", 0..=0, &[], unsigned, |call| {
        fact(call, SessionFact::ConnectionId)
    })
    .per_statement(),
    Function::new("row_count", 0..=0, &[], integer, |call| fact(call, SessionFact::RowCount))
        .per_statement(),
    Function::new("found_rows", 0..=0, &[], integer, |call| fact(call, SessionFact::FoundRows))
        .per_statement(),
    Function::rewritten("last_insert_id", 0..=1, last_insert_id),
    Function::new("sleep", 1..=1, &[Double], integer, sleep).sees_nulls().volatile(),
    Function::rewritten("charset", 1..=1, |arguments, _| {
        name(arguments, |collation| collation.charset().name())
    }),
    Function::rewritten("collation", 1..=1, |arguments, _| name(arguments, Collation::name)),
    Function::rewritten("coercibility", 1..=1, |arguments, _| {
        Ok(Expr::literal(Value::Int(only(arguments)?.coercibility as i128), bigint(10, false)))
    }),
];

fn system<const LENGTH: u32>(signature: &mut Signature) -> Result<DataType> {
    signature.coercibility = Coercibility::SystemConstant;
    Ok(DataType::varchar(LENGTH, Collation::Utf8mb3GeneralCi))
}

fn fact(call: &Call, fact: SessionFact) -> Result<Value> {
    Ok(call.host.session(fact))
}

fn last_insert_id(arguments: Vec<Expr>, settings: &Settings) -> Result<Expr> {
    static READ: Function = Function::new("last_insert_id", 0..=0, &[], unsigned, |call| {
        fact(call, SessionFact::LastInsertId)
    })
    .per_statement();
    static WRITE: Function =
        Function::new("last_insert_id", 1..=1, &[Int], remembered_type, remember)
            .sees_nulls()
            .volatile();
    if arguments.is_empty() { &READ } else { &WRITE }.bind(arguments, settings)
}

fn remembered_type(signature: &mut Signature) -> Result<DataType> {
    signature.nullable = signature.argument(0)?.nullable;
    unsigned(signature)
}

fn remember(call: &Call) -> Result<Value> {
    let id = call.value(0).as_int().map(|id| id as u64);
    call.host.set_last_insert_id(id.unwrap_or(0));
    Ok(id.into())
}

/// Gives 1 if it was cut short. A statement with more to do then meets the interrupt itself.
fn sleep(call: &Call) -> Result<Value> {
    let duration = match call.value(0) {
        Value::Double(seconds @ 0.0..) => {
            Duration::try_from_secs_f64(*seconds).unwrap_or(Duration::MAX)
        }
        _ if call.context.sql_mode.is_strict() => return Err(wrong_arguments("sleep.")),
        _ => {
            call.context.warn(wrong_arguments("sleep."));
            Duration::ZERO
        }
    };
    let start = Instant::now();
    while let Some(left) = duration.checked_sub(start.elapsed()) {
        if call.host.interrupt().check().is_err() {
            return Ok(true.into());
        }
        std::thread::sleep(left.min(SLEEP_SLICE));
    }
    Ok(false.into())
}

fn name(arguments: Vec<Expr>, of: fn(Collation) -> &'static str) -> Result<Expr> {
    let argument = only(arguments)?;
    let is_stored_json = argument.data_type == DataType::Json && argument.is_column();
    let collation = Derivation::of(&argument, Collation::Binary).collation;
    let name = of(if is_stored_json { Collation::Binary } else { collation });
    let literal = Expr::literal(name.into(), DataType::varchar(64, Collation::Utf8mb3GeneralCi));
    Ok(Expr { nullable: true, ..literal })
}
