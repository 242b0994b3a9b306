//! Finds the expressions of indexed generated columns in a query.
//!
//! What is found only guides the choice of an index. Rows are still tested by the condition itself.

use sinter_catalog::{Column, Table};
use sinter_expr::{Arithmetic, Coercibility, Expr, ExprKind};
use sinter_types::{Charset, Context, DataType, StringForm};

use crate::logical::reads_frame;
use crate::stored_expr;

/// The expressions whose values the indexes of some tables hold.
#[derive(Default)]
pub struct Computed {
    forms: Vec<Form>,
}

struct Form {
    shape: Expr,
    slot: usize,
    is_array: bool,
}

impl Computed {
    pub fn of(table: &Table, first_slot: usize, context: &Context) -> Self {
        let mut computed = Self::default();
        computed.add(table, first_slot, context);
        computed
    }

    pub fn add(&mut self, table: &Table, first_slot: usize, context: &Context) {
        let is_indexed = |column: &Column| {
            table.indexes.iter().flat_map(|index| &index.parts).any(|it| it.column == column.id)
        };
        for (slot, column) in (first_slot..).zip(&table.columns) {
            let generated = column.generated.as_ref().filter(|_| is_indexed(column));
            let bound =
                generated.and_then(|it| stored_expr::bind_in(&it.expression, table, context).ok());
            let bound = bound.filter(|expr| !depends_on_time_zone(expr) && !has_spare_digits(expr));
            let is_held = |expr: &&Expr| {
                let is_column = matches!(expr.kind, ExprKind::Column(_));
                column.is_array || (!is_column && holds_exactly(&column.data_type, &expr.data_type))
            };
            let forms = std::iter::successors(bound.as_ref(), |expr| uncast(expr)).filter(is_held);
            let is_array = column.is_array;
            self.forms.extend(forms.map(|it| Form {
                shape: shape(it, first_slot),
                slot,
                is_array,
            }));
        }
    }

    /// The condition with columns in place of the expressions that they hold, unless none can.
    pub fn by_columns(&self, condition: &Expr) -> Option<Expr> {
        let mut condition = (!self.forms.is_empty()).then(|| condition.clone())?;
        self.replace_in_test(&mut condition);
        Some(condition)
    }

    /// The slot of a column that holds the expression's value.
    pub fn slot_of(&self, expr: &Expr) -> Option<usize> {
        self.find(expr, false)
    }

    /// As `slot_of`, or the slot of a plain column.
    pub fn column_of(&self, expr: &Expr) -> Option<usize> {
        match expr.kind {
            ExprKind::Column(slot) => Some(slot),
            _ => self.slot_of(expr),
        }
    }

    fn find(&self, expr: &Expr, is_array: bool) -> Option<usize> {
        if self.forms.is_empty() || !reads_frame(expr) {
            return None;
        }
        let Expr { kind, data_type, .. } = shape(expr, 0);
        let is_same = |form: &&Form| {
            form.is_array == is_array
                && form.shape.kind == kind
                && form.shape.data_type == data_type
        };
        self.forms.iter().find(is_same).map(|form| form.slot)
    }

    fn replace_in_test(&self, test: &mut Expr) {
        if matches!(test.kind, ExprKind::And(_) | ExprKind::Or(_) | ExprKind::Not(_)) {
            return test.children_mut().for_each(|term| self.replace_in_test(term));
        }
        let is_array = matches!(test.kind, ExprKind::Call(_));
        test.children_mut().for_each(|operand| self.replace(operand, is_array));
    }

    fn replace(&self, operand: &mut Expr, is_array: bool) {
        match (self.find(operand, is_array), &mut operand.kind) {
            (Some(slot), kind) => *kind = ExprKind::Column(slot),
            (None, ExprKind::Convert(inner)) => self.replace(inner, is_array),
            (None, _) => {}
        }
    }
}

/// The stored value is that of the session which wrote the row.
fn depends_on_time_zone(expr: &Expr) -> bool {
    let mut found = false;
    expr.visit(&mut |node| found |= matches!(node.data_type, DataType::Timestamp { .. }));
    found
}

/// A quotient is compared with more digits than its type, and so its column, has.
fn has_spare_digits(expr: &Expr) -> bool {
    match &expr.kind {
        _ if !matches!(expr.data_type, DataType::Decimal { .. }) => false,
        ExprKind::Arithmetic { operator: Arithmetic::Divide { .. }, .. } => true,
        ExprKind::Call(call) if matches!(call.name(), "round" | "truncate" | "cast_as_decimal") => {
            false
        }
        _ => expr.children().any(has_spare_digits),
    }
}

fn holds_exactly(column: &DataType, result: &DataType) -> bool {
    match (column, result) {
        (DataType::Int { .. }, DataType::Int { .. }) => true,
        (DataType::Double { digits: None, .. }, DataType::Double { .. }) => true,
        (DataType::Decimal { scale, .. }, DataType::Decimal { scale: needed, .. }) => {
            scale >= needed
        }
        (DataType::String { form, collation, .. }, DataType::String { collation: own, .. }) => {
            *form != StringForm::Fixed && collation == own
        }
        _ => column == result,
    }
}

/// As in MySQL, an index on `CAST(text AS CHAR(n))` also serves the text itself.
fn uncast(expr: &Expr) -> Option<&Expr> {
    let is_cast = match &expr.kind {
        ExprKind::Call(call) => call.name() == "cast_as_char",
        kind => matches!(kind, ExprKind::Convert(_)),
    };
    let is_unicode = |expr: &Expr| expr.data_type.collation().charset() == Charset::Utf8mb4;
    let is_text = |expr: &Expr| expr.data_type.is_string() && is_unicode(expr);
    expr.children().next().filter(|operand| is_cast && is_text(expr) && is_text(operand))
}

/// The expression without what varies between its uses: whether an outer join can make it NULL, and
/// the connection's collation.
fn shape(expr: &Expr, first_slot: usize) -> Expr {
    fn level(expr: &mut Expr, first_slot: usize) {
        expr.nullable = true;
        match &mut expr.kind {
            ExprKind::Column(slot) => *slot += first_slot,
            ExprKind::Literal(value)
                if value.as_text().is_some() && expr.coercibility == Coercibility::Coercible =>
            {
                expr.data_type = DataType::Null;
            }
            _ => {}
        }
        expr.children_mut().for_each(|child| level(child, first_slot));
    }
    let mut shape = expr.clone();
    level(&mut shape, first_slot);
    shape
}
