//! `sinter_require_index`: refusing a filter that no index serves, and naming the index that would.

use sinter_catalog::{Column, IndexState, Table};
use sinter_expr::{Expr, ExprKind};
use sinter_sql::quote_identifier;
use sinter_types::limits::{MAX_KEY_BYTES, MAX_KEY_PARTS, MAX_NAME_CHARS};
use sinter_types::{DataType, Result};

use super::restriction::{Restriction, Test};
use super::{Operator, TableRead};
use crate::column_type::part_bytes;
use crate::logical::substitute;

sinter_types::mysql_errors! {
    no_index(table, advice) = 9304 "HY000"
        "No index serves the filter on '{table}', and sinter_require_index is ON. {advice}";
}

/// Beyond the slots of any frame.
const FIRST_SLOT: usize = usize::MAX / 2;

pub fn require_indexes(operator: &Operator) -> Result<()> {
    match operator {
        Operator::Read(read) if read.lacks_index() => Err(no_index(&read.alias, advice(read))),
        Operator::Nested(nested) => require_indexes(&nested.query.root),
        Operator::Recursive(recursive) => {
            let mut queries = recursive.queries();
            queries.try_for_each(|query| require_indexes(&query.root))
        }
        _ => operator.inputs().into_iter().try_for_each(require_indexes),
    }
}

fn advice(read: &TableRead) -> String {
    let (table, (columns, restriction)) = (&read.table, with_properties(read));
    let usable = || (0..columns.len()).filter(|&it| columns[it].data_type != DataType::Json);
    let is_equal = |&column: &usize| {
        restriction.rests_on(&|it| match it {
            Restriction::Column { position, test } => *position == column && test.pins(),
            _ => false,
        })
    };
    let (mut key, ranged): (Vec<_>, Vec<_>) =
        usable().filter(|&it| restriction.narrows(it)).partition(is_equal);
    key.extend(&ranged);
    let key_bytes: u64 = key.iter().map(|&position| part_bytes(None, &columns[position])).sum();
    let is_searchable = restriction.rests_on(&|it| match it {
        Restriction::Column { test, .. } => !matches!(test, Test::Elements { .. }),
        _ => false,
    });
    // A log-fed index that is there already has been of no use, as to a locking read.
    let has_log_fed =
        table.indexes.iter().any(|it| it.is_log_fed() && it.state == IndexState::Ready);
    let is_locking = read.lock.is_some() && has_log_fed;
    let (kind, positions) = match key.len() {
        1..=MAX_KEY_PARTS
            if key_bytes <= MAX_KEY_BYTES && (ranged.len() <= 1 || read.lock.is_some()) =>
        {
            ("INDEX", key)
        }
        _ if is_locking => {
            return "Under REPEATABLE READ, a read that locks needs an ordinary index".into();
        }
        _ if is_searchable => (
            "SEARCH INDEX",
            usable().filter(|&it| restriction.mentions(it)).take(MAX_KEY_PARTS).collect(),
        ),
        _ => {
            return "None can, unless it compares a column or an indexed expression with a value"
                .into();
        }
    };
    let names: Vec<_> = positions.iter().map(|&position| columns[position].name.as_str()).collect();
    let quoted: Vec<_> = names.iter().map(|name| quote_identifier(name).to_string()).collect();
    format!(
        "This one would: CREATE {kind} {} ON {}.{} ({})",
        quote_identifier(&free_name(&names, table)),
        quote_identifier(&table.database),
        quote_identifier(&table.name),
        quoted.join(", ")
    )
}

/// What the filter says of the table's columns, and of its properties as if they were columns too.
fn with_properties(read: &TableRead) -> (Vec<Column>, Restriction) {
    let (mut columns, slots) =
        (read.table.columns.clone(), read.first_slot..read.first_slot + read.wanted.len());
    let position_of = |expr: &Expr| match expr.kind {
        ExprKind::Column(slot) => slots.contains(&slot).then(|| slot - slots.start),
        _ => None,
    };
    let Some(mut condition) = read.condition.clone() else {
        return (columns, Restriction::Anything);
    };
    substitute(&mut condition, &mut |node| {
        let position = match node.as_property() {
            None => position_of(node)?,
            Some((body, name)) => {
                let id = columns[position_of(body)?].id;
                columns.iter().position(|it| it.is_property() && it.name == name).unwrap_or_else(
                    || {
                        columns.push(Column::new(id, name, DataType::Property));
                        columns.len() - 1
                    },
                )
            }
        };
        Some(node.stand_in(ExprKind::Column(FIRST_SLOT + position)))
    });
    let restriction = Restriction::implied_by(&condition, FIRST_SLOT..FIRST_SLOT + columns.len());
    (columns, restriction)
}

fn free_name(columns: &[&str], table: &Table) -> String {
    let stem: String =
        format!("by_{}", columns.join("_")).chars().take(MAX_NAME_CHARS - "_99".len()).collect();
    let numbered = (2..).map(|number| format!("{stem}_{number}"));
    [stem.clone()]
        .into_iter()
        .chain(numbered)
        .find(|it| table.index_named(it).is_none())
        .unwrap_or_default()
}
