//! From the syntax tree to the typed tree.

mod rows;

use sinter_sql::ast::{self, BinaryOperator};
use sinter_types::Result;
use sinter_types::errors::unsupported;

use crate::expr::{exactly, only};
use crate::functions::temporal::interval;
use crate::{
    Arithmetic, Expr, Scope, Settings, arithmetic, bits, cast, conditional, errors, functions,
    literal, predicates, variables,
};

/// Resolves names through `scope`, and settles every type and conversion.
pub fn bind(expr: &ast::Expr, scope: &mut dyn Scope) -> Result<Expr> {
    if let Some(resolved) = scope.resolve(expr)? {
        return Ok(resolved);
    }
    // Only this function recurses, and it is kept small so that deep trees need little stack.
    match expr {
        ast::Expr::Compare { operator, left, right } if is_row(left) => {
            rows::compare(*operator, left, right, scope)
        }
        ast::Expr::InList { operand, list, negated } if is_row(operand) => {
            rows::in_list(operand, list, scope).map(|test| test.negated_if(*negated))
        }
        ast::Expr::UserVariable(name) => {
            Ok(variables::reference(name, &scope.user_variable_type(name)))
        }
        _ => {
            let operands = bind_operands(expr, scope)?;
            combine(expr, operands, &scope.settings())
        }
    }
}

fn is_row(expr: &ast::Expr) -> bool {
    matches!(expr, ast::Expr::Row(_))
}

fn bind_operands(expr: &ast::Expr, scope: &mut dyn Scope) -> Result<Vec<Expr>> {
    let mut operands = Ok(Vec::new());
    expr.for_each_child(&mut |child| {
        if let Ok(bound) = &mut operands {
            match bind(child, scope) {
                Ok(operand) => bound.push(operand),
                Err(error) => operands = Err(error),
            }
        }
    });
    operands
}

/// Builds the node for `expr` over its bound children.
fn combine(expr: &ast::Expr, operands: Vec<Expr>, settings: &Settings) -> Result<Expr> {
    use ast::Expr as Syntax;
    match expr {
        Syntax::Literal(written) => literal::bind(written, settings),
        Syntax::Assign { variable, .. } => {
            Ok(variables::assignment(variable, only(operands)?, settings.collation))
        }
        Syntax::Negate(_) => Ok(arithmetic::negate(only(operands)?)),
        Syntax::BitNot(_) => Ok(bits::bind(&bits::INVERT, operands)),
        Syntax::Binary { operator, .. } => binary(*operator, operands, settings),
        Syntax::Case(case) => bind_case(case, operands, settings),
        Syntax::Collate { collation, .. } => cast::collate(only(operands)?, *collation),
        Syntax::Cast { target, .. } => cast::bind(only(operands)?, *target, settings),
        Syntax::ConvertCharset { charset, .. } => {
            Ok(cast::to_string(only(operands)?, None, charset.default_collation()))
        }
        Syntax::Call(call) => functions::bind(&call.name, operands, settings),
        Syntax::AddInterval { unit, subtract, .. } => exactly(operands).map(|[operand, amount]| {
            interval::bind_addition(operand, amount, *unit, *subtract, settings)
        }),
        Syntax::Extract { unit, .. } => Ok(interval::bind_extraction(only(operands)?, *unit)),
        Syntax::TimestampDiff { unit, .. } => {
            exactly(operands).map(|[start, end]| interval::bind_difference(start, end, *unit))
        }
        Syntax::Char { charset, .. } => functions::bind_char(operands, *charset, settings),
        Syntax::Trim { side, .. } => functions::bind_trim(*side, operands, settings),
        Syntax::MemberOf { .. } => functions::bind_member_of(operands, settings),
        Syntax::JsonValue(call) => functions::bind_json_value(call, only(operands)?, settings),
        Syntax::SequenceCall(call) => functions::sequence::bind(call, operands, settings),
        Syntax::Row(_) => Err(errors::operand_columns(1)),
        Syntax::Aggregate(_) => Err(errors::misplaced_aggregate()),
        _ => condition(expr, operands, settings),
    }
}

fn condition(expr: &ast::Expr, mut operands: Vec<Expr>, settings: &Settings) -> Result<Expr> {
    use ast::Expr as Syntax;
    Ok(match expr {
        Syntax::And(_) => Expr::and(operands),
        Syntax::Or(_) => Expr::or(operands),
        Syntax::Xor(..) => predicates::xor(operands),
        Syntax::Not(_) => only(operands)?.negated_if(true),
        Syntax::IsNull { negated, .. } => only(operands)?.null_test().negated_if(*negated),
        Syntax::IsTruth { truth, negated, .. } => {
            only(operands)?.truth_test(*truth).negated_if(*negated)
        }
        Syntax::Compare { operator, .. } => {
            let [left, right] = exactly(operands)?;
            Expr::compare(*operator, left, right, settings.context)?
        }
        Syntax::Between { negated, .. } => {
            let [operand, low, high] = exactly(operands)?;
            predicates::between(operand, low, high)?.negated_if(*negated)
        }
        Syntax::InList { list, negated, .. } if list.len() == 1 => {
            let [left, right] = exactly(operands)?;
            let operator =
                if *negated { ast::Comparison::NotEqual } else { ast::Comparison::Equal };
            Expr::compare(operator, left, right, settings.context)?
        }
        Syntax::InList { negated, .. } => {
            let list = operands.split_off(1);
            predicates::in_list(only(operands)?, list)?.negated_if(*negated)
        }
        Syntax::Like { escape, negated, .. } => {
            let escape = escape.as_ref().and_then(|_| operands.pop());
            let [operand, pattern] = exactly(operands)?;
            predicates::like(operand, pattern, escape, settings)?.negated_if(*negated)
        }
        _ => return Err(unsupported("this kind of expression in this place")),
    })
}

fn binary(operator: BinaryOperator, operands: Vec<Expr>, settings: &Settings) -> Result<Expr> {
    let arithmetic = match operator {
        BinaryOperator::Add => Arithmetic::Add,
        BinaryOperator::Subtract => Arithmetic::Subtract,
        BinaryOperator::Multiply => Arithmetic::Multiply,
        BinaryOperator::Divide => {
            Arithmetic::Divide { increment: settings.div_precision_increment }
        }
        BinaryOperator::IntegerDivide => Arithmetic::IntegerDivide,
        BinaryOperator::Modulo => Arithmetic::Modulo,
        BinaryOperator::BitAnd => return Ok(bits::bind(&bits::AND, operands)),
        BinaryOperator::BitOr => return Ok(bits::bind(&bits::OR, operands)),
        BinaryOperator::BitXor => return Ok(bits::bind(&bits::XOR, operands)),
        BinaryOperator::ShiftLeft => return Ok(bits::bind(&bits::SHIFT_LEFT, operands)),
        BinaryOperator::ShiftRight => return Ok(bits::bind(&bits::SHIFT_RIGHT, operands)),
    };
    let [left, right] = exactly(operands)?;
    Ok(arithmetic.bind(left, right, settings))
}

fn bind_case(case: &ast::Case, mut operands: Vec<Expr>, settings: &Settings) -> Result<Expr> {
    if case.otherwise.is_none() {
        operands.push(Expr::null());
    }
    if case.operand.is_none() {
        return conditional::case(operands, "case", settings);
    }
    let branches = operands.split_off(1);
    conditional::simple_case(only(operands)?, branches, settings)
}
