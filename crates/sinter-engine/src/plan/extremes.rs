//! Answers MIN and MAX from the ends of an index.

use sinter_expr::{Aggregate, Expr, ExprKind};
use sinter_sql::ast::{Limit, RowCount};
use sinter_types::DataType;

use super::access::Goal;
use super::computed::Computed;
use super::{Group, Operator, Planner};
use crate::logical::{Grouping, Join, Member, Source, SourceKind, slots_of};

impl Planner<'_> {
    /// One short read for each aggregate, if all are extremes that some index has in order.
    pub(super) fn extremes(
        &mut self,
        from: &Join,
        grouping: &Grouping,
        needed: &[bool],
    ) -> Option<Operator> {
        let [Member::Source(source @ Source { kind: SourceKind::Table(table), .. })] =
            &from.members[..]
        else {
            return None;
        };
        if !grouping.keys.is_empty() || from.conditions.iter().any(Expr::is_volatile) {
            return None;
        }
        let computed = Computed::of(&table.table, source.slots.start, self.env.context);
        let mut reads = grouping.aggregates.iter().map(|(aggregate, result_slot)| {
            let (column, slot, is_max) = ordered_operand(aggregate, &computed)?;
            let mut conditions = from.conditions.clone();
            if column.nullable {
                conditions.push(column.clone().null_test().negated_if(true));
            }
            let goal =
                Goal { order: vec![(slot, Some(is_max))], limit: Some(1.0), ..Goal::default() };
            let (read, _) = self.read_table(source, table, conditions, needed, &goal);
            matches!(&read, Operator::Read(read) if read.is_ordered()).then(|| {
                let limit = Limit { count: RowCount::Literal(1), offset: None };
                Operator::Group(Box::new(Group {
                    input: Operator::Limit { input: Box::new(read), limit, counts_all_rows: false },
                    grouping: Grouping {
                        aggregates: vec![(aggregate.clone(), *result_slot)],
                        ..Grouping::default()
                    },
                    carried: Vec::new(),
                    argument_slots: slots_of([column]),
                    is_presorted: true,
                }))
            })
        });
        let first = reads.next()??;
        reads.try_fold(first, |joined, read| Some(joined.joined(read?, None)))
    }
}

/// The column of a MIN or MAX that compares as its key sorts, its slot, and whether it is MAX.
fn ordered_operand<'a>(
    aggregate: &'a Aggregate,
    computed: &Computed,
) -> Option<(&'a Expr, usize, bool)> {
    let (operand, is_max) = aggregate.extreme()?;
    let compares_by_label =
        matches!(operand.data_type, DataType::Enum { .. } | DataType::Set { .. });
    match operand.kind {
        ExprKind::Column(slot) if !compares_by_label => Some((operand, slot, is_max)),
        _ if operand.is_property() => Some((operand, computed.slot_of(operand)?, is_max)),
        _ => None,
    }
}
