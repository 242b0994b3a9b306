//! An import, from its plan to its commit.

use std::sync::Arc;

use sinter_catalog::{Need, Privileges, Subject, Table};
use sinter_store::errors::definition_changed;
use sinter_store::transfer::{DIGEST_BYTES, Destination, ImportPlan, OnDuplicate, Receipt};
use sinter_store::{Isolation, Load, LoadPlan, Transaction};
use sinter_types::errors::wrong_arguments;
use sinter_types::limits::MAX_REFUSED_ROWS;
use sinter_types::{DateTime, Result, Value};

use super::batch::{self, Batch};
use super::target::Target;
use super::{begin_transaction, errors, receipts};
use crate::access;
use crate::claim::{Claim, Mode, Resource, Term};
use crate::ddl::{self, Change};
use crate::errors::{unknown_table, wrong_kind};
use crate::execute::Execution;
use crate::locks::TransactionLocks;
use crate::state::State;
use crate::table_name::FullName;

pub struct Import<'e> {
    pub target: Target,
    way: Way<'e>,
    /// What NOW() is for all its rows.
    pub began: DateTime,
    /// The table whose place the target is to take.
    pub replaced: Option<Arc<Table>>,
    refused: usize,
    /// Schema changes wait for the import, unless it commits batch by batch.
    _claim: Option<ddl::Claim<'e>>,
    _locks: TransactionLocks,
}

enum Way<'e> {
    Rehearsal,
    Ingest(Box<dyn Load + 'e>),
    /// For foreign keys that a load cannot follow.
    Transaction(Box<dyn Transaction + 'e>, Receipt),
    /// With the table of receipts, unless nobody sees the rows before the end.
    Batches(Option<Arc<Table>>),
}

pub fn describe(name: &Subject, state: &State) -> Result<Destination> {
    access::needs_of_import(name, Privileges::INSERT, state)?;
    let (store, context) = (&state.engine.store, &state.context);
    Ok(Destination {
        table: full_name(name)?.find(&store.catalog()).map(|table| table.without_job()),
        time_zone: context.time_zone.portable_name(),
        sql_mode: context.sql_mode.to_string(),
        is_cluster: store.remote().is_some(),
    })
}

/// Fails unless the session's account may carry the plan out.
pub fn needs(plan: &ImportPlan, state: &State) -> Result<Vec<Need>> {
    let mut privileges = Privileges::INSERT;
    privileges.set(Privileges::UPDATE, plan.on_duplicate == OnDuplicate::Update);
    privileges.set(Privileges::CREATE | Privileges::DROP, plan.replaces);
    access::needs_of_import(&plan.table, privileges, state)
}

fn full_name(Subject { database, table }: &Subject) -> Result<FullName<'_>> {
    let table = table.as_ref().ok_or_else(|| wrong_arguments("IMPORT"))?;
    Ok(FullName { database, table, session: None })
}

impl<'e> Import<'e> {
    pub fn begin(plan: ImportPlan, state: &State<'e>) -> Result<Self> {
        let (store, name) = (&*state.engine.store, full_name(&plan.table)?);
        let locks = state.locks.for_transaction();
        state.locks.require_no_tables()?;
        let using =
            Resource::table(name.database, name.table).claim(Mode::Write, Term::Transaction);
        state.locks.acquire(&[using], state.settings().metadata_lock_timeout)?;
        let is_whole = !plan.is_rehearsal && (plan.replaces || store.remote().is_none());
        // A paused job would keep its claim for ever.
        if name.find(&store.catalog()).is_some_and(|table| table.job.is_some()) {
            return Err(errors::table_has_job(name));
        }
        let claim = is_whole.then(|| ddl::claim_table(name, state)).transpose()?;
        let named = name.find(&store.catalog()).cloned();
        let named = named.ok_or_else(|| unknown_table(name.database, name.table))?;
        if named.job.is_some() {
            return Err(errors::table_has_job(name));
        } else if named.sequence.is_some() {
            return Err(wrong_kind(name, "BASE TABLE"));
        } else if named.columns != plan.columns {
            return Err(definition_changed());
        }
        let replaced = (plan.replaces && is_whole).then(|| Arc::clone(&named));
        let successor = replaced.as_ref().map(|it| ddl::create_successor(it, state)).transpose()?;
        let target = Target::new(plan, &named, successor.as_ref().unwrap_or(&named), state)?;
        let (way, began) = (target.way(state)?, state.context.now);
        Ok(Self { target, way, began, replaced, refused: 0, _claim: claim, _locks: locks })
    }

