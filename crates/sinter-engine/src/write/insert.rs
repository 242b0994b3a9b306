//! INSERT, with IGNORE and ON DUPLICATE KEY UPDATE, and REPLACE.

mod loaded;

use std::mem;

use sinter_catalog::ColumnDefault;
use sinter_store::Transaction;
use sinter_types::errors::internal;
use sinter_types::{DataType, Outcome, Result, Row, SqlMode, Value};

use super::ids::IdBlock;
use super::rules::Occasion;
use super::{Assignment, Given, RowWriter, TableRules};
use crate::execute::{Execution, Flow};
use crate::load::Load;
use crate::plan::Query;

/// `Q` is a query: logical at first, then planned.
pub struct Insert<Q> {
    pub rules: TableRules,
    /// The columns that each row gives.
    pub positions: Vec<usize>,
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
    listed_rows: Option<u64>,
    tally: Tally,
}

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
        let Self { rules, positions, rows, on_conflict, ignore } = self;
        let rows = match rows {
            NewRows::Listed(rows) => NewRows::Listed(rows),
            NewRows::Loaded(load) => NewRows::Loaded(load),
            NewRows::Selected(query) => NewRows::Selected(plan(query)?),
        };
        Ok(Insert { rules, positions, rows, on_conflict, ignore })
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
        Self {
            insert,
            writer: RowWriter::new(execution, transaction, insert.ignore),
            omitted: (0..table.columns.len())
                .filter(|position| !insert.positions.contains(position))
                .collect(),
            auto_increment: IdBlock::auto_increment(session, table),
            row_ids: IdBlock::row_ids(session, table),
            listed_rows: None,
            tally: Tally::default(),
        }
    }

    fn listed(&mut self, rows: &[Vec<Given>]) -> Result<()> {
        self.listed_rows = Some(rows.len() as u64);
        for given in rows {
            let row = self.build(|inserter, row, defaulted, occasion| {
                for (given, &position) in given.iter().zip(&inserter.insert.positions) {
                    let Given::Value(expr) = given else {
                        // An expression sees the values to its left, and those to its right see it.
                        let rules = &inserter.insert.rules;
                        match rules.table().columns[position].default {
                            ColumnDefault::Expression(_) => {
                                rules.set_defaults(&[position], row, occasion)?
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
            row.map_or(Ok(()), |row| self.store(row, &[]))?;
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
        for mut selected in rows {
            let (given, others) = selected.split_at_mut(self.insert.positions.len());
            let row = self.build(|inserter, row, _, occasion| {
                let values = given.iter_mut().map(mem::take).zip(&query.columns);
                for ((value, column), &position) in values.zip(&inserter.insert.positions) {
                    row[position] = inserter.fit(position, value, &column.data_type, occasion)?;
                }
                Ok(())
            })?;
            row.map_or(Ok(()), |row| self.store(row, others))?;
        }
        Ok(())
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

    /// Makes the next row, unless IGNORE passes over it. `assign` fills in the given values, and
    /// adds to the columns that want their default.
    fn build(
        &mut self,
        assign: impl FnOnce(&Self, &mut [Value], &mut Vec<usize>, Occasion) -> Result<()>,
    ) -> Result<Option<NewRow>> {
        let rules = &self.insert.rules;
        let rows_left = self.listed_rows.map(|total| total - self.tally.records);
        self.tally.records += 1;
        let reader = self.writer.execution.reader(self.writer.transaction);
        let refuses_null = self.insert.is_single_row() && !self.insert.ignore;
        let occasion = Occasion { env: &reader.env(), row: self.tally.records, refuses_null };
        let (mut values, mut defaulted) = (rules.blank_row(), self.omitted.clone());
        assign(self, &mut values, &mut defaulted, occasion)?;
        if let Some(ids) = &mut self.row_ids {
            values[ids.position] = ids.peek(rows_left)?.into();
            defaulted.retain(|position| *position != ids.position);
        }
        rules.set_defaults(&defaulted, &mut values, occasion)?;
        rules.generate(&mut values, occasion)?;
        if !self.writer.tolerate(rules.check(&values, occasion.env))? {
            return Ok(None);
        }

        let mut generated_id = None;
        if let Some(ids) = &mut self.auto_increment {
            let zero_is_a_value =
                occasion.env.context.sql_mode.contains(SqlMode::NO_AUTO_VALUE_ON_ZERO);
            let id = &mut values[ids.position];
            if id.is_null()
                || defaulted.contains(&ids.position)
                || (*id == Value::Int(0) && !zero_is_a_value)
            {
                // As in MySQL, the first block has room for every row, also those that gave an id.
                let wanted = if ids.is_untouched() { self.listed_rows } else { rows_left };
                *id = (*generated_id.insert(ids.peek(wanted)?)).into();
            }
        }
        Ok(Some(NewRow { values, generated_id }))
    }

    fn store(&mut self, row: NewRow, selected: &[Value]) -> Result<()> {
        let rules = &self.insert.rules;
        let conflict =
            |writer: &RowWriter| writer.transaction.find_conflict(rules.table(), &row.values, None);
        match &self.insert.on_conflict {
            OnConflict::Fail => {}
            OnConflict::Replace => {
                while let Some(old) = conflict(&self.writer)? {
                    // MySQL overwrites a row in place if no other key can conflict and no table
                    // refers to it, and then counts no deletion when nothing differs.
                    let has_one_key =
                        !rules.table().secondary_indexes().iter().any(|index| index.unique);
                    let is_parent =
                        || self.writer.latest_catalog().children(rules.table().id).next().is_some();
                    let is_counted = !has_one_key || old != row.values || is_parent();
                    if !self.writer.delete(rules, &old)? {
                        return Ok(());
                    }
                    self.tally.displaced += u64::from(is_counted);
                }
            }
            OnConflict::Update(assignments) => {
                if let Some(mut frame) = conflict(&self.writer)? {
                    frame.extend(row.values.into_iter().chain(selected.iter().cloned()));
                    return self.update(assignments, frame);
                }
            }
        }
        if self.writer.insert(rules, &row.values)? {
            self.tally.first_generated_id = self.tally.first_generated_id.or(row.generated_id);
            self.count_written(&row.values);
            self.auto_increment
                .iter_mut()
                .chain(&mut self.row_ids)
                .for_each(|ids| ids.pass(&row.values));
        }
        Ok(())
    }

    fn update(&mut self, assignments: &[Assignment], mut frame: Row) -> Result<()> {
        let rules = &self.insert.rules;
        let reader = self.writer.execution.reader(self.writer.transaction);
        let refuses_null = self.insert.is_single_row() && !self.insert.ignore;
        let occasion = Occasion { env: &reader.env(), row: self.tally.records, refuses_null };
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
        let id = self.auto_increment.as_ref().and_then(|ids| row[ids.position].as_int());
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

struct NewRow {
    values: Row,
    generated_id: Option<u64>,
}
