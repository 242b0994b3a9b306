//! The leases of the other nodes, and expelling those that are silent.
//!
//! Silence is counted in this node's own beats. So no clock has to be right, and a time in which
//! nobody could write is held against nobody.

use std::collections::BTreeMap;
use std::time::Duration;

use sinter_types::Result;

use super::catalog::Loaded;
use super::records::{self, HEAD, LEASE, Lease, lease_key};
use super::{Node, board};
use crate::Timestamp;
use crate::backend::{Batch, Check, Version, Write};
use crate::format::{NodeId, keys};

const BEAT_INTERVAL: Duration = Duration::from_secs(1);
const MAX_SILENT_BEATS: u32 = 10;

#[derive(Default)]
pub struct Roster {
    next_beat: Duration,
    /// The version of each node's lease, and through how many beats it has stayed the same.
    silence: BTreeMap<u32, (Version, u32)>,
    /// The oldest node that is not expelled.
    leader: Option<NodeId>,
}

impl Node {
    /// A hint, for chores.
    pub fn is_leader(&self) -> bool {
        let leader = self.roster.lock().leader;
        leader.is_some_and(|leader| self.require_lease(leader).is_ok())
    }

    /// No node that keeps its lease reads below it, now or later. It is closed.
    pub fn oldest_base_of_all(&self) -> Result<Timestamp> {
        let others = self.others()?;
        let live = others.iter().filter(|it| !it.is_expelled).map(|it| it.oldest_base);
        Ok(live.fold(self.oldest_base().0, Timestamp::min))
    }

    /// The catalog version of the oldest base of any node.
    pub fn oldest_version_of_all(&self) -> Result<u64> {
        let others = self.others()?;
        let live = others.iter().filter(|it| !it.is_expelled).map(|it| it.oldest_version);
        Ok(live.fold(self.oldest_base().1, u64::min))
    }

    /// Names this process `run`, and expels the one named `ended` without waiting for its silence.
    pub fn succeed(&self, ended: &str, run: String) -> Result<()> {
        self.run.get_or_init(|| run);
        self.renew()?;
        for (lease, version) in self.read_leases()? {
            if lease.run == ended && !ended.is_empty() && !lease.is_expelled {
                self.expel(lease, version)?;
            }
        }
        self.remove_expelled(&self.others()?)
    }

    /// As they are now, with those that are expelled but not yet fenced out.
    pub(super) fn others(&self) -> Result<Vec<Lease>> {
        let (leases, own) = (self.read_leases()?.into_iter(), self.id());
        Ok(leases.map(|(lease, _)| lease).filter(|lease| lease.node != own.0).collect())
    }

    /// In order of id.
    pub(super) fn read_leases(&self) -> Result<Vec<(Lease, Version)>> {
        let mut leases = Vec::new();
        for item in self.link.read_records(keys::starting_with(LEASE))? {
            let lease: Lease = records::decode(&item.stored.value)?;
            self.learn_closed(lease.closed);
            leases.push((lease, item.stored.version));
        }
        let leader = leases.iter().find(|(lease, _)| !lease.is_expelled);
        self.roster.lock().leader = leader.map(|(lease, _)| NodeId(lease.node));
        Ok(leases)
    }

    pub(super) fn beat_if_due(&self) -> Result<()> {
        if !self.roster.lock().takes_beat(self.link.time.elapsed()) {
            return Ok(());
        }
        self.renew()?;
        let leases = self.read_leases()?;
        let silent = self.roster.lock().count_beat(leases);
        silent.into_iter().try_for_each(|(lease, version)| self.expel(lease, version))
    }

    /// Fences out those of `leases` that are expelled, and frees all that they held.
    pub(super) fn remove_expelled(&self, leases: &[Lease]) -> Result<()> {
        for lease in leases.iter().filter(|lease| lease.is_expelled) {
            self.refresh_catalog()?;
            self.fence_as_due()?;
            self.remove(NodeId(lease.node))?;
        }
        Ok(())
    }

    pub(super) fn remove(&self, node: NodeId) -> Result<()> {
        for notices in self.notices_of(node)?.chunks(Batch::MAX_KEYS - 1) {
            self.write(Vec::new(), board::deletions(notices).collect())?;
        }
        self.write(Vec::new(), vec![Write::Delete(lease_key(node))]).map(drop)
    }

    /// It gives up if the lease or the catalog has changed. The next beat looks again.
    pub(super) fn expel(&self, lease: Lease, version: Version) -> Result<()> {
        let Loaded { catalog, head, .. } = self.loaded.read().clone();
        let (node, key) = (lease.node, lease_key(NodeId(lease.node)));
        let check = Check::Unchanged(key.clone(), Some(version));
        let marking = records::put(key, &Lease { is_expelled: true, ..lease })?;
        // The first version is kept for the first accounts. Before it there is no table to fence.
        let is_done = if catalog.version() == 0 {
            self.write(vec![check, Check::Unchanged(HEAD.into(), head)], vec![marking])?.is_some()
        } else {
            let mut proposal = self.propose(catalog.edit(), Vec::new())?.with_fence()?;
            proposal.batch.checks.push(check);
            proposal.batch.writes.push(marking);
            self.submit(proposal)?.is_some()
        };
        if is_done {
            tracing::warn!("node {node} is silent, and has been expelled");
        }
        self.read_leases().map(drop)
    }
}

impl Roster {
    fn takes_beat(&mut self, now: Duration) -> bool {
        let is_due = now >= self.next_beat;
        if is_due {
            self.next_beat = now.saturating_add(BEAT_INTERVAL);
        }
        is_due
    }

    /// Returns the leases that have been silent for too long.
    fn count_beat(&mut self, mut leases: Vec<(Lease, Version)>) -> Vec<(Lease, Version)> {
        let before = std::mem::take(&mut self.silence);
        leases.retain(|(lease, version)| {
            let unchanged = before.get(&lease.node).filter(|(seen, _)| seen == version);
            let beats = unchanged.map_or(0, |(_, beats)| beats.saturating_add(1));
            self.silence.insert(lease.node, (*version, beats));
            beats >= MAX_SILENT_BEATS && !lease.is_expelled
        });
        leases
    }
}
