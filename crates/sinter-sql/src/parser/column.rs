//! Column definitions.

use sinter_types::{IntSize, Result};

use super::Parser;
use crate::ast::{
    ColumnDefinition, ColumnType, DefaultClause, GeneratedClause, IndexKind, Sign, TableElement,
};

/// A column, and the keys and checks that are written on it.
struct Draft {
    column: ColumnDefinition,
    primary: bool,
    unique: bool,
    checks: Vec<TableElement>,
}

impl Draft {
    fn make_serial(&mut self) {
        self.column.nullable = Some(false);
        self.column.auto_increment = true;
        self.unique = true;
    }
}

impl Parser<'_> {
    /// A column, with the constraints that are written on it.
    pub(super) fn column_definition(&mut self) -> Result<(ColumnDefinition, Vec<TableElement>)> {
        let name = self.name()?;
        let serial = self.eat("SERIAL");
        let column_type = if serial {
            ColumnType::Int { size: IntSize::Big, width: None, sign: Sign::Unsigned }
        } else {
            self.column_type(&name)?
        };
        let column = ColumnDefinition::new(name, column_type);
        let mut draft = Draft { column, primary: false, unique: false, checks: Vec::new() };
        if serial {
            draft.make_serial();
        }
        if self.eat("COLLATE") {
            self.column_collation(&mut draft.column.column_type)?;
        }
        draft.column.generated = self.generated_clause()?;
        while self.eat_value_attribute(&mut draft.column)? || self.eat_constraint(&mut draft)? {}
        // As in MySQL, a reference that is written on a column makes no foreign key.
        self.after("REFERENCES", Self::references)?;
        let primary = draft.primary.then(|| draft.column.key(IndexKind::Primary));
        let unique = draft.unique.then(|| draft.column.key(IndexKind::Unique));
        Ok((draft.column, primary.into_iter().chain(unique).chain(draft.checks).collect()))
    }

    fn generated_clause(&mut self) -> Result<Option<GeneratedClause>> {
        if !self.eat_phrase("GENERATED ALWAYS AS")? && !self.eat("AS") {
            return Ok(None);
        }
        let expression = self.in_parentheses(Self::expr)?;
        let stored = !self.eat("VIRTUAL") && self.eat("STORED");
        Ok(Some(GeneratedClause { expression, stored }))
    }

    fn eat_value_attribute(&mut self, column: &mut ColumnDefinition) -> Result<bool> {
        self.refuse(&["SRID"], "spatial types")?;
        if self.eat("NULL") {
            column.nullable = Some(true);
        } else if self.eat_phrase("NOT NULL")? {
            column.nullable = Some(false);
        } else if self.eat("DEFAULT") {
            column.default = Some(match self.eat_now()? {
                Some(precision) => DefaultClause::Now(precision),
                None => self.default_clause()?,
            });
        } else if self.eat_phrase("ON UPDATE")? {
            column.on_update_now = Some(self.eat_now()?.ok_or_else(|| self.unexpected())?);
        } else if self.eat("AUTO_INCREMENT") {
            (column.auto_increment, column.nullable) = (true, Some(false));
        } else if self.eat("COMMENT") {
            column.comment = self.string()?;
        } else if self.eat("COLLATE") {
            self.column_collation(&mut column.column_type)?;
        } else if let Some(visible) = self.eat_visibility() {
            column.invisible = !visible;
        } else if self.eat_any(&["COLUMN_FORMAT", "STORAGE"]) {
            self.expect_any(&["DEFAULT", "FIXED", "DYNAMIC", "DISK", "MEMORY"])?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn eat_constraint(&mut self, draft: &mut Draft) -> Result<bool> {
        if self.eat("KEY") || self.eat_phrase("PRIMARY KEY")? {
            draft.primary = true;
            draft.column.nullable.get_or_insert(false);
        } else if self.eat("UNIQUE") {
            self.eat("KEY");
            draft.unique = true;
        } else if self.eat_phrase("SERIAL DEFAULT VALUE")? {
            draft.make_serial();
        } else if self.at("CONSTRAINT") || self.at("CHECK") {
            let name = self.after("CONSTRAINT", Self::optional_name)?.flatten();
            self.expect("CHECK")?;
            let check = self.check(name, Some(draft.column.name.clone()))?;
            draft.checks.push(TableElement::Check(check));
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// A literal, NEXTVAL, or an expression in parentheses.
    pub(super) fn default_clause(&mut self) -> Result<DefaultClause> {
        if self.at("(") {
            self.in_parentheses(Self::expr).map(DefaultClause::Expression)
        } else if self.at_pair("NEXTVAL", "(") {
            self.call().map(DefaultClause::Expression)
        } else {
            self.signed_literal().map(DefaultClause::Literal)
        }
    }

    /// CURRENT_TIMESTAMP or a synonym. Returns its precision.
    fn eat_now(&mut self) -> Result<Option<u32>> {
        let found = self.eat_any(&["CURRENT_TIMESTAMP", "LOCALTIME", "LOCALTIMESTAMP"])
            || (self.at_pair("NOW", "(") && self.eat("NOW"));
        if !found {
            return Ok(None);
        }
        let precision = self.call_precision(true)?.unwrap_or(0);
        Ok(Some(u32::try_from(precision).unwrap_or(u32::MAX)))
    }

    /// What follows COLLATE on a column. It means nothing unless the type is a string.
    pub(super) fn column_collation(&mut self, column_type: &mut ColumnType) -> Result<()> {
        let collation = self.collation()?;
        if let ColumnType::String { encoding, .. } = column_type {
            encoding.collation = Some(collation);
        }
        Ok(())
    }
}
