//! What a session knows of the schema change that it is making, and the gate that the change passes.
//!
//! Every change calls [`Change::propose`] once it is checked, and before it alters anything. A
//! *rehearsal* ends there. EXPLAIN and requests for approval are rehearsals, so they run the very
//! code that the change would, and meet the same errors.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::SystemTime;

use sinter_catalog::{
    Catalog, ChangeId, ChangeRequest, Need, Plan, Premise, SchemaChange, Subject, Table,
};
use sinter_store::errors::definition_changed;
use sinter_types::errors::internal;
use sinter_types::{Charset, Result, clock};

use super::errors;
use crate::ddl::change::Change;
use crate::ddl::effects::{Effect, Proposal};
use crate::ddl::{constraint, sequence_defaults};

#[derive(Default)]
pub struct Underway {
    pub undoes: Cell<Option<ChangeId>>,
    /// Drawn when the record is first written.
    pub(super) id: Cell<Option<ChangeId>>,
    pub(super) needs: Vec<Need>,
    pub(super) has_query: bool,
    pub(super) began_at: Option<SystemTime>,
    /// That of the statement's text.
    pub charset: Charset,
    /// It has met a user variable or a temporary table, which no other session could.
    pub rests_on_session: Cell<bool>,
    gate: Gate,
}

#[derive(Default)]
enum Gate {
    #[default]
    Open,
    /// A rehearsal for EXPLAIN. It gets the effects.
    Explained(RefCell<Option<Vec<Effect>>>),
    /// A rehearsal for a request, which temporary tables do not need. It gets the effects.
    Requested(RefCell<Option<Vec<Effect>>>),
    /// It holds the request until the change is found to be the one that was requested.
    Approved(Cell<Option<Arc<ChangeRequest>>>),
}

impl Underway {
    pub fn new(needs: Vec<Need>, has_query: bool, charset: Charset) -> Self {
        Self { needs, has_query, charset, began_at: Some(clock::wall()), ..Self::default() }
    }

    /// For a change that has its record already.
    pub fn of(id: ChangeId) -> Self {
        Self { id: Cell::new(Some(id)), ..Self::default() }
    }

    pub fn explained(self) -> Self {
        Self { gate: Gate::Explained(RefCell::default()), ..self }
    }

    pub fn requested(self) -> Self {
        Self { gate: Gate::Requested(RefCell::default()), ..self }
    }

    pub fn approved(self, record: &SchemaChange) -> Self {
        let gate = Gate::Approved(Cell::new(record.request.clone()));
        Self { id: Cell::new(Some(record.id)), gate, ..self }
    }

    pub fn id(&self) -> Option<ChangeId> {
        self.id.get()
    }

    pub fn is_undo(&self) -> bool {
        self.undoes.get().is_some()
    }

    pub fn has_query(&self) -> bool {
        self.has_query
    }

    pub fn is_rehearsal(&self) -> bool {
        matches!(self.gate, Gate::Explained(_) | Gate::Requested(_))
    }

    /// `None` unless a rehearsal has come as far as the gate.
    pub fn take_effects(&self) -> Option<Vec<Effect>> {
        match &self.gate {
            Gate::Explained(effects) | Gate::Requested(effects) => effects.take(),
            Gate::Open | Gate::Approved(_) => None,
        }
    }
}

impl Change<'_> {
    pub fn is_rehearsal(&self) -> bool {
        self.state.schema_change.is_rehearsal()
    }

    /// Fails if the change must go no further.
    pub fn propose(&self, proposal: Proposal) -> Result<()> {
        let underway = &self.state.schema_change;
        match &underway.gate {
            Gate::Open => Ok(()),
            Gate::Requested(_) | Gate::Approved(_) if proposal.edit.is_private() => Ok(()),
            Gate::Explained(effects) | Gate::Requested(effects) => {
                effects.replace(Some(proposal.effects(self.state)));
                Err(internal("a rehearsal goes no further"))
            }
            Gate::Approved(request) => {
                let Some(request) = request.take() else { return Ok(()) };
                let now = self.premises(proposal.effects(self.state));
                match first_difference(&request.premises, &now) {
                    Some(premise) => Err(errors::outdated(&premise.object)),
                    None => Ok(()),
                }
            }
        }
    }

    /// Proposes the edit that would end the plan's work.
    pub fn propose_plan(&self, plan: &Plan, table: &Table) -> Result<()> {
        if matches!(self.state.schema_change.gate, Gate::Open) {
            return Ok(());
        }
        let mut edit = self.store().catalog().edit();
        edit.put_table(plan.target.clone());
        if !edit.is_private() {
            constraint::relink(&mut edit, self.state)?;
            drop(sequence_defaults::check_uses(&edit, self.state)?);
        }
        self.propose(Proposal { edit: &edit, plan: Some((plan, table)) })
    }

    /// A rehearsal claims nothing, so it waits for no job. It sees the tables as statements do.
    pub fn rehearsal_catalog(&self, subjects: &[Subject]) -> Result<Arc<Catalog>> {
        let catalog = self.store().catalog();
        let tables =
            subjects.iter().filter_map(|it| catalog.table(&it.database, it.table.as_ref()?));
        let mut edit = catalog.edit();
        tables.filter(|it| it.job.is_some()).for_each(|table| edit.put_table(table.without_job()));
        let difference = edit.into_difference(&catalog);
        difference.and_then(|it| catalog.apply(&it)).map(Arc::new).ok_or_else(definition_changed)
    }

    /// Those of the effects, and the tables that the statement only refers to.
    pub fn premises(&self, effects: Vec<Effect>) -> Vec<Premise> {
        let catalog = self.store().catalog();
        let subjects = self.state.schema_change.needs.iter().map(|need| &need.subject);
        let tables = subjects.filter_map(|it| catalog.table(&it.database, it.table.as_ref()?));
        let named = tables.map(|table| Premise::of(table));
        let premises = effects.into_iter().map(|effect| effect.premise).chain(named);
        premises.collect::<BTreeSet<_>>().into_iter().collect()
    }
}

/// Both are in order.
fn first_difference<'a>(left: &'a [Premise], right: &'a [Premise]) -> Option<&'a Premise> {
    let agreed = left.iter().zip(right).take_while(|(left, right)| left == right).count();
    left.get(agreed).into_iter().chain(right.get(agreed)).min()
}
