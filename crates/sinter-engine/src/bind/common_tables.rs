//! WITH. A common table expression is bound as a derived table wherever it is named.

use std::cell::{Cell, RefCell};
use std::mem;
use std::rc::Rc;

use sinter_sql::ast::{self, QueryBody, SetOperator};
use sinter_types::errors::unsupported;
use sinter_types::{Result, ResultColumn};

use super::Binder;
use super::from::{Joined, renamed};
use super::level::Shape;
use super::select::Tail;
use crate::errors;
use crate::logical::{Member, Recursion, Select, Source, SourceKind};

pub struct CommonTable {
    definition: ast::CommonTable,
    may_recur: bool,
    /// How many levels enclose the WITH clause's query.
    depth: usize,
    /// Those defined before it.
    earlier: Option<Rc<CommonTable>>,
    progress: RefCell<Progress>,
    was_expanded: Cell<bool>,
}

/// What the name means inside its own definition.
#[derive(Clone, Default)]
enum Progress {
    #[default]
    Outside,
    InAnchor,
    InStep {
        id: usize,
        depth: usize,
        columns: Vec<ResultColumn>,
    },
}

impl Binder<'_> {
    pub(super) fn with_common_tables<T>(
        &mut self,
        with: Option<&ast::With>,
        bind: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let Some(with) = with else { return bind(self) };
        let outside = self.common_tables.clone();
        let mut names = foldhash::HashSet::default();
        for definition in &with.tables {
            self.count_query()?;
            if !names.insert(&definition.name) {
                return Err(errors::duplicate_alias(&definition.name));
            }
            self.common_tables = Some(Rc::new(CommonTable {
                definition: definition.clone(),
                may_recur: with.recursive,
                depth: self.enclosing.len(),
                earlier: self.common_tables.take(),
                progress: RefCell::default(),
                was_expanded: Cell::default(),
            }));
        }
        let bound = bind(self);
        self.common_tables = outside;
        bound
    }

    pub(super) fn common_table(
        &mut self,
        name: &ast::TableName,
        alias: &str,
    ) -> Result<Option<Joined>> {
        let mut in_scope =
            std::iter::successors(self.common_tables.as_ref(), |table| table.earlier.as_ref());
        let found =
            in_scope.find(|table| name.database.is_none() && table.definition.name == name.name);
        let Some(table) = found.cloned() else { return Ok(None) };
        let progress = table.progress.borrow().clone();
        let joined = match progress {
            Progress::Outside => self.expand(&table, alias),
            Progress::InAnchor => Err(errors::recursion_without_anchor(&name.name)),
            Progress::InStep { id, depth, columns } if depth == self.enclosing.len() => {
                self.add_source(alias, None, Shape::Columns(columns), SourceKind::PreviousRound(id))
            }
            Progress::InStep { .. } => Err(errors::misplaced_recursion(&name.name)),
        };
        joined.map(Some)
    }

    /// Binds the definition among the names of the place where it stands.
    fn expand(&mut self, table: &Rc<CommonTable>, alias: &str) -> Result<Joined> {
        let definition = &table.definition;
        let between = self.enclosing.iter_mut().skip(table.depth);
        let hidden: Vec<_> = between.map(|level| mem::take(&mut level.block.visible)).collect();
        let scope = if table.may_recur { Some(Rc::clone(table)) } else { table.earlier.clone() };
        let outside = mem::replace(&mut self.common_tables, scope);
        let joined = self.derived_table(alias, &definition.columns, false, |binder| {
            table.progress.replace(Progress::InAnchor);
            let mut select = binder.definition(table)?;
            table.progress.take();
            // Each mention runs the query anew, where MySQL would give them all the same rows.
            if table.was_expanded.replace(true) && select.is_volatile() {
                return Err(unsupported(
                    "naming twice a common table expression that uses RAND, UUID or the like",
                ));
            }
            Ok(select)
        })?;
        self.common_tables = outside;
        let between = self.enclosing.iter_mut().skip(table.depth);
        between.zip(hidden).for_each(|(level, visible)| level.block.visible = visible);
        Ok(joined)
    }

    fn definition(&mut self, table: &CommonTable) -> Result<Select> {
        let ast::CommonTable { name, query, .. } = &table.definition;
        let recurs = |body: &QueryBody| table.may_recur && reads(body, name);
        match &query.body {
            QueryBody::SetOperation { first, rest }
                if rest.iter().any(|term| recurs(&term.body)) =>
            {
                let (anchors, steps) =
                    rest.split_at(rest.iter().take_while(|term| !recurs(&term.body)).count());
                self.with_common_tables(query.with.as_ref(), |binder| {
                    binder.recursion(table, first, anchors, steps)
                })
            }
            body @ QueryBody::Select(_) if recurs(body) => {
                Err(errors::recursion_without_union(name))
            }
            _ => self.query(query),
        }
    }

    fn recursion(
        &mut self,
        table: &CommonTable,
        first: &QueryBody,
        anchors: &[ast::SetTerm],
        terms: &[ast::SetTerm],
    ) -> Result<Select> {
        let ast::CommonTable { name, query, columns: names } = &table.definition;
        if !query.order_by.is_empty() {
            return Err(unsupported("ORDER BY over UNION in recursive Common Table Expression"));
        }
        let anchor = self.set_operation(first, anchors, Tail::default())?;
        let mut columns = renamed(&anchor.columns, names)?;
        columns.iter_mut().for_each(|column| column.nullable = true);
        let (id, depth) = (self.queries_bound, self.enclosing.len());
        table.progress.replace(Progress::InStep { id, depth, columns: columns.clone() });
        let mut steps = Vec::new();
        for term in terms {
            if term.operator != SetOperator::Union {
                return Err(errors::recursion_without_union(name));
            }
            let step = self.body(&term.body, Tail::default())?;
            check_step(&step, columns.len(), name)?;
            steps.push(step);
        }
        let distinct = terms.iter().any(|term| !term.all);
        let anchor = Select { columns: columns.clone(), ..anchor };
        let recursion = SourceKind::Recursive(Box::new(Recursion { id, anchor, steps, distinct }));
        self.select_all(columns, recursion, Tail { limit: query.limit, ..Tail::default() })
    }
}

