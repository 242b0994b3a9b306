//! What a change of type means for the values that are stored.
//!
//! Rows and keys hold values without their declared width, so most wider types take them as they
//! are. The one conversion that a read makes is to give a number its column's decimals.

use sinter_types::{Charset, Collation, DataType, StringForm};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    /// Every value of the old type is one of the new.
    Always,
    /// A value either stays as it is, or is too large.
    IfSmallEnough,
    /// Values may take another form.
    Converted,
}

pub fn fit(from: &DataType, to: &DataType) -> Fit {
    use DataType::*;
    let narrower_unless = |is_wider| if is_wider { Fit::Always } else { Fit::IfSmallEnough };
    let converted_unless = |is_wider| if is_wider { Fit::Always } else { Fit::Converted };
    let keeps_sign = from.is_unsigned() || !to.is_unsigned();
    match (from, to) {
        _ if from == to => Fit::Always,
        (Int { .. }, Int { .. }) | (Bit { .. }, Bit { .. }) => {
            let ranges = from.integer_range().zip(to.integer_range());
            narrower_unless(
                ranges
                    .is_some_and(|(from, to)| to.contains(from.start()) && to.contains(from.end())),
            )
        }
        (Int { .. } | Decimal { .. }, Decimal { scale, .. }) => {
            let is_wider = keeps_sign && integer_digits(from) <= integer_digits(to);
            match from {
                Decimal { scale: before, .. } if before == scale => narrower_unless(is_wider),
                _ => converted_unless(is_wider && from.scale() <= *scale),
            }
        }
        (Float { .. }, Float { digits: None, .. })
        | (Float { .. } | Double { .. }, Double { digits: None, .. }) => {
            narrower_unless(keeps_sign)
        }
        (Date | DateTime { .. }, DateTime { .. })
        | (Time { .. }, Time { .. })
        | (Timestamp { .. }, Timestamp { .. }) => converted_unless(from.scale() <= to.scale()),
        (Enum { members: before, .. }, Enum { members, .. })
        | (Set { members: before, .. }, Set { members, .. }) => {
            converted_unless(members.starts_with(before))
        }
        (String { .. }, String { .. }) => fit_string(from, to),
        _ => Fit::Converted,
    }
}

pub fn keeps_every_value(from: &DataType, to: &DataType) -> bool {
    fit(from, to) == Fit::Always
}

/// Whether expressions give the same results after a change that keeps the values.
pub fn computes_alike(from: &DataType, to: &DataType) -> bool {
    match (from, to) {
        (DataType::Int { zerofill: false, .. }, DataType::Int { zerofill: false, .. }) => {
            from.is_unsigned() == to.is_unsigned()
        }
        (DataType::String { .. }, DataType::String { .. }) => from.collation() == to.collation(),
        _ => from == to,
    }
}

/// Whether a change that keeps the values keeps their keys too.
pub fn sorts_alike(from: &DataType, to: &DataType) -> bool {
    !to.is_string() || from.collation() == to.collation()
}

fn integer_digits(number: &DataType) -> u32 {
    match number {
        DataType::Decimal { precision, scale, .. } => (precision - scale).into(),
        _ => number.integer_range().map_or(0, |range| range.end().ilog10() + 1),
    }
}

fn fit_string(from: &DataType, to: &DataType) -> Fit {
    let (
        &DataType::String { form: old_form, length: old_length, collation: old_collation },
        &DataType::String { form, length, collation },
    ) = (from, to)
    else {
        return Fit::Converted;
    };
    let (old_charset, charset) = (old_collation.charset(), collation.charset());
    // CHAR drops trailing spaces, and BINARY pads to its length.
    let reshapes = form == StringForm::Fixed
        && (old_form != StringForm::Fixed || collation == Collation::Binary);
    if reshapes || !has_all_characters(charset, old_charset) {
        return Fit::Converted;
    }
    let growth = match (old_form, form) {
        (_, StringForm::Fixed | StringForm::Varying) => 1,
        (StringForm::Large, _) if old_charset != Charset::Latin1 => 1,
        (_, StringForm::Large) => charset.max_bytes_per_char(),
    };
    if old_length.saturating_mul(growth) <= length {
        Fit::Always
    } else if (old_form, old_charset) == (form, charset) {
        Fit::IfSmallEnough
    } else {
        Fit::Converted
    }
}

/// Text is stored as UTF-8, whatever its character set.
fn has_all_characters(charset: Charset, of: Charset) -> bool {
    match of {
        _ if of == charset => true,
        Charset::Ascii => charset != Charset::Binary,
        Charset::Latin1 | Charset::Utf8mb3 => charset.is_unicode(),
        Charset::Utf8mb4 | Charset::Binary => false,
    }
}
