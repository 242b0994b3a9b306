//! ALTER TABLE.

use sinter_types::Result;
use sinter_types::errors::unsupported;

use super::Parser;
use crate::ast::{
    AlterAction, AlterTable, ColumnPosition, Encoding, TableElement, TableName, TableOptions,
};
use crate::errors;

fn addition(element: TableElement) -> AlterAction {
    match element {
        TableElement::Column(column) => AlterAction::AddColumn { column, position: None },
        TableElement::Index(index) => AlterAction::AddIndex(index),
        TableElement::ForeignKey(key) => AlterAction::AddForeignKey(key),
        TableElement::Check(check) => AlterAction::AddCheck(check),
    }
}

impl Parser<'_> {
    /// What follows ALTER TABLE.
    pub(super) fn alter_table(&mut self) -> Result<AlterTable> {
        let mut alteration = AlterTable::new(self.table_name()?, Vec::new());
        if !self.at_statement_end() {
            self.list(|parser| parser.alter_clause(&mut alteration))?;
        }
        self.refuse_partition_clause()?;
        Ok(alteration)
    }

    fn refuse_partition_clause(&self) -> Result<()> {
        self.refuse_partitioning()?;
        if matches!(self.peek().spelling, "PARTITION" | "PARTITIONING") {
            return Err(unsupported("partitioning"));
        }
        Ok(())
    }

    fn alter_clause(&mut self, alteration: &mut AlterTable) -> Result<()> {
        self.refuse_partition_clause()?;
        self.refuse(&["DISCARD", "IMPORT"], "tablespaces")?;
        let validation =
            self.eat_pair("WITH", "VALIDATION") || self.eat_pair("WITHOUT", "VALIDATION");
        if validation || self.eat_algorithm_or_lock(alteration)? {
            return Ok(());
        }
        let actions = &mut alteration.actions;
        if self.eat("ADD") {
            self.add(actions)
        } else if let Some(renames) = self.eat_choice(&[("CHANGE", true), ("MODIFY", false)]) {
            self.eat("COLUMN");
            let old_name = renames.then(|| self.name()).transpose()?;
            let (column, constraints) = self.column_definition()?;
            let name = old_name.unwrap_or_else(|| column.name.clone());
            let position = self.column_position()?;
            actions.push(AlterAction::ChangeColumn { name, column, position });
            actions.extend(constraints.into_iter().map(addition));
            Ok(())
        } else {
            self.alter_action().map(|action| actions.push(action))
        }
    }

    /// What follows ADD.
    fn add(&mut self, actions: &mut Vec<AlterAction>) -> Result<()> {
        let only_columns = self.eat("COLUMN");
        let elements = if self.at("(") {
            self.table_elements()?
        } else if only_columns || self.at_column_definition() {
            let (column, constraints) = self.column_definition()?;
            actions.push(AlterAction::AddColumn { column, position: self.column_position()? });
            constraints
        } else {
            vec![self.constraint()?]
        };
        actions.extend(elements.into_iter().map(addition));
        Ok(())
    }

    fn column_position(&mut self) -> Result<Option<ColumnPosition>> {
        if self.eat("FIRST") {
            return Ok(Some(ColumnPosition::First));
        }
        Ok(self.after("AFTER", Self::name)?.map(ColumnPosition::After))
    }

    fn alter_action(&mut self) -> Result<AlterAction> {
        if self.eat("DROP") {
            self.drop_part()
        } else if self.eat("ALTER") {
            self.alter_part()
        } else if self.eat("RENAME") {
            self.rename_part()
        } else if let Some(enabled) = self.eat_choice(&[("ENABLE", true), ("DISABLE", false)]) {
            self.expect("KEYS").map(|()| AlterAction::SetKeysEnabled(enabled))
        } else if self.eat_phrase("CONVERT TO")? {
            if !self.eat_charset_keyword() {
                return Err(self.unexpected());
            }
            let charset = self.charset_or_default()?;
            let collation = self.after("COLLATE", Self::collation)?;
            Ok(AlterAction::Convert(Encoding { charset, collation }))
        } else if self.eat_phrase("ORDER BY")? {
            let columns = self.list(|parser| parser.name().inspect(|_| _ = parser.descending()))?;
            Ok(AlterAction::OrderBy(columns))
        } else if self.eat("FORCE") {
            Ok(AlterAction::Force)
        } else {
            let mut options = TableOptions::default();
            if !self.eat_table_option(&mut options)? {
                return Err(self.unexpected());
            }
            while self.eat_table_option(&mut options)? {}
            Ok(AlterAction::SetOptions(options))
        }
    }

    fn drop_part(&mut self) -> Result<AlterAction> {
        Ok(if self.eat_phrase("PRIMARY KEY")? {
            AlterAction::DropIndex("PRIMARY".to_owned())
        } else if self.eat_any(&["INDEX", "KEY"]) {
            AlterAction::DropIndex(self.name()?)
        } else if self.eat_phrase("FOREIGN KEY")? {
            AlterAction::DropForeignKey(self.name()?)
        } else if self.eat("CHECK") {
            AlterAction::DropCheck(self.name()?)
        } else if self.eat("CONSTRAINT") {
            AlterAction::DropConstraint(self.name()?)
        } else {
            self.eat("COLUMN");
            let column = self.name()?;
            self.skip_drop_behaviour();
            AlterAction::DropColumn(column)
        })
    }

    fn alter_part(&mut self) -> Result<AlterAction> {
        if self.eat("INDEX") {
            let index = self.name()?;
            let visible = self.eat_visibility().ok_or_else(|| self.unexpected())?;
            return Ok(AlterAction::SetIndexVisible { index, visible });
        }
        if self.eat_any(&["CHECK", "CONSTRAINT"]) {
            let name = self.name()?;
            let enforced = self.eat_enforcement().ok_or_else(|| self.unexpected())?;
            return Ok(AlterAction::SetCheckEnforced { name, enforced });
        }
        self.eat("COLUMN");
        let column = self.name()?;
        if self.eat_phrase("DROP DEFAULT")? {
            return Ok(AlterAction::SetColumnDefault { column, default: None });
        }
        self.expect("SET")?;
        if let Some(visible) = self.eat_visibility() {
            return Ok(AlterAction::SetColumnVisible { column, visible });
        }
        self.expect("DEFAULT")?;
        Ok(AlterAction::SetColumnDefault { column, default: Some(self.default_clause()?) })
    }

    fn rename_part(&mut self) -> Result<AlterAction> {
        if self.eat("COLUMN") {
            self.renaming(Self::name).map(|(from, to)| AlterAction::RenameColumn { from, to })
        } else if self.eat_any(&["INDEX", "KEY"]) {
            self.renaming(Self::name).map(|(from, to)| AlterAction::RenameIndex { from, to })
        } else {
            self.eat_any(&["TO", "AS", "="]);
            self.table_name().map(AlterAction::Rename)
        }
    }

    /// The end of CREATE INDEX or DROP INDEX.
    pub(super) fn index_alteration(
        &mut self,
        table: TableName,
        action: AlterAction,
    ) -> Result<AlterTable> {
        let mut alteration = AlterTable::new(table, vec![action]);
        while self.eat_algorithm_or_lock(&mut alteration)? {}
        Ok(alteration)
    }

    fn eat_algorithm_or_lock(&mut self, alteration: &mut AlterTable) -> Result<bool> {
        let Some(algorithm) = self.eat_choice(&[("ALGORITHM", true), ("LOCK", false)]) else {
            return Ok(false);
        };
        self.eat("=");
        let name = if self.eat("DEFAULT") { "DEFAULT".to_owned() } else { self.name()? };
        match (algorithm, name.to_ascii_uppercase().as_str()) {
            (true, "INSTANT") => alteration.must_be_instant = true,
            (true, "DEFAULT" | "INPLACE" | "COPY") => alteration.must_be_instant = false,
            (false, "DEFAULT" | "NONE" | "SHARED" | "EXCLUSIVE") => {}
            (true, _) => return Err(errors::unknown_algorithm(name)),
            (false, _) => return Err(errors::unknown_lock_type(name)),
        }
        Ok(true)
    }
}
