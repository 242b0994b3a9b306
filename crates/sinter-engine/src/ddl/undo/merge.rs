//! A table's definition as it would be without one past ALTER.
//!
//! It is a three-way merge. Each thing that the change touched must still be as the change left it,
//! and goes back to what it was. All else stays as it is now.

use std::mem::discriminant;

use sinter_catalog::{
    Alteration, Check, ColumnId, ConstraintKind, Edited, Index, KeptKey, StoredExpr, Table,
    TableOption, Trace, same_name,
};
use sinter_store::Series;
use sinter_types::{Error, Result};

use super::columns;
use crate::ddl::retention::scope::{Undo, revert};
use crate::ddl::retention::{difference, errors};
use crate::ddl::safeguards::returning;
use crate::ddl::{alter, constraint};
use crate::state::State;

struct Merge<'a> {
    present: &'a Table,
    trace: &'a Trace,
    undo: &'a Undo<'a>,
    target: Table,
}

pub fn table(
    present: &Table,
    trace: &Trace,
    alteration: &Alteration,
    undo: &Undo,
    state: &State,
) -> Result<Table> {
    let mut merge = Merge { present, trace, undo, target: present.clone() };
    alteration.options.iter().try_for_each(|(before, after)| merge.option(before, after))?;
    if alteration.is_renaming() {
        return Ok(merge.target);
    }
    columns::merge(&alteration.columns, &mut merge.target, undo)?;
    merge.indexes(&alteration.indexes)?;
    merge.checks(&alteration.checks)?;
    merge.remove_keys(&alteration.foreign_keys)?;
    merge.follow_columns(alteration)?;
    let misfit = |error| undo.misfit(error);
    alter::settle(present, &mut merge.target, &mut undo.catalog.edit(), state).map_err(misfit)?;
    for kept in alteration.foreign_keys.iter().filter_map(|key| key.before.as_ref()) {
        merge.restore_key(kept, state)?;
    }
    constraint::check_all(&mut merge.target, undo.catalog).map_err(misfit)?;
    Ok(merge.target)
}

