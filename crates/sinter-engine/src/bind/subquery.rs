//! Queries inside expressions.

use sinter_expr::{Comparison, Expr, ExprKind, Scope, Settings};
use sinter_sql::ast;
use sinter_types::errors::unsupported;
use sinter_types::{DataType, Result};

use super::Binder;
use super::level::Clause;
use crate::errors;
use crate::logical::{
    Driver, Join, Quantifier, RowComparison, Select, Source, SourceKind, Subquery, SubqueryKind,
    sides_of, substitute,
};

const BOOLEAN: DataType = DataType::BIGINT;

impl Binder<'_> {
    /// `None` if the node holds no query of its own.
    pub(super) fn subquery_expression(&mut self, expr: &ast::Expr) -> Result<Option<Expr>> {
        use ast::Expr::{Compare, Exists, InSubquery, Quantified, Row};
        Ok(Some(match expr {
            ast::Expr::Subquery(query) => self.scalar(query)?,
            Exists(query) => {
                let (mut select, arguments) = self.nested(|binder| binder.query(query))?;
                select.order.clear();
                if !select.distinct || select.limit.is_none() {
                    (select.outputs, select.columns, select.distinct) =
                        (Vec::new(), Vec::new(), false);
                }
                self.register(select, arguments, SubqueryKind::Exists, BOOLEAN, false)?
            }
            InSubquery { operand, query, negated } => self
                .compare_with(operand, Comparison::Equal, Quantifier::Any, query)?
                .negated_if(*negated),
            Quantified { operator, operand, all, query } => {
                if matches!(**operand, Row(_)) {
                    return Err(errors::operand_columns(1));
                }
                let quantifier = if *all { Quantifier::All } else { Quantifier::Any };
                self.compare_with(operand, *operator, quantifier, query)?
            }
            Compare { operator, left, right } => match (&**left, &**right) {
                (Row(_), ast::Expr::Subquery(query)) => {
                    self.compare_with(left, *operator, Quantifier::OnlyRow, query)?
                }
                (ast::Expr::Subquery(query), Row(_)) => {
                    self.compare_with(right, operator.mirrored(), Quantifier::OnlyRow, query)?
                }
                _ => return Ok(None),
            },
            _ => return Ok(None),
        }))
    }

    fn scalar(&mut self, query: &ast::Query) -> Result<Expr> {
        let (select, arguments) = self.nested(|binder| binder.query(query))?;
        let [output] = &select.outputs[..] else { return Err(errors::operand_columns(1)) };
        let (data_type, coercibility) = (output.data_type.clone(), output.coercibility);
        let subquery = self.register(select, arguments, SubqueryKind::Scalar, data_type, true)?;
        Ok(Expr { coercibility, ..subquery })
    }

    fn compare_with(
        &mut self,
        operand: &ast::Expr,
        operator: Comparison,
        quantifier: Quantifier,
        query: &ast::Query,
    ) -> Result<Expr> {
        let (operands, select, arguments) = self.operands_and_query(operand, query, quantifier)?;
        let test = self.row_test(&operands, operator, &select)?;
        let nullable = test.nullable || quantifier == Quantifier::OnlyRow;
        let kind = SubqueryKind::Comparison(Box::new(RowComparison::new(
            operands.len(),
            test,
            quantifier,
        )));
        let mut subquery = self.register(select, arguments, kind, BOOLEAN, nullable)?;
        if let ExprKind::Subquery { arguments, .. } = &mut subquery.kind {
            arguments.extend(operands);
        }
        Ok(subquery)
    }

    /// `operand IN (query)` as a whole term of WHERE, where unknown is as good as false. It becomes
    /// `EXISTS (SELECT FROM (query) WHERE operand = ..)`, which an index or a hash table answers.
    pub(super) fn semijoin(
        &mut self,
        operand: &ast::Expr,
        query: &ast::Query,
        join: &mut Join,
    ) -> Result<()> {
        self.level.block.clause = Clause::Where;
        let (operands, select, mut arguments) =
            self.operands_and_query(operand, query, Quantifier::Any)?;
        let width = operands.len();
        let test = self.row_test(&operands, Comparison::Equal, &select)?;
        if arguments.is_empty() && !operands.iter().any(Expr::is_volatile) {
            join.drivers.extend(self.driver(&operands, &test, &select));
        }
        let captured =
            arguments.iter().enumerate().map(|(index, like)| Expr::outer(index, like)).collect();
        let first_operand = arguments.len();
        let kind = SourceKind::Derived { query: Box::new(select), arguments: captured };
        let mut from = Join::of(Source { alias: "<subquery>".to_owned(), slots: 0..width, kind });
        from.add_condition(with_columns(test, |slot, node| match slot.checked_sub(width) {
            Some(position) => node.stand_in(ExprKind::Column(position)),
            None => Expr::outer(first_operand + slot, node),
        }));
        arguments.extend(operands);
        let matches = Select { from, width, ..Select::default() };
        join.add_condition(self.register(
            matches,
            arguments,
            SubqueryKind::Exists,
            BOOLEAN,
            false,
        )?);
        Ok(())
    }

    /// The query's rows, distinct as `test` compares them, to be joined with the operands.
    fn driver(&mut self, operands: &[Expr], test: &Expr, select: &Select) -> Option<Driver> {
        let width = operands.len();
        let mut equalities = Join::default();
        equalities.add_condition(test.clone());
        if equalities.conditions.len() != width || select.clone().is_volatile() {
            return None;
        }
        let mut query = Select { distinct: true, ..select.clone() };
        let slots = self.level.block.allocate(width);
        let mut conditions = equalities.conditions;
        for (position, condition) in conditions.iter_mut().enumerate() {
            let (_, _, side) = sides_of(condition)?;
            let is_keyed = side.expr.data_type.collation() == side.collation;
            // Distinct integers are distinct properties.
            let row_value = match &side.expr.kind {
                ExprKind::Convert(it) if side.expr.is_property() && it.data_type.is_integer() => it,
                _ => &side.expr,
            };
            let is_plain =
                matches!(row_value.kind, ExprKind::Column(slot) if slot == width + position);
            if !is_plain || (side.expr.data_type.is_string() && !is_keyed) {
                return None;
            }
            *condition =
                with_columns(condition.clone(), |slot, node| match slot.checked_sub(width) {
                    Some(position) => node.stand_in(ExprKind::Column(slots.start + position)),
                    None => operands[slot].clone(),
                });
        }
        query.order.clear();
        let kind = SourceKind::Derived { query: Box::new(query), arguments: Vec::new() };
        Some(Driver { source: Source { alias: "<subquery>".to_owned(), slots, kind }, conditions })
    }

    fn operands_and_query(
        &mut self,
        operand: &ast::Expr,
        query: &ast::Query,
        quantifier: Quantifier,
    ) -> Result<(Vec<Expr>, Select, Vec<Expr>)> {
        let operands = match operand {
            ast::Expr::Row(values) => values.as_slice(),
            single => std::slice::from_ref(single),
        };
        let operands: Vec<Expr> =
            operands.iter().map(|value| sinter_expr::bind(value, self)).collect::<Result<_>>()?;
        let (mut select, arguments) = self.nested(|binder| binder.query(query))?;
        if select.outputs.len() != operands.len() {
            return Err(errors::operand_columns(operands.len()));
        }
        if quantifier != Quantifier::OnlyRow {
            if select.limit.is_some() {
                return Err(unsupported("LIMIT & IN/ALL/ANY/SOME subquery"));
            }
            select.order.clear();
            select.distinct = false;
        }
        Ok((operands, select, arguments))
    }

    /// Compares the operands with a row of the query, in a frame that holds one after the other.
    fn row_test(&self, operands: &[Expr], operator: Comparison, select: &Select) -> Result<Expr> {
        let row = |slots: std::ops::Range<usize>| {
            let mut values: Vec<ast::Expr> = slots.map(ast::Expr::Parameter).collect();
            Box::new(if values.len() == 1 { values.remove(0) } else { ast::Expr::Row(values) })
        };
        let width = operands.len();
        let test =
            ast::Expr::Compare { operator, left: row(0..width), right: row(width..2 * width) };
        let values = operands.iter().chain(&select.outputs).enumerate();
        let frame = values.map(|(slot, like)| like.stand_in(ExprKind::Column(slot))).collect();
        self.combine_bound(&test, frame)
    }

    /// Binds a made-up expression, whose parameters stand for `operands`.
    pub(super) fn combine_bound(&self, expr: &ast::Expr, operands: Vec<Expr>) -> Result<Expr> {
        sinter_expr::bind(expr, &mut Placeholders { frame: operands, settings: self.settings() })
    }

    fn register(
        &mut self,
        mut query: Select,
        mut arguments: Vec<Expr>,
        kind: SubqueryKind,
        data_type: DataType,
        nullable: bool,
    ) -> Result<Expr> {
        if query.is_volatile() {
            // An argument that always differs: the answer is never reused, and the node is volatile.
            arguments.push(sinter_expr::bind(&ast::Expr::call("rand", Vec::new()), self)?);
        }
        let subqueries = &mut self.findings.subqueries;
        subqueries.push((Subquery { query, kind }, !arguments.is_empty()));
        Ok(Expr::subquery(subqueries.len() - 1, arguments, data_type, nullable))
    }
}

fn with_columns(mut expr: Expr, replacement: impl Fn(usize, &Expr) -> Expr) -> Expr {
    substitute(&mut expr, &mut |node| match node.kind {
        ExprKind::Column(slot) => Some(replacement(slot, node)),
        _ => None,
    });
    expr
}

/// Lets a made-up syntax tree refer, by parameter number, to expressions that are bound already.
struct Placeholders<'a> {
    frame: Vec<Expr>,
    settings: Settings<'a>,
}

impl Scope for Placeholders<'_> {
    fn resolve(&mut self, expr: &ast::Expr) -> Result<Option<Expr>> {
        Ok(match expr {
            ast::Expr::Parameter(slot) => self.frame.get(*slot).cloned(),
            _ => None,
        })
    }

    fn user_variable_type(&mut self, _: &str) -> DataType {
        DataType::Null
    }

    fn settings(&self) -> Settings<'_> {
        self.settings
    }
}
