//! What a session knows of the schema change that it is making.

mod effect;

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::time::SystemTime;

use sinter_catalog::{ChangeId, ChangeRequest, Need, SchemaChange};
use sinter_types::{Charset, clock};

pub use self::effect::{Effect, Method};

#[derive(Default)]
pub struct Underway {
    pub undoes: Cell<Option<ChangeId>>,
    /// Drawn when the record is first written.
    pub id: Cell<Option<ChangeId>>,
    pub needs: Vec<Need>,
    pub has_query: bool,
    pub began_at: Option<SystemTime>,
    /// That of the statement's text.
    pub charset: Charset,
    /// It has met a user variable or a temporary table, which no other session could.
    pub rests_on_session: Cell<bool>,
    pub gate: Gate,
}

/// What `ddl::history::gate` does with the change.
#[derive(Default)]
pub enum Gate {
    #[default]
    Open,
    /// A rehearsal for EXPLAIN. It gets the effects.
    Explained(RefCell<Option<Vec<Effect>>>),
    /// A rehearsal for a request, which temporary tables do not need. It gets the effects.
    Requested(RefCell<Option<Vec<Effect>>>),
    /// It holds the request until the change is found to be the one that was requested.
    Approved(Cell<Option<Arc<ChangeRequest>>>),
}

impl Underway {
    pub fn new(needs: Vec<Need>, has_query: bool, charset: Charset) -> Self {
        Self { needs, has_query, charset, began_at: Some(clock::wall()), ..Self::default() }
    }

    /// For a change that has its record already.
    pub fn of(id: ChangeId) -> Self {
        Self { id: Cell::new(Some(id)), ..Self::default() }
    }

    pub fn explained(self) -> Self {
        Self { gate: Gate::Explained(RefCell::default()), ..self }
    }

    pub fn requested(self) -> Self {
        Self { gate: Gate::Requested(RefCell::default()), ..self }
    }

    pub fn approved(self, record: &SchemaChange) -> Self {
        let gate = Gate::Approved(Cell::new(record.request.clone()));
        Self { id: Cell::new(Some(record.id)), gate, ..self }
    }

    pub fn id(&self) -> Option<ChangeId> {
        self.id.get()
    }

    pub fn is_undo(&self) -> bool {
        self.undoes.get().is_some()
    }

    pub fn has_query(&self) -> bool {
        self.has_query
    }

    pub fn is_rehearsal(&self) -> bool {
        matches!(self.gate, Gate::Explained(_) | Gate::Requested(_))
    }

    /// `None` unless a rehearsal has come as far as the gate.
    pub fn take_effects(&self) -> Option<Vec<Effect>> {
        match &self.gate {
            Gate::Explained(effects) | Gate::Requested(effects) => effects.take(),
            Gate::Open | Gate::Approved(_) => None,
        }
    }
}
