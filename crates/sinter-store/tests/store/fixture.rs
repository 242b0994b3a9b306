//! A store with one table, and short ways to read and write it.

use std::ops::Bound::{self, Included};
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::thread::{Scope, ScopedJoinHandle};
use std::time::Duration;

use sinter_catalog::{
    Column, ColumnId, Database, Index, IndexId, IndexPart, IndexState, Table, Tenure,
};
use sinter_store::{
    Interval, Isolation, KeyRange, Lock, LockMode, LockWait, RocksStore, Scan, Store, Throttle,
    Transaction, Visit,
};
use sinter_types::{Collation, DataType, Interrupt, Result, Row, Value};
use tempfile::TempDir;

pub const MEMORY_BYTES: usize = 1 << 20;
pub const PATIENT: Duration = Duration::from_secs(60);

pub const PRIMARY: usize = 0;
pub const BY_GROUP: usize = 1;
pub const BY_NAME: usize = 2;

pub const FOR_UPDATE: Lock = Lock { mode: LockMode::Exclusive, wait: LockWait::Wait };
pub const FOR_SHARE: Lock = Lock { mode: LockMode::Shared, wait: LockWait::Wait };

/// The table is `t (id INT PRIMARY KEY, grp INT, name VARCHAR, note INT, KEY (grp), UNIQUE (name))`.
pub fn row(id: i64, group: i64, name: &str) -> Row {
    vec![id.into(), group.into(), name.into(), Value::Null]
}

pub fn part(column: u32) -> IndexPart {
    IndexPart { column: ColumnId(column), prefix: None, descending: false }
}

pub fn index(id: IndexId, name: &str, parts: &[IndexPart], unique: bool) -> Index {
    let (name, parts) = (name.into(), parts.into());
    Index {
        method: sinter_catalog::IndexMethod::Ordinary,
        id,
        name,
        parts,
        shard_parts: 0,
        unique,
        visible: true,
        implicit: false,
        state: IndexState::Ready,
        comment: String::new(),
    }
}

pub fn code<T>(outcome: Result<T>) -> Option<u16> {
    outcome.err().map(|error| error.code())
}

pub fn ids(rows: &[Row]) -> Vec<i128> {
    rows.iter().map(|row| row[0].as_int().unwrap()).collect()
}

pub struct Fixture {
    pub store: RocksStore,
    pub directory: TempDir,
}

impl Fixture {
    /// With the rows (10, 1, 'a'), (20, 2, 'b') and (30, 3, 'c').
    pub fn new() -> Self {
        let fixture = Self::empty();
        fixture.insert_all([row(10, 1, "a"), row(20, 2, "b"), row(30, 3, "c")]);
        fixture
    }

    pub fn empty() -> Self {
        Self::with_indexes(
            Collation::default(),
            &[(&[part(0)], true), (&[part(1)], false), (&[part(2)], true)],
        )
    }

    /// Each index is its parts, and whether it is unique.
    pub fn with_indexes(collation: Collation, indexes: &[(&[IndexPart], bool)]) -> Self {
        let directory = tempfile::tempdir().unwrap();
        let store = RocksStore::open(directory.path(), MEMORY_BYTES).unwrap();
        let mut edit = store.catalog().edit();
        edit.put_database(Database { name: "d".into(), collation });
        let text = DataType::varchar(500, collation);
        let columns = [
            ("id", DataType::INT),
            ("grp", DataType::INT),
            ("name", text),
            ("note", DataType::INT),
        ];
        let table = Table {
            id: edit.new_table_id(),
            database: "d".into(),
            name: "t".into(),
            columns: (0..)
                .zip(columns)
                .map(|(id, (name, kind))| Column::new(ColumnId(id), name, kind))
                .collect(),
            indexes: (0..)
                .zip(indexes)
                .map(|(number, (parts, unique))| {
                    index(edit.new_index_id(), &format!("i{number}"), parts, *unique)
                })
                .collect(),
            foreign_keys: Vec::new(),
            checks: Vec::new(),
            tenure: Tenure::Permanent,
            next_column_id: ColumnId(4),
            properties: None,
            collation,
            comment: String::new(),
            lineage: Default::default(),
            sequence: None,
            job: None,
        };
        edit.put_table(table);
        store.change_catalog(edit, Vec::new()).unwrap();
        Self { store, directory }
    }

    /// Without closing the store first.
    pub fn reopen(self) -> Self {
        let Self { store, directory } = self;
        drop(store);
        Self { store: RocksStore::open(directory.path(), MEMORY_BYTES).unwrap(), directory }
    }

    pub fn table(&self) -> Arc<Table> {
        self.store.catalog().table("d", "t").unwrap().clone()
    }

    pub fn alter(&self, change: impl FnOnce(&mut Table, IndexId)) -> Result<()> {
        let (mut edit, mut table) = (self.store.catalog().edit(), Table::clone(&self.table()));
        change(&mut table, edit.new_index_id());
        edit.put_table(table);
        self.store.change_catalog(edit, Vec::new()).map(drop)
    }

