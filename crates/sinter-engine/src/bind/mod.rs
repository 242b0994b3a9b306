//! Resolves a statement's names against the catalog, and settles its types.
//!
//! The binder keeps a stack of levels, one for each query that encloses the place it has reached.
//! A column of an enclosing level is handed down as an argument of each query in between.

mod change;
mod claims;
mod common_tables;
mod from;
mod full_group_by;
mod hints;
mod insert;
mod json_table;
mod level;
mod load;
mod merged_view;
mod permission;
mod property;
mod rollup;
mod scope;
mod select;
mod sets;
mod stand_ins;
mod subquery;
mod text_match;
mod upsert;
mod view;
mod window;

use std::mem;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashSet;
use sinter_catalog::{Catalog, Table, TableId, View};
use sinter_expr::Expr;
use sinter_sql::ast;
use sinter_types::limits::MAX_QUERIES_PER_STATEMENT;
use sinter_types::{DataType, Result};

pub use self::claims::NamedTable;
use self::common_tables::CommonTable;
use self::level::{Clause, Level};
pub use self::merged_view::is_mergeable;
pub use self::stand_ins::StandIns;
use crate::claim::Claim;
use crate::logical::{Select, Subquery};
use crate::stack::check_stack;
use crate::state::State;
use crate::{errors, system_database};

pub struct Binder<'a> {
    session: &'a State<'a>,
    catalog: &'a Catalog,
    parameter_types: &'a [DataType],
    pub stand_ins: StandIns<'a>,
    level: Level,
    enclosing: Vec<Level>,
    /// The innermost common table expression in scope, which leads to the others.
    common_tables: Option<Rc<CommonTable>>,
    /// The tables that the statement changes, which its subqueries may not read.
    targets: Vec<Arc<Table>>,
    /// A subquery in VALUES may read this table only under another name.
    inserts_values_into: Option<TableId>,
    /// The views whose queries enclose the place being bound, outermost first.
    views: Vec<Arc<View>>,
    /// The statement is LOCK TABLES.
    is_locking: bool,
    queries_bound: usize,
    /// A call that has been bound moves a sequence.
    moves_sequence: bool,
    /// The user variables that the statement assigns, as far as it has been bound.
    assigned_variables: HashSet<String>,
    pub findings: Findings,
}

/// What binding has learnt of the statement as a whole.
#[derive(Default)]
pub struct Findings {
    /// By id, each with whether it reads columns of an enclosing query.
    pub subqueries: Vec<(Subquery<Select>, bool)>,
    pub uses_tables: bool,
    pub claims: Vec<Claim>,
    pub tables: Vec<NamedTable>,
    pub views: Vec<Arc<View>>,
    /// Those that some MATCH searches.
    pub searched_tables: Vec<Arc<Table>>,
    /// Some SELECT has a locking clause.
    pub locks_rows: bool,

    /// The types or values of variables are built into the result.
    pub uses_variables: bool,
    /// So is the value of a [stand-in](StandIns).
    pub has_stand_in_built_in: bool,
    /// EXPLAIN would show more of a view than the account may see.
    pub has_secret_plan: bool,
}

impl<'a> Binder<'a> {
    pub fn new(
        session: &'a State<'a>,
        catalog: &'a Catalog,
        parameter_types: &'a [DataType],
    ) -> Self {
        Self {
            session,
            catalog,
            parameter_types,
            stand_ins: StandIns::default(),
            level: Level::default(),
            enclosing: Vec::new(),
            common_tables: None,
            targets: Vec::new(),
            inserts_values_into: None,
            views: Vec::new(),
            is_locking: false,
            queries_bound: 0,
            moves_sequence: false,
            assigned_variables: HashSet::default(),
            findings: Findings::default(),
        }
    }

    fn expression(&mut self, expr: &ast::Expr, clause: Clause) -> Result<Expr> {
        let enclosing = mem::replace(&mut self.level.block.clause, clause);
        let bound = sinter_expr::bind(expr, self);
        self.level.block.clause = enclosing;
        bound
    }

    /// Binds a query inside the current one. Returns it with its arguments.
    fn nested(
        &mut self,
        bind: impl FnOnce(&mut Self) -> Result<Select>,
    ) -> Result<(Select, Vec<Expr>)> {
        self.enclosing.push(mem::take(&mut self.level));
        let select = bind(self);
        let inner = mem::replace(&mut self.level, self.enclosing.pop().unwrap_or_default());
        Ok((select?, inner.arguments))
    }

    /// Common table expressions are bound anew wherever they are named, so a short text can ask
    /// for very many queries.
    fn count_query(&mut self) -> Result<()> {
        self.queries_bound += 1;
        if self.queries_bound > MAX_QUERIES_PER_STATEMENT {
            return Err(errors::too_many_queries(MAX_QUERIES_PER_STATEMENT));
        }
        self.session.process.interrupt.check()?;
        check_stack()
    }

    /// A view means the same tables to every session.
    fn temporary_table(&self, database: &str, name: &str) -> Option<&'a Arc<Table>> {
        self.session.temporary_table(self.catalog, database, name).filter(|_| self.views.is_empty())
    }

    fn table(&mut self, name: &ast::TableName) -> Result<Arc<Table>> {
        let database = self.session.database_of(name)?;
        self.findings.uses_tables = true;
        match self
            .temporary_table(database, &name.name)
            .or_else(|| self.catalog.table(database, &name.name))
        {
            Some(table) => Ok(Arc::clone(table)),
            None => Err(match system_database::named(database) {
                Some(system) => self.session.identity.rights(self.catalog).database_denied(system),
                None if self.catalog.database(database).is_none() => {
                    errors::unknown_database(database)
                }
                None => errors::unknown_table(database, &name.name),
            }),
        }
    }
}
