//! Building rows ahead of their turn, so that a distant store can look up their keys together.
//!
//! Nothing else may tell the difference. So a row gets its ids, and its warnings and error are raised,
//! only when its turn comes. The store is told the ids that the rows are likely to get.

use std::mem;

use sinter_expr::{Expr, ExprKind};
use sinter_store::RowOutlook;
use sinter_types::{Error, Result, Row, Value, Warnings};

use super::numbering::NewRow;
use super::{Assign, Insert, Inserter, NewRows, OnConflict};
use crate::plan::Query;
use crate::write::ids::id_in;
use crate::write::{Assignment, Given};

/// Ids that keep jumping make more guesses a waste.
const MAX_GUESSES: usize = 16;

/// Of the values of the waiting rows.
const MAX_WAITING_BYTES: usize = 16 << 20;

#[derive(Default)]
pub struct Queue {
    rows: Vec<Waiting>,
    bytes: usize,
}

struct Waiting {
    number: u64,
    /// `None` if IGNORE passes over it.
    row: Result<Option<NewRow>>,
    selected: Row,
    warnings: Warnings,
}

impl Insert<Query> {
    /// Whether a duplicate is the only thing that could stop it, and may be found by running it again.
    /// That costs no id but one that was itself in the way.
    pub fn may_presume_key_free(&self) -> bool {
        let table = self.rules.table();
        let is_in_key = |position| {
            table.primary_key().parts.iter().any(|it| table.position(it.column) == Some(position))
        };
        let numbered = self.rules.numbered.iter().map(|(position, _)| *position);
        self.is_single_row()
            && !self.ignore
            && matches!(self.on_conflict, OnConflict::Fail)
            && table.foreign_keys.is_empty()
            && !table.secondary_indexes().any(|index| index.unique)
            && numbered.chain(table.auto_increment().map(|(position, _)| position)).all(is_in_key)
    }

    /// Whether building one row and storing another may be done in either order.
    pub(super) fn may_build_ahead(&self) -> bool {
        let (listed, loaded): (&[Vec<Given>], &[Assignment]) = match &self.rows {
            NewRows::Listed(rows) => (rows, &[]),
            NewRows::Loaded(load) => (&[], &load.assignments),
            NewRows::Selected(_) => (&[], &[]),
        };
        let updates = match &self.on_conflict {
            OnConflict::Update(assignments) => assignments.as_slice(),
            _ => &[],
        };
        let draws_from_sequences = !self.rules.numbered.is_empty();
        let is_tied = |expr: &Expr| {
            let mut is_tied = draws_from_sequences && expr.is_volatile();
            expr.visit(&mut |it| {
                is_tied |=
                    matches!(it.kind, ExprKind::Assignment { .. } | ExprKind::Subquery { .. })
            });
            is_tied
        };
        let given = listed.iter().flatten().chain(loaded.iter().map(|it| &it.value));
        !expressions(given).any(is_tied)
            && !expressions(updates.iter().map(|it| &it.value)).any(Expr::is_volatile)
    }
}

fn expressions<'a>(given: impl Iterator<Item = &'a Given>) -> impl Iterator<Item = &'a Expr> {
    given.filter_map(|given| if let Given::Value(expr) = given { Some(expr) } else { None })
}

impl Inserter<'_> {
    /// Builds a row, and stores it now or at a later call, [`flush`](Self::flush) at the latest.
    /// The `complaint` about its source comes after those about its values.
    pub(super) fn add(
        &mut self,
        selected: &[Value],
        complaint: Option<Error>,
        assign: impl Assign<Self>,
    ) -> Result<()> {
        let context = &self.writer.execution.session.context;
        let complain = || complaint.map_or(Ok(()), |complaint| context.complain(complaint));
        if self.lookahead == 1 {
            let mut row = self.build(assign)?;
            let is_kept = self.complete(&mut row)?;
            complain()?;
            return if is_kept { self.store(row, selected) } else { Ok(()) };
        }
        let warnings = Warnings::default();
        context.warnings.swap(&warnings);
        let row = self.build(assign).and_then(|mut row| {
            let is_kept = !self.sequences.is_empty() || self.derive(&mut row)?;
            complain().map(|()| is_kept.then_some(row))
        });
        context.warnings.swap(&warnings);
        let values = row.iter().flatten().flat_map(|row| &row.values).chain(selected);
        self.queue.bytes += values.map(Value::memory_bytes).sum::<usize>();
        let is_last = row.is_err() || self.queue.bytes >= MAX_WAITING_BYTES;
        let (number, selected) = (self.tally.records, selected.to_vec());
        self.queue.rows.push(Waiting { number, row, selected, warnings });
        if is_last || self.queue.rows.len() >= self.lookahead { self.flush() } else { Ok(()) }
    }

    /// Stores the rows that wait.
    pub(super) fn flush(&mut self) -> Result<()> {
        let mut rows = mem::take(&mut self.queue).rows.into_iter();
        let (mut guessed, mut guesses) = (Vec::new(), 0);
        while let Some(Waiting { number, row, selected, warnings }) = rows.next() {
            self.tally.records = number;
            self.writer.execution.session.context.warnings.append(warnings);
            let Some(mut row) = row? else { continue };
            let is_kept = match self.sequences.is_empty() {
                true => self.number(&mut row)?,
                false => self.complete(&mut row)?,
            };
            if !is_kept {
                continue;
            }
            let is_foreseen =
                |(position, id, _)| guessed.iter().any(|&(at, last)| at == position && id <= last);
            if guesses == 0 || (guesses < MAX_GUESSES && !self.ids_of(&row).all(is_foreseen)) {
                guessed = self.prefetch(&row, rows.as_slice())?;
                guesses += 1;
            }
            self.store(row, &selected)?;
        }
        Ok(())
    }

    /// Returns each position that is expected to get ids, with the last of them.
    fn prefetch(&self, next: &NewRow, later: &[Waiting]) -> Result<Vec<(usize, u64)>> {
        let mut series: Vec<_> = self.ids_of(next).collect();
        let mut rows = vec![next.values.clone()];
        for row in later.iter().filter_map(|waiting| waiting.row.as_ref().ok()?.as_ref()) {
            let mut values = row.values.clone();
            for (position, id, step) in &mut series {
                if row.defaulted.contains(position)
                    || id_in(&values[*position]).is_none_or(|id| id == 0)
                {
                    *id = id.saturating_add(*step);
                    values[*position] = (*id).into();
                }
            }
            rows.push(values);
        }
        self.writer.prefetch(&RowOutlook::inserts(self.insert.rules.table(), &rows))?;
        Ok(series.into_iter().map(|(position, last, _)| (position, last)).collect())
    }

    /// The ids that were drawn for the row: each one's position and value, and the step to the next.
    fn ids_of(&self, row: &NewRow) -> impl Iterator<Item = (usize, u64, u64)> {
        let blocks = self.blocks_drawn_from(row).chain(&self.row_ids);
        blocks.filter_map(|ids| Some((ids.position, id_in(&row.values[ids.position])?, ids.step())))
    }
}
