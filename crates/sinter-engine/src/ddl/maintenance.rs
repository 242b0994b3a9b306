//! CHECK TABLE, ANALYZE TABLE and their kin.

use sinter_sql::ast::{Maintenance, TableName};
use sinter_types::Result;
use sinter_types::errors::unsupported;

use super::change::FullName;
use crate::report::Report;
use crate::session::State;

pub fn maintain(operation: Maintenance, names: &[TableName], state: &State) -> Result<Report> {
    let label = match operation {
        Maintenance::Analyze => "analyze",
        Maintenance::Check => "check",
        Maintenance::Optimize => "optimize",
        Maintenance::Repair => "repair",
        Maintenance::Checksum => return Err(unsupported("CHECKSUM TABLE")),
    };
    let store = &state.engine.store;
    let mut rows = Vec::new();
    for name in names {
        let name = FullName::new(name, state)?;
        let mut report = |kind: &str, text: &str| {
            rows.push(vec![name.to_string().into(), label.into(), kind.into(), text.into()]);
        };
        match (name.require(&store.catalog()), operation) {
            (Err(error), _) => {
                report("Error", error.message());
                report("status", "Operation failed");
            }
            (Ok(table), Maintenance::Check) => {
                let faults = store.check_table(table, &state.process.interrupt)?;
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
