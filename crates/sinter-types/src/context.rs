//! What conversions and functions know of the running statement.

use std::cell::{Cell, RefCell};
use std::fmt;

use crate::limits::{DEFAULT_MAX_ALLOWED_PACKET, MAX_LISTED_WARNINGS};
use crate::{DateTime, Error, Result, SqlMode, TimeZone};

#[derive(Clone, Debug)]
pub struct Context {
    pub sql_mode: SqlMode,
    pub time_zone: TimeZone,
    /// When the statement started, in UTC.
    pub now: DateTime,
    /// The statement writes, in strict mode, without IGNORE.
    pub strict: bool,
    pub max_allowed_packet: usize,
    pub warnings: Warnings,
}

impl Default for Context {
    fn default() -> Self {
        Self {
            sql_mode: SqlMode::default(),
            time_zone: TimeZone::default(),
            now: DateTime::now_utc(),
            strict: false,
            max_allowed_packet: DEFAULT_MAX_ALLOWED_PACKET,
            warnings: Warnings::default(),
        }
    }
}

impl Context {
    pub fn warn(&self, condition: Error) {
        self.warnings.push(Level::Warning, condition);
    }

    pub fn note(&self, condition: Error) {
        self.warnings.push(Level::Note, condition);
    }

    /// Fails a strict statement, and warns any other.
    pub fn complain(&self, condition: Error) -> Result<()> {
        if self.strict {
            return Err(condition);
        }
        self.warn(condition);
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Note,
    Warning,
    Error,
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// The conditions that a statement raised. All are counted, and the first ones are kept.
#[derive(Clone, Debug, Default)]
pub struct Warnings {
    count: Cell<u64>,
    listed: RefCell<Vec<(Level, Error)>>,
    /// `sql_notes` is off.
    pub drops_notes: bool,
}

impl Warnings {
    pub fn push(&self, level: Level, condition: Error) {
        if self.drops_notes && level == Level::Note {
            return;
        }
        self.count.set(self.count.get() + 1);
        let mut listed = self.listed.borrow_mut();
        if listed.len() < MAX_LISTED_WARNINGS {
            listed.push((level, condition));
        }
    }

    pub fn count(&self) -> u64 {
        self.count.get()
    }

    pub fn list(&self) -> Vec<(Level, Error)> {
        self.listed.borrow().clone()
    }

    /// Trades what has been raised.
    pub fn swap(&self, other: &Self) {
        self.count.swap(&other.count);
        self.listed.swap(&other.listed);
    }

    pub fn append(&self, later: Self) {
        self.count.set(self.count.get() + later.count.get());
        let mut listed = self.listed.borrow_mut();
        listed.extend(later.listed.into_inner());
        listed.truncate(MAX_LISTED_WARNINGS);
    }

    pub fn clear(&self) {
        self.count.set(0);
        self.listed.borrow_mut().clear();
    }
}
