//! A table as MySQL can have it. That is also what MySQL makes of its dump.

use sinter_catalog::{Lineage, Table};

use crate::ddl::column::absent_default;
use crate::ddl::show_create::default_beyond_mysql;

/// Also tells whether that is less than the table has.
pub fn table(whole: &Table) -> (Table, bool) {
    let whole = Table { lineage: Lineage::default(), ..whole.without_job() };
    let mut table = Table { properties: None, sequence: None, ..whole.clone() };
    table.indexes.retain(|index| !whole.is_beyond_mysql(index));
    table.indexes.iter_mut().for_each(|index| index.shard_parts = 0);
    table.columns.retain(|column| !column.is_property());
    for column in &mut table.columns {
        if default_beyond_mysql(column, &whole).is_some() {
            column.default = absent_default(column.nullable);
        }
    }
    let is_less = table != whole;
    (table, is_less)
}
