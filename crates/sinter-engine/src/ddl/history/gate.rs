//! The gate that a schema change passes.
//!
//! Every change calls [`Change::propose`] once it is checked, and before it alters anything. A
//! *rehearsal* ends there. EXPLAIN and requests for approval are rehearsals, so they run the very
//! code that the change would, and meet the same errors.

use std::collections::BTreeSet;

use sinter_catalog::{Plan, Premise, Table};
use sinter_types::Result;
use sinter_types::errors::internal;

use super::errors;
use crate::ddl::change::Change;
use crate::ddl::effects::Proposal;
use crate::ddl::{constraint, sequence_defaults};
use crate::underway::{Effect, Gate};

impl Change<'_> {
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
