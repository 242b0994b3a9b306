//! One node's part in a wait for the writers of some tables.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sinter_catalog::TableId;
use sinter_store::lock::{Closure, LockTable, Members};

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub tables: Vec<TableId>,
    /// New writers wait until the summons is withdrawn.
    pub holds_back: bool,
}

/// One node's part in a request.
pub struct Drain {
    members: Vec<Members>,
    _closures: Vec<Closure<Arc<LockTable>>>,
}

impl Drain {
    pub fn begin(Request { tables, holds_back }: &Request, locks: &Arc<LockTable>) -> Self {
        let closed = tables.iter().filter(|_| *holds_back);
        let _closures = closed.map(|&table| Closure::new(Arc::clone(locks), table)).collect();
        Self { members: tables.iter().map(|&table| locks.members(table)).collect(), _closures }
    }

    pub fn is_done(&self, locks: &LockTable) -> bool {
        self.members.iter().all(|members| locks.have_left(members))
    }
}
