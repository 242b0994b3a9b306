//! The columns' part in merging a table with the reversal of an ALTER.

use sinter_catalog::{
    Column, ColumnDefault, ColumnEdit, Edited, Place, StoredExpr, Table, same_name,
};
use sinter_sql::ast::Expr;
use sinter_types::Result;

use crate::ddl::column::new_column_id;
use crate::ddl::retention::errors;
use crate::ddl::retention::scope::{Undo, revert};

pub fn merge(edits: &[ColumnEdit], target: &mut Table, undo: &Undo) -> Result<()> {
    let mut placed = Vec::new();
    for edit in edits {
        let Some(edited) = edit.column.either() else { continue };
        let found = target.position(edited.id).map(|at| (at, target.columns.remove(at)));
        match (&edit.column, found) {
            (Edited { before: None, .. }, Some(_)) => {}
            // Another index has kept it, or has brought it back.
            (Edited { after: None, .. }, Some((at, present))) if edited.is_property() => {
                target.columns.insert(at, present);
            }
            (Edited { before: Some(before), after: None }, None) => {
                // A generated column has kept no values, and is filled as a new one is.
                let field = edit.retired().map_or_else(|| new_column_id(target), |it| it.field);
                placed.push((Column { field, ..before.clone() }, edit.place));
            }
            (Edited { before: Some(before), after: Some(after) }, Some((at, present))) => {
                let column = reverted(before, after, present, edit.retired().is_some());
                let column = column.ok_or_else(|| undo.column_has_changed(target, before))?;
                match edit.place {
                    Some(_) => placed.push((column, edit.place)),
                    None => target.columns.insert(at, column),
                }
            }
            _ => return Err(undo.column_has_changed(target, edited)),
        }
    }
    for (column, place) in placed {
        let position = place.map_or(target.columns.len(), |it| position_for(&column, it, target));
        target.columns.insert(position, column);
    }
    let mut returned =
        edits.iter().filter_map(|edit| target.column(edit.column.before.as_ref()?.id));
    returned.try_for_each(|(_, column)| check_name(column, target, undo))
}

/// The type, and all that must agree with it, goes back as one. `restores` brings back the earlier
/// field, which is of use even if a later change has brought back the type.
fn reverted(before: &Column, after: &Column, present: Column, restores: bool) -> Option<Column> {
    let shape = |column: &Column| Column {
        field: column.id,
        name: String::new(),
        visibility: before.visibility,
        absent_value: Default::default(),
        comment: String::new(),
        ..column.clone()
    };
    let (earlier, later, now) = (shape(before), shape(after), shape(&present));
    let shape = match restores {
        true => (now == later || now == earlier).then_some(earlier)?,
        false => revert(earlier, later, now)?,
    };
    let stored = if restores { before } else { &present };
    Some(Column {
        field: stored.field,
        absent_value: stored.absent_value.clone(),
        name: revert(&before.name, &after.name, &present.name)?.clone(),
        visibility: revert(before.visibility, after.visibility, present.visibility)?,
        comment: revert(&before.comment, &after.comment, &present.comment)?.clone(),
        ..shape
    })
}

/// Between its old neighbours. Among columns that have come between those, age decides.
fn position_for(column: &Column, place: Place, table: &Table) -> usize {
    let start = place.previous.and_then(|id| table.position(id)).map_or(0, |previous| previous + 1);
    let precedes = |other: &&Column| {
        other.is_declared() && other.id < column.id && Some(other.id) != place.next
    };
    start + table.columns[start..].iter().take_while(precedes).count()
}

fn check_name(column: &Column, table: &Table, undo: &Undo) -> Result<()> {
    let is_namesake = |other: &Column| {
        other.is_declared() && other.id != column.id && same_name(&other.name, &column.name)
    };
    if !table.columns.iter().any(is_namesake) {
        return Ok(());
    }
    let by = undo.blame_alteration(table, |alteration| {
        alteration.columns.iter().filter_map(|edit| edit.column.after.as_ref()).any(is_namesake)
    });
    Err(errors::name_taken(undo.id, format_args!("column '{}'", column.name), by))
}

pub fn expression_mut(column: &mut Column) -> Option<&mut StoredExpr> {
    match (&mut column.generated, &mut column.default) {
        (Some(generated), _) => Some(&mut generated.expression),
        (None, ColumnDefault::Expression(expression)) => Some(expression),
        (None, _) => None,
    }
}

/// Makes the expression call its columns by the names that they have in `table`.
pub fn follow_names(expression: &mut StoredExpr, table: &Table) -> Result<()> {
    let mut renamings = Vec::new();
    for (name, id) in &mut expression.columns {
        if let Some((_, column)) = table.column(*id).filter(|(_, it)| !same_name(&it.name, name)) {
            renamings.push((std::mem::replace(name, column.name.clone()), &*column.name));
        }
    }
    if !renamings.is_empty() {
        let mut expr = sinter_sql::parse_expression(&expression.sql)?;
        rename(&mut expr, &renamings);
        expression.sql = expr.to_string();
    }
    Ok(())
}

/// The parser has bounded the depth.
fn rename(expr: &mut Expr, renamings: &[(String, &str)]) {
    if let Expr::Column(column) = expr
        && let Some((_, new)) = renamings.iter().find(|(old, _)| same_name(old, &column.name))
    {
        column.name = (*new).to_owned();
    }
    expr.for_each_child_mut(&mut |child| rename(child, renamings));
}
