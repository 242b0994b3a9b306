//! What a predicate says about the columns of one table, in a form that an index can use.
//!
//! A restriction is implied by its predicate and may be weaker: whatever cannot be expressed
//! becomes [`Restriction::Anything`], and the predicate is checked again on every row.

use std::ops::Range;

use sinter_catalog::{Column, Table};
use sinter_expr::{Comparison, Expr, ExprKind, TextSearch};
use sinter_types::{Collation, DataType, Value};

#[derive(Clone, Debug)]
pub enum Restriction {
    Anything,
    AllOf(Vec<Restriction>),
    OneOf(Vec<Restriction>),
    Column {
        position: usize,
        test: Test,
    },
    /// A MATCH is true or, if negated, false.
    Text {
        search: TextSearch,
        query: Expr,
        negated: bool,
    },
}

/// Each operand has one value for the whole of a scan.
#[derive(Clone, Debug)]
pub enum Test {
    Compare {
        operator: Comparison,
        operand: Expr,
        view: View,
    },
    Like {
        pattern: Expr,
        escape: Option<char>,
        is_on_property: bool,
    },
    /// A LIKE under which strings are equal only if their bytes are. Only a search has it.
    BinaryLike {
        pattern: Expr,
        escape: Option<char>,
        negated: bool,
    },
    IsNull,
    IsNotNull,
    /// The column is an array, which has `wanted` of the operand's elements.
    Elements {
        operand: Expr,
        wanted: Wanted,
        element_type: DataType,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Wanted {
    Any,
    All,
}

/// How a comparison sees the stored value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum View {
    AsStored,
    /// An exact number as a DOUBLE, which several stored values may share.
    AsDouble,
}

fn starts_with_wildcard(pattern: &Expr, escape: Option<char>) -> bool {
    let first = pattern.as_literal().and_then(|text| text.as_text()?.chars().next());
    matches!(first, Some('%' | '_')) && first != escape
}

impl Restriction {
    /// `slots` are the table's. Every other slot that `predicate` reads must be filled already.
    pub fn implied_by(predicate: &Expr, slots: Range<usize>) -> Self {
        Analysis { slots, columns: &[], is_for_search: false }.restriction(predicate, false)
    }

    /// As `implied_by`, for a stored table, which may have the arrays of multi-valued indexes.
    pub fn on_table(predicate: &Expr, table: &Table, first_slot: usize) -> Self {
        let slots = first_slot..first_slot + table.columns.len();
        Analysis { slots, columns: &table.columns, is_for_search: false }
            .restriction(predicate, false)
    }

    /// As `on_table`, with the tests that only a search index has a use for. Where it is weaker than
    /// the predicate, it has an `Anything` to show for that.
    pub fn for_search(predicate: &Expr, table: &Table, first_slot: usize) -> Self {
        let slots = first_slot..first_slot + table.columns.len();
        Analysis { slots, columns: &table.columns, is_for_search: true }
            .restriction(predicate, false)
    }

    /// Whether every row that passes has passed one of the tests that are `wanted`.
    pub fn rests_on(&self, wanted: &impl Fn(&Self) -> bool) -> bool {
        match self {
            Self::AllOf(terms) => terms.iter().any(|term| term.rests_on(wanted)),
            Self::OneOf(terms) => terms.iter().all(|term| term.rests_on(wanted)),
            test => wanted(test),
        }
    }

    /// Whether it has any test of this column.
    pub fn mentions(&self, column: usize) -> bool {
        let mut found = false;
        self.for_each_test(&mut |test| found |= test.narrows(column));
        found
    }

    pub fn for_each_test(&self, visit: &mut impl FnMut(&Self)) {
        match self {
            Self::AllOf(terms) | Self::OneOf(terms) => {
                terms.iter().for_each(|it| it.for_each_test(visit))
            }
            test => visit(test),
        }
    }

    /// Whether every row that passes is confined to part of this column's values.
    pub fn narrows(&self, column: usize) -> bool {
        self.rests_on(&|test| matches!(test, Self::Column { position, .. } if *position == column))
    }

    /// Whether no row passes that has NULL in this column.
    pub fn excludes_null(&self, column: usize) -> bool {
        self.rests_on(&|it| {
            matches!(it, Self::Column { position, test } if *position == column && !test.admits_null())
        })
    }

    /// The test that confines this column to a single key value, if there is one.
    pub fn pin(&self, column: usize) -> Option<&Test> {
        match self {
            Self::AllOf(terms) => terms.iter().find_map(|term| term.pin(column)),
            Self::Column { position, test } if *position == column && test.pins() => Some(test),
            _ => None,
        }
    }

    /// The weaker restriction that needs no row of any table.
    pub fn of_constants(&self) -> Self {
        match self {
            Self::AllOf(terms) => Self::all_of(terms.iter().map(Self::of_constants)),
            Self::OneOf(terms) => Self::one_of(terms.iter().map(Self::of_constants)),
            test if test.needs_row() => Self::Anything,
            kept => kept.clone(),
        }
    }

