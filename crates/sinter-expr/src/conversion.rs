//! Implicit conversions: where they are needed, which can be done at once, and how they run.

use std::borrow::Cow;

use sinter_types::{
    Charset, Collation, Context, DataType, DateTime, Json, Result, Time, Value, format_double,
    to_decimal, to_double,
};

use crate::coercibility::{Coercibility, Derivation, can_hold};
use crate::functions::{Call, Function, temporal};
use crate::typing::{Numeric, UNSIGNED, WIDEST_DECIMAL, decimal_type, integer_type, string_type};
use crate::{Expr, ExprKind, cast, errors};

impl Expr {
    /// Gives values in the representation of `target`. Where they have it already, as any two
    /// integer types do, the expression stays as it is, its own type included.
    pub fn converted_to(self, target: &DataType) -> Self {
        let expr = self.assigned_to(target);
        if !needs_conversion(&expr.data_type, target) {
            return expr;
        }
        expr.checked_for(target).retyped(target.clone())
    }

    /// Fails for text that would turn into `?` on its way to `target`. Only a cast may lose text.
    fn checked_for(self, target: &DataType) -> Self {
        static CHECKED: Function = Function::operator("representable", check_characters);
        let is_text =
            |data_type| matches!(data_type, &DataType::String { .. }) && !is_binary(data_type);
        let charset = target.collation().charset();
        let is_safe = match &self.kind {
            _ if !is_text(&self.data_type) || !is_text(target) => true,
            ExprKind::Literal(Value::Text(text)) => charset.first_missing(text).is_none(),
            // A parameter has a check and an error of its own.
            ExprKind::Literal(_) | ExprKind::Parameter(_) => true,
            _ => can_hold(charset, self.data_type.collation().charset()),
        };
        if is_safe {
            return self;
        }
        let (data_type, coercibility) = (self.data_type.clone(), self.coercibility);
        Self { coercibility, ..CHECKED.applied_to(vec![self], data_type).prepared_with(charset) }
    }

    /// Settles what `0x41` means beside a value or a column of type `target`: 65 or 'A'.
    /// Likewise for a computed date that is typed as a string.
    pub fn assigned_to(self, target: &DataType) -> Self {
        if target.is_numeric() && temporal::is_written_out(&self) {
            return temporal::as_number(self);
        }
        let ExprKind::BinaryLiteral { value, unsigned } = self.kind else { return self };
        let bytes = value.as_bytes().unwrap_or_default();
        let significant = bytes.iter().skip_while(|byte| **byte == 0);
        if !target.is_numeric() || significant.clone().count() > size_of::<u64>() {
            return Self { kind: ExprKind::Literal(value), ..self };
        }
        let number = significant.fold(0_u64, |number, byte| number << 8 | u64::from(*byte));
        let largest = u64::MAX >> (8 * size_of::<u64>().saturating_sub(bytes.len().max(1)));
        let unsigned = unsigned || i64::try_from(number).is_err();
        Self::literal(number.into(), integer_type(largest.ilog10() + 1, unsigned))
    }

    /// Converts, and takes on exactly the type `target`.
    pub(crate) fn retyped(mut self, target: DataType) -> Self {
        if target.is_string() {
            self.write_out_choice();
        }
        if target == DataType::Property {
            return self.into_property();
        }
        let mut coercibility = self.coercibility;
        if coercibility == Coercibility::Ignorable && !target.is_string() {
            coercibility = Coercibility::Numeric;
        }
        // Text may be no date, and bytes may be no text.
        let can_fail = target.is_temporal() && !self.data_type.is_temporal()
            || target.is_string() && is_binary(&self.data_type) && !is_binary(&target);
        let nullable = self.nullable || can_fail && self.as_literal().is_none();
        let (kind, nullable) = match self.folded(&target) {
            Some(value) => (ExprKind::Literal(value), nullable),
            // A variable converts whatever it holds when it is read, which may have changed.
            None if matches!(self.kind, ExprKind::UserVariable { .. }) && target.is_numeric() => {
                (self.kind, nullable)
            }
            None => (ExprKind::Convert(Box::new(self)), nullable || can_fail),
        };
        if coercibility != Coercibility::Numeric {
            coercibility = coercibility.for_type(&target);
        }
        Self { kind, data_type: target, nullable, coercibility }
    }

