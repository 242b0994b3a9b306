//! GROUP_CONCAT. It holds little more than `group_concat_max_len` bytes, even while it sorts.

use std::borrow::Cow;

use foldhash::HashSet;
use sinter_sql::ast;
use sinter_types::{Collation, Context, DataType, Result, StringForm, Value, key};

use super::Aggregate;
use crate::coercibility::Derivation;
use crate::conversion::convert;
use crate::typing::string_type;
use crate::{Env, Expr, Scope, bind, errors};

/// Up to this limit the result is a VARCHAR, and beyond it a TEXT.
const MAX_VARCHAR_RESULT: usize = 512;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct GroupConcat {
    /// Each with whether it is descending.
    pub order: Vec<(Expr, bool)>,
    separator: String,
    max_bytes: usize,
}

/// One row: its sort key and its text.
type Piece = (Vec<u8>, Vec<u8>);

fn piece_bytes((sort_key, text): &Piece) -> usize {
    size_of::<Piece>() + sort_key.len() + text.len()
}

#[derive(Clone, Debug, Default)]
pub(super) struct Pieces {
    rows: Vec<Piece>,
    pub memory_bytes: usize,
    /// Their length, with a separator after each.
    bytes: usize,
    /// How many rows the last pruning kept.
    kept: usize,
}

impl GroupConcat {
    pub fn bind(
        aggregate: &mut Aggregate,
        call: &ast::Aggregate,
        scope: &mut dyn Scope,
    ) -> Result<()> {
        let mut order = Vec::new();
        let mut positions = HashSet::default();
        for item in &call.order_by {
            let expr = match item.expr {
                ast::Expr::Literal(ast::Literal::Integer(position))
                    if !positions.insert(position) =>
                {
                    continue;
                }
                ast::Expr::Literal(ast::Literal::Integer(position)) => (position.checked_sub(1))
                    .and_then(|index| aggregate.arguments.get(index as usize).cloned())
                    .ok_or_else(|| errors::unknown_order_column(position))?,
                _ => bind(&item.expr, scope)?,
            };
            order.push((expr, item.descending));
        }
        let settings = scope.settings();
        let arguments: Vec<_> = aggregate.arguments.iter().collect();
        let Derivation { collation, coercibility } =
            Derivation::for_result(&arguments, "group_concat", settings.collation)?;
        let max_bytes = settings.group_concat_max_len;
        aggregate.coercibility = coercibility;
        aggregate.data_type = if max_bytes <= MAX_VARCHAR_RESULT {
            string_type(max_bytes as u64, collation)
        } else {
            let length = u32::try_from(max_bytes).unwrap_or(u32::MAX).max(0xFFFF);
            DataType::String { form: StringForm::Large, length, collation }
        };
        let separator = call.separator.clone().unwrap_or_else(|| ",".into());
        aggregate.concatenation = Some(Self { order, separator, max_bytes });
        Ok(())
    }

    pub fn add(
        &self,
        aggregate: &Aggregate,
        pieces: &mut Pieces,
        values: &[Cow<Value>],
        row: &[Value],
        env: &Env,
    ) -> Result<()> {
        let (mut sort_key, mut text) = (Vec::new(), Vec::new());
        for (expr, descending) in &self.order {
            let value = expr.eval(row, env)?;
            key::encode(&value, expr.data_type.collation(), *descending, &mut sort_key);
        }
        for (value, Expr { data_type, .. }) in values.iter().zip(&aggregate.arguments) {
            // MySQL finds duplicates with a tree, so DISTINCT values come out sorted.
            if aggregate.distinct && self.order.is_empty() {
                key::encode(value, data_type.collation(), false, &mut sort_key);
            }
            let is_bits = matches!(data_type, DataType::Bit { .. });
            let from = if is_bits { &DataType::BIGINT_UNSIGNED } else { data_type };
            let string = convert(Cow::Borrowed(value), from, &aggregate.data_type, env.context)?;
            text.extend_from_slice(string.as_bytes().unwrap_or_default());
        }
        pieces.bytes += text.len() + self.separator.len();
        let piece = (sort_key, text);
        pieces.memory_bytes += piece_bytes(&piece);
        pieces.rows.push(piece);
        if pieces.bytes / 2 > self.max_bytes && pieces.rows.len() > 2 * pieces.kept {
            self.prune(pieces);
        }
        Ok(())
    }

    /// Sorts the rows, and drops those after the one that crosses the limit.
    fn prune(&self, pieces: &mut Pieces) {
        pieces.rows.sort_by(|(left, _), (right, _)| left.cmp(right));
        pieces.bytes = 0;
        pieces.rows.retain(|(_, text)| {
            let has_room = pieces.bytes.saturating_sub(self.separator.len()) <= self.max_bytes;
            pieces.bytes += if has_room { text.len() + self.separator.len() } else { 0 };
            has_room
        });
        pieces.kept = pieces.rows.len();
        pieces.memory_bytes = pieces.rows.iter().map(piece_bytes).sum();
    }

    pub fn finish(
        &self,
        mut pieces: Pieces,
        data_type: &DataType,
        context: &Context,
    ) -> Result<Value> {
        if pieces.rows.is_empty() {
            return Ok(Value::Null);
        }
        self.prune(&mut pieces);
        let texts: Vec<_> = pieces.rows.into_iter().map(|(_, text)| text).collect();
        let mut joined = texts.join(self.separator.as_bytes());
        if joined.len() > self.max_bytes {
            joined.truncate(self.max_bytes);
            context.complain(errors::group_concat_cut(texts.len()))?;
        }
        if data_type.collation() == Collation::Binary {
            return Ok(Value::Bytes(joined));
        }
        // The cut may have split the last character.
        Ok(joined.utf8_chunks().next().map_or("", |chunk| chunk.valid()).into())
    }
}
