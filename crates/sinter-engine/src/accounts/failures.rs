//! Counting wrong passwords, by user and address, so that they cannot be tried without end.

use std::collections::HashMap;
use std::net::IpAddr;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use sinter_types::limits::{FAILED_LOGIN_PERIOD, MAX_FAILED_LOGINS, MAX_USER_CHARS};

const MAX_SUSPECTS: usize = 4096;

#[derive(Default)]
pub struct Failures(Mutex<HashMap<Suspect, Streak>>);

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Suspect(String, IpAddr);

/// Those since the first, for one period.
struct Streak {
    began: Instant,
    count: u32,
}

impl Suspect {
    pub fn new(user: &str, address: IpAddr) -> Self {
        Self(user.chars().take(MAX_USER_CHARS + 1).collect(), address)
    }
}

impl Failures {
    /// For how much longer its tries are not looked at.
    pub fn ban(&self, suspect: &Suspect) -> Option<Duration> {
        let streaks = self.0.lock();
        streaks.get(suspect).filter(|streak| streak.count >= MAX_FAILED_LOGINS)?.time_left()
    }

    pub fn count(&self, suspect: Suspect) {
        let mut streaks = self.0.lock();
        if streaks.len() >= MAX_SUSPECTS && !streaks.contains_key(&suspect) {
            // A flood of names pushes out its own kind, and no long streak.
            let weight = |streak: &Streak| streak.time_left().map(|_| streak.count);
            let least = streaks.iter().min_by_key(|(_, streak)| weight(streak));
            least.map(|(suspect, _)| suspect.clone()).and_then(|it| streaks.remove(&it));
        }
        let first = || Streak { began: Instant::now(), count: 0 };
        let streak = streaks.entry(suspect).or_insert_with(first);
        if streak.time_left().is_none() {
            *streak = first();
        }
        streak.count = streak.count.saturating_add(1);
    }
}

impl Streak {
    fn time_left(&self) -> Option<Duration> {
        FAILED_LOGIN_PERIOD.checked_sub(self.began.elapsed())
    }
}
