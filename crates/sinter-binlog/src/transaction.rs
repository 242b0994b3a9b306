//! What one GTID stands for.

use std::sync::Arc;

use sinter_store::{LoggedStatement, RowImage};

use crate::{Layout, Point};

pub struct Transaction {
    pub start: Point,
    /// Of its commit, in microseconds since the Unix epoch.
    pub time: u64,
    pub content: Content,
}

pub enum Content {
    Rows(Vec<RowEdit>),
    Statement(LoggedStatement),
}

/// An insert has no `old`, and a delete no `new`.
pub struct RowEdit {
    pub layout: Arc<Layout>,
    pub old: Option<RowImage>,
    pub new: Option<RowImage>,
}

impl Transaction {
    /// That of its GTID.
    pub fn number(&self) -> u64 {
        self.start.transactions + 1
    }
}
