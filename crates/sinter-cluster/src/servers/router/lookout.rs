//! The threads that survey the servers, and so keep the routes true.

use std::sync::{Arc, Weak};
use std::thread;

use parking_lot::{Mutex, RwLock};
use sinter_types::Result;
use sinter_types::errors::internal;

use super::peer::Peer;
use super::replica::Replica;
use super::routes::Routes;
use crate::backend::{Server, ServerUrl};
use crate::servers::manifest::Label;
use crate::servers::{Census, Contacts, Manifest};

/// Has a thread for each server, which surveys it until it leaves the cluster or this is dropped.
pub struct Lookout {
    contacts: Contacts,
    /// Only the repair may use a server that was just promoted.
    is_repairing: bool,
    routes: RwLock<Arc<Routes>>,
    /// Held while the next routes are worked out.
    redrawing: Mutex<()>,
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
