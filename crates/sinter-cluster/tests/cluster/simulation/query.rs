//! Scans, and what their answers may be.

use std::collections::BTreeSet;
use std::ops::{Bound, RangeInclusive};
use std::sync::Arc;

use sinter_catalog::{Catalog, Index, IndexId, IndexState, Table};
use sinter_cluster::Timestamp;
use sinter_store::{Interval, KeyRange, Lock, Scan, Transaction, Visit};
use sinter_types::Result;

use super::dice::Dice;
use super::history::History;
use super::invariant::{Checked, require};
use super::schema::{ID, Kind, Row, VALUES, column_of, row_of};
use super::tables::Tables;

#[derive(Clone, Debug)]
pub struct Query {
    pub kind: Kind,
    /// The position of the index among the table's.
    pub index: usize,
    /// The index's first, which `spans` select from.
    column: usize,
    /// The primary key's, which orders the rows with one value.
    key_column: usize,
    primary_key: IndexId,
    spans: Vec<RangeInclusive<i64>>,
    reverse: bool,
    limit: usize,
}

impl Query {
    pub fn whole(table: &Table, index: usize) -> Self {
        let (kind, column) = (Kind::of(table), column_of(&table.indexes[index]));
        let (key_column, spans) = (column_of(table.primary_key()), vec![0..=1000]);
        let primary_key = table.primary_key().id;
        Self {
            kind,
            index,
            column,
            key_column,
            primary_key,
            spans,
            reverse: false,
            limit: usize::MAX,
        }
    }

    pub fn by_id(table: &Table, id: i64) -> Self {
        let index = table.indexes.iter().position(|index| column_of(index) == ID).unwrap();
        Self { spans: vec![id..=id], ..Self::whole(table, index) }
    }

    pub fn random(table: &Table, dice: &Dice) -> Self {
        let ready = table.indexes.iter().take_while(|index| index.state == IndexState::Ready);
        let whole = Self::whole(table, dice.roll(0..ready.count()));
        let (low, high) = (dice.roll(0..VALUES / 2), dice.roll(VALUES / 2..VALUES));
        let spans = match dice.roll(0..5) {
            0 => vec![low..=low],
            1 => vec![low..=low, high..=high],
            2 => vec![low..=high],
            3 => vec![0..=low, high..=VALUES],
            _ => whole.spans.clone(),
        };
        let limit = if dice.one_in(4) { dice.roll(1..4) } else { whole.limit };
        Self { spans, reverse: dice.one_in(3), limit, ..whole }
    }

    /// Calls `dawdle` after each row.
    pub fn run(
        &self,
        transaction: &dyn Transaction,
        catalog: &Catalog,
        lock: Option<Lock>,
        dawdle: &dyn Fn(),
    ) -> Result<Vec<Row>> {
        let table: &Arc<Table> = self.kind.table(catalog);
        let (index, columns) = (&table.indexes[self.index], &vec![true; table.columns.len()]);
        let (ranges, reverse, mut rows) = (&self.ranges(table, index), self.reverse, Vec::new());
        let scan = Scan { table, index, ranges, reverse, columns, lock, may_match: None };
        transaction.scan(&scan, &mut |values| {
            rows.push(row_of(values));
            dawdle();
            Ok(if rows.len() == self.limit { Visit::Stop } else { Visit::Matched })
        })?;
        Ok(rows)
    }

    /// For an answer under READ COMMITTED, to a scan that ran from the moment `since` until now.
    pub fn check_latest(&self, rows: &[Row], since: usize, history: &History) -> Checked {
        let key = self.key_column;
        // Until a change has returned, a node may still read the rows that it has replaced.
        if self.primary_key != self.kind.table(&history.catalog).primary_key().id {
            return Ok(());
        }
        // A row whose primary key changes becomes another.
        let versions = |&row: &Row| {
            let version =
                move |it: &Tables| it.rows(self.kind).copied().find(|it| it[key] == row[key]);
            history.moments_since(since).map(version)
        };
        let keys = BTreeSet::from_iter(rows.iter().map(|row| row[key]));
        let is_in_order = rows.is_sorted_by_key(|row| self.place(row)) && keys.len() == rows.len();
        require!(ScansReturnCurrentRows, is_in_order, "{self:?} repeats or missorts {rows:?}");
        for row in rows {
            let was_current = self.matches(row) && versions(row).any(|it| it == Some(*row));
            require!(ScansReturnCurrentRows, was_current, "{self:?} returns {row:?}");
        }
        let last = rows.last().filter(|_| rows.len() == self.limit).map(|row| self.place(row));
        let is_due = |row: Row| self.matches(&row) && last.is_none_or(|it| self.place(&row) < it);
        for row in history.present.rows(self.kind).filter(|row| !keys.contains(&row[key])) {
            let was_always_due = versions(row).all(|version| version.is_some_and(is_due));
            require!(ScansReturnCurrentRows, !was_always_due, "{self:?} misses {row:?}: {rows:?}");
        }
        Ok(())
    }

    fn answer(&self, tables: &Tables) -> Vec<Row> {
        let mut rows =
            Vec::from_iter(tables.rows(self.kind).filter(|it| self.matches(it)).copied());
        rows.sort_by_key(|row| self.place(row));
        rows.truncate(self.limit);
        rows
    }

    fn matches(&self, row: &Row) -> bool {
        row[self.column].is_some_and(|value| self.spans.iter().any(|span| span.contains(&value)))
    }

    /// Rises in the order of the scan.
    fn place(&self, row: &Row) -> [Option<i64>; 2] {
        [self.column, self.key_column]
            .map(|column| row[column].map(|it| if self.reverse { -it } else { it }))
    }

    fn ranges(&self, table: &Table, index: &Index) -> Vec<KeyRange> {
        let mut ranges = Vec::new();
        for span in &self.spans {
            let [low, high] = [*span.start(), *span.end()].map(|it| Bound::Included(it.into()));
            let (equal, next) = match span.start() == span.end() {
                true => (vec![(*span.start()).into()], Interval::All),
                false => (Vec::new(), Interval::Between(low, high)),
            };
            KeyRange::select(table, index, &equal, &next, &mut ranges);
        }
        KeyRange::merge(ranges)
    }
}

/// All answers of a snapshot must be those of one prefix of the merged log, which reaches `at_least`.
pub fn check_snapshot(
    answers: &[(Query, Vec<Row>)],
    at_least: Timestamp,
    history: &History,
) -> Checked {
    let explains = |tables: &Tables| answers.iter().all(|(it, rows)| it.answer(tables) == *rows);
    let mut tables = Tables::default();
    for (&(committed, _), entry) in &history.log {
        if committed > at_least && explains(&tables) {
            return Ok(());
        }
        tables.follow(entry)?;
    }
    require!(SnapshotsAreWhole, explains(&tables), "no time from {at_least:?} on has {answers:?}");
    Ok(())
}
