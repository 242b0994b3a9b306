//! The effects on a table's columns.

use sinter_catalog::{Column, ColumnId, ColumnWork, Table};
use sinter_sql::quote_identifier;

use super::table::Comparison;
use crate::ddl::pairs::pairs;
use crate::ddl::show_create::column_line;
use crate::ddl::widening::keeps_every_value;
use crate::underway::Effect;

const HIDES_PROPERTY: &str = "fails if a row has a property of that name";

impl Comparison<'_> {
    pub fn columns(&self) -> Vec<Effect> {
        let pairs = pairs(&self.old.columns, &self.new.columns, |column| column.id);
        let effect = |(before, after): (Option<&Column>, Option<&Column>)| {
            before.or(after).filter(|column| column.is_declared())?;
            let Some(before) = before else { return after.map(|column| self.addition(column)) };
            let line = column_line(before, self.old, self.state);
            let effect = match after {
                Some(after) => self.modification(before, &line, after)?,
                None if before.generated.is_some() => self.instant(format!("drop column {line}")),
                None => self.instant(format!("drop column {line}")).risking("loses its values"),
            };
            Some(effect.presuming(format!("{} {line}", before.id.0)))
        };
        pairs.into_iter().filter_map(effect).chain(self.reordering()).collect()
    }

    fn work_on(&self, column: &Column) -> Option<ColumnWork> {
        self.plan?.columns.iter().find(|(id, _)| *id == column.id).map(|(_, work)| *work)
    }

    fn addition(&self, column: &Column) -> Effect {
        let action = format!("add column {}", column_line(column, self.new, self.state));
        let effect = match self.work_on(column) {
            None => self.instant(action),
            Some(_) if self.old.is_shadowed_by(column) && !self.old.is_adopted_by(column) => {
                self.by_job(action).risking(HIDES_PROPERTY)
            }
            Some(ColumnWork::Verify) => {
                self.by_job(action).risking("fails if there is a row, which would get a zero date")
            }
            Some(ColumnWork::Fill | ColumnWork::Convert | ColumnWork::Restore) => {
                self.by_job(action).risking(self.misfit())
            }
        };
        match column.generated {
            Some(_) => effect,
            None => effect.undone("unless values are written to it"),
        }
    }

    fn modification(&self, before: &Column, old_line: &str, after: &Column) -> Option<Effect> {
        let line = column_line(after, self.new, self.state);
        let action = match self.work_on(after) {
            None if before == after => return None,
            Some(_) if line == old_line => format!("compute column {line} again"),
            _ => format!("change column {old_line} to {line}"),
        };
        let effect = match self.work_on(after) {
            None => self.instant(action),
            Some(work) => Effect { risks: self.risks(before, after, work), ..self.by_job(action) },
        };
        let admits_more = (after.nullable && !before.nullable)
            || !keeps_every_value(&after.data_type, &before.data_type);
        Some(if admits_more { effect.undone("if the values written since fit") } else { effect })
    }

    fn risks(&self, before: &Column, after: &Column, work: ColumnWork) -> Vec<String> {
        let is_strict = self.state.context.sql_mode.is_strict();
        let is_computed = work == ColumnWork::Fill;
        let may_misfit = !keeps_every_value(&before.data_type, &after.data_type);
        let is_numbered = after.auto_increment && !before.auto_increment;
        let nulls = if is_strict { "fails if a value is NULL" } else { "replaces NULL" };
        let risks = [
            (self.old.is_shadowed_by(after), HIDES_PROPERTY),
            (is_computed && before.generated.is_none(), "loses its values"),
            (is_computed || may_misfit, self.misfit()),
            (work == ColumnWork::Convert && may_misfit && is_strict, "may change values"),
            (is_numbered, "replaces 0 and NULL with new ids"),
            (before.nullable && !after.nullable && !is_numbered, nulls),
        ];
        risks.into_iter().filter(|(applies, _)| *applies).map(|(_, risk)| risk.to_owned()).collect()
    }

    fn misfit(&self) -> &'static str {
        match self.state.context.sql_mode.is_strict() {
            true => "fails if a value does not fit",
            false => "cuts values that do not fit",
        }
    }

    fn reordering(&self) -> Option<Effect> {
        let kept = |table: &Table, other: &Table| -> Vec<ColumnId> {
            let declared = table.columns.iter().filter(|column| column.is_declared());
            declared.map(|column| column.id).filter(|id| other.column(*id).is_some()).collect()
        };
        (kept(self.old, self.new) != kept(self.new, self.old)).then(|| {
            let declared = self.new.columns.iter().filter(|column| column.is_declared());
            let names: Vec<_> = declared.map(|it| quote_identifier(&it.name).to_string()).collect();
            self.instant(format!("order the columns as {}", names.join(", ")))
        })
    }
}
