//! Random schema changes, undos, writes and kills, against a model in memory.
//!
//! The model (`definition`, `table`, `database`, `undo`) says what each statement must do before it
//! is sent: succeed, or fail with a certain error and change nothing. After every step the tables,
//! their rows and each index must equal the model's (`compare`).
//!
//! `SINTER_MODEL_SEEDS=100..200`, or one number, runs other seeds. A failure prints its statements.
//! A seed fixes the dice, but not where a kill lands, so a history may take another way after one.

mod clauses;
mod codes;
mod compare;
mod database;
mod definition;
mod overlap;
mod run;
mod statements;
mod table;
mod undo;

use std::collections::BTreeSet;
use std::ops::Range;

use self::run::Run;

const STEPS_PER_SEED: usize = 150;
const USUAL_SEEDS: Range<u64> = 0..4;
/// Further seeds run until each kind of step has been tried, but not beyond this one.
const LAST_SEED: u64 = 40;

const KINDS: &str = "insert, update, delete, refused write, create a table, drop a table, truncate, \
    rename a table, add a column, add a computed column, drop a column, rename a column, \
    move a column, set a default, widen a type, narrow a type, convert a type, change a collation, \
    allow NULL, forbid NULL, add an index, add a unique key, drop an index, rename an index, \
    hide an index, drop the primary key, replace the primary key, add a check, add a foreign key, \
    drop a constraint, several clauses, refused change, undo an alteration, undo a creation, \
    undo a drop, undo a truncation, undo an undo, undo an old change, refused undo, purge, \
    write during a job, pause and resume a job, cancel a job, kill during a job, \
    kill during an undo's job, kill at a random moment";

/// Returns the kinds of step that it has tried.
fn run(seed: u64) -> BTreeSet<&'static str> {
    // Now and then, tables that take a job several steps.
    let mut run = Run::start(seed, if seed % 16 == 15 { 3000 } else { 120 });
    for _ in 0..STEPS_PER_SEED {
        while run.step().is_none() {}
    }
    run.assert_nothing_mended();
    std::mem::take(&mut run.tried)
}

fn chosen_seeds() -> Option<Range<u64>> {
    let text = std::env::var("SINTER_MODEL_SEEDS").ok()?;
    let (first, end) = text.split_once("..").unwrap_or((&text, ""));
    let first = first.parse().unwrap();
    Some(first..end.parse().unwrap_or(first + 1))
}

#[test]
fn rows_and_indexes_follow_the_model_through_changes_undos_and_kills() {
    if let Some(seeds) = chosen_seeds() {
        return seeds.map(run).for_each(drop);
    }
    let mut untried: BTreeSet<_> = KINDS.split(", ").collect();
    for seed in 0..=LAST_SEED {
        if USUAL_SEEDS.contains(&seed) || !untried.is_empty() {
            untried = &untried - &run(seed);
        }
    }
    assert!(untried.is_empty(), "never happened: {untried:?}");
}
