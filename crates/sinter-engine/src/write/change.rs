//! UPDATE and DELETE.
//!
//! All rows are found, locked and given their new values before the first is written, so a change
//! to the index being read cannot bring a row round again. A row that a cascade has changed
//! meanwhile is taken as it now is, and one that a cascade has deleted is passed over.

use std::borrow::Cow;
use std::mem;
use std::ops::Range;

use foldhash::HashSet;
use sinter_store::{RowOutlook, Transaction};
use sinter_types::{Outcome, Result, Row, Value, codec};

use super::rules::Occasion;
use super::{Assignment, RowWriter, TableRules};
use crate::execute::{Execution, Flow, Reader};
use crate::plan::Query;

/// `Q` is a query: logical at first, then planned.
pub struct Change<Q> {
    pub kind: ChangeKind,
    /// Gives the frames that the targets and their assignments refer to.
    pub rows: Q,
    pub targets: Vec<Target>,
    /// A row may turn up several times, or as the NULLs of an outer join.
    pub is_join: bool,
    pub ignore: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ChangeKind {
    Update,
    Delete,
}

pub struct Target {
    pub rules: TableRules,
    pub first_slot: usize,
    pub assignments: Vec<Assignment>,
}

struct Pending<'a> {
    rules: &'a TableRules,
    old: Row,
    new: Option<Row>,
}

impl Pending<'_> {
    fn outlook(&self) -> RowOutlook<'_> {
        RowOutlook { table: self.rules.table(), old: Some(&self.old), new: self.new.as_deref() }
    }
}

impl Target {
    pub fn slots(&self) -> Range<usize> {
        self.first_slot..self.first_slot + self.rules.table().columns.len()
    }

    /// Bytes that name the frame's row among those of all tables; `None` if it has no row.
    fn identity(&self, frame: &[Value]) -> Option<Vec<u8>> {
        let table = self.rules.table();
        let mut identity = table.id.0.to_le_bytes().to_vec();
        for part in &table.primary_key().parts {
            let value = &frame[self.first_slot + table.position(part.column)?];
            codec::encode((!value.is_null()).then_some(value)?, &mut identity);
        }
        Some(identity)
    }
}

impl<Q> Change<Q> {
    pub fn map_query<R>(self, plan: impl FnOnce(Q) -> Result<R>) -> Result<Change<R>> {
        let Self { kind, rows, targets, is_join, ignore } = self;
        Ok(Change { kind, rows: plan(rows)?, targets, is_join, ignore })
    }
}

impl Change<Query> {
    pub fn run(&self, execution: &Execution, transaction: &mut dyn Transaction) -> Result<Outcome> {
        let (pending, matched) = self.collect(&execution.reader(transaction))?;
        let lookahead = if pending.len() > 1 { transaction.lookahead() } else { 1 };
        let mut writer = RowWriter::new(execution, transaction, self.ignore);
        let (mut pending, mut changed) = (pending.into_iter(), 0);
        for number in 0.. {
            if lookahead > 1 && number % lookahead == 0 {
                let next = pending.as_slice().iter().take(lookahead);
                writer.prefetch(&next.map(Pending::outlook).collect::<Vec<_>>())?;
            }
            let Some(Pending { rules, old, new }) = pending.next() else { break };
            let Some(current) = writer.current(rules.table(), &old, 0)? else { continue };
            changed += u64::from(match new {
                Some(mut new) => {
                    if let Cow::Owned(current) = &current {
                        rules.rebase(&old, current, &mut new, &execution.session.env())?;
                    }
                    writer.update(rules, &current, &new)?
                }
                None => writer.delete(rules, &current)?,
            });
        }
        if self.kind == ChangeKind::Delete {
            return Ok(Outcome { affected_rows: changed, ..Outcome::default() });
        }
        let session = execution.session;
        let warnings = session.context.warnings.count();
        Ok(Outcome {
            affected_rows: if session.counts_matched_rows { matched } else { changed },
            last_insert_id: if session.insert_id_was_set.get() {
                session.last_insert_id.get()
            } else {
                0
            },
            info: format!("Rows matched: {matched}  Changed: {changed}  Warnings: {warnings}"),
        })
    }

    /// The changes to make, and the number of rows that matched.
    fn collect(&self, reader: &Reader) -> Result<(Vec<Pending<'_>>, u64)> {
        let (mut pending, mut matched) = (Vec::new(), 0);
        let mut seen = HashSet::default();
        reader.rows(&self.rows, &mut |frame| {
            for target in &self.targets {
                if self.is_join && !target.identity(frame).is_some_and(|row| seen.insert(row)) {
                    continue;
                }
                matched += 1;
                let rules = &target.rules;
                let take =
                    |frame: &mut [Value]| frame[target.slots()].iter_mut().map(mem::take).collect();
                if self.kind == ChangeKind::Delete {
                    pending.push(Pending { rules, old: take(frame), new: None });
                    continue;
                }
                let occasion = Occasion { env: &reader.env(), row: matched, refuses_null: false };
                if let Some(old) =
                    rules.update(&target.assignments, frame, target.first_slot, occasion)?
                {
                    // A later target's assignments read this row's new values.
                    let new =
                        if self.is_join { frame[target.slots()].to_vec() } else { take(frame) };
                    pending.push(Pending { rules, old, new: Some(new) });
                }
            }
            Ok(Flow::More)
        })?;
        Ok((pending, matched))
    }
}
