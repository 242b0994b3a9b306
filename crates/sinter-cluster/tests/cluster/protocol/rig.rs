//! Two nodes, two tables, and a check of all that they store.
//!
//! Both tables are `(id INT PRIMARY KEY, code INT UNIQUE, link INT, note INT, KEY (link))`. A child's
//! `link` refers to a parent's `id`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use sinter_catalog::{
    CatalogEdit, ChangeId, Column, ColumnId, ConstraintState, Database, ForeignKey, Index,
    IndexPart, IndexState, Job, JobState, Origin, Parent, Plan, ReferenceAction, Table, Tenure,
    Undoing,
};
use sinter_cluster::backend::{Item, Memory, Scan};
use sinter_cluster::format::{Cell, Record, keys};
use sinter_cluster::hints::hints_of;
use sinter_cluster::{ClusterTransaction, Layout, Link, Node, Time, Timestamp, commit, read};
use sinter_store::format::keys::write_index_id;
use sinter_store::format::{entry, log, row};
use sinter_store::{Change, Isolation, Lookup, Transaction};
use sinter_types::{Collation, DataType, Interrupt, Result, Row, Value};

use super::wire::Wire;

pub const LAYOUT: Layout = Layout { row_partitions: 8, index_partitions: 4 };
pub const PARENTS: &str = "parents";
pub const CHILDREN: &str = "children";
pub const CODE: usize = 1;
pub const LINK: usize = 2;
pub const NOTE: usize = 3;

pub fn row(id: i64, code: i64) -> Row {
    vec![id.into(), code.into(), Value::Null, Value::Int(0)]
}

pub fn child(id: i64, parent: i64) -> Row {
    vec![id.into(), Value::Null, parent.into(), Value::Int(0)]
}

pub fn code<T>(outcome: Result<T>) -> Option<u16> {
    outcome.err().map(|error| error.code())
}

/// It passes only while somebody sleeps, and its wall clock stands still.
#[derive(Default)]
pub struct Sleep(AtomicU64, Mutex<Vec<Box<dyn Fn() + Send>>>);

impl Sleep {
    /// Has every sleep take the step.
    pub fn meanwhile(&self, step: impl Fn() + Send + 'static) {
        self.1.lock().push(Box::new(step));
    }
}

impl Time for Sleep {
    fn wall(&self) -> Timestamp {
        Timestamp(1)
    }

    fn elapsed(&self) -> Duration {
        Duration::from_micros(self.0.load(Ordering::Relaxed))
    }

    fn sleep(&self, duration: Duration) {
        self.0.fetch_add(duration.as_micros() as u64, Ordering::Relaxed);
        self.1.try_lock().iter().flat_map(|steps| steps.iter()).for_each(|step| step());
        std::thread::yield_now();
    }
}

#[derive(Clone)]
pub struct Peer {
    pub node: Arc<Node>,
    pub wire: Arc<Wire>,
    pub time: Arc<Sleep>,
}

pub fn two_nodes() -> (Peer, Peer) {
    let memory = Arc::new(Memory::new(&LAYOUT.partitions()));
    let first = Peer::start(&memory);
    let mut edit = first.node.catalog().edit();
    edit.put_database(Database { name: "d".into(), collation: Collation::default() });
    let parents = table(PARENTS, &mut edit);
    let children = Table { foreign_keys: vec![key_to(&parents)], ..table(CHILDREN, &mut edit) };
    edit.put_table(parents);
    edit.put_table(children);
    first.node.publish(edit, Vec::new()).unwrap();
    (first, Peer::start(&memory))
}

pub fn table(name: &str, edit: &mut CatalogEdit) -> Table {
    let names = ["id", "code", "link", "note"];
    Table {
        id: edit.new_table_id(),
        database: "d".into(),
        name: name.into(),
        tenure: Tenure::Permanent,
        columns: (0..)
            .zip(names)
            .map(|(id, it)| Column::new(ColumnId(id), it, DataType::INT))
            .collect(),
        indexes: vec![index(0, true, edit), index(CODE, true, edit), index(LINK, false, edit)],
        foreign_keys: Vec::new(),
        checks: Vec::new(),
        next_column_id: ColumnId(4),
        properties: None,
        collation: Collation::default(),
        comment: String::new(),
        sequence: None,
        lineage: Default::default(),
        job: None,
    }
}

pub fn index(column: usize, unique: bool, edit: &mut CatalogEdit) -> Index {
    Index {
        method: sinter_catalog::IndexMethod::Ordinary,
        id: edit.new_index_id(),
        name: format!("on{column}"),
        parts: vec![IndexPart { column: ColumnId(column as u32), prefix: None, descending: false }],
        shard_parts: 0,
        unique,
        visible: true,
        implicit: false,
        state: IndexState::Ready,
        comment: String::new(),
    }
}