    /// Whether it is a test whose operand is known only while the statement runs.
    pub fn needs_row(&self) -> bool {
        let (Self::Text { query: operand, .. }
        | Self::Column {
            test:
                Test::Compare { operand, .. }
                | Test::Elements { operand, .. }
                | Test::Like { pattern: operand, .. }
                | Test::BinaryLike { pattern: operand, .. },
            ..
        }) = self
        else {
            return false;
        };
        operand.contains(&|kind| {
            matches!(kind, ExprKind::Column(_) | ExprKind::Outer(_) | ExprKind::Subquery { .. })
        })
    }

    /// Says that the predicate asks for more than this.
    fn weakly(self) -> Self {
        Self::AllOf(vec![self, Self::Anything])
    }

    fn all_of(terms: impl Iterator<Item = Self>) -> Self {
        let mut terms: Vec<Self> = terms.filter(|term| !matches!(term, Self::Anything)).collect();
        match terms.len() {
            0 | 1 => terms.pop().unwrap_or(Self::Anything),
            _ => Self::AllOf(terms),
        }
    }

    fn one_of(terms: impl Iterator<Item = Self>) -> Self {
        let terms = terms.map(|term| (!matches!(term, Self::Anything)).then_some(term));
        match terms.collect::<Option<Vec<Self>>>() {
            Some(terms) if terms.len() != 1 => Self::OneOf(terms),
            terms => terms.and_then(|mut only| only.pop()).unwrap_or(Self::Anything),
        }
    }
}

impl Test {
    pub fn pins(&self) -> bool {
        use Comparison::{Equal, NullSafeEqual};
        matches!(
            self,
            Self::IsNull
                | Self::Compare { operator: Equal | NullSafeEqual, view: View::AsStored, .. }
        )
    }

    pub fn admits_null(&self) -> bool {
        matches!(self, Self::IsNull | Self::Compare { operator: Comparison::NullSafeEqual, .. })
    }
}

struct Analysis<'a> {
    slots: Range<usize>,
    columns: &'a [Column],
    is_for_search: bool,
}

