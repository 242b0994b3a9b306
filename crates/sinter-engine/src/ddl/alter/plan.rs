//! From two definitions of a table to the work that lies between them. Nothing here reads a row.

use std::collections::{HashMap, HashSet};

use sinter_catalog::{
    CatalogEdit, Column, ColumnId, ColumnWork, ForeignKey, Index, IndexId, Plan, Table,
};
use sinter_types::{DataType, Result, SqlMode, Value};

use super::absent::freeze_or_fill;
use crate::ddl::column::new_column_id;
use crate::ddl::widening::{Fit, computes_alike, fit, sorts_alike};
use crate::sequence::Numbering;
use crate::state::State;

pub fn between(
    old: &Table,
    mut target: Table,
    mode: SqlMode,
    ids: &mut CatalogEdit,
    state: &State,
) -> Result<Plan> {
    let (mut columns, mut revived) = (Vec::new(), Vec::new());
    // In order, because a generated column depends on what happens to those before it. Other
    // columns come first, because it may also use a later one of those.
    let mut positions: Vec<_> = (0..target.columns.len()).collect();
    positions.sort_by_key(|&position| target.columns[position].generated.is_some());
    for position in positions {
        let column = &target.columns[position];
        let id = column.id;
        let work = match old.column(id) {
            kept if old.lineage.retained(column.field).is_some() => {
                let has_gaps =
                    kept.is_some() || column.value_while_dropped() == column.unset_value();
                revived.push((id, new_column_id(&mut target)));
                has_gaps.then_some(ColumnWork::Restore)
            }
            Some((_, before)) => {
                let work = work_on_kept(before, column, old, &target, mode);
                if work.is_some_and(|work| work != ColumnWork::Verify) {
                    target.columns[position].field = new_column_id(&mut target);
                    target.columns[position].absent_value = Value::Null;
                }
                work
            }
            None => freeze_or_fill(&mut target, position, state)?,
        };
        let column = &target.columns[position];
        let work = match old.is_shadowed_by(column) {
            true if old.is_adopted_by(column) && old.lineage.retained(column.field).is_none() => {
                Some(ColumnWork::Fill)
            }
            true => work.or(Some(ColumnWork::Verify)),
            false => work,
        };
        columns.extend(work.map(|work| (id, work)));
    }

    let indexes = choose_index_ids(old, &mut target, ids);
    let verifies_checks = has_unproven_check(old, &target);
    let is_proven = |key: &&ForeignKey| {
        old.foreign_keys.iter().any(|it| (&it.columns, &it.parent) == (&key.columns, &key.parent))
    };
    let verifies_keys = state.settings().foreign_key_checks;
    let unproven = target.foreign_keys.iter().filter(|key| verifies_keys && !is_proven(key));
    let foreign_keys = unproven.map(|key| key.name.clone()).collect();
    Ok(Plan {
        columns,
        verifies_checks,
        indexes,
        foreign_keys,
        revived,
        ..Plan::instant(old, target)
    })
}

fn work_on_kept(
    before: &Column,
    column: &Column,
    old: &Table,
    target: &Table,
    mode: SqlMode,
) -> Option<ColumnWork> {
    let (from, to) = (&before.data_type, &column.data_type);
    let is_indexed = || target.indexes.iter().any(|index| index.has_column(column.id));
    let loses_nulls = before.nullable && !column.nullable;
    let fit = fit(from, to);
    let must_fit = fit == Fit::IfSmallEnough || loses_nulls;
    let converts = fit == Fit::Converted
        || (!sorts_alike(from, to) && is_indexed())
        // What does not fit is replaced, rather than refused.
        || (must_fit && !mode.is_strict())
        // NULL becomes the present time, if the type changes as well.
        || (loses_nulls && from != to && matches!(to, DataType::Timestamp { .. }))
        || (column.auto_increment && !before.auto_increment);
    if let Some(generated) = &column.generated
        && (converts
            || before.generated.as_ref() != Some(generated)
            || !computes_alike(from, to)
            || generated.expression.columns.iter().any(|(_, id)| reads_otherwise(*id, old, target)))
    {
        return Some(ColumnWork::Fill);
    }
    // The pass moves the sequence beyond the ids that the column holds already.
    let gains_sequence = Numbering::of(column).is_some_and(|it| Some(it) != Numbering::of(before));
    let verifies = must_fit || gains_sequence;
    if converts { Some(ColumnWork::Convert) } else { verifies.then_some(ColumnWork::Verify) }
}

/// Whether an expression over the column may give another result than it did.
fn reads_otherwise(id: ColumnId, old: &Table, target: &Table) -> bool {
    old.column(id).zip(target.column(id)).is_none_or(|((_, before), (_, column))| {
        before.field != column.field || !computes_alike(&before.data_type, &column.data_type)
    })
}

fn has_unproven_check(old: &Table, target: &Table) -> bool {
    let enforced = old.checks.iter().filter(|check| check.enforced);
    let proven: HashMap<_, _> = enforced.map(|check| (&check.name, &check.condition)).collect();
    target.checks.iter().filter(|check| check.enforced).any(|check| {
        proven.get(&check.name) != Some(&&check.condition)
            || check.condition.columns.iter().any(|(_, id)| reads_otherwise(*id, old, target))
    })
}

/// An index takes over the id, and so the entries, of an old one that has just the entries it
/// needs, in the same places. Returns the ids of the others.
fn choose_index_ids(old: &Table, target: &mut Table, ids: &mut CatalogEdit) -> Vec<IndexId> {
    let field = |table: &Table, id| table.column(id).map(|(_, column)| column.field);
    let serves = |before: &Index, index: &Index| {
        (before.unique, before.method, &before.parts) == (index.unique, index.method, &index.parts)
            && old.sharding(before) == target.sharding(index)
            && index.parts.iter().all(|it| field(old, it.column) == field(target, it.column))
    };
    let mut inherited = vec![None; target.indexes.len()];
    if serves(old.primary_key(), target.primary_key()) {
        inherited[0] = Some(old.primary_key().id);
        let mut taken = HashSet::new();
        // Those that stay choose first, so that a new twin does not take their entries.
        for stays in [true, false] {
            for (index, id) in target.indexes.iter().zip(&mut inherited).skip(1) {
                let mut donors = old.indexes.iter().skip(1).filter(|before| {
                    id.is_none() && (!stays || before.id == index.id) && serves(before, index)
                });
                *id = donors.find(|before| taken.insert(before.id)).map(|it| it.id).or(*id);
            }
        }
    }
    let mut built = Vec::new();
    for (index, inherited) in target.indexes.iter_mut().zip(inherited) {
        index.id = inherited.unwrap_or_else(|| ids.new_index_id());
        built.extend(inherited.is_none().then_some(index.id));
    }
    built
}
