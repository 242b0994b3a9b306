//! The history of schema changes.
//!
//! It is part of the catalog, so a record changes in the same edit as the definitions that it tells
//! of. A record stays for as long as a statement could act on it. After that it is *archived*: cut
//! to a bounded size, and kept until enough newer ones have come. Changes that never took effect
//! have an archive of their own, so that no flood of them pushes out those that did.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use rpds::{RedBlackTreeMapSync, RedBlackTreeSetSync};
use serde::{Deserialize, Serialize};
use sinter_types::clock;
use sinter_types::limits::{
    MAX_ARCHIVED_CHANGES, MAX_ARCHIVED_FAILURES, MAX_ARCHIVED_NEEDS, MAX_RECORDED_STATEMENT_BYTES,
};

use crate::{
    AccountId, AccountName, ChangeId, ChangeRequest, Origin, Privileges, Retention, Reversal,
    Subject,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SchemaChange {
    pub id: ChangeId,
    pub account: AccountName,
    pub account_id: AccountId,
    pub origin: Origin,
    /// What the statement took to run. Empty if that is too much to keep.
    pub needs: Vec<Need>,
    /// The statement holds a query, so its text and its error may tell of further tables.
    pub has_query: bool,
    pub requested_at: SystemTime,
    pub ended_at: Option<SystemTime>,
    pub state: ChangeState,
    /// The session that runs it. `None` unless it is running or paused, and while its job awaits one.
    pub runner: Option<u32>,
    pub error: Option<Failure>,
    pub reviewer: Option<AccountName>,
    /// That of a change which needed approval, until it ends.
    pub request: Option<Arc<ChangeRequest>>,
    pub undoes: Option<ChangeId>,
    pub retention: Retention,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ChangeState {
    Requested,
    Rejected,
    Running,
    Paused,
    Done,
    Failed,
    Cancelled,
    Undone,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub code: u16,
    /// It may quote a row.
    pub message: String,
}

/// Privileges that a change takes on one of its subjects.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Need {
    pub subject: Subject,
    pub privileges: Privileges,
    /// One of the privileges is enough.
    pub is_choice: bool,
}

impl ChangeState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Requested => "requested",
            Self::Rejected => "rejected",
            Self::Running => "running",
            Self::Paused => "paused",
            Self::Done => "done",
            Self::Failed => "failed",
            Self::Cancelled => "cancelled",
            Self::Undone => "undone",
        }
    }

    pub fn is_begun(self) -> bool {
        matches!(self, Self::Running | Self::Paused)
    }

    /// Whether the change has yet to end.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Requested | Self::Running | Self::Paused)
    }
}

impl SchemaChange {
    /// The databases and tables that it names. One may come twice.
    pub fn subjects(&self) -> impl Iterator<Item = &Subject> {
        self.needs.iter().map(|need| &need.subject)
    }

    /// Whether its error may quote rows of tables that it does not name.
    pub fn reads_further(&self) -> bool {
        self.has_query || self.undoes.is_some()
    }

    /// A copy in another state. The first state that is not open ends it.
    pub fn in_state(&self, state: ChangeState) -> Self {
        let ended_at = self.ended_at.or_else(|| (!state.is_open()).then(clock::wall));
        let request = self.request.clone().filter(|_| state.is_open());
        let runner = self.runner.filter(|_| state.is_begun());
        Self { state, ended_at, request, runner, ..self.clone() }
    }

    /// Whether UNDO could take it back, had its retention no end.
    pub fn is_retained(&self) -> bool {
        self.reversal().is_some()
    }

    pub fn reversal(&self) -> Option<&Reversal> {
        if let Retention::Kept(reversal) = &self.retention { Some(reversal) } else { None }
    }

    fn shelf(&self) -> Shelf {
        match self.state {
            ChangeState::Requested | ChangeState::Running | ChangeState::Paused => Shelf::Open,
            _ if self.is_retained() => Shelf::Retained,
            ChangeState::Done | ChangeState::Undone => Shelf::Archive,
            ChangeState::Rejected | ChangeState::Failed | ChangeState::Cancelled => Shelf::Failures,
        }
    }

    /// Without what is too large to keep, and of no more use.
    pub(crate) fn abridged(mut self) -> Self {
        const ELLIPSIS: &str = "...";
        let sql = &mut self.origin.sql;
        if !self.state.is_open() && sql.len() > MAX_RECORDED_STATEMENT_BYTES {
            let end = sql.floor_char_boundary(MAX_RECORDED_STATEMENT_BYTES - ELLIPSIS.len());
            *sql = [&sql[..end], ELLIPSIS].concat();
        }
        let is_archived = matches!(self.shelf(), Shelf::Archive | Shelf::Failures);
        if is_archived && self.needs.len() > MAX_ARCHIVED_NEEDS {
            self.needs = Vec::new();
        }
        self
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Shelf {
    Open,
    Retained,
    Archive,
    Failures,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct History {
    pub records: RedBlackTreeMapSync<ChangeId, Arc<SchemaChange>>,
    /// The ids on each [`Shelf`], after the times when their changes ended.
    shelves: [RedBlackTreeSetSync<(Option<SystemTime>, ChangeId)>; 4],
    /// Shared by all versions, so that concurrent edits never draw the same id.
    pub last_id: Arc<AtomicU64>,
}

impl History {
    pub fn new_id(&self) -> ChangeId {
        ChangeId(self.last_id.fetch_add(1, Ordering::Relaxed) + 1)
    }

    /// Oldest first.
    pub fn on(&self, shelf: Shelf) -> impl Iterator<Item = &Arc<SchemaChange>> {
        self.shelves[shelf as usize].iter().filter_map(|(_, id)| self.records.get(id))
    }

    pub fn set(&mut self, id: ChangeId, record: Option<&Arc<SchemaChange>>) {
        if let Some(old) = self.records.get(&id) {
            self.shelves[old.shelf() as usize].remove_mut(&(old.ended_at, id));
            self.records.remove_mut(&id);
        }
        if let Some(record) = record {
            self.shelves[record.shelf() as usize].insert_mut((record.ended_at, id));
            self.records.insert_mut(id, Arc::clone(record));
        }
    }

    /// The records that the archives have no room for.
    pub fn surplus(&self) -> impl Iterator<Item = ChangeId> {
        let limits =
            [(Shelf::Archive, MAX_ARCHIVED_CHANGES), (Shelf::Failures, MAX_ARCHIVED_FAILURES)];
        limits.into_iter().flat_map(|(shelf, limit)| {
            let ids = &self.shelves[shelf as usize];
            ids.iter().take(ids.size().saturating_sub(limit)).map(|(_, id)| *id)
        })
    }
}
