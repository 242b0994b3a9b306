//! How many statements have ended, and how long they took. Each session keeps its own.

use std::time::Duration;

use sinter_sql::ast::Statement;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum StatementKind {
    Read,
    Write,
    Schema,
    #[default]
    Other,
}

#[derive(Clone, Default)]
pub struct Tally {
    by_kind: [u64; StatementKind::ALL.len()],
    /// By the first of the bounds that the time did not pass. The last has no bound.
    pub by_time: [u64; Self::BOUNDS_MICROSECONDS.len() + 1],
    pub microseconds: u64,
}

impl StatementKind {
    pub const ALL: [Self; 4] = [Self::Read, Self::Write, Self::Schema, Self::Other];

    pub(crate) fn of(statement: &Statement) -> Self {
        use Statement::*;
        match statement {
            Query(_) | SelectInto { .. } => Self::Read,
            Insert(_) | Update(_) | Delete(_) | LoadData(_) => Self::Write,
            Ddl(_) | ControlSchemaChange { .. } => Self::Schema,
            _ => Self::Other,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Schema => "schema",
            Self::Other => "other",
        }
    }
}

impl Tally {
    pub const BOUNDS_MICROSECONDS: [u64; 19] = [
        10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10_000, 25_000, 50_000, 100_000, 250_000,
        500_000, 1_000_000, 2_500_000, 5_000_000, 10_000_000,
    ];

    pub fn of_kind(&self, kind: StatementKind) -> u64 {
        self.by_kind[kind as usize]
    }

    pub fn since(&self, earlier: &Self) -> Self {
        self.combined(earlier, u64::saturating_sub)
    }

    /// The time in microseconds that this share of the statements did not pass, as near as the bounds tell.
    pub fn quantile(&self, share: f64) -> Option<f64> {
        let mut rank = share * self.by_time.iter().sum::<u64>() as f64;
        let mut lower = 0.0;
        for (&count, upper) in self.by_time.iter().zip(Self::BOUNDS_MICROSECONDS) {
            let (count, upper) = (count as f64, upper as f64);
            if count > 0.0 && rank <= count {
                return Some(lower + (upper - lower) * rank / count);
            }
            (rank, lower) = (rank - count, upper);
        }
        (rank > 0.0).then_some(lower)
    }

    pub(crate) fn count(&mut self, kind: StatementKind, time: Duration) {
        let microseconds = time.as_micros() as u64;
        self.by_kind[kind as usize] += 1;
        self.by_time[Self::BOUNDS_MICROSECONDS.partition_point(|it| *it < microseconds)] += 1;
        self.microseconds += microseconds;
    }

    pub(crate) fn plus(&self, other: &Self) -> Self {
        self.combined(other, u64::saturating_add)
    }

    fn combined(&self, other: &Self, combine: fn(u64, u64) -> u64) -> Self {
        Self {
            by_kind: std::array::from_fn(|at| combine(self.by_kind[at], other.by_kind[at])),
            by_time: std::array::from_fn(|at| combine(self.by_time[at], other.by_time[at])),
            microseconds: combine(self.microseconds, other.microseconds),
        }
    }
}
