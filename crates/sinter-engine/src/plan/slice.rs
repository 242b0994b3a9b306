//! The rows that a LIMIT lets through.

use sinter_expr::Env;
use sinter_sql::ast::{Limit, RowCount};
use sinter_types::errors::wrong_arguments;
use sinter_types::{DataType, Result, Value, convert};

#[derive(Clone, Copy)]
pub struct Slice {
    pub offset: u64,
    pub count: u64,
}

impl Slice {
    pub fn of(limit: Limit, env: &Env) -> Result<Self> {
        let value = |count| match count {
            RowCount::Literal(count) => Ok(count),
            RowCount::Parameter(index) => {
                let given = env.parameters.get(index).unwrap_or(&Value::Null);
                let from = DataType::of(given, Default::default());
                let count = match given {
                    Value::Int(count) => Some(*count),
                    _ => convert(given, &from, &DataType::BIGINT, env.context)?.as_int(),
                };
                count
                    .and_then(|count| count.try_into().ok())
                    .ok_or_else(|| wrong_arguments("LIMIT"))
            }
        };
        Ok(Self { offset: limit.offset.map_or(Ok(0), value)?, count: value(limit.count)? })
    }

    pub fn end(self) -> u64 {
        self.offset.saturating_add(self.count)
    }
}
