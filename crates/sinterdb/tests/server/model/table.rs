//! A table in the model: a list of rows, which is held against every rule after every change.

use std::collections::BTreeMap;

use super::codes::*;
use super::definition::*;

#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub definition: Definition,
    /// Sorted, so that equal tables compare equal.
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Row {
    /// Those of dropped columns too.
    pub cells: BTreeMap<Identity, Value>,
    /// What a column held before a change, by its number, converted it and lost something, as from
    /// '07' to 7. It is forgotten when the column gets another value.
    pub originals: BTreeMap<(Identity, usize), Value>,
}

/// It names its columns, as its statement does.
#[derive(Clone, Debug)]
pub enum Write {
    Insert {
        columns: Vec<String>,
        rows: Vec<Vec<Value>>,
    },
    /// No value stands for the row's id.
    Update {
        filter: Filter,
        column: String,
        value: Option<Value>,
    },
    Delete(Filter),
}

#[derive(Clone, Copy, Debug)]
pub enum Filter {
    Id(i64),
    MultipleOf(i64),
}

impl Row {
    pub fn id(&self) -> i64 {
        let Value::Number(id) = self.cells[&ID] else { panic!("an id is a number") };
        id
    }

    /// A value that does not fit is kept as it is, and its errors are noted.
    pub fn set(&mut self, column: &Column, value: Value, codes: &mut Vec<u16>) {
        let taken = column.data_type.take(&value).inspect_err(|refusal| codes.extend(*refusal));
        self.cells.insert(column.identity, taken.unwrap_or(value));
    }

    fn generate(&mut self, definition: &Definition) {
        for column in definition.columns.iter().filter(|it| it.source == Source::Generated) {
            self.cells.insert(column.identity, column.filling_for(self.id()));
        }
    }
}

impl Filter {
    fn matches(self, row: &Row) -> bool {
        match self {
            Self::Id(id) => row.id() == id,
            Self::MultipleOf(divisor) => row.id() % divisor == 0,
        }
    }

    fn sql(self) -> String {
        match self {
            Self::Id(id) => format!("WHERE id = {id}"),
            Self::MultipleOf(divisor) => format!("WHERE id % {divisor} = 0"),
        }
    }
}

impl Write {
    pub fn sql(&self, table: &str) -> String {
        match self {
            Self::Insert { columns, rows } => {
                let tuple = |row: &Vec<Value>| {
                    row.iter().map(Value::to_string).collect::<Vec<_>>().join(", ")
                };
                let tuples = rows.iter().map(tuple).collect::<Vec<_>>().join("), (");
                format!("INSERT INTO {table} ({}) VALUES ({tuples})", columns.join(", "))
            }
            Self::Update { filter, column, value } => {
                let value = value.as_ref().map_or("CAST(id AS SIGNED)".into(), Value::to_string);
                format!("UPDATE {table} SET {column} = {value} {}", filter.sql())
            }
            Self::Delete(filter) => format!("DELETE FROM {table} {}", filter.sql()),
        }
    }
}

impl Table {
    /// Returns the rows that it inserted or changed, each after what it was.
    pub fn write(&mut self, write: &Write) -> Outcome<Vec<(Option<Row>, Row)>> {
        let (before, mut codes) = (self.rows.clone(), Vec::new());
        match write {
            Write::Insert { columns, rows } => {
                for values in rows {
                    let row = self.new_row(columns, values, &mut codes)?;
                    self.rows.push(row);
                }
            }
            Write::Update { filter, column, value } => {
                let column = self.writable(column)?.clone();
                for row in self.rows.iter_mut().filter(|row| filter.matches(row)) {
                    let old = row.cells[&column.identity].clone();
                    row.set(&column, value.clone().unwrap_or(Value::Number(row.id())), &mut codes);
                    if row.cells[&column.identity] != old {
                        row.originals.retain(|(identity, _), _| *identity != column.identity);
                    }
                    row.generate(&self.definition);
                }
                if self.passes_keys_on(&before) {
                    return Err(Failure::Unspecified);
                }
            }
            Write::Delete(filter) => {
                self.rows.retain(|row| !filter.matches(row));
                return Ok(Vec::new());
            }
        }
        let olds = before.into_iter().map(Some).chain(std::iter::repeat(None));
        let pairs = olds.zip(self.rows.clone()).filter(|(old, new)| old.as_ref() != Some(new));
        self.settle(codes).map(|()| pairs.collect())
    }

