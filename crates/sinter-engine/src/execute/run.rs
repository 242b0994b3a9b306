//! Runs an operator. Those that keep no rows are here whole.

use std::ops::ControlFlow;

use foldhash::HashMap;
use sinter_expr::{Env, Expr, JsonTable};
use sinter_types::{Result, Row, Value};

use super::record::settled;
use super::{Emit, Flow, Reader};
use crate::plan::{Batching, Nested, Operator, Slice};
use crate::system_table::Only;

/// Runs the operators of one query, with its arguments.
pub struct Runner<'a> {
    pub reader: &'a Reader<'a>,
    pub env: Env<'a>,
    /// On the inner side of a batched join: the rows of its table.
    pub fetched: Option<&'a Fetched<'a>>,
}

/// The matches of one batch of a join.
pub struct Fetched<'a> {
    pub batching: &'a Batching,
    /// By key: the wanted columns of its rows, end to end.
    pub rows: HashMap<Box<[u8]>, Vec<Value>>,
}

impl Runner<'_> {
    /// Returns `Enough` only if `emit` did.
    pub fn run(&self, operator: &Operator, frame: &mut [Value], emit: &mut Emit) -> Result<Flow> {
        match self.reader.execution.profile.get() {
            None => self.dispatch(operator, frame, emit),
            Some(profile) => {
                let remote = self.reader.execution.session.engine.store.remote();
                profile.measure(operator, remote, emit, |emit| self.dispatch(operator, frame, emit))
            }
        }
    }

    fn dispatch(&self, operator: &Operator, frame: &mut [Value], emit: &mut Emit) -> Result<Flow> {
        match operator {
            Operator::OneRow => emit(frame),
            Operator::Read(read) => match self.fetched {
                Some(fetched) => self.read_fetched(read, fetched, frame, emit),
                None => self.read(read, frame, emit),
            },
            Operator::System { table, database, name, first_slot } => {
                let only = Only { database: self.name(database)?, table: self.name(name)? };
                let rows = table.rows(self.reader.execution.session, &only)?;
                emit_rows(rows.into_iter().map(Ok), *first_slot, frame, emit)
            }
            Operator::Values { rows, first_slot } => {
                let rows = rows.iter().map(|row| self.evaluate_all(row, &[]));
                emit_rows(rows, *first_slot, frame, emit)
            }
            Operator::Nested(nested) => self.nested(nested, frame, emit),
            Operator::Recursive(recursive) => self.recursive(recursive, frame, emit),
            Operator::PreviousRound { id, first_slot } => {
                let rows = self.reader.execution.previous_rounds.borrow().get(id).cloned();
                emit_rows(
                    rows.unwrap_or_default().iter().cloned().map(Ok),
                    *first_slot,
                    frame,
                    emit,
                )
            }
            Operator::JsonTable { table, first_slot } => {
                self.json_table(table, *first_slot, frame, emit)
            }
            Operator::Join { outer, inner, batching } => {
                self.join(outer, inner, batching.as_deref(), frame, emit)
            }
            Operator::Optional { input, slots } => self.optional(input, slots, frame, emit),
            Operator::HashLookup(lookup) => self.hash_lookup(lookup, frame, emit),
            Operator::Append(inputs) | Operator::IndexUnion(inputs) => {
                until_enough(inputs, |input| self.run(input, frame, emit))
            }
            Operator::Compare(comparison) => self.compare_sets(comparison, frame, emit),
            Operator::Filter { input, condition } => self.run(input, frame, &mut |frame| {
                let passes = condition.test(frame, &self.env)? == Some(true);
                if passes { emit(frame) } else { Ok(Flow::More) }
            }),
            Operator::Group(group) => self.group(group, frame, emit),
            Operator::Window(pass) => self.window(pass, frame, emit),
            Operator::Project { input, expressions, first_slot } => {
                self.run(input, frame, &mut |frame| {
                    let (sources, outputs) = frame.split_at_mut(*first_slot);
                    for (expr, output) in expressions.iter().zip(outputs) {
                        *output = self.evaluate(expr, sources)?;
                    }
                    emit(frame)
                })
            }
            Operator::Distinct { input, keys, carried } => {
                self.distinct(input, keys, carried, frame, emit)
            }
            Operator::Sort(sort) => self.sort(sort, frame, emit),
            Operator::Limit { input, limit, counts_all_rows } => {
                self.limit(input, Slice::of(*limit, &self.env)?, *counts_all_rows, frame, emit)
            }
        }
    }

    pub fn evaluate(&self, expr: &Expr, frame: &[Value]) -> Result<Value> {
        Ok(settled(expr.eval(frame, &self.env)?, &expr.data_type).into_owned())
    }

    fn evaluate_all(&self, expressions: &[Expr], frame: &[Value]) -> Result<Row> {
        expressions.iter().map(|expr| self.evaluate(expr, frame)).collect()
    }

    fn name(&self, expr: &Option<Expr>) -> Result<Option<String>> {
        let value = expr.as_ref().map(|expr| self.evaluate(expr, &[])).transpose()?;
        Ok(value.as_ref().and_then(Value::as_text).map(str::to_owned))
    }

    fn nested(&self, nested: &Nested, frame: &mut [Value], emit: &mut Emit) -> Result<Flow> {
        let Nested { query, arguments, conversions, first_slot, .. } = nested;
        let own_arguments =
            arguments.as_ref().map(|own| self.evaluate_all(own, frame)).transpose()?;
        self.reader.run(query, own_arguments.as_deref().unwrap_or(self.env.outer), &mut |row| {
            let slots = &mut frame[*first_slot..][..row.len()];
            match conversions {
                None => slots.swap_with_slice(row),
                Some(conversions) => {
                    for (slot, conversion) in slots.iter_mut().zip(conversions) {
                        *slot = self.evaluate(conversion, row)?;
                    }
                }
            }
            emit(frame)
        })
    }

    fn json_table(
        &self,
        table: &JsonTable,
        first_slot: usize,
        frame: &mut [Value],
        emit: &mut Emit,
    ) -> Result<Flow> {
        let flow = table.rows(frame, first_slot, &self.env, &mut |frame| {
            self.env.host.interrupt().check()?;
            Ok(if emit(frame)? == Flow::More {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            })
        })?;
        Ok(if flow.is_continue() { Flow::More } else { Flow::Enough })
    }

    fn optional(
        &self,
        input: &Operator,
        slots: &[usize],
        frame: &mut [Value],
        emit: &mut Emit,
    ) -> Result<Flow> {
        let mut matched = false;
        let flow = self.run(input, frame, &mut |frame| {
            matched = true;
            emit(frame)
        })?;
        if matched {
            return Ok(flow);
        }
        slots.iter().for_each(|&slot| frame[slot] = Value::Null);
        emit(frame)
    }

    fn limit(
        &self,
        input: &Operator,
        slice: Slice,
        counts_all_rows: bool,
        frame: &mut [Value],
        emit: &mut Emit,
    ) -> Result<Flow> {
        let (mut seen, mut flow) = (0, Flow::More);
        if slice.count == 0 && !counts_all_rows {
            return Ok(flow);
        }
        self.run(input, frame, &mut |frame| {
            if (slice.offset..slice.end()).contains(&seen) {
                flow = emit(frame)?;
            }
            seen += 1;
            Ok(if seen >= slice.end() && !counts_all_rows { Flow::Enough } else { flow })
        })?;
        if counts_all_rows {
            self.reader.execution.rows_found.set(Some(seen));
        }
        Ok(flow)
    }
}

pub fn until_enough<T>(
    items: impl IntoIterator<Item = T>,
    mut step: impl FnMut(T) -> Result<Flow>,
) -> Result<Flow> {
    for item in items {
        if step(item)? == Flow::Enough {
            return Ok(Flow::Enough);
        }
    }
    Ok(Flow::More)
}

pub fn emit_rows(
    rows: impl Iterator<Item = Result<Row>>,
    first_slot: usize,
    frame: &mut [Value],
    emit: &mut Emit,
) -> Result<Flow> {
    until_enough(rows, |row| {
        frame[first_slot..].iter_mut().zip(row?).for_each(|(slot, value)| *slot = value);
        emit(frame)
    })
}
