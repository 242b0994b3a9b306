//! The typed tree.

use sinter_sql::ast::Comparison;
use sinter_types::errors::internal;
use sinter_types::{Collation, DataType, Result, Value};

use crate::arithmetic::Arithmetic;
use crate::coercibility::Coercibility;
use crate::functions::{FunctionCall, Volatility};
use crate::typing::BOOLEAN;

/// An expression whose names are resolved and whose conversions are explicit.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub data_type: DataType,
    pub nullable: bool,
    pub coercibility: Coercibility,
}

/// Negated forms, such as `NOT IN`, are `Not(..)`.
#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Literal(Value),
    /// `0x41` or `b'1'`: a string, until an operator wants a number.
    BinaryLiteral {
        value: Value,
        /// As a number, a hexadecimal literal is unsigned and a bit literal is not.
        unsigned: bool,
    },
    /// A slot of the current row.
    Column(usize),
    Outer(usize),
    Parameter(usize),
    UserVariable {
        name: String,
        /// The statement also assigns it, so a plan must read it anew for each row.
        changes: bool,
    },
    Assignment {
        variable: String,
        value: Box<Expr>,
    },
    Subquery {
        id: usize,
        arguments: Vec<Expr>,
    },
    /// The operands are the columns, and then the query.
    Match {
        search: TextSearch,
        operands: Vec<Expr>,
    },
    /// From the operand's type to this node's.
    Convert(Box<Expr>),
    /// Both sides share a representation, so [`Value::compare`] decides.
    Compare {
        operator: Comparison,
        left: Box<Expr>,
        right: Box<Expr>,
        collation: Collation,
    },
    Between {
        operand: Box<Expr>,
        low: Box<Expr>,
        high: Box<Expr>,
        collation: Collation,
    },
    InList {
        operand: Box<Expr>,
        list: Vec<Expr>,
        collation: Collation,
        /// The list starts with this many literals, none NULL, in ascending order.
        sorted: usize,
    },
    Like {
        operand: Box<Expr>,
        pattern: Box<Expr>,
        escape: Option<char>,
        collation: Collation,
    },
    IsNull(Box<Expr>),
    Not(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Arithmetic {
        operator: Arithmetic,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    /// Conditions and their results in turn, then the result for when none holds.
    Case(Vec<Expr>),
    Coalesce(Vec<Expr>),
    Call(FunctionCall),
    /// Evaluates `values` once for a body that uses them many times, so that rewriting one
    /// operator into several neither copies an operand nor repeats its effects.
    Let {
        values: Vec<Expr>,
        body: Box<Expr>,
    },
    /// A value of the nearest enclosing `Let`.
    Shared(usize),
}

/// What a MATCH searches, in the host's terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextSearch {
    pub index: u64,
    pub field: usize,
    pub is_boolean: bool,
}

/// Lists the operands of an `&ExprKind` or an `&mut ExprKind`: some in a list, some in boxes.
macro_rules! operands {
    ($kind:expr) => {{
        use ExprKind::*;
        let (first, list, last) = match $kind {
            Literal(_)
            | BinaryLiteral { .. }
            | Column(_)
            | Outer(_)
            | Parameter(_)
            | UserVariable { .. }
            | Shared(_) => (None, None, [None, None]),
            Convert(operand)
            | IsNull(operand)
            | Not(operand)
            | Assignment { value: operand, .. } => (Some(operand), None, [None, None]),
            Compare { left, right, .. }
            | Arithmetic { left, right, .. }
            | Like { operand: left, pattern: right, .. } => (Some(left), None, [Some(right), None]),
            Between { operand, low, high, .. } => (Some(operand), None, [Some(low), Some(high)]),
            InList { operand, list, .. } => (Some(operand), Some(list), [None, None]),
            And(list)
            | Or(list)
            | Case(list)
            | Coalesce(list)
            | Subquery { arguments: list, .. }
            | Match { operands: list, .. }
            | Call(FunctionCall { arguments: list, .. }) => (None, Some(list), [None, None]),
            Let { values, body } => (None, Some(values), [Some(body), None]),
        };
        (first.into_iter(), list.into_iter().flatten(), last.into_iter().flatten())
    }};
}

