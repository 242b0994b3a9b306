//! The undo's own look at a table's rows, which changes none.

use std::sync::Arc;

use sinter_catalog::Table;
use sinter_store::{Isolation, KeyRange, Scan, Transaction, Visit};
use sinter_types::{Result, Value};

use crate::ddl::change::Change;

/// Shows the statement as running, so that it can be followed, paused and cancelled. It lets go of
/// its tables, because LOCK TABLES would wait for them and writes would queue behind it.
pub fn announce(change: &Change) -> Result<()> {
    change.state.locks.end_statement();
    change.store().amend_catalog(&mut |edit| {
        let record = change.record(edit)?;
        if edit.change(record.id).is_none() {
            edit.put_change(record);
        }
        Ok(())
    })
}

/// Whether `test` is true of some row, at one snapshot, which it is given too.
pub fn any(
    table: &Arc<Table>,
    change: &Change,
    mut test: impl FnMut(&[Value], &dyn Transaction) -> Result<bool>,
) -> Result<bool> {
    let (state, index) = (change.state, table.primary_key());
    let ranges = &[KeyRange::whole(index.id)];
    let throttle = state.engine.job_throttle(&state.process);
    throttle.begin("checking rows", change.store().estimate_rows(table, index, ranges));
    let mut reader =
        change.store().begin(Isolation::RepeatableRead, state.process.interrupt.clone());
    reader.begin_statement(state.settings().lock_timeout);
    let columns = &vec![true; table.columns.len()];
    let mut is_found = false;
    reader.scan(&Scan::of_rows(table, ranges, columns), &mut |row| {
        throttle.advance(1)?;
        is_found = test(row, &*reader)?;
        Ok(if is_found { Visit::Stop } else { Visit::Matched })
    })?;
    Ok(is_found)
}
