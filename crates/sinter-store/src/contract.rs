//! What the engine asks of a store. It speaks of rows and indexes, never of raw keys.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use sinter_catalog::{Catalog, CatalogEdit, ChangeId, Index, IndexId, Table, TableId};
use sinter_types::{Interrupt, Result, Row, Value};

use crate::fed::{EntryView, FedIndex, Sink};
use crate::writes::WriteSet;
use crate::{
    Alone, ChangeRecord, Counters, Interval, KeyRange, Load, LoadPlan, Notes, Peers, Remote, Scan,
    ScanPart, Sequel, Throttle, Upkeep, Visitor,
};

/// Durable tables. A change is visible only once it is synced, and is acknowledged only then.
///
/// The methods that have a body suit a store that one process has to itself.
pub trait Store: Send + Sync {
    fn catalog(&self) -> Arc<Catalog>;

    fn begin(&self, isolation: Isolation, interrupt: Interrupt) -> Box<dyn Transaction + '_>;

    fn default_isolation(&self) -> Isolation {
        Isolation::RepeatableRead
    }

    /// Publishes the next catalog version, logged in order with commits, and reclaims the data of
    /// the tables and indexes that it removes and does not retain.
    /// A change's inner steps have no sequels.
    ///
    /// A stale edit fails with `DEFINITION_CHANGED`.
    fn change_catalog(&self, edit: CatalogEdit, sequels: Vec<Sequel>) -> Result<Arc<Catalog>>;

    /// Above all that were drawn before.
    fn new_change_id(&self) -> Result<ChangeId> {
        Ok(self.catalog().edit().new_change_id())
    }

    fn peers(&self) -> &dyn Peers {
        &Alone
    }

    /// Waits for the transactions that hold writes or locks on the tables now. Nobody queues behind
    /// the waiter.
    fn wait_for_writers(
        &self,
        tables: &[TableId],
        timeout: Duration,
        interrupt: &Interrupt,
    ) -> Result<()>;

    /// Runs `action` at a moment when no transaction holds writes or locks on the tables. To find
    /// one, it may hold new writers back, but only for an instant at a time.
    fn between_writers(
        &self,
        tables: &[TableId],
        timeout: Duration,
        interrupt: &Interrupt,
        action: &dyn Fn() -> Result<()>,
    ) -> Result<()>;

    /// Whether any snapshot is older than this catalog version.
    fn has_snapshots_before(&self, version: u64) -> bool;

    /// Visits whole rows in a range of the primary key, and stores each as the visitor leaves it,
    /// unless a commit has written it meanwhile. The visitor stops after a few hundred, and changes
    /// only columns that no statement sees and no ready index has.
    ///
    /// It takes no lock and leaves no change record. It is durable with the next catalog version.
    /// A transaction that is open meanwhile may still log a row as it was before.
    fn rewrite_rows(
        &self,
        table: &Table,
        range: &KeyRange,
        interrupt: &Interrupt,
        visit: &mut Visitor<'_>,
    ) -> Result<()>;

    /// Fills an ordinary index that the table is [building](Table::building), while writes go on. Fails with
    /// 1062 if it is unique and the data is not. The caller then publishes it as `Ready`, or removes
    /// it. A new primary key gets a copy of the rows, and of the
    /// table's [old rows](Table::old_rows).
    ///
    /// A build that was interrupted goes on at the next call. After a restart, so must one that had
    /// finished.
    fn build_index(
        &self,
        table: &Arc<Table>,
        index: IndexId,
        timeout: Duration,
        throttle: &Throttle,
    ) -> Result<()>;

