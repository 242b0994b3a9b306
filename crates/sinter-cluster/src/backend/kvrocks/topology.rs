//! One node's view of its Kvrocks cluster.
//!
//! Nodes do not gossip, so each is told of a change by itself. A change names the version that
//! follows the one that was read, and so fails if anything has come between.

use std::fmt::Write;
use std::ops::RangeInclusive;

use redis::{Value, cmd};
use sinter_types::Result;

use super::connection::Connection;
use super::layout::{Tag, is_for_homes};

/// Each one fails only if another change succeeds.
const CHANGE_ATTEMPTS: usize = 20;

#[derive(Clone)]
pub struct Node {
    pub id: String,
    pub host: String,
    pub port: u16,
    /// Of a replica.
    pub primary: Option<String>,
    pub slots: Vec<RangeInclusive<u16>>,
}

impl Node {
    /// A server that is in no cluster yet.
    pub fn newcomer(connection: &mut Connection) -> Result<Self> {
        // The URL's port may be for TLS, which a migration does not speak.
        let port = connection.setting("port")?.and_then(|port| port.parse().ok());
        let (host, port) = (connection.url().host.clone(), port.unwrap_or(connection.url().port));
        Ok(Self { id: node_id(connection)?, host, port, primary: None, slots: Vec::new() })
    }

    pub fn owns(&self, slot: u16) -> bool {
        self.slots.iter().any(|slots| slots.contains(&slot))
    }

    pub fn slots_for_homes(&self) -> impl DoubleEndedIterator<Item = u16> {
        self.slots.iter().cloned().flatten().filter(|&slot| is_for_homes(slot))
    }

    /// From a line of `CLUSTER NODES`, with the version, and whether it is the node that answers.
    fn parse(line: &str) -> Option<(Self, u64, bool)> {
        let words: Vec<_> = line.split_whitespace().collect();
        let [id, address, flags, primary, _, _, version, _, slots @ ..] = &words[..] else {
            return None;
        };
        let (host, port) = address.split('@').next()?.rsplit_once(':')?;
        let range = |text: &&str| {
            let (first, last) = text.split_once('-').unwrap_or((text, text));
            Some(first.parse().ok()?..=last.parse().ok()?)
        };
        // Migrations are listed in brackets.
        let slots = slots.iter().take_while(|text| !text.starts_with('['));
        let node = Self {
            id: id.to_string(),
            host: host.to_owned(),
            port: port.parse().ok()?,
            primary: (*primary != "-").then(|| primary.to_string()),
            slots: slots.map(range).collect::<Option<_>>()?,
        };
        Some((node, version.parse().ok()?, flags.contains("myself")))
    }

    /// As `CLUSTERX SETNODES` takes it.
    fn line(&self) -> String {
        let Self { id, host, port, primary, slots } = self;
        let role = primary.as_ref().map_or("master -".to_owned(), |it| format!("slave {it}"));
        slots.iter().fold(format!("{id} {host} {port} {role}"), |mut line, slots| {
            let _ = match (slots.start(), slots.end()) {
                (first, last) if first == last => write!(line, " {first}"),
                (first, last) => write!(line, " {first}-{last}"),
            };
            line
        })
    }
}

/// The id that the server has, or else the one that it will be given.
pub fn node_id(connection: &mut Connection) -> Result<String> {
    let (id, url) = (connection.node_id()?, connection.url());
    let host = crc32fast::hash(url.host.as_bytes());
    Ok(if id.is_empty() { format!("{host:035x}{:05}", url.port) } else { id })
}

pub struct Topology {
    pub version: u64,
    pub own: Node,
    /// With its own.
    pub nodes: Vec<Node>,
}

impl Topology {
    /// `None` if the server has not been given one.
    pub fn read(connection: &mut Connection) -> Result<Option<Self>> {
        let text: String = match connection.request(cmd("CLUSTER").arg("NODES"))? {
            Value::ServerError(error) if error.code() == "CLUSTERDOWN" => return Ok(None),
            reply => connection.endpoint.decode(reply)?,
        };
        let unclear = || connection.endpoint.unavailable("CLUSTER NODES does not list it");
        let lines =
            text.lines().map(Node::parse).collect::<Option<Vec<_>>>().ok_or_else(unclear)?;
        let (own, version, _) = lines.iter().find(|line| line.2).cloned().ok_or_else(unclear)?;
        Ok(Some(Self { version, own, nodes: lines.into_iter().map(|line| line.0).collect() }))
    }

    pub fn require(connection: &mut Connection) -> Result<Self> {
        let topology = Self::read(connection)?;
        topology.ok_or_else(|| connection.endpoint.unavailable("it is in no Kvrocks cluster"))
    }

    pub fn node(&self, id: &str) -> Option<&Node> {
        self.nodes.iter().find(|node| node.id == id)
    }

    pub fn is_owner(&self, id: &str, slot: u16) -> bool {
        self.node(id).is_some_and(|node| node.owns(slot))
    }

    /// A replica's is that of its primary.
    pub fn home(&self) -> Option<Tag> {
        let owner = self.node(self.own.primary.as_ref().unwrap_or(&self.own.id))?;
        owner.slots_for_homes().next()?;
        Tag::all().find(|tag| tag.is_for_homes() && owner.owns(tag.slot()))
    }

    /// Returns the server's reply, which is an error if its topology has changed.
    pub fn set_slot(&self, connection: &mut Connection, slot: u16, owner: &Node) -> Result<Value> {
        let mut command = cmd("CLUSTERX");
        connection.request(command.arg(("SETSLOT", slot, "NODE", &owner.id, self.version + 1)))
    }
}

/// A server that already has this version ignores it.
pub fn set_nodes(connection: &mut Connection, nodes: &[Node], version: u64) -> Result<Value> {
    let lines: Vec<_> = nodes.iter().map(Node::line).collect();
    connection.request(cmd("CLUSTERX").arg(("SETNODES", lines.join("\n"), version)))
}

/// Makes the server know of the node and, if one is given, take it for the slot's owner.
pub fn tell(connection: &mut Connection, node: &Node, slot: Option<u16>) -> Result<()> {
    let mut reply = Value::Nil;
    for _ in 0..CHANGE_ATTEMPTS {
        let mut topology = Topology::require(connection)?;
        reply = match (topology.node(&node.id), slot) {
            (None, _) => {
                topology.nodes.push(Node { slots: Vec::new(), ..node.clone() });
                set_nodes(connection, &topology.nodes, topology.version + 1)?
            }
            (Some(known), Some(slot)) if !known.owns(slot) => {
                topology.set_slot(connection, slot, node)?
            }
            _ => return Ok(()),
        };
    }
    connection.endpoint.decode::<()>(reply)?;
    Err(connection.endpoint.unavailable("its topology keeps changing"))
}
