//! NEXTVAL, LASTVAL and SETVAL for one session.

use sinter_expr::Sequences;
use sinter_store::{CounterId, Shift};
use sinter_types::Result;

use super::State;
use crate::sequence::{Source, errors};

impl State<'_> {
    /// Makes `value` what LASTVAL gives.
    pub fn remember_drawn(&self, counter: CounterId, value: u64) {
        self.last_values.borrow_mut().insert(counter, value);
    }
}

impl Sequences for State<'_> {
    fn next(&self, database: &str, name: &str) -> Result<u64> {
        let store = &self.engine.store;
        let Source { counter, series, .. } = Source::find(&store.catalog(), database, name)?;
        let value = store.counters().take(counter, 1, series)?.next();
        let value = value.ok_or_else(|| errors::exhausted(format_args!("{database}.{name}")))?;
        self.remember_drawn(counter, value);
        Ok(value)
    }

    fn last(&self, database: &str, name: &str) -> Result<Option<u64>> {
        let source = Source::find(&self.engine.store.catalog(), database, name)?;
        Ok(self.last_values.borrow().get(&source.counter).copied())
    }

    fn pass(&self, database: &str, name: &str, value: i128) -> Result<bool> {
        let store = &self.engine.store;
        let Source { counter, series, min } = Source::find(&store.catalog(), database, name)?;
        if value > series.max.into() {
            let name = format_args!("{database}.{name}");
            return Err(errors::out_of_range("The value", name, min, series.max));
        }
        match u64::try_from(value) {
            Ok(value) if value >= series.offset => {
                Ok(store.counters().shift(counter, Shift::UpTo(value + 1))? <= value + 1)
            }
            _ => Ok(false),
        }
    }
}
