//! The columns of an altered table.
//!
//! As in MySQL, a clause names a column as the table had it before the statement, and no two
//! clauses may name the same one. Only AFTER goes by the new names.

use std::collections::HashSet;

use sinter_catalog::{Column, ColumnDefault, ColumnId, StoredExpr, Table, Visibility, same_name};
use sinter_sql::ast::{
    AlterAction, ColumnDefinition, ColumnPosition, DefaultClause, Expr, Literal,
};
use sinter_types::{Result, Value, limits};

use super::errors;
use crate::ddl::{self, column, definition, expression};
use crate::errors::{duplicate_column, too_many_columns, unknown_column};
use crate::state::State;

/// The columns whose default or generating expression is set once all columns are in place.
#[derive(Default)]
pub struct Sources<'a> {
    defined: Vec<(ColumnId, &'a ColumnDefinition)>,
    defaults: Vec<(ColumnId, Option<&'a DefaultClause>)>,
}

struct Editor<'a, 't> {
    old: &'t Table,
    table: &'t mut Table,
    state: &'t State<'t>,
    named: HashSet<ColumnId>,
    /// Columns to add or to move, in the order of their clauses.
    placed: Vec<(Column, Option<&'a ColumnPosition>)>,
    sources: Sources<'a>,
}

/// Adds, drops, renames, moves and retypes the columns of `table`, which begins with those of `old`.
pub fn edit<'a>(
    actions: &'a [AlterAction],
    old: &Table,
    table: &mut Table,
    state: &State,
) -> Result<Sources<'a>> {
    let (named, placed, sources) = Default::default();
    let mut editor = Editor { old, table, state, named, placed, sources };
    let (drops, others): (Vec<_>, Vec<_>) =
        actions.iter().partition(|action| matches!(action, AlterAction::DropColumn(_)));
    drops.into_iter().chain(others).try_for_each(|action| editor.apply(action))?;
    let Editor { placed, sources, .. } = editor;
    for (column, position) in placed {
        place(column, position, table)?;
    }
    check_names(table)?;
    Ok(sources)
}

impl<'a> Editor<'a, '_> {
    fn apply(&mut self, action: &'a AlterAction) -> Result<()> {
        match action {
            AlterAction::DropColumn(name) => {
                let id = self.take(name).map_err(|_| ddl::errors::no_key_to_drop(name))?.id;
                self.table.columns.retain(|column| column.id != id);
            }
            AlterAction::AddColumn { column, position } => {
                if self.placed.len() >= limits::MAX_COLUMNS {
                    return Err(too_many_columns());
                }
                let id = column::new_column_id(self.table);
                let column = self.define(column, id)?;
                self.placed.push((column, position.as_ref()));
            }
            AlterAction::ChangeColumn { name, column, position } => {
                self.change(name, column, position.as_ref())?;
            }
            AlterAction::RenameColumn { from, to } => {
                column::check_column_name(to)?;
                self.take(from)?.name.clone_from(to);
            }
            AlterAction::SetColumnDefault { column, default } => {
                let id = self.take(column)?.id;
                self.sources.defaults.push((id, default.as_ref()));
            }
            AlterAction::SetColumnVisible { column, visible } => {
                self.take(column)?.visibility =
                    if *visible { Visibility::Visible } else { Visibility::Invisible };
            }
            _ => {}
        }
        Ok(())
    }

    /// The column that had this name, unless another clause has taken it.
    fn take(&mut self, name: &str) -> Result<&mut Column> {
        let id = self.old.column_named(name).map(|(_, column)| column.id);
        let id = id.filter(|&id| self.named.insert(id));
        let found = self.table.columns.iter_mut().find(|column| Some(column.id) == id);
        found.ok_or_else(|| unknown_column(name, &self.old.name))
    }

    fn define(&mut self, definition: &'a ColumnDefinition, id: ColumnId) -> Result<Column> {
        self.sources.defined.push((id, definition));
        column::define(definition, id, self.table.collation, self.state)
    }

    fn change(
        &mut self,
        name: &str,
        definition: &'a ColumnDefinition,
        position: Option<&'a ColumnPosition>,
    ) -> Result<()> {
        let Column { id, field, generated, absent_value, .. } = self.take(name)?.clone();
        let was_virtual = generated.is_some_and(|generated| !generated.stored);
        if was_virtual != definition.generated.as_ref().is_some_and(|clause| !clause.stored) {
            return Err(errors::stored_status_changed());
        }
        let changed = Column { field, absent_value, ..self.define(definition, id)? };
        if position.is_some() {
            self.placed.push((changed.clone(), position));
        }
        if let Some(place) = self.table.position(id) {
            self.table.columns[place] = changed;
        }
        Ok(())
    }
}

