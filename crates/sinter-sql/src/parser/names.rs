//! Names: of tables, columns, variables, character sets and collations.

use sinter_types::errors::unsupported;
use sinter_types::{Charset, Collation, Result, limits};

use super::Parser;
use crate::ast::{ColumnName, SystemVariable, TableName, VariableScope};
use crate::lexer::{Kind, Token};
use crate::{charset_named, collation_named, errors};

/// MySQL's rule for the names of databases and tables.
fn check_name(name: &str, wrong: impl Fn(&str) -> sinter_types::Error) -> Result<()> {
    if name.is_empty() || name.ends_with(' ') || name.contains('\0') {
        return Err(wrong(name));
    }
    if name.len() > limits::MAX_NAME_CHARS && name.chars().count() > limits::MAX_NAME_CHARS {
        return Err(errors::name_too_long(name));
    }
    Ok(())
}

fn check_database_name(name: &str) -> Result<()> {
    check_name(name, |name| errors::wrong_database_name(name))
}

impl Parser<'_> {
    pub(super) fn at_name(&self) -> bool {
        matches!(self.token.kind, Kind::Word | Kind::QuotedName)
    }

    pub(super) fn name(&mut self) -> Result<String> {
        let token = self.token;
        let name = match token.kind {
            Kind::Word => self.decode(self.source(token))?,
            Kind::QuotedName => self.decode(&self.lexer.unquote(token))?,
            _ => return Err(self.unexpected()),
        };
        self.advance();
        Ok(name)
    }

    pub(super) fn optional_name(&mut self) -> Result<Option<String>> {
        self.at_name().then(|| self.name()).transpose()
    }

    pub(super) fn name_or_string(&mut self) -> Result<String> {
        if self.token.kind == Kind::String { self.string() } else { self.name() }
    }

    /// `(a, b)`
    pub(super) fn names(&mut self) -> Result<Vec<String>> {
        self.parenthesized_list(Self::name)
    }

    pub(super) fn optional_names(&mut self) -> Result<Vec<String>> {
        if self.at("(") { self.names() } else { Ok(Vec::new()) }
    }

    /// `[AS] name`, if present.
    pub(super) fn table_alias(&mut self) -> Result<Option<String>> {
        if self.eat("AS") { self.name().map(Some) } else { self.optional_name() }
    }

    pub(super) fn database_name(&mut self) -> Result<String> {
        let name = self.name()?;
        check_database_name(&name)?;
        Ok(name)
    }

    pub(super) fn table_name(&mut self) -> Result<TableName> {
        let mut table = TableName { database: None, name: self.name()? };
        if self.at(".") && self.peek().spelling != "*" {
            self.advance();
            table = TableName { database: Some(table.name), name: self.name()? };
        }
        check_name(&table.name, |name| errors::wrong_table_name(name))?;
        table.database.as_deref().map(check_database_name).transpose()?;
        Ok(table)
    }

    /// A table's name, with an optional `.*` that adds nothing.
    pub(super) fn starred_table_name(&mut self) -> Result<TableName> {
        let table = self.table_name()?;
        self.eat_phrase(". *")?;
        Ok(table)
    }

    pub(super) fn column_name(&mut self) -> Result<ColumnName> {
        let mut column = ColumnName { database: None, table: None, name: self.name()? };
        while column.database.is_none() && self.eat(".") {
            let name = self.name()?;
            column = ColumnName { database: column.table, table: Some(column.name), name };
        }
        Ok(column)
    }

    /// `@name` or `@'name'`: a user variable, or an account's host.
    pub(super) fn at_sign_name(&mut self) -> Result<String> {
        if self.token.kind != Kind::AtName {
            return Err(self.unexpected());
        }
        let sign = self.advance();
        let name = self.source(Token { start: sign.start + 1, ..sign });
        let quoted = matches!(self.token.kind, Kind::String | Kind::QuotedName);
        if name.is_empty() && quoted && self.token.start == sign.end {
            return self.name_or_string();
        }
        self.decode(name)
    }

    /// What follows `@@`.
    pub(super) fn system_variable(&mut self) -> Result<SystemVariable> {
        let first = self.variable_word()?;
        if !self.eat(".") {
            return Ok(SystemVariable { scope: None, name: first });
        }
        let name = self.variable_word()?;
        let scope = match first.to_ascii_uppercase().as_str() {
            "GLOBAL" => VariableScope::Global,
            "SESSION" | "LOCAL" => VariableScope::Session,
            "PERSIST" | "PERSIST_ONLY" => return Err(unsupported("SET PERSIST")),
            _ => return Ok(SystemVariable { scope: None, name: format!("{first}.{name}") }),
        };
        Ok(SystemVariable { scope: Some(scope), name })
    }

    fn variable_word(&mut self) -> Result<String> {
        if self.token.kind == Kind::Reserved {
            self.token.kind = Kind::Word;
        }
        self.name()
    }

    pub(super) fn eat_scope(&mut self) -> Option<VariableScope> {
        use VariableScope::{Global, Session};
        self.eat_choice(&[("GLOBAL", Global), ("SESSION", Session), ("LOCAL", Session)])
    }

    /// `CHARACTER SET`, or a synonym.
    pub(super) fn eat_charset_keyword(&mut self) -> bool {
        self.eat("CHARSET") || self.eat_pair("CHARACTER", "SET") || self.eat_pair("CHAR", "SET")
    }

    pub(super) fn charset(&mut self) -> Result<Charset> {
        if self.eat("BINARY") {
            return Ok(Charset::Binary);
        }
        charset_named(&self.name_or_string()?)
    }

    pub(super) fn charset_or_default(&mut self) -> Result<Option<Charset>> {
        if self.eat("DEFAULT") { Ok(None) } else { self.charset().map(Some) }
    }

    pub(super) fn collation(&mut self) -> Result<Collation> {
        if self.eat("BINARY") {
            return Ok(Collation::Binary);
        }
        collation_named(&self.name_or_string()?)
    }
}
