//! Telling the store what a stretch of a statement's rows will look up, so that it can ask at once.

use std::sync::Arc;

use sinter_catalog::{Catalog, Index, Table};
use sinter_store::{Lookup, Outlook, RowOutlook, values_of};
use sinter_types::{Result, Row, Value};

use super::RowWriter;
use super::parents::{differs, parent_key};

type Wanted<'a> = Vec<(&'a Arc<Table>, &'a Index, Row)>;

impl RowWriter<'_> {
    /// The old rows are locked.
    pub(super) fn prefetch(&self, rows: &[RowOutlook<'_>]) -> Result<()> {
        let (catalog, mut parents, mut children) = (self.latest_catalog(), Vec::new(), Vec::new());
        for row in rows.iter().filter(|_| self.checks_foreign_keys()) {
            add_parents(row, &catalog, &mut parents)?;
            add_children(row, &catalog, &mut children)?;
        }
        let (parents, children) = (&lookups(&parents), &lookups(&children));
        self.transaction.prefetch(&Outlook { rows, parents, children })
    }
}

fn add_parents<'a>(row: &RowOutlook, catalog: &'a Catalog, wanted: &mut Wanted<'a>) -> Result<()> {
    let RowOutlook { table, old, new: Some(new) } = *row else { return Ok(()) };
    for key in &table.foreign_keys {
        if old.is_none_or(|old| differs(table, &key.columns, old, new))
            && let Some((parent, index)) = parent_key(key, catalog)?
        {
            wanted.push((parent, index, values_of(table, &key.columns, new)?));
        }
    }
    Ok(())
}

fn add_children<'a>(row: &RowOutlook, catalog: &'a Catalog, wanted: &mut Wanted<'a>) -> Result<()> {
    let RowOutlook { table, old: Some(old), new } = *row else { return Ok(()) };
    for child in catalog.children(table.id) {
        for key in &child.foreign_keys {
            if let Some(columns) = key.columns_in(table.id)
                && new.is_none_or(|new| differs(table, columns, old, new))
                && let Some(index) = child.index_starting_with(&key.columns)
            {
                wanted.push((child, index, values_of(table, columns, old)?));
            }
        }
    }
    Ok(())
}

/// A key with a NULL in it leads nowhere.
fn lookups<'a>(wanted: &'a Wanted<'_>) -> Vec<Lookup<'a>> {
    let whole = wanted.iter().filter(|(.., values)| !values.iter().any(Value::is_null));
    whole.map(|(table, index, values)| Lookup { table, index, values }).collect()
}
