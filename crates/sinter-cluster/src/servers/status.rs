//! The state of each server, as an operator is shown it.

use sinter_types::Error;

use super::{Census, Member, Role, Seat};
use crate::backend::Partition;

pub struct ServerStatus {
    pub address: String,
    pub role: Role,
    pub state: &'static str,
    /// In order. `None` if it did not answer.
    pub partitions: Option<Vec<Partition>>,
    pub problem: Option<Error>,
}

impl Census {
    pub fn status(&self) -> Vec<ServerStatus> {
        self.members().map(|(member, seat)| self.status_of(member, seat)).collect()
    }

    fn status_of(&self, member: &Member, seat: &Seat) -> ServerStatus {
        let problem = self.health(member, seat).and_then(|()| member.require_repaired()).err();
        let state = match problem {
            _ if seat.survey.is_err() => "down",
            Some(_) => "refused",
            None if member.is_draining => "draining",
            None => "up",
        };
        let mut partitions = seat.survey.as_ref().ok().map(|survey| survey.partitions.clone());
        partitions.iter_mut().for_each(|partitions| partitions.sort());
        ServerStatus {
            address: member.address.clone(),
            role: member.role,
            state,
            partitions,
            problem,
        }
    }
}