impl Analysis<'_> {
    /// What holds of a row for which `predicate` is true or, if `negated`, false.
    fn restriction(&self, predicate: &Expr, negated: bool) -> Restriction {
        if self.is_for_search
            && let Some(found) = self.search_test(predicate, negated)
        {
            return found;
        }
        match &predicate.kind {
            ExprKind::Not(inner) => self.restriction(inner, !negated),
            ExprKind::And(terms) | ExprKind::Or(terms) => {
                let terms = terms.iter().map(|term| self.restriction(term, negated));
                if matches!(predicate.kind, ExprKind::And(_)) == negated {
                    Restriction::one_of(terms)
                } else {
                    self.all_of(terms)
                }
            }
            ExprKind::Compare { operator, left, right, collation } => {
                let operator = if negated { opposite(*operator) } else { Some(*operator) };
                let Some(operator) = operator else { return Restriction::Anything };
                match self.comparison(left, operator, right, *collation) {
                    Restriction::Anything => {
                        self.comparison(right, operator.mirrored(), left, *collation)
                    }
                    found => found,
                }
            }
            ExprKind::Between { operand, low, high, collation } => {
                let side = |operator, bound| self.comparison(operand, operator, bound, *collation);
                if negated {
                    let sides = [side(Comparison::Less, low), side(Comparison::Greater, high)];
                    return Restriction::one_of(sides.into_iter());
                }
                let sides =
                    [side(Comparison::GreaterOrEqual, low), side(Comparison::LessOrEqual, high)];
                self.all_of(sides.into_iter())
            }
            ExprKind::InList { operand, list, collation, .. } if !negated => {
                let equals = |item| self.comparison(operand, Comparison::Equal, item, *collation);
                Restriction::one_of(list.iter().map(equals))
            }
            ExprKind::Like { operand, pattern, escape, collation }
                if !negated
                    && (operand.data_type.is_string() || operand.is_property())
                    && self.is_fixed(pattern)
                    && !starts_with_wildcard(pattern, *escape) =>
            {
                match self.column(operand, *collation) {
                    Some((position, View::AsStored)) => {
                        let test = Test::Like {
                            pattern: (**pattern).clone(),
                            escape: *escape,
                            is_on_property: operand.is_property(),
                        };
                        Restriction::Column { position, test }
                    }
                    _ => Restriction::Anything,
                }
            }
            ExprKind::IsNull(operand) => match self.position(operand) {
                Some(position) => {
                    let test = if negated { Test::IsNotNull } else { Test::IsNull };
                    Restriction::Column { position, test }
                }
                None => Restriction::Anything,
            },
            ExprKind::Call(call) if !negated => {
                let found = match (call.name(), &predicate.children().collect::<Vec<_>>()[..]) {
                    ("member of", [value, array]) => self.elements(array, value, Wanted::Any),
                    ("json_contains", [array, values]) => self.elements(array, values, Wanted::All),
                    ("json_overlaps", [left, right]) => (self.elements(left, right, Wanted::Any))
                        .or_else(|| self.elements(right, left, Wanted::Any)),
                    _ => None,
                };
                found.unwrap_or(Restriction::Anything)
            }
            _ => Restriction::Anything,
        }
    }

    fn all_of(&self, terms: impl Iterator<Item = Restriction>) -> Restriction {
        if self.is_for_search {
            Restriction::AllOf(terms.collect())
        } else {
            Restriction::all_of(terms)
        }
    }

    fn search_test(&self, predicate: &Expr, negated: bool) -> Option<Restriction> {
        match &predicate.kind {
            ExprKind::Match { search, operands } => {
                let (query, columns) = operands.split_last()?;
                let is_own = !columns.iter().any(|column| self.is_fixed(column));
                is_own.then(|| Restriction::Text { search: *search, query: query.clone(), negated })
            }
            // A relevance is positive just if the row matches.
            ExprKind::Compare { operator, left, right, .. }
                if !negated && left.as_match().is_some() =>
            {
                let (text, Value::Double(least)) =
                    (self.search_test(left, false)?, right.as_literal()?)
                else {
                    return None;
                };
                match operator {
                    Comparison::Greater if *least == 0.0 => Some(text),
                    Comparison::Greater | Comparison::GreaterOrEqual if *least > 0.0 => {
                        Some(text.weakly())
                    }
                    _ => None,
                }
            }
            ExprKind::InList { operand, list, collation, .. } if negated => {
                let differs =
                    |item| self.comparison(operand, Comparison::NotEqual, item, *collation);
                Some(self.all_of(list.iter().map(differs)))
            }
            ExprKind::Like { operand, pattern, escape, collation } => {
                let (position, _) = self.column(operand, *collation)?;
                let is_binary = matches!(collation, Collation::Binary | Collation::Utf8mb4_0900Bin);
                let test =
                    Test::BinaryLike { pattern: (**pattern).clone(), escape: *escape, negated };
                (is_binary && operand.data_type.is_string() && self.is_fixed(pattern))
                    .then_some(Restriction::Column { position, test })
            }
            _ => None,
        }
    }

    fn elements(&self, array: &Expr, operand: &Expr, wanted: Wanted) -> Option<Restriction> {
        let position = self.position(array).filter(|_| self.is_fixed(operand))?;
        let element_type = self.columns.get(position).filter(|it| it.is_array)?.data_type.clone();
        let test = Test::Elements { operand: operand.clone(), wanted, element_type };
        Some(Restriction::Column { position, test })
    }

    fn comparison(
        &self,
        column: &Expr,
        operator: Comparison,
        operand: &Expr,
        collation: Collation,
    ) -> Restriction {
        // A column that is compared with a property is searched for the one value that can equal it.
        if let ExprKind::Convert(stored) = &column.kind
            && column.is_property()
            && operator == Comparison::Equal
            && let Some(key) = operand.as_key_of(&stored.data_type)
        {
            let test = self.comparison(stored, operator, &key, stored.data_type.collation());
            return if self.is_for_search { test.weakly() } else { test };
        }
        match self.column(column, collation) {
            Some((position, view)) if self.is_fixed(operand) => {
                let test = Test::Compare { operator, operand: operand.clone(), view };
                Restriction::Column { position, test }
            }
            _ => Restriction::Anything,
        }
    }

    /// The column that `expr` reads, if comparing `expr` tells something about the column's key.
    fn column(&self, expr: &Expr, collation: Collation) -> Option<(usize, View)> {
        let stored = match &expr.kind {
            ExprKind::Convert(inner) => inner,
            _ => expr,
        };
        let view = match (&stored.data_type, &expr.data_type) {
            (DataType::String { collation: own, .. }, DataType::String { collation: seen, .. }) => {
                (*own == collation && own == seen).then_some(View::AsStored)?
            }
            (own, seen) if own == seen => View::AsStored,
            (DataType::Int { .. } | DataType::Decimal { .. }, DataType::Double { .. }) => {
                View::AsDouble
            }
            _ => return None,
        };
        Some((self.position(stored)?, view))
    }

    fn position(&self, expr: &Expr) -> Option<usize> {
        match expr.kind {
            ExprKind::Column(slot) if self.slots.contains(&slot) => Some(slot - self.slots.start),
            _ => None,
        }
    }

    fn is_fixed(&self, expr: &Expr) -> bool {
        let mut reads_table = false;
        expr.visit(&mut |node| reads_table |= self.position(node).is_some());
        !reads_table && !expr.is_volatile()
    }
}

/// The comparison that is true exactly when `operator` is false.
fn opposite(operator: Comparison) -> Option<Comparison> {
    Some(match operator {
        Comparison::Equal => Comparison::NotEqual,
        Comparison::NotEqual => Comparison::Equal,
        Comparison::Less => Comparison::GreaterOrEqual,
        Comparison::LessOrEqual => Comparison::Greater,
        Comparison::Greater => Comparison::LessOrEqual,
        Comparison::GreaterOrEqual => Comparison::Less,
        Comparison::NullSafeEqual => return None,
    })
}
