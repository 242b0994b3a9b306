//! INSERT, with IGNORE and ON DUPLICATE KEY UPDATE, and REPLACE.

mod ahead;
mod imported;
mod loaded;
mod numbering;

use std::mem;

use sinter_catalog::ColumnDefault;
use sinter_expr::Env;
use sinter_store::Transaction;
use sinter_types::errors::internal;
use sinter_types::{DataType, Outcome, Result, Row, Value};

use self::ahead::Queue;
pub use self::imported::Importer;
pub use self::loaded::{Destination, Load};
pub use self::numbering::NewRow;
use super::ids::{IdBlock, RowsLeft, SequenceIds, id_in};
use super::rules::Occasion;
use super::{Assignment, Given, RowWriter, TableRules};
use crate::execute::{Execution, Flow};
use crate::plan::Query;

/// `Q` is a query: logical at first, then planned.
pub struct Insert<Q> {
    pub rules: TableRules,
    /// The columns that each row gives.
    pub positions: Vec<usize>,
    /// What the positions past the table's columns stand for.
    pub properties: Vec<String>,
    pub rows: NewRows<Q>,
    pub on_conflict: OnConflict,
    pub ignore: bool,
}

pub enum NewRows<Q> {
    Listed(Vec<Vec<Given>>),
    Selected(Q),
    Loaded(Box<Load>),
}

pub enum OnConflict {
    Fail,
    Replace,
    /// Over the stored row, the row that was not inserted, and the query's remaining columns.
    Update(Vec<Assignment>),
}

/// One run of an INSERT.
struct Inserter<'a> {
    insert: &'a Insert<Query>,
    writer: RowWriter<'a>,
    omitted: Vec<usize>,
    auto_increment: Option<IdBlock<'a>>,
    row_ids: Option<IdBlock<'a>>,
    sequences: Vec<SequenceIds<'a>>,
    /// How many there are in all.
    rows: RowsLeft,
    tally: Tally,
    /// How many rows may wait in the queue.
    lookahead: usize,
    queue: Queue,
}

/// Fills in a row's given values, and adds to the columns that want their default.
trait Assign<I>: FnOnce(&I, &mut [Value], &mut Vec<usize>, Occasion) -> Result<()> {}

impl<I, F: FnOnce(&I, &mut [Value], &mut Vec<usize>, Occasion) -> Result<()>> Assign<I> for F {}

#[derive(Default)]
struct Tally {
    records: u64,
    /// Inserted or changed.
    written: u64,
    /// Deleted by REPLACE, or counted as updated.
    displaced: u64,
    first_generated_id: Option<u64>,
    last_id: u64,
}

impl<Q> Insert<Q> {
    pub fn map_query<R>(self, plan: impl FnOnce(Q) -> Result<R>) -> Result<Insert<R>> {
        let Self { rules, positions, properties, rows, on_conflict, ignore } = self;
        let rows = match rows {
            NewRows::Listed(rows) => NewRows::Listed(rows),
            NewRows::Loaded(load) => NewRows::Loaded(load),
            NewRows::Selected(query) => NewRows::Selected(plan(query)?),
        };
        Ok(Insert { rules, positions, properties, rows, on_conflict, ignore })
    }
}

impl Insert<Query> {
    pub fn run(&self, execution: &Execution, transaction: &mut dyn Transaction) -> Result<Outcome> {
        let mut inserter = Inserter::new(self, execution, transaction);
        match &self.rows {
            NewRows::Listed(rows) => inserter.listed(rows)?,
            NewRows::Loaded(_) => return Err(internal("LOAD DATA has no file")),
            NewRows::Selected(query) => inserter.selected(query)?,
        }
        inserter.flush()?;
        Ok(inserter.outcome())
    }

    fn is_single_row(&self) -> bool {
        matches!(&self.rows, NewRows::Listed(rows) if rows.len() == 1)
    }
}

