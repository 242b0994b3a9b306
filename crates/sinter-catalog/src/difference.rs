//! What one catalog version changed.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    Account, AccountId, ChangeId, Database, Policy, SchemaChange, Table, TableId, View, ViewId,
};

/// The new definition of each object, or `None` for one that was dropped.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    pub version: u64,
    /// The highest id of a table, index, view, account or feed that is drawn so far.
    pub last_id: u64,
    pub last_change_id: u64,
    pub databases: BTreeMap<String, Option<Arc<Database>>>,
    pub tables: BTreeMap<TableId, Option<Arc<Table>>>,
    pub retained_tables: BTreeMap<TableId, Option<Arc<Table>>>,
    pub views: BTreeMap<ViewId, Option<Arc<View>>>,
    /// With the hashes of passwords, which no follower may get.
    pub accounts: BTreeMap<AccountId, Option<Arc<Account>>>,
    /// Left out of the change log, which has each statement already.
    #[serde(skip)]
    pub history: BTreeMap<ChangeId, Option<Arc<SchemaChange>>>,
    pub policy: Option<Arc<Policy>>,
}