pub fn key_to(parent: &Table) -> ForeignKey {
    ForeignKey {
        name: format!("to_{}", parent.name),
        columns: vec![ColumnId(LINK as u32)],
        parent: Parent::Present { table: parent.id, columns: vec![ColumnId(0)] },
        on_delete: ReferenceAction::Restrict,
        on_update: ReferenceAction::Restrict,
        state: ConstraintState::Ready,
    }
}

impl Peer {
    pub fn start(memory: &Arc<Memory>) -> Self {
        let (wire, time) = (Arc::new(Wire::new(memory)), Arc::new(Sleep::default()));
        let link = Link::new(wire.clone(), time.clone(), LAYOUT);
        Self { node: Arc::new(Node::start(link, std::env::temp_dir()).unwrap()), wire, time }
    }

    pub fn table(&self, name: &str) -> Arc<Table> {
        self.node.catalog().table("d", name).unwrap().clone()
    }

    pub fn alter(&self, name: &str, change: impl FnOnce(&mut Table, &mut CatalogEdit)) {
        let mut edit = self.node.refresh_catalog().unwrap().edit();
        let mut table = Table::clone(&self.table(name));
        change(&mut table, &mut edit);
        edit.put_table(table);
        self.node.publish(edit, Vec::new()).unwrap();
    }

    /// Begins the job that makes a column the parents' primary key. Returns their next definition.
    pub fn begin_move(&self, column: usize, undoing: Option<Undoing>) -> Table {
        self.alter(PARENTS, |table, edit| {
            let indexes = vec![index(column, true, edit), index(CODE, true, edit)];
            let ids = indexes.iter().map(|index| index.id).collect();
            let instant = Plan::instant(table, Table { indexes, ..table.clone() });
            let plan = Plan { indexes: ids, undoing, ..instant };
            let (sql, database, sql_mode, time_zone, now) = Default::default();
            let origin = Origin { sql, database, sql_mode, time_zone, now };
            table.job =
                Some(Arc::new(Job { id: ChangeId(1), origin, plan, state: JobState::Indexes }));
        });
        self.table(PARENTS).job.as_ref().unwrap().plan.target.clone()
    }

    pub fn fence(&self) {
        self.node.fence(self.node.catalog().version()).unwrap();
    }

    pub fn begin(&self) -> Session<'_> {
        let mut transaction =
            ClusterTransaction::new(&self.node, Isolation::ReadCommitted, Interrupt::default());
        transaction.begin_statement(Duration::from_secs(3600));
        Session { peer: self, transaction: Box::new(transaction) }
    }

    pub fn commit(&self, work: impl FnOnce(&mut Session<'_>) -> Result<()>) -> Result<()> {
        let mut session = self.begin();
        work(&mut session)?;
        session.commit()
    }

    pub fn insert(&self, rows: impl IntoIterator<Item = Row>) -> Result<()> {
        self.commit(|session| rows.into_iter().try_for_each(|row| session.insert(&row)))
    }

    pub fn settle(&self) {
        while commit::settle_some(&self.node) {}
    }

    pub fn items(&self, prefix: &[u8]) -> Vec<Item> {
        let (partitions, keys) = (&LAYOUT.partitions(), keys::starting_with(prefix));
        let scan = Scan { partitions, keys, reverse: false, limit: usize::MAX };
        self.node.link.scan(&[scan]).unwrap().remove(0).items
    }

    pub fn items_of(&self, index: &Index) -> Vec<Item> {
        let mut prefix = Vec::new();
        write_index_id(index.id, &mut prefix);
        self.items(&prefix)
    }

    pub fn intents(&self) -> usize {
        let cells = self.items_of(self.table(PARENTS).primary_key()).into_iter();
        cells.filter(|item| Cell::read(Some(&item.stored)).unwrap().intent.is_some()).count()
    }

    /// The stored rows, each of which must have its hints.
    pub fn rows_of(&self, table: &Table) -> Vec<Row> {
        let link = &self.node.link;
        let addresses: Vec<_> =
            self.items_of(table.primary_key()).into_iter().map(|it| it.address).collect();
        let mut rows = Vec::new();
        for found in read::latest(link, &addresses).unwrap() {
            let Some((image, version)) = found.image().zip(found.visible.as_ref()) else {
                continue;
            };
            let row = row::read_whole(table, image).unwrap();
            for index in table.secondary_indexes().filter(|it| it.state == IndexState::Ready) {
                let hints = hints_of(table, index, &row, version.writer(index.id), LAYOUT).unwrap();
                assert!(
                    link.get(&hints).unwrap().iter().all(Option::is_some),
                    "{row:?} lacks a hint"
                );
            }
            rows.push(row);
        }
        rows
    }

    /// The table's rows, once they are shown to be what a replay of the log gives.
    pub fn rows(&self, name: &str) -> Vec<Row> {
        let (table, replayed) = (self.table(name), self.replay());
        let rows = self.rows_of(&table);
        assert_eq!(
            rows,
            Vec::from_iter(replayed.get(name).into_iter().flat_map(|it| it.values().cloned()))
        );
        rows
    }

    /// Checks each old image, and the constraints after each record.
    fn replay(&self) -> BTreeMap<String, BTreeMap<Vec<u8>, Row>> {
        let (catalog, mut tables) = (self.node.catalog(), BTreeMap::<_, BTreeMap<_, Row>>::new());
        for item in self.items(keys::LOG) {
            let Change::Rows(changes) = log::read_record(0, &self.record(&item)).unwrap().change
            else {
                continue;
            };
            for change in changes {
                let table = catalog.table_by_id(change.table).unwrap();
                let rows = tables.entry(table.name.clone()).or_default();
                if let Some(old) = change.old.map(|image| image.decode(table).unwrap()) {
                    assert_eq!(rows.remove(&entry::row_key(table, &old)), Some(old));
                }
                if let Some(new) = change.new.map(|image| image.decode(table).unwrap()) {
                    assert_eq!(rows.insert(entry::row_key(table, &new), new), None);
                }
            }
            let column = |name: &str, at: usize| {
                let rows = tables.get(name).into_iter().flat_map(BTreeMap::values);
                rows.filter_map(|row| row[at].as_int()).collect::<Vec<_>>()
            };
            let (codes, ids) = (column(PARENTS, CODE), BTreeSet::from_iter(column(PARENTS, 0)));
            assert_eq!(BTreeSet::from_iter(&codes).len(), codes.len(), "a code has two rows");
            assert!(
                column(CHILDREN, LINK).iter().all(|id| ids.contains(id)),
                "a child has no parent"
            );
        }
        tables
    }

    fn record(&self, item: &Item) -> Vec<u8> {
        match Record::read(&item.stored.value).unwrap() {
            Record::Whole(record) => record.to_vec(),
            Record::Chunked { attempt, count } => {
                let chunks: Vec<_> =
                    (0..count).map(|it| keys::chunk_address(attempt, it)).collect();
                self.node
                    .link
                    .get(&chunks)
                    .unwrap()
                    .into_iter()
                    .flat_map(|it| it.unwrap().value)
                    .collect()
            }
        }
    }
}

