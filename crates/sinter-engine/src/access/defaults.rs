//! A default that draws from a sequence takes INSERT on it, as NEXTVAL does. That is asked of whoever
//! defines the default. From then on, the right to write the table is enough.

use sinter_catalog::{Privileges, Subject};
use sinter_sql::ast::{
    AlterAction, AlterTable, CreateTable, Ddl, DefaultClause, TableElement, TableName, TableSource,
};
use sinter_types::Result;

use super::guard::Guard;
use crate::sequence::used_by;

impl Guard<'_> {
    pub(super) fn new_defaults(&self, change: &Ddl) -> Result<()> {
        match change {
            Ddl::CreateTable(CreateTable { source: TableSource::Like(model), .. }) => {
                self.copied_defaults(model)
            }
            Ddl::CreateTable(CreateTable {
                name,
                source: TableSource::Definition { elements, .. },
                ..
            }) => elements.iter().try_for_each(|element| match element {
                TableElement::Column(column) => self.default(&column.default, name),
                _ => Ok(()),
            }),
            Ddl::AlterTable(alteration) => self.altered_defaults(alteration),
            _ => Ok(()),
        }
    }

    fn altered_defaults(&self, AlterTable { table, actions, .. }: &AlterTable) -> Result<()> {
        let last_name = actions.iter().fold(table, |name, action| match action {
            AlterAction::Rename(new_name) => new_name,
            _ => name,
        });
        actions.iter().try_for_each(|action| match action {
            AlterAction::AddColumn { column, .. } | AlterAction::ChangeColumn { column, .. } => {
                self.default(&column.default, last_name)
            }
            AlterAction::SetColumnDefault { default, .. } => self.default(default, last_name),
            _ => Ok(()),
        })
    }

    fn copied_defaults(&self, model: &TableName) -> Result<()> {
        let (database, name) = (self.state.database_of(model)?, &model.name);
        let temporary = self.state.temporary_table(self.catalog, database, name);
        let model = temporary.or(self.catalog.table(database, name));
        let mut sequences = model.iter().flat_map(|it| &it.columns).flat_map(used_by);
        sequences.try_for_each(|(database, name)| self.draw_from(&database, &name))
    }

    fn default(&self, clause: &Option<DefaultClause>, table: &TableName) -> Result<()> {
        let Some(DefaultClause::Expression(default)) = clause else { return Ok(()) };
        let home = self.state.database_of(table)?;
        let mut sequences = default.sequences().into_iter();
        sequences
            .try_for_each(|it| self.draw_from(it.database.as_deref().unwrap_or(home), &it.name))
    }

    fn draw_from(&self, database: &str, sequence: &str) -> Result<()> {
        self.require(Privileges::INSERT, Subject::table(database, sequence))
    }
}
