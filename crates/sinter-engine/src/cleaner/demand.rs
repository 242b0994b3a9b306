//! CHECK, REPAIR and OPTIMIZE TABLE: the cleaner's chores for one table, at a job's pace.

use std::sync::Arc;

use sinter_catalog::{IndexId, IndexState, Privileges, Table, same_name};
use sinter_store::errors::{INDEX_UNAVAILABLE, definition_changed};
use sinter_store::fed::FedIndex;
use sinter_store::{Fault, Remedy};
use sinter_types::Result;

use super::describe;
use super::strip::Pass;
use crate::errors::unknown_key;
use crate::fed;
use crate::state::State;

/// For mended and for unmended faults each. Further ones are only counted.
const MAX_LISTED_FAULTS: usize = 100;

/// A row of the result: its `Msg_type` and `Msg_text`.
pub type Message = (&'static str, String);

pub fn check(table: &Arc<Table>, index: Option<&str>, state: &State) -> Result<Vec<Message>> {
    let Findings { unmended, .. } = verify(table, index, Remedy::Report, state)?;
    let (mut messages, mut is_sound) =
        (unmended.messages("Warning", may_read(table, state)), unmended.is_empty());
    for index in log_fed_indexes(table, index, state) {
        if is_unsound(&index, state, &mut messages)? {
            let name = &index.index.name;
            messages
                .push(("Warning", format!("Index '{name}' does not have just the table's rows")));
            is_sound = false;
        }
    }
    let verdict = if is_sound { ("status", "OK") } else { ("error", "Corrupt") };
    messages.push((verdict.0, verdict.1.to_owned()));
    Ok(messages)
}

pub fn repair(table: &Arc<Table>, index: Option<&str>, state: &State) -> Result<Vec<Message>> {
    let Findings { mended, unmended } = verify(table, index, Remedy::Mend, state)?;
    let verdict = if unmended.is_empty() { "OK" } else { "Operation failed" };
    let mut messages = mended.messages("info", true);
    let (is_named, throttle) = (index.is_some(), state.engine.job_throttle(&state.process));
    for index in log_fed_indexes(table, index, state) {
        if is_named || is_unsound(&index, state, &mut messages)? {
            fed::rebuild(&state.engine.fed, &index, &throttle)?;
            messages.push(("info", format!("Index '{}' is built anew", index.index.name)));
        }
    }
    messages.extend(unmended.messages("Error", true));
    messages.push(("status", verdict.to_owned()));
    Ok(messages)
}

/// An index that cannot be compared now gets a note.
fn is_unsound(index: &FedIndex, state: &State, messages: &mut Vec<Message>) -> Result<bool> {
    match fed::is_sound(&state.engine.fed, index, &state.engine.job_throttle(&state.process)) {
        Err(error) if error.code() == INDEX_UNAVAILABLE => {
            messages.push(("note", error.message().into()));
            Ok(false)
        }
        outcome => outcome.map(|is_sound| !is_sound),
    }
}

/// Strips the purged fields, and compacts the rows and indexes.
pub fn optimize(table: &Arc<Table>, state: &State) -> Result<()> {
    let (engine, interrupt) = (state.engine, &state.process.interrupt);
    let timeout = state.settings().metadata_lock_timeout;
    let throttle = engine.job_throttle(&state.process);
    let mut table = Arc::clone(table);
    // A saved pass may be for some of the fields only.
    while !table.lineage.purged_fields.is_empty() {
        throttle.begin("stripping rows", engine.estimate_rows(&table));
        let mut pass = Pass::begin(engine, &table, timeout, interrupt)?;
        while !pass.is_walked {
            throttle.advance(pass.step()?)?;
        }
        pass.finish(timeout, interrupt)?;
        let latest = engine.store.catalog().table_by_id(table.id).cloned();
        table = latest.ok_or_else(definition_changed)?;
    }
    throttle.begin("compacting", 0);
    for index in table.indexes.iter().filter(|index| index.is_ordered()) {
        engine.store.upkeep().compact(index.id).wait(interrupt)?;
    }
    Ok(())
}

#[derive(Default)]
struct Findings {
    mended: Faults,
    unmended: Faults,
}

#[derive(Default)]
struct Faults {
    listed: Vec<Fault>,
    unlisted: u64,
}

impl Faults {
    fn is_empty(&self) -> bool {
        self.listed.is_empty()
    }

    fn push(&mut self, fault: Fault) {
        if self.listed.len() < MAX_LISTED_FAULTS {
            self.listed.push(fault);
        } else {
            self.unlisted += 1;
        }
    }

    fn messages(&self, kind: &'static str, shows_rows: bool) -> Vec<Message> {
        let listed = self.listed.iter().map(|fault| describe(fault, shows_rows));
        let rest = (self.unlisted > 0).then(|| format!("{} more are not listed", self.unlisted));
        listed.chain(rest).map(|text| (kind, text)).collect()
    }
}

fn verify(table: &Table, index: Option<&str>, remedy: Remedy, state: &State) -> Result<Findings> {
    let upkeep = state.engine.store.upkeep();
    let (indexes, rows) = (chosen_indexes(table, index)?, state.engine.estimate_rows(table));
    let throttle = state.engine.job_throttle(&state.process);
    throttle.begin("comparing indexes", rows.saturating_mul(indexes.len() as u64));
    let mut findings = Findings::default();
    for index in upkeep.unsound_indexes(table.id, &indexes, &throttle)? {
        throttle.begin("finding faults", rows.saturating_mul(2));
        let mut from = None;
        loop {
            let step = upkeep.verify(table.id, index, from.as_ref(), remedy)?;
            for fault in step.faults {
                match fault.is_mended {
                    true => findings.mended.push(fault),
                    false => findings.unmended.push(fault),
                }
            }
            throttle.advance(step.entries)?;
            from = step.rest;
            if from.is_none() {
                break;
            }
        }
    }
    Ok(findings)
}

/// The primary key is always among them, because no index can be judged by a damaged row.
fn chosen_indexes(table: &Table, name: Option<&str>) -> Result<Vec<IndexId>> {
    let Some(name) = name else { return Ok(table.ordinary_indexes().map(|it| it.id).collect()) };
    let index = table.index_named(name).filter(|index| index.state == IndexState::Ready);
    let index = index.ok_or_else(|| unknown_key(name, &table.name))?;
    Ok([table.primary_key(), index]
        .into_iter()
        .filter(|it| !it.is_log_fed())
        .map(|it| it.id)
        .collect())
}

fn log_fed_indexes(table: &Arc<Table>, name: Option<&str>, state: &State) -> Vec<FedIndex> {
    let ready = table.indexes.iter().filter(|it| it.is_log_fed() && it.state == IndexState::Ready);
    let chosen = ready.filter(|index| name.is_none_or(|name| same_name(name, &index.name)));
    chosen.map(|index| state.engine.fed.describe(table, index)).collect()
}

fn may_read(table: &Table, state: &State) -> bool {
    let catalog = state.engine.store.catalog();
    let privileges = state.identity.rights(&catalog).on_table(&table.database, &table.name);
    table.is_private() || privileges.contains(Privileges::SELECT)
}
