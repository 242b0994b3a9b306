//! Chooses the index through which one table is read.

use std::ops::Range;

use sinter_catalog::{Index, IndexState, Table};
use sinter_expr::Expr;
use sinter_sql::ast::Limit;
use sinter_store::{KeyRange, Spread};

use super::computed::Computed;
use super::ranges::{KeyColumn, RangeBuilder, key_columns};
use super::restriction::Restriction;
use super::{Estimate, Path, Planner, TableRead, Top, all_of};
use crate::logical::{SortKey, Source, TableSource};

// Costs, in rows read in key order.
const SEEK_COST: f64 = 4.0;
const INDEX_ENTRY_COST: f64 = 0.7;
const ROW_FETCH_COST: f64 = 4.0;
pub const FETCHED_ROW_COST: f64 = INDEX_ENTRY_COST + ROW_FETCH_COST;
pub const SORTED_ROW_COST: f64 = 1.0;
/// Keeps an index in use on a table that is small for now, where a scan would also lock it all.
const FULL_SCAN_PENALTY: f64 = 100.0;
const FORCED_SCAN_PENALTY: f64 = 1e15;

/// Guesses for a key whose value comes from another table.
pub const ROWS_PER_KEY: f64 = 10.0;
pub const SHARE_IN_A_RANGE: f64 = 0.3;

/// What the rest of the query would like of the rows.
#[derive(Clone, Default)]
pub struct Goal {
    /// Slots, each ascending, descending or (`None`) either. Empty if no order would save a sort.
    pub order: Vec<(usize, Option<bool>)>,
    /// How many rows are wanted, if they come in that order.
    pub limit: Option<f64>,
    /// These two are only for a lone table with log-fed indexes.
    pub first_rows: Option<FirstRows>,
    /// The query only counts the rows that are equal in these slots.
    pub tallied: Option<Vec<usize>>,
}

/// ORDER BY with LIMIT.
#[derive(Clone)]
pub struct FirstRows {
    pub keys: Vec<SortKey>,
    pub limit: Limit,
    pub count: f64,
}

/// One table, and what is asked of it.
pub struct Request<'a> {
    pub source: &'a TableSource,
    pub slots: &'a Range<usize>,
    restriction: &'a Restriction,
    wanted: &'a [bool],
    pub goal: &'a Goal,
    /// Whether a secondary index can answer without the rows.
    entries_cover: bool,
}

