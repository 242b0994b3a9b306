//! A whole cluster in one process, under faults, with every step decided by a seed.
//!
//! The nodes run the product's own store and engine over partitions in memory. Only their [`host`] is simulated:
//! its clocks, and the way to the partitions, where the [`scheduler`] switches between threads and
//! the [`weather`] strikes. The [`history`] records what the partitions did and what clients were
//! told, and each [`invariant`] is checked against that.
//!
//! `SINTER_SEEDS=100..2000` runs other seeds, and `SINTER_TRACE=1` prints each step of them.

mod audit;
mod builder;
mod clerk;
mod client;
mod dice;
mod exam;
mod history;
mod host;
mod invariant;
mod process;
mod query;
mod reader;
mod run;
mod safeguard;
mod scheduler;
mod schema;
mod tables;
mod theme;
mod weather;
mod world;
mod writer;

use std::collections::BTreeMap;
use std::ops::Range;

use self::invariant::Invariant::{self, *};
use self::invariant::Violation;
use self::run::run;
use self::safeguard::Safeguard;
use self::theme::Theme;

/// One for each theme.
const QUICK_SEEDS: Range<u64> = 0..7;
/// Those about schemas follow, until every event has been reached.
const FURTHER_SEEDS: Range<u64> = 7..400;
/// The search for what a missing safeguard breaks ends at the first seed that shows it.
const SEARCHED_SEEDS: Range<u64> = 0..100;

/// The seeds must reach these, and every fault and statement.
const EVENTS: [&str; 31] = [
    "scan among writes",
    "index scan among writes",
    "snapshot",
    "read of the log",
    "draw of ids",
    "unique index built",
    "step of a job that was taken over",
    "job paused",
    "job resumed",
    "new primary key",
    "column converted",
    "check added",
    "foreign key added",
    "TRUNCATE undone",
    "ALTER undone",
    "write in SQL",
    "purge",
    "rewrite of rows",
    "record in chunks",
    "index dropped",
    "deleted range",
    "rejoin",
    "fenced batch",
    "expired batch",
    "late batch that landed",
    "error: outcome unknown",
    "error: expelled",
    "error: read too old",
    "error: conflict",
    "error: duplicate",
    "error: foreign key",
];

#[test]
fn the_invariants_hold() {
    let chosen = std::env::var("SINTER_SEEDS").ok().map(|seeds| {
        let (start, end) = seeds.split_once("..").expect("SINTER_SEEDS is like 100..2000");
        start.parse().unwrap()..end.parse().unwrap()
    });
    let mut tally = Tally::default();
    chosen.clone().unwrap_or(QUICK_SEEDS).for_each(|seed| tally.run(seed));
    let mut further = FURTHER_SEEDS;
    while let Some(event) = tally.missing_event().filter(|_| chosen.is_none()) {
        let theme = match event.as_str() {
            "new primary key" => Theme::NewPrimaryKey,
            event if event.contains("index") => Theme::IndexBuilds,
            _ => Theme::Alterations,
        };
        let seed = further.find(|&seed| Theme::of_seed(seed) == theme);
        tally.run(seed.unwrap_or_else(|| panic!("no seed has reached: {event}")));
    }
    println!("{:#?}", tally.events);
    assert_eq!(tally.failures, 0, "some seeds have broken an invariant");
}

#[derive(Default)]
struct Tally {
    events: BTreeMap<String, usize>,
    failures: usize,
}

impl Tally {
    fn run(&mut self, seed: u64) {
        let report = run(seed, None);
        if let Some(Violation { invariant, detail }) = report.violation {
            println!("seed {seed} breaks invariant {}, {invariant:?}: {detail}", invariant as u8);
            self.failures += 1;
        }
        for (event, count) in report.tally {
            *self.events.entry(event).or_default() += count;
        }
    }

    fn missing_event(&self) -> Option<String> {
        let faults = weather::FAULTS.map(|(fault, _)| format!("{fault:?}"));
        let work = writer::STATEMENTS.map(|(_, name, _)| name).into_iter().chain(EVENTS);
        work.map(String::from).chain(faults).find(|event| !self.events.contains_key(event))
    }
}

#[test]
fn a_seed_decides_the_whole_run() {
    let seed = Theme::Alterations as u64;
    let report = run(seed, None);
    assert_eq!(report, run(seed, None));
    assert_ne!(report.trace, run(1, None).trace);
}

fn assert_needed(safeguard: Safeguard, invariant: Invariant) {
    let mut others = Vec::new();
    for seed in SEARCHED_SEEDS {
        match run(seed, Some(safeguard)).violation {
            Some(found) if found.invariant == invariant => {
                return println!("seed {seed}: {}", found.detail);
            }
            other => others.extend(other),
        }
    }
    panic!("no seed breaks {invariant:?} without {safeguard:?}, but some break {others:#?}");
}

macro_rules! without {
    ($($name:ident: $safeguard:ident breaks $invariant:ident,)+) => {$(
        #[test]
        fn $name() {
            assert_needed(Safeguard::$safeguard, $invariant);
        }
    )+};
}

without! {
    without_row_version_checks: RowVersionCheck breaks RowsEqualTheLog,
    without_the_outcome_check: OutcomeCheck breaks AnswersMatchTheLog,
    without_the_horizons_admission: HorizonAdmission breaks AnswersMatchTheLog,
    without_sending_once: SendingOnce breaks AnswersMatchTheLog,
    without_durable_settling: DurableSettling breaks OutcomesOutliveIntents,
    without_durable_hints: DurableHints breaks RowsHaveTheirHints,
    without_the_range_check: RangeCheck breaks ConstraintsHold,
    without_whole_reads: WholeReads breaks ScansReturnCurrentRows,
    without_the_horizon_in_replies: HorizonInReplies breaks SnapshotsAreWhole,
    without_the_fence: Fence breaks NothingCommitsLate,
    without_raising_clocks: RaisingClocks breaks RowsEqualTheLog,
    without_deleting: Deleting breaks GarbageDrains,
    without_parallel_rounds: ParallelRounds breaks WritesTakeFewRounds,
    without_counter_version_checks: CounterVersionCheck breaks IdsAreUnique,
}
