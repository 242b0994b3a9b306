//! Stopping a statement from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use parking_lot::Mutex;

use crate::{Error, Result, heap};

crate::mysql_errors! {
    out_of_time() = 3024 "HY000"
        "Query execution was interrupted, maximum statement execution time exceeded";
}

/// Raised by KILL, a timeout or shutdown, and polled by scans and lock waits. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<Signal>);

#[derive(Debug, Default)]
struct Signal {
    /// There is a cause or a deadline. Until then, polling takes no lock.
    armed: AtomicBool,
    reasons: Mutex<Reasons>,
}

#[derive(Debug, Default)]
struct Reasons {
    cause: Option<Error>,
    deadline: Option<Instant>,
}

impl Interrupt {
    pub fn raise(&self, cause: Error) {
        self.change(|reasons| reasons.cause = Some(cause));
    }

    /// Puts `cause` in place of the present one, but only if that has the `expected` code.
    pub fn exchange(&self, expected: Option<u16>, cause: Option<Error>) {
        self.change(|reasons| {
            if reasons.cause.as_ref().map(Error::code) == expected {
                reasons.cause = cause;
            }
        });
    }

    /// From the deadline on, it counts as raised.
    pub fn set_deadline(&self, deadline: Option<Instant>) {
        self.change(|reasons| reasons.deadline = deadline);
    }

    pub fn clear(&self) {
        if self.0.armed.load(Ordering::Relaxed) {
            self.change(|reasons| *reasons = Reasons::default());
        }
    }

    /// Also fails for a thread that holds too much memory.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if !self.0.armed.load(Ordering::Relaxed) {
            return heap::check();
        }
        match &*self.0.reasons.lock() {
            Reasons { cause: Some(cause), .. } => Err(cause.clone()),
            Reasons { deadline: Some(end), .. } if Instant::now() >= *end => Err(out_of_time()),
            _ => heap::check(),
        }
    }

    fn change(&self, edit: impl FnOnce(&mut Reasons)) {
        let mut reasons = self.0.reasons.lock();
        edit(&mut reasons);
        let armed = reasons.cause.is_some() || reasons.deadline.is_some();
        self.0.armed.store(armed, Ordering::Relaxed);
    }
}
