//! NEXTVAL, LASTVAL and SETVAL. The sequence's database and name are their first two arguments.

use sinter_sql::ast::{SequenceCall, SequenceFunction};
use sinter_types::{Collation, DataType, Result};

use super::Function;
use crate::typing::{INTEGER, Numeric};
use crate::{Expr, Settings, errors};

static NEXT: Function = Function::operator("nextval", |call| {
    Ok(call.host.sequences().next(call.text(0)?, call.text(1)?)?.into())
})
.volatile();

static LAST: Function = Function::operator("lastval", |call| {
    Ok(call.host.sequences().last(call.text(0)?, call.text(1)?)?.into())
})
.nullable()
.volatile();

static SET: Function = Function::operator("setval", |call| {
    let value = call.int(2)?;
    let has_moved = call.host.sequences().pass(call.text(0)?, call.text(1)?, value)?;
    Ok(has_moved.then(|| call.value(2).clone()).into())
})
.nullable()
.volatile();

/// `value` is the bound form of the call's own, if it has one.
pub(crate) fn bind(call: &SequenceCall, value: Vec<Expr>, settings: &Settings) -> Result<Expr> {
    let database = call.sequence.database.as_deref().or(settings.database);
    let names = [database.ok_or_else(errors::no_database)?, &call.sequence.name].map(|name| {
        Expr::literal(name.into(), DataType::varchar(name.len() as u32, Collation::default()))
    });
    let value = value.into_iter().map(|value| value.into_numeric(Numeric::Int));
    let function = match call.function {
        SequenceFunction::Next => &NEXT,
        SequenceFunction::Last => &LAST,
        SequenceFunction::Set => &SET,
    };
    Ok(function.applied_to(names.into_iter().chain(value).collect(), INTEGER))
}
