//! Aggregating one long read on several cores.
//!
//! The store cuts the read into parts. Each is summed up apart from the session, and the summaries are
//! merged in the order of the parts, so the groups come as one pass would give them. A part that fails,
//! warns, wants the session or has too many groups is read again by the statement's own thread.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, OnceLock};
use std::thread;

use foldhash::HashMap;
use sinter_expr::{Env, Expr, Sessionless};
use sinter_store::{Allowance, ScanPart, Visit};
use sinter_types::errors::internal;
use sinter_types::limits::THREAD_STACK_BYTES;
use sinter_types::{Context, Error, Interrupt, Result, Value};

use super::partial::Partial;
use super::read::{load, passes};
use super::record::{ENTRY_BYTES, write_key};
use super::{Flow, Runner};
use crate::logical::Grouping;
use crate::plan::{Group, Operator, TableRead};

const MAX_THREADS: usize = 16;

/// How many more threads all statements together may start.
static SPARE_THREADS: LazyLock<AtomicUsize> = LazyLock::new(|| {
    AtomicUsize::new(thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS) - 1)
});

/// The groups of one part, each after its key, in the order of their first rows.
pub struct Summary {
    pub groups: Vec<(Box<[u8]>, Partial)>,
    pub bytes: usize,
    rows_examined: u64,
    allowance: Allowance,
}

pub trait Gatherer {
    fn add(&mut self, frame: &[Value]) -> Result<()>;

    /// False, and nothing is taken, if there is no room for all of it.
    fn merge(&mut self, summary: Summary) -> Result<bool>;
}

/// What the threads share of the statement.
struct Work<'a> {
    grouping: &'a Grouping,
    carried: &'a [usize],
    wanted: &'a [bool],
    first_slot: usize,
    condition: Option<&'a Expr>,
    frame: &'a [Value],
    parameters: &'a [Value],
    outer: &'a [Value],
    interrupt: &'a Interrupt,
}

impl Runner<'_> {
    /// Gives the group's input to the gatherer.
    pub fn gather(
        &self,
        group: &Group,
        frame: &mut [Value],
        into: &mut impl Gatherer,
    ) -> Result<()> {
        let Some(read) = self.divisible_read(group) else {
            let add = &mut |frame: &mut [Value]| into.add(frame).map(|()| Flow::More);
            return self.run(&group.input, frame, add).map(drop);
        };
        let (ranges, mut examined) = (self.ranges(read, frame)?, 0);
        let mut add = |row: &mut [Value], frame: &mut [Value], into: &mut dyn Gatherer| {
            examined += 1;
            load(&read.wanted, row, &mut frame[read.first_slot..]);
            match self.passes(read, frame)? {
                true => into.add(frame).map(|()| Visit::Matched),
                false => Ok(Visit::Rejected),
            }
        };
        let scan = self.scan_of(read, &ranges);
        let parts = self.reader.transaction.scan_start(&scan, &mut |row| add(row, frame, into))?;
        let summaries = self.summarize(group, read, frame, &parts);
        let mut summed_up = 0;
        for (part, summary) in parts.iter().zip(summaries) {
            let summary = summary.into_inner();
            let rows = summary.as_ref().map_or(0, |summary| summary.rows_examined);
            match summary.map_or(Ok(false), |summary| into.merge(summary))? {
                true => summed_up += rows,
                false => part(&mut |row| add(row, frame, into))?,
            }
        }
        self.reader.execution.rows_examined.update(|before| before + examined + summed_up);
        Ok(())
    }

    pub fn divisible_read<'g>(&self, group: &'g Group) -> Option<&'g TableRead> {
        let Operator::Read(read) = &group.input else { return None };
        let is_plain =
            !read.index().is_log_fed() && !read.takes_candidates && !read.skips_mismatches;
        let is_own = self.fetched.is_none() && self.reader.execution.profile.get().is_none();
        let merges = group.grouping.aggregates.iter().all(|(call, _)| call.merges_exactly());
        (is_plain && is_own && merges).then_some(read)
    }

    /// One for each part, which is empty unless that has been summed up.
    fn summarize(
        &self,
        group: &Group,
        read: &TableRead,
        frame: &[Value],
        parts: &[Box<ScanPart>],
    ) -> Vec<OnceLock<Summary>> {
        let summaries: Vec<_> = parts.iter().map(|_| OnceLock::new()).collect();
        let (grouping, condition) = (&group.grouping, read.condition.as_ref());
        let arguments = grouping.aggregates.iter().flat_map(|(call, _)| call.expressions());
        if parts.len() < 2
            || grouping.keys.iter().chain(arguments).chain(condition).any(Expr::is_volatile)
        {
            return summaries;
        }
        let work = Work {
            grouping,
            carried: &group.carried,
            wanted: &read.wanted,
            first_slot: read.first_slot,
            condition,
            frame,
            parameters: self.env.parameters,
            outer: self.env.outer,
            interrupt: self.env.host.interrupt(),
        };
        let execution = self.reader.execution;
        let (pool, bytes) =
            (&execution.session.engine.work_memory, execution.memory_bytes() / parts.len());
        let next = AtomicUsize::new(0);
        on_spare_threads(parts.len() - 1, self.env.context, |context| {
            context.warnings.clear();
            while let place = next.fetch_add(1, Relaxed)
                && let Some(part) = parts.get(place)
            {
                match work.summarize(part, context, pool.allowance(bytes)) {
                    Ok(summary) => _ = summaries[place].set(summary),
                    // The other parts would most likely fare no better.
                    Err(_) => return next.store(parts.len(), Relaxed),
                }
            }
        });
        summaries
    }
}

