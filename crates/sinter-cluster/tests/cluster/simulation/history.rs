//! What really happened, as the partitions and the clients saw it. It takes no node's word for it.
//!
//! A transaction takes effect when its deciding batch is applied. A *moment* counts those batches.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use sinter_catalog::{Catalog, TableId};
use sinter_cluster::backend::{Address, Batch, Partition, Write};
use sinter_cluster::format::{AttemptId, NodeId, keys};
use sinter_cluster::{Placement, Timestamp};
use sinter_store::format::entry;
use sinter_store::{Change, ChangeRecord, RowChange, RowImage};

use super::invariant::{Checked, Violation, require};
use super::schema::{ID, Kind, LAYOUT, Row, row_of, values_of};
use super::tables::{Edit, RowId, Tables, Turnover};

const LEASE: &[u8] = b"\0Nl";

#[derive(Default)]
pub struct History {
    pub catalog: Arc<Catalog>,
    /// The merged log.
    pub log: BTreeMap<(Timestamp, Partition), Entry>,
    pub present: Tables,
    /// As they were at each earlier moment.
    earlier: Vec<Tables>,
    /// The present rows, by where they should be stored.
    pub places: BTreeMap<Address, Row>,
    pub committed: BTreeSet<AttemptId>,
    /// All that were drawn.
    pub ids: BTreeSet<u64>,
    /// The latest commit time of a transaction whose client was told that it had committed.
    pub acknowledged: Timestamp,
    /// When something other than a lease was last written, or the last late batch is due.
    pub last_busy: Duration,
    transactions: Vec<Transaction>,
    /// The latest time that any node has taken for closed.
    closed: Timestamp,
    fences: BTreeMap<Partition, u64>,
    /// Those whose leases are gone, and with them their claims.
    departed: BTreeSet<NodeId>,
}

pub struct Entry {
    pub change: Change,
    pub edits: Vec<Edit>,
    pub turnover: Option<Turnover>,
    /// In force after it.
    pub catalog: Arc<Catalog>,
}

impl Entry {
    pub fn edits_by_table(&self) -> impl Iterator<Item = (TableId, &Edit)> {
        let changes = if let Change::Rows(changes) = &self.change { &changes[..] } else { &[] };
        changes.iter().map(|change| change.table).zip(&self.edits)
    }
}

#[derive(Default)]
struct Transaction {
    edits: Vec<Edit>,
    locked: Vec<(Kind, Row)>,
    committed: Option<Timestamp>,
    is_refused: bool,
}

impl History {
    pub fn moment(&self) -> usize {
        self.earlier.len()
    }

    pub fn moments_since(&self, moment: usize) -> impl Iterator<Item = &Tables> {
        self.earlier[moment..].iter().chain([&self.present])
    }

    pub fn busy_until(&mut self, time: Duration) {
        self.last_busy = self.last_busy.max(time);
    }

    pub fn note_closed(&mut self, time: Timestamp) {
        self.closed = self.closed.max(time);
    }

    /// Returns the number of a new transaction.
    pub fn begin(&mut self) -> i64 {
        self.transactions.push(Transaction::default());
        self.transactions.len() as i64 - 1
    }

    /// The client is about to commit.
    pub fn submit(&mut self, number: i64, edits: Vec<Edit>, locked: Vec<(Kind, Row)>) {
        self.transactions[number as usize] = Transaction { edits, locked, ..Default::default() };
    }

    /// The client is told whether it has committed.
    pub fn answer(&mut self, number: i64, is_success: bool) -> Checked {
        let transaction = &mut self.transactions[number as usize];
        transaction.is_refused = !is_success;
        require!(
            AnswersMatchTheLog,
            transaction.committed.is_some() == (is_success && !transaction.edits.is_empty()),
            "transaction {number} has the answer {is_success}, but the commit {:?}",
            transaction.committed
        );
        self.acknowledged = self.acknowledged.max(transaction.committed.unwrap_or_default());
        Ok(())
    }

    /// Learns of a batch that was applied.
    pub fn note_batch(&mut self, batch: &Batch, now: Duration) {
        if !matches!(&batch.writes[..], [Write::Put(key, _)] if key.starts_with(LEASE)) {
            self.busy_until(now);
        }
        for write in &batch.writes {
            if let Write::Delete(key) = write
                && let Some(node) = key.strip_prefix(LEASE)
            {
                self.departed.insert(NodeId(u32::from_be_bytes(node.try_into().unwrap())));
            }
        }
        let fence = self.fences.entry(batch.partition).or_default();
        *fence = batch.raise.fence.max(*fence);
    }

