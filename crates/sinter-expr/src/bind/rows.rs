//! Comparisons of rows, such as `(a, b) < (1, 2)`, rewritten into comparisons of their values.

use sinter_sql::ast;
use sinter_types::{Context, Result};

use super::bind;
use crate::expr::Sharing;
use crate::{Comparison, Expr, Scope, errors};

type Pair = (Expr, Expr);

pub(super) fn compare(
    operator: Comparison,
    left: &ast::Expr,
    right: &ast::Expr,
    scope: &mut dyn Scope,
) -> Result<Expr> {
    check_shapes(left, right)?;
    let (left, right) = (bind_values(left, scope)?, bind_values(right, scope)?);
    let pairs = left.into_iter().zip(right);
    let context = scope.settings().context;
    match operator {
        Comparison::Equal | Comparison::NullSafeEqual => {
            each(operator, pairs, context).map(Expr::and)
        }
        Comparison::NotEqual => each(operator, pairs, context).map(Expr::or),
        _ => {
            let mut sharing = Sharing::default();
            let pairs: Vec<_> =
                pairs.map(|(left, right)| (sharing.share(left), sharing.share(right))).collect();
            Ok(sharing.finish(in_order(operator, &pairs, context)?))
        }
    }
}

pub(super) fn in_list(row: &ast::Expr, list: &[ast::Expr], scope: &mut dyn Scope) -> Result<Expr> {
    let mut sharing = Sharing::default();
    let values: Vec<_> =
        bind_values(row, scope)?.into_iter().map(|value| sharing.share(value)).collect();
    let mut matches = Vec::with_capacity(list.len());
    for item in list {
        check_shapes(row, item)?;
        let pairs = values.iter().cloned().zip(bind_values(item, scope)?);
        let terms = pairs
            .map(|(value, item)| Expr::compare_leniently(Comparison::Equal, value, item, " IN "));
        matches.push(Expr::and(terms.collect::<Result<_>>()?));
    }
    Ok(sharing.finish(Expr::or(matches)))
}

fn check_shapes(left: &ast::Expr, right: &ast::Expr) -> Result<()> {
    match (left, right) {
        (ast::Expr::Row(left), ast::Expr::Row(right)) if left.len() == right.len() => {
            left.iter().zip(right).try_for_each(|(left, right)| check_shapes(left, right))
        }
        (ast::Expr::Row(left), _) => Err(errors::operand_columns(left.len())),
        (_, ast::Expr::Row(_)) => Err(errors::operand_columns(1)),
        _ => Ok(()),
    }
}

/// The values of a row and of the rows inside it.
fn bind_values(row: &ast::Expr, scope: &mut dyn Scope) -> Result<Vec<Expr>> {
    let mut values = Vec::new();
    let mut pending = vec![row];
    while let Some(next) = pending.pop() {
        match next {
            ast::Expr::Row(inner) => pending.extend(inner.iter().rev()),
            value => values.push(bind(value, scope)?),
        }
    }
    Ok(values)
}

fn each(
    operator: Comparison,
    pairs: impl Iterator<Item = Pair>,
    context: &Context,
) -> Result<Vec<Expr>> {
    pairs.map(|(left, right)| Expr::compare(operator, left, right, context)).collect()
}

/// The first half decides, unless it is equal. Halving keeps the tree of a wide row shallow.
fn in_order(operator: Comparison, pairs: &[Pair], context: &Context) -> Result<Expr> {
    if pairs.len() < 2 {
        return each(operator, pairs.iter().cloned(), context).map(Expr::and);
    }
    let strictly = match operator {
        Comparison::Less | Comparison::LessOrEqual => Comparison::Less,
        _ => Comparison::Greater,
    };
    let (first, second) = pairs.split_at(pairs.len() / 2);
    let mut tie = each(Comparison::Equal, first.iter().cloned(), context)?;
    tie.push(in_order(operator, second, context)?);
    Ok(Expr::or(vec![in_order(strictly, first, context)?, Expr::and(tie)]))
}
