//! The values and types of literals.

use sinter_sql::ast::Literal;
use sinter_types::{Charset, Collation, Context, DataType, DateTime, Decimal, Result, Time, Value};

use crate::{Expr, ExprKind, Settings, errors};

pub(crate) fn bind(literal: &Literal, settings: &Settings) -> Result<Expr> {
    let connection = settings.collation;
    Ok(match literal {
        Literal::Null => Expr::null(),
        Literal::Bool(truth) => Expr::boolean(*truth),
        Literal::Integer(integer) => typed((*integer).into(), connection),
        Literal::Decimal(digits) => typed(decimal(digits, settings.context)?, connection),
        Literal::Double(double) => typed((*double).into(), connection),
        Literal::Text(text) if connection == Collation::Binary => binary(text.as_bytes()),
        Literal::Text(text) => {
            typed(connection.charset().restrict(text).into_owned().into(), connection)
        }
        Literal::Bytes(bytes) => binary(bytes),
        Literal::Introduced { charset: Charset::Binary, bytes } => binary(bytes),
        Literal::Introduced { charset, bytes } => {
            let text = charset
                .decode(bytes)
                .map_err(|valid| errors::undecodable(*charset, bytes, valid))?;
            typed(text.into_owned().into(), charset.default_collation())
        }
        Literal::Hex(bytes) | Literal::Bit(bytes) => {
            let (value, unsigned) =
                (Value::Bytes(bytes.clone()), matches!(literal, Literal::Hex(_)));
            binary(bytes).stand_in(ExprKind::BinaryLiteral { value, unsigned })
        }
        Literal::Date(text) => temporal(text, "DATE", settings.context)?,
        Literal::Time(text) => temporal(text, "TIME", settings.context)?,
        Literal::Timestamp(text) => temporal(text, "DATETIME", settings.context)?,
    })
}

pub(crate) fn typed(value: Value, collation: Collation) -> Expr {
    let data_type = DataType::of(&value, collation);
    Expr::literal(value, data_type)
}

fn binary(bytes: &[u8]) -> Expr {
    typed(Value::Bytes(bytes.to_vec()), Collation::Binary)
}

fn decimal(digits: &str, context: &Context) -> Result<Value> {
    if let Some(decimal) = Decimal::parse(digits) {
        return Ok(decimal.into());
    }
    context.complain(errors::truncated_value("DECIMAL", digits))?;
    Ok(Decimal::largest(65, 0).into())
}

/// `DATE '..'` and its kin must be well formed, and of the kind that they name.
fn temporal(text: &str, kind: &str, context: &Context) -> Result<Expr> {
    let (value, from) = (text.into(), DataType::varchar(0, Collation::default()));
    let literal = if kind == "TIME" {
        let reading = Time::read(&value, &from, context).ok();
        reading.filter(|time| time.flaw.is_none() && !time.has_both_parts).map(|time| {
            Expr::literal(time.value.into(), DataType::Time { precision: time.precision })
        })
    } else {
        let reading = DateTime::read(&value, &from, context.sql_mode, context).ok();
        let has_time = kind == "DATETIME";
        reading.filter(|date| date.flaw.is_none() && date.has_both_parts == has_time).map(|date| {
            let precision = date.precision;
            let data_type =
                if has_time { DataType::DateTime { precision } } else { DataType::Date };
            Expr::literal(date.value.into(), data_type)
        })
    };
    literal.ok_or_else(|| errors::wrong_value(kind, text))
}
