//! When transactions begin and end, and their savepoints.

use foldhash::HashMap;
use sinter_catalog::TableId;
use sinter_sql::ast::{self, IsolationLevel};
use sinter_store::errors::definition_changed;
use sinter_store::{Isolation, Savepoint, Transaction};
use sinter_types::Result;

use super::Session;
use crate::bind::NamedTable;
use crate::claim::Resource;
use crate::errors;
use crate::locks::TransactionLocks;
use crate::state::State;

#[derive(Default)]
pub struct TransactionState<'e> {
    open: Option<OpenTransaction<'e>>,
    /// What SET TRANSACTION has asked of the next transaction alone.
    next_isolation: Option<IsolationLevel>,
    next_read_only: Option<bool>,
}

pub struct OpenTransaction<'e> {
    pub store: Box<dyn Transaction + 'e>,
    pub locks: TransactionLocks,
    pub isolation: IsolationLevel,
    pub read_only: bool,
    /// It lasts for one statement: autocommit is on and there was no BEGIN.
    pub is_single_statement: bool,
    /// It was begun by name or has touched a table, which is when MySQL counts it as open.
    pub is_started: bool,
    savepoints: Vec<(String, Savepoint)>,
    /// Those in which it has written or locked rows, by name.
    locked_tables: HashMap<Resource, TableId>,
}

impl OpenTransaction<'_> {
    /// TRUNCATE, DROP and RENAME do not wait for a transaction that came after them. It must not go on
    /// in another table of the same name as if its locks held there.
    pub fn require_same_tables(&self, tables: &[NamedTable]) -> Result<()> {
        let is_replaced = |table: &NamedTable| {
            self.locked_tables.get(&table.name).is_some_and(|&id| id != table.id)
        };
        if tables.iter().any(is_replaced) { Err(definition_changed()) } else { Ok(()) }
    }

    pub fn note_locked_tables(&mut self, tables: &[NamedTable]) {
        let locked = tables.iter().filter(|table| table.is_locked && !self.is_single_statement);
        self.locked_tables.extend(locked.map(|table| (table.name.clone(), table.id)));
    }
}

impl<'e> TransactionState<'e> {
    pub fn is_open(&self) -> bool {
        self.open.as_ref().is_some_and(|open| open.is_started && !open.is_single_statement)
    }

    pub fn is_read_only(&self) -> bool {
        self.is_open() && self.open.as_ref().is_some_and(|open| open.read_only)
    }

    /// Whether a statement that wrote now would be refused.
    pub fn refuses_writes(&self, state: &State) -> bool {
        match &self.open {
            Some(open) => open.read_only,
            None => self.next_read_only.unwrap_or(state.settings().read_only),
        }
    }

    /// The open transaction, or else a new one.
    pub fn current(&mut self, state: &State<'e>) -> &mut OpenTransaction<'e> {
        let settings = state.settings();
        self.open.get_or_insert_with(|| {
            let isolation = self.next_isolation.unwrap_or(settings.isolation);
            let store_isolation = match isolation {
                IsolationLevel::ReadUncommitted | IsolationLevel::ReadCommitted => {
                    Isolation::ReadCommitted
                }
                IsolationLevel::RepeatableRead | IsolationLevel::Serializable => {
                    Isolation::RepeatableRead
                }
            };
            let mut store =
                state.engine.store.begin(store_isolation, state.process.interrupt.clone());
            if !settings.logs_changes {
                store.withhold();
            }
            OpenTransaction {
                store,
                locks: state.locks.for_transaction(),
                isolation,
                read_only: self.next_read_only.unwrap_or(settings.read_only),
                is_single_statement: settings.autocommit,
                is_started: false,
                savepoints: Vec::new(),
                locked_tables: HashMap::default(),
            }
        })
    }

    /// Commits if the statement that just succeeded was a transaction of its own.
    pub fn end_statement(&mut self) -> Result<()> {
        if self.is_open() { Ok(()) } else { self.commit() }
    }

    pub fn commit(&mut self) -> Result<()> {
        let Some(open) = self.take() else { return Ok(()) };
        // A commit gives memory back, so it is not refused for want of it.
        sinter_types::heap::unwatch();
        open.locks.admit_commit()?;
        open.store.commit()
    }

    pub fn roll_back(&mut self) {
        self.take();
    }

    fn take(&mut self) -> Option<OpenTransaction<'e>> {
        let open = self.open.take()?;
        if open.is_started {
            (self.next_isolation, self.next_read_only) = (None, None);
        }
        Some(open)
    }

