//! What a schema change would do, in words.
//!
//! Effects are read off the [`Proposal`] that the statement itself has arrived at, so they cannot
//! differ from what it does. EXPLAIN prints them, and a request for approval keeps their premises.

mod columns;
mod table;

use std::collections::HashSet;

use sinter_catalog::{CatalogEdit, Database, Plan, Premise, Table, View};
use sinter_types::{DataType, Value};

use super::show_create;
use crate::report::Report;
use crate::state::State;
use crate::underway::{Effect, Method};

/// A change that has passed every check that needs no rows, and has altered nothing yet.
#[derive(Clone, Copy)]
pub struct Proposal<'a> {
    pub edit: &'a CatalogEdit,
    /// For one table of the edit, with the definition that it was made from.
    pub plan: Option<(&'a Plan, &'a Table)>,
}

impl Proposal<'_> {
    pub fn effects(self, state: &State) -> Vec<Effect> {
        let (edit, base) = (self.edit, self.edit.base());
        let databases = edit.databases().iter().filter_map(|(name, new)| {
            of_database(base.database(name).map(AsRef::as_ref), new.as_deref())
        });
        let views = edit.views().iter().filter_map(|(id, new)| {
            of_view(base.view_by_id(*id).map(AsRef::as_ref), new.as_deref())
        });
        let mut effects: Vec<_> = databases.chain(self.on_tables(state)).chain(views).collect();
        if edit.is_private() || base.policy().undo_retention.is_zero() {
            effects.iter_mut().for_each(|effect| effect.undo = "no");
        }
        effects
    }

    fn on_tables(self, state: &State) -> Vec<Effect> {
        let (mut effects, mut leaving, mut arriving) = (Vec::new(), Vec::new(), Vec::new());
        for (id, new) in self.edit.tables() {
            let (plan, planned) = self.plan.filter(|(_, table)| table.id == *id).unzip();
            let old = planned.or_else(|| self.edit.base().table_by_id(*id).map(AsRef::as_ref));
            match (old, new.as_deref()) {
                (Some(old), Some(new)) if old.tenure == new.tenure => {
                    let new = plan.map_or(new, |plan| &plan.target);
                    effects.extend(table::between(old, new, plan, state));
                }
                // A temporary table is dropped by taking its name.
                (Some(old), new) if new.is_none_or(Table::is_private) => leaving.push(old),
                (_, new) => arriving.extend(new),
            }
        }
        let (left, taken) = (names(&leaving), names(&arriving));
        for table in leaving {
            let has_keys = !table.foreign_keys.is_empty()
                || self.edit.base().children(table.id).next().is_some();
            effects.push(match taken.contains(&name(table)) {
                true => {
                    removal("truncate", table, state).undone("unless new rows clash with the old")
                }
                false if has_keys => {
                    removal("drop", table, state).undone("if its foreign keys still hold")
                }
                false => removal("drop", table, state),
            });
        }
        arriving.retain(|table| !left.contains(&name(table)));
        effects.extend(arriving.into_iter().map(|table| creation(table, state)));
        effects
    }
}

fn name(table: &Table) -> (&str, &str) {
    (&table.database, &table.name)
}

fn names<'a>(tables: &[&'a Table]) -> HashSet<(&'a str, &'a str)> {
    tables.iter().copied().map(name).collect()
}

fn kind(table: &Table) -> &'static str {
    if table.sequence.is_some() { "sequence" } else { "table" }
}

fn removal(verb: &str, table: &Table, state: &State) -> Effect {
    let effect = Effect::on(table, format!("{verb} {}", kind(table)));
    match table.sequence {
        Some(_) => effect.risking("loses its position"),
        None => {
            effect.risking(format!("loses its rows (about {})", state.engine.estimate_rows(table)))
        }
    }
}

fn creation(table: &Table, state: &State) -> Effect {
    let columns = table.columns.iter().filter(|column| column.is_declared());
    let lines: Vec<_> = columns.map(|it| show_create::column_line(it, table, state)).collect();
    let mut effect =
        Effect::on(table, format!("create {}", kind(table))).presuming(lines.join(", "));
    effect.premise.id = None;
    if state.schema_change.has_query() {
        effect.method = Method::Job(None);
        effect = effect.risking("fails if the query does");
    }
    if table.sequence.is_some() { effect } else { effect.undone("unless rows are written to it") }
}

fn of_database(old: Option<&Database>, new: Option<&Database>) -> Option<Effect> {
    let action = match (old, new) {
        _ if old == new => return None,
        (_, None) => "drop database".to_owned(),
        (None, _) => "create database".to_owned(),
        (_, Some(new)) => format!("set the default collation to {}", new.collation),
    };
    let object = old.or(new)?.name.clone();
    let effect = Effect::new(Premise { object, id: None, definition: String::new() }, action);
    Some(if old.is_none() { effect.undone("while it is empty") } else { effect })
}

fn of_view(old: Option<&View>, new: Option<&View>) -> Option<Effect> {
    let action = match (old, new) {
        _ if old == new => return None,
        (_, None) => "drop view".to_owned(),
        (None, _) => "create view".to_owned(),
        (Some(old), Some(new)) if old.name != new.name => {
            format!("rename to {}.{}", new.database, new.name)
        }
        _ => "replace view".to_owned(),
    };
    let View { database, name, query, .. } = old.or(new)?;
    let (object, id) = (format!("{database}.{name}"), old.map(|old| old.id.0));
    Some(Effect::new(Premise { object, id, definition: query.clone() }, action))
}

/// The result of EXPLAIN.
pub fn report(effects: Vec<Effect>) -> Report {
    let row = |Effect { premise, action, method, risks, undo }| -> Vec<Value> {
        let (method, rows) = match method {
            Method::Instant => ("instant", Some(0)),
            Method::Job(rows) => ("job", rows),
        };
        let risk = (!risks.is_empty()).then(|| risks.join("; "));
        vec![
            premise.object.into(),
            action.into(),
            method.into(),
            rows.into(),
            risk.into(),
            undo.into(),
        ]
    };
    let columns = [
        ("Object", Report::TEXT),
        ("Change", Report::TEXT),
        ("Method", Report::TEXT),
        ("Rows", DataType::BIGINT_UNSIGNED),
        ("Risk", Report::TEXT),
        ("Undo", Report::TEXT),
    ];
    Report::new(columns, effects.into_iter().map(row).collect())
}