/// It works on the parents, unless a method says otherwise.
pub struct Session<'a> {
    peer: &'a Peer,
    pub transaction: Box<ClusterTransaction<'a>>,
}

impl Session<'_> {
    pub fn lock_in(&self, table: &str, id: i64) -> Result<Option<Row>> {
        self.transaction.find_conflict(&self.peer.table(table), &[id.into()], None)
    }

    pub fn lock(&self, id: i64) -> Result<Option<Row>> {
        self.lock_in(PARENTS, id)
    }

    pub fn insert(&mut self, row: &[Value]) -> Result<()> {
        self.transaction.insert(&self.peer.table(PARENTS), row)
    }

    /// Does nothing if the row is missing.
    pub fn update(&mut self, id: i64, change: impl FnOnce(&mut Row)) -> Result<()> {
        let Some(old) = self.lock(id)? else { return Ok(()) };
        let mut new = old.clone();
        change(&mut new);
        self.transaction.update(&self.peer.table(PARENTS), &old, &new)
    }

    pub fn set(&mut self, id: i64, position: usize, value: i64) -> Result<()> {
        self.update(id, |row| row[position] = value.into())
    }

    pub fn add(&mut self, id: i64, amount: i128) -> Result<()> {
        self.update(id, |row| row[NOTE] = Value::Int(row[NOTE].as_int().unwrap() + amount))
    }

    pub fn delete_from(&mut self, table: &str, id: i64) -> Result<()> {
        let Some(old) = self.lock_in(table, id)? else { return Ok(()) };
        self.transaction.delete(&self.peer.table(table), &old)
    }

    /// False, with nothing done, if the row has children.
    pub fn delete(&mut self, id: i64) -> Result<bool> {
        let (table, savepoint) = (&self.peer.table(CHILDREN), self.transaction.savepoint());
        if self.lock(id)?.is_none() {
            return Ok(true);
        }
        self.delete_from(PARENTS, id)?;
        let children = Lookup { table, index: &table.indexes[LINK], values: &[id.into()] };
        let is_restricted = self.transaction.has_children(&children)?;
        if is_restricted {
            self.transaction.rollback_to(savepoint);
        }
        Ok(!is_restricted)
    }

    /// False, with nothing done, if the parent is missing.
    pub fn insert_child(&mut self, table: &str, id: i64, parent: i64) -> Result<bool> {
        let parents = &self.peer.table(PARENTS);
        let lookup =
            Lookup { table: parents, index: parents.primary_key(), values: &[parent.into()] };
        if !self.transaction.hold_parent(&lookup)? {
            return Ok(false);
        }
        self.transaction.insert(&self.peer.table(table), &child(id, parent)).map(|()| true)
    }

    pub fn commit(self) -> Result<()> {
        self.transaction.commit()
    }
}
