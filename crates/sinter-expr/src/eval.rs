//! Evaluation. Columns and literals are borrowed, and conditions never build a value.

use std::borrow::Cow;
use std::cmp::Ordering;

use sinter_types::collation::like_bytes;
use sinter_types::errors::internal;
use sinter_types::{Collation, Interrupt, Result, Value};

use crate::{Comparison, Env, Expr, ExprKind, TextSearch, conversion, variables};

impl Expr {
    #[inline]
    pub fn eval<'a>(&'a self, row: &'a [Value], env: &Env<'a>) -> Result<Cow<'a, Value>> {
        Frame { row, env, shared: &[] }.eval(self)
    }

    /// The value as a condition; `None` is UNKNOWN.
    #[inline]
    pub fn test(&self, row: &[Value], env: &Env) -> Result<Option<bool>> {
        Frame { row, env, shared: &[] }.test(self)
    }
}

pub(crate) struct Frame<'a, 'env> {
    row: &'a [Value],
    pub env: &'env Env<'a>,
    shared: &'a [Value],
}

impl<'a> Frame<'a, '_> {
    /// Leaves are most of any tree, so they are answered without a call.
    #[inline]
    pub fn eval(&self, expr: &'a Expr) -> Result<Cow<'a, Value>> {
        match &expr.kind {
            ExprKind::Literal(value) => Ok(Cow::Borrowed(value)),
            ExprKind::Column(slot) => slot_of(self.row, *slot),
            ExprKind::Parameter(index) => slot_of(self.env.parameters, *index),
            _ => self.select(expr),
        }
    }

    /// The nodes that pass on a value that exists already.
    fn select(&self, expr: &'a Expr) -> Result<Cow<'a, Value>> {
        match &expr.kind {
            ExprKind::BinaryLiteral { value, .. } => Ok(Cow::Borrowed(value)),
            ExprKind::Outer(index) => slot_of(self.env.outer, *index),
            ExprKind::Shared(index) => slot_of(self.shared, *index),
            ExprKind::Case(branches) => self.case(branches),
            ExprKind::Coalesce(operands) => self.coalesce(operands),
            ExprKind::Convert(operand) => {
                let value = self.eval(operand)?;
                if let ExprKind::Parameter(_) = operand.kind {
                    conversion::check_parameter(&value, &operand.data_type, &expr.data_type)?;
                }
                conversion::convert(value, &operand.data_type, &expr.data_type, self.env.context)
            }
            _ => self.compute(expr).map(Cow::Owned),
        }
    }

    fn compute(&self, expr: &'a Expr) -> Result<Value> {
        match &expr.kind {
            ExprKind::Arithmetic { operator, left, right } => {
                let (left, right) = (self.eval(left)?, self.eval(right)?);
                operator.apply(&left, &right, &expr.data_type, self.env.context)
            }
            ExprKind::Call(call) => call.eval(&expr.data_type, self),
            ExprKind::UserVariable { name, .. } => variables::read(name, &expr.data_type, self.env),
            ExprKind::Assignment { variable, value } => {
                let value = self.eval(value)?.into_owned();
                variables::write(variable, value, &expr.data_type, self.env)
            }
            ExprKind::Subquery { id, arguments } => {
                self.env.host.subquery(*id, &self.eval_all(arguments)?)
            }
            ExprKind::Match { search, operands } => {
                self.relevance(*search, operands, true).map(Value::Double)
            }
            ExprKind::Let { values, body } => {
                let shared = self.eval_all(values)?;
                let frame = Frame { row: self.row, env: self.env, shared: &shared };
                frame.eval(body).map(Cow::into_owned)
            }
            _ => self.test(expr).map(Value::from),
        }
    }

    fn relevance(&self, search: TextSearch, operands: &'a [Expr], ranks: bool) -> Result<f64> {
        let (query, columns) = operands.split_last().ok_or_else(|| internal("an empty MATCH"))?;
        self.env.host.relevance(search, &*self.eval(query)?, &self.eval_all(columns)?, ranks)
    }

    fn eval_all(&self, operands: &'a [Expr]) -> Result<Vec<Value>> {
        operands.iter().map(|operand| self.eval(operand).map(Cow::into_owned)).collect()
    }

    fn case(&self, mut branches: &'a [Expr]) -> Result<Cow<'a, Value>> {
        while let [condition, result, rest @ ..] = branches {
            if self.test(condition)? == Some(true) {
                return self.eval(result);
            }
            branches = rest;
        }
        self.coalesce(branches)
    }

    fn coalesce(&self, operands: &'a [Expr]) -> Result<Cow<'a, Value>> {
        for operand in operands {
            let value = self.eval(operand)?;
            if !value.is_null() {
                return Ok(value);
            }
        }
        Ok(Cow::Owned(Value::Null))
    }

    fn test(&self, expr: &'a Expr) -> Result<Option<bool>> {
        match &expr.kind {
            ExprKind::Compare { operator, left, right, collation } => {
                self.compare(*operator, left, right, *collation)
            }
            ExprKind::Between { operand, low, high, collation } => {
                self.between(operand, low, high, *collation)
            }
            ExprKind::InList { operand, list, collation, sorted } => {
                self.in_list(operand, list, *sorted, *collation)
            }
            ExprKind::Like { operand, pattern, escape, collation } => {
                self.like(operand, pattern, *escape, *collation)
            }
            ExprKind::IsNull(operand) => self.eval(operand).map(|value| Some(value.is_null())),
            ExprKind::Not(operand) => self.test(operand).map(|truth| truth.map(|truth| !truth)),
            ExprKind::And(operands) => self.connect(operands, false),
            ExprKind::Or(operands) => self.connect(operands, true),
            ExprKind::Match { search, operands } => {
                self.relevance(*search, operands, false).map(|relevance| Some(relevance > 0.0))
            }
            _ => conversion::truth(&*self.eval(expr)?, &expr.data_type, self.env.context),
        }
    }

    /// AND and OR: the first operand that is `decisive` settles the result.
    fn connect(&self, operands: &'a [Expr], decisive: bool) -> Result<Option<bool>> {
        let mut result = Some(!decisive);
        for operand in operands {
            match self.test(operand)? {
                Some(truth) if truth == decisive => return Ok(Some(decisive)),
                Some(_) => {}
                None => result = None,
            }
        }
        Ok(result)
    }

    fn compare(
        &self,
        operator: Comparison,
        left: &'a Expr,
        right: &'a Expr,
        collation: Collation,
    ) -> Result<Option<bool>> {
        let left = self.eval(left)?;
        if operator == Comparison::NullSafeEqual {
            return Ok(Some(left.compare(&*self.eval(right)?, collation).is_eq()));
        }
        if left.is_null() {
            return Ok(None);
        }
        Ok(self.order(&left, right, collation)?.map(|ordering| operator.holds(ordering)))
    }

    /// How a value that is not NULL stands to `other`, unless that is NULL.
    #[inline]
    fn order(
        &self,
        value: &Value,
        other: &'a Expr,
        collation: Collation,
    ) -> Result<Option<Ordering>> {
        Ok(match (value, &*self.eval(other)?) {
            (Value::Int(value), Value::Int(other)) => Some(value.cmp(other)),
            (_, Value::Null) => None,
            (_, other) => Some(value.compare(other, collation)),
        })
    }

    fn between(
        &self,
        operand: &'a Expr,
        low: &'a Expr,
        high: &'a Expr,
        collation: Collation,
    ) -> Result<Option<bool>> {
        let value = self.eval(operand)?;
        if value.is_null() {
            return Ok(None);
        }
        let bounds = (self.order(&value, low, collation)?, self.order(&value, high, collation)?);
        Ok(match bounds {
            (Some(Ordering::Less), _) | (_, Some(Ordering::Greater)) => Some(false),
            (Some(_), Some(_)) => Some(true),
            _ => None,
        })
    }

    fn in_list(
        &self,
        operand: &'a Expr,
        list: &'a [Expr],
        sorted: usize,
        collation: Collation,
    ) -> Result<Option<bool>> {
        let value = self.eval(operand)?;
        if value.is_null() {
            return Ok(None);
        }
        let (literals, others) = list.split_at_checked(sorted).unwrap_or((&[], list));
        let position = literals.binary_search_by(|literal| {
            literal.as_literal().unwrap_or(&Value::Null).compare(&value, collation)
        });
        if position.is_ok() {
            return Ok(Some(true));
        }
        let mut result = Some(false);
        for item in others {
            match self.order(&value, item, collation)? {
                Some(Ordering::Equal) => return Ok(Some(true)),
                Some(_) => {}
                None => result = None,
            }
        }
        Ok(result)
    }

    fn like(
        &self,
        operand: &'a Expr,
        pattern: &'a Expr,
        escape: Option<char>,
        collation: Collation,
    ) -> Result<Option<bool>> {
        let (operand, pattern) = (self.eval(operand)?, self.eval(pattern)?);
        is_like(&operand, &pattern, escape, collation, self.env.host.interrupt())
    }
}

#[inline]
fn slot_of(values: &[Value], index: usize) -> Result<Cow<'_, Value>> {
    values.get(index).map(Cow::Borrowed).ok_or_else(|| internal("an expression lacks its input"))
}

pub(crate) fn is_like(
    operand: &Value,
    pattern: &Value,
    escape: Option<char>,
    collation: Collation,
    interrupt: &Interrupt,
) -> Result<Option<bool>> {
    let on_bytes = |bytes: &[u8], pattern| {
        like_bytes(bytes, pattern, escape.and_then(|escape| escape.try_into().ok()), interrupt)
    };
    match (operand, pattern) {
        (Value::Text(text), Value::Text(pattern)) => {
            collation.like(text, pattern, escape, interrupt).map(Some)
        }
        (Value::Bytes(bytes), Value::Bytes(pattern)) => on_bytes(bytes, pattern).map(Some),
        (Value::Property(property), Value::Text(pattern)) => {
            let bytes = property.text();
            match str::from_utf8(&bytes) {
                Ok(text) => collation.like(text, pattern, escape, interrupt).map(Some),
                Err(_) => on_bytes(&bytes, pattern.as_bytes()).map(Some),
            }
        }
        _ => Ok(None),
    }
}
