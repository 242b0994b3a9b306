//! Whether log-fed indexes may be read, and what a SEARCH or FULLTEXT index would do for a read.

use std::rc::Rc;
use std::sync::Arc;

use sinter_catalog::{Index, IndexState, Table};
use sinter_expr::Expr;
use sinter_store::Isolation;
use sinter_store::fed::Filter;

use super::access::{FETCHED_ROW_COST, ROWS_PER_KEY, Request, SHARE_IN_A_RANGE, SORTED_ROW_COST};
use super::computed::Computed;
use super::restriction::Restriction;
use super::{Estimate, FilterBuilder, KeyColumn, Path, Planner, Search, SearchOrder, Top};

// Costs, in rows read in key order.
/// For each row of the table, unless the filter is a lookup.
const SIFTED_ROW_COST: f64 = 0.01;
/// For each that passes, to rank or count it.
const HIT_COST: f64 = 0.1;
const KEY_OF_HIT_COST: f64 = 2.0;

impl Planner<'_> {
    /// Such an index cannot lock a range against inserts.
    pub(super) fn may_read_log_fed(&self, request: &Request) -> bool {
        self.transaction.isolation() == Isolation::ReadCommitted
            || !(self.locks_all || request.source.lock.is_some())
    }

    pub(super) fn can_use(&mut self, table: &Arc<Table>, position: usize) -> bool {
        let index = &table.indexes[position];
        let is_usable = !index.is_log_fed()
            || (!self.avoids_log_fed && self.fed.seems_usable(&self.fed.describe(table, index)));
        if !is_usable {
            self.miss(index);
        }
        is_usable
    }

    pub(super) fn opening_cost(&self, index: &Index) -> f64 {
        let sink = index.is_log_fed().then(|| self.fed.sink(index).ok()).flatten();
        sink.map_or(0.0, |sink| sink.opening_cost())
    }

    /// The paths through search indexes that are worth weighing.
    pub(super) fn searches(&self, request: &Request, condition: Option<&Expr>) -> Vec<Path> {
        let (table, first_slot) = (&request.source.table, request.slots.start);
        let indexes = table.indexes.iter().enumerate().filter(|(position, index)| {
            !index.is_ordered()
                && index.state == IndexState::Ready
                && request.source.usable_indexes[*position]
        });
        let mut indexes = indexes.peekable();
        if indexes.peek().is_none() || !self.may_read_log_fed(request) {
            return Vec::new();
        }
        let computed = Computed::of(table, first_slot, self.env.context);
        let restriction = condition.map_or(Restriction::AllOf(Vec::new()), |condition| {
            let by_columns = computed.by_columns(condition);
            Restriction::for_search(by_columns.as_ref().unwrap_or(condition), table, first_slot)
        });
        let offer = |(position, index)| {
            let fields = table.value_fields(index);
            Offer { request, index, fields, computed: &computed, restriction: &restriction }
                .path(position)
        };
        indexes.filter_map(offer).collect()
    }

    /// `None` if it cannot beat `rival_cost`, or cannot be read.
    pub(super) fn weigh_search(
        &mut self,
        mut path: Path,
        request: &Request,
        table_rows: f64,
        rival_cost: f64,
    ) -> Option<Path> {
        let table = &request.source.table;
        let (index, search) = (&table.indexes[path.index], Rc::clone(path.search.as_ref()?));
        let opening = self.opening_cost(index);
        if opening >= rival_cost || !self.can_use(table, path.index) {
            return None;
        }
        // An operand that fails does so again when the statement runs, if it gets that far.
        let (filter, is_exact) =
            FilterBuilder::new(table, index, None, &self.env).build(&search.restriction).ok()?;
        let mut is_lookup = filter.is_lookup();
        let mut rows = self.count_passing(table, index, filter)? as f64;
        let is_joined = |key: &&KeyColumn| {
            search.restriction.rests_on(&|test| test.needs_row() && test.mentions(key.position))
        };
        for key in path.narrowed.iter().filter(is_joined) {
            let is_pinned = search.restriction.pin(key.position).is_some();
            rows = (rows * SHARE_IN_A_RANGE).min(if is_pinned { ROWS_PER_KEY } else { f64::MAX });
            is_lookup |= is_pinned;
        }
        path.is_covering = is_exact && search.tallied.is_some();
        let wanted = match (path.top.and(request.first_rows()), request.goal.limit) {
            _ if path.is_covering => 0.0,
            (Some(first), _) => first.count,
            (None, Some(limit)) if request.goal.order.is_empty() => limit,
            _ => rows,
        };
        let sifting = if is_lookup { 0.0 } else { table_rows * SIFTED_ROW_COST };
        let sorting = if request.goal.order.is_empty() { 0.0 } else { SORTED_ROW_COST };
        let fetching = wanted.min(rows) * (KEY_OF_HIT_COST + FETCHED_ROW_COST + sorting);
        path.estimate = Estimate { rows, cost: opening + sifting + rows * HIT_COST + fetching };
        Some(path)
    }

    fn count_passing(&mut self, table: &Arc<Table>, index: &Index, filter: Filter) -> Option<u64> {
        let known =
            self.search_estimates.iter().find(|(id, own, _)| (*id, own) == (index.id, &filter));
        if let Some((.., rows)) = known {
            return Some(*rows);
        }
        let sink = self.fed.search_sink(index).ok()?;
        let Ok(rows) = sink.estimate(&self.fed.describe(table, index), &filter) else {
            self.miss(index);
            return None;
        };
        self.search_estimates.push((index.id, filter, rows));
        Some(rows)
    }

    fn miss(&mut self, index: &Index) {
        if !self.missed_indexes.contains(&index.id) {
            self.missed_indexes.push(index.id);
            self.fed.note_fallback(index.id);
        }
    }
}

