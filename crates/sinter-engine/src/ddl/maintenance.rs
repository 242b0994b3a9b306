//! CHECK TABLE, ANALYZE TABLE and their kin.

use std::sync::Arc;

use sinter_catalog::Table;
use sinter_sql::ast::{Maintenance, TableName};
use sinter_types::Result;

use super::change::FullName;
use crate::bind::Binder;
use crate::locks::{Mode, Resource, Term};
use crate::report::Report;
use crate::session::State;

pub fn maintain(operation: Maintenance, names: &[TableName], state: &State) -> Result<Report> {
    let label = match operation {
        Maintenance::Analyze => "analyze",
        Maintenance::Check => "check",
        Maintenance::Optimize => "optimize",
        Maintenance::Repair => "repair",
        Maintenance::Checksum => return super::checksum::report(names, state),
    };
    let store = &state.engine.store;
    let mut rows = Vec::new();
    for name in names {
        let name = FullName::new(name, state)?;
        let mut report = |kind: &str, text: &str| {
            rows.push(vec![name.to_string().into(), label.into(), kind.into(), text.into()]);
        };
        let catalog = store.catalog();
        if let (Some(view), Maintenance::Check) = (name.find_view(&catalog), operation) {
            match Binder::new(state, &catalog, &[]).view_columns(view) {
                Ok(_) => report("status", "OK"),
                Err(error) => {
                    report("Error", error.message());
                    report("error", "Corrupt");
                }
            }
            continue;
        }
        match (open(name, state), operation) {
            (Err(error), _) => {
                report("Error", error.message());
                report("status", "Operation failed");
            }
            (Ok(table), Maintenance::Check) => {
                let faults = store.check_table(&table, &state.process.interrupt)?;
                faults.iter().for_each(|fault| report("Warning", fault));
                if faults.is_empty() { report("status", "OK") } else { report("error", "Corrupt") }
            }
            // The planner asks the store for its estimates each time, so they are never stale.
            (Ok(_), Maintenance::Analyze) => report("status", "OK"),
            (Ok(_), _) => {
                report(
                    "note",
                    &format!("The storage engine for the table doesn't support {label}"),
                );
            }
        }
    }
    Ok(Report::of_text(&["Table", "Op", "Msg_type", "Msg_text"], rows))
}

/// The table, once the statement may read it.
pub fn open(name: FullName, state: &State) -> Result<Arc<Table>> {
    if name.session.is_none() {
        state.locks.permit(name.database, name.table, None, false)?;
        let claim = Resource::table(name.database, name.table).claim(Mode::Read, Term::Statement);
        state.locks.acquire(&[claim], state.settings().metadata_lock_timeout)?;
    }
    name.require(&state.engine.store.catalog()).cloned()
}
