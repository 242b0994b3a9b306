//! A table, random changes to it, and random scans with their right answers.

use std::collections::BTreeMap;
use std::ops::Bound::Included;
use std::sync::Arc;
use std::time::Duration;

use rand::Rng;
use rand::rngs::StdRng;
use sinter_catalog::{
    Catalog, CatalogEdit, Column, ColumnId, Database, Index, IndexPart, IndexState, Table, Tenure,
};
use sinter_store::{
    Interval, KeyRange, Lock, LockMode, LockWait, RowFilter, Scan, Transaction, Visit, Visitor,
};
use sinter_types::{Collation, DataType, Result, Row, Value, codec};

pub const OWNER: usize = 0;
pub const ID: usize = 1;
pub const SCORE: usize = 2;
pub const CODE: usize = 3;
pub const TAGS: usize = 4;
pub const NOTE: usize = 5;

pub const FOR_UPDATE: Lock = Lock { mode: LockMode::Exclusive, wait: LockWait::Wait };

const OWNERS: i64 = 3;
const IDS: i64 = 24;
const VALUES: i64 = 30;

/// The table's indexes. Its primary key is `(owner, id)`, sharded by the owner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Primary,
    /// `(score)`
    Global,
    /// `(owner, score DESC)`
    Local,
    /// `(code)`
    Unique,
    /// `(tags)`
    MultiValued,
}

pub fn creation(catalog: &Catalog) -> CatalogEdit {
    let (mut edit, collation) = (catalog.edit(), Collation::default());
    edit.put_database(Database { name: "d".into(), collation });
    let names = ["owner", "id", "score", "code", "tags", "note"];
    let column = |(id, name)| Column::new(ColumnId(id), name, DataType::BIGINT);
    let mut columns: Vec<Column> = (0..).zip(names).map(column).collect();
    columns[TAGS].is_array = true;
    let part =
        |it: usize| IndexPart { column: ColumnId(it as u32), prefix: None, descending: false };
    let indexes = [
        (Kind::Primary, vec![part(OWNER), part(ID)]),
        (Kind::Global, vec![part(SCORE)]),
        (Kind::Local, vec![part(OWNER), IndexPart { descending: true, ..part(SCORE) }]),
        (Kind::Unique, vec![part(CODE)]),
        (Kind::MultiValued, vec![part(TAGS)]),
    ];
    let indexes = indexes.map(|(kind, parts)| Index {
        method: sinter_catalog::IndexMethod::Ordinary,
        id: edit.new_index_id(),
        name: format!("{kind:?}"),
        parts,
        shard_parts: usize::from(kind == Kind::Primary),
        unique: [Kind::Primary, Kind::Unique].contains(&kind),
        visible: true,
        implicit: false,
        state: IndexState::Ready,
        comment: String::new(),
    });
    let table = Table {
        id: edit.new_table_id(),
        database: "d".into(),
        name: "t".into(),
        next_column_id: ColumnId(columns.len() as u32),
        columns,
        indexes: indexes.into(),
        foreign_keys: Vec::new(),
        checks: Vec::new(),
        tenure: Tenure::Permanent,
        properties: None,
        collation,
        comment: String::new(),
        lineage: Default::default(),
        sequence: None,
        job: None,
    };
    edit.put_table(table);
    edit
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub id: i64,
    pub score: i64,
    pub code: Option<i64>,
    pub tags: Vec<i64>,
    /// Tells versions apart.
    pub note: i64,
}

pub type State = BTreeMap<i64, Record>;

/// A row's id, and what it becomes.
pub type Change = (i64, Option<Record>);

impl Record {
    pub fn plain(id: i64, score: i64) -> Self {
        Self { id, score, code: Some(id), tags: Vec::new(), note: 0 }
    }

    fn owner(&self) -> i64 {
        self.id % OWNERS
    }