    /// `change` is the number of the change that does so.
    pub fn redefine(&mut self, definition: Definition, change: usize) -> Outcome {
        refuse_if_any(&definition.flaws())?;
        let (old, mut codes) = (std::mem::replace(&mut self.definition, definition), Vec::new());
        for row in &mut self.rows {
            for column in &self.definition.columns {
                let held = row.cells.get(&column.identity).cloned();
                let value = held.unwrap_or_else(|| column.filling_for(row.id()));
                row.set(column, value.clone(), &mut codes);
                let before = old.find(column.identity).unwrap_or(column);
                if before.data_type.take(&row.cells[&column.identity]).as_ref() != Ok(&value) {
                    row.originals.insert((column.identity, change), value);
                }
            }
            row.generate(&self.definition);
            // So that a row is the same whether it was inserted before a drop, or after it.
            for column in
                old.columns.iter().filter(|it| self.definition.find(it.identity).is_none())
            {
                let is_filling = row.cells[&column.identity] == column.filling_for(row.id());
                if is_filling && column.source != Source::Expression {
                    row.cells.remove(&column.identity);
                }
            }
        }
        self.settle(codes)
    }

    /// Fails with `codes`, and those of the rules that the rows break, if there are any.
    pub fn settle(&mut self, mut codes: Vec<u16>) -> Outcome {
        self.rows.sort();
        let (definition, rows) = (&self.definition, &self.rows);
        let values = |column| rows.iter().map(move |row| &row.cells[&column]);
        for column in definition.columns.iter().filter(|column| !column.nullable) {
            if values(column.identity).any(|value| *value == Value::Null) {
                codes.extend(NULL_NOT_ALLOWED);
            }
        }
        for index in definition.indexes.iter().filter(|index| index.unique) {
            if repeats(rows.iter().filter_map(|row| self.key(index, row))) {
                codes.extend(DUPLICATE_ENTRY);
            }
        }
        for Constraint { column, rule, .. } in &definition.constraints {
            let data_type = definition.column(*column).data_type;
            for value in values(*column).filter(|value| **value != Value::Null) {
                codes.extend(match (rule, value) {
                    (Rule::ShorterThan(limit), _) if data_type.show(value).len() < *limit => &[],
                    (Rule::ShorterThan(_), _) => CHECK_VIOLATED,
                    (Rule::HasParent, Value::Number(key)) if PARENTS.contains(key) => &[],
                    (Rule::HasParent, _) => NO_PARENT,
                });
            }
        }
        codes.sort();
        codes.dedup();
        refuse_if_any(&codes)
    }

    /// The values of some columns, as `Sql::rows` shows them, sorted.
    pub fn show(&self, columns: &[&Column]) -> Vec<String> {
        let line = |row: &Row| {
            let shown = columns.iter().map(|it| it.data_type.show(&row.cells[&it.identity]));
            shown.collect::<Vec<_>>().join("|")
        };
        let mut lines: Vec<_> = self.rows.iter().map(line).collect();
        lines.sort();
        lines
    }

    fn writable(&self, name: &str) -> Outcome<&Column> {
        match self.definition.columns.iter().find(|column| column.name == name) {
            None => refuse(UNKNOWN_NAME),
            Some(column) if column.source == Source::Generated => Err(Failure::Unspecified),
            Some(column) => Ok(column),
        }
    }

    fn new_row(&self, names: &[String], values: &[Value], codes: &mut Vec<u16>) -> Outcome<Row> {
        let mut row = Row::default();
        for (name, value) in names.iter().zip(values) {
            row.set(self.writable(name)?, value.clone(), codes);
        }
        for column in self.definition.columns.iter().filter(|it| !names.contains(&it.name)) {
            if column.default_for(row.id()).is_none() {
                codes.extend(NO_DEFAULT);
            }
            row.cells.insert(column.identity, column.filling_for(row.id()));
        }
        Ok(row)
    }

    /// Equal for rows that a unique index takes for duplicates. `None` if a part is NULL.
    fn key(&self, index: &Index, row: &Row) -> Option<Vec<String>> {
        let piece = |part: &Part| {
            let value = Some(&row.cells[&part.column]).filter(|value| **value != Value::Null)?;
            let data_type = self.definition.column(part.column).data_type;
            let mut text = data_type.show(value);
            text.truncate(part.prefix.unwrap_or(usize::MAX));
            let folds = matches!(data_type, Type::Varchar { ignores_case: true, .. });
            Some(if folds { text.to_lowercase() } else { text })
        };
        index.parts.iter().map(piece).collect()
    }

    /// Whether an update gives a row a key that it takes from another. That works in one order only.
    fn passes_keys_on(&self, before: &[Row]) -> bool {
        self.definition.indexes.iter().filter(|index| index.unique).any(|index| {
            let keys = before.iter().zip(&self.rows);
            let keys = keys.map(|(old, new)| (self.key(index, old), self.key(index, new)));
            let changed: Vec<_> = keys.filter(|(old, new)| old != new).collect();
            changed.iter().any(|(_, new)| new.is_some() && changed.iter().any(|it| it.0 == *new))
        })
    }
}
