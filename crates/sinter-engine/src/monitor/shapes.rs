//! Statistics for each shape of statement, by account and current database.

use std::hash::BuildHasher;
use std::time::Duration;

use foldhash::HashMap;
use parking_lot::Mutex;
use sinter_catalog::AccountId;
use sinter_types::limits::MAX_STATEMENT_SHAPES;

use crate::explain;
use crate::program::Program;
use crate::state::State;

const SHARDS: usize = 16;
const MAX_PLAN_BYTES: usize = 4 << 10;

#[derive(Default)]
pub struct Shapes {
    shards: [Mutex<HashMap<(AccountId, u64), Shape>>; SHARDS],
    hasher: foldhash::fast::RandomState,
}

#[derive(Clone, Default)]
pub struct Shape {
    pub text: String,
    pub user: String,
    pub database: Option<String>,
    pub runs: u64,
    pub errors: u64,
    pub total_time: Duration,
    pub longest_time: Duration,
    pub rows_examined: u64,
    /// Sent or changed.
    pub rows: u64,
    /// That of a run which took at least half the longest time.
    pub plan: Option<String>,
    planned_run_time: Duration,
}

pub struct Run<'a> {
    pub shape: &'a [u8],
    pub time: Duration,
    pub has_failed: bool,
    pub rows_examined: u64,
    pub rows: u64,
    pub program: Option<&'a Program>,
}

impl Shapes {
    pub fn add(&self, run: &Run, state: &State) {
        let (account, hash) =
            (&state.identity.account, self.hasher.hash_one((run.shape, &state.database)));
        let (shard, key) = (&self.shards[(hash >> 32) as usize % SHARDS], (account.id, hash));
        let mut shapes = shard.lock();
        if shapes.len() >= MAX_STATEMENT_SHAPES / SHARDS && !shapes.contains_key(&key) {
            let cheapest = shapes.iter().min_by_key(|(_, it)| it.total_time).map(|(key, _)| *key);
            shapes.retain(|key, _| Some(*key) != cheapest);
        }
        let shape = shapes.entry(key).or_insert_with(|| Shape {
            text: String::from_utf8_lossy(run.shape).into_owned(),
            user: account.name.user.clone(),
            database: state.database.clone(),
            ..Shape::default()
        });
        shape.runs += 1;
        shape.errors += u64::from(run.has_failed);
        shape.total_time += run.time;
        shape.longest_time = shape.longest_time.max(run.time);
        shape.rows_examined += run.rows_examined;
        shape.rows += run.rows;

        let is_shown = |it: &&Program| it.uses_tables && it.rows().is_some() && !it.has_secret_plan;
        let is_due = run.time / 2 >= shape.planned_run_time;
        let Some(program) = run.program.filter(|it| is_due && is_shown(it)) else { return };
        shape.planned_run_time = run.time;
        drop(shapes);
        let plan = explain::tree_text(program, None);
        let plan = plan[..plan.floor_char_boundary(MAX_PLAN_BYTES)].to_owned();
        shard.lock().entry(key).and_modify(|shape| shape.plan = Some(plan));
    }

    /// The costliest first.
    pub fn list(&self) -> Vec<Shape> {
        let of_shard =
            |shard: &Mutex<HashMap<_, Shape>>| Vec::from_iter(shard.lock().values().cloned());
        let mut shapes: Vec<_> = self.shards.iter().flat_map(of_shard).collect();
        shapes.sort_by_key(|shape| std::cmp::Reverse(shape.total_time));
        shapes
    }
}
