//! Queries that are not a plain SELECT: VALUES, set operations, and queries in parentheses.
//!
//! Each becomes the only source of a `SELECT *`, which takes its ORDER BY and LIMIT.

use sinter_expr::{Expr, ExprKind};
use sinter_sql::ast::{self, QueryBody, SetOperator};
use sinter_types::limits::MAX_SET_COMPARISONS;
use sinter_types::{Result, ResultColumn};

use super::Binder;
use super::level::{Clause, Shape};
use super::select::Tail;
use crate::errors;
use crate::logical::{Branch, Join, Select, SetTerm, SourceKind};

impl Binder<'_> {
    pub(super) fn values(&mut self, rows: &[Vec<ast::Expr>], tail: Tail) -> Result<Select> {
        let mut bound: Vec<Vec<Expr>> = Vec::with_capacity(rows.len());
        for (number, row) in (1..).zip(rows) {
            if row.is_empty() || row.len() != rows[0].len() {
                return Err(errors::value_count_mismatch(number));
            }
            bound.push(
                row.iter()
                    .map(|value| self.expression(value, Clause::Values))
                    .collect::<Result<_>>()?,
            );
        }
        let united = united(bound.iter().map(Vec::as_slice))?;
        let columns = described((0..united.len()).map(|place| format!("column_{place}")), &united);
        let rows = bound.into_iter().map(|row| converted(row, &united)).collect();
        self.select_all(columns, SourceKind::Values(rows), tail)
    }

    pub(super) fn parenthesized(&mut self, query: &ast::Query, tail: Tail) -> Result<Select> {
        let inner = self.query_with_locks(query, &[&query.locks, tail.locks].concat())?;
        if tail.order_by.is_empty() && tail.limit.is_none() {
            return Ok(inner);
        }
        self.combine(inner, Vec::new(), tail)
    }

    pub(super) fn set_operation(
        &mut self,
        first: &QueryBody,
        rest: &[ast::SetTerm],
        tail: Tail,
    ) -> Result<Select> {
        if rest.iter().filter(|term| term.operator != SetOperator::Union).count()
            > MAX_SET_COMPARISONS
        {
            return Err(errors::too_many_queries(MAX_SET_COMPARISONS));
        }
        let first = self.body(first, Tail::default())?;
        let mut others = Vec::with_capacity(rest.len());
        for (number, term) in (1..).zip(rest) {
            // A locking clause at the end is the last SELECT's.
            let locks = if number == rest.len() { tail.locks } else { &[] };
            others.push((term, self.body(&term.body, Tail { locks, ..Tail::default() })?));
        }
        self.combine(first, others, tail)
    }

    fn combine(
        &mut self,
        mut first: Select,
        rest: Vec<(&ast::SetTerm, Select)>,
        tail: Tail,
    ) -> Result<Select> {
        let queries = || [&first].into_iter().chain(rest.iter().map(|(_, query)| query));
        if queries().any(|query| query.outputs.len() != first.outputs.len()) {
            return Err(errors::different_column_counts());
        }
        let names = first.columns.iter().map(|column| column.name.clone());
        let united = united(queries().map(|query| query.outputs.as_slice()))?;
        let mut columns = described(names, &united);
        for (place, column) in columns.iter_mut().enumerate() {
            column.nullable = queries().any(|query| query.columns[place].nullable);
        }
        let counts_all_rows = std::mem::take(&mut first.counts_all_rows);
        let branch = |mut query: Select| {
            if query.limit.is_none() {
                query.order.clear();
            }
            let row = query.outputs.iter().enumerate();
            let row = row.map(|(slot, output)| output.stand_in(ExprKind::Column(slot)));
            Branch { conversions: converted(row.collect(), &united), query }
        };
        let first = Box::new(branch(first));
        let term = |(term, query): (&ast::SetTerm, _)| SetTerm {
            operator: term.operator,
            all: term.all,
            branch: branch(query),
        };
        let rest = rest.into_iter().map(term).collect();
        let select = self.select_all(columns, SourceKind::Set { first, rest }, tail)?;
        Ok(Select { counts_all_rows, ..select })
    }

    /// `SELECT *` from a source that has no name, in a new block.
    pub(super) fn select_all(
        &mut self,
        columns: Vec<ResultColumn>,
        kind: SourceKind,
        tail: Tail,
    ) -> Result<Select> {
        self.level.block = Default::default();
        let (from, names) = self.add_source("", None, Shape::Columns(columns), kind)?;
        self.level.block.visible = names;
        self.select_list(&[ast::SelectItem::Wildcard(None)], &Join::default())?;
        self.finish(Select { from, ..Select::default() }, tail)
    }
}

/// For each place in the `rows`, the column that holds the values of all of them.
fn united<'a>(rows: impl Iterator<Item = &'a [Expr]> + Clone) -> Result<Vec<Expr>> {
    let column = |place| {
        let operands: Vec<&Expr> = rows.clone().map(|row: &[Expr]| &row[place]).collect();
        Expr::united(place, &operands)
    };
    (0..rows.clone().next().map_or(0, <[Expr]>::len)).map(column).collect()
}

fn described(names: impl Iterator<Item = String>, united: &[Expr]) -> Vec<ResultColumn> {
    let column = |(name, Expr { data_type, nullable, .. }): (_, &Expr)| ResultColumn {
        name,
        data_type: data_type.clone(),
        nullable: *nullable,
        origin: None,
    };
    names.zip(united).map(column).collect()
}

fn converted(row: Vec<Expr>, united: &[Expr]) -> Vec<Expr> {
    let convert = |(value, column): (Expr, &Expr)| {
        let value = value.converted_to(&column.data_type);
        match value.kind {
            // It needs no conversion, but the column's collation and scale say what is a duplicate.
            ExprKind::Column(_) => column.stand_in(value.kind),
            _ => Expr { coercibility: column.coercibility, ..value },
        }
    };
    row.into_iter().zip(united).map(convert).collect()
}
