//! What the protocol relies on, and how a backend fails to give it.

use sinter_cluster::Timestamp;
use sinter_cluster::backend::{Admission, Batch, Check, Version, Write};
use sinter_cluster::format::keys;
use sinter_store::format::keys::index_of;

use super::theme::Theme;
use super::weather::Fault;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Safeguard {
    RowVersionCheck,
    OutcomeCheck,
    RangeCheck,
    CounterVersionCheck,
    Fence,
    HorizonAdmission,
    RaisingClocks,
    /// Without it, a batch whose verdict is lost is sent again.
    SendingOnce,
    HorizonInReplies,
    /// Without it, a partition that cannot be reached reads as empty.
    WholeReads,
    /// Without it, a batch that only settles intents or deletes keys is acknowledged and lost.
    DurableSettling,
    /// Without it, a batch that only announces hints is acknowledged and lost.
    DurableHints,
    /// Without it, past versions of rows cannot be deleted.
    Deleting,
    /// Without it, the batches of a round are sent one after another.
    ParallelRounds,
}

impl Safeguard {
    /// Runs without it have only these faults, which shortens the search.
    pub fn guards_against(self) -> &'static [Fault] {
        match self {
            Self::HorizonAdmission | Self::OutcomeCheck => &[Fault::LateBatch],
            Self::SendingOnce => &[Fault::UnansweredBatch],
            Self::RaisingClocks => &[Fault::ClockJump],
            Self::HorizonInReplies => &[Fault::TimeLeap],
            Self::WholeReads => &[Fault::FailedRead],
            _ => &[Fault::Stall],
        }
    }

    /// The work that needs it, unless most does.
    pub fn theme(self) -> Option<Theme> {
        match self {
            Self::RangeCheck => Some(Theme::UniqueValues),
            Self::HorizonAdmission => Some(Theme::ForeignKeys),
            _ => None,
        }
    }

    /// Takes it out of a batch, if it is there.
    pub fn strip(self, batch: &mut Batch) {
        match (self, &mut batch.admission) {
            (Self::Fence, Some(admission)) => admission.schema_version = Admission::ANY_SCHEMA,
            (Self::HorizonAdmission, Some(admission)) => admission.begun = Timestamp(u64::MAX),
            (Self::RaisingClocks, _) if batch.decision.is_some() => batch.raise.clock.0 = 0,
            (Self::DurableSettling, None) if batch.checks.iter().any(checks_a_row) => {
                batch.writes.clear();
            }
            (Self::DurableHints, Some(_)) if batch.checks.is_empty() => batch.writes.clear(),
            (Self::Deleting, _) => (batch.writes)
                .retain(|it| !matches!(it, Write::Delete(key) if key.starts_with(keys::PAST))),
            _ => {}
        }
        // One that always holds keeps the others at their positions.
        for check in batch.checks.iter_mut().filter(|check| self.is_given_by(check)) {
            *check = Check::NoneNewer(Vec::new()..Vec::new(), Version::default());
        }
    }

    fn is_given_by(self, check: &Check) -> bool {
        match (self, check) {
            (Self::RowVersionCheck, _) => checks_a_row(check),
            (Self::OutcomeCheck, Check::Unchanged(key, _)) => key.starts_with(keys::OUTCOME),
            (Self::CounterVersionCheck, Check::Unchanged(key, _)) => key.starts_with(keys::COUNTER),
            (Self::RangeCheck, Check::NoneNewer(..)) => true,
            _ => false,
        }
    }
}

fn checks_a_row(check: &Check) -> bool {
    matches!(check, Check::Unchanged(key, _) if index_of(key).is_some())
}