    /// A condition becomes a boolean, and JSON's null becomes NULL.
    fn into_property(self) -> Self {
        let operand = if self.is_boolean() { cast::into_json_value(self) } else { self };
        let nullable = operand.nullable || operand.data_type == DataType::Json;
        let kind = match operand.folded(&DataType::Property) {
            Some(value) => ExprKind::Literal(value),
            None => ExprKind::Convert(Box::new(operand)),
        };
        Self::new(kind, DataType::Property, nullable)
    }

    /// The converted value of a literal, if every session gets the same one, and no warning.
    pub(crate) fn folded(&self, target: &DataType) -> Option<Value> {
        let value = self.as_literal()?;
        let may_name_zone = |text: &[u8]| text.iter().skip(10).any(|byte| b"+-".contains(byte));
        let needs_session = match (&self.data_type, target) {
            (DataType::Timestamp { .. }, _) | (_, DataType::Timestamp { .. }) => true,
            (DataType::Time { .. }, _) if target.has_date() || *target == DataType::Year => true,
            _ => target.is_temporal() && value.as_bytes().is_some_and(may_name_zone),
        };
        if needs_session {
            return None;
        }
        let context = Context::default();
        let converted = convert(Cow::Borrowed(value), &self.data_type, target, &context).ok()?;
        (context.warnings.count() == 0).then(|| converted.into_owned())
    }

    /// Converts for the given kind of arithmetic.
    pub(crate) fn into_numeric(self, numeric: Numeric) -> Self {
        let expr = self.assigned_to(&UNSIGNED);
        let target = match numeric {
            Numeric::Int if expr.numeric() == Numeric::Int => {
                integer_type(expr.integer_digits(), expr.data_type.is_unsigned())
            }
            Numeric::Int => DataType::BIGINT,
            Numeric::Decimal if expr.numeric() == Numeric::Double => WIDEST_DECIMAL,
            Numeric::Decimal => decimal_type(expr.integer_digits(), expr.scale()),
            Numeric::Double => DataType::DOUBLE,
        };
        expr.converted_to(&target)
    }

    pub(crate) fn into_number(self) -> Self {
        let expr = self.assigned_to(&UNSIGNED);
        let numeric = expr.numeric();
        expr.into_numeric(numeric)
    }

    /// Text in the character set of `collation`, or bytes if that is binary.
    pub(crate) fn into_string(self, collation: Collation) -> Self {
        let target = string_type(self.length_in(collation), collation);
        self.converted_to(&target)
    }

    /// A string in its own collation; `numbers` is the collation for what has none.
    pub(crate) fn into_own_string(self, numbers: Collation) -> Self {
        let collation = Derivation::of(&self, numbers).collation;
        self.into_string(collation)
    }

    /// The bytes of a string in its own character set.
    pub(crate) fn into_bytes(self, numbers: Collation) -> Self {
        let string = if self.is_property() { self } else { self.into_own_string(numbers) };
        string.into_string(Collation::Binary)
    }
}

pub(crate) fn is_binary(data_type: &DataType) -> bool {
    data_type.is_string() && data_type.collation() == Collation::Binary
}

/// Whether it makes a bit operation work on bytes. `0x41` does not: alone, it is a number.
pub(crate) fn is_byte_operand(operand: &Expr) -> bool {
    is_binary(&operand.data_type) && !matches!(operand.kind, ExprKind::BinaryLiteral { .. })
}

fn needs_conversion(from: &DataType, to: &DataType) -> bool {
    use DataType::*;
    match (from, to) {
        (Null, _)
        | (Int { .. } | Bit { .. } | Year | Enum { .. } | Set { .. }, Int { .. })
        | (Bit { .. }, Bit { .. })
        | (Decimal { .. }, Decimal { .. })
        | (Float { .. }, Float { .. })
        | (Float { .. } | Double { .. }, Double { .. })
        | (Date, DateTime { .. }) => false,
        (DateTime { .. }, DateTime { .. })
        | (Timestamp { .. }, Timestamp { .. })
        | (Time { .. }, Time { .. }) => from.scale() > to.scale(),
        (String { collation: from, .. }, String { collation: to, .. }) => {
            let (from, to) = (from.charset(), to.charset());
            from != to && (to != Charset::Utf8mb4 || from == Charset::Binary)
        }
        _ => from != to,
    }
}

