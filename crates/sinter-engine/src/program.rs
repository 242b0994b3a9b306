//! A statement that reads or changes rows, bound and planned. It can run any number of times.

use std::sync::Arc;

use sinter_catalog::{Catalog, Table};
use sinter_sql::ast::{self, Statement};
use sinter_store::Transaction;
use sinter_types::errors::internal;
use sinter_types::{Context, DataType, Outcome, Result, ResultColumn, Value};

use crate::bind::{Binder, Findings, NamedTable, StandIns};
use crate::claim::{Claim, Resource};
use crate::execute::Execution;
use crate::logical::{Select, Subquery};
use crate::plan::{Planner, Query};
use crate::rights::errors::plan_denied;
use crate::state::State;
use crate::write::{Change, Insert, NewRows};

/// `Q` is a query: logical at first, then planned.
#[expect(clippy::large_enum_variant, reason = "a statement has just one")]
pub enum Action<Q> {
    Query(Q),
    Insert(Insert<Q>),
    Change(Change<Q>),
}

#[derive(Clone, Copy, Default)]
pub struct Parameters<'a> {
    pub values: &'a [Value],
    pub types: &'a [DataType],
    /// The client wrote them as literals.
    pub are_stand_ins: bool,
}

pub struct Bound {
    action: Action<Select>,
    findings: Findings,
}

pub struct Program {
    pub action: Action<Query>,
    pub subqueries: Vec<Subquery<Query>>,
    pub searched_tables: Vec<Arc<Table>>,
    pub uses_tables: bool,
    pub claims: Vec<Claim>,
    pub tables: Vec<NamedTable>,
    /// A read-only transaction refuses it.
    pub needs_write_access: bool,
    /// It holds nothing of the variables that it was bound with, and lacked no index.
    pub is_reusable: bool,
    /// Other parameters, or more rows, might call for another plan.
    pub rests_on_estimates: bool,
    /// It reads a view whose tables the session may not know of.
    pub has_secret_plan: bool,
}

impl Bound {
    pub fn new(
        statement: &Statement,
        session: &State,
        catalog: &Catalog,
        parameters: Parameters,
    ) -> Result<Self> {
        let mut binder = Binder::new(session, catalog, parameters.types);
        if parameters.are_stand_ins {
            binder.stand_ins = StandIns::new(statement, parameters.values);
        }
        let action = match statement {
            Statement::Query(query) => {
                let mut select = binder.query(query)?;
                if matches!(&query.body, ast::QueryBody::Select(body) if body.no_cache) {
                    select.mark_property_types();
                }
                // DISTINCT compares the outputs, and a volatile one may double as a sort key.
                for output in select
                    .outputs
                    .iter_mut()
                    .filter(|output| !select.distinct && !output.is_volatile())
                {
                    output.write_out_choice();
                }
                let count = session.settings().select_limit;
                if select.limit.is_none() && count != u64::MAX {
                    select.limit =
                        Some(ast::Limit { count: ast::RowCount::Literal(count), offset: None });
                }
                Action::Query(select)
            }
            Statement::SelectInto { query, .. } => Action::Query(binder.query(query)?),
            Statement::Insert(insert) => Action::Insert(binder.insert(insert)?),
            Statement::LoadData(load) => Action::Insert(binder.load(load)?),
            Statement::Update(update) => Action::Change(binder.update(update)?),
            Statement::Delete(delete) => Action::Change(binder.delete(delete)?),
            _ => return Err(internal("this statement has no plan")),
        };
        Ok(Self { action, findings: binder.findings })
    }

    pub fn into_columns(self) -> Vec<ResultColumn> {
        match self.action {
            Action::Query(select) => select.columns,
            _ => Vec::new(),
        }
    }

    /// `parameters` guide the estimates. With `is_explained`, every read gets one.
    pub fn plan(
        self,
        session: &State,
        transaction: &dyn Transaction,
        parameters: &[Value],
        is_explained: bool,
        avoids_log_fed: bool,
    ) -> Result<Program> {
        // What an estimate evaluates is evaluated again when the statement runs, and warns then.
        let quiet = Context {
            warnings: Default::default(),
            time_zone: session.context.time_zone.clone(),
            ..session.context
        };
        let env = sinter_expr::Env { context: &quiet, parameters, ..session.env() };
        let mut planner = Planner::new(session.engine, transaction, env, is_explained);
        planner.avoids_log_fed = avoids_log_fed;
        planner.requires_index = session.settings().requires_index;
        planner.locks_all = !matches!(self.action, Action::Query(_));
        let Findings {
            subqueries,
            claims,
            tables,
            views: _,
            searched_tables,
            uses_tables,
            locks_rows,
            uses_variables,
            has_stand_in_built_in,
            has_secret_plan,
        } = self.findings;
        if is_explained && has_secret_plan {
            return Err(plan_denied());
        }
        planner.may_read_ahead = session.settings().batches_joins
            && matches!(self.action, Action::Query(_))
            && !locks_rows
            && !uses_variables;
        let action = match self.action {
            Action::Query(select) => Action::Query(planner.plan(select)?),
            Action::Insert(insert) => {
                Action::Insert(insert.map_query(|select| planner.plan(select))?)
            }
            Action::Change(change) => {
                Action::Change(change.map_query(|select| planner.plan(select))?)
            }
        };
        let subqueries = subqueries.into_iter().map(|(Subquery { query, kind }, is_correlated)| {
            Ok(Subquery { query: planner.nested(query, is_correlated)?, kind })
        });
        Ok(Program {
            subqueries: subqueries.collect::<Result<_>>()?,
            needs_write_access: claims.iter().any(|claim| claim.resource == Resource::Changes),
            action,
            searched_tables,
            uses_tables,
            claims,
            tables,
            is_reusable: !uses_variables && !has_stand_in_built_in && !planner.is_making_do(),
            rests_on_estimates: planner.used_estimates(),
            has_secret_plan,
        })
    }
}

impl Program {
    /// The query that gives the statement its rows.
    pub fn rows(&self) -> Option<&Query> {
        match &self.action {
            Action::Query(query)
            | Action::Insert(Insert { rows: NewRows::Selected(query), .. })
            | Action::Change(Change { rows: query, .. }) => Some(query),
            Action::Insert(_) => None,
        }
    }

    /// All that it runs, but for those nested in their operators.
    pub fn queries(&self) -> impl Iterator<Item = &Query> {
        self.rows().into_iter().chain(self.subqueries.iter().map(|subquery| &subquery.query))
    }

    pub fn query(&self) -> Result<&Query> {
        self.rows().ok_or_else(|| internal("the statement is no query"))
    }

    pub fn write(
        &self,
        execution: &Execution,
        transaction: &mut dyn Transaction,
    ) -> Result<Outcome> {
        match &self.action {
            Action::Insert(insert) => insert.run(execution, transaction),
            Action::Change(change) => change.run(execution, transaction),
            Action::Query(_) => Err(internal("the statement writes nothing")),
        }
    }
}
