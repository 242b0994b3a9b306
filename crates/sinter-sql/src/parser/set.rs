//! SET, in all its forms.

use sinter_types::Result;

use super::Parser;
use crate::ast::{Expr, IsolationLevel, SetItem, Statement, SystemVariable, VariableScope};
use crate::errors;
use crate::lexer::Kind;

impl Parser<'_> {
    /// What follows SET.
    pub(super) fn set(&mut self) -> Result<Statement> {
        self.refuse(&["ROLE", "DEFAULT"], "roles")?;
        self.refuse(&["RESOURCE"], "resource groups")?;
        if self.eat("PASSWORD") {
            return self.set_password();
        }
        let first_scope = self.eat_scope();
        if self.eat("TRANSACTION") {
            return self.set_transaction(first_scope);
        }
        let mut scope = first_scope.unwrap_or(VariableScope::Session);
        let items = self.list(|parser| {
            scope = parser.eat_scope().unwrap_or(scope);
            parser.set_item(scope)
        })?;
        Ok(Statement::Set(items))
    }

    fn set_item(&mut self, scope: VariableScope) -> Result<SetItem> {
        self.refuse(&["PERSIST", "PERSIST_ONLY"], "SET PERSIST")?;
        if self.token.kind == Kind::AtName {
            let name = self.at_sign_name()?;
            self.expect_equals()?;
            return Ok(SetItem::UserVariable { name, value: self.expr()? });
        }
        if self.eat("NAMES") {
            return self.set_names();
        }
        if self.eat_charset_keyword() {
            return self.charset_or_default().map(SetItem::CharacterSet);
        }
        let variable = if self.eat("@@") {
            self.system_variable()?
        } else {
            SystemVariable { scope: Some(scope), name: self.name()? }
        };
        self.expect_equals()?;
        Ok(SetItem::SystemVariable { variable, value: self.setting()? })
    }

    fn setting(&mut self) -> Result<Expr> {
        if matches!(self.token.spelling, "ON" | "ALL" | "BINARY" | "ROW" | "SYSTEM") {
            let next = self.peek();
            if next.kind == Kind::End || matches!(next.spelling, "," | ";") {
                return Ok(Expr::text(self.advance().spelling));
            }
        }
        Ok(match self.expr_or_default()? {
            Expr::Column(word) if word.table.is_none() => Expr::text(word.name),
            value => value,
        })
    }

    fn set_names(&mut self) -> Result<SetItem> {
        let Some(charset) = self.charset_or_default()? else {
            return Ok(SetItem::Names { charset: None, collation: None });
        };
        match self.after("COLLATE", Self::collation)? {
            Some(collation) if collation.charset() != charset => {
                Err(errors::collation_mismatch(collation, charset))
            }
            collation => Ok(SetItem::Names { charset: Some(charset), collation }),
        }
    }

    fn set_transaction(&mut self, scope: Option<VariableScope>) -> Result<Statement> {
        let (mut isolation, mut read_only) = (None, None);
        self.list(|parser| {
            if isolation.is_none() && parser.eat_phrase("ISOLATION LEVEL")? {
                isolation = Some(parser.isolation_level()?);
            } else if read_only.is_none() {
                read_only = Some(parser.access_mode()?);
            } else {
                return Err(parser.unexpected());
            }
            Ok(())
        })?;
        Ok(Statement::SetTransaction { scope, isolation, read_only })
    }

    fn isolation_level(&mut self) -> Result<IsolationLevel> {
        use IsolationLevel::*;
        if self.eat("READ") {
            self.choice(&[("COMMITTED", ReadCommitted), ("UNCOMMITTED", ReadUncommitted)])
        } else if self.eat_phrase("REPEATABLE READ")? {
            Ok(RepeatableRead)
        } else {
            self.expect("SERIALIZABLE").map(|()| Serializable)
        }
    }
}
