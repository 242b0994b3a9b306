//! Which server to ask for each partition, and the threads that keep that true.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use std::thread;

use parking_lot::{Mutex, RwLock};
use sinter_types::errors::internal;
use sinter_types::{Error, Result};

use super::peer::{Peer, Standing};
use super::replica::Replica;
use crate::backend::{Partition, Server, ServerUrl};
use crate::servers::manifest::Label;
use crate::servers::{Census, Contacts, Manifest, errors};

/// What was known at one moment.
pub struct Routes {
    manifest: Manifest,
    pub peers: Vec<Arc<Peer>>,
    /// For each partition its server's place in `peers`, or why it has none.
    holders: Vec<Result<usize>>,
}

/// Has a thread for each server, which surveys it until it leaves the cluster or this is dropped.
pub struct Lookout {
    contacts: Contacts,
    /// Only the repair may use a server that was just promoted.
    is_repairing: bool,
    routes: RwLock<Arc<Routes>>,
    /// Held while the next routes are worked out.
    redrawing: Mutex<()>,
}

impl Routes {
    fn new(manifest: Manifest, peers: Vec<Arc<Peer>>, is_repairing: bool) -> Self {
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

impl Lookout {
    pub fn start(contacts: &Contacts, census: Census, is_repairing: bool) -> Result<Arc<Self>> {
        let mut peers = Vec::new();
        for (member, seat) in census.members() {
            let (url, server) = (seat.url.clone(), Arc::clone(&seat.server));
            let peer = new_peer(contacts, &census.manifest, &member.address, url, server)?;
            let found = census.health(member, seat).map(|()| seat.partitions().to_vec());
            peer.end_survey(&peer.begin_survey(), found);
            peers.push(peer);
        }
        let routes =
            RwLock::new(Arc::new(Routes::new(census.manifest, peers.clone(), is_repairing)));
        let (contacts, redrawing) = (contacts.clone(), Mutex::default());
        let lookout = Arc::new(Self { contacts, is_repairing, routes, redrawing });
        peers.iter().try_for_each(|peer| lookout.watch(peer))?;
        Ok(lookout)
    }

    pub fn routes(&self) -> Arc<Routes> {
        Arc::clone(&self.routes.read())
    }

    fn watch(self: &Arc<Self>, peer: &Arc<Peer>) -> Result<()> {
        let (lookout, peer) = (Arc::downgrade(self), Arc::downgrade(peer));
        let keep_watching = move || {
            while let Some(peer) = peer.upgrade() {
                peer.rest();
                let Some(lookout) = Weak::upgrade(&lookout) else { return };
                lookout.survey(&peer);
            }
        };
        let thread = thread::Builder::new().name("lookout".to_owned());
        thread.spawn(keep_watching).map(drop).map_err(internal)
    }

    fn survey(self: &Arc<Self>, peer: &Peer) {
        let inquiry = peer.begin_survey();
        let found = peer.server.survey().and_then(|survey| {
            if let Some(label) = Label::read(&peer.url, &survey)? {
                self.adopt(label.manifest)?;
            }
            let manifest = &self.routes().manifest;
            // It has left, and this survey is its last.
            let Some(member) = manifest.member(&peer.address) else { return Ok(Vec::new()) };
            manifest.recognise(member, &peer.url, &survey)?;
            if inquiry.is_after_failure {
                peer.server.check_settings()?;
            }
            Ok(survey.partitions)
        });
        if peer.end_survey(&inquiry, found) {
            let _redrawing = self.redrawing.lock();
            let routes = self.routes();
            self.publish(routes.manifest.clone(), routes.peers.clone());
        }
    }

    /// Takes up the manifest, with its new servers, if it is the newest.
    fn adopt(self: &Arc<Self>, manifest: Manifest) -> Result<()> {
        let _redrawing = self.redrawing.lock();
        let old = self.routes();
        if manifest.cluster != old.manifest.cluster || manifest.revision <= old.manifest.revision {
            return Ok(());
        }
        let mut peers = Vec::new();
        for member in &manifest.members {
            let known = old.peers.iter().find(|peer| peer.address == member.address);
            peers.push(known.cloned().map_or_else(|| self.meet(&manifest, &member.address), Ok)?);
        }
        self.publish(manifest, peers.clone());
        peers.iter().for_each(|peer| peer.want_survey());
        Ok(())
    }

    fn meet(self: &Arc<Self>, manifest: &Manifest, address: &str) -> Result<Arc<Peer>> {
        let url = self.contacts.url_of(address)?;
        let server = self.contacts.connect(&url)?;
        let peer = new_peer(&self.contacts, manifest, address, url, server)?;
        tracing::info!("storage server {address} has joined the cluster");
        self.watch(&peer).map(|()| peer)
    }

    fn publish(&self, manifest: Manifest, peers: Vec<Arc<Peer>>) {
        let routes = Arc::new(Routes::new(manifest, peers, self.is_repairing));
        *self.routes.write() = routes;
    }
}

fn new_peer(
    contacts: &Contacts,
    manifest: &Manifest,
    address: &str,
    url: ServerUrl,
    server: Arc<dyn Server>,
) -> Result<Arc<Peer>> {
    let replica = |url: ServerUrl| {
        contacts.connect(&url).map(|server| Replica::new(url, server, manifest.cluster))
    };
    let replica = url.replica_url().map(replica).transpose()?;
    Ok(Arc::new(Peer::new(address.to_owned(), url, server, replica)))
}