impl Planner<'_> {
    /// Returns the best read through one index, and how many rows it is expected to give.
    pub(super) fn read_index(
        &mut self,
        source: &Source,
        table: &TableSource,
        conditions: Vec<Expr>,
        needed: &[bool],
        goal: &Goal,
    ) -> (Box<TableRead>, Estimate) {
        let slots = &source.slots;
        let condition = all_of(conditions);
        let restriction = condition.as_ref().map_or(Restriction::Anything, |condition| {
            let computed = Computed::of(&table.table, slots.start, self.env.context);
            let by_columns = computed.by_columns(condition);
            Restriction::on_table(
                by_columns.as_ref().unwrap_or(condition),
                &table.table,
                slots.start,
            )
        });
        let wanted = &needed[slots.clone()];
        let entries_cover = self.store.remote().is_none();
        let request = Request {
            source: table,
            slots,
            restriction: &restriction,
            wanted,
            goal,
            entries_cover,
        };

        let mut paths = self.paths(&request);
        let searches = if paths[0].is_unique {
            Vec::new()
        } else {
            self.searches(&request, condition.as_ref())
        };
        let candidates = paths.iter().chain(&searches).filter(|path| !path.narrowed.is_empty());
        let candidates = candidates.map(|path| path.index).collect();
        paths.retain(|path| self.can_use(&table.table, path.index));
        let mut rows = 1.0;
        if let Some(unique) = paths.iter().position(|path| path.is_unique) {
            paths.swap(0, unique);
        } else if paths.len() > 1 || !searches.is_empty() || self.always_estimates {
            self.used_estimates = true;
            rows = self.weigh(&mut paths, searches, &request);
            paths.sort_by(|a, b| a.estimate.cost.total_cmp(&b.estimate.cost));
        }
        let path = paths.swap_remove(0);
        let mut estimate = Estimate { rows, cost: path.estimate.cost };
        let is_for_order = path.is_ordered && !goal.order.is_empty();
        let spread = self.spread(&path, &request);
        let read = TableRead {
            table: table.table.clone(),
            alias: source.alias.clone(),
            first_slot: slots.start,
            wanted: wanted.to_vec(),
            restriction,
            condition,
            path,
            lock: table.lock,
            skips_mismatches: table.skips_mismatches,
            is_forced: table.avoids_scan,
            candidates,
            is_for_order,
            takes_candidates: false,
            spread,
        };
        if self.requires_index && read.lacks_index() {
            estimate.cost += FORCED_SCAN_PENALTY;
        }
        (Box::new(read), estimate)
    }

    /// The paths worth weighing. The primary key's is always first.
    fn paths(&self, request: &Request) -> Vec<Path> {
        let TableSource { table, usable_indexes, avoids_scan, lock, .. } = request.source;
        let primary = request.path(0);
        if primary.is_unique {
            return vec![primary];
        }
        let is_readable = |&position: &usize| {
            let index = &table.indexes[position];
            usable_indexes[position]
                && index.state == IndexState::Ready
                && index.is_ordered()
                && if index.is_log_fed() {
                    self.may_read_log_fed(request)
                } else {
                    self.transaction.can_read(index)
                }
                && request.finds_every_row(index)
        };
        let is_useful = |path: &Path| {
            if table.is_multi_valued(&table.indexes[path.index]) {
                return path.narrowed.iter().any(|key| table.columns[key.position].is_array);
            }
            let replaces_scan = (path.is_covering && lock.is_none()) || *avoids_scan;
            !path.narrowed.is_empty()
                || (path.is_ordered && !request.goal.order.is_empty() && !primary.is_ordered)
                || (replaces_scan && primary.narrowed.is_empty())
        };
        let secondary = (1..table.indexes.len()).filter(is_readable);
        let mut paths: Vec<Path> =
            secondary.map(|index| request.path(index)).filter(is_useful).collect();
        paths.insert(0, primary);
        paths
    }

    /// Fills in the paths' estimates, adds the searches that may be better, and returns the number of
    /// rows expected to match.
    fn weigh(&mut self, paths: &mut Vec<Path>, searches: Vec<Path>, request: &Request) -> f64 {
        let table = &request.source.table;
        let everything = [KeyRange::whole(table.primary_key().id)];
        let table_rows = self.store.estimate_rows(table, table.primary_key(), &everything) as f64;
        let constants = request.restriction.of_constants();
        for path in paths.iter_mut() {
            path.estimate = self.range_size(path, table, &constants, table_rows);
        }
        let fewest_rows = |paths: &[Path]| {
            paths.iter().map(|it| it.estimate.rows).fold(f64::MAX, f64::min).max(1.0)
        };
        let rival_cost = fewest_rows(paths) * FETCHED_ROW_COST + request.penalty(&paths[0]);
        for search in searches {
            paths.extend(self.weigh_search(search, request, table_rows, rival_cost));
        }
        let matching = fewest_rows(paths);
        for path in paths {
            if path.search.is_some() {
                path.estimate.cost += request.penalty(path);
                continue;
            }
            let opening = self.opening_cost(&table.indexes[path.index]);
            let Estimate { rows, cost: seeks } = path.estimate;
            let share_read = match request.goal.limit {
                Some(limit) if path.is_ordered => (limit / matching).min(1.0),
                _ => 1.0,
            };
            let per_row = match path.index {
                0 => 1.0,
                _ if path.is_covering => INDEX_ENTRY_COST,
                _ => FETCHED_ROW_COST,
            };
            let sorting = if path.is_ordered { 0.0 } else { matching * SORTED_ROW_COST };
            let penalty = request.penalty(path);
            path.estimate.cost = opening + seeks + rows * share_read * per_row + sorting + penalty;
        }
        matching
    }

    /// The rows in a path's ranges, and the cost of seeking to them.
    fn range_size(
        &self,
        path: &Path,
        table: &Table,
        constants: &Restriction,
        table_rows: f64,
    ) -> Estimate {
        let index = &table.indexes[path.index];
        let (known, ranges) = self.known_ranges(path, table, constants);
        let mut estimate = Estimate { rows: table_rows, cost: SEEK_COST };
        if let Some(ranges) = ranges {
            estimate.rows = self.store.estimate_rows(table, index, &ranges) as f64;
            estimate.cost *= ranges.len() as f64;
        }
        if path.pinned > known {
            let columns = (path.pinned - known) as f64;
            estimate.rows = (estimate.rows * SHARE_IN_A_RANGE).min(ROWS_PER_KEY / columns);
        } else if path.narrowed.len() > known {
            estimate.rows *= SHARE_IN_A_RANGE;
        }
        estimate
    }

    /// How many of a path's key columns the constants narrow, and if any, to which ranges.
    fn known_ranges(
        &self,
        path: &Path,
        table: &Table,
        constants: &Restriction,
    ) -> (usize, Option<Vec<KeyRange>>) {
        let known = path.narrowed.iter().take_while(|key| constants.narrows(key.position)).count();
        let (index, columns) = (&table.indexes[path.index], &path.narrowed[..known]);
        let builder = RangeBuilder { table, index, columns, frame: &[], env: &self.env };
        // An operand that fails does so again when the statement runs, if it gets that far.
        (known, (known > 0).then(|| builder.ranges(constants).ok()).flatten())
    }

    fn spread(&self, path: &Path, request: &Request) -> Option<Spread> {
        let remote =
            self.store.remote().filter(|_| self.always_estimates && path.search.is_none())?;
        let (table, constants) = (&request.source.table, request.restriction.of_constants());
        let index = &table.indexes[path.index];
        let (known, ranges) = self.known_ranges(path, table, &constants);
        let ranges = ranges.unwrap_or_else(|| vec![KeyRange::whole(index.id)]);
        let pinned = if path.pinned > known { path.pinned } else { 0 };
        Some(remote.spread(table, index, &ranges, pinned))
    }
}

