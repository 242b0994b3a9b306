//! ALTER and DROP SEQUENCE.

use sinter_catalog::Table;
use sinter_sql::ast::{AlterSequence, Restart, TableName};
use sinter_store::Shift;
use sinter_types::Result;

use super::change::Change;
use super::sequence_options::{with_options, within};
use super::table;
use crate::sequence::Source;
use crate::table_name::FullName;

pub fn alter(alteration: &AlterSequence, change: &Change) -> Result<()> {
    let name = FullName::permanent(&alteration.name, change.state)?;
    let (_claim, catalog) = change.claim_tables([name])?;
    if !name.is_taken(&catalog) {
        return change.state.excuse(alteration.if_exists, name.unknown());
    }
    let source = Source::find(&catalog, name.database, name.table)?;
    let table = name.require(&catalog)?;
    let old = table.sequence.ok_or_else(|| name.unknown())?;
    let mut new = with_options(old, alteration.options, table)?;
    new.origin = match alteration.restart {
        Some(Restart::AtStart) => new.start,
        Some(Restart::With(value)) => within("RESTART", value, new.min, new.max, table)?,
        None => source.upcoming(change.store()).max(new.min),
    };
    let mut edit = catalog.edit();
    edit.put_table(Table { sequence: Some(new), ..Table::clone(table) });
    change.publish(edit)?;
    match alteration.restart {
        Some(_) => {
            change.store().counters().shift(source.counter, Shift::To(new.origin)).map(|_| ())
        }
        None => Ok(()),
    }
}

pub fn drop(names: &[TableName], if_exists: bool, change: &Change) -> Result<()> {
    let names = names.iter().map(|name| FullName::permanent(name, change.state));
    let names = names.collect::<Result<Vec<_>>>()?;
    let (_claim, catalog) = change.claim_tables(names.iter().copied())?;
    for name in names.iter().filter(|name| name.is_taken(&catalog)) {
        Source::find(&catalog, name.database, name.table)?;
    }
    table::drop_claimed(&names, if_exists, &catalog, change)
}