impl<'a> Inserter<'a> {
    fn new(
        insert: &'a Insert<Query>,
        execution: &'a Execution<'a>,
        transaction: &'a mut dyn Transaction,
    ) -> Self {
        let (session, table) = (execution.session, insert.rules.table());
        let lookahead =
            Some(transaction.lookahead()).filter(|&it| it > 1 && insert.may_build_ahead());
        Self {
            insert,
            writer: RowWriter::new(execution, transaction, insert.ignore),
            omitted: (0..table.columns.len())
                .filter(|position| !insert.positions.contains(position))
                .collect(),
            auto_increment: IdBlock::auto_increment(session, table),
            row_ids: IdBlock::row_ids(session, table),
            sequences: SequenceIds::all(&insert.rules),
            rows: RowsLeft::Unknown,
            tally: Tally::default(),
            lookahead: lookahead.unwrap_or(1),
            queue: Queue::default(),
        }
    }

    fn listed(&mut self, rows: &[Vec<Given>]) -> Result<()> {
        self.rows = RowsLeft::Listed(rows.len() as u64);
        for given in rows {
            self.add(&[], None, |inserter, row, defaulted, occasion| {
                for (given, &position) in given.iter().zip(&inserter.insert.positions) {
                    let Given::Value(expr) = given else {
                        // An expression sees the values to its left, and those to its right see it.
                        // One that may read an id waits until that is drawn.
                        let rules = &inserter.insert.rules;
                        let awaits_id =
                            |(it, _): &(usize, _)| *it == position || defaulted.contains(it);
                        match rules.table().columns[position].default {
                            ColumnDefault::Expression(_)
                                if !rules.numbered.iter().any(awaits_id) =>
                            {
                                rules.set_defaults([position].into_iter(), row, occasion)?
                            }
                            _ => defaulted.push(position),
                        }
                        continue;
                    };
                    let value = expr.eval(row, occasion.env)?.into_owned();
                    row[position] = inserter.fit(position, value, &expr.data_type, occasion)?;
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    /// The query ends before the first write, so it never meets the new rows.
    fn selected(&mut self, query: &Query) -> Result<()> {
        let mut rows: Vec<Row> = Vec::new();
        self.writer.execution.reader(self.writer.transaction).rows(query, &mut |row| {
            rows.push(row.iter_mut().map(mem::take).collect());
            Ok(Flow::More)
        })?;
        self.rows = RowsLeft::Selected(rows.len() as u64);
        for mut selected in rows {
            let (given, others) = selected.split_at_mut(self.insert.positions.len());
            self.add(others, None, |inserter, row, _, occasion| {
                let values = given.iter_mut().map(mem::take).zip(&query.columns);
                for ((value, column), &position) in values.zip(&inserter.insert.positions) {
                    row[position] = inserter.fit(position, value, &column.data_type, occasion)?;
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    /// That of the present row.
    fn occasion<'e>(&self, env: &'e Env<'e>) -> Occasion<'e> {
        let refuses_null = self.insert.is_single_row() && !self.insert.ignore;
        Occasion { env, row: self.tally.records, refuses_null }
    }

    /// NULL asks for an id, so the AUTO_INCREMENT column takes it for now.
    fn fit(
        &self,
        position: usize,
        value: Value,
        from: &DataType,
        occasion: Occasion,
    ) -> Result<Value> {
        match &self.auto_increment {
            Some(ids) if ids.position == position && value.is_null() => Ok(value),
            _ => self.insert.rules.fit(position, value, from, occasion),
        }
    }

    /// The next row, with only its given values.
    fn build(&mut self, assign: impl Assign<Self>) -> Result<NewRow> {
        self.tally.records += 1;
        let reader = self.writer.execution.reader(self.writer.transaction);
        let env = reader.env();
        let occasion = self.occasion(&env);
        let (values, defaulted) = (self.insert.rules.blank_row(), self.omitted.clone());
        let mut row = NewRow { values, defaulted, has_generated_id: false };
        let Insert { rules, properties, .. } = self.insert;
        row.values.extend(properties.iter().map(|_| Value::Null));
        assign(self, &mut row.values, &mut row.defaulted, occasion)?;
        rules.take_properties(properties, &mut row.values, &mut row.defaulted, occasion)?;
        if let Some(ids) = &self.row_ids {
            row.defaulted.retain(|position| *position != ids.position);
        }
        Ok(row)
    }

    fn store(&mut self, mut row: NewRow, selected: &[Value]) -> Result<()> {
        let mut collisions = 0;
        while self.try_to_store(&mut row, selected)? == Attempt::IdIsTaken {
            self.writer.execution.session.process.interrupt.check()?;
            collisions += 1;
            self.leap_ids(&row, collisions)?;
            self.pass_ids(&row.values);
            if !self.complete(&mut row)? {
                break;
            }
        }
        Ok(())
    }

    fn try_to_store(&mut self, row: &mut NewRow, selected: &[Value]) -> Result<Attempt> {
        let Insert { rules, on_conflict, .. } = self.insert;
        while !matches!(on_conflict, OnConflict::Fail)
            && let Some(mut old) =
                self.writer.transaction.find_conflict(rules.table(), &row.values, None)?
        {
            if self.drawn(row).any(|position| old[position] == row.values[position]) {
                return Ok(Attempt::IdIsTaken);
            }
            if let OnConflict::Update(assignments) = on_conflict {
                // The assignments may keep what a sequence gave the row, so that is used up.
                self.sequences.iter_mut().for_each(|ids| ids.pass(&row.values));
                old.extend(row.values.drain(..).chain(selected.iter().cloned()));
                return self.update(assignments, old).map(|()| Attempt::Done);
            }
            if !self.displace(&old, &row.values)? {
                return Ok(Attempt::Done);
            }
        }
        let outcome = self.writer.insert(rules, &row.values);
        if outcome.as_ref().is_err_and(|error| self.is_caused_by_id(error, row)) {
            return Ok(Attempt::IdIsTaken);
        }
        if self.writer.tolerate(outcome)? {
            let generated = self.drawn(row).next().and_then(|it| id_in(&row.values[it]));
            self.tally.first_generated_id = self.tally.first_generated_id.or(generated);
            self.count_written(&row.values);
            self.pass_ids(&row.values);
        }
        Ok(Attempt::Done)
    }

    /// Deletes a row that is in REPLACE's way.
    fn displace(&mut self, old: &[Value], new: &[Value]) -> Result<bool> {
        let rules = &self.insert.rules;
        // MySQL overwrites a row in place if no other key can conflict and no table refers to it,
        // and then counts no deletion when nothing differs.
        let has_one_key = !rules.table().secondary_indexes().any(|index| index.unique);
        let is_parent = || self.writer.latest_catalog().children(rules.table().id).next().is_some();
        let is_counted = !has_one_key || old != new || is_parent();
        let is_deleted = self.writer.delete(rules, old)?;
        self.tally.displaced += u64::from(is_deleted && is_counted);
        Ok(is_deleted)
    }

    fn update(&mut self, assignments: &[Assignment], mut frame: Row) -> Result<()> {
        let rules = &self.insert.rules;
        let reader = self.writer.execution.reader(self.writer.transaction);
        let env = reader.env();
        let occasion = self.occasion(&env);
        let Some(old) = rules.update(assignments, &mut frame, 0, occasion)? else {
            self.tally.displaced += u64::from(self.writer.execution.session.counts_matched_rows);
            return Ok(());
        };
        let new = &frame[..old.len()];
        if self.writer.update(rules, &old, new)? {
            self.tally.displaced += 1;
            self.count_written(new);
        }
        Ok(())
    }

    fn count_written(&mut self, row: &[Value]) {
        self.tally.written += 1;
        let position = self.auto_increment.as_ref().map(|ids| ids.position);
        let position = position.or(self.sequences.first().map(|ids| ids.position));
        let id = position.and_then(|position| row[position].as_int());
        // The protocol's field is unsigned, and a negative id travels as its two's complement.
        self.tally.last_id = id.unwrap_or(0) as u64;
    }

    fn outcome(self) -> Outcome {
        let Tally { records, written, displaced, first_generated_id, last_id } = self.tally;
        let session = self.writer.execution.session;
        if let Some(id) = first_generated_id {
            session.last_insert_id.set(id);
        }
        let is_from_session = first_generated_id.is_some() || session.insert_id_was_set.get();
        let mut info = String::new();
        if !self.insert.is_single_row() {
            let duplicates = if self.insert.ignore { records - written } else { displaced };
            let warnings = session.context.warnings.count();
            info = format!("Records: {records}  Duplicates: {duplicates}  Warnings: {warnings}");
        }
        let last_insert_id = if is_from_session { session.last_insert_id.get() } else { last_id };
        Outcome { affected_rows: written + displaced, last_insert_id, info }
    }
}

#[derive(PartialEq)]
enum Attempt {
    Done,
    /// Another row has an id that was drawn for this one.
    IdIsTaken,
}
