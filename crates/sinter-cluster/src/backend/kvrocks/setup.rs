//! Readies a server: checks its settings, and gives it a topology, a home and its partitions.

use redis::cmd;
use sinter_types::Result;

use super::connection::Connection;
use super::directory::Directory;
use super::errors::{no_free_slot, other_kvrocks_cluster, unsafe_settings};
use super::layout::{HEADING, Heading, SLOTS, Tag, guards};
use super::moves::{announce, move_slot};
use super::topology::{Node, Topology, set_nodes};
use crate::backend::{Partition, ServerUrl, Status};

const SETTINGS: [(&str, &str); 8] = [
    ("cluster-enabled", "yes"),
    // Otherwise a restart forgets that a slot has moved.
    ("persist-cluster-nodes-enabled", "yes"),
    ("rocksdb.write_options.sync", "yes"),
    ("rocksdb.write_options.disable_wal", "no"),
    // Otherwise each batch stops the whole server.
    ("lua-strict-key-accessing", "yes"),
    // Otherwise a former primary can rejoin as a replica with different data.
    ("use-rsid-psync", "yes"),
    // The other type revives deleted fields when a slot returns to a former owner.
    ("migrate-type", "redis-command"),
    // At a limited speed a migration may never catch up with the writers.
    ("migrate-speed", "0"),
];

pub fn check_settings(connection: &mut Connection) -> Result<()> {
    let mut needed = Vec::new();
    for (name, value) in SETTINGS {
        if connection.setting(name)?.as_deref() != Some(value) {
            needed.push(format!("{name} {value}"));
        }
    }
    if !needed.is_empty() {
        return Err(unsafe_settings(connection.url(), needed.join(", ")));
    }
    Directory::read(connection).map(drop)
}

/// Servers that are in no Kvrocks cluster join that of the others, or else form one.
pub fn join(connection: &mut Connection, all: &[ServerUrl]) -> Result<()> {
    let mut peers = Vec::new();
    for url in all {
        let mut peer = Connection::to(url)?;
        peers.extend(Topology::read(&mut peer)?.map(|topology| (peer, topology)));
    }
    if Topology::read(connection)?.is_none() {
        let newcomer = Node::newcomer(connection)?;
        let (mut nodes, version) = match peers.first() {
            Some((_, topology)) => (topology.nodes.clone(), topology.version),
            None => (founders(all)?, 1),
        };
        connection.ask::<()>(cmd("CLUSTERX").arg(("SETNODEID", &newcomer.id)))?;
        let is_listed = nodes.iter().any(|node| node.id == newcomer.id);
        nodes.extend((!is_listed).then_some(newcomer));
        let reply = set_nodes(connection, &nodes, version + u64::from(!is_listed))?;
        connection.endpoint.decode::<()>(reply)?;
    }
    let topology = Topology::require(connection)?;
    for (peer, view) in &peers {
        if !view.nodes.iter().any(|node| topology.node(&node.id).is_some()) {
            return Err(other_kvrocks_cluster(connection.url(), peer.url()));
        }
    }
    match topology.home() {
        Some(_) => Ok(()),
        None => take_home(connection, &topology.own, peers, all),
    }
}

/// The servers, with equal shares of the slots.
fn founders(all: &[ServerUrl]) -> Result<Vec<Node>> {
    let border = |place: usize| (place * usize::from(SLOTS) / all.len()) as u16;
    let founder = |(place, url)| {
        let slots = vec![border(place)..=border(place + 1).saturating_sub(1)];
        Ok(Node { slots, ..Node::newcomer(&mut Connection::to(url)?)? })
    };
    all.iter().enumerate().map(founder).collect()
}

/// Takes a slot that a peer has begun to give, or else one that a peer can spare.
fn take_home(
    connection: &mut Connection,
    own: &Node,
    mut peers: Vec<(Connection, Topology)>,
    all: &[ServerUrl],
) -> Result<()> {
    let given = |view: &Topology| view.node(&own.id)?.slots_for_homes().next();
    let spare = |view: &Topology| {
        let home = view.home()?.slot();
        view.own.slots_for_homes().rfind(|&slot| slot != home)
    };
    let find = |offer: &dyn Fn(&Topology) -> Option<u16>| {
        peers.iter().enumerate().find_map(|(place, (_, view))| Some((place, offer(view)?)))
    };
    let found = find(&given).or_else(|| find(&spare));
    let found =
        found.and_then(|(place, slot)| Some((place, Tag::all().find(|it| it.slot() == slot)?)));
    let (place, tag) = found.ok_or_else(|| no_free_slot(connection.url()))?;
    let owner = move_slot(&mut peers[place].0, connection, tag, &mut || ())?;
    announce(all, &owner, tag);
    Ok(())
}

/// A partition is listed last, and an unfinished one is found again by its claim.
pub fn create(connection: &mut Connection, partitions: &[Partition]) -> Result<()> {
    let (own, directory) = (Topology::require(connection)?.own, Directory::read(connection)?);
    let url = connection.url().clone();
    let keeper = directory.keeper().ok_or_else(|| no_free_slot(&url))?;
    let heading = Heading { status: Status::default(), keeper }.to_bytes();
    let mut tags = Tag::all().filter(|tag| !tag.is_for_homes() && own.owns(tag.slot()));
    for &partition in partitions.iter().filter(|it| !directory.tags.contains_key(it)) {
        let (tag, key) = loop {
            let tag = tags.next().ok_or_else(|| no_free_slot(&url))?;
            let key = tag.partition_key(&url.name, partition);
            if claim(connection, tag, &key)? {
                break (tag, key);
            }
        };
        let guards: Vec<_> = guards().map(|field| (field, "")).collect();
        connection.ask::<()>(cmd("HSETNX").arg((key, HEADING, &heading)).arg(guards))?;
        connection.ask::<()>(cmd("HSETNX").arg((directory.home_key()?, partition.0, tag.0)))?;
    }
    Ok(())
}

fn claim(connection: &mut Connection, tag: Tag, key: &str) -> Result<bool> {
    match connection.request(cmd("SET").arg((tag.claim_key(), key, "NX", "GET")))? {
        // The slot is on the move, so it is another partition's.
        redis::Value::ServerError(error) if ["MOVED", "TRYAGAIN"].contains(&error.code()) => {
            Ok(false)
        }
        reply => {
            let holder: Option<String> = connection.endpoint.decode(reply)?;
            Ok(holder.is_none_or(|holder| holder == key))
        }
    }
}
