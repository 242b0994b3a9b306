//! Restoring into a store that nobody else has open.
//!
//! The tables are filled without names, under new ids. One catalog version then brings them with all
//! else, so a restore that is cut short leaves no part of the data in view, and can be run again.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use sinter_catalog::{
    Account, Catalog, CatalogEdit, Database, Lineage, Parent, Policy, Table, TableId, Tenure, View,
};
use sinter_store::errors::definition_changed;
use sinter_store::{CounterId, Isolation, LoadPlan, Outlook, RowOutlook, Shift, Store, Throttle};
use sinter_types::{DateTime, Interrupt, Result, Row, Value};

use crate::archive::{self, Backup};
use crate::chain::{self, Chain};
use crate::rows::{Edits, Recipe};
use crate::{Progress, errors};

const ROWS_PER_TRANSACTION: usize = 2048;
const BYTES_PER_TRANSACTION: usize = 8 << 20;

#[derive(Clone, Copy)]
pub enum Moment {
    Latest,
    Backup(u64),
    /// In microseconds since the Unix epoch.
    Time(u64),
}

/// A restore whose files are all there and sound.
pub struct Restoration {
    backups: Vec<Backup>,
    /// Of the first backup that is not before the moment.
    place: usize,
    catalog: Catalog,
    position: u64,
    pub time_microseconds: u64,
}

impl Restoration {
    pub fn prepare(root: &Path, moment: Moment, progress: &Progress) -> Result<Self> {
        let backups = Backup::all_in(root)?;
        let last = backups.last().ok_or_else(|| errors::no_backup(root.display(), "backup"))?;
        let time_of = |backup: &Backup| backup.manifest.snapshot.time_microseconds;
        let place = match moment {
            Moment::Latest => backups.len() - 1,
            Moment::Backup(number) => (backups.iter().position(|it| it.number == number))
                .ok_or_else(|| {
                    errors::no_backup(root.display(), format_args!("backup {number}"))
                })?,
            Moment::Time(time) => (backups.iter().position(|it| time_of(it) >= time))
                .ok_or_else(|| errors::after_last(utc(time_of(last))))?,
        };
        let (catalog, position) =
            (backups[place].catalog()?, backups[place].manifest.snapshot.position);
        let mut restoration =
            Self { time_microseconds: time_of(&backups[place]), backups, place, catalog, position };
        match moment {
            Moment::Time(time) if time < restoration.time_microseconds => {
                restoration.go_back(time, progress)?
            }
            _ => {}
        }
        let recipes = restoration.recipes()?;
        for Recipe { base, directory, .. } in &recipes {
            base.file.iter().try_for_each(|file| file.verify(directory, progress))?;
        }
        for backup in restoration.logs(&recipes) {
            backup
                .manifest
                .log
                .iter()
                .try_for_each(|log| log.file.verify(&backup.directory, progress))?;
        }
        drop(recipes);
        Ok(restoration)
    }

    /// Returns how many tables and rows there are.
    pub fn run(&self, store: &dyn Store, progress: &Progress) -> Result<(usize, u64)> {
        let recipes = self.recipes()?;
        let (copies, mut rows) = (create_unnamed(&recipes, store)?, 0);
        progress("the log", 0);
        let mut edits = Edits::gather(&recipes, &self.logs(&recipes), store.scratch_directory())?;
        let mut counters = self.counters();
        for recipe in &recipes {
            let (table, copy) = (&recipe.table, &copies[&recipe.table.id]);
            let counted: Vec<_> =
                table.auto_increment().into_iter().chain(table.row_id()).collect();
            let (name, mut highest) = (table.full_name(), vec![0; counted.len()]);
            fill(copy, store, |add| {
                edits.rows(recipe, |row| {
                    for ((position, _), highest) in counted.iter().zip(&mut highest) {
                        *highest = row[*position].as_int().unwrap_or(0).max(*highest);
                    }
                    rows += 1;
                    progress(
                        &name,
                        row.iter().map(|it| it.as_bytes().map_or(8, <[u8]>::len) as u64).sum(),
                    );
                    add(row)
                })
            })?;
            for ((_, column), highest) in counted.into_iter().zip(highest) {
                let next = counters.remove(&(table.id, column.id)).unwrap_or(0);
                let next = next.max((highest as u64).saturating_add(1));
                store.counters().shift((copy.id, column.id), Shift::UpTo(next))?;
            }
        }
        store.change_catalog(
            self.publication(&recipes, &copies, store.catalog().edit()),
            Vec::new(),
        )?;
        Ok((recipes.len(), rows))
    }

