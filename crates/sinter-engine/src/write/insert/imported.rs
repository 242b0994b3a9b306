//! The rows of an import. The client has typed their values, and none of that is taken on trust.

use sinter_catalog::{Column, Index};
use sinter_store::format::entry::Entries;
use sinter_store::transfer::ImportedRow;
use sinter_store::{RowOutlook, Transaction};
use sinter_types::errors::wrong_arguments;
use sinter_types::{Json, Property, Result, Row, Value};

use super::{Insert, Inserter, NewRow, NewRows, OnConflict};
use crate::execute::Execution;
use crate::plan::Query;
use crate::write::ids::{self, RowsLeft};
use crate::write::rules::Occasion;
use crate::write::{TableRules, verify_parent};

/// One batch of an import.
pub struct Importer<'a> {
    inserter: Inserter<'a>,
    rows_left: u64,
}

/// What a row gives apart from the values of its columns.
#[derive(Default)]
struct Given {
    /// By position.
    columns: Vec<bool>,
    property_names: Vec<String>,
    properties: Vec<Value>,
}

impl Insert<Query> {
    pub fn imported(rules: TableRules) -> Self {
        let positions = (0..rules.table().columns.len()).collect();
        let (rows, on_conflict) = (NewRows::Listed(Vec::new()), OnConflict::Fail);
        Self { rules, positions, properties: Vec::new(), rows, on_conflict, ignore: false }
    }

    pub fn importer<'a>(
        &'a self,
        rows: usize,
        execution: &'a Execution<'a>,
        transaction: &'a mut dyn Transaction,
    ) -> Importer<'a> {
        Importer { inserter: Inserter::new(self, execution, transaction), rows_left: rows as u64 }
    }
}

impl Importer<'_> {
    /// The row, checked and with all but its AUTO_INCREMENT id or hidden key.
    pub fn check(&mut self, fields: &[u8]) -> Result<NewRow> {
        // Each counts as a first row, because only that is told of a missing default.
        self.inserter.tally.records = 0;
        self.inserter.rows = RowsLeft::Listed(self.rows_left.max(1));
        self.rows_left = self.rows_left.saturating_sub(1);
        let mut row = self.inserter.build(|inserter, row, defaulted, occasion| {
            let mut given = inserter.read_fields(fields, row, occasion)?;
            defaulted.extend((0..row.len()).filter(|&position| !given.columns[position]));
            if !given.properties.is_empty() {
                let mut whole = row.to_vec();
                whole.append(&mut given.properties);
                let rules = &inserter.insert.rules;
                rules.take_properties(&given.property_names, &mut whole, defaulted, occasion)?;
                row.swap_with_slice(&mut whole);
            }
            Ok(())
        })?;
        self.inserter.derive(&mut row).map(|_| row)
    }

    /// The finished row.
    pub fn build(&mut self, fields: &[u8]) -> Result<NewRow> {
        let mut row = self.check(fields)?;
        self.inserter.number(&mut row)?;
        self.inserter.pass_ids(&row.values);
        let (session, rules) =
            (self.inserter.writer.execution.session, &self.inserter.insert.rules);
        ids::observe(session, rules, &row.values).map(|()| row)
    }

    /// In the transaction's snapshot, and with no lock.
    pub fn verify_parents(&self, row: &[Value]) -> Result<()> {
        let (writer, table) = (&self.inserter.writer, self.inserter.insert.rules.table());
        table.foreign_keys.iter().filter(|_| writer.checks_foreign_keys()).try_for_each(|key| {
            verify_parent(table, key, row, writer.transaction, &writer.latest_catalog())
        })
    }

    /// A stored row with the given fields. It keeps its own spelling of `key`, by which it was found.
    pub fn merge(&self, stored: &[Value], fields: &[u8], key: &Index) -> Result<Row> {
        let (rules, env) =
            (&self.inserter.insert.rules, &self.inserter.writer.execution.session.env());
        let (occasion, mut row) = (Occasion { env, row: 1, refuses_null: true }, stored.to_vec());
        let given = self.inserter.read_fields(fields, &mut row, occasion)?;
        for (position, column) in rules.table().columns.iter().enumerate() {
            let is_key = key.parts.iter().any(|it| it.column == column.id && it.prefix.is_none());
            if is_key || (column.auto_increment && row[position].is_null()) {
                row[position].clone_from(&stored[position]);
            }
        }
        for (name, value) in given.property_names.iter().zip(given.properties) {
            rules.set_property(&mut row, name, value)?;
        }
        if row != stored {
            rules.check_body_size(&row, env.context)?;
            rules.finish_update(&mut row, |position| given.columns[position], occasion)?;
            rules.check(&row, env)?;
        }
        Ok(row)
    }

    pub fn prefetch<'r>(&self, rows: impl Iterator<Item = &'r NewRow>) -> Result<()> {
        let table = &**self.inserter.insert.rules.table();
        let rows = rows.map(|row| RowOutlook { table, old: None, new: Some(&row.values) });
        self.inserter.writer.prefetch(&Vec::from_iter(rows))
    }

    pub fn insert(&mut self, row: NewRow) -> Result<()> {
        self.inserter.store(row, &[])
    }

    /// Merges the fields into the row that has the same key, if there is one. Tells whether that changed it.
    pub fn update(&mut self, row: &NewRow, fields: &[u8], key: &Index) -> Result<Option<bool>> {
        let (rules, transaction) = (&self.inserter.insert.rules, &self.inserter.writer.transaction);
        let Some(old) = transaction.find_conflict(rules.table(), &row.values, None)? else {
            return Ok(None);
        };
        let key_of = |row| {
            let mut entries = Entries::default();
            entries.set(rules.table(), key, row).map(|it| it.first().map(|it| it.key().to_vec()))
        };
        if key_of(&old)? != key_of(&row.values)? {
            return Ok(None);
        }
        let (new, writer) = (self.merge(&old, fields, key)?, &mut self.inserter.writer);
        let savepoint = writer.transaction.savepoint();
        let outcome = if new == old { Ok(false) } else { writer.update(rules, &old, &new) };
        outcome.inspect_err(|_| writer.transaction.rollback_to(savepoint)).map(Some)
    }
}

impl Inserter<'_> {
    fn read_fields(
        &self,
        mut fields: &[u8],
        row: &mut [Value],
        occasion: Occasion,
    ) -> Result<Given> {
        let table = self.insert.rules.table();
        let mut given = Given { columns: vec![false; row.len()], ..Given::default() };
        let takes_values = |column: &&Column| column.is_declared() && column.generated.is_none();
        while !fields.is_empty() {
            let (position, value) = ImportedRow::read_field(&mut fields)?;
            if let Some(column) = table.columns.get(position).filter(takes_values) {
                row[position] = self.fit(position, value, &column.data_type, occasion)?;
                given.columns[position] = true;
            } else if let (Value::Json(document), Some(_)) = (value, table.properties)
                && let (Json::Object(members), true) = (&*document, position == row.len())
            {
                document.check_keys()?;
                for (name, member) in members.iter() {
                    given.property_names.push(name.to_owned());
                    given.properties.push(Property::new(member.clone()).into());
                }
            } else {
                return Err(wrong_arguments("IMPORT ROWS"));
            }
        }
        Ok(given)
    }
}