impl Request<'_> {
    fn path(&self, position: usize) -> Path {
        let table = &self.source.table;
        let index = &table.indexes[position];
        let key = key_columns(table, index);
        // The entries of a unique index need not carry the primary key, so it cannot narrow them.
        let own = if index.unique { &key[..index.parts.len()] } else { &key[..] };
        let is_usable = self.source.usable_indexes[position];
        let narrowed =
            own.iter().take_while(|key| is_usable && self.restriction.narrows(key.position));
        let narrowed: Vec<KeyColumn> = narrowed.copied().collect();
        let pinned = narrowed.iter().take_while(|key| self.is_pinned(key.position)).count();
        let is_unique = pinned == index.parts.len() && self.is_unique(index, own);
        let first_rows =
            self.first_rows().filter(|_| index.is_log_fed() && !self.goal.order.is_empty());
        let can_order = !index.is_log_fed() || self.goal.order.is_empty() || first_rows.is_some();
        let reverse = self.direction(if is_unique { &[] } else { &key }).filter(|_| can_order);
        let has_values = position == 0 || (self.entries_cover && !index.is_log_fed());
        let holds =
            |position| key.iter().any(|key| key.position == position && key.part.prefix.is_none());
        let mut wanted = (0..self.wanted.len()).filter(|&position| self.wanted[position]);
        Path {
            index: position,
            narrowed,
            pinned,
            is_unique,
            is_covering: has_values && wanted.all(holds),
            is_ordered: reverse.is_some(),
            reverse: reverse == Some(true),
            estimate: Estimate { rows: 1.0, cost: SEEK_COST },
            search: None,
            top: reverse.and(first_rows).map(|it| Top { limit: it.limit, has_whole_order: true }),
        }
    }

    /// A lock takes a row's latest version, which may sort elsewhere than the index says.
    pub fn first_rows(&self) -> Option<&FirstRows> {
        self.goal.first_rows.as_ref().filter(|_| self.source.lock.is_none())
    }

    /// A sparse index serves only a read that wants none of the rows which it lacks.
    fn finds_every_row(&self, index: &Index) -> bool {
        let table = &self.source.table;
        let first = || table.position(index.parts.first()?.column);
        !table.is_sparse(index) || first().is_some_and(|it| self.restriction.excludes_null(it))
    }

    fn is_pinned(&self, position: usize) -> bool {
        self.restriction.pin(position).is_some()
    }

    fn is_unique(&self, index: &Index, key: &[KeyColumn]) -> bool {
        let names_one_row = |key: &KeyColumn| {
            let column = &self.source.table.columns[key.position];
            let pin = self.restriction.pin(key.position);
            key.part.prefix.is_none()
                && pin.is_some_and(|test| !(column.nullable && test.admits_null()))
        };
        index.unique && key.iter().all(names_one_row)
    }

    /// Whether to read `key` backward to get the goal's order; `None` if neither way does.
    fn direction(&self, key: &[KeyColumn]) -> Option<bool> {
        if self.goal.order.is_empty() {
            return Some(false);
        }
        let mut reverse = None;
        let mut varying =
            key.iter().filter(|key| key.part.prefix.is_some() || !self.is_pinned(key.position));
        let mut passed = Vec::new();
        for &(slot, descending) in &self.goal.order {
            let position = self.slots.contains(&slot).then(|| slot - self.slots.start)?;
            if self.is_pinned(position) || passed.contains(&position) {
                continue;
            }
            // A whole key names one row, so the table's other columns have nothing left to order.
            let Some(next) = varying.next() else { continue };
            if next.position != position || next.part.prefix.is_some() {
                return None;
            }
            if let Some(descending) = descending {
                let backward = descending != next.part.descending;
                if *reverse.get_or_insert(backward) != backward {
                    return None;
                }
            }
            passed.push(position);
        }
        Some(reverse == Some(true))
    }

    fn penalty(&self, path: &Path) -> f64 {
        let is_allowed = self.source.usable_indexes[path.index];
        match path.narrowed.len() {
            0 if self.source.avoids_scan && !is_allowed => FORCED_SCAN_PENALTY,
            0 => FULL_SCAN_PENALTY,
            _ => 0.0,
        }
    }
}