fn place(column: Column, position: Option<&ColumnPosition>, table: &mut Table) -> Result<()> {
    table.columns.retain(|other| other.id != column.id);
    let place = match position {
        Some(ColumnPosition::First) => 0,
        Some(ColumnPosition::After(name)) => {
            table.column_named(name).ok_or_else(|| unknown_column(name, &table.name))?.0 + 1
        }
        None => table.columns.iter().rposition(Column::is_declared).map_or(0, |last| last + 1),
    };
    table.columns.insert(place, column);
    Ok(())
}

pub fn check_names(table: &Table) -> Result<()> {
    let mut names = HashSet::new();
    for column in table.columns.iter().filter(|column| column.is_declared()) {
        if !names.insert(column.name.to_lowercase()) {
            return Err(duplicate_column(&column.name));
        }
    }
    if names.is_empty() {
        Err(errors::no_columns_left())
    } else if names.len() > limits::MAX_COLUMNS {
        Err(too_many_columns())
    } else if table.columns.iter().all(|column| column.visibility != Visibility::Visible) {
        Err(ddl::errors::no_visible_column())
    } else {
        Ok(())
    }
}

impl Sources<'_> {
    /// Whether the statement gives the column a whole new definition.
    pub fn defines(&self, id: ColumnId) -> bool {
        self.definition(id).is_some()
    }

    /// Makes a column of the primary key NOT NULL, unless it was just declared otherwise.
    pub fn forbid_nulls(&self, column: &mut Column) -> Result<()> {
        if self.definition(column.id).is_some_and(definition::asks_for_nulls) {
            return Err(ddl::errors::nullable_primary_key());
        }
        column.nullable = false;
        if column.default == ColumnDefault::Value(Value::Null) {
            column.default = ColumnDefault::None;
        }
        Ok(())
    }

    pub fn set(&self, table: &mut Table, state: &State) -> Result<()> {
        check_operands(table)?;
        for position in 0..table.columns.len() {
            let id = table.columns[position].id;
            if let Some(definition) = self.definition(id) {
                column::set_source(definition, position, table, state)?;
            } else if let Some((_, clause)) = self.defaults.iter().find(|(own, _)| *own == id) {
                table.columns[position].default = new_default(*clause, position, table, state)?;
            }
        }
        expression::check_references(table)
    }

    fn definition(&self, id: ColumnId) -> Option<&ColumnDefinition> {
        self.defined.iter().find(|(own, _)| *own == id).map(|(_, definition)| *definition)
    }
}

/// After DROP DEFAULT an INSERT must give a value, even to a column that may be NULL.
fn new_default(
    clause: Option<&DefaultClause>,
    position: usize,
    table: &Table,
    state: &State,
) -> Result<ColumnDefault> {
    let column = &table.columns[position];
    let Some(clause) = clause else { return Ok(ColumnDefault::None) };
    if column.generated.is_some() {
        return Err(sinter_sql::errors::wrong_usage("DEFAULT", "generated column"));
    }
    let fits = match clause {
        DefaultClause::Literal(Expr::Literal(Literal::Null)) => column.nullable,
        DefaultClause::Now(precision) => column::takes_now(&column.data_type, *precision),
        _ => !column.auto_increment,
    };
    if !fits {
        return Err(ddl::errors::invalid_default(&column.name));
    }
    column::default(Some(clause), column, table, state)
}

/// The expressions that stay must still find their columns, under the same names.
fn check_operands(table: &Table) -> Result<()> {
    let lost = |expression: &StoredExpr| {
        let is_kept = |name: &str, id| {
            table.column(id).is_some_and(|(_, column)| same_name(&column.name, name))
        };
        expression.columns.iter().find(|(name, id)| !is_kept(name, *id)).map(|it| it.0.clone())
    };
    for column in table.columns.iter().filter(|column| column.is_declared()) {
        if let Some(name) = column.generated.as_ref().and_then(|it| lost(&it.expression)) {
            return Err(errors::needed_by_generated_column(name));
        }
        if let ColumnDefault::Expression(expression) = &column.default
            && let Some(name) = lost(expression)
        {
            return Err(errors::needed_by_default(name, &table.name));
        }
    }
    Ok(())
}
