//! Timestamps, and the one door through which real time reaches the protocol.

use std::time::{Duration, Instant, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// Microseconds since the Unix epoch, on a clock that may run ahead of the wall's to keep order.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Timestamp(pub u64);

impl Timestamp {
    pub fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }
}

/// Time decides when to give up waiting, and never what is true.
pub trait Time: Send + Sync {
    /// May be wrong by any amount, and may go back.
    fn wall(&self) -> Timestamp;

    /// Since some fixed moment. Never goes back.
    fn elapsed(&self) -> Duration;

    fn sleep(&self, duration: Duration);

    /// `earlier` is from [`elapsed`](Self::elapsed).
    fn since(&self, earlier: Duration) -> Duration {
        self.elapsed().saturating_sub(earlier)
    }
}

pub struct SystemTime(Instant);

impl Default for SystemTime {
    fn default() -> Self {
        Self(Instant::now())
    }
}

impl Time for SystemTime {
    fn wall(&self) -> Timestamp {
        Timestamp(UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64)
    }

    fn elapsed(&self) -> Duration {
        self.0.elapsed()
    }

    fn sleep(&self, duration: Duration) {
        std::thread::sleep(duration);
    }
}
