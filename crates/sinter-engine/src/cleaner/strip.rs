//! Taking purged fields out of a table's rows.
//!
//! 1. A pass notes which fields are purged, and waits for the transactions that are writing to the
//!    table. Later ones do not keep those fields.
//! 2. It walks the rows. Now and then it saves its bookmark in the table's lineage.
//! 3. It takes its fields off the list, and has the store give the space back.
//!
//! It claims the table only for those edits, so a schema change waits for one commit at most. A
//! change that moves the rows makes the pass start again.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use sinter_catalog::{Bookmark, ColumnId, Stripping, Table, TableId};
use sinter_store::errors::{DEFINITION_CHANGED, LOCK_WAIT_TIMEOUT};
use sinter_types::{Interrupt, Result, clock};

use super::{RETRY_PAUSE, TICK};
use crate::{Engine, ddl};

/// A crash repeats about this much of a pass.
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(30);

pub struct Pass<'a> {
    engine: &'a Engine,
    table: Arc<Table>,
    fields: Vec<ColumnId>,
    rest: Option<Bookmark>,
    pub is_walked: bool,
    saved: Instant,
}

impl<'a> Pass<'a> {
    /// Takes up the table's saved pass, if it has one.
    pub fn begin(
        engine: &'a Engine,
        table: &Arc<Table>,
        timeout: Duration,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        let (fields, rest) = match table.lineage.stripping.clone() {
            Some(Stripping { fields, rest }) => (fields, Some(rest)),
            None => {
                engine.store.wait_for_writers(&[table.id], timeout, interrupt)?;
                (table.lineage.purged_fields.clone(), None)
            }
        };
        let table = Arc::clone(table);
        Ok(Self { engine, table, fields, rest, is_walked: false, saved: clock::now() })
    }

    /// Returns the number of rows that it passed.
    pub fn step(&mut self) -> Result<u64> {
        let step = self.engine.store.upkeep().strip(&self.table, self.rest.as_ref())?;
        self.is_walked = step.rest.is_none();
        self.rest = step.rest;
        if clock::since(self.saved) > CHECKPOINT_INTERVAL {
            self.save();
        }
        Ok(step.entries)
    }

    pub fn finish(&self, timeout: Duration, interrupt: &Interrupt) -> Result<()> {
        ddl::amend_lineage(self.engine, &self.table, timeout, interrupt, |lineage| {
            lineage.purged_fields.retain(|field| !self.fields.contains(field));
            lineage.stripping = None;
        })
    }

    /// Not if the table is busy. A bookmark that is lost only makes a pass read some rows again.
    fn save(&mut self) {
        let Some(rest) = self.rest.clone() else { return };
        let stripping = Some(Stripping { fields: self.fields.clone(), rest });
        let interrupt = Interrupt::default();
        let _ = ddl::amend_lineage(self.engine, &self.table, Duration::ZERO, &interrupt, |it| {
            it.stripping = stripping.filter(|_| !it.purged_fields.is_empty());
        });
        self.saved = clock::now();
    }
}

/// The background's passes over all tables that have purged fields.
pub struct Stripper<'a> {
    engine: &'a Engine,
    tasks: BTreeMap<TableId, Task<'a>>,
    /// Of the catalog that `tasks` follows.
    version: Option<u64>,
}

struct Task<'a> {
    pass: Option<Pass<'a>>,
    /// For the table's writers. It grows, because they may always overlap and be slow.
    patience: Duration,
    not_before: Instant,
}

impl<'a> Stripper<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self { engine, tasks: BTreeMap::new(), version: None }
    }

    /// Takes one step, in the first table that allows it. Tells whether there was one.
    pub fn take_turn(&mut self) -> bool {
        let catalog = self.engine.store.catalog();
        if self.version.replace(catalog.version()) != Some(catalog.version()) {
            let mut known = std::mem::take(&mut self.tasks);
            let due = catalog.permanent_tables().filter(|it| !it.lineage.purged_fields.is_empty());
            self.tasks.extend(due.map(|it| (it.id, known.remove(&it.id).unwrap_or_default())));
            self.engine.cleaner.tally.lock().tables_to_strip = self.tasks.len() as u64;
        }
        let now = clock::now();
        let ready = self.tasks.iter_mut().find(|(_, task)| task.not_before <= now);
        let Some((table, task)) = ready.and_then(|(id, it)| Some((catalog.table_by_id(*id)?, it)))
        else {
            return false;
        };
        if let Err(error) = task.advance(self.engine, table) {
            let pause = match error.code() {
                LOCK_WAIT_TIMEOUT => task.patience,
                DEFINITION_CHANGED => {
                    task.pass = None;
                    TICK
                }
                _ => {
                    self.engine.cleaner.complain(&format!("strip {}", table.name), &error);
                    RETRY_PAUSE
                }
            };
            task.not_before = clock::now() + pause;
        }
        true
    }

    pub fn save_bookmarks(&mut self) {
        self.tasks.values_mut().flat_map(|task| &mut task.pass).for_each(Pass::save);
    }
}

impl Default for Task<'_> {
    fn default() -> Self {
        Self { pass: None, patience: TICK, not_before: clock::now() }
    }
}

impl<'a> Task<'a> {
    fn advance(&mut self, engine: &'a Engine, table: &Arc<Table>) -> Result<()> {
        let stop = &engine.cleaner.stop;
        match &mut self.pass {
            None => {
                let patience = self.patience;
                self.patience = RETRY_PAUSE.min(2 * patience);
                self.pass = Some(Pass::begin(engine, table, patience, stop)?);
                self.patience = TICK;
            }
            Some(pass) if pass.is_walked => {
                pass.finish(Duration::ZERO, stop)?;
                self.pass = None;
                engine.store.upkeep().compact(table.primary_key().id);
            }
            Some(pass) => {
                let rows = pass.step()?;
                engine.cleaner.tally.lock().rows_stripped += rows;
            }
        }
        Ok(())
    }
}