    /// `None` if the store takes rows only in transactions.
    fn begin_load(&self, _: LoadPlan) -> Option<Box<dyn Load + '_>> {
        None
    }

    /// The allocator, over this store's [`Leases`](crate::Leases).
    fn counters(&self) -> &Counters;

    /// Cheap, and near exact for small counts. It may lag behind recent commits.
    fn estimate_rows(&self, table: &Table, index: &Index, ranges: &[KeyRange]) -> u64;

    /// What an index takes on disk and in write buffers, if the store can tell.
    fn estimate_bytes(&self, _: IndexId) -> Option<u64> {
        None
    }

    /// `None` if the rows are in this process.
    fn remote(&self) -> Option<&dyn Remote> {
        None
    }

    fn upkeep(&self) -> &dyn Upkeep;

    /// Parts the changes that were acknowledged before the call from all that are made after it.
    /// The numbers of change records rise, but may have gaps.
    fn position(&self) -> Result<u64>;

    /// Up to `limit` records with higher numbers, and fewer if they are large. None, only if there is
    /// none up to the last [`position`](Self::position). Fails with `LOG_TRIMMED` if some may be gone.
    fn changes_after(&self, position: u64, limit: usize) -> Result<Vec<ChangeRecord>>;

    /// Returns once `changes_after` has something, or at any time up to `timeout`.
    fn await_changes(&self, position: u64, timeout: Duration) -> Result<()>;

    /// Discards the records up to this one.
    fn trim_log(&self, position: u64) -> Result<()>;

    fn notes(&self) -> &dyn Notes;

    /// Where ASYNC indexes are kept.
    fn sink(&self) -> &dyn Sink;

    /// Where a [`Sorter`](crate::Sorter) may spill.
    fn scratch_directory(&self) -> &Path;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Isolation {
    ReadCommitted,
    #[default]
    RepeatableRead,
}

/// Dropping a transaction rolls it back. Reads take `&self`, so that they can nest.
///
/// Plain reads see a snapshot, though under READ COMMITTED a [remote](Store::remote) store gives each
/// row as of some moment of the scan. Locking reads and writes see the latest committed rows. Both see
/// the transaction's own writes.
/// Either fails with `DEFINITION_CHANGED` if the table's
/// [`Lineage`](sinter_catalog::Lineage) rules out the definition that it is given, or the snapshot.
pub trait Transaction {
    /// Returns the catalog for the statement, and gives up a READ COMMITTED snapshot. The first
    /// plain read takes the next one.
    fn begin_statement(&mut self, lock_timeout: Duration) -> Arc<Catalog>;

    fn isolation(&self) -> Isolation;

    /// Takes the snapshot now, unless it has one. It shows just the changes up to the returned
    /// position. Under READ COMMITTED it lasts for the statement.
    fn start_snapshot(&self) -> Result<u64>;

    /// Has its change record say that followers are not to get it.
    fn withhold(&mut self);

    /// What it has written so far.
    fn writes(&self) -> &WriteSet;

    /// An ASYNC index, unless the store has none of it. Call it once the snapshot is taken.
    fn open_entries(&self, index: &FedIndex) -> Result<Option<Box<dyn EntryView + '_>>>;

    /// False if the ordinary index is newer than the snapshot.
    fn can_read(&self, index: &Index) -> bool;

    /// Visits the rows of the ranges in index order. A row has one value for each column of the
    /// table; those not asked for are unspecified. The visitor may take values out of it.
    /// A multi-valued index gives each row once, at its first entry.
    ///
    /// Fails with `DEFINITION_CHANGED` if the index is gone, or is newer than the snapshot.
    fn scan(&self, scan: &Scan<'_>, visit: &mut Visitor<'_>) -> Result<()>;

    /// As `scan`, but in any order and with repeats, and a row still comes if it has left the ranges
    /// since the statement's first such call. So no row can move unseen between several of them.
    fn scan_candidates(&self, scan: &Scan<'_>, visit: &mut Visitor<'_>) -> Result<()> {
        self.scan(scan, visit)
    }