fn check_characters(call: &Call) -> Result<Value> {
    let (text, from) = (call.text(0)?, call.collation.charset());
    match call.prepared::<Charset>() {
        Some(to) if to.first_missing(text).is_some() => {
            Err(errors::cannot_convert(&from.encode(text), from, *to))
        }
        _ => Ok(text.into()),
    }
}

/// Refuses what would become `?` or NULL, and so match rows that the client never asked for.
pub(crate) fn check_parameter(value: &Value, from: &DataType, to: &DataType) -> Result<()> {
    let (collation, charset) = (to.collation(), to.collation().charset());
    let is_lost = to.is_string()
        && !is_binary(to)
        && match value {
            Value::Text(text) => charset.first_missing(text).is_some(),
            Value::Bytes(bytes) => charset.decode(bytes).is_err(),
            _ => false,
        };
    if is_lost {
        return Err(errors::unconvertible_parameter(from.collation().name(), collation.name()));
    }
    Ok(())
}

/// Unlike a cast, it keeps all the digits of a decimal.
pub(crate) fn convert<'a>(
    value: Cow<'a, Value>,
    from: &DataType,
    to: &DataType,
    context: &Context,
) -> Result<Cow<'a, Value>> {
    let converted = match (&*value, to) {
        (Value::Null, _) | (Value::Decimal(_), DataType::Decimal { .. }) => return Ok(value),
        (Value::Text(_), DataType::String { .. }) if !needs_conversion(from, to) => {
            return Ok(value);
        }
        (other, DataType::Decimal { .. }) => to_decimal(other, from, context)?.into(),
        (Value::Int(integer), DataType::Double { .. }) => (*integer as f64).into(),
        (other, _) => sinter_types::convert(other, from, to, context)?,
    };
    Ok(Cow::Owned(converted))
}

/// A value as a condition: whether it is a number other than zero.
pub(crate) fn truth(value: &Value, from: &DataType, context: &Context) -> Result<Option<bool>> {
    Ok(match value {
        Value::Null => None,
        Value::Int(integer) => Some(*integer != 0),
        Value::Decimal(decimal) => Some(!decimal.is_zero()),
        Value::Double(double) => Some(*double != 0.0),
        // It is compared with the JSON number 0, so even `false` and `null` are true.
        Value::Json(json) => Some(json.compare(&Json::Int(0)).is_ne()),
        other => Some(to_double(other, from, context)? != 0.0),
    })
}

/// A value as an error message quotes it.
pub(crate) fn quoted(value: &Value) -> String {
    match value {
        Value::Null => "NULL".into(),
        Value::Int(integer) => integer.to_string(),
        Value::Decimal(decimal) => decimal.to_string(),
        Value::Double(double) => format_double(*double),
        Value::Text(text) => text.clone(),
        Value::Bytes(bytes) => String::from_utf8_lossy(bytes).into_owned(),
        Value::DateTime(moment) => moment.to_string(),
        Value::Time(time) => time.to_string(),
        Value::Json(json) => json.to_string(),
        Value::Property(property) => String::from_utf8_lossy(&property.text()).into_owned(),
    }
}

/// A value that is no date or time becomes the zero one, not NULL.
pub(crate) fn temporal_or_zero(operand: Expr, target: DataType) -> Expr {
    static OR_ZERO: Function = Function::operator("temporal", |call| {
        let (value, from) = (call.value(0), call.argument_type(0));
        Ok(match sinter_types::convert(value, from, call.data_type, call.context)? {
            Value::Null if call.data_type.has_date() => DateTime::ZERO.into(),
            Value::Null => Time::ZERO.into(),
            value => value,
        })
    });
    if operand.data_type.is_temporal() || operand.folded(&target).is_some() {
        return operand.converted_to(&target);
    }
    OR_ZERO.applied_to(vec![operand], target)
}
