//! The parameters that stand in for the literals of a [`Template`](sinter_sql::Template).
//!
//! MySQL treats a literal and a parameter differently in many places. So each is bound as the literal
//! that it was, and the plan is used once, except where the two are known to be alike.

use sinter_expr::{Expr, ExprKind};
use sinter_sql::ast::{self, InsertSource, Literal, Statement};
use sinter_types::{Charset, DataType, Result, Value};

use super::Binder;

#[derive(Default)]
pub struct StandIns<'a> {
    values: &'a [Value],
    /// By position, whether it may stay a parameter.
    is_alike: Vec<bool>,
}

impl<'a> StandIns<'a> {
    /// A value that is only stored is converted when the statement runs, either way.
    pub fn new(statement: &Statement, values: &'a [Value]) -> Self {
        let mut stand_ins = Self { values, is_alike: vec![false; values.len()] };
        match statement {
            Statement::Insert(insert) => {
                if let InsertSource::Values(rows) = &insert.source {
                    rows.iter().flatten().for_each(|it| stand_ins.allow_stored(it));
                }
            }
            Statement::Update(update) => {
                update.assignments.iter().for_each(|it| stand_ins.allow_stored(&it.value));
            }
            _ => {}
        }
        stand_ins
    }

    fn allow_stored(&mut self, expr: &ast::Expr) {
        match expr {
            ast::Expr::Negate(number) => self.allow(number, |value| value.as_text().is_none()),
            _ => self.allow(expr, |value| value.as_text().is_none_or(str::is_ascii)),
        }
    }

    fn allow(&mut self, expr: &ast::Expr, suits: impl Fn(&Value) -> bool) {
        if let ast::Expr::Parameter(position) = *expr
            && self.values.get(position).is_some_and(suits)
        {
            self.is_alike[position] = true;
        }
    }
}

impl Binder<'_> {
    /// An integer compared with an integer column is alike, and so is text with a column that could hold any.
    pub(super) fn review_comparison(&mut self, expr: &ast::Expr) {
        let (ast::Expr::Compare { left: operand, .. }
        | ast::Expr::Between { operand, .. }
        | ast::Expr::InList { operand, .. }) = expr
        else {
            return;
        };
        let ast::Expr::Column(name) = &**operand else { return };
        // A view has no stand-ins, and its subqueries would capture the column twice.
        let Some(Ok(column)) = self.views.is_empty().then(|| self.column(name)) else { return };
        let suits = |value: &Value| match &column.data_type {
            _ if !matches!(column.kind, ExprKind::Column(_)) => false,
            DataType::Int { .. } => value.as_int().is_some(),
            DataType::String { collation, .. } | DataType::Enum { collation, .. } => {
                value.as_text().is_some() && collation.charset() == Charset::Utf8mb4
            }
            _ => false,
        };
        expr.for_each_child(&mut |child| self.stand_ins.allow(child, suits));
    }

    pub(super) fn has_stand_ins(&self) -> bool {
        !self.stand_ins.values.is_empty()
    }

    pub(super) fn parameter(&mut self, position: usize) -> Result<Expr> {
        let StandIns { values, is_alike } = &self.stand_ins;
        let literal = match values.get(position).filter(|_| !is_alike[position]) {
            Some(Value::Int(integer)) => Literal::Integer(*integer as u64),
            Some(Value::Decimal(number)) => Literal::Decimal(number.to_string()),
            Some(Value::Text(text)) => Literal::Text(text.to_string()),
            _ => {
                let data_type = self.parameter_types.get(position).cloned();
                return Ok(Expr::parameter(position, data_type.unwrap_or(DataType::Null)));
            }
        };
        self.findings.has_stand_in_built_in = true;
        sinter_expr::bind(&ast::Expr::Literal(literal), self)
    }
}
