//! Evens out the partitions with the fewest moves, one at a time.

use sinter_types::Result;

use super::Cluster;
use crate::servers::{Census, Manifest, Move, Role, Seat, errors};

pub struct Progress<'a> {
    pub moves_done: usize,
    pub moves_in_all: usize,
    pub current: &'a Move,
    pub keys_copied: u64,
}

impl Cluster {
    /// Finishes a move that was cut short, empties the servers that are draining and lets them go.
    /// Returns the number of moves.
    pub fn rebalance(&mut self, report: &mut dyn FnMut(Progress<'_>)) -> Result<usize> {
        let moves = plan(&self.census);
        for (moves_done, current) in moves.iter().enumerate() {
            self.publish(Manifest {
                moving: Some(current.clone()),
                ..self.census.manifest.clone()
            })?;
            let mut progress = |keys_copied| {
                report(Progress { moves_done, moves_in_all: moves.len(), current, keys_copied });
            };
            progress(0);
            let (from, to) = (self.seat_of(&current.from)?, self.seat_of(&current.to)?);
            from.server.hand_over(current.partition, &to.url, &self.urls(), &mut progress)?;
        }
        self.conclude().map(|()| moves.len())
    }

    pub(super) fn seat_of(&self, address: &str) -> Result<&Seat> {
        let found = self.census.members().find(|(member, _)| member.address == address);
        found.map(|(_, seat)| seat).ok_or_else(|| errors::not_a_member(address))
    }

    /// A server that leaves gets the manifest too, to lead on a node that knows only of it.
    fn conclude(&mut self) -> Result<()> {
        let mut manifest = Manifest { moving: None, ..self.census.manifest.clone() };
        let mut leavers = Vec::new();
        while let Some(place) = manifest.members.iter().position(|member| member.is_draining) {
            let (member, seat) = (manifest.members.remove(place), self.census.seats.remove(place));
            if !seat.server.survey()?.partitions.is_empty() {
                return Err(errors::changed_meanwhile());
            }
            leavers.push((member, seat));
        }
        if manifest != self.census.manifest {
            self.publish(manifest)?;
        }
        for (member, seat) in &mut leavers {
            seat.relabel(&self.census.manifest, &member.address)?;
        }
        Ok(())
    }
}

fn plan(census: &Census) -> Vec<Move> {
    let unfinished = census.manifest.moving.as_ref();
    let mut moves: Vec<_> = unfinished.cloned().into_iter().collect();
    for role in [Role::Rows, Role::Indexes] {
        let mut servers = Vec::new();
        for (member, seat) in census.members().filter(|(member, _)| member.role == role) {
            let mut held = seat.partitions().to_vec();
            held.retain(|&partition| unfinished.is_none_or(|it| it.partition != partition));
            held.extend(unfinished.filter(|it| it.to == member.address).map(|it| it.partition));
            held.sort();
            servers.push((member, held));
        }
        loop {
            let takers = servers.iter().enumerate().filter(|(_, (member, _))| !member.is_draining);
            let Some((to, (_, fewest))) = takers.min_by_key(|(_, (_, held))| held.len()) else {
                break;
            };
            let givers = servers.iter().enumerate().filter(|(_, (member, held))| {
                held.len() > if member.is_draining { 0 } else { fewest.len() + 1 }
            });
            let giver = givers.max_by_key(|(_, (member, held))| (member.is_draining, held.len()));
            let Some((from, _)) = giver else { break };
            let Some(partition) = servers[from].1.pop() else { break };
            servers[to].1.push(partition);
            let [from, to] = [from, to].map(|place| servers[place].0.address.clone());
            moves.push(Move { partition, from, to });
        }
    }
    moves
}
