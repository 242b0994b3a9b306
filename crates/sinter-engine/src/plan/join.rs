//! Orders the members of a join, and chooses how each finds its rows.
//!
//! Members are added one at a time, the cheapest first. Each is read anew for every row so far,
//! through an index on the join's columns, or is read once into a hash table. A condition is
//! checked as soon as its slots are filled.

use std::mem;

use sinter_expr::{Comparison, Expr, ExprKind};
use sinter_types::Result;
use sinter_types::errors::internal;

use super::access::{Goal, SORTED_ROW_COST};
use super::batching::batching;
use super::{Estimate, HashLookup, Operator, Planner};
use crate::logical::{
    Join, Member, Side, Source, SourceKind, for_each_slot, reads_frame, sides_of, slots_of,
};

/// Up to this many members, each is tried as the first.
const MAX_MEMBERS_TRIED_FIRST: usize = 6;
const HASHED_ROW_COST: f64 = 1.5;
/// How often a correlated query is guessed to run.
const CORRELATED_RUNS: f64 = 100.0;
/// The share of rows guessed to pass an equality that no index measures.
const SHARE_EQUAL: f64 = 0.1;

pub struct Joined {
    pub operator: Operator,
    pub estimate: Estimate,
    /// The rows come in the goal's order.
    pub is_ordered: bool,
}

/// A join, ready to be put in any order.
struct Parts {
    inputs: Vec<Input>,
    conditions: Vec<Condition>,
    keeps_order: bool,
}

struct Input {
    kind: InputKind,
    slots: Vec<usize>,
    /// Slots of other members that must be filled first.
    prerequisites: Vec<usize>,
    /// It gives the same rows whenever it is read in a statement.
    is_stable: bool,
}

enum InputKind {
    Table(Source),
    /// The operator is taken when the order is settled.
    Planned(Option<Operator>, Estimate),
    Optional(Parts),
}

struct Condition {
    expr: Expr,
    slots: Vec<usize>,
    reads_arguments: bool,
    is_volatile: bool,
}

/// Where in a join a member would go.
#[derive(Clone, Copy)]
struct Place<'a> {
    filled: &'a [bool],
    needed: &'a [bool],
    /// How many times the member would run.
    runs: f64,
    goal: &'a Goal,
    /// Build the real operator, rather than one to be weighed and dropped.
    is_final: bool,
}

