//! Rewrites that leave a query's result alone and give the join planner more to choose from.

use std::mem;

use sinter_expr::{Comparison, Expr, ExprKind};
use sinter_types::limits::MAX_JOINED_TABLES;

use crate::logical::{Join, Member, Select, Source, SourceKind, substitute};

/// A derived column is copied to each place that reads it, so only small ones are merged.
const MAX_MERGED_EXPRESSION_NODES: usize = 32;

pub fn simplify(select: &mut Select) {
    let is_plain = |member: &Member| {
        matches!(member, Member::Source(Source { kind: SourceKind::Table(_), .. }))
    };
    if select.from.members.iter().all(is_plain) {
        return;
    }
    let mut merger = Merger {
        width: select.width,
        tables: select.from.sources().len(),
        replacements: vec![None; select.width],
    };
    merger.merge_members(&mut select.from, false);
    select.width = merger.width;
    let mut replace = |expr: &mut Expr| merger.replace(expr);
    select.from.for_each_expression_mut(&mut replace);
    select.later_expressions_mut().for_each(replace);
    tighten_outer_joins(&mut select.from);
}

/// Moves the tables of plain derived tables into the enclosing join.
struct Merger {
    width: usize,
    tables: usize,
    /// By slot of a merged table: the expression that computes it.
    replacements: Vec<Option<Expr>>,
}

impl Merger {
    fn merge_members(&mut self, join: &mut Join, is_optional: bool) {
        for mut member in mem::take(&mut join.members) {
            match &mut member {
                Member::Optional(inner) => self.merge_members(inner, true),
                Member::Source(Source {
                    slots,
                    kind: SourceKind::Derived { query, arguments },
                    ..
                }) => {
                    simplify(query);
                    if self.can_merge(query, arguments, is_optional) {
                        join.absorb(self.merge(mem::take(&mut **query), arguments, slots.start));
                        continue;
                    }
                }
                Member::Source(_) => {}
            }
            join.members.push(member);
        }
    }

    fn can_merge(&self, query: &Select, arguments: &[Expr], is_optional: bool) -> bool {
        let is_simple = |expr: &Expr| {
            let mut nodes = 0;
            expr.visit(&mut |_| nodes += 1);
            // An outer join nulls slots; any other expression would keep a value.
            let follows_nulls = !is_optional || matches!(expr.kind, ExprKind::Column(_));
            nodes <= MAX_MERGED_EXPRESSION_NODES && follows_nulls && !expr.is_volatile()
        };
        let is_name = |expr: &Expr| matches!(expr.kind, ExprKind::Column(_) | ExprKind::Outer(_));
        // These sources read the arguments of their own query, which a merge would take away.
        let has_own_frame = |source: &&Source| {
            matches!(
                source.kind,
                SourceKind::Table(_) | SourceKind::System(_) | SourceKind::Derived { .. }
            )
        };
        let sources = query.from.sources();
        query.grouping.is_none()
            && query.having.is_none()
            && query.windows.is_empty()
            && !query.distinct
            && query.limit.is_none()
            && query.order.is_empty()
            && !query.from.keeps_order
            && !sources.is_empty()
            && sources.iter().all(has_own_frame)
            && self.tables + sources.len() <= MAX_JOINED_TABLES
            && query.outputs.iter().all(is_simple)
            && arguments.iter().all(is_name)
            && !query.from.conditions.iter().any(Expr::is_volatile)
    }

    /// Moves `query` to the end of the frame, and returns its join.
    fn merge(&mut self, mut query: Select, arguments: &[Expr], first_slot: usize) -> Join {
        let shift = self.width;
        self.width += query.width;
        self.tables += query.from.sources().len() - 1;
        let mut arguments = arguments.to_vec();
        arguments.iter_mut().for_each(|argument| self.replace(argument));
        let mut relocate = |expr: &mut Expr| {
            substitute(expr, &mut |node| {
                let kind = match node.kind {
                    ExprKind::Column(slot) => ExprKind::Column(slot + shift),
                    ExprKind::Outer(index) => arguments.get(index)?.kind.clone(),
                    _ => return None,
                };
                Some(Expr { kind, ..node.clone() })
            });
        };
        query.from.for_each_expression_mut(&mut relocate);
        query.from.for_each_source_mut(&mut |source| {
            source.slots = source.slots.start + shift..source.slots.end + shift;
        });
        for (offset, mut output) in query.outputs.into_iter().enumerate() {
            relocate(&mut output);
            self.replacements[first_slot + offset] = Some(output);
        }
        query.from
    }

    fn replace(&self, expr: &mut Expr) {
        substitute(expr, &mut |node| match node.kind {
            ExprKind::Column(slot) => self.replacements.get(slot)?.clone(),
            _ => None,
        });
    }
}

/// Turns an outer join into an inner one where a condition would drop its row of NULLs anyway.
fn tighten_outer_joins(join: &mut Join) {
    // Last first: a later ON clause, once absorbed, may reject the NULLs of an earlier join.
    for place in (0..join.members.len()).rev() {
        let Member::Optional(_) = &join.members[place] else { continue };
        let slots: Vec<usize> = join.members[place].slots().collect();
        let is_inner = join.conditions.iter().any(|condition| rejects_nulls(condition, &slots));
        let Member::Optional(inner) = &mut join.members[place] else { continue };
        tighten_outer_joins(inner);
        if is_inner {
            let mut inner = mem::take(inner);
            join.members.splice(place..=place, mem::take(&mut inner.members));
            join.absorb(inner);
        }
    }
}

/// Whether `condition` cannot be true while all of `slots` are NULL.
fn rejects_nulls(condition: &Expr, slots: &[usize]) -> bool {
    let is_null = |operand: &Expr| {
        let operand = match &operand.kind {
            ExprKind::Convert(inner) => inner,
            _ => operand.as_property().map_or(operand, |(body, _)| body),
        };
        matches!(operand.kind, ExprKind::Column(slot) if slots.contains(&slot))
    };
    match &condition.kind {
        ExprKind::Compare { operator, left, right, .. } => {
            *operator != Comparison::NullSafeEqual && (is_null(left) || is_null(right))
        }
        ExprKind::Between { operand, .. }
        | ExprKind::InList { operand, .. }
        | ExprKind::Like { operand, .. } => is_null(operand),
        ExprKind::Not(inner) => {
            matches!(&inner.kind, ExprKind::IsNull(operand) if is_null(operand))
        }
        ExprKind::And(terms) => terms.iter().any(|term| rejects_nulls(term, slots)),
        ExprKind::Or(terms) => terms.iter().all(|term| rejects_nulls(term, slots)),
        _ => false,
    }
}
