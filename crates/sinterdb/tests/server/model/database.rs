//! The model as a whole: tables, and the history of their changes.

use std::collections::BTreeMap;

use super::codes::*;
use super::definition::{Column, Definition, Identity, Source};
use super::statements::Statement;
use super::table::{Row, Table, Write};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Database {
    pub tables: BTreeMap<Identity, Table>,
    /// A change's number is its place here.
    pub history: Vec<Change>,
}

#[derive(Clone, Debug)]
pub enum Action {
    Write(String, Write),
    Create(Identity, Definition),
    Alter(Identity, Definition),
    Drop(Identity),
    Truncate(Identity),
    Undo(usize),
    Purge(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub table: Identity,
    pub event: Event,
    pub is_undo: bool,
    /// Neither undone nor purged.
    pub is_retained: bool,
    /// Something has since been written to the rows or columns that it brought.
    pub is_written: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Created,
    Altered {
        before: Definition,
        after: Definition,
    },
    Dropped(Table),
    Truncated(Table),
    /// The rows of a truncation came back.
    Refilled,
}

impl Action {
    pub fn kind_of_refusal(&self) -> &'static str {
        match self {
            Self::Write(..) => "refused write",
            Self::Undo(_) | Self::Purge(_) => "refused undo",
            _ => "refused change",
        }
    }
}

impl Change {
    pub fn kind_of_undo(&self) -> &'static str {
        match self.event {
            Event::Created => "undo a creation",
            Event::Altered { .. } => "undo an alteration",
            Event::Dropped(_) => "undo a drop",
            Event::Truncated(_) => "undo a truncation",
            Event::Refilled => "undo an undo",
        }
    }

    /// The columns that it added or brought back, and that can be written to.
    pub fn new_columns(&self) -> Vec<&Column> {
        let Event::Altered { before, after } = &self.event else { return Vec::new() };
        let new = after.columns.iter().filter(|column| before.find(column.identity).is_none());
        new.filter(|column| column.source != Source::Generated).collect()
    }

    /// Whether the column came with a value of its own for each row.
    pub fn brought_values(&self, column: &Column) -> bool {
        self.is_undo || column.source == Source::Expression
    }

    /// `old` is `None` for an insert.
    fn notice(&mut self, old: Option<&Row>, new: &Row, table: &Definition) {
        let is_written = |column: &&Column| match (old, new.cells.get(&column.identity)) {
            (Some(old), value) => old.cells.get(&column.identity) != value,
            (None, value) => column.is_computed() || value != Some(&column.filling_for(new.id())),
        };
        self.is_written |= match self.event {
            Event::Altered { .. } => (self.new_columns().into_iter())
                .filter(|it| self.brought_values(it) && table.find(it.identity).is_some())
                .any(|column| is_written(&column)),
            Event::Dropped(_) => false,
            Event::Created | Event::Truncated(_) | Event::Refilled => true,
        };
    }
}

impl Database {
    /// `None` if the outcome is not specified.
    pub fn predict(&self, statement: &Statement) -> Option<Outcome<Self>> {
        let mut next = self.clone();
        match next.apply(&statement.action) {
            Err(Failure::Unspecified) => None,
            outcome => Some(outcome.map(|()| next)),
        }
    }

    pub fn named(&self, name: &str) -> Option<(Identity, &Table)> {
        let found = self.tables.iter().find(|(_, table)| table.definition.name == name);
        found.map(|(identity, table)| (*identity, table))
    }

    /// The table that a schema change is about, if it exists.
    pub fn table_of(&self, action: &Action) -> Option<Identity> {
        let table = match action {
            Action::Alter(table, _) | Action::Drop(table) | Action::Truncate(table) => *table,
            Action::Undo(number) | Action::Purge(number) => self.history[*number].table,
            Action::Write(..) | Action::Create(..) => return None,
        };
        self.tables.contains_key(&table).then_some(table)
    }

    pub fn create(&mut self, identity: Identity, table: Table) -> Outcome<Event> {
        if self.named(&table.definition.name).is_some() {
            return refuse(TABLE_EXISTS);
        }
        self.tables.insert(identity, table);
        Ok(Event::Created)
    }

    pub fn alter(&mut self, identity: Identity, after: Definition) -> Outcome<Event> {
        if self.named(&after.name).is_some_and(|(other, _)| other != identity) {
            return refuse(TABLE_EXISTS);
        }
        let table = self.tables.get_mut(&identity).unwrap();
        let before = table.definition.clone();
        table.redefine(after.clone(), self.history.len())?;
        Ok(Event::Altered { before, after })
    }

    pub fn truncate(&mut self, identity: Identity) -> Event {
        let table = self.tables.get_mut(&identity).unwrap();
        let empty = Table { definition: table.definition.clone(), rows: Vec::new() };
        Event::Truncated(std::mem::replace(table, empty))
    }

    fn apply(&mut self, action: &Action) -> Outcome {
        let (table, event) = match action.clone() {
            Action::Write(name, write) => return self.write(&name, &write),
            Action::Create(table, definition) => {
                (table, self.create(table, Table { definition, rows: Vec::new() })?)
            }
            Action::Alter(table, definition) => (table, self.alter(table, definition)?),
            Action::Drop(table) => (table, Event::Dropped(self.tables.remove(&table).unwrap())),
            Action::Truncate(table) => (table, self.truncate(table)),
            Action::Purge(number) => return self.end_retention(number),
            Action::Undo(number) => {
                self.end_retention(number)?;
                (self.history[number].table, self.undo(number)?)
            }
        };
        let undone =
            if let Action::Undo(number) = action { self.history.get(*number) } else { None };
        // Refilled rows lie among those written since the truncation.
        let is_written = event == Event::Refilled && undone.is_some_and(|it| it.is_written);
        let is_undo = undone.is_some();
        self.history.push(Change { table, event, is_undo, is_retained: true, is_written });
        Ok(())
    }

    fn end_retention(&mut self, number: usize) -> Outcome {
        let was_retained = std::mem::take(&mut self.history[number].is_retained);
        if was_retained { Ok(()) } else { refuse(NOT_RETAINED) }
    }

    fn write(&mut self, name: &str, write: &Write) -> Outcome {
        let Some((identity, _)) = self.named(name) else { return refuse(UNKNOWN_NAME) };
        let table = self.tables.get_mut(&identity).unwrap();
        for (old, new) in table.write(write)? {
            for change in
                self.history.iter_mut().filter(|it| it.is_retained && it.table == identity)
            {
                change.notice(old.as_ref(), &new, &table.definition);
            }
        }
        Ok(())
    }
}
