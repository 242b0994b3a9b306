//! What a server's home says: its label, and the slots of its partitions.

use std::collections::BTreeMap;

use redis::cmd;
use sinter_store::errors::damaged;
use sinter_types::Result;

use super::connection::Connection;
use super::layout::{Keeper, LABEL, Tag};
use super::topology::{Topology, node_id};
use crate::backend::{Partition, ServerUrl};
use crate::errors::moved;

pub struct Directory {
    url: ServerUrl,
    pub node: String,
    /// `None` before the server has been prepared.
    pub home: Option<Tag>,
    pub label: Option<String>,
    /// While a partition moves, both servers list it. Its heading tells which one keeps it.
    pub tags: BTreeMap<Partition, Tag>,
}

impl Directory {
    pub fn read(connection: &mut Connection) -> Result<Self> {
        let url = connection.url().clone();
        let Some(topology) = Topology::read(connection)? else {
            let node = node_id(connection)?;
            return Ok(Self { url, node, home: None, label: None, tags: BTreeMap::new() });
        };
        if topology.own.primary.is_some() && !url.is_replica {
            return Err(connection.endpoint.unavailable("it is a replica"));
        }
        let home = topology.home();
        let mut fields: BTreeMap<String, String> = match home {
            Some(home) => connection.ask(cmd("HGETALL").arg(home.home_key(&url.name)))?,
            None => BTreeMap::new(),
        };
        let label = fields.remove(LABEL);
        let entry = |(partition, tag): (String, String)| {
            Some((Partition(partition.parse().ok()?), Tag(tag.parse().ok()?)))
        };
        let tags = fields.into_iter().map(entry).collect::<Option<_>>();
        let tags = tags.ok_or_else(|| damaged("list of partitions"))?;
        Ok(Self { url, node: topology.own.id, home, label, tags })
    }

    pub fn keeper(&self) -> Option<Keeper> {
        Some(Keeper { home: self.home?, node: self.node.clone() })
    }

    pub fn home_key(&self) -> Result<String> {
        let unprepared = || crate::errors::server_unavailable(&self.url, "it is not prepared");
        Ok(self.home.ok_or_else(unprepared)?.home_key(&self.url.name))
    }

    pub fn key(&self, partition: Partition) -> Result<String> {
        let tag = self.tags.get(&partition).ok_or_else(|| moved(partition, &self.url))?;
        Ok(tag.partition_key(&self.url.name, partition))
    }
}
