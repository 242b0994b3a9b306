//! What is remembered of ready indexes, to spare RocksDB a read. The `Writer` keeps it true.

use super::gaps::Gaps;
use super::mutations::Mutation;
use super::point_cache::PointCache;

pub struct Shortcuts {
    pub points: PointCache,
    pub gaps: Gaps,
}

impl Shortcuts {
    /// Returns what follows each mutation that the view of `generation` will be the first to show.
    pub fn follower(&self, generation: u64) -> impl Fn(Mutation<'_>) + Copy {
        self.gaps.announce(generation);
        move |mutation| {
            if mutation.value.is_some() {
                self.gaps.follow_put(mutation.key);
            }
            self.points.follow(mutation, generation);
        }
    }
}