impl Work<'_> {
    fn summarize(
        &self,
        part: &ScanPart,
        context: &Context,
        allowance: Allowance,
    ) -> Result<Summary> {
        let host = Sessionless::new(self.interrupt.clone(), unsuited);
        let env = &Env { context, parameters: self.parameters, outer: self.outer, host: &host };
        let mut summary = Summary { groups: Vec::new(), bytes: 0, rows_examined: 0, allowance };
        let mut places = HashMap::<Box<[u8]>, usize>::default();
        let (mut frame, mut key) = (self.frame.to_vec(), Vec::new());
        part(&mut |row| {
            summary.rows_examined += 1;
            load(self.wanted, row, &mut frame[self.first_slot..]);
            if !passes(self.condition, &frame, env)? {
                return Ok(Visit::Rejected);
            }
            let known = if self.grouping.keys.is_empty() {
                summary.groups.len().checked_sub(1)
            } else {
                write_key(&self.grouping.keys, &frame, env, &mut key)?;
                places.get(key.as_slice()).copied()
            };
            let place = known.unwrap_or(summary.groups.len());
            if known.is_none() {
                places.insert(key.as_slice().into(), place);
                summary.start(&key, Partial::new(self.grouping, self.carried, &frame))?;
            }
            summary.groups[place].1.add(self.grouping, &frame, env).map(|()| Visit::Matched)
        })?;
        host.check()?;
        if context.warnings.count() == 0 { Ok(summary) } else { Err(unsuited()) }
    }
}

impl Summary {
    fn start(&mut self, key: &[u8], partial: Partial) -> Result<()> {
        self.bytes += key.len() + ENTRY_BYTES + partial.bytes();
        self.groups.push((key.into(), partial));
        if self.allowance.admits(self.bytes) { Ok(()) } else { Err(unsuited()) }
    }
}

/// Runs `work` here and on up to `wanted` other threads, each with a copy of the context. If no
/// thread is spare, it does not run at all.
fn on_spare_threads(wanted: usize, context: &Context, work: impl Fn(&Context) + Sync) {
    let take = |spare: usize| Some(spare.saturating_sub(wanted));
    let count = SPARE_THREADS.fetch_update(Relaxed, Relaxed, take).unwrap_or(0).min(wanted);
    if count == 0 {
        return;
    }
    thread::scope(|scope| {
        for _ in 0..count {
            let (context, work) = (context.clone(), &work);
            let thread = thread::Builder::new().name("aggregate".to_owned());
            let _the_others_do_its_share =
                thread.stack_size(THREAD_STACK_BYTES).spawn_scoped(scope, move || work(&context));
        }
        work(&context.clone());
    });
    SPARE_THREADS.fetch_add(count, Relaxed);
}

fn unsuited() -> Error {
    internal("these rows are for the statement's own thread")
}
