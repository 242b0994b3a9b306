//! Stopping a statement from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use crate::{Error, Result};

/// Raised by KILL, a timeout or shutdown, and polled by scans and lock waits. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<Signal>);

#[derive(Debug, Default)]
struct Signal {
    /// Mirrors `cause.is_some()`, so that polling takes no lock.
    raised: AtomicBool,
    cause: Mutex<Option<Error>>,
}

impl Interrupt {
    pub fn raise(&self, cause: Error) {
        self.set(Some(cause));
    }

    pub fn clear(&self) {
        if self.0.raised.load(Ordering::Relaxed) {
            self.set(None);
        }
    }

    #[inline]
    pub fn check(&self) -> Result<()> {
        if !self.0.raised.load(Ordering::Relaxed) {
            return Ok(());
        }
        self.0.cause.lock().clone().map_or(Ok(()), Err)
    }

    fn set(&self, cause: Option<Error>) {
        let mut current = self.0.cause.lock();
        self.0.raised.store(cause.is_some(), Ordering::Relaxed);
        *current = cause;
    }
}
