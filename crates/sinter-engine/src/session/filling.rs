//! Statements that fill a table in bulk: LOAD DATA and CREATE TABLE .. SELECT.

use sinter_sql::ast::{self, Duplicates, InsertSource, Statement};
use sinter_store::errors::definition_changed;
use sinter_types::errors::internal;
use sinter_types::{Outcome, Result};

use super::request::Request;
use super::{Reply, Session};
use crate::bind::Binder;
use crate::ddl;
use crate::program::Action;
use crate::write::{Insert, NewRows};

impl Session<'_> {
    /// As in MySQL, LOCAL implies IGNORE unless the statement says REPLACE.
    pub(super) fn load(
        &mut self,
        load: &ast::LoadData,
        request: &Request,
        reply: &mut Reply,
    ) -> Result<Outcome> {
        let context = &mut self.state.context;
        context.strict = context.sql_mode.is_strict() && load.duplicates == Duplicates::Replace;
        let (max_bytes, timeout) = (self.max_allowed_packet(), self.wait_timeout());
        let mut has_asked = false;
        self.run_program(request, &mut |program, execution, transaction| {
            let Action::Insert(insert @ Insert { rows: NewRows::Loaded(rows), .. }) =
                &program.action
            else {
                return Err(internal("the statement loads nothing"));
            };
            // A client sends its file once, so the statement cannot start again.
            if std::mem::replace(&mut has_asked, true) {
                return Err(definition_changed());
            }
            let mut file = reply.sink.request_file(&load.file, max_bytes, timeout)?;
            let mut next_part = |buffer: &mut Vec<u8>| {
                execution.session.process.interrupt.check()?;
                file.next_part().map(|part| buffer.extend_from_slice(part))
            };
            insert.load(rows, &mut next_part, execution, transaction)
        })
    }

    /// The table has no name until it is full, so nobody meets it early, and a failure or a crash
    /// leaves nothing.
    pub(super) fn create_filled(
        &mut self,
        creation: &ast::CreateTable,
        (duplicates, query): &(Duplicates, Box<ast::Query>),
        request: &Request,
    ) -> Result<Outcome> {
        let catalog = self.state.engine.store.catalog();
        let selected =
            Binder::new(&self.state, &catalog, request.parameters.types).query(query)?.columns;
        self.state.context.warnings.clear();
        let Some(table) = ddl::create_unnamed(creation, &selected, request.sql, &self.state)?
        else {
            return Ok(Outcome::default());
        };
        let column = |it: sinter_types::ResultColumn| ast::ColumnName {
            database: None,
            table: None,
            name: it.name,
        };
        let insert = Statement::Insert(Box::new(ast::Insert {
            replace: *duplicates == Duplicates::Replace,
            ignore: *duplicates == Duplicates::Ignore,
            table: creation.name.clone(),
            columns: selected.into_iter().map(column).collect(),
            source: InsertSource::Query(query.clone()),
            row_alias: None,
            on_duplicate: Vec::new(),
        }));
        self.state.filled_table = Some(table);
        let outcome = self.write(&request.standing_for(&insert));
        self.state.filled_table = None;
        if !creation.temporary {
            self.transaction.commit()?;
        }
        let outcome = outcome?;
        ddl::name_table(table, creation, request.sql, &self.state).map(|()| outcome)
    }
}