impl Planner<'_> {
    /// `needed` marks the slots that anything reads.
    pub(super) fn join(&mut self, mut join: Join, needed: &[bool], goal: &Goal) -> Result<Joined> {
        if let [Member::Source(source @ Source { kind: SourceKind::Table(table), .. })] =
            &join.members[..]
            && !self.is_correlated
            && join.drivers.is_empty()
        {
            let conditions = mem::take(&mut join.conditions);
            let (operator, estimate) = self.read_table(source, table, conditions, needed, goal);
            return Ok(Joined { is_ordered: is_ordered(&operator, goal), operator, estimate });
        }
        let always_estimates = self.always_estimates;
        self.always_estimates |= !join.members.is_empty();
        let filled = vec![false; needed.len()];
        let runs = if self.is_correlated { CORRELATED_RUNS } else { 1.0 };
        let place = Place { filled: &filled, needed, runs, goal, is_final: true };
        let joined = self.join_with_best_driver(join, place);
        self.always_estimates = always_estimates;
        joined
    }

    fn join_with_best_driver(&mut self, mut join: Join, place: Place) -> Result<Joined> {
        let mut drivers = mem::take(&mut join.drivers);
        // Planning a nested query once for each driver would multiply at every level.
        if join.sources().iter().any(|source| !matches!(source.kind, SourceKind::Table(_))) {
            drivers.clear();
        }
        let driven = drivers.into_iter().take(MAX_MEMBERS_TRIED_FIRST).map(|driver| {
            let mut join = join.clone();
            join.members.insert(0, Member::Source(driver.source));
            join.conditions.extend(driver.conditions);
            join
        });
        let driven: Vec<Join> = driven.collect();
        let mut parts = self.prepare(join)?;
        let mut best = self.arrange(&mut parts, place)?;
        for join in driven {
            let mut parts = self.prepare(join)?;
            let other = self.arrange(&mut parts, place)?;
            if other.cost_to_reach(place.goal) < best.cost_to_reach(place.goal) {
                best = other;
            }
        }
        Ok(best)
    }

    fn prepare(&mut self, join: Join) -> Result<Parts> {
        let Join { members, conditions, keeps_order, .. } = join;
        let inputs = members.into_iter().map(|member| self.input(member, &conditions));
        let inputs = inputs.collect::<Result<_>>()?;
        let conditions = conditions.into_iter().map(Condition::new).collect();
        Ok(Parts { inputs, conditions, keeps_order })
    }

    fn input(&mut self, member: Member, conditions: &[Expr]) -> Result<Input> {
        let slots: Vec<usize> = member.slots().collect();
        let mut prerequisites = Vec::new();
        let (kind, is_stable) = match member {
            Member::Optional(join) => {
                let parts = self.prepare(join)?;
                let of_conditions = parts.conditions.iter().flat_map(|condition| &condition.slots);
                let of_inputs = parts.inputs.iter().flat_map(|input| &input.prerequisites);
                prerequisites
                    .extend(of_conditions.chain(of_inputs).filter(|slot| !slots.contains(slot)));
                (InputKind::Optional(parts), false)
            }
            Member::Source(source @ Source { kind: SourceKind::Table(_), .. }) => {
                (InputKind::Table(source), true)
            }
            Member::Source(source) => {
                let is_stable = match &source.kind {
                    SourceKind::Derived { arguments, .. } => {
                        for argument in arguments {
                            for_each_slot(argument, &mut |slot| prerequisites.push(slot));
                        }
                        arguments.is_empty()
                    }
                    SourceKind::Json(table) => {
                        for_each_slot(&table.document, &mut |slot| prerequisites.push(slot));
                        !reads_frame(&table.document) && !reads_arguments(&table.document)
                    }
                    SourceKind::System(_) => true,
                    _ => false,
                };
                let (operator, estimate) = self.plan_source(source, conditions)?;
                (InputKind::Planned(Some(operator), estimate), is_stable)
            }
        };
        Ok(Input { kind, slots, prerequisites, is_stable })
    }

    /// Joins the parts in the best order found. The estimate is for one run.
    fn arrange(&mut self, parts: &mut Parts, place: Place) -> Result<Joined> {
        let count = parts.inputs.len();
        let mut best: Option<(f64, usize)> = None;
        if place.is_final && !parts.keeps_order && (2..=MAX_MEMBERS_TRIED_FIRST).contains(&count) {
            for first in 0..count {
                if parts.inputs[first].can_follow(place.filled) {
                    let trial =
                        self.chain(parts, Some(first), Place { is_final: false, ..place })?;
                    let cost = trial.cost_to_reach(place.goal);
                    if best.is_none_or(|(lowest, _)| cost < lowest) {
                        best = Some((cost, first));
                    }
                }
            }
        }
        self.chain(parts, best.map(|(_, first)| first), place)
    }

    fn chain(&mut self, parts: &mut Parts, first: Option<usize>, start: Place) -> Result<Joined> {
        let Parts { inputs, conditions, keeps_order } = parts;
        let mut filled = start.filled.to_vec();
        let mut pending: Vec<&Condition> = conditions.iter().collect();
        let mut remaining: Vec<usize> = (0..inputs.len()).collect();
        // The limit says nothing of how many rows one member of several must give.
        let lead_goal = match inputs.len() {
            1 => start.goal.clone(),
            _ => Goal { order: start.goal.order.clone(), ..Goal::default() },
        };
        let no_goal = Goal::default();
        let may_batch =
            self.may_read_ahead && start.is_final && !conditions.iter().any(|it| it.is_volatile);

        let at_once = pending
            .extract_if(.., |condition| condition.is_ready(&filled, &[], remaining.is_empty()));
        let mut joined = Joined {
            operator: Operator::OneRow
                .filtered(at_once.map(|condition| condition.expr.clone()).collect()),
            estimate: Estimate { rows: 1.0, cost: 0.0 },
            is_ordered: true,
        };
        while !remaining.is_empty() {
            let is_lead = remaining.len() == inputs.len();
            // One expected row may well be several, and a scan for each would be ruinous.
            let runs = start.runs * if is_lead { 1.0 } else { joined.estimate.rows.max(2.0) };
            let goal = if is_lead { &lead_goal } else { &no_goal };
            let place = Place { filled: &filled, runs, goal, ..start };
            let next = match first {
                Some(first) if is_lead => first,
                _ => self.cheapest(inputs, &remaining, *keeps_order, &pending, place)?,
            };
            remaining.retain(|&other| other != next);
            let input = &mut inputs[next];
            let is_ready = |condition: &mut &Condition| {
                condition.is_ready(&filled, &input.slots, remaining.is_empty())
            };
            let ready: Vec<&Condition> = pending.extract_if(.., is_ready).collect();
            let step = self.step(input, &ready, place)?;
            let outer_slots = (0..filled.len()).filter(|&slot| filled[slot] && start.needed[slot]);
            let batching = may_batch
                .then(|| batching(&step.operator, outer_slots.collect(), start.goal.limit));
            input.slots.iter().for_each(|&slot| filled[slot] = true);
            joined = Joined {
                operator: joined.operator.joined(step.operator, batching.flatten()),
                estimate: Estimate {
                    rows: joined.estimate.rows * step.estimate.rows,
                    cost: joined.estimate.cost + joined.estimate.rows * step.estimate.cost,
                },
                is_ordered: joined.is_ordered && step.is_ordered,
            };
        }
        Ok(joined)
    }

    fn cheapest(
        &mut self,
        inputs: &mut [Input],
        remaining: &[usize],
        keeps_order: bool,
        pending: &[&Condition],
        place: Place,
    ) -> Result<usize> {
        let mut possible: Vec<usize> = remaining.to_vec();
        possible.retain(|&next| inputs[next].can_follow(place.filled));
        let mut best =
            (f64::INFINITY, *possible.first().ok_or_else(|| internal("a circular join"))?);
        if keeps_order || possible.len() == 1 {
            return Ok(best.1);
        }
        for next in possible {
            let input = &mut inputs[next];
            let ready = pending
                .iter()
                .filter(|condition| condition.is_ready(place.filled, &input.slots, false));
            let ready: Vec<&Condition> = ready.copied().collect();
            let Estimate { rows, cost } =
                self.step(input, &ready, Place { is_final: false, ..place })?.estimate;
            if cost + rows < best.0 {
                best = (cost + rows, next);
            }
        }
        Ok(best.1)
    }

    /// Plans one member, under the conditions that it makes ready.
    fn step(&mut self, input: &mut Input, ready: &[&Condition], place: Place) -> Result<Joined> {
        // A hash table would hide that no index serves the join.
        let must_look_up = self.requires_index && matches!(input.kind, InputKind::Table(_));
        if !input.is_stable || place.runs <= 1.0 || must_look_up {
            return self.read(input, ready, place);
        }
        let (own, joining): (Vec<&Condition>, Vec<&Condition>) =
            ready.iter().partition(|condition| condition.is_within(&input.slots));
        let trial = Place { is_final: false, ..place };
        let no_goal = Goal::default();
        let each_time = self.read(input, ready, trial)?.estimate;
        let once = self.read(input, &own, Place { goal: &no_goal, ..trial })?.estimate;

        let (mut stored_keys, mut sought_keys, mut others) = (Vec::new(), Vec::new(), Vec::new());
        for condition in joining {
            match condition.hash_keys(&input.slots) {
                Some((stored, sought)) => {
                    stored_keys.push(stored);
                    sought_keys.push(sought);
                }
                None => others.push(condition.expr.clone()),
            }
        }
        let found = if stored_keys.is_empty() {
            once.rows
        } else {
            (once.rows * SHARE_EQUAL).clamp(1.0, 10.0)
        };
        let rows = found.min(each_time.rows);
        let cost = (once.cost + once.rows * HASHED_ROW_COST) / place.runs + found;
        let has_index = matches!(input.kind, InputKind::Table(_)) && each_time.cost < once.cost;
        if has_index && (each_time.cost <= cost || input.is_locking()) {
            return self.read(input, ready, place);
        }
        let source = self.read(input, &own, Place { goal: &no_goal, ..place })?.operator;
        let carried = input.slots.iter().copied().filter(|&slot| place.needed[slot]).collect();
        self.hash_lookups += usize::from(place.is_final);
        let lookup =
            HashLookup { id: self.hash_lookups, input: source, stored_keys, sought_keys, carried };
        Ok(Joined {
            operator: Operator::HashLookup(Box::new(lookup)).filtered(others),
            estimate: Estimate { rows, cost },
            is_ordered: place.goal.order.is_empty(),
        })
    }

    /// Plans a member that is read from its start on each run.
    fn read(
        &mut self,
        input: &mut Input,
        conditions: &[&Condition],
        place: Place,
    ) -> Result<Joined> {
        let conditions: Vec<Expr> =
            conditions.iter().map(|condition| condition.expr.clone()).collect();
        let (operator, estimate) = match &mut input.kind {
            InputKind::Table(source) => {
                let SourceKind::Table(table) = &source.kind else {
                    return Err(internal("not a table"));
                };
                self.read_table(source, table, conditions, place.needed, place.goal)
            }
            InputKind::Planned(operator, estimate) => {
                let operator = operator.take_if(|_| place.is_final).unwrap_or(Operator::OneRow);
                (operator.filtered(conditions), *estimate)
            }
            InputKind::Optional(parts) => {
                let inner = self.arrange(parts, Place { goal: &Goal::default(), ..place })?;
                let (slots, input) = (input.slots.clone(), Box::new(inner.operator));
                let estimate = Estimate { rows: inner.estimate.rows.max(1.0), ..inner.estimate };
                (Operator::Optional { input, slots }.filtered(conditions), estimate)
            }
        };
        Ok(Joined { is_ordered: is_ordered(&operator, place.goal), operator, estimate })
    }
}

