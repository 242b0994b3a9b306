//! MATCH ... AGAINST.

use std::sync::Arc;

use sinter_catalog::{Index, IndexMethod, IndexState, Table};
use sinter_expr::{Expr, ExprKind, TextSearch};
use sinter_sql::ast;
use sinter_types::Result;
use sinter_types::errors::wrong_arguments;

use super::Binder;
use super::level::{Relation, Shape};
use crate::fed::text::TextQuery;
use crate::logical::{Member, Select, SortKey};

sinter_types::mysql_errors! {
    no_text_index() = 1191 "HY000" "Can't find FULLTEXT index matching the column list";
    not_a_stored_table() = 1214 "HY000" "The used table type doesn't support FULLTEXT indexes";
}

impl Binder<'_> {
    pub(super) fn text_match(&mut self, call: &ast::Match) -> Result<Expr> {
        let columns = call.columns.iter().map(|column| sinter_expr::bind(column, self));
        let (columns, query) =
            (columns.collect::<Result<Vec<_>>>()?, sinter_expr::bind(&call.query, self)?);
        if query.is_volatile() || query.contains(&|kind| matches!(kind, ExprKind::Column(_))) {
            return Err(wrong_arguments("AGAINST"));
        }
        let (table, positions) = self.searched_columns(&columns)?;
        let (index, field) = text_field(&table, &positions).ok_or_else(no_text_index)?;
        let search = TextSearch { index: index.id.0, field, is_boolean: call.is_boolean };
        // A table without rows would not get to see the error.
        query.as_literal().map(|text| TextQuery::parse(&table, search, text)).transpose()?;
        self.findings.searched_tables.push(Arc::clone(&table));
        Ok(Expr::text_match(search, columns, query))
    }

    /// Their positions are sorted.
    fn searched_columns(&self, columns: &[Expr]) -> Result<(Arc<Table>, Vec<usize>)> {
        let (mut searched, mut positions) = (None::<(usize, &Arc<Table>)>, Vec::new());
        for column in columns {
            let (stored, property) =
                column.as_property().map_or((column, None), |(it, name)| (it, Some(name)));
            let ExprKind::Column(slot) = stored.kind else { return Err(wrong_arguments("MATCH")) };
            let Some((Relation { shape: Shape::Table(table), first_slot, .. }, position)) =
                self.level.block.owner(slot)
            else {
                return Err(not_a_stored_table());
            };
            if searched.get_or_insert((*first_slot, table)).0 != *first_slot {
                return Err(wrong_arguments("MATCH"));
            }
            let indexed =
                |name| table.columns.iter().position(|it| it.is_property() && it.name == name);
            positions.push(property.map_or(Some(position), indexed).ok_or_else(no_text_index)?);
        }
        positions.sort_unstable();
        let (_, table) = searched.ok_or_else(no_text_index)?;
        Ok((Arc::clone(table), positions))
    }
}

/// A FULLTEXT index of just these columns, or else a SEARCH index that has the only one.
fn text_field<'a>(table: &'a Table, positions: &[usize]) -> Option<(&'a Index, usize)> {
    let usable =
        table.indexes.iter().filter(|index| index.visible && index.state == IndexState::Ready);
    let fields = usable.filter_map(|index| {
        let has_them = |mut own: Vec<usize>| {
            own.sort_unstable();
            own == positions
        };
        Some((index, table.text_fields(index).into_iter().position(has_them)?))
    });
    fields.min_by_key(|(index, _)| !matches!(index.method, IndexMethod::FullText(_)))
}

/// As in MySQL, a plain search of one table in natural-language mode gives its best rows first.
pub fn order_by_relevance(select: &mut Select) {
    let is_plain = matches!(select.from.members[..], [Member::Source(_)])
        && select.order.is_empty()
        && select.grouping.is_none()
        && select.windows.is_empty()
        && !select.distinct;
    let is_natural = |it: &&Expr| it.as_match().is_some_and(|(search, _)| !search.is_boolean);
    let ranked = select.from.conditions.iter().find(is_natural).filter(|_| is_plain);
    select.order.extend(ranked.map(|expr| SortKey { expr: expr.clone(), descending: true }));
}
