//! One thing that a schema change would do, in words.

use sinter_catalog::{Premise, Table};

pub struct Effect {
    pub premise: Premise,
    pub action: String,
    pub method: Method,
    /// What it could lose, and what could make it fail.
    pub risks: Vec<String>,
    pub undo: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    Instant,
    /// With an estimate of the rows that it reads, unless a query decides that.
    Job(Option<u64>),
}

impl Effect {
    /// One that is instant and safe, and can be undone.
    pub fn new(premise: Premise, action: impl Into<String>) -> Self {
        Self {
            premise,
            action: action.into(),
            method: Method::Instant,
            risks: Vec::new(),
            undo: "yes",
        }
    }

    pub fn on(table: &Table, action: impl Into<String>) -> Self {
        Self::new(Premise::of(table), action)
    }

    pub fn presuming(self, definition: String) -> Self {
        Self { premise: Premise { definition, ..self.premise }, ..self }
    }

    pub fn risking(mut self, risk: impl Into<String>) -> Self {
        self.risks.push(risk.into());
        self
    }

    pub fn undone(self, undo: &'static str) -> Self {
        Self { undo, ..self }
    }
}