    /// Learns of the log record of a batch. Returns the places whose rows it changes.
    pub fn note_decision(
        &mut self,
        batch: &Batch,
        record: ChangeRecord,
        stamp: Timestamp,
        transaction: i64,
    ) -> Result<Vec<Address>, Violation> {
        require!(NothingCommitsLate, stamp > self.closed, "{stamp:?} is closed, and has a record");
        let (mut edits, mut turnover) = (Vec::new(), None);
        match &record.change {
            Change::Schema(change) => {
                let catalog = Arc::new(self.catalog.apply(&change.difference).unwrap());
                let before = std::mem::replace(&mut self.catalog, catalog);
                turnover = Turnover::between(&before, &self.catalog);
            }
            Change::Rows(changes) => {
                edits.extend(changes.iter().map(|change| self.decode(change)));
                self.note_attempt(batch, record.schema_version)?;
                self.note_commit(transaction, &edits, stamp)?;
            }
        }
        let is_schema_change = matches!(record.change, Change::Schema(_));
        let entry = Entry { change: record.change, edits, turnover, catalog: self.catalog.clone() };
        let in_use =
            entry.edits_by_table().filter(|(id, _)| entry.catalog.table_by_id(*id).is_some());
        let changed = in_use.flat_map(|(_, edit)| self.move_row(edit)).collect();
        self.earlier.push(self.present.clone());
        self.present.replay(&entry)?;
        self.log.insert((stamp, batch.partition), entry);
        if is_schema_change {
            let of_kind = |kind| self.present.rows(kind).map(move |&row| (kind, row));
            let rows = Kind::ALL.into_iter().flat_map(of_kind);
            self.places = rows.map(|(kind, row)| (self.place(kind, row), row)).collect();
        }
        Ok(changed)
    }

    /// The merged log need not have the order in which things happened, but must be as good as that.
    pub fn check_merged_log(&self) -> Checked {
        let mut tables = Tables::default();
        self.log.values().try_for_each(|entry| tables.replay(entry))?;
        require!(RowsEqualTheLog, tables == self.present, "the merged log ends at {tables:?}");
        Ok(())
    }

    fn note_attempt(&mut self, batch: &Batch, schema_version: u64) -> Checked {
        let outcome = batch.puts().find(|(key, _)| key.starts_with(keys::OUTCOME));
        let (attempt, _) = keys::split_outcome(outcome.unwrap().0).unwrap();
        self.committed.insert(attempt);
        let fence = |partition| self.fences.get(partition).copied().unwrap_or(0);
        let fenced = LAYOUT.partitions().iter().map(fence).min().unwrap_or(0);
        require!(
            NothingCommitsLate,
            schema_version >= fenced,
            "{attempt:?} commits under version {schema_version}, with all fences at {fenced}"
        );
        let is_member = !self.departed.contains(&attempt.node);
        require!(NothingCommitsLate, is_member, "{attempt:?} commits after its lease is gone");
        Ok(())
    }

    fn note_commit(&mut self, number: i64, edits: &[Edit], stamp: Timestamp) -> Checked {
        let transaction = &mut self.transactions[number as usize];
        let is_first = transaction.committed.replace(stamp).is_none();
        require!(AnswersMatchTheLog, is_first, "transaction {number} commits twice");
        require!(AnswersMatchTheLog, !transaction.is_refused, "{number} was refused, and commits");
        require!(AnswersMatchTheLog, transaction.edits == edits, "{number} is logged as {edits:?}");
        let written = BTreeSet::from_iter(edits.iter().flat_map(Edit::rows).map(id_of));
        for &(kind, row) in &transaction.locked {
            let (id, now) = (id_of((kind, row)), self.present.get(id_of((kind, row))));
            require!(
                LocksHold,
                written.contains(&id) || now == Some(row),
                "transaction {number} has locked {row:?} of the {kind:?}, which is now {now:?}"
            );
        }
        Ok(())
    }

    fn decode(&self, change: &RowChange) -> Edit {
        let table = self.catalog.keepers(change.table).next().unwrap();
        let decode = |image: &RowImage| row_of(&image.decode(table).unwrap());
        let [old, new] = [&change.old, &change.new].map(|image| image.as_ref().map(decode));
        Edit { kind: Kind::of(table), old, new }
    }

    /// Returns the places that it leaves and takes.
    fn move_row(&mut self, &Edit { kind, old, new }: &Edit) -> Vec<Address> {
        let [from, to] = [old, new].map(|row| row.map(|row| self.place(kind, row)));
        self.places.retain(|place, _| Some(place) != from.as_ref());
        self.places.extend(to.clone().zip(new));
        from.into_iter().chain(to).collect()
    }

    fn place(&self, kind: Kind, row: Row) -> Address {
        let table = kind.table(&self.catalog);
        let placement = Placement::of(table, table.primary_key(), LAYOUT);
        placement.address(entry::row_key(table, &values_of(&row))).unwrap()
    }
}

fn id_of((kind, row): (Kind, Row)) -> RowId {
    (kind, row[ID])
}
