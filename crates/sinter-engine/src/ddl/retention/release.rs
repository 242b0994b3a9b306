//! Letting go of retained data, and of tables that were on their way back.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use sinter_catalog::{Catalog, CatalogEdit, Reversal, Table, TableId, Tenure};

/// The ids that each table has had, in use or retained, by the first of them.
pub struct Families<'a> {
    catalog: &'a Catalog,
    later_ids: OnceCell<HashMap<TableId, Vec<TableId>>>,
}

impl<'a> Families<'a> {
    pub fn of(catalog: &'a Catalog) -> Self {
        Self { catalog, later_ids: OnceCell::new() }
    }

    fn members(&self, first_id: TableId) -> impl Iterator<Item = TableId> {
        let later_ids = self.later_ids.get_or_init(|| {
            let mut later_ids: HashMap<_, Vec<_>> = HashMap::new();
            for table in self.catalog.permanent_tables().chain(self.catalog.retained_tables()) {
                if let Some(first_id) = table.lineage.first_id {
                    later_ids.entry(first_id).or_default().push(table.id);
                }
            }
            later_ids
        });
        later_ids.get(&first_id).into_iter().flatten().copied().chain([first_id])
    }
}

/// Has `edit` drop the tables that are retained for the change, and give its fields to the cleaner.
pub fn discard_data(reversal: &Reversal, families: &Families, edit: &mut CatalogEdit) {
    for (trace, event) in &reversal.tables {
        if event.retains_table() {
            edit.release_table(trace.id);
            continue;
        }
        let purged = |table: &Arc<Table>| {
            let is_retained = |field: &_| table.lineage.retained(*field).is_some();
            let fields: Vec<_> = event.retained_fields().filter(is_retained).collect();
            let mut table = (!fields.is_empty()).then(|| Table::clone(table))?;
            table.lineage.purge(fields);
            Some(table)
        };
        for id in
            event.retains_data().then(|| families.members(trace.first_id)).into_iter().flatten()
        {
            if let Some(table) = edit.table(id).filter(|it| it.is_permanent()).and_then(purged) {
                edit.put_table(table);
            } else if let Some(table) = edit.retained_table(id).and_then(purged) {
                edit.retain_table(table);
            }
        }
    }
}

/// Has `edit` forget the table if it is a candidate. Its rows stay for as long as it is retained.
pub fn send_back(id: TableId, edit: &mut CatalogEdit) {
    if edit.base().table_by_id(id).is_some_and(|table| table.tenure == Tenure::Returning) {
        edit.drop_table(id);
    }
}

/// Sends back the candidates of undos that no session runs, as `edit` leaves their records. A job
/// admits its own again.
pub fn send_back_abandoned(edit: &mut CatalogEdit) {
    let catalog = edit.base().clone();
    let begun = catalog.begun_changes().filter_map(|record| edit.change(record.id));
    let undone = begun.filter_map(|record| catalog.change(record.runner.and(record.undoes)?));
    let traces = undone.filter_map(|record| record.reversal()).flat_map(|it| &it.tables);
    let wanted: HashSet<_> = traces.map(|(trace, _)| trace.id).collect();
    let abandoned = catalog.returning_tables().filter(|table| !wanted.contains(&table.id));
    abandoned.for_each(|table| edit.drop_table(table.id));
}