impl Merge<'_> {
    fn option(&mut self, before: &TableOption, after: &TableOption) -> Result<()> {
        if difference::has_option(self.present, after) {
            difference::set_option(before.clone(), &mut self.target);
            // An origin that was set since may be all that keeps used values from being given.
            if let TableOption::Sequence(Some(left)) = after
                && let Some(present) = self.present.sequence.filter(|it| it.origin != left.origin)
                && let Some(earlier) = &mut self.target.sequence
            {
                let steps =
                    Series { offset: earlier.origin, step: earlier.increment, ..Series::ALL };
                earlier.origin = steps.round_up(present.origin);
            }
            return Ok(());
        }
        let by = self.undo.blame_alteration(self.present, |later| {
            later.options.iter().any(|(option, _)| discriminant(option) == discriminant(before))
        });
        Err(errors::changed_since(self.undo.id, format_args!("table '{}'", self.present.name), by))
    }

    fn indexes(&mut self, edits: &[(usize, Edited<Index>)]) -> Result<()> {
        let mut returning = Vec::new();
        for (position, Edited { before, after }) in edits {
            let Some(after) = after else {
                returning.extend(before.clone().map(|index| (position, index)));
                continue;
            };
            let has_only_moved = before.as_ref().is_some_and(|it| difference::is_alike(it, after));
            let present = match self.take_index(after) {
                Some(present) => present,
                None if has_only_moved => continue,
                None => return Err(self.index_has_changed(after)),
            };
            if let Some(before) = before {
                let index = reverted_index(before, after, &present);
                returning.push((position, index.ok_or_else(|| self.index_has_changed(after))?));
            }
        }
        let hidden = usize::from(self.present.row_id().is_some());
        for (position, index) in returning {
            if self.target.index_named(&index.name).is_some() {
                let name = format_args!("index '{}'", index.name);
                return Err(errors::name_taken(self.undo.id, name, self.blame_index(&index)));
            }
            let indexes = &mut self.target.indexes;
            indexes.insert((position + hidden).min(indexes.len()), index);
        }
        Ok(())
    }

    /// An index that has been rebuilt since has another id.
    fn take_index(&mut self, wanted: &Index) -> Option<Index> {
        let indexes = &mut self.target.indexes;
        let is_rebuilt = |it: &Index| (&it.name, &it.parts) == (&wanted.name, &wanted.parts);
        let same = indexes.iter().position(|index| index.id == wanted.id);
        same.or_else(|| indexes.iter().position(is_rebuilt)).map(|at| indexes.remove(at))
    }

    fn blame_index(&self, index: &Index) -> String {
        self.undo.blame_alteration(self.present, |later| {
            let mut edited =
                later.indexes.iter().flat_map(|(_, it)| it.before.iter().chain(&it.after));
            edited.any(|other| same_name(&other.name, &index.name))
        })
    }

    fn index_has_changed(&self, index: &Index) -> Error {
        let name = format_args!("index '{}'", index.name);
        errors::changed_since(self.undo.id, name, self.blame_index(index))
    }

    /// A name that was made from the table's has followed it.
    fn constraint_name(&self, kind: ConstraintKind, name: &str) -> String {
        constraint::renamed(kind, name, &self.trace.name, &self.present.name)
    }

    fn constraint_has_changed(&self, name: &str) -> Error {
        let by = self.undo.blame_alteration(self.present, |later| {
            let keys = later.foreign_keys.iter().filter_map(Edited::either).map(|it| &it.key.name);
            let checks = later.checks.iter().filter_map(Edited::either).map(|it| &it.name);
            keys.chain(checks).any(|other| same_name(other, name))
        });
        errors::changed_since(self.undo.id, format_args!("constraint '{name}'"), by)
    }

    fn checks(&mut self, edits: &[Edited<Check>]) -> Result<()> {
        let restated = |check: &Check| {
            let name = self.constraint_name(ConstraintKind::Check, &check.name);
            let mut check = Check { name, ..check.clone() };
            columns::follow_names(&mut check.condition, self.present).map(|()| check)
        };
        let mut checks = self.present.checks.clone();
        for Edited { before, after } in edits {
            if let Some(after) = after.as_ref().map(restated).transpose()? {
                let found = checks.iter().position(|check| *check == after);
                checks.remove(found.ok_or_else(|| self.constraint_has_changed(&after.name))?);
            }
            checks.extend(before.as_ref().map(restated).transpose()?);
        }
        self.target.checks = checks;
        Ok(())
    }

    fn remove_keys(&mut self, edits: &[Edited<KeptKey>]) -> Result<()> {
        for KeptKey { key: added, .. } in edits.iter().filter_map(|key| key.after.as_ref()) {
            let name = self.constraint_name(ConstraintKind::ForeignKey, &added.name);
            let mut keys = self.target.foreign_keys.iter();
            let found = keys.position(|key| (&key.name, &key.columns) == (&name, &added.columns));
            let position = found.ok_or_else(|| self.constraint_has_changed(&name))?;
            self.target.foreign_keys.remove(position);
        }
        Ok(())
    }

    fn restore_key(&mut self, kept: &KeptKey, state: &State) -> Result<()> {
        let parent = self.undo.parent(kept).map(AsRef::as_ref);
        let parent = parent.map(|it| if it.id == self.target.id { &self.target } else { it });
        let mut key = returning::link(kept, &self.target, parent, self.undo, state)?;
        key.name = self.constraint_name(ConstraintKind::ForeignKey, &key.name);
        self.target.foreign_keys.push(key);
        Ok(())
    }

    /// Every index, expression and key must find its columns, and under their new names.
    fn follow_columns(&mut self, alteration: &Alteration) -> Result<()> {
        let named = self.target.clone();
        let parts = || named.indexes.iter().flat_map(|index| &index.parts).map(|part| part.column);
        let returning_keys = alteration.foreign_keys.iter().filter_map(|key| key.before.as_ref());
        let keys = named.foreign_keys.iter().chain(returning_keys.map(|kept| &kept.key));
        let mut needed: Vec<_> = parts().chain(keys.flat_map(|key| key.columns.clone())).collect();
        let Table { columns, checks, .. } = &mut self.target;
        columns.retain(|it| !it.is_index_expression() || parts().any(|id| id == it.id));
        let conditions = checks.iter_mut().map(|check| &mut check.condition);
        for expression in columns.iter_mut().filter_map(columns::expression_mut).chain(conditions) {
            needed.extend(operands(expression));
            columns::follow_names(expression, &named)?;
        }
        match needed.into_iter().find(|id| named.column(*id).is_none()) {
            Some(missing) => Err(self.column_is_missing(missing)),
            None => Ok(()),
        }
    }

    /// Either the undo would take it from something later, or something later has dropped it.
    fn column_is_missing(&self, id: ColumnId) -> Error {
        let Merge { present, undo, .. } = *self;
        if let Some((_, column)) = present.column(id) {
            let by = undo.blame_alteration(present, |later| comes_to_use(later, id));
            return errors::needed_since(undo.id, format_args!("column '{}'", column.name), by);
        }
        let by = undo.blame_alteration(present, |later| {
            later.columns.iter().any(|edit| edit.column.either().is_some_and(|it| it.id == id))
        });
        errors::changed_since(undo.id, "a column that the earlier definition needs", by)
    }
}

fn reverted_index(before: &Index, after: &Index, present: &Index) -> Option<Index> {
    let key = |it: &Index| (it.method, it.parts.clone(), it.shard_parts, it.unique, it.implicit);
    let (method, parts, shard_parts, unique, implicit) =
        revert(key(before), key(after), key(present))?;
    Some(Index {
        name: revert(&before.name, &after.name, &present.name)?.clone(),
        visible: revert(before.visible, after.visible, present.visible)?,
        comment: revert(&before.comment, &after.comment, &present.comment)?.clone(),
        method,
        parts,
        shard_parts,
        unique,
        implicit,
        ..*present
    })
}

fn operands(expression: &StoredExpr) -> impl Iterator<Item = ColumnId> {
    expression.columns.iter().map(|(_, id)| *id)
}

/// Whether the alteration made an index, a constraint or an expression over the column.
fn comes_to_use(alteration: &Alteration, column: ColumnId) -> bool {
    let uses = |expression: &StoredExpr| operands(expression).any(|id| id == column);
    let mut indexes = alteration.indexes.iter().filter_map(|(_, index)| index.after.as_ref());
    let mut keys = alteration.foreign_keys.iter().filter_map(|key| key.after.as_ref());
    let mut checks = alteration.checks.iter().filter_map(|check| check.after.as_ref());
    let mut columns = alteration.columns.iter().filter_map(|edit| edit.column.after.clone());
    indexes.any(|index| index.has_column(column))
        || keys.any(|kept| kept.key.columns.contains(&column))
        || checks.any(|check| uses(&check.condition))
        || columns.any(|mut it| columns::expression_mut(&mut it).is_some_and(|it| uses(it)))
}