    pub fn add(&mut self, argument: &[u8], state: &State) -> Result<Receipt> {
        let (digest, rows) = argument
            .split_at_checked(DIGEST_BYTES)
            .ok_or_else(|| wrong_arguments("IMPORT ROWS"))?;
        let throttle = state.engine.job_throttle(&state.process);
        let batch = Batch::new(&self.target, rows, state, &throttle)?;
        let receipt = match &mut self.way {
            Way::Rehearsal => batch.rehearse()?,
            Way::Ingest(load) => batch.gather(&mut **load)?,
            Way::Transaction(transaction, total) => {
                let Receipt { inserted, updated, refusals, .. } =
                    batch.write(&mut **transaction)?;
                total.inserted += inserted;
                total.updated += updated;
                Receipt { refusals, ..Receipt::default() }
            }
            Way::Batches(receipts) => {
                admit_changes(state)?;
                batch.commit(receipts.as_ref().map(|table| (table, digest)))?
            }
        };
        self.count_refusals(receipt)
    }

    /// All but the swap of a table that is replaced.
    pub fn commit(&mut self, state: &State) -> Result<Receipt> {
        let way = std::mem::replace(&mut self.way, Way::Rehearsal);
        if !matches!(way, Way::Rehearsal) {
            admit_changes(state)?;
        }
        let receipt = match way {
            Way::Rehearsal | Way::Batches(None) => Receipt::default(),
            Way::Ingest(load) => self.target.ingest(load, state)?,
            Way::Transaction(transaction, total) => transaction.commit().map(|()| total)?,
            Way::Batches(Some(table)) => {
                let _left_to_the_next_import = receipts::expire(&table, state);
                Receipt::default()
            }
        };
        // Each step has the whole allowance, because by now the rows are loaded.
        self.refused = 0;
        self.count_refusals(receipt)
    }

    pub fn is_ended_by(&self, receipt: &Receipt) -> bool {
        !self.target.plan.keeps_going && !receipt.refusals.is_empty()
    }

    pub fn swap(&self, change: &Change) -> Result<()> {
        let successor = self.target.insert.rules.table();
        self.replaced.as_ref().map_or(Ok(()), |table| ddl::replace(table, successor, change))
    }

    fn count_refusals(&mut self, receipt: Receipt) -> Result<Receipt> {
        self.refused += receipt.refusals.len();
        match self.refused > MAX_REFUSED_ROWS {
            true => Err(errors::too_many_refusals(MAX_REFUSED_ROWS)),
            false => Ok(receipt),
        }
    }
}

fn admit_changes(state: &State) -> Result<()> {
    state.locks.acquire(&[Claim::CHANGES], state.settings().metadata_lock_timeout).map(drop)
}

impl Target {
    fn way<'e>(&self, state: &State<'e>) -> Result<Way<'e>> {
        let (store, table) = (&*state.engine.store, self.insert.rules.table());
        if self.plan.is_rehearsal {
            return Ok(Way::Rehearsal);
        }
        let load = store.begin_load(LoadPlan {
            table: Arc::clone(table),
            key: self.key.id,
            skipping_keys: self.skipping_keys.clone(),
            max_refusals: if self.plan.keeps_going { MAX_REFUSED_ROWS } else { 0 },
            needs_parents: state.settings().foreign_key_checks,
            is_logged: true,
        });
        Ok(match load {
            None if self.plan.replaces => Way::Batches(None),
            None => Way::Batches(Some(receipts::table(state)?)),
            Some(_) if self.concerns_children(state) => {
                let interrupt = state.process.interrupt.clone();
                Way::Transaction(
                    store.begin(Isolation::ReadCommitted, interrupt),
                    Receipt::default(),
                )
            }
            Some(load) => Way::Ingest(load),
        })
    }

    fn ingest(&self, load: Box<dyn Load + '_>, state: &State) -> Result<Receipt> {
        let execution = Execution::bare(state);
        let update = |stored: &[Value], fields: &[u8]| {
            // Parents are looked for in the latest rows.
            let mut reader = begin_transaction(state);
            let importer = self.insert.importer(1, &execution, &mut *reader);
            let row = importer.merge(stored, fields, &self.key);
            batch::judge(row.and_then(|row| importer.verify_parents(&row).map(|()| row)))
        };
        let (update, timeout) =
            (self.updates().then_some(&update as _), state.settings().metadata_lock_timeout);
        let loaded = load.commit(update, timeout, &state.engine.job_throttle(&state.process))?;
        let refusals =
            loaded.refusals.iter().map(|(origin, it)| (*origin, it.message().to_owned()));
        let (inserted, updated, refusals) = (loaded.inserted, loaded.updated, refusals.collect());
        Ok(Receipt { inserted, updated, refusals, ..Receipt::default() })
    }
}