fn is_ordered(operator: &Operator, goal: &Goal) -> bool {
    goal.order.is_empty() || matches!(operator, Operator::Read(read) if read.is_ordered())
}

impl Joined {
    fn cost_to_reach(&self, goal: &Goal) -> f64 {
        let Estimate { rows, cost } = self.estimate;
        match goal.limit {
            _ if !self.is_ordered => cost + rows * SORTED_ROW_COST,
            Some(limit) if !goal.order.is_empty() => cost * (limit / rows).min(1.0),
            _ => cost,
        }
    }
}

impl Input {
    fn can_follow(&self, filled: &[bool]) -> bool {
        self.prerequisites.iter().all(|&slot| filled[slot])
    }

    fn is_locking(&self) -> bool {
        let InputKind::Table(source) = &self.kind else { return false };
        matches!(&source.kind, SourceKind::Table(table) if table.lock.is_some())
    }
}

impl Condition {
    fn new(expr: Expr) -> Self {
        Self {
            slots: slots_of([&expr]),
            reads_arguments: reads_arguments(&expr),
            is_volatile: expr.is_volatile(),
            expr,
        }
    }

    /// A volatile condition waits for the last member, so that it is asked once for each row.
    fn is_ready(&self, filled: &[bool], adding: &[usize], is_last: bool) -> bool {
        (is_last || !self.is_volatile)
            && self.slots.iter().all(|slot| filled[*slot] || adding.contains(slot))
    }

    /// Whether it says the same of a member's row whenever it is asked.
    fn is_within(&self, slots: &[usize]) -> bool {
        !self.is_volatile
            && !self.reads_arguments
            && self.slots.iter().all(|slot| slots.contains(slot))
    }

    /// The sides of an equality between a member and what comes before it, in that order.
    fn hash_keys(&self, slots: &[usize]) -> Option<(Side, Side)> {
        let (Comparison::Equal, left, right) = sides_of(&self.expr)? else { return None };
        let reads = |side: &Expr, own: bool| {
            side.contains(
                &|kind| matches!(kind, ExprKind::Column(slot) if slots.contains(slot) == own),
            )
        };
        let fits = |stored: &Side, sought: &Side| {
            !reads(&stored.expr, false)
                && !reads_arguments(&stored.expr)
                && !reads(&sought.expr, true)
        };
        match (fits(&left, &right), fits(&right, &left)) {
            _ if self.is_volatile => None,
            (true, _) => Some((left, right)),
            (_, is_mirrored) => is_mirrored.then_some((right, left)),
        }
    }
}

fn reads_arguments(expr: &Expr) -> bool {
    expr.contains(&|kind| matches!(kind, ExprKind::Outer(_)))
}
