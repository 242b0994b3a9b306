//! One version of all definitions.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rpds::{RedBlackTreeMapSync, RedBlackTreeSetSync};

use crate::history::{History, Shelf};
use crate::references::{ParentName, References};
use crate::{
    Account, AccountId, AccountName, ChangeId, ConstraintKind, Database, Difference, IndexId,
    IndexState, Job, Policy, SchemaChange, Table, TableId, Tenure, View, ViewId,
};

/// Versions share structure, so a change costs the same however many tables there are.
///
/// Database and table names are case-sensitive.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    version: u64,
    databases: RedBlackTreeMapSync<String, Namespace>,
    tables: RedBlackTreeMapSync<TableId, Arc<Table>>,
    /// The ids of the tables that are not permanent, by session.
    private_tables: RedBlackTreeMapSync<u32, RedBlackTreeSetSync<TableId>>,
    retained_tables: RedBlackTreeMapSync<TableId, Arc<Table>>,
    views: RedBlackTreeMapSync<ViewId, Arc<View>>,
    ready_indexes: RedBlackTreeSetSync<IndexId>,
    references: References,
    accounts: RedBlackTreeMapSync<AccountName, Arc<Account>>,
    accounts_by_id: RedBlackTreeMapSync<AccountId, Arc<Account>>,
    pub(crate) history: History,
    policy: Arc<Policy>,
    /// Shared by all versions, so that concurrent edits never draw the same id.
    last_id: Arc<AtomicU64>,
}

#[derive(Clone, Debug)]
struct Namespace {
    database: Arc<Database>,
    tables: RedBlackTreeMapSync<String, Arc<Table>>,
    views: RedBlackTreeMapSync<String, Arc<View>>,
}

impl Catalog {
    /// An empty one, whose edits draw the ids of tables, indexes, views and accounts above `id`.
    pub fn drawing_ids_above(id: u64) -> Self {
        Self { last_id: Arc::new(AtomicU64::new(id)), ..Self::default() }
    }

    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn database(&self, name: &str) -> Option<&Arc<Database>> {
        self.databases.get(name).map(|namespace| &namespace.database)
    }

    /// In name order.
    pub fn databases(&self) -> impl Iterator<Item = &Arc<Database>> {
        self.databases.values().map(|namespace| &namespace.database)
    }

    pub fn table(&self, database: &str, name: &str) -> Option<&Arc<Table>> {
        self.databases.get(database)?.tables.get(name)
    }

    pub fn table_by_id(&self, id: TableId) -> Option<&Arc<Table>> {
        self.tables.get(&id)
    }

