//! Asks [`Rights`] about each table that a statement names.
//!
//! A table that is read needs SELECT. One that is written needs the statement's own privilege, and
//! SELECT only if a column of it is read too. UPDATE and DELETE name their tables before they say
//! which they write, so those need some privilege at first and the right one once all is bound.

use std::sync::{Arc, LazyLock};

use sinter_catalog::{Account, Privileges};
use sinter_expr::{Coercibility, Expr};
use sinter_sql::ast;
use sinter_types::limits::{MAX_HOST_CHARS, MAX_USER_CHARS};
use sinter_types::{Collation, DataType, Result};

use super::Binder;
use crate::claim::Claim;
use crate::logical::Join;
use crate::rights::Rights;
use crate::sequence::Source;
use crate::write::Target;

/// The tables of an UPDATE or a DELETE.
pub struct Undecided {
    /// What a table needs if it turns out to be written.
    to_write: Privileges,
    is_join: bool,
    /// Each with its first slot.
    tables: Vec<(usize, ast::TableName)>,
}

impl<'a> Binder<'a> {
    /// Whose rights count at the place being bound.
    pub(super) fn rights(&self) -> Rights<'a> {
        static NOBODY: LazyLock<Account> = LazyLock::new(Account::default);
        match self.views.iter().rfind(|view| !view.invoker_rights) {
            Some(view) => {
                Rights::of(self.catalog.account(&view.definer).map_or(&NOBODY, Arc::as_ref))
            }
            None => self.session.identity.rights(self.catalog),
        }
    }

    /// A session may do anything with its temporary tables.
    fn is_own(&self, name: &ast::TableName) -> bool {
        self.views.is_empty() && self.session.is_temporary(self.catalog, name)
    }

    fn require(&self, wanted: Privileges, name: &ast::TableName) -> Result<()> {
        if self.is_own(name) {
            return Ok(());
        }
        self.rights().require_on_table(wanted, self.session.database_of(name)?, &name.name)
    }

    /// For a name in FROM, before it is looked up.
    pub(super) fn permit_source(&mut self, name: &ast::TableName) -> Result<()> {
        self.permit_behind_view(name)?;
        let Some(undecided) = &mut self.level.undecided else {
            return self.require(Privileges::SELECT, name);
        };
        undecided.tables.push((self.level.block.width, name.clone()));
        let Undecided { to_write, is_join, .. } = *undecided;
        if !is_join || self.is_own(name) {
            return self.require(to_write, name);
        }
        let (choices, database) = (Privileges::SELECT | to_write, self.session.database_of(name)?);
        self.rights().require_some_on_table(choices, "SELECT", database, &name.name)
    }

    /// The right to use a view is no right to see how it is made, or to lock its tables.
    fn permit_behind_view(&mut self, name: &ast::TableName) -> Result<()> {
        let Some(view) = self.views.last() else { return Ok(()) };
        let (own, database) =
            (self.session.identity.rights(self.catalog), self.session.database_of(name)?);
        self.findings.has_secret_plan |=
            !own.on_table(&view.database, &view.name).contains(Privileges::SHOW_VIEW)
                || !own.on_table(database, &name.name).contains(Privileges::SELECT);
        match self.is_locking {
            true => self.rights().require_on_database(Privileges::LOCK_TABLES, database),
            false => Ok(()),
        }
    }

    /// `CURRENT_USER()` inside a view, which may be its definer.
    pub(super) fn user_in_view(&self) -> Expr {
        let name = &self.rights().account.name;
        let data_type = DataType::varchar(
            (MAX_USER_CHARS + 1 + MAX_HOST_CHARS) as u32,
            Collation::Utf8mb3GeneralCi,
        );
        let user = Expr::literal(format!("{}@{}", name.user, name.host).into(), data_type);
        Expr { coercibility: Coercibility::SystemConstant, ..user }
    }

    /// Binds the tables of an UPDATE or a DELETE. [`permit_change`](Self::permit_change) must follow.
    pub(super) fn tables_to_change(
        &mut self,
        tables: &[ast::TableRef],
        to_write: Privileges,
    ) -> Result<Join> {
        let is_join = !matches!(tables, [ast::TableRef::Table(_)]);
        self.level.undecided = Some(Undecided { to_write, is_join, tables: Vec::new() });
        self.level.merges_views = true;
        self.from(tables)
    }

    /// For when every expression of the statement is bound.
    pub(super) fn permit_change(&mut self, targets: &[Target]) -> Result<()> {
        let Some(Undecided { to_write, tables, .. }) = self.level.undecided.take() else {
            return Ok(());
        };
        // A view's name stands for all of its tables.
        let named = |slot| self.level.block.named_relation(slot).map(|(it, _)| it.first_slot);
        for (first_slot, name) in &tables {
            if targets.iter().any(|target| named(target.first_slot) == named(*first_slot)) {
                self.require(to_write, name)?;
                self.permit_columns_read(*first_slot, name)?;
            } else {
                self.require(Privileges::SELECT, name)?;
            }
        }
        Ok(())
    }

    /// Before the table is looked up. [`permit_columns_read`](Self::permit_columns_read) must follow.
    pub(super) fn permit_insert(&self, insert: &ast::Insert) -> Result<Privileges> {
        let mut wanted = Privileges::INSERT;
        wanted.set(Privileges::DELETE, insert.replace);
        wanted.set(Privileges::UPDATE, !insert.on_duplicate.is_empty());
        if self.session.filled_table.is_none() {
            self.require(wanted, &insert.table)?;
        }
        Ok(wanted)
    }

    pub(super) fn permit_columns_read(
        &self,
        first_slot: usize,
        name: &ast::TableName,
    ) -> Result<()> {
        let Some((relation, _)) = self.level.block.named_relation(first_slot) else {
            return Ok(());
        };
        let Some(position) = relation.column_read.get().filter(|_| !self.is_own(name)) else {
            return Ok(());
        };
        let column = relation.shape.name(position);
        self.rights().require_column(self.session.database_of(name)?, &name.name, column)
    }

    /// Moving a sequence is a write, but holds no lock on the sequence.
    pub(super) fn permit_sequence(&mut self, call: &ast::SequenceCall) -> Result<()> {
        let (database, name) = (self.session.database_of(&call.sequence)?, &call.sequence.name);
        let moves = call.function != ast::SequenceFunction::Last;
        let wanted = if moves { Privileges::INSERT } else { Privileges::SELECT };
        self.rights().require_on_table(wanted, database, name)?;
        self.moves_sequence |= moves;
        self.findings.claims.extend(moves.then_some(Claim::CHANGES));
        self.permit_behind_view(&call.sequence)?;
        Source::find(self.catalog, database, name).map(drop)
    }

    /// FOR UPDATE holds writers up, so it is for those who could do that anyway.
    pub(super) fn permit_exclusive_lock(&self, database: &str, table: &str) -> Result<()> {
        let choices = Privileges::UPDATE | Privileges::DELETE | Privileges::LOCK_TABLES;
        self.rights().require_some_on_table(choices, "SELECT with locking clause", database, table)
    }
}
