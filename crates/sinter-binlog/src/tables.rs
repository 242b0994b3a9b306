//! The definitions of tables, as they were at a reader's place.

use std::sync::Arc;

use foldhash::HashMap;
use sinter_catalog::{Difference, Lineage, Table, TableId};
use sinter_store::errors::log_trimmed;
use sinter_types::Result;

use crate::ledger::{self, Ledger};
use crate::{Layout, Point};

/// Those that the reader has met. `None` is a table that followers do not have.
#[derive(Default)]
pub struct Tables(HashMap<TableId, Option<Arc<Layout>>>);

impl Tables {
    pub fn get(&mut self, id: TableId, at: &Point, ledger: Ledger) -> Result<Option<Arc<Layout>>> {
        if let Some(known) = self.0.get(&id) {
            return Ok(known.clone());
        }
        let names = ledger::between("table", &[id.0], &[id.0, at.position()]);
        let table = ledger.last_value::<Option<Table>>(&names)?.flatten();
        // Afterwards, because a file is purged before its definitions go.
        if ledger.has_purged(at)? {
            return Err(log_trimmed());
        }
        Ok(self.0.entry(id).or_insert(table.map(|it| Arc::new(Layout::new(it)))).clone())
    }

    /// Takes in the record at `position`, which follows `at`. Only the head `keeps_notes`.
    pub fn follow(
        &mut self,
        (position, difference): (u64, &Difference),
        at: &Point,
        ledger: Ledger,
        keeps_notes: bool,
    ) -> Result<()> {
        for (&id, table) in &difference.tables {
            match table {
                // Statements still see the table as it was.
                Some(table) if table.job.is_some() => continue,
                Some(table) if !table.is_permanent() => {
                    self.0.insert(id, None);
                    continue;
                }
                _ => {}
            }
            let table =
                table.as_ref().map(|it| Table { lineage: Lineage::default(), ..Table::clone(it) });
            if keeps_notes && (table.is_some() || self.get(id, at, ledger)?.is_some()) {
                let names = ledger::under("table", &[id.0, position]);
                // After a start, the head passes again what lies behind the last checkpoint.
                if ledger.last(&names)?.is_none() {
                    ledger.put(&names.start, &table)?;
                }
            }
            // A commit may follow the end of its table, of which the head may not have made a note yet.
            let layout = table.map(|it| Arc::new(Layout::new(it)));
            match (layout, self.0.get(&id)) {
                (None, Some(None)) => self.0.remove(&id),
                (layout, _) => self.0.insert(id, layout),
            };
        }
        Ok(())
    }
}

/// Deletes the definitions that no reader needs from `position` on.
pub fn forget_before(position: u64, ledger: Ledger) -> Result<()> {
    let mut previous = None;
    ledger.for_each(ledger::under("table", &[]), |note| {
        let [id, since] = ledger::numbers_in(&note.name)[..] else { return Ok(()) };
        let has_earlier = previous.replace(id) == Some(id);
        if since > position {
            Ok(())
        } else if ledger::value_of::<Option<Table>>(&note)?.is_none() {
            ledger.delete(&ledger::between("table", &[id], &[id, since]))
        } else if has_earlier {
            ledger.delete(&(ledger::name("table", &[id])..note.name))
        } else {
            Ok(())
        }
    })
}
