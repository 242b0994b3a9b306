//! Queries inside expressions.
//!
//! A subquery runs again only when its arguments change. The rows of an uncorrelated IN, ANY or
//! ALL are kept in a form that answers for any operand without a walk through them all.

use std::mem;
use std::rc::Rc;

use sinter_types::errors::internal;
use sinter_types::{Result, Row, Value};

use super::hash_table::{HashTable, HashTableBuilder};
use super::record::{restore, save, write_match_key};
use super::{Flow, Reader};
use crate::errors;
use crate::logical::{Quantifier, RowComparison, SubqueryKind};
use crate::plan::Query;

/// Keys of the kept rows, apart from those of their values. No value's key starts as these do.
const ALL_ROWS: &[u8] = &[0, 0];
const ROWS_WITH_NULL: &[u8] = &[0, 1];

#[derive(Default)]
pub struct Memo {
    last: Option<(Row, Value)>,
    rows: Option<Rc<HashTable>>,
}

/// The three-valued OR (for ANY) or AND (for ALL) of the tests so far.
struct Verdict<'a> {
    comparison: &'a RowComparison,
    /// The operands, then the row under test.
    frame: Row,
    truth: Option<bool>,
    rows: u64,
}

impl Reader<'_> {
    pub(super) fn answer_subquery(&self, id: usize, arguments: &[Value]) -> Result<Value> {
        let memos = &self.execution.subquery_memos;
        if let Some(Memo { last: Some((known, answer)), .. }) = memos.borrow().get(&id)
            && known == arguments
        {
            return Ok(answer.clone());
        }
        let subquery =
            self.execution.subqueries.get(id).ok_or_else(|| internal("no such subquery"))?;
        let query = &subquery.query;
        let answer = match &subquery.kind {
            SubqueryKind::Scalar => self.scalar(query, arguments)?,
            SubqueryKind::Exists => {
                (self.run(query, arguments, &mut |_| Ok(Flow::Enough))? == Flow::Enough).into()
            }
            SubqueryKind::Comparison(comparison) => {
                self.compare(id, query, comparison, arguments)?
            }
        };
        memos.borrow_mut().entry(id).or_default().last = Some((arguments.to_vec(), answer.clone()));
        Ok(answer)
    }

    fn scalar(&self, query: &Query, arguments: &[Value]) -> Result<Value> {
        let mut found = None;
        self.run(query, arguments, &mut |row| match found.replace(mem::take(&mut row[0])) {
            None => Ok(Flow::More),
            Some(_) => Err(errors::subquery_has_several_rows()),
        })?;
        Ok(found.unwrap_or_default())
    }

    fn compare(
        &self,
        id: usize,
        query: &Query,
        comparison: &RowComparison,
        arguments: &[Value],
    ) -> Result<Value> {
        let (arguments, operands) = arguments.split_at(arguments.len() - comparison.operand_count);
        let mut verdict = Verdict::new(comparison, operands);
        if arguments.is_empty() && comparison.quantifier != Quantifier::OnlyRow {
            let known =
                self.execution.subquery_memos.borrow().get(&id).and_then(|memo| memo.rows.clone());
            let rows = known.map_or_else(|| self.keep_rows(query, comparison).map(Rc::new), Ok)?;
            verdict.consult(&rows, self)?;
            self.execution.subquery_memos.borrow_mut().entry(id).or_default().rows = Some(rows);
        } else {
            self.run(query, arguments, &mut |row| {
                verdict.frame[operands.len()..].swap_with_slice(row);
                verdict.test(self)
            })?;
        }
        Ok(verdict.truth.into())
    }

    fn keep_rows(&self, query: &Query, comparison: &RowComparison) -> Result<HashTable> {
        let width = comparison.operand_count;
        let slots: Vec<usize> = (width..2 * width).collect();
        let RowComparison { equalities, ordered_by, .. } = comparison;
        let mut table = HashTableBuilder::new(self.execution);
        let mut frame = vec![Value::Null; 2 * width];
        let (mut key, mut saved) = (Vec::new(), Vec::new());
        // The lowest and the highest value, each as key and saved row.
        let mut extremes: Option<[(Vec<u8>, Vec<u8>); 2]> = None;
        self.rows(query, &mut |row| {
            frame[width..].swap_with_slice(row);
            saved.clear();
            save(&slots, &frame, &mut saved);
            key.clear();
            if let Some((_, stored)) = equalities {
                let is_whole = write_match_key(stored, &frame, &self.env(), &mut key)?;
                table.push(if is_whole { &key } else { ROWS_WITH_NULL }, &saved)?;
            } else if let Some(side) = ordered_by
                && write_match_key(std::slice::from_ref(side), &frame, &self.env(), &mut key)?
            {
                let record = || (key.clone(), saved.clone());
                let [lowest, highest] = extremes.get_or_insert_with(|| [record(), record()]);
                if key < lowest.0 {
                    *lowest = record();
                } else if key > highest.0 {
                    *highest = record();
                }
                return Ok(Flow::More);
            }
            table.push(ALL_ROWS, &saved).map(|()| Flow::More)
        })?;
        extremes.iter().flatten().try_for_each(|(_, saved)| table.push(ALL_ROWS, saved))?;
        table.finish()
    }
}

impl<'a> Verdict<'a> {
    fn new(comparison: &'a RowComparison, operands: &[Value]) -> Self {
        let mut frame = operands.to_vec();
        frame.resize(2 * operands.len(), Value::Null);
        let truth = match comparison.quantifier {
            Quantifier::Any => Some(false),
            Quantifier::All => Some(true),
            Quantifier::OnlyRow => None,
        };
        Self { comparison, frame, truth, rows: 0 }
    }

    /// Tests the row in the frame. `Enough` once no other row can change the verdict.
    fn test(&mut self, reader: &Reader) -> Result<Flow> {
        let outcome = self.comparison.test.test(&self.frame, &reader.env())?;
        self.rows += 1;
        let decisive = match self.comparison.quantifier {
            Quantifier::OnlyRow if self.rows > 1 => return Err(errors::subquery_has_several_rows()),
            Quantifier::OnlyRow => {
                self.truth = outcome;
                return Ok(Flow::More);
            }
            quantifier => quantifier == Quantifier::Any,
        };
        if outcome != Some(!decisive) {
            self.truth = outcome;
        }
        Ok(if outcome == Some(decisive) { Flow::Enough } else { Flow::More })
    }

    /// Tests those of the kept rows that can decide the verdict.
    fn consult(&mut self, rows: &HashTable, reader: &Reader) -> Result<()> {
        let width = self.comparison.operand_count;
        let slots: Vec<usize> = (width..2 * width).collect();
        let equalities = &self.comparison.equalities;
        let mut key = Vec::new();
        let is_whole = match equalities {
            Some((sought, _)) => write_match_key(sought, &self.frame, &reader.env(), &mut key)?,
            None => false,
        };
        let places: &[&[u8]] = if is_whole { &[&key, ROWS_WITH_NULL] } else { &[ALL_ROWS] };
        for place in places {
            let flow = rows.find(place, |saved| {
                restore(&slots, saved, &mut self.frame)?;
                let flow = self.test(reader)?;
                // Past the equal rows, unknown is the most that an equality can still become.
                Ok(if equalities.is_some() && self.truth.is_none() { Flow::Enough } else { flow })
            })?;
            if flow == Flow::Enough {
                break;
            }
        }
        Ok(())
    }
}
