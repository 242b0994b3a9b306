//! The one source of chance.

use std::ops::Range;
use std::time::Duration;

use parking_lot::Mutex;
use rand::distr::uniform::SampleUniform;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

pub struct Dice(Mutex<SmallRng>);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Mutex::new(SmallRng::seed_from_u64(seed)))
    }

    pub fn roll<T: SampleUniform + PartialOrd>(&self, range: Range<T>) -> T {
        self.0.lock().random_range(range)
    }

    pub fn one_in(&self, count: u32) -> bool {
        self.roll(0..count) == 0
    }

    pub fn pick<'a, T>(&self, choices: &'a [T]) -> &'a T {
        &choices[self.roll(0..choices.len())]
    }

    pub fn milliseconds(&self, range: Range<u64>) -> Duration {
        Duration::from_micros(self.roll(range.start * 1000..range.end * 1000))
    }
}