impl Expr {
    pub(crate) fn new(kind: ExprKind, data_type: DataType, nullable: bool) -> Self {
        let coercibility = Coercibility::Implicit.for_type(&data_type);
        Self { kind, data_type, nullable, coercibility }
    }

    pub(crate) fn with_coercibility(mut self, coercibility: Coercibility) -> Self {
        self.coercibility = coercibility.for_type(&self.data_type);
        self
    }

    /// A truth value, which can be NULL if an operand can.
    pub(crate) fn predicate(kind: ExprKind) -> Self {
        let mut predicate = Self::new(kind, BOOLEAN, false);
        let nullable = predicate.children().any(|child| child.nullable);
        predicate.nullable = nullable;
        predicate
    }

    pub fn column(slot: usize, data_type: DataType, nullable: bool) -> Self {
        Self::new(ExprKind::Column(slot), data_type, nullable)
    }

    pub fn outer(index: usize, like: &Self) -> Self {
        like.stand_in(ExprKind::Outer(index))
    }

    /// A node of another kind that is typed as this one is.
    pub fn stand_in(&self, kind: ExprKind) -> Self {
        Self { kind, data_type: self.data_type.clone(), ..*self }
    }

    pub fn literal(value: Value, data_type: DataType) -> Self {
        let nullable = value.is_null();
        Self::new(ExprKind::Literal(value), data_type, nullable)
            .with_coercibility(Coercibility::Coercible)
    }

    pub(crate) fn null() -> Self {
        Self::literal(Value::Null, DataType::Null)
    }

    pub fn parameter(index: usize, data_type: DataType) -> Self {
        Self::new(ExprKind::Parameter(index), data_type, true)
            .with_coercibility(Coercibility::Coercible)
    }

    pub fn subquery(id: usize, arguments: Vec<Self>, data_type: DataType, nullable: bool) -> Self {
        Self::new(ExprKind::Subquery { id, arguments }, data_type, nullable)
    }

    pub fn text_match(search: TextSearch, mut operands: Vec<Self>, query: Self) -> Self {
        operands.push(query.into_own_string(Collation::default()));
        Self::new(ExprKind::Match { search, operands }, DataType::DOUBLE, false)
    }

    /// What a MATCH searches, and its query.
    pub fn as_match(&self) -> Option<(TextSearch, &Self)> {
        let ExprKind::Match { search, operands } = &self.kind else { return None };
        Some((*search, operands.last()?))
    }

    pub fn as_literal(&self) -> Option<&Value> {
        match &self.kind {
            ExprKind::Literal(value) | ExprKind::BinaryLiteral { value, .. } => Some(value),
            _ => None,
        }
    }

    /// The same value, to which the rules for columns do not apply.
    pub fn into_computed(self) -> Self {
        let typed = self.stand_in(ExprKind::Shared(0));
        Self { kind: ExprKind::Let { values: vec![self], body: Box::new(typed.clone()) }, ..typed }
    }

    pub(crate) fn is_column(&self) -> bool {
        matches!(self.kind, ExprKind::Column(_) | ExprKind::Outer(_))
    }

    pub fn children(&self) -> impl Iterator<Item = &Self> {
        let (first, list, last) = operands!(&self.kind);
        first.map(Box::as_ref).chain(list).chain(last.map(Box::as_ref))
    }