    /// From the backup before, through the log, to the last record that is not after `time`.
    fn go_back(&mut self, time: u64, progress: &Progress) -> Result<()> {
        let backup = &self.backups[self.place];
        let earlier = self.backups[..self.place].last().filter(|it| backup.follows(it));
        let (earlier, log) = earlier
            .zip(backup.manifest.log.as_ref())
            .ok_or_else(|| errors::not_in_log(utc(self.time_microseconds)))?;
        log.file.verify(&backup.directory, progress)?;
        (self.catalog, self.position, self.time_microseconds) =
            (earlier.catalog()?, log.after, time);
        log.read(&backup.directory, |record| {
            if record.time_microseconds <= time {
                self.catalog = archive::advance(std::mem::take(&mut self.catalog), &record)?;
                self.position = record.number;
            }
            Ok(record.time_microseconds <= time)
        })
    }

    /// In the order of their primary keys' ids.
    fn recipes(&self) -> Result<Vec<Recipe<'_>>> {
        let (chain, position) =
            (Chain::of(chain::around(&self.backups, self.place)), self.position);
        let recipe = |table: &Arc<Table>| {
            let table = Table { lineage: Lineage::default(), ..table.without_job() };
            let missing = || errors::underivable(table.full_name());
            let (base, directory) = chain.base_for(&table, position).ok_or_else(missing)?;
            Ok(Recipe { table, base, directory, position })
        };
        let mut recipes =
            self.catalog.permanent_tables().map(recipe).collect::<Result<Vec<_>>>()?;
        recipes.sort_by_key(|recipe| recipe.table.primary_key().id);
        Ok(recipes)
    }

    fn logs(&self, recipes: &[Recipe]) -> Vec<&Backup> {
        let chain = chain::around(&self.backups, self.place).iter();
        chain.filter(|backup| recipes.iter().any(|it| it.needs_log_of(backup))).collect()
    }

    /// Between two backups the higher value counts, so that no id that was given out comes again.
    fn counters(&self) -> HashMap<CounterId, u64> {
        let is_between = self.position < self.backups[self.place].manifest.snapshot.position;
        let (backups, mut counters) =
            (&self.backups[self.place - usize::from(is_between)..=self.place], HashMap::new());
        for &(id, next) in backups.iter().flat_map(|backup| &backup.manifest.snapshot.counters) {
            let highest = counters.entry(id).or_insert(next);
            *highest = next.max(*highest);
        }
        counters
    }

    fn publication(
        &self,
        recipes: &[Recipe],
        copies: &HashMap<TableId, Arc<Table>>,
        mut edit: CatalogEdit,
    ) -> CatalogEdit {
        let (catalog, present) = (&self.catalog, edit.base().clone());
        for database in catalog.databases() {
            edit.put_database(Database::clone(database));
            for view in catalog.views(&database.name) {
                let id = edit.new_view_id();
                edit.put_view(View { id, ..View::clone(view) });
            }
        }
        for Recipe { table, .. } in recipes {
            let mut foreign_keys = table.foreign_keys.clone();
            for key in &mut foreign_keys {
                if let Parent::Present { table: parent, .. } = &mut key.parent {
                    *parent = copies.get(parent).map_or(*parent, |copy| copy.id);
                }
            }
            edit.put_table(Table {
                tenure: Tenure::Permanent,
                foreign_keys,
                ..Table::clone(&copies[&table.id])
            });
        }
        present.accounts().for_each(|account| edit.drop_account(account.id));
        for account in catalog.accounts() {
            let id = edit.new_account_id();
            edit.put_account(Account { id, ..Account::clone(account) });
        }
        // It is another server, with a log of its own. Feeds would send what their queues have had.
        let (server_uuid, imported_gtids, feeds, globals) = Default::default();
        edit.put_policy(Policy {
            server_uuid,
            imported_gtids,
            feeds,
            globals,
            ..catalog.policy().clone()
        });
        edit
    }
}

