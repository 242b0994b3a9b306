//! CASE and COALESCE, which evaluate only the operands that they need.

use sinter_types::{Collation, DataType, Result};

use crate::expr::Sharing;
use crate::typing::{Numeric, UNSIGNED};
use crate::unify::unify;
use crate::{Comparison, Expr, ExprKind, Settings};

/// `branches` holds conditions and results in turn, and last the result for when none holds.
pub(crate) fn case(branches: Vec<Expr>, operation: &str, settings: &Settings) -> Result<Expr> {
    let count = branches.len();

    let results: Vec<_> = (branches.iter().enumerate())
        .filter_map(|(position, branch)| is_result(position, count).then_some(branch))
        .collect();
    let (data_type, coercibility) = unify(&results, operation, settings.collation)?;
    let nullable = results.iter().any(|result| result.nullable);
    let branches = branches.into_iter().enumerate().map(|(position, branch)| {
        match (is_result(position, count), &data_type, &branch.data_type) {
            (true, DataType::Decimal { .. }, _) => branch.into_numeric(Numeric::Decimal),
            (true, ..) => branch.converted_to(&data_type),
            // Here alone, a JSON value is true as a number is.
            (false, _, DataType::Json) => branch.into_numeric(Numeric::Double),
            (false, ..) => branch.into_condition(),
        }
    });
    Ok(Expr { kind: ExprKind::Case(branches.collect()), data_type, nullable, coercibility })
}

fn is_result(position: usize, count: usize) -> bool {
    position % 2 == 1 || position + 1 == count
}

impl Expr {
    /// A DECIMAL CASE is written out with the decimals of the result that it chose, not with those
    /// of its type. This makes it give that text, so it suits only what is about to be written.
    pub fn write_out_choice(&mut self) {
        match &mut self.kind {
            _ if !matches!(self.data_type, DataType::Decimal { .. }) => {}
            ExprKind::Let { body, .. } => body.write_out_choice(),
            ExprKind::Case(branches) => {
                let count = branches.len();
                for (position, branch) in branches.iter_mut().enumerate() {
                    if is_result(position, count) {
                        let number = std::mem::replace(branch, Self::null());
                        *branch = number.into_string(Collation::default());
                    }
                }
            }
            _ => {}
        }
    }
}

/// `CASE operand WHEN ..`, where `branches` holds values in place of conditions.
pub(crate) fn simple_case(operand: Expr, branches: Vec<Expr>, settings: &Settings) -> Result<Expr> {
    let mut sharing = Sharing::default();
    let operand = sharing.share(operand);
    let count = branches.len();
    let branches = branches.into_iter().enumerate().map(|(position, branch)| {
        if is_result(position, count) {
            return Ok(branch);
        }
        Expr::compare_leniently(Comparison::Equal, operand.clone(), branch, "case")
    });
    Ok(sharing.finish(case(branches.collect::<Result<_>>()?, "case", settings)?))
}

pub(crate) fn coalesce(operands: Vec<Expr>, operation: &str, settings: &Settings) -> Result<Expr> {
    let (data_type, coercibility) =
        unify(&operands.iter().collect::<Vec<_>>(), operation, settings.collation)?;
    let data_type = bits_as_number(data_type);
    let nullable = operands.iter().all(|operand| operand.nullable);
    let operands = operands.into_iter().map(|operand| operand.converted_to(&data_type)).collect();
    Ok(Expr { kind: ExprKind::Coalesce(operands), data_type, nullable, coercibility })
}

/// COALESCE, GREATEST and LEAST show a BIT as a number, where CASE shows its bytes.
pub(crate) fn bits_as_number(data_type: DataType) -> DataType {
    if matches!(data_type, DataType::Bit { .. }) { UNSIGNED } else { data_type }
}
