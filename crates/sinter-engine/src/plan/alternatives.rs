//! Reads an OR through several indexes, one after another.
//!
//! Each read passes over the rows that an earlier one's alternatives admit, so no row comes twice
//! and none needs to be remembered. That takes a snapshot or locks. On a remote store a plain read may
//! have neither, so each read tests the whole condition, and repeats are removed by primary key.

use std::collections::BTreeMap;
use std::mem;

use sinter_catalog::Table;
use sinter_expr::{Expr, ExprKind};

use super::access::{Goal, SORTED_ROW_COST};
use super::ranges::key_columns;
use super::{Estimate, KeyColumn, Operator, Planner, TableRead, all_of};
use crate::logical::{Source, TableSource};

/// Each alternative is planned on its own, so more than this are not tried.
const MAX_ALTERNATIVES: usize = 64;

impl Planner<'_> {
    /// Returns the read, and how many rows it is expected to give.
    pub(super) fn read_table(
        &mut self,
        source: &Source,
        table: &TableSource,
        conditions: Vec<Expr>,
        needed: &[bool],
        goal: &Goal,
    ) -> (Operator, Estimate) {
        let has_alternatives = table.table.indexes.len() > 1
            && conditions.iter().any(|condition| alternatives(condition).is_some())
            && !conditions.iter().any(Expr::is_volatile);
        if !has_alternatives {
            let (read, estimate) = self.read_index(source, table, conditions, needed, goal);
            return (Operator::Read(read), estimate);
        }
        let always_estimates = mem::replace(&mut self.always_estimates, true);
        let (read, estimate) = self.read_index(source, table, conditions.clone(), needed, goal);
        // It would take its snapshot between two reads that have none.
        let is_unsafe =
            self.store.remote().is_some() && table.table.log_fed_indexes().next().is_some();
        let ordinary = is_unsafe.then(|| table.without_log_fed());
        let table = ordinary.as_ref().unwrap_or(table);
        let mut plan =
            |conditions| self.read_index(source, table, conditions, needed, &Goal::default());
        let union = if read.path.is_unique { None } else { union(&conditions, &mut plan) };
        self.always_estimates = always_estimates;
        let sorting = if goal.order.is_empty() { 0.0 } else { SORTED_ROW_COST };
        match union {
            Some((reads, total)) if total.cost + total.rows * sorting < estimate.cost => {
                if self.store.remote().is_some() && table.lock.is_none() {
                    return (distinct_candidates(reads, source, &table.table, &conditions), total);
                }
                (index_union(reads), total)
            }
            _ => (Operator::Read(read), estimate),
        }
    }
}

fn index_union(reads: Vec<TableRead>) -> Operator {
    Operator::IndexUnion(reads.into_iter().map(|read| Operator::Read(Box::new(read))).collect())
}

fn distinct_candidates(
    mut reads: Vec<TableRead>,
    source: &Source,
    table: &Table,
    conditions: &[Expr],
) -> Operator {
    let (key, first_slot) = (key_columns(table, table.primary_key()), source.slots.start);
    for read in &mut reads {
        key.iter().for_each(|column| read.wanted[column.position] = true);
        (read.condition, read.takes_candidates) = (all_of(conditions.to_vec()), true);
    }
    let keys = key.iter().map(|&KeyColumn { position, .. }| {
        Expr::column(first_slot + position, table.columns[position].data_type.clone(), false)
    });
    let wanted = reads.first().into_iter().flat_map(TableRead::wanted_positions);
    let carried = wanted.map(|position| first_slot + position).collect();
    Operator::Distinct { input: Box::new(index_union(reads)), keys: keys.collect(), carried }
}

fn alternatives(condition: &Expr) -> Option<&[Expr]> {
    match &condition.kind {
        ExprKind::Or(terms) if terms.len() <= MAX_ALTERNATIVES => Some(terms),
        _ => None,
    }
}

/// Splits the first OR that several indexes answer between them.
fn union(
    conditions: &[Expr],
    plan: &mut impl FnMut(Vec<Expr>) -> (Box<TableRead>, Estimate),
) -> Option<(Vec<TableRead>, Estimate)> {
    let mut disjunctions =
        conditions.iter().enumerate().filter_map(|(place, it)| Some((place, alternatives(it)?)));
    let (place, by_index) = disjunctions.find_map(|(place, terms)| {
        let mut by_index = BTreeMap::<usize, Vec<Expr>>::new();
        for term in terms {
            let path =
                Some(plan(vec![term.clone()]).0.path).filter(|path| !path.narrowed.is_empty())?;
            by_index.entry(path.index).or_default().push(term.clone());
        }
        (by_index.len() > 1).then_some((place, by_index))
    })?;
    let mut others = conditions.to_vec();
    others.remove(place);
    let (mut reads, mut total) = (Vec::new(), Estimate { rows: 0.0, cost: 0.0 });
    for mut terms in by_index.into_values() {
        let own = if terms.len() > 1 { Expr::or(terms) } else { terms.pop()? };
        let (read, estimate) = plan([std::slice::from_ref(&own), &others].concat());
        others.push(own.truth_test(true).negated_if(true));
        total = Estimate { rows: total.rows + estimate.rows, cost: total.cost + estimate.cost };
        reads.push(*read);
    }
    Some((reads, total))
}