    /// In name order.
    pub fn tables<'a>(&'a self, database: &str) -> impl Iterator<Item = &'a Arc<Table>> + use<'a> {
        self.databases.get(database).into_iter().flat_map(|namespace| namespace.tables.values())
    }

    pub fn temporary_table(&self, session: u32, database: &str, name: &str) -> Option<&Arc<Table>> {
        let mut own =
            self.private_tables.get(&session)?.iter().filter_map(|id| self.table_by_id(*id));
        own.find(|it| {
            it.tenure == Tenure::Temporary(session) && it.name == name && it.database == database
        })
    }

    /// The tables of all sessions that are not permanent.
    pub fn private_tables(&self) -> impl Iterator<Item = &Arc<Table>> {
        self.private_tables.values().flatten().filter_map(|id| self.table_by_id(*id))
    }

    /// A dropped or truncated table that an undo could bring back. Its rows, indexes and counters
    /// are kept, and nothing reads or writes them.
    pub fn retained_table(&self, id: TableId) -> Option<&Arc<Table>> {
        self.retained_tables.get(&id)
    }

    pub fn retained_tables(&self) -> impl Iterator<Item = &Arc<Table>> {
        self.retained_tables.values()
    }

    /// The definitions that keep a table's data from being reclaimed.
    pub fn keepers(&self, id: TableId) -> impl Iterator<Item = &Arc<Table>> {
        self.table_by_id(id).into_iter().chain(self.retained_table(id))
    }

    pub fn returning_tables(&self) -> impl Iterator<Item = &Arc<Table>> {
        self.tables.values().filter(|table| table.tenure == Tenure::Returning)
    }

    pub fn internal_tables(&self) -> impl Iterator<Item = &Arc<Table>> {
        self.tables.values().filter(|table| table.tenure == Tenure::Internal)
    }

    pub fn permanent_tables(&self) -> impl Iterator<Item = &Arc<Table>> {
        self.databases.values().flat_map(|namespace| namespace.tables.values())
    }

    pub fn view(&self, database: &str, name: &str) -> Option<&Arc<View>> {
        self.databases.get(database)?.views.get(name)
    }

    pub fn view_by_id(&self, id: ViewId) -> Option<&Arc<View>> {
        self.views.get(&id)
    }

    /// In name order.
    pub fn views<'a>(&'a self, database: &str) -> impl Iterator<Item = &'a Arc<View>> + use<'a> {
        self.databases.get(database).into_iter().flat_map(|namespace| namespace.views.values())
    }

    /// Whether the index is an ordinary one of this version, and can be read.
    pub fn is_ready(&self, index: IndexId) -> bool {
        self.ready_indexes.contains(&index)
    }

    /// The tables that have a foreign key to this one, which may be among them.
    pub fn children(&self, parent: TableId) -> impl Iterator<Item = &Arc<Table>> {
        self.references.children(ParentName::Present(parent)).filter_map(|id| self.table_by_id(id))
    }

    /// The tables that have a foreign key to a missing table of this name.
    pub fn orphans<'a>(
        &'a self,
        database: &str,
        table: &str,
    ) -> impl Iterator<Item = &'a Arc<Table>> + use<'a> {
        let parent = ParentName::Missing { database: database.into(), table: table.into() };
        self.references.children(parent).filter_map(|id| self.table_by_id(id))
    }

    /// The table that has a constraint of this name.
    pub fn constraint_owner(
        &self,
        database: &str,
        kind: ConstraintKind,
        name: &str,
    ) -> Option<TableId> {
        self.references.owner(database, kind, name)
    }

    pub fn account(&self, name: &AccountName) -> Option<&Arc<Account>> {
        self.accounts.get(name)
    }

    pub fn account_by_id(&self, id: AccountId) -> Option<&Arc<Account>> {
        self.accounts_by_id.get(&id)
    }

    /// In order of user, then host.
    pub fn accounts(&self) -> impl ExactSizeIterator<Item = &Arc<Account>> {
        self.accounts.values()
    }

    /// One for each host that the user has an account for.
    pub fn accounts_of<'a>(&'a self, user: &'a str) -> impl Iterator<Item = &'a Arc<Account>> {
        let first = AccountName { user: user.to_owned(), host: String::new() };
        let onwards = self.accounts.range(first..).map(|(_, account)| account);
        onwards.take_while(move |account| account.name.user == user)
    }

    /// The jobs of permanent tables.
    pub fn jobs(&self) -> impl Iterator<Item = (&Arc<Table>, &Arc<Job>)> {
        self.permanent_tables().filter_map(|table| Some((table, table.job.as_ref()?)))
    }

    pub fn change(&self, id: ChangeId) -> Option<&Arc<SchemaChange>> {
        self.history.records.get(&id)
    }

    /// The history, oldest first.
    pub fn changes(&self) -> impl DoubleEndedIterator<Item = &Arc<SchemaChange>> {
        self.history.records.values()
    }

    /// The changes that are requested, running or paused, oldest first.
    pub fn open_changes(&self) -> impl Iterator<Item = &Arc<SchemaChange>> {
        self.history.on(Shelf::Open)
    }

    /// Those of them that are running or paused.
    pub fn begun_changes(&self) -> impl Iterator<Item = &Arc<SchemaChange>> {
        self.open_changes().filter(|record| record.state.is_begun())
    }

    /// The changes that are [retained](SchemaChange::is_retained), in the order that they ended.
    pub fn retained_changes(&self) -> impl Iterator<Item = &Arc<SchemaChange>> {
        self.history.on(Shelf::Retained)
    }

    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// The version that `difference` leads to. `None` if that would give two tables or constraints
    /// one name, or leave a table without its database, its primary key or an indexed column.
    pub fn apply(&self, difference: &Difference) -> Option<Catalog> {
        let mut next = Catalog { version: difference.version, ..self.clone() };
        // Every changed table leaves before any returns, so that two can swap names.
        for table in difference.tables.keys().filter_map(|id| self.table_by_id(*id)) {
            next.remove_table(table);
        }
        for view in difference.views.keys().filter_map(|id| self.view_by_id(*id)) {
            next.views.remove_mut(&view.id);
            next.databases.get_mut(&view.database)?.views.remove_mut(&view.name);
        }
        for (name, database) in &difference.databases {
            next.set_database(name, database.clone())?;
        }
        for view in difference.views.values().flatten() {
            next.vacancy(&view.database, &view.name)?
                .views
                .insert_mut(view.name.clone(), view.clone());
            next.views.insert_mut(view.id, view.clone());
        }
        for table in difference.tables.values().flatten() {
            next.add_table(table)?;
        }
        for (id, table) in &difference.retained_tables {
            match table {
                Some(table) => next.retained_tables.insert_mut(*id, table.clone()),
                None => drop(next.retained_tables.remove_mut(id)),
            }
        }
        for account in difference.accounts.keys().filter_map(|id| self.account_by_id(*id)) {
            next.accounts.remove_mut(&account.name);
            next.accounts_by_id.remove_mut(&account.id);
        }
        for account in difference.accounts.values().flatten() {
            next.add_account(account)?;
        }
        for (id, record) in &difference.history {
            next.history.set(*id, record.as_ref());
        }
        next.policy = difference.policy.clone().unwrap_or(next.policy);
        self.history.last_id.fetch_max(difference.last_change_id, Ordering::Relaxed);
        self.last_id.fetch_max(difference.last_id, Ordering::Relaxed);
        Some(next)
    }

    /// What leads from an empty catalog to this one, but for the history.
    pub fn contents(&self) -> Difference {
        fn all<Id: Ord + Copy, T>(
            objects: &RedBlackTreeMapSync<Id, Arc<T>>,
        ) -> BTreeMap<Id, Option<Arc<T>>> {
            objects.iter().map(|(id, object)| (*id, Some(Arc::clone(object)))).collect()
        }
        Difference {
            version: self.version,
            last_id: self.last_id(),
            databases: self.databases().map(|it| (it.name.clone(), Some(it.clone()))).collect(),
            tables: all(&self.tables),
            retained_tables: all(&self.retained_tables),
            views: all(&self.views),
            accounts: all(&self.accounts_by_id),
            policy: Some(Arc::clone(&self.policy)),
            ..Difference::default()
        }
    }

    pub(crate) fn new_id(&self) -> u64 {
        self.last_id.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub(crate) fn last_id(&self) -> u64 {
        self.last_id.load(Ordering::Relaxed)
    }

    fn set_database(&mut self, name: &str, database: Option<Arc<Database>>) -> Option<()> {
        let contents = self.databases.get(name).map(|old| (old.tables.clone(), old.views.clone()));
        let (tables, views) = contents.unwrap_or_default();
        match database {
            Some(database) => {
                self.databases.insert_mut(name.into(), Namespace { database, tables, views })
            }
            None if tables.is_empty() && views.is_empty() => drop(self.databases.remove_mut(name)),
            None => return None,
        }
        Some(())
    }

    fn add_account(&mut self, account: &Arc<Account>) -> Option<()> {
        if self.accounts.contains_key(&account.name) {
            return None;
        }
        self.accounts.insert_mut(account.name.clone(), account.clone());
        self.accounts_by_id.insert_mut(account.id, account.clone());
        Some(())
    }

    /// The database, if nothing in it has this name.
    fn vacancy(&mut self, database: &str, name: &str) -> Option<&mut Namespace> {
        let namespace = self.databases.get_mut(database)?;
        (!namespace.tables.contains_key(name) && !namespace.views.contains_key(name))
            .then_some(namespace)
    }

    fn remove_table(&mut self, table: &Table) {
        self.tables.remove_mut(&table.id);
        if let Some(session) = table.tenure.session() {
            match self.private_tables.get(&session).map(|ids| ids.remove(&table.id)) {
                Some(rest) if !rest.is_empty() => self.private_tables.insert_mut(session, rest),
                _ => drop(self.private_tables.remove_mut(&session)),
            }
        } else {
            self.references.remove(table);
        }
        if table.is_permanent()
            && let Some(namespace) = self.databases.get_mut(&table.database)
        {
            namespace.tables.remove_mut(&table.name);
        }
        for index in &table.indexes {
            self.ready_indexes.remove_mut(&index.id);
        }
    }

    fn add_table(&mut self, table: &Arc<Table>) -> Option<()> {
        if !table.has_valid_indexes() {
            return None;
        }
        if let Some(session) = table.tenure.session() {
            let ids = self.private_tables.get(&session).cloned().unwrap_or_default();
            self.private_tables.insert_mut(session, ids.insert(table.id));
        } else {
            self.references.add(table)?;
        }
        if table.is_permanent() {
            let namespace = self.vacancy(&table.database, &table.name)?;
            namespace.tables.insert_mut(table.name.clone(), table.clone());
        }
        self.tables.insert_mut(table.id, table.clone());
        for index in table.ordinary_indexes().filter(|index| index.state == IndexState::Ready) {
            self.ready_indexes.insert_mut(index.id);
        }
        Some(())
    }
}
