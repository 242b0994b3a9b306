//! CASE and COALESCE, which evaluate only the operands that they need.

use sinter_types::Result;

use crate::expr::Sharing;
use crate::typing::unify;
use crate::{Comparison, Expr, ExprKind, Settings};

/// `branches` holds conditions and results in turn, and last the result for when none holds.
pub(crate) fn case(branches: Vec<Expr>, operation: &str, settings: &Settings) -> Result<Expr> {
    let count = branches.len();
    let is_result = |position: usize| position % 2 == 1 || position + 1 == count;
    let results: Vec<_> = (branches.iter().enumerate())
        .filter_map(|(position, branch)| is_result(position).then_some(branch))
        .collect();
    let (data_type, coercibility) = unify(&results, operation, settings.collation)?;
    let nullable = results.iter().any(|result| result.nullable);
    let branches = branches.into_iter().enumerate().map(|(position, branch)| {
        if is_result(position) { branch.converted_to(&data_type) } else { branch.into_condition() }
    });
    Ok(Expr { kind: ExprKind::Case(branches.collect()), data_type, nullable, coercibility })
}

/// `CASE operand WHEN ..`, where `branches` holds values in place of conditions.
pub(crate) fn simple_case(operand: Expr, branches: Vec<Expr>, settings: &Settings) -> Result<Expr> {
    let mut sharing = Sharing::default();
    let operand = sharing.share(operand);
    let count = branches.len();
    let branches = branches.into_iter().enumerate().map(|(position, branch)| {
        if position % 2 == 1 || position + 1 == count {
            return Ok(branch);
        }
        Expr::compare_leniently(Comparison::Equal, operand.clone(), branch, "case")
    });
    Ok(sharing.finish(case(branches.collect::<Result<_>>()?, "case", settings)?))
}

pub(crate) fn coalesce(operands: Vec<Expr>, operation: &str, settings: &Settings) -> Result<Expr> {
    let (data_type, coercibility) =
        unify(&operands.iter().collect::<Vec<_>>(), operation, settings.collation)?;
    let nullable = operands.iter().all(|operand| operand.nullable);
    let operands = operands.into_iter().map(|operand| operand.converted_to(&data_type)).collect();
    Ok(Expr { kind: ExprKind::Coalesce(operands), data_type, nullable, coercibility })
}
