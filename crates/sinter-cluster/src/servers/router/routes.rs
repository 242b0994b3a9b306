//! Which server to ask for each partition.

use std::collections::BTreeMap;
use std::sync::Arc;

use sinter_types::{Error, Result};

use super::peer::{Peer, Standing};
use crate::backend::Partition;
use crate::servers::{Manifest, errors};

/// What was known at one moment.
pub struct Routes {
    pub manifest: Manifest,
    pub peers: Vec<Arc<Peer>>,
    /// For each partition its server's place in `peers`, or why it has none.
    holders: Vec<Result<usize>>,
}

impl Routes {
    pub fn new(manifest: Manifest, peers: Vec<Arc<Peer>>, is_repairing: bool) -> Self {
        let standings: Vec<_> = peers.iter().map(|peer| peer.standing()).collect();
        let mut claims = BTreeMap::<Partition, Vec<usize>>::new();
        for (place, standing) in standings.iter().enumerate() {
            for &partition in standing.partitions.iter().flatten() {
                claims.entry(partition).or_default().push(place);
            }
        }
        let mut routes = Self { manifest, peers, holders: Vec::new() };
        let holder = |partition| {
            let claimants = claims.remove(&partition).unwrap_or_default();
            let place = routes.choose(partition, &claimants, &standings)?;
            if !is_repairing {
                routes.manifest.members[place].require_repaired()?;
            }
            Ok(place)
        };
        routes.holders = routes.manifest.layout.partitions().into_iter().map(holder).collect();
        routes
    }

    /// The claim of a server that is down is old, and yields to any other.
    fn choose(&self, partition: Partition, claims: &[usize], all: &[Standing]) -> Result<usize> {
        let mut live = claims.iter().copied().filter(|&place| all[place].fault.is_none());
        match (live.next(), live.next(), claims.first()) {
            (Some(first), Some(second), _) => {
                Err(errors::held_twice(partition, &self.peers[first].url, &self.peers[second].url))
            }
            (Some(only), None, _) => Ok(only),
            (None, _, Some(&down)) => Ok(down),
            (None, _, None) => Err(self.absence(partition, all)),
        }
    }

    /// Blames a server that is down, if it may hold the partition.
    fn absence(&self, partition: Partition, all: &[Standing]) -> Error {
        let moving = self.manifest.moving.as_ref().filter(|it| it.partition == partition);
        let may_hold = |(peer, standing): &(&Arc<Peer>, &Standing)| {
            standing.partitions.is_none()
                || moving.is_some_and(|it| [&it.from, &it.to].contains(&&peer.address))
        };
        let mut suspects = self.peers.iter().zip(all).filter(may_hold);
        suspects.find_map(|(_, standing)| standing.fault.clone()).unwrap_or_else(|| match moving {
            Some(it) => errors::move_unfinished(partition, &it.from, &it.to),
            None => errors::unserved(partition),
        })
    }

    pub fn holder(&self, partition: Partition) -> Result<usize> {
        let known = self.holders.get(usize::from(partition.0));
        known.cloned().unwrap_or_else(|| Err(errors::unserved(partition)))
    }

    /// The server that holds all of them, if one does.
    pub fn sole_holder(&self, mut partitions: impl Iterator<Item = Partition>) -> Option<&Peer> {
        let place = self.holder(partitions.next()?).ok()?;
        partitions.all(|other| self.holder(other) == Ok(place)).then(|| &*self.peers[place])
    }
}