    fn row(&self) -> Row {
        let mut tags = Vec::new();
        self.tags.iter().for_each(|&tag| codec::encode(&tag.into(), &mut tags));
        let (owner, id, score) = (self.owner().into(), self.id.into(), self.score.into());
        vec![owner, id, score, self.code.into(), Value::Bytes(tags), self.note.into()]
    }

    pub fn read(row: &[Value]) -> Self {
        let number = |value: &Value| value.as_int().map(|it| it as i64);
        let (mut packed, mut tags) = (row[TAGS].as_bytes().unwrap(), Vec::new());
        while !packed.is_empty() {
            tags.extend(number(&codec::decode(&mut packed).unwrap()));
        }
        let [id, score, note] = [ID, SCORE, NOTE].map(|it| number(&row[it]).unwrap());
        Self { id, score, code: number(&row[CODE]), tags, note }
    }
}

/// Also makes it in `state`. It takes no code that is in use there.
pub fn random_change(state: &mut State, random: &mut StdRng) -> Change {
    let id = random.random_range(0..IDS);
    let old = state.remove(&id);
    if old.is_some() && random.random_ratio(1, 8) {
        return (id, None);
    }
    let mut new = old.unwrap_or_else(|| Record { code: None, ..Record::plain(id, 0) });
    new.note = random.random();
    if random.random() {
        new.score = random.random_range(0..VALUES);
    }
    if random.random() {
        let code = random.random_range(0..VALUES);
        new.code = Some(code).filter(|&code| state.values().all(|it| it.code != Some(code)));
    }
    if random.random() {
        let count = random.random_range(0..4);
        new.tags = (0..count).map(|_| random.random_range(0..VALUES)).collect();
    }
    state.insert(id, new.clone());
    (id, Some(new))
}

pub fn random_state(random: &mut StdRng) -> State {
    let mut state = State::new();
    for _ in 0..3 * IDS {
        random_change(&mut state, random);
    }
    state
}

/// A transaction in one statement, which waits for no lock.
pub struct Session<'s> {
    pub transaction: Box<dyn Transaction + 's>,
    pub table: Arc<Table>,
    pub may_match: Option<&'s RowFilter<'s>>,
}

impl<'s> Session<'s> {
    pub fn new(mut transaction: Box<dyn Transaction + 's>) -> Self {
        let table = transaction.begin_statement(Duration::ZERO).table("d", "t").unwrap().clone();
        Self { transaction, table, may_match: None }
    }

    pub fn change(&mut self, (id, new): &Change) -> Result<()> {
        let old = self.read(&Query::rows([*id]), Some(FOR_UPDATE))?.pop().map(|old| old.row());
        match (old, new.as_ref().map(Record::row)) {
            (None, None) => Ok(()),
            (None, Some(new)) => self.transaction.insert(&self.table, &new),
            (Some(old), None) => self.transaction.delete(&self.table, &old),
            (Some(old), Some(new)) => self.transaction.update(&self.table, &old, &new),
        }
    }

    pub fn commit(mut self, changes: &[Change]) -> Result<()> {
        changes.iter().try_for_each(|change| self.change(change))?;
        self.transaction.commit()
    }

    pub fn load(mut self, records: impl IntoIterator<Item = Record>) {
        for record in records {
            self.transaction.insert(&self.table, &record.row()).unwrap();
        }
        self.transaction.commit().unwrap();
    }

    pub fn read(&self, query: &Query, lock: Option<Lock>) -> Result<Vec<Record>> {
        let mut records = Vec::new();
        self.scan(query, lock, &mut |row| {
            records.push(Record::read(row));
            Ok(Visit::Matched)
        })?;
        Ok(records)
    }

    pub fn candidates(&self, query: &Query) -> Vec<Record> {
        let mut records = Vec::new();
        let visit = &mut |row: &mut [Value]| {
            records.push(Record::read(row));
            Ok(Visit::Matched)
        };
        self.with_scan(query, None, |scan| self.transaction.scan_candidates(scan, visit)).unwrap();
        records
    }

