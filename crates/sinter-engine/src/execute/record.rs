//! Rows as bytes, for the operators that keep them: a key to compare, and slots to restore.

use std::borrow::Cow;

use sinter_expr::{Env, Expr};
use sinter_types::{DataType, Result, Rounding, Value, codec, key};

use crate::logical::Side;

/// What a hash table spends on an entry, beside its key.
pub const ENTRY_BYTES: usize = 48;

/// Finds where one run of equal keys ends and the next begins.
#[derive(Default)]
pub struct LastKey(Option<Vec<u8>>);

impl LastKey {
    pub fn changes_to(&mut self, key: &[u8]) -> bool {
        if self.0.as_deref() == Some(key) {
            return false;
        }
        key.clone_into(self.0.get_or_insert_default());
        true
    }
}

/// Drops the digits that a quotient keeps beyond its type while an expression is still at work.
pub fn settled<'a>(value: Cow<'a, Value>, data_type: &DataType) -> Cow<'a, Value> {
    match (value.as_ref(), data_type) {
        (Value::Decimal(number), DataType::Decimal { scale, .. }) if number.scale() > *scale => {
            Cow::Owned(number.round((*scale).into(), Rounding::HalfAwayFromZero).into())
        }
        _ => value,
    }
}

/// Appends one part of a key.
pub fn write_key_part(
    expr: &Expr,
    descending: bool,
    frame: &[Value],
    env: &Env,
    out: &mut Vec<u8>,
) -> Result<()> {
    let value = settled(expr.eval(frame, env)?, &expr.data_type);
    key::encode(&value, expr.data_type.collation(), descending, out);
    Ok(())
}

/// Replaces `out` with bytes that are equal for two rows exactly when all their `keys` are.
pub fn write_key(keys: &[Expr], frame: &[Value], env: &Env, out: &mut Vec<u8>) -> Result<()> {
    out.clear();
    keys.iter().try_for_each(|expr| write_key_part(expr, false, frame, env, out))
}

/// As `write_key`, for the sides of comparisons. False if one is NULL, and so equals nothing.
pub fn write_match_key(
    sides: &[Side],
    frame: &[Value],
    env: &Env,
    out: &mut Vec<u8>,
) -> Result<bool> {
    out.clear();
    for side in sides {
        let value = side.expr.eval(frame, env)?;
        if value.is_null() {
            return Ok(false);
        }
        key::encode(&value, side.collation, false, out);
    }
    Ok(true)
}

/// Appends the values of `slots`.
pub fn save(slots: &[usize], frame: &[Value], out: &mut Vec<u8>) {
    slots.iter().for_each(|&slot| codec::encode(&frame[slot], out));
}

/// Reads back what `save` wrote, and returns what follows it.
pub fn restore<'a>(slots: &[usize], mut saved: &'a [u8], frame: &mut [Value]) -> Result<&'a [u8]> {
    for &slot in slots {
        codec::decode_into(&mut saved, &mut frame[slot])?;
    }
    Ok(saved)
}

/// A field is its length, in this many bytes, and then its own bytes.
pub const LENGTH_BYTES: usize = size_of::<usize>();

pub fn write_field(field: &[u8], out: &mut Vec<u8>) {
    out.extend(field.len().to_le_bytes());
    out.extend(field);
}

pub fn fields(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (length, rest) = bytes.split_first_chunk()?;
        let field;
        (field, bytes) = rest.split_at_checked(usize::from_le_bytes(*length))?;
        Some(field)
    })
}