fn check_step(step: &Select, width: usize, name: &str) -> Result<()> {
    let is_recursive = |source: &Source| matches!(source.kind, SourceKind::PreviousRound(_));
    let is_inner =
        |member: &Member| matches!(member, Member::Source(source) if is_recursive(source));
    match step.from.sources().into_iter().filter(|source| is_recursive(source)).count() {
        _ if step.outputs.len() != width => Err(errors::different_column_counts()),
        _ if step.grouping.is_some() || !step.windows.is_empty() => {
            Err(errors::aggregate_in_recursion(name))
        }
        _ if step.distinct || step.limit.is_some() || !step.order.is_empty() => Err(unsupported(
            "ORDER BY / LIMIT / SELECT DISTINCT in recursive query block of Common Table Expression",
        )),
        0 => Err(errors::recursion_without_anchor(name)),
        1 if step.from.members.iter().any(is_inner) => Ok(()),
        1 => Err(errors::recursion_in_outer_join(name)),
        _ => Err(errors::misplaced_recursion(name)),
    }
}

/// Whether the FROM clause of `body` names this table.
fn reads(body: &QueryBody, name: &str) -> bool {
    fn names(reference: &ast::TableRef, name: &str) -> bool {
        match reference {
            ast::TableRef::Table(table) => table.name.database.is_none() && table.name.name == name,
            ast::TableRef::Join(join) => names(&join.left, name) || names(&join.right, name),
            ast::TableRef::Derived(derived) => reads(&derived.query.body, name),
            ast::TableRef::JsonTable(_) => false,
        }
    }
    match body {
        QueryBody::Select(select) => select.from.iter().any(|reference| names(reference, name)),
        QueryBody::Nested(query) => reads(&query.body, name),
        QueryBody::Values(_) | QueryBody::SetOperation { .. } => false,
    }
}
