//! A CHECK constraint's definition, and what it asks of its columns.

use sinter_catalog::{Check, ColumnId, ForeignKey, ReferenceAction, Table, same_name};
use sinter_sql::ast::{self, Expr, Literal};
use sinter_types::Result;

use super::errors;
use crate::ddl::expression;
use crate::state::State;
use crate::stored_expr;

/// The functions that MySQL takes for conditions.
const PREDICATES: &[&str] = &[
    "is_ipv4",
    "is_ipv4_compat",
    "is_ipv4_mapped",
    "is_ipv6",
    "is_uuid",
    "isnull",
    "json_contains",
    "json_contains_path",
    "json_overlaps",
    "json_schema_valid",
    "json_valid",
    "regexp_like",
    "strcmp",
];

pub fn define(clause: &ast::Check, name: String, table: &Table, state: &State) -> Result<Check> {
    if !is_condition(&clause.condition) {
        return Err(errors::check_is_not_boolean(name));
    }
    if let Some(own) = &clause.column
        && clause
            .condition
            .any(&mut |it| matches!(it, Expr::Column(it) if !same_name(&it.name, own)))
    {
        return Err(errors::check_on_other_column(name));
    }
    let condition = expression::checking(&clause.condition, &name, table, state)?;
    Ok(Check { name, condition, enforced: clause.enforced })
}

fn is_condition(expr: &Expr) -> bool {
    match expr {
        Expr::Call(call) => PREDICATES.contains(&call.name.as_str()),
        Expr::Literal(Literal::Bool(_))
        | Expr::And(_)
        | Expr::Or(_)
        | Expr::Xor(..)
        | Expr::Not(_)
        | Expr::Compare { .. }
        | Expr::IsNull { .. }
        | Expr::IsTruth { .. }
        | Expr::Between { .. }
        | Expr::InList { .. }
        | Expr::Like { .. }
        | Expr::MemberOf { .. }
        | Expr::Exists(_)
        | Expr::InSubquery { .. }
        | Expr::Quantified { .. } => true,
        _ => false,
    }
}

fn position(name: &str, table: &Table) -> Result<usize> {
    let found = table.checks.iter().position(|check| same_name(&check.name, name));
    found.ok_or_else(|| errors::unknown_check(name))
}

pub fn drop(name: &str, table: &mut Table) -> Result<()> {
    table.checks.remove(position(name, table)?);
    Ok(())
}

pub fn set_enforced(name: &str, enforced: bool, table: &mut Table) -> Result<()> {
    let position = position(name, table)?;
    table.checks[position].enforced = enforced;
    Ok(())
}

fn columns(check: &Check) -> impl Iterator<Item = ColumnId> {
    check.condition.columns.iter().map(|(_, id)| *id)
}

/// A check on one column is dropped with it. Otherwise its columns must stay, under their names.
pub fn follow_columns(old: &Table, new: &mut Table, state: &State) -> Result<()> {
    let mut checks = std::mem::take(&mut new.checks);
    checks.retain(|check| {
        let dropped = columns(check).find(|id| new.column(*id).is_none());
        dropped.is_none_or(|dropped| columns(check).any(|id| id != dropped))
    });
    for check in &checks {
        for (_, before) in columns(check).filter_map(|id| old.column(id)) {
            if !new.column(before.id).is_some_and(|(_, after)| same_name(&after.name, &before.name))
            {
                return Err(errors::check_needs_column(&check.name, &before.name));
            }
        }
        stored_expr::bind(&check.condition, new, state)?;
    }
    new.checks = checks;
    Ok(())
}

/// A check is evaluated before an id is drawn, and MySQL evaluates none in a cascade.
pub fn check_columns(table: &Table) -> Result<()> {
    for check in &table.checks {
        for (_, column) in columns(check).filter_map(|id| table.column(id)) {
            if column.auto_increment {
                return Err(errors::check_on_auto_increment(&check.name));
            }
            let sets_column = |key: &&ForeignKey| {
                key.columns.contains(&column.id)
                    && (key.on_update.changes_children()
                        || key.on_delete == ReferenceAction::SetNull)
            };
            if let Some(key) = table.foreign_keys.iter().find(sets_column) {
                return Err(errors::check_on_cascaded_column(&column.name, &check.name, &key.name));
            }
        }
    }
    Ok(())
}