    pub fn scan(&self, query: &Query, lock: Option<Lock>, visit: &mut Visitor<'_>) -> Result<()> {
        self.with_scan(query, lock, |scan| self.transaction.scan(scan, visit))
    }

    fn with_scan<T>(
        &self,
        query: &Query,
        lock: Option<Lock>,
        run: impl FnOnce(&Scan<'_>) -> T,
    ) -> T {
        let (table, ranges) = (&self.table, &query.ranges(&self.table));
        let (index, columns) = (&table.indexes[query.kind as usize], &[true; 6]);
        let reverse = query.reverse;
        run(&Scan { table, index, ranges, reverse, columns, lock, may_match: self.may_match })
    }
}

#[derive(Clone, Debug)]
pub struct Query {
    pub kind: Kind,
    /// An owner, which only some indexes have, and the bounds of the next part.
    pub spans: Vec<(i64, i64, i64)>,
    pub reverse: bool,
}

impl Query {
    pub fn rows(ids: impl IntoIterator<Item = i64>) -> Self {
        let spans = ids.into_iter().map(|id| (id % OWNERS, id, id)).collect();
        Self { kind: Kind::Primary, spans, reverse: false }
    }

    pub fn between(kind: Kind, low: i64, high: i64) -> Self {
        Self { kind, spans: (0..OWNERS).map(|owner| (owner, low, high)).collect(), reverse: false }
    }

    pub fn random(random: &mut StdRng) -> Self {
        use Kind::*;
        let kind = [Primary, Global, Local, Unique, MultiValued][random.random_range(0..5)];
        let widest = [0, 3, VALUES][random.random_range(0..3)];
        let span = |random: &mut StdRng| {
            let (middle, width) = (random.random_range(0..VALUES), random.random_range(0..=widest));
            (random.random_range(0..OWNERS), middle - width, middle + width)
        };
        let spans = (0..random.random_range(1..12)).map(|_| span(random)).collect();
        Self { kind, spans, reverse: random.random() }
    }

    pub fn ranges(&self, table: &Table) -> Vec<KeyRange> {
        let (index, mut ranges) = (&table.indexes[self.kind as usize], Vec::new());
        for &(owner, low, high) in &self.spans {
            let mut equal = Vec::from_iter(self.has_owner().then_some(owner.into()));
            let mut next = Interval::Between(Included(low.into()), Included(high.into()));
            if low == high {
                equal.push(low.into());
                next = Interval::All;
            }
            KeyRange::select(table, index, &equal, &next, &mut ranges);
        }
        KeyRange::merge(ranges)
    }

    /// Where the record first comes, in a form that sorts as the scan does.
    pub fn place(&self, record: &Record) -> Option<[i64; 4]> {
        let values = match self.kind {
            Kind::Primary => vec![record.id],
            Kind::Global | Kind::Local => vec![record.score],
            Kind::Unique => Vec::from_iter(record.code),
            Kind::MultiValued => record.tags.clone(),
        };
        let is_inside = |value: &i64| {
            let is_owner = |owner| !self.has_owner() || owner == record.owner();
            self.spans
                .iter()
                .any(|&(owner, low, high)| is_owner(owner) && (low..=high).contains(value))
        };
        let place = |value: i64| {
            let first = if self.has_owner() { record.owner() } else { 0 };
            let value = if self.kind == Kind::Local { -value } else { value };
            [first, value, record.owner(), record.id].map(|it| if self.reverse { -it } else { it })
        };
        values.into_iter().filter(is_inside).map(place).min()
    }

    pub fn answer(&self, state: &State) -> Vec<Record> {
        let mut records =
            Vec::from_iter(state.values().filter(|it| self.place(it).is_some()).cloned());
        records.sort_by_key(|record| self.place(record));
        records
    }

    fn has_owner(&self) -> bool {
        [Kind::Primary, Kind::Local].contains(&self.kind)
    }
}
