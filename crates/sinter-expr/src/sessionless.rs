//! The host of expressions that run where there is no session.

use std::cell::Cell;
use std::time::Duration;

use sinter_types::{DataType, Error, GtidSet, Interrupt, Result, Value};

use crate::{Host, NamedLocks, Sequences, SessionFact, TextSearch};

pub struct Sessionless {
    interrupt: Interrupt,
    refusal: fn() -> Error,
    has_refused: Cell<bool>,
}

impl Sessionless {
    pub fn new(interrupt: Interrupt, refusal: fn() -> Error) -> Self {
        Self { interrupt, refusal, has_refused: Cell::new(false) }
    }

    /// Fails if an expression has wanted a session, which not every request can fail for.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.has_refused.get() { Err(self.refuse()) } else { Ok(()) }
    }

    fn refuse(&self) -> Error {
        self.has_refused.set(true);
        (self.refusal)()
    }
}

impl Host for Sessionless {
    fn subquery(&self, _: usize, _: &[Value]) -> Result<Value> {
        Err(self.refuse())
    }

    fn relevance(&self, _: TextSearch, _: &Value, _: &[Value], _: bool) -> Result<f64> {
        Err(self.refuse())
    }

    fn user_variable(&self, _: &str) -> (Value, DataType) {
        self.refuse();
        (Value::Null, DataType::Null)
    }

    fn set_user_variable(&self, _: &str, _: Value, _: DataType) {
        self.refuse();
    }

    fn session(&self, _: SessionFact) -> Value {
        self.refuse();
        Value::Null
    }

    fn set_last_insert_id(&self, _: u64) {
        self.refuse();
    }

    fn named_locks(&self) -> &dyn NamedLocks {
        self
    }

    fn sequences(&self) -> &dyn Sequences {
        self
    }

    fn executed_gtids(&self) -> Result<GtidSet> {
        Err(self.refuse())
    }

    fn interrupt(&self) -> &Interrupt {
        &self.interrupt
    }
}

impl NamedLocks for Sessionless {
    fn take(&self, _: &str, _: Duration) -> Result<bool> {
        Err(self.refuse())
    }

    fn release(&self, _: &str) -> bool {
        self.refuse();
        false
    }

    fn release_all(&self) -> u64 {
        self.refuse();
        0
    }

    fn holder(&self, _: &str) -> Result<Option<u32>> {
        Err(self.refuse())
    }
}

impl Sequences for Sessionless {
    fn next(&self, _: &str, _: &str) -> Result<u64> {
        Err(self.refuse())
    }

    fn last(&self, _: &str, _: &str) -> Result<Option<u64>> {
        Err(self.refuse())
    }

    fn pass(&self, _: &str, _: &str, _: i128) -> Result<bool> {
        Err(self.refuse())
    }
}
