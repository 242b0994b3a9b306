//! An altered table on a follower.
//!
//! MySQL makes plain conversions and fills in constants as Sinter does. It cannot know the values that an
//! undo brings back, or those that were drawn for each row. Their columns are added empty, filled by
//! updates, and then given their rules. Where rows could not be found by a key meanwhile, the table
//! is emptied and all its rows are inserted again.

use std::sync::Arc;

use sinter_catalog::{Column, ColumnDefault, ColumnId, ColumnWork, Table};
use sinter_store::Verb;
use sinter_types::{DataType, SqlMode};

use super::Script;
use super::clauses::{Comparison, has_any, uses_any};
use crate::ddl::column::absent_default;
use crate::ddl::constraint;
use crate::table_name::quoted_name;

impl Script<'_> {
    /// The follower's table has its new name already.
    pub(super) fn alter(&mut self, old: &Arc<Table>, new: &Arc<Table>) {
        let (mut before, after) = (self.portable(old), self.portable(new));
        constraint::rename_table(&mut before, &after);
        let columns = after.columns.iter().filter(|it| it.is_declared() && it.generated.is_none());
        let missing: Vec<_> = columns
            .filter(|it| is_unknowable(it, old, self.state.context.sql_mode))
            .map(|it| it.id)
            .collect();
        if missing.is_empty() && old.old_rows().is_none() {
            return self.redefine(&before, &after, &[]);
        }
        if old.old_rows().is_none() && self.can_update(&before, &after, &missing) {
            let interim = with_empty_columns(&after, &missing);
            self.redefine(&before, &interim, &missing);
            self.copy(interim.clone(), missing);
            return self.redefine(&interim, &after, &[]);
        }
        self.truncate(&after);
        self.redefine(&before, &after, &[]);
        self.copy(after, Vec::new());
    }

    fn can_update(&self, before: &Table, after: &Table, missing: &[ColumnId]) -> bool {
        let key = &after.primary_key().parts;
        let mut generated = after.columns.iter().filter_map(|it| it.generated.as_ref());
        let mut referring = self.before.children(after.id).flat_map(|child| &child.foreign_keys);
        after.row_id().is_none()
            && before.primary_key().parts == *key
            && key.iter().all(|part| !missing.contains(&part.column))
            && generated.all(|it| !uses_any(&it.expression, missing))
            && referring.all(|it| it.columns_in(after.id).is_none_or(|it| !has_any(it, missing)))
    }

    /// The columns that are `replaced` are dropped, and added anew.
    fn redefine(&mut self, before: &Table, after: &Table, replaced: &[ColumnId]) {
        let is_new =
            |column: &Column| before.column(column.id).is_none() || replaced.contains(&column.id);
        // A replica refuses to add any column in a statement that has such a default.
        let interim = after.columns.iter().any(is_new).then(|| without_unsafe_defaults(after));
        match interim.filter(|interim| interim != after) {
            None => self.compare(before, after, replaced),
            Some(interim) => {
                self.compare(before, &interim, replaced);
                self.compare(&interim, after, &[]);
            }
        }
    }

    fn compare(&mut self, before: &Table, after: &Table, replaced: &[ColumnId]) {
        let comparison =
            Comparison::new((before, self.before), (after, self.after), replaced, self.state);
        self.is_delicate |= comparison.is_delicate();
        for clauses in comparison.statements().into_iter().filter(|it| !it.is_empty()) {
            let sql = format!("ALTER TABLE {} {}", quoted_name(after), clauses.join(", "));
            self.run_on(after, Verb::Alter, sql);
        }
    }
}

/// Whether no statement is sure to give a follower the values of a column of the next definition.
fn is_unknowable(column: &Column, old: &Table, mode: SqlMode) -> bool {
    let plan = old.job.as_ref().map(|job| &job.plan);
    let work = plan.and_then(|plan| plan.columns.iter().find(|(id, _)| *id == column.id));
    match (work.map(|(_, work)| work), old.column(column.id)) {
        _ if old.lineage.retained(column.field).is_some() => true,
        (Some(ColumnWork::Verify) | None, before) => before.is_none() && has_unsafe_default(column),
        (Some(ColumnWork::Convert), Some((_, before))) => {
            plan.is_some_and(|plan| plan.undoing.is_some())
                || column.auto_increment
                || !converts_plainly(&before.data_type, &column.data_type, mode)
        }
        _ => true,
    }
}

/// Other conversions depend on a time zone, or on what MySQL makes of values that do not fit.
fn converts_plainly(from: &DataType, to: &DataType, mode: SqlMode) -> bool {
    use DataType::{Decimal, Enum, Int, Set, String, Timestamp};
    match (from, to) {
        (_, Timestamp { .. }) => false,
        (String { .. } | Enum { .. } | Set { .. } | Int { .. }, String { .. })
        | (String { .. } | Enum { .. }, Enum { .. }) => true,
        (Int { .. } | Decimal { .. }, Int { .. } | Decimal { .. }) if mode.is_strict() => true,
        _ => from == to,
    }
}

/// Whether MySQL expects it to give another value on a replica.
fn has_unsafe_default(column: &Column) -> bool {
    const CALLS: [&str; 7] =
        ["connection_id(", "rand(", "random_bytes(", "sysdate(", "user(", "uuid", "version("];
    let ColumnDefault::Expression(default) = &column.default else { return false };
    let text = default.sql.to_ascii_lowercase();
    CALLS.iter().any(|call| text.contains(call))
}

fn without_unsafe_defaults(table: &Table) -> Table {
    let mut table = table.clone();
    for column in table.columns.iter_mut().filter(|it| has_unsafe_default(it)) {
        column.default = absent_default(column.nullable);
    }
    table
}

/// NULL passes every key, but not every CHECK.
fn with_empty_columns(table: &Table, empty: &[ColumnId]) -> Table {
    let mut table = table.clone();
    for column in table.columns.iter_mut().filter(|it| empty.contains(&it.id)) {
        (column.nullable, column.default) = (true, absent_default(true));
        (column.auto_increment, column.on_update_now) = (false, false);
    }
    table.checks.retain(|check| !uses_any(&check.condition, empty));
    table
}
