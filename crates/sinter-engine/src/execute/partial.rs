//! One group's aggregates, as far as its rows have come.

use sinter_expr::{Accumulator, Env};
use sinter_types::{Result, Row, Value};

use crate::logical::Grouping;

pub struct Partial {
    /// The carried slots of the group's first row.
    pub first_row: Row,
    pub accumulators: Vec<Accumulator>,
}

impl Partial {
    pub fn new(grouping: &Grouping, carried: &[usize], frame: &[Value]) -> Self {
        Self {
            first_row: carried.iter().map(|&slot| frame[slot].clone()).collect(),
            accumulators: grouping.aggregates.iter().map(|(call, _)| call.start()).collect(),
        }
    }

    /// As it starts.
    pub fn bytes(&self) -> usize {
        let values: usize = self.first_row.iter().map(Value::memory_bytes).sum();
        size_of::<Self>() + values + size_of_val(self.accumulators.as_slice())
    }

    /// For aggregates that do not grow.
    #[inline]
    pub fn add(&mut self, grouping: &Grouping, frame: &[Value], env: &Env) -> Result<()> {
        let mut calls = grouping.aggregates.iter().zip(&mut self.accumulators);
        calls.try_for_each(|((call, _), accumulator)| call.add(accumulator, frame, env))
    }
}
