//! What a run can find broken.

/// The first ten are those of docs/cluster-protocol.md, under its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Invariant {
    RowsEqualTheLog = 1,
    AnswersMatchTheLog,
    OutcomesOutliveIntents,
    RowsHaveTheirHints,
    ConstraintsHold,
    ScansReturnCurrentRows,
    SnapshotsAreWhole,
    NothingCommitsLate,
    GarbageDrains,
    WritesTakeFewRounds,
    /// A row that a transaction has locked is unchanged when it commits.
    LocksHold,
    IdsAreUnique,
    /// Nothing panics, each error is one that a fault or a rival explains, and service returns.
    NodesStaySound,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub invariant: Invariant,
    pub detail: String,
}

pub type Checked = Result<(), Violation>;

/// Returns a violation of the invariant unless the condition holds.
macro_rules! require {
    ($invariant:ident, $condition:expr, $($detail:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            let invariant = super::invariant::Invariant::$invariant;
            return Err(super::invariant::Violation { invariant, detail: format!($($detail)+) });
        }
    };
}

pub(super) use require;