    /// Its lock requests time out at once, so that one thread can show who would wait.
    pub fn impatient(&self) -> Session<'_> {
        self.session(Isolation::RepeatableRead, Duration::ZERO)
    }

    pub fn patient(&self) -> Session<'_> {
        self.session(Isolation::RepeatableRead, PATIENT)
    }

    pub fn session(&self, isolation: Isolation, timeout: Duration) -> Session<'_> {
        let interrupt = Interrupt::default();
        let mut transaction = self.store.begin(isolation, interrupt.clone());
        transaction.begin_statement(timeout);
        Session { transaction, table: self.table(), interrupt }
    }

    pub fn commit(&self, work: impl FnOnce(&mut Session<'_>) -> Result<()>) -> Result<()> {
        let mut session = self.patient();
        work(&mut session)?;
        session.commit()
    }

    pub fn insert_all(&self, rows: impl IntoIterator<Item = Row>) {
        self.commit(|session| rows.into_iter().try_for_each(|row| session.insert(&row))).unwrap();
    }

    pub fn rows(&self) -> Vec<Row> {
        self.impatient().all(PRIMARY)
    }

    pub fn assert_sound(&self) {
        let (table, throttle) = (self.table(), Throttle::open(Interrupt::default()));
        let indexes: Vec<_> = table.indexes.iter().map(|index| index.id).collect();
        assert_eq!(self.store.upkeep().unsound_indexes(table.id, &indexes, &throttle), Ok(vec![]));
    }
}

/// Runs `work` on another thread, and shows that it is still at it a moment later.
pub fn blocked<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> ScopedJoinHandle<'scope, T> {
    let thread = scope.spawn(work);
    std::thread::sleep(Duration::from_millis(150));
    assert!(!thread.is_finished(), "it did not wait");
    thread
}

#[derive(Clone, Debug)]
pub struct Query {
    pub index: usize,
    /// Each is the equal parts and the interval of the next.
    pub conditions: Vec<(Vec<Value>, Interval)>,
    pub reverse: bool,
    pub limit: usize,
    pub columns: Option<Vec<bool>>,
    pub lock: Option<Lock>,
}

impl Query {
    pub fn new(index: usize, equal: &[Value], next: Interval) -> Self {
        let conditions = vec![(equal.into(), next)];
        Self { index, conditions, reverse: false, limit: usize::MAX, columns: None, lock: None }
    }

    pub fn all(index: usize) -> Self {
        Self::new(index, &[], Interval::All)
    }

    pub fn equal(index: usize, value: impl Into<Value>) -> Self {
        Self::new(index, &[value.into()], Interval::All)
    }

    pub fn between(index: usize, range: RangeInclusive<i64>) -> Self {
        let bound = |number: &i64| -> Bound<Value> { Included((*number).into()) };
        Self::new(index, &[], Interval::Between(bound(range.start()), bound(range.end())))
    }

    pub fn locked(self, lock: Lock) -> Self {
        Self { lock: Some(lock), ..self }
    }

    pub fn ranges(&self, table: &Table) -> Vec<KeyRange> {
        let mut ranges = Vec::new();
        for (equal, next) in &self.conditions {
            KeyRange::select(table, &table.indexes[self.index], equal, next, &mut ranges);
        }
        KeyRange::merge(ranges)
    }
}

pub struct Session<'a> {
    pub transaction: Box<dyn Transaction + 'a>,
    pub table: Arc<Table>,
    pub interrupt: Interrupt,
}

impl Session<'_> {
    pub fn select(&self, query: &Query) -> Result<Vec<Row>> {
        self.select_where(query, &|_| true, false)
    }

    pub fn select_where(
        &self,
        query: &Query,
        filter: &dyn Fn(&[Value]) -> bool,
        is_update: bool,
    ) -> Result<Vec<Row>> {
        let may_match = |row: &[Value]| Ok(filter(row));
        let scan = Scan {
            table: &self.table,
            index: &self.table.indexes[query.index],
            ranges: &query.ranges(&self.table),
            reverse: query.reverse,
            columns: &query.columns.clone().unwrap_or(vec![true; self.table.columns.len()]),
            lock: query.lock,
            may_match: if is_update { Some(&may_match) } else { None },
        };
        let mut rows = Vec::new();
        self.transaction.scan(&scan, &mut |row| {
            if !filter(row) {
                return Ok(Visit::Rejected);
            }
            let take =
                |(value, &is_wanted)| if is_wanted { std::mem::take(value) } else { Value::Null };
            rows.push(row.iter_mut().zip(scan.columns).map(take).collect());
            Ok(if rows.len() < query.limit { Visit::Matched } else { Visit::Stop })
        })?;
        Ok(rows)
    }

    pub fn all(&self, index: usize) -> Vec<Row> {
        self.select(&Query::all(index)).unwrap()
    }

    pub fn lock(&self, id: i64, lock: Lock) -> Result<Option<Row>> {
        Ok(self.select(&Query::equal(PRIMARY, id).locked(lock))?.pop())
    }

    pub fn insert(&mut self, row: &[Value]) -> Result<()> {
        self.transaction.insert(&self.table, row)
    }

    /// Does nothing if the row is missing.
    pub fn update(&mut self, id: i64, change: impl FnOnce(&mut Row)) -> Result<()> {
        let Some(old) = self.lock(id, FOR_UPDATE)? else { return Ok(()) };
        let mut new = old.clone();
        change(&mut new);
        self.transaction.update(&self.table, &old, &new)
    }

    pub fn set(&mut self, id: i64, position: usize, value: impl Into<Value>) -> Result<()> {
        self.update(id, |row| row[position] = value.into())
    }

    pub fn delete(&mut self, id: i64) -> Result<()> {
        let Some(old) = self.lock(id, FOR_UPDATE)? else { return Ok(()) };
        self.transaction.delete(&self.table, &old)
    }

    pub fn replace(&mut self, row: &[Value]) -> Result<()> {
        while let Some(old) = self.transaction.find_conflict(&self.table, row, None)? {
            self.transaction.delete(&self.table, &old)?;
        }
        self.insert(row)
    }

    pub fn commit(self) -> Result<()> {
        self.transaction.commit()
    }
}
