//! The way from one catalog version to the next.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use crate::{
    Account, AccountId, Catalog, ChangeId, Database, Difference, FeedId, IndexId, Policy,
    SchemaChange, Table, TableId, View, ViewId,
};

/// Changes that take effect together. Edits that touch different objects do not conflict.
#[derive(Clone, Debug)]
pub struct CatalogEdit {
    base: Catalog,
    changes: Difference,
}

impl Catalog {
    pub fn edit(&self) -> CatalogEdit {
        CatalogEdit { base: self.clone(), changes: Difference::default() }
    }
}

impl CatalogEdit {
    pub fn new_table_id(&mut self) -> TableId {
        TableId(self.base.new_id())
    }

    pub fn new_index_id(&mut self) -> IndexId {
        IndexId(self.base.new_id())
    }

    pub fn new_change_id(&mut self) -> ChangeId {
        self.base.history.new_id()
    }

    /// The record as the edit would leave it.
    pub fn change(&self, id: ChangeId) -> Option<&Arc<SchemaChange>> {
        self.changes.history.get(&id).map_or_else(|| self.base.change(id), Option::as_ref)
    }

    /// Adds the record, or replaces the one with its id.
    pub fn put_change(&mut self, record: SchemaChange) {
        self.changes.history.insert(record.id, Some(Arc::new(record.abridged())));
    }

    pub fn put_policy(&mut self, policy: Policy) {
        self.changes.policy = Some(Arc::new(policy));
    }

    pub fn new_feed_id(&mut self) -> FeedId {
        FeedId(self.base.new_id())
    }

    pub fn new_account_id(&mut self) -> AccountId {
        AccountId(self.base.new_id())
    }

    /// Adds the account, or replaces the one with its id, whatever that one's name.
    pub fn put_account(&mut self, account: Account) {
        self.changes.accounts.insert(account.id, Some(Arc::new(account)));
    }

    pub fn drop_account(&mut self, id: AccountId) {
        self.changes.accounts.insert(id, None);
    }

    pub fn put_database(&mut self, database: Database) {
        self.changes.databases.insert(database.name.clone(), Some(Arc::new(database)));
    }

    /// Drops its tables and views too.
    pub fn drop_database(&mut self, name: &str) {
        for table in self.base.tables(name) {
            self.changes.tables.entry(table.id).or_insert(None);
        }
        for table in self.changes.tables.values_mut() {
            table.take_if(|table| table.database == name);
        }
        self.changes.views.extend(self.base.views(name).map(|view| (view.id, None)));
        self.changes.databases.insert(name.into(), None);
    }

    /// Adds the table, or replaces the one with its id, whatever that one's name.
    pub fn put_table(&mut self, table: Table) {
        self.changes.tables.insert(table.id, Some(Arc::new(table)));
    }

    pub fn drop_table(&mut self, id: TableId) {
        self.changes.tables.insert(id, None);
    }

    /// The table as the edit would leave it.
    pub fn table(&self, id: TableId) -> Option<&Arc<Table>> {
        self.changes.tables.get(&id).map_or_else(|| self.base.table_by_id(id), Option::as_ref)
    }

    /// Adds a [retained](Catalog::retained_table) table, or replaces the one with its id.
    pub fn retain_table(&mut self, table: Table) {
        self.changes.retained_tables.insert(table.id, Some(Arc::new(table)));
    }

    /// Its data is reclaimed, unless the table is in use again.
    pub fn release_table(&mut self, id: TableId) {
        self.changes.retained_tables.insert(id, None);
    }

    /// As [`table`](Self::table).
    pub fn retained_table(&self, id: TableId) -> Option<&Arc<Table>> {
        let own = self.changes.retained_tables.get(&id);
        own.map_or_else(|| self.base.retained_table(id), Option::as_ref)
    }

    pub fn new_view_id(&mut self) -> ViewId {
        ViewId(self.base.new_id())
    }

    /// Adds the view, or replaces the one with its id, whatever that one's name.
    pub fn put_view(&mut self, view: View) {
        self.changes.views.insert(view.id, Some(Arc::new(view)));
    }

    pub fn drop_view(&mut self, id: ViewId) {
        self.changes.views.insert(id, None);
    }

    pub fn is_empty(&self) -> bool {
        self.changes == Difference::default()
    }

    /// Whether it touches tables, and no permanent one.
    pub fn is_private(&self) -> bool {
        let is_private = |(id, new): (&TableId, &Option<Arc<Table>>)| {
            new.as_ref().or(self.base.table_by_id(*id)).is_some_and(|table| table.is_private())
        };
        !self.changes.tables.is_empty() && self.changes.tables.iter().all(is_private)
    }

    /// The version that the edit began from.
    pub fn base(&self) -> &Catalog {
        &self.base
    }

    /// The new definition of each table that the edit touches, or `None` for one that it drops.
    pub fn tables(&self) -> &BTreeMap<TableId, Option<Arc<Table>>> {
        &self.changes.tables
    }

    /// As [`tables`](Self::tables).
    pub fn databases(&self) -> &BTreeMap<String, Option<Arc<Database>>> {
        &self.changes.databases
    }

    /// As [`tables`](Self::tables).
    pub fn views(&self) -> &BTreeMap<ViewId, Option<Arc<View>>> {
        &self.changes.views
    }

    /// The step from `current` to its successor. `None` if the edit is stale: an object that it
    /// touches has changed since the edit began.
    pub fn into_difference(self, current: &Catalog) -> Option<Difference> {
        let Self { base, mut changes } = self;
        let is_fresh =
            changes.databases.keys().all(|name| base.database(name) == current.database(name))
                && changes
                    .accounts
                    .keys()
                    .all(|&id| base.account_by_id(id) == current.account_by_id(id))
                && changes.history.keys().all(|&id| base.change(id) == current.change(id))
                && (changes.policy.is_none() || base.policy() == current.policy())
                && (changes.retained_tables.keys())
                    .all(|&id| base.retained_table(id) == current.retained_table(id))
                && changes.views.keys().all(|&id| base.view_by_id(id) == current.view_by_id(id))
                && changes.tables.keys().all(|&id| base.table_by_id(id) == current.table_by_id(id));
        // Trimmed here, against the latest version, so that no two edits conflict over it.
        let mut history = current.history.clone();
        changes.history.iter().for_each(|(id, record)| history.set(*id, record.as_ref()));
        changes.history.extend(history.surplus().map(|id| (id, None)));
        is_fresh.then(|| Difference {
            version: current.version() + 1,
            last_id: current.last_id(),
            last_change_id: history.last_id.load(Ordering::Relaxed),
            ..changes
        })
    }
}
