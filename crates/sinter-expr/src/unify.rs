//! The one type that holds the values of several operands, as in CASE and UNION.

use sinter_types::{Collation, DataType, IntSize, Result, StringForm};

use crate::coercibility::{Coercibility, Derivation};
use crate::typing::{Numeric, decimal_type, double_type, string_type};
use crate::{Expr, ExprKind};

impl Expr {
    /// The column in `slot` that holds the values of all `operands` of a set operation.
    pub fn united(slot: usize, operands: &[&Self]) -> Result<Self> {
        let (data_type, coercibility) = unify_by(operands, Derivation::for_union)?;
        let nullable = operands.iter().any(|operand| operand.nullable);
        Ok(Self { kind: ExprKind::Column(slot), data_type, nullable, coercibility })
    }
}

/// One type for the values of all `operands`, as in CASE and COALESCE.
pub fn common_type(operands: &[&Expr], operation: &str) -> Result<DataType> {
    Ok(unify(operands, operation, Collation::default())?.0)
}

/// `numbers` is the collation for when only numbers and temporal values make up a string.
pub(crate) fn unify(
    operands: &[&Expr],
    operation: &str,
    numbers: Collation,
) -> Result<(DataType, Coercibility)> {
    unify_by(operands, |operands| Derivation::for_result(operands, operation, numbers))
}

fn unify_by(
    operands: &[&Expr],
    derive: impl FnOnce(&[&Expr]) -> Result<Derivation>,
) -> Result<(DataType, Coercibility)> {
    let typed: Vec<_> =
        operands.iter().copied().filter(|operand| operand.data_type != DataType::Null).collect();
    let all = |wanted: fn(&DataType) -> bool| typed.iter().all(|each| wanted(&each.data_type));
    let data_type = if typed.is_empty() {
        DataType::Null
    } else if typed.iter().any(|operand| operand.is_property()) {
        DataType::Property
    } else if all(DataType::is_numeric) {
        common_number(&typed)
    } else if all(DataType::is_temporal) {
        common_temporal(&typed)
    } else if all(|data_type| *data_type == DataType::Json) {
        DataType::Json
    } else {
        let derivation = derive(operands)?;
        return Ok((common_string(&typed, derivation.collation), derivation.coercibility));
    };
    let coercibility = Coercibility::Implicit.for_type(&data_type);
    Ok((data_type, coercibility))
}

fn most<T: Ord + Default>(operands: &[&Expr], measure: impl Fn(&Expr) -> T) -> T {
    operands.iter().map(|operand| measure(operand)).max().unwrap_or_default()
}

fn common_number(operands: &[&Expr]) -> DataType {
    let (digits, scale) = (most(operands, Expr::integer_digits), most(operands, Expr::scale));
    // MySQL merges from the left, and lets a FLOAT absorb a BIGINT but not the reverse.
    let mut has_float = false;
    let fits_float = operands.iter().all(|operand| {
        has_float |= matches!(operand.data_type, DataType::Float { .. });
        match operand.data_type {
            DataType::Int { size: IntSize::Big, .. } => has_float,
            DataType::Int { size, .. } => size < IntSize::Regular,
            DataType::Float { .. } | DataType::Year => true,
            _ => false,
        }
    });
    match operands.iter().map(|operand| operand.numeric()).max() {
        Some(Numeric::Int) => common_integer(operands, digits),
        Some(Numeric::Decimal) => decimal_type(digits, scale),
        _ => match double_type(digits + 2, scale) {
            DataType::Double { digits, .. } if fits_float => DataType::float(digits),
            double => double,
        },
    }
}

fn common_integer(operands: &[&Expr], digits: u32) -> DataType {
    let types = || operands.iter().map(|operand| &operand.data_type);
    if types().all(|data_type| *data_type == DataType::Year) {
        return DataType::Year;
    }
    if types().all(|data_type| matches!(data_type, DataType::Bit { .. })) {
        return DataType::Bit { bits: digits as u8 };
    }
    let unsigned = types().all(DataType::is_unsigned);
    let holds_all = |size: &IntSize| {
        let range = size.range(unsigned);
        types().filter_map(DataType::integer_range).all(|each| each.end() <= range.end())
    };
    let sizes = [IntSize::Tiny, IntSize::Small, IntSize::Medium, IntSize::Regular, IntSize::Big];
    let width = Some(digits as u8 + u8::from(!unsigned));
    match sizes.into_iter().find(holds_all) {
        Some(size) => DataType::Int { size, unsigned, width, zerofill: false },
        None => decimal_type(digits, 0),
    }
}

fn common_temporal(operands: &[&Expr]) -> DataType {
    let precision = most(operands, |operand| operand.data_type.scale());
    let all = |wanted: fn(&DataType) -> bool| operands.iter().all(|each| wanted(&each.data_type));
    if all(|data_type| *data_type == DataType::Date) {
        DataType::Date
    } else if all(|data_type| matches!(data_type, DataType::Time { .. })) {
        DataType::Time { precision }
    } else if all(|data_type| matches!(data_type, DataType::Timestamp { .. })) {
        DataType::Timestamp { precision }
    } else {
        DataType::DateTime { precision }
    }
}

fn common_string(operands: &[&Expr], collation: Collation) -> DataType {
    let length = most(operands, |operand| operand.length_in(collation));
    let form = |operand: &&Expr| match operand.data_type {
        DataType::String { form, .. } => form,
        DataType::Json => StringForm::Large,
        _ => StringForm::Varying,
    };
    match operands.iter().map(form).max() {
        Some(StringForm::Varying) | None => string_type(length, collation),
        Some(form) => {
            DataType::String { form, length: length.try_into().unwrap_or(u32::MAX), collation }
        }
    }
}
