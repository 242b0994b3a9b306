//! What an undo knows: the original change, and what has become of its objects since.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::fmt::Display;
use std::sync::Arc;

use sinter_catalog::{
    Alteration, Catalog, ChangeId, Column, KeptKey, Parent, Reversal, SchemaChange, Table,
    TableEvent, TableId, TableOption, Trace, Undoing,
};
use sinter_types::{Error, Result};

use super::errors;

pub struct Undo<'a> {
    pub id: ChangeId,
    pub original: &'a SchemaChange,
    pub reversal: &'a Reversal,
    pub catalog: &'a Catalog,
    /// The tables that TRUNCATE has given a new id, by their first.
    successors: OnceCell<HashMap<TableId, TableId>>,
}

impl<'a> Undo<'a> {
    pub fn new(original: &'a SchemaChange, reversal: &'a Reversal, catalog: &'a Catalog) -> Self {
        Self { id: original.id, original, reversal, catalog, successors: OnceCell::new() }
    }

    pub fn undoing(&self) -> Undoing {
        Undoing { change: self.id, time_zone: self.reversal.time_zone.clone(), old_rows: None }
    }

    /// The table that began with this id, whatever its name and its id are now.
    pub fn table(&self, first_id: TableId) -> Option<&'a Arc<Table>> {
        let catalog = self.catalog;
        catalog.table_by_id(first_id).filter(|table| table.is_permanent()).or_else(|| {
            let successors = self.successors.get_or_init(|| {
                let all = catalog.permanent_tables();
                all.filter_map(|table| Some((table.lineage.first_id?, table.id))).collect()
            });
            catalog.table_by_id(*successors.get(&first_id)?)
        })
    }

    pub fn require_table(&self, trace: &Trace) -> Result<&'a Arc<Table>> {
        self.table(trace.first_id).ok_or_else(|| self.table_is_gone(trace.first_id, &trace.name))
    }

    /// The table that the key referred to, or else the one that has its name.
    pub fn parent(&self, kept: &KeptKey) -> Option<&'a Arc<Table>> {
        let Parent::Missing { database, table, .. } = &kept.key.parent else { return None };
        let same = kept.parent.as_ref().and_then(|(first_id, _)| self.table(*first_id));
        same.or_else(|| self.catalog.table(database, table))
    }

    /// The changes that ended after the original and are still retained, oldest first.
    pub fn later(&self) -> impl Iterator<Item = (ChangeId, &'a Reversal)> {
        let later = self.catalog.retained_changes().skip_while(|it| it.id != self.id).skip(1);
        later.filter_map(|record| Some((record.id, record.reversal()?)))
    }

    /// Names the last of the later changes that `is_guilty`.
    pub fn blame(&self, is_guilty: impl Fn(&Reversal) -> bool) -> String {
        name_change(self.later().filter(|(_, reversal)| is_guilty(reversal)).last().map(|it| it.0))
    }

    pub fn blame_event(
        &self,
        first_id: TableId,
        is_guilty: impl Fn(&TableEvent) -> bool,
    ) -> String {
        self.blame(|reversal| {
            reversal.tables.iter().any(|(it, event)| it.first_id == first_id && is_guilty(event))
        })
    }

    pub fn blame_alteration(
        &self,
        table: &Table,
        is_guilty: impl Fn(&Alteration) -> bool,
    ) -> String {
        self.blame_event(table.first_id(), |event| event.alteration().is_some_and(&is_guilty))
    }

    pub fn table_is_gone(&self, first_id: TableId, name: &str) -> Error {
        let by = self.blame_event(first_id, |event| matches!(event, TableEvent::Dropped { .. }));
        errors::changed_since(self.id, format_args!("table '{name}'"), by)
    }

    pub fn column_has_changed(&self, table: &Table, column: &Column) -> Error {
        let by = self.blame_alteration(table, |alteration| {
            let mut edited = alteration.columns.iter().filter_map(|edit| edit.column.either());
            edited.any(|it| it.id == column.id)
        });
        errors::changed_since(self.id, format_args!("column '{}'", column.name), by)
    }

    pub fn name_is_taken(&self, database: &str, name: &str) -> Error {
        let is_it = |other_database: &str, other: &str| (other_database, other) == (database, name);
        let takes_name = |(trace, event): &(Trace, TableEvent)| {
            match event {
            TableEvent::Created { .. } => is_it(&trace.database, &trace.name),
            TableEvent::Altered(alteration) => alteration.options.iter().any(|(_, after)| {
                matches!(after, TableOption::Name { database, table } if is_it(database, table))
            }),
            _ => false,
        }
        };
        let by = self.blame(|reversal| {
            let mut views = reversal.views.iter().filter_map(|view| view.after.as_ref());
            reversal.tables.iter().any(takes_name) || views.any(|it| is_it(&it.database, &it.name))
        });
        errors::name_taken(self.id, format_args!("'{database}.{name}'"), by)
    }

    /// For a rule of definitions that the merged one breaks.
    pub fn misfit(&self, cause: Error) -> Error {
        errors::no_longer_fits(self.id, cause.message())
    }
}

pub fn name_change(id: Option<impl Display>) -> String {
    id.map_or_else(|| "a later change".to_owned(), |id| format!("schema change {id}"))
}

/// A three-way merge. `None` if the change and a later one both changed the thing.
pub fn revert<T: PartialEq>(before: T, after: T, present: T) -> Option<T> {
    if before == after { Some(present) } else { (present == after).then_some(before) }
}
