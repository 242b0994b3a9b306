//! This node's own lease: taking it, renewing it, and learning that it is lost.

use std::ops::RangeInclusive;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use sinter_types::Result;

use super::records::{self, LAST_NODE, Lease, SEATS, lease_key};
use super::{Node, errors};
use crate::backend::{Check, Version, Write};
use crate::format::NodeId;

/// A node that has not polled for this long may have been paused, and expelled meanwhile.
const MAX_POLL_GAP: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Membership {
    /// As this node last wrote it.
    lease: Lease,
    version: Option<Version>,
    is_expelled: bool,
    /// When the last poll began. `None` if it failed.
    polled_at: Option<Duration>,
}

impl Node {
    pub fn id(&self) -> NodeId {
        NodeId(self.membership.read().lease.node)
    }

    /// Fails if, as far as the node's catalog tells, it has been expelled since it had this id.
    pub fn require_lease(&self, id: NodeId) -> Result<()> {
        let membership = self.membership.read();
        match membership.is_expelled || membership.lease.node != id.0 {
            true => Err(errors::expelled()),
            false => Ok(()),
        }
    }

    /// The others need not wait for it any more. It can commit nothing afterwards.
    pub fn leave(&self) -> Result<()> {
        let (id, is_expelled) = (self.id(), self.mark_expelled(self.id()));
        if is_expelled { Ok(()) } else { self.remove(id) }
    }

    pub(super) fn own_session_ids(&self) -> RangeInclusive<u32> {
        self.membership.read().lease.session_ids()
    }

    /// A node that cannot reach the first partition goes on with what it knows.
    pub(super) fn require_present_lease(&self) -> Result<()> {
        let polled_at = self.membership.read().polled_at;
        if polled_at.is_some_and(|at| self.link.time.since(at) > MAX_POLL_GAP) {
            let _ = self.polling(|| self.refresh_catalog().map(drop));
        }
        self.require_lease(self.id())
    }

    pub(super) fn polling(&self, poll: impl FnOnce() -> Result<()>) -> Result<()> {
        let began = self.link.time.elapsed();
        let outcome = self.require_lease(self.id()).and_then(|()| poll());
        self.membership.write().polled_at = outcome.is_ok().then_some(began);
        outcome
    }

    /// Takes a lease under a new id. If it fails, the node counts as expelled.
    pub(super) fn join(&self) -> Result<()> {
        self.mark_expelled(self.id());
        let (lease, version) = self.enrol()?;
        *self.membership.write() =
            Membership { lease, version, is_expelled: true, polled_at: None };
        self.clear_board();
        // A failover may have taken back catalog versions, whose numbers are then used again.
        [&self.fenced, &self.fence_tried].iter().for_each(|version| version.store(0, SeqCst));
        self.link.forget_fence();
        let outcome = self.load_catalog().and_then(|()| {
            self.membership.write().is_expelled = false;
            self.read_summonses()?;
            self.serve_drains();
            self.others()?;
            self.renew()
        });
        // The lease is left to expire: a commit may have begun under it, which only a fence stops.
        outcome.inspect_err(|_| _ = self.mark_expelled(self.id()))
    }

    pub(super) fn has_news(&self) -> bool {
        let news = |it: &Lease| (it.catalog_version, it.oldest_version, it.answers.clone());
        let written = news(&self.membership.read().lease);
        written != news(&self.present_lease())
    }

    /// Also deletes the notices that could not be withdrawn. One whose posting is still on its way
    /// then finds the lease changed, and never lands.
    pub(super) fn renew(&self) -> Result<()> {
        let litter = self.litter();
        let mut lease = Lease::default();
        let version = self.write_as_member(|| {
            lease = self.present_lease();
            let renewal = records::put(lease_key(NodeId(lease.node)), &lease)?;
            Ok([renewal].into_iter().chain(super::board::deletions(&litter)).collect())
        })?;
        self.forget_litter(&litter);
        let mut membership = self.membership.write();
        if membership.version <= Some(version) {
            (membership.lease, membership.version) = (lease, Some(version));
        }
        Ok(())
    }

    /// Makes the writes unless the node is expelled. They are worked out after the lease's version is
    /// read, so an older renewal never replaces a newer one.
    pub(super) fn write_as_member(
        &self,
        mut writes: impl FnMut() -> Result<Vec<Write>>,
    ) -> Result<Version> {
        let id = self.id();
        loop {
            let check = Check::Unchanged(lease_key(id), self.membership.read().version);
            self.require_lease(id)?;
            match self.write(vec![check], writes()?)? {
                Some(version) => return Ok(version),
                None => self.read_own_lease()?,
            }
        }
    }

    /// Fails if the node is expelled.
    pub(super) fn read_own_lease(&self) -> Result<()> {
        let id = self.id();
        match self.read::<Lease>(&lease_key(id))? {
            Some((lease, version)) if !lease.is_expelled => {
                let mut membership = self.membership.write();
                membership.version = membership.version.max(Some(version));
            }
            _ if self.mark_expelled(id) => {}
            _ => {
                tracing::warn!("the other nodes have expelled this one, which was silent");
                self.clear_board();
            }
        }
        self.require_lease(id)
    }

    /// Returns whether that was known.
    fn mark_expelled(&self, id: NodeId) -> bool {
        let mut membership = self.membership.write();
        membership.lease.node != id.0 || std::mem::replace(&mut membership.is_expelled, true)
    }

    fn enrol(&self) -> Result<(Lease, Option<Version>)> {
        loop {
            let (last, counter) = self.read_number(LAST_NODE)?;
            let leases = self.read_leases()?;
            let seat = (0..SEATS).find(|&seat| leases.iter().all(|(it, _)| it.seat != seat));
            let node = u32::try_from(last.saturating_add(1)).ok();
            let (seat, node) = seat.zip(node).ok_or_else(|| errors::too_many_nodes(SEATS))?;
            let lease = Lease { node, seat, ..Lease::default() };
            let writes = vec![
                records::put(LAST_NODE, &node)?,
                records::put(lease_key(NodeId(node)), &lease)?,
            ];
            let version = self.write(vec![Check::Unchanged(LAST_NODE.into(), counter)], writes)?;
            if version.is_some() {
                return Ok((lease, version));
            }
        }
    }

    fn present_lease(&self) -> Lease {
        // Answers first: whoever reads one may count on the catalog version that it was given under.
        let answers = self.own_answers();
        let (oldest_base, oldest_version) = self.oldest_base();
        let (catalog_version, closed) = (self.catalog().version(), self.closed());
        let Lease { node, seat, .. } = self.membership.read().lease;
        let is_expelled = false;
        Lease {
            node,
            seat,
            address: self.address.get().cloned().unwrap_or_default(),
            run: self.run.get().cloned().unwrap_or_default(),
            is_expelled,
            catalog_version,
            oldest_version,
            oldest_base,
            closed,
            answers,
        }
    }
}
