//! CHECK TABLE, ANALYZE TABLE and their kin.

mod checksum;

use sinter_sql::ast::{Maintenance, TableName};
use sinter_types::Result;

use crate::bind::Binder;
use crate::cleaner::{self, Message};
use crate::report::Report;
use crate::state::State;
use crate::table_name::FullName;

pub fn maintain(
    operation: Maintenance,
    names: &[TableName],
    index: Option<&str>,
    state: &State,
) -> Result<Report> {
    let label = match operation {
        Maintenance::Analyze => "analyze",
        Maintenance::Check => "check",
        Maintenance::Optimize => "optimize",
        Maintenance::Repair => "repair",
        Maintenance::Checksum => return checksum::report(names, state),
    };
    let mut rows = Vec::new();
    for name in names {
        let name = FullName::new(name, state)?;
        let outcome = maintain_one(operation, name, index, state);
        state.process.interrupt.check()?;
        let messages = outcome.unwrap_or_else(|error| {
            vec![("Error", error.message().to_owned()), ("status", "Operation failed".to_owned())]
        });
        for (kind, text) in messages {
            rows.push(vec![name.to_string().into(), label.into(), kind.into(), text.into()]);
        }
    }
    Ok(Report::of_text(&["Table", "Op", "Msg_type", "Msg_text"], rows))
}

fn maintain_one(
    operation: Maintenance,
    name: FullName,
    index: Option<&str>,
    state: &State,
) -> Result<Vec<Message>> {
    let (catalog, ok) = (state.engine.store.catalog(), || vec![("status", "OK".to_owned())]);
    if let (Some(view), Maintenance::Check, None) = (name.find_view(&catalog), operation, index) {
        return Ok(match Binder::new(state, &catalog, &[]).view_columns(view) {
            Ok(_) => ok(),
            Err(error) => vec![("Error", error.message().into()), ("error", "Corrupt".into())],
        });
    }
    let table = name.open(state)?;
    match operation {
        Maintenance::Check => cleaner::check(&table, index, state),
        Maintenance::Repair => cleaner::repair(&table, index, state),
        Maintenance::Optimize => cleaner::optimize(&table, state).map(|()| ok()),
        // The planner asks the store for its estimates each time, so they are never stale.
        Maintenance::Analyze | Maintenance::Checksum => Ok(ok()),
    }
}