    pub fn children_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        let (first, list, last) = operands!(&mut self.kind);
        first.map(Box::as_mut).chain(list).chain(last.map(Box::as_mut))
    }

    /// Calls `visitor` for this node and then for everything below it.
    pub fn visit(&self, visitor: &mut impl FnMut(&Self)) {
        visitor(self);
        for child in self.children() {
            child.visit(visitor);
        }
    }

    /// Whether it reads a column of an enclosing query.
    pub(crate) fn is_correlated(&self) -> bool {
        self.contains(&|kind| matches!(kind, ExprKind::Outer(_)))
    }

    /// Whether this node, or any below it, is `wanted`.
    pub fn contains(&self, wanted: &impl Fn(&ExprKind) -> bool) -> bool {
        wanted(&self.kind) || self.children().any(|child| child.contains(wanted))
    }

    /// Lets the parts that `picks` be NULL, and so all that would pass that on. Tells whether it has
    /// picked any. A constant is offered only if it is the whole expression.
    pub fn admit_null(&mut self, picks: &impl Fn(&mut Expr) -> bool) -> bool {
        if picks(self) {
            self.nullable = true;
            return true;
        }
        let mut has_picked = false;
        for child in self.children_mut().filter(|child| child.as_literal().is_none()) {
            has_picked |= child.admit_null(picks);
        }
        let passes_null = match &self.kind {
            ExprKind::IsNull(_) | ExprKind::Compare { operator: Comparison::NullSafeEqual, .. } => {
                false
            }
            ExprKind::Coalesce(operands) => operands.iter().all(|operand| operand.nullable),
            _ => self.children().any(|child| child.nullable),
        };
        self.nullable |= has_picked && passes_null;
        has_picked
    }

    /// Whether two evaluations in one statement may differ, or one has effects.
    pub fn is_volatile(&self) -> bool {
        self.contains(&|kind| kind.volatility() == Volatility::Volatile)
    }

    /// Whether it has one value for a whole scan, as `NOW()`, a parameter and an outer value do.
    pub fn is_constant(&self) -> bool {
        let varies = |kind: &ExprKind| {
            matches!(kind, ExprKind::Column(_)) || kind.volatility() == Volatility::Volatile
        };
        !self.contains(&varies) && !self.needs_enclosing_let()
    }

    fn needs_enclosing_let(&self) -> bool {
        match &self.kind {
            ExprKind::Shared(_) => true,
            ExprKind::Let { values, .. } => values.iter().any(Self::needs_enclosing_let),
            _ => self.children().any(Self::needs_enclosing_let),
        }
    }

    /// Whether the row alone decides its value, so that it may define a generated column.
    pub fn is_deterministic(&self) -> bool {
        !self.contains(&|kind| kind.volatility() != Volatility::Deterministic)
    }
}

impl ExprKind {
    fn volatility(&self) -> Volatility {
        match self {
            Self::Call(call) => call.volatility(),
            Self::Assignment { .. } | Self::UserVariable { changes: true, .. } => {
                Volatility::Volatile
            }
            Self::Outer(_)
            | Self::Parameter(_)
            | Self::UserVariable { .. }
            | Self::Match { .. }
            | Self::Subquery { .. } => Volatility::Statement,
            _ => Volatility::Deterministic,
        }
    }
}

pub(crate) fn exactly<const N: usize>(operands: Vec<Expr>) -> Result<[Expr; N]> {
    operands.try_into().map_err(|_| internal("an operator has the wrong number of operands"))
}

pub(crate) fn only(operands: Vec<Expr>) -> Result<Expr> {
    exactly(operands).map(|[operand]| operand)
}

/// Builds a `Let`: collects the operands that a rewrite is about to use more than once.
#[derive(Default)]
pub(crate) struct Sharing {
    values: Vec<Expr>,
}

impl Sharing {
    /// The largest literal that is cheaper to copy than to share.
    const MAX_COPIED_BYTES: usize = 512;

    /// Returns a leaf that stands for `operand` and may be cloned freely.
    pub fn share(&mut self, operand: Expr) -> Expr {
        let is_leaf = match operand.as_literal() {
            Some(value) => value.memory_bytes() <= Self::MAX_COPIED_BYTES,
            None => {
                let read = operand.as_property().map_or(&operand, |(body, _)| body);
                read.is_column() || matches!(read.kind, ExprKind::Parameter(_))
            }
        };
        if is_leaf {
            return operand;
        }
        let leaf = operand.stand_in(ExprKind::Shared(self.values.len()));
        self.values.push(operand);
        leaf
    }

    pub fn finish(self, body: Expr) -> Expr {
        if self.values.is_empty() {
            return body;
        }
        let typed = body.stand_in(ExprKind::Shared(0));
        Expr { kind: ExprKind::Let { values: self.values, body: Box::new(body) }, ..typed }
    }
}
