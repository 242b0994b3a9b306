//! A formula runs in the importer, where there is no session.

use std::time::Duration;

use sinter_expr::{Host, NamedLocks, Sequences, SessionFact, TextSearch};
use sinter_types::{DataType, GtidSet, Interrupt, Result, Value};

use super::{Mapper, needs_session};

impl Host for Mapper<'_> {
    fn subquery(&self, _: usize, _: &[Value]) -> Result<Value> {
        Err(needs_session())
    }

    fn relevance(&self, _: TextSearch, _: &Value, _: &[Value], _: bool) -> Result<f64> {
        Err(needs_session())
    }

    fn user_variable(&self, _: &str) -> (Value, DataType) {
        (Value::Null, DataType::Null)
    }

    fn set_user_variable(&self, _: &str, _: Value, _: DataType) {}

    fn session(&self, _: SessionFact) -> Value {
        self.interrupt.raise(needs_session());
        Value::Null
    }

    fn set_last_insert_id(&self, _: u64) {}

    fn named_locks(&self) -> &dyn NamedLocks {
        self
    }

    fn sequences(&self) -> &dyn Sequences {
        self
    }

    fn executed_gtids(&self) -> Result<GtidSet> {
        Err(needs_session())
    }

    fn interrupt(&self) -> &Interrupt {
        &self.interrupt
    }
}

impl NamedLocks for Mapper<'_> {
    fn take(&self, _: &str, _: Duration) -> Result<bool> {
        Err(needs_session())
    }

    fn release(&self, _: &str) -> bool {
        false
    }

    fn release_all(&self) -> u64 {
        0
    }

    fn holder(&self, _: &str) -> Result<Option<u32>> {
        Err(needs_session())
    }
}

impl Sequences for Mapper<'_> {
    fn next(&self, _: &str, _: &str) -> Result<u64> {
        Err(needs_session())
    }

    fn last(&self, _: &str, _: &str) -> Result<Option<u64>> {
        Err(needs_session())
    }

    fn pass(&self, _: &str, _: &str, _: i128) -> Result<bool> {
        Err(needs_session())
    }
}
