//! Which batches a cluster has loaded, so that an import that is run again doubles no row.
//!
//! A receipt is a row of an internal table, and commits with the rows that it tells of.

use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use sinter_catalog::{
    CatalogEdit, Column, ColumnId, Index, IndexMethod, IndexPart, IndexState, Table, TableId,
    Tenure,
};
use sinter_store::errors::definition_changed;
use sinter_store::format::json;
use sinter_store::transfer::Receipt;
use sinter_store::{KeyRange, Scan, Transaction, Visit};
use sinter_types::{DataType, Result, Row, Value, clock};

use super::begin_transaction;
use crate::ddl;
use crate::state::State;

const NAME: &str = "import receipts";
const RETENTION: Duration = Duration::from_secs(7 * 24 * 60 * 60);
const MAX_EXPIRED_AT_ONCE: usize = 10_000;
// The positions of the columns.
const BATCH: usize = 0;
const EXPIRY: usize = 1;
const RECEIPT: usize = 2;

/// The place of one batch's receipt, which is locked.
pub struct Slot<'a> {
    table: &'a Arc<Table>,
    key: Value,
    stored: Option<Row>,
}

impl<'a> Slot<'a> {
    pub fn lock(
        table: &'a Arc<Table>,
        target: TableId,
        digest: &[u8],
        transaction: &dyn Transaction,
    ) -> Result<Self> {
        let key = Value::Bytes([&target.0.to_be_bytes(), digest].concat());
        let stored = transaction.find_conflict(table, &blank(key.clone()), None)?;
        Ok(Self { table, key, stored })
    }

    pub fn receipt(&self) -> Result<Option<Receipt>> {
        let bytes = self.stored.as_ref().filter(|row| !is_expired(row));
        bytes
            .and_then(|row| row[RECEIPT].as_bytes())
            .map(|it| json::read("receipt", it))
            .transpose()
    }

    pub fn fill(self, receipt: &Receipt, transaction: &mut dyn Transaction) -> Result<()> {
        let mut row = blank(self.key);
        row[EXPIRY] = (now() + RETENTION).as_secs().into();
        row[RECEIPT] = Value::Bytes(json::write(receipt)?.into());
        match self.stored {
            Some(old) => transaction.update(self.table, &old, &row),
            None => transaction.insert(self.table, &row),
        }
    }
}

/// The first import makes it.
pub fn table(state: &State) -> Result<Arc<Table>> {
    let store = &*state.engine.store;
    let find = || store.catalog().internal_tables().find(|table| table.name == NAME).cloned();
    if find().is_none() {
        let _turn = ddl::take_turn(NAME, state)?;
        if find().is_none() {
            let mut edit = store.catalog().edit();
            let table = definition(&mut edit);
            edit.put_table(table);
            store.change_catalog(edit, Vec::new())?;
        }
    }
    find().ok_or_else(definition_changed)
}

pub fn expire(table: &Arc<Table>, state: &State) -> Result<()> {
    let (mut transaction, mut expired) = (begin_transaction(state), Vec::new());
    let ranges = &[KeyRange::whole(table.primary_key().id)];
    transaction.scan(&Scan::of_rows(table, ranges, &[true, true, false]), &mut |row| {
        expired.extend(is_expired(row).then(|| blank(row[BATCH].clone())));
        Ok(if expired.len() < MAX_EXPIRED_AT_ONCE { Visit::Matched } else { Visit::Stop })
    })?;
    for row in expired {
        let stored = transaction.find_conflict(table, &row, None)?.filter(|row| is_expired(row));
        stored.map_or(Ok(()), |row| transaction.delete(table, &row))?;
    }
    transaction.commit()
}

fn blank(key: Value) -> Row {
    vec![key, Value::Null, Value::Null]
}

fn now() -> Duration {
    clock::wall().duration_since(UNIX_EPOCH).unwrap_or_default()
}

fn is_expired(row: &[Value]) -> bool {
    row[EXPIRY].as_int() < Some(now().as_secs().into())
}

fn definition(edit: &mut CatalogEdit) -> Table {
    let columns = [
        ("batch", DataType::varbinary(24)),
        ("expiry", DataType::BIGINT),
        ("receipt", DataType::varbinary(u32::MAX)),
    ];
    let columns = (1..).zip(columns).map(|(id, (name, it))| Column::new(ColumnId(id), name, it));
    let key = Index {
        id: edit.new_index_id(),
        name: ddl::PRIMARY.to_owned(),
        method: IndexMethod::Ordinary,
        parts: vec![IndexPart { column: ColumnId(1), prefix: None, descending: false }],
        shard_parts: 0,
        unique: true,
        visible: true,
        implicit: false,
        state: IndexState::Ready,
        comment: String::new(),
    };
    Table {
        id: edit.new_table_id(),
        database: String::new(),
        name: NAME.to_owned(),
        tenure: Tenure::Internal,
        columns: columns.collect(),
        indexes: vec![key],
        foreign_keys: Vec::new(),
        checks: Vec::new(),
        next_column_id: ColumnId(4),
        properties: None,
        collation: Default::default(),
        comment: String::new(),
        sequence: None,
        lineage: Default::default(),
        job: None,
    }
}