    /// As `scan`, but it may stop after some rows and return the rest as parts, in order, which other
    /// threads can read. The parts read what the scan would have.
    fn scan_start<'a>(
        &'a self,
        scan: &Scan<'a>,
        visit: &mut Visitor<'_>,
    ) -> Result<Vec<Box<ScanPart<'a>>>> {
        self.scan(scan, visit).map(|()| Vec::new())
    }

    /// The number of rows that a scan of a whole table gives. Unless the store knows that from an
    /// earlier call, it has `count` scan them.
    fn count_rows(&self, _: &Scan<'_>, count: &mut dyn FnMut() -> Result<u64>) -> Result<u64> {
        count()
    }

    /// How many rows to [`prefetch`](Self::prefetch) for at once. One, where reads are cheap.
    fn lookahead(&self) -> usize {
        1
    }

    /// It may make what is foretold quicker, and changes no result.
    fn prefetch(&self, _: &Outlook<'_>) -> Result<()> {
        Ok(())
    }

    /// Lets the next `insert` take its primary key for free, without a read. If the key is taken,
    /// the commit then fails with `DEADLOCK`.
    fn presume_key_free(&mut self) {}

    /// Locks and returns the first row that `row` collides with on the primary or a unique key,
    /// other than the row with the primary key of `except`.
    fn find_conflict(
        &self,
        table: &Arc<Table>,
        row: &[Value],
        except: Option<&[Value]>,
    ) -> Result<Option<Row>>;

    /// Whether the parent of a row that is about to be written exists. If it does, no other
    /// transaction commits a change to its key without meeting that row as a child.
    fn hold_parent(&self, parent: &Lookup<'_>) -> Result<bool>;

    /// Whether any row refers to a key that this transaction has just taken from its parent.
    fn has_children(&self, children: &Lookup<'_>) -> Result<bool>;

    /// All such rows, whole and ready to be changed.
    fn lock_children(&self, children: &Lookup<'_>) -> Result<Vec<Row>>;

    /// Enforces the primary and unique keys, and stages nothing if it fails.
    fn insert(&mut self, table: &Arc<Table>, row: &[Value]) -> Result<()>;

    /// As `insert`. `old` is the whole row, as an exclusive scan or `find_conflict` returned it.
    fn update(&mut self, table: &Arc<Table>, old: &[Value], new: &[Value]) -> Result<()>;

    /// `old` is as for `update`.
    fn delete(&mut self, table: &Arc<Table>, old: &[Value]) -> Result<()>;

    fn savepoint(&self) -> Savepoint;

    /// Undoes later writes. Locks stay, except on the keys that those writes had added.
    fn rollback_to(&mut self, savepoint: Savepoint);

    /// Returns once the writes are synced. Fails with `DEFINITION_CHANGED` if their table is gone,
    /// and with `DEADLOCK` if a transaction of another node got in first.
    fn commit(self: Box<Self>) -> Result<()>;
}

/// A moment in a transaction. It costs nothing to take or to forget.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Savepoint {
    pub writes: usize,
    pub claims: usize,
    /// How many lookups for foreign keys the store will repeat at commit.
    pub references: usize,
}

/// One side of a foreign key: the rows that have `values` in the first parts of an index.
#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    pub table: &'a Arc<Table>,
    pub index: &'a Index,
    /// None is NULL, and none of their parts is a prefix.
    pub values: &'a [Value],
}

impl Lookup<'_> {
    pub fn ranges(&self) -> Vec<KeyRange> {
        let mut ranges = Vec::with_capacity(1);
        KeyRange::select(self.table, self.index, self.values, &Interval::All, &mut ranges);
        ranges
    }
}

/// What a statement is about to do.
#[derive(Default)]
pub struct Outlook<'a> {
    pub rows: &'a [RowOutlook<'a>],
    /// It will hold these.
    pub parents: &'a [Lookup<'a>],
    /// It will look for these, and has locked their parents.
    pub children: &'a [Lookup<'a>],
}

/// An insert has no old row, and a deletion no new one.
#[derive(Clone, Copy)]
pub struct RowOutlook<'a> {
    pub table: &'a Table,
    pub old: Option<&'a [Value]>,
    pub new: Option<&'a [Value]>,
}

impl<'a> RowOutlook<'a> {
    pub fn inserts(table: &'a Table, rows: &'a [Row]) -> Vec<Self> {
        rows.iter().map(|row| Self { table, old: None, new: Some(row) }).collect()
    }
}