/// One search index, and what it is asked.
struct Offer<'a> {
    request: &'a Request<'a>,
    index: &'a Index,
    /// By value field, the position of its column.
    fields: Vec<usize>,
    computed: &'a Computed,
    restriction: &'a Restriction,
}

impl Offer<'_> {
    fn path(&self, position: usize) -> Option<Path> {
        let (narrowed, (order, top)) = (self.narrowed(), self.order().unzip());
        let tallied =
            self.request.goal.tallied.as_ref().filter(|_| self.request.source.lock.is_none());
        let tallied =
            tallied.and_then(|slots| slots.iter().map(|slot| self.field(*slot)).collect());
        if narrowed.is_empty() && top.is_none() && tallied.is_none() {
            return None;
        }
        let (restriction, order) = (self.restriction.clone(), order.unwrap_or(SearchOrder::Any));
        Some(Path {
            index: position,
            narrowed,
            pinned: 0,
            is_unique: false,
            is_covering: false,
            is_ordered: false,
            reverse: false,
            estimate: Estimate { rows: 1.0, cost: 1.0 },
            search: Some(Rc::new(Search { restriction, order, tallied })),
            top,
        })
    }

    fn narrowed(&self) -> Vec<KeyColumn> {
        let table = &self.request.source.table;
        let is_own = |test: &Restriction| match test {
            Restriction::Column { position, .. } => self.fields.contains(position),
            test => {
                matches!(test, Restriction::Text { search, .. } if search.index == self.index.id.0)
            }
        };
        if !self.restriction.rests_on(&is_own) {
            return Vec::new();
        }
        let mut searched = Vec::new();
        self.restriction.for_each_test(&mut |test| match test {
            Restriction::Column { position, .. } if is_own(test) => searched.push(*position),
            Restriction::Text { search, .. } if is_own(test) => {
                searched.extend(
                    table
                        .text_fields(self.index)
                        .into_iter()
                        .nth(search.field)
                        .into_iter()
                        .flatten(),
                );
            }
            _ => {}
        });
        let keys =
            self.index.parts.iter().filter_map(|&part| {
                Some(KeyColumn { position: table.position(part.column)?, part })
            });
        keys.filter(|key| searched.contains(&key.position)).collect()
    }

    fn order(&self) -> Option<(SearchOrder, Top)> {
        let first_rows = self.request.first_rows()?;
        let top = |count| Top {
            limit: first_rows.limit,
            has_whole_order: count == first_rows.keys.len(),
        };
        let first = first_rows.keys.first()?;
        if let Some((search, query)) = first.expr.as_match() {
            // A row that does not match has no rank, whatever terms it has.
            let is_required = self.restriction.rests_on(&|test| {
                matches!(test, Restriction::Text { search: own, query: text, negated: false }
                    if (*own, text) == (search, query))
            });
            let is_served = is_required && first.descending && search.index == self.index.id.0;
            return is_served.then(|| (SearchOrder::Rank(first.expr.clone()), top(1)));
        }
        let keys = first_rows.keys.iter();
        let fields: Vec<_> = keys
            .map_while(|key| {
                Some((self.field(self.computed.column_of(&key.expr)?)?, key.descending))
            })
            .collect();
        let count = fields.len();
        (count > 0).then(|| (SearchOrder::Values(fields), top(count)))
    }

    fn field(&self, slot: usize) -> Option<usize> {
        self.fields.iter().position(|position| self.request.slots.start + position == slot)
    }
}
