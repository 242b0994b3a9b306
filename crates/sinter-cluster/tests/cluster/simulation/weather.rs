//! The faults of one run. Each seed has its own selection, so that no kind always hides another.

use std::collections::BTreeMap;
use std::time::Duration;

use sinter_cluster::backend::Partition;

use super::dice::Dice;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    Crash,
    /// A whole node stands still, for about as long as its lease lasts or longer.
    Pause,
    /// One thread stands still, for long enough that the cleaner can pass it.
    Stall,
    ClockJump,
    /// A node finds that a day has passed, so its reads no longer hold the horizon back.
    TimeLeap,
    Outage,
    RefusedBatch,
    /// It is applied at once, or never.
    UnansweredBatch,
    LateBatch,
    FailedRead,
}

/// Each fault, and in how many steps that write it strikes once.
pub const FAULTS: [(Fault, u32); 10] = [
    (Fault::Crash, 1200),
    (Fault::Pause, 600),
    (Fault::Stall, 60),
    (Fault::ClockJump, 100),
    (Fault::TimeLeap, 100),
    (Fault::Outage, 600),
    (Fault::RefusedBatch, 50),
    (Fault::UnansweredBatch, 30),
    (Fault::LateBatch, 30),
    (Fault::FailedRead, 100),
];

pub struct Weather {
    pub odds: BTreeMap<Fault, u32>,
    /// Clients stop with the faults.
    pub is_calm: bool,
    /// The most that one leg of a request usually takes.
    pub latency_milliseconds: u64,
    /// The most items that a partition puts in a page.
    pub page_items: usize,
    /// The longest pause within a read. Long reads see more change, and hold the cleaner back.
    pub dawdle_milliseconds: u64,
    /// Until when partitions are unreachable.
    pub outages: BTreeMap<Partition, Duration>,
}

impl Weather {
    pub fn fair() -> Self {
        Self {
            odds: BTreeMap::new(),
            is_calm: false,
            latency_milliseconds: 5,
            page_items: usize::MAX,
            dawdle_milliseconds: 1,
            outages: BTreeMap::new(),
        }
    }

    /// With the `given` faults, or else with about half of all.
    pub fn stormy(dice: &Dice, given: Option<&[Fault]>) -> Self {
        let is_chosen = |fault| given.map_or_else(|| dice.one_in(2), |it| it.contains(&fault));
        Self {
            odds: FAULTS.into_iter().filter(|&(fault, _)| is_chosen(fault)).collect(),
            latency_milliseconds: dice.roll(8..24),
            page_items: *dice.pick(&[1, 2, 4, usize::MAX]),
            dawdle_milliseconds: *dice.pick(&[3000, 600, 200]),
            ..Self::fair()
        }
    }

    pub fn calm() -> Self {
        Self { is_calm: true, ..Self::fair() }
    }
}
