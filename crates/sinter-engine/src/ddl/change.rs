//! A running schema change, and how it claims the names that it touches.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use sinter_catalog::{Catalog, Subject, TableId};
use sinter_store::Store;
use sinter_store::errors::definition_changed;
use sinter_types::{Result, clock};

use super::constraint;
use super::coordinator::Claim;
use crate::state::State;
use crate::table_name::FullName;
use crate::{errors, replication, system_database};

/// How long a change leaves a table's job to be resumed, before it goes on in spite of it.
const RESUMING_PATIENCE: Duration = Duration::from_secs(5);
const RESUMING_INTERVAL: Duration = Duration::from_millis(200);

/// One running statement.
pub struct Change<'a> {
    pub state: &'a State<'a>,
    pub sql: &'a [u8],
}

impl<'a> Change<'a> {
    pub fn store(&self) -> &'a dyn Store {
        &*self.state.engine.store
    }

    /// The subjects, and the tables that refer to them, stay as the returned catalog has them until
    /// the claim is dropped.
    pub fn claim(&self, subjects: Vec<Subject>) -> Result<(Option<Claim<'a>>, Arc<Catalog>)> {
        let state = self.state;
        if let Some(name) = subjects.iter().find_map(|it| system_database::named(&it.database)) {
            return Err(state.identity.rights(&self.store().catalog()).database_denied(name));
        }
        if self.is_rehearsal() {
            return Ok((None, self.rehearsal_catalog(&subjects)?));
        }
        let (timeout, started) = (state.settings().metadata_lock_timeout, clock::now());
        let mut first_claimed = None;
        loop {
            let left = timeout.saturating_sub(clock::since(started));
            let (claim, catalog) = self.claim_within(subjects.clone(), left)?;
            // Nobody runs a job whose table can be claimed, but some node is about to.
            let has_waited = clock::since(*first_claimed.get_or_insert_with(clock::now));
            let awaits_resuming = claim.subjects().iter().any(|it| has_job(it, &catalog));
            if !awaits_resuming || has_waited >= RESUMING_PATIENCE {
                await_copies(claim.subjects(), &catalog, state)?;
                return Ok((Some(claim), catalog));
            }
            drop(claim);
            state.process.interrupt.check()?;
            clock::sleep(RESUMING_INTERVAL);
        }
    }

    /// As `claim`, but it takes no notice of a job that nobody runs.
    pub fn claim_within(
        &self,
        subjects: Vec<Subject>,
        timeout: Duration,
    ) -> Result<(Claim<'a>, Arc<Catalog>)> {
        let (state, peers) = (self.state, self.store().peers());
        loop {
            let catalog = self.store().catalog();
            let children = constraint::dependents(&subjects, &catalog);
            let all = [&subjects[..], &children].concat();
            // A job publishes only once the session has unlocked its table.
            if state.locks.has_tables() && all.iter().any(|subject| has_job(subject, &catalog)) {
                return Err(sinter_store::errors::deadlock());
            }
            let claim =
                state.engine.schema_changes.claim(peers, all, timeout, &state.process.interrupt)?;
            let catalog = self.store().catalog();
            if constraint::dependents(&subjects, &catalog) == children {
                return Ok((claim, catalog));
            }
        }
    }

    pub fn is_rehearsal(&self) -> bool {
        self.state.schema_change.is_rehearsal()
    }

    /// A rehearsal claims nothing, so it waits for no job. It sees the tables as statements do.
    fn rehearsal_catalog(&self, subjects: &[Subject]) -> Result<Arc<Catalog>> {
        let catalog = self.store().catalog();
        let tables =
            subjects.iter().filter_map(|it| catalog.table(&it.database, it.table.as_ref()?));
        let mut edit = catalog.edit();
        tables.filter(|it| it.job.is_some()).for_each(|table| edit.put_table(table.without_job()));
        let difference = edit.into_difference(&catalog);
        difference.and_then(|it| catalog.apply(&it)).map(Arc::new).ok_or_else(definition_changed)
    }

    pub fn claim_tables<'n>(
        &self,
        names: impl IntoIterator<Item = FullName<'n>>,
    ) -> Result<(Option<Claim<'a>>, Arc<Catalog>)> {
        let shared = names.into_iter().filter(|name| name.session.is_none());
        self.claim(shared.map(|it| Subject::table(it.database, it.table)).collect())
    }

    pub fn wait_for_writers(&self, tables: impl IntoIterator<Item = TableId>) -> Result<()> {
        let tables = Vec::from_iter(tables);
        if self.is_rehearsal() || tables.is_empty() {
            return Ok(());
        }
        let timeout = self.state.settings().metadata_lock_timeout;
        self.store().wait_for_writers(&tables, timeout, &self.state.process.interrupt)
    }

    /// Complains of the names that DROP does not find. False if it finds none.
    pub fn has_some_to_drop(
        &self,
        names: &[FullName],
        if_exists: bool,
        exists: impl Fn(&FullName) -> bool,
    ) -> Result<bool> {
        let mut seen = HashSet::new();
        if let Some(repeated) = names.iter().find(|name| !seen.insert(*name)) {
            return Err(errors::duplicate_alias(repeated.table));
        }
        let missing: Vec<_> =
            names.iter().filter(|name| !exists(name)).map(FullName::to_string).collect();
        if !missing.is_empty() && !if_exists {
            return Err(errors::bad_table(missing.join(",")));
        }
        missing.iter().for_each(|name| self.state.context.note(errors::bad_table(name)));
        Ok(missing.len() < names.len())
    }

    pub fn text(&self) -> String {
        let sql = self.state.schema_change.charset.decode(self.sql);
        sql.unwrap_or_else(|_| String::from_utf8_lossy(self.sql)).into_owned()
    }
}

/// As [`Change::claim`], for work that takes several statements.
pub fn claim_table<'e>(name: FullName, state: &State<'e>) -> Result<Claim<'e>> {
    let (engine, subjects) = (state.engine, vec![Subject::table(name.database, name.table)]);
    let (timeout, interrupt) = (state.settings().metadata_lock_timeout, &state.process.interrupt);
    let claim = engine.schema_changes.claim(engine.store.peers(), subjects, timeout, interrupt)?;
    await_copies(claim.subjects(), &engine.store.catalog(), state).map(|()| claim)
}

/// Returns once the log has the rows that any of the subjects owe it, which may then be changed.
fn await_copies(subjects: &[Subject], catalog: &Catalog, state: &State) -> Result<()> {
    let owes_copy = |Subject { database, table }: &Subject| match table {
        Some(name) => catalog.table(database, name).is_some_and(|it| it.lineage.owes_copy),
        None => catalog.tables(database).any(|it| it.lineage.owes_copy),
    };
    if subjects.iter().any(owes_copy) { replication::head(state).map(drop) } else { Ok(()) }
}

fn has_job(Subject { database, table }: &Subject, catalog: &Catalog) -> bool {
    table.as_ref().and_then(|it| catalog.table(database, it)).is_some_and(|it| it.job.is_some())
}