fn utc(microseconds: u64) -> String {
    format!(
        "{:.6} UTC",
        DateTime::from_unix_microseconds(microseconds as i64).unwrap_or(DateTime::ZERO)
    )
}

/// By the ids that the tables had.
fn create_unnamed(recipes: &[Recipe], store: &dyn Store) -> Result<HashMap<TableId, Arc<Table>>> {
    let (catalog, peers) = (store.catalog(), store.peers());
    if catalog.databases().next().is_some() || catalog.retained_tables().next().is_some() {
        return Err(errors::not_empty());
    } else if !peers.session_ids_of_others()?.is_empty() {
        return Err(errors::nodes_are_running());
    }
    let (mut edit, tenure) = (catalog.edit(), Tenure::Unnamed(*peers.session_ids().start()));
    catalog.private_tables().for_each(|leftover| edit.drop_table(leftover.id));
    let mut ids = Vec::new();
    for Recipe { table, .. } in recipes {
        let mut copy =
            Table { id: edit.new_table_id(), tenure, foreign_keys: Vec::new(), ..table.clone() };
        copy.indexes.iter_mut().for_each(|index| index.id = edit.new_index_id());
        ids.push((table.id, copy.id));
        edit.put_table(copy);
    }
    let catalog = store.change_catalog(edit, Vec::new())?;
    let copy =
        |(id, new)| Ok((id, Arc::clone(catalog.table_by_id(new).ok_or_else(definition_changed)?)));
    ids.into_iter().map(copy).collect()
}

/// Stores the rows that `send` gives.
fn fill(
    table: &Arc<Table>,
    store: &dyn Store,
    send: impl FnOnce(&mut dyn FnMut(Row) -> Result<()>) -> Result<()>,
) -> Result<()> {
    let plan = LoadPlan {
        table: Arc::clone(table),
        key: table.primary_key().id,
        skipping_keys: Vec::new(),
        max_refusals: 0,
        needs_parents: false,
        is_logged: false,
    };
    if let Some(mut load) = store.begin_load(plan) {
        let mut origins = 0..;
        send(&mut |row| load.add(&row, origins.next().unwrap_or_default(), &[]))?;
        let loaded = load.commit(None, Duration::MAX, &Throttle::open(Interrupt::default()))?;
        return loaded.refusals.into_iter().next().map_or(Ok(()), |(_, error)| Err(error));
    }
    let (mut rows, mut bytes) = (Vec::new(), 0);
    send(&mut |row| {
        bytes += row.iter().map(Value::memory_bytes).sum::<usize>();
        rows.push(row);
        if rows.len() >= ROWS_PER_TRANSACTION || bytes >= BYTES_PER_TRANSACTION {
            bytes = 0;
            insert(table, &std::mem::take(&mut rows), store)?;
        }
        Ok(())
    })?;
    insert(table, &rows, store)
}

fn insert(table: &Arc<Table>, rows: &[Row], store: &dyn Store) -> Result<()> {
    let mut transaction = store.begin(Isolation::ReadCommitted, Interrupt::default());
    transaction.begin_statement(Duration::MAX);
    transaction
        .prefetch(&Outlook { rows: &RowOutlook::inserts(table, rows), ..Outlook::default() })?;
    rows.iter().try_for_each(|row| transaction.insert(table, row))?;
    transaction.commit()
}