    /// SET TRANSACTION without a scope.
    pub fn configure_next(
        &mut self,
        isolation: Option<IsolationLevel>,
        read_only: Option<bool>,
    ) -> Result<()> {
        if self.is_open() {
            return Err(errors::transaction_in_progress());
        }
        self.next_isolation = isolation.or(self.next_isolation);
        self.next_read_only = read_only.or(self.next_read_only);
        Ok(())
    }

    /// The open transaction, and the place of the savepoint among its others.
    fn savepoint_named(&mut self, name: &str) -> Result<(&mut OpenTransaction<'e>, usize)> {
        let found = self.open.as_mut().and_then(|open| Some((open.savepoint_place(name)?, open)));
        found.map(|(place, open)| (open, place)).ok_or_else(|| errors::unknown_savepoint(name))
    }

    pub fn roll_back_to(&mut self, name: &str) -> Result<()> {
        let (open, place) = self.savepoint_named(name)?;
        open.store.rollback_to(open.savepoints[place].1);
        open.savepoints.truncate(place + 1);
        Ok(())
    }

    pub fn release(&mut self, name: &str) -> Result<()> {
        let (open, place) = self.savepoint_named(name)?;
        open.savepoints.truncate(place);
        Ok(())
    }
}

impl OpenTransaction<'_> {
    fn savepoint_place(&self, name: &str) -> Option<usize> {
        let name = name.to_lowercase();
        self.savepoints.iter().rposition(|(known, _)| *known == name)
    }
}

impl Session<'_> {
    /// A change to the catalog is no part of any transaction.
    pub(super) fn commit_before_change(&mut self) -> Result<()> {
        if self.transaction.refuses_writes(&self.state) {
            return Err(errors::read_only_transaction());
        }
        self.transaction.commit()
    }

    pub(super) fn begin(&mut self, read_only: Option<bool>, snapshot: bool) -> Result<()> {
        self.transaction.commit()?;
        self.state.locks.unlock_tables();
        let open = self.transaction.current(&self.state);
        open.is_single_statement = false;
        open.is_started = true;
        open.read_only = read_only.unwrap_or(open.read_only);
        if snapshot && open.isolation == IsolationLevel::RepeatableRead {
            open.store.start_snapshot().inspect_err(|_| self.transaction.roll_back())?;
        } else if snapshot {
            self.state.context.warn(errors::snapshot_ignored());
        }
        Ok(())
    }

    /// COMMIT and ROLLBACK.
    pub(super) fn complete(&mut self, commit: bool, completion: ast::Completion) -> Result<()> {
        let ended = self.transaction.open.as_ref().map(|open| (open.isolation, open.read_only));
        if commit {
            self.transaction.commit()?;
        } else {
            self.transaction.roll_back();
        }
        let (isolation, read_only) = ended.unzip();
        (self.transaction.next_isolation, self.transaction.next_read_only) = (None, None);
        if completion.chain == Some(true) {
            self.transaction.configure_next(isolation, read_only)?;
            self.begin(None, false)?;
        }
        if completion.release == Some(true) {
            self.is_released = true;
        }
        Ok(())
    }

    pub(super) fn set_savepoint(&mut self, name: &str) -> Result<()> {
        let open = self.transaction.current(&self.state);
        open.is_started = true;
        if let Some(place) = open.savepoint_place(name) {
            open.savepoints.remove(place);
        }
        open.savepoints.push((name.to_lowercase(), open.store.savepoint()));
        self.transaction.end_statement()
    }
}
