//! Moves a partition by migrating its slot.
//!
//! 1. The source migrates the slot. At the end it refuses it, but knows that only in memory.
//! 2. The source is told of the new owner, and deletes its copy. This is the point of no return.
//! 3. The destination is told, lists the partition, and is made its keeper. Now it serves.
//! 4. The other nodes are told, and the source strikes the partition from its list.
//!
//! A source that restarts after step 1, or is given a topology then, takes writes again. The copy
//! is then stale, but never served: the source is still its keeper. And step 2 cannot follow, since
//! it goes over the connection, and names the topology version, under which the refusal was seen.

use std::thread;
use std::time::Duration;

use redis::{Value, cmd};
use sinter_types::Result;

use super::connection::{Connection, describe};
use super::directory::Directory;
use super::errors::slot_not_moved;
use super::layout::{HEADING, Heading, Tag};
use super::topology::{Node, Topology, tell};
use super::{Kvrocks, replace};
use crate::backend::{Partition, ServerUrl};
use crate::errors::{cannot_move, moved};

/// A destination takes one migration at a time, and refuses others meanwhile.
const MIGRATION_ATTEMPTS: u32 = 6;
const RETRY_PAUSE: Duration = Duration::from_millis(100);
const POLL_PAUSE: Duration = Duration::from_millis(2);

impl Kvrocks {
    pub(super) fn move_partition(
        &self,
        partition: Partition,
        to: &ServerUrl,
        all: &[ServerUrl],
        progress: &mut dyn FnMut(u64),
    ) -> Result<()> {
        let mut source = Connection::open(&self.endpoint)?;
        let outcome = match take_turn(&mut source, partition)? {
            true => self.carry(&mut source, partition, to, all, progress),
            false => Err(cannot_move(partition, self.url(), to, "another move of it is running")),
        };
        // The server may take a moment to notice a closed connection.
        if source.is_fit() {
            source.ask::<()>(cmd("CLIENT").arg(("SETNAME", "sinter")))?;
        }
        outcome
    }

    fn carry(
        &self,
        source: &mut Connection,
        partition: Partition,
        to: &ServerUrl,
        all: &[ServerUrl],
        progress: &mut dyn FnMut(u64),
    ) -> Result<()> {
        let refuse = |cause| cannot_move(partition, self.url(), to, cause);
        let mut destination = Connection::to(to)?;
        let (here, there) = (Directory::read(source)?, Directory::read(&mut destination)?);
        let keeper = there.keeper().ok_or_else(|| refuse("the destination is not prepared"))?;
        if here.node == there.node || self.url().name != to.name {
            return Err(refuse("they are not two servers of one cluster"));
        }
        let Some(&tag) = here.tags.get(&partition) else {
            let is_done = there.tags.contains_key(&partition);
            return if is_done { Ok(()) } else { Err(moved(partition, self.url())) };
        };
        let key = here.key(partition)?;
        let read_heading = cmd("HGET").arg((&key, HEADING)).take();
        // Migrating a slot that has lost its data would wipe the destination's.
        match source.request(&read_heading)? {
            Value::ServerError(error) if error.code() == "MOVED" => {}
            heading => drop(self.served(&here, partition, heading)?),
        }
        let owner = move_slot(source, &mut destination, tag, &mut || progress(0))?;

        destination.ask::<()>(cmd("HSET").arg((there.home_key()?, partition.0, tag.0)))?;
        let old: Option<Vec<u8>> = destination.ask(&read_heading)?;
        let old = old.ok_or_else(|| refuse("it has not arrived"))?;
        let heading = Heading::read(&old)?;
        if heading.keeper.home != keeper.home {
            let new = Heading { keeper, ..heading }.to_bytes();
            if !replace(&mut destination, &key, HEADING, Some(&old), &new)? {
                return Err(refuse("it was changed on the way"));
            }
        }
        progress(destination.ask(cmd("HLEN").arg(&key))?);
        announce(all, &owner, tag);
        source.ask(cmd("HDEL").arg((here.home_key()?, partition.0)))
    }
}

/// The name of a connection is a lock that ends with its holder.
fn take_turn(source: &mut Connection, partition: Partition) -> Result<bool> {
    let name = format!("sinter-move:{}:{partition}", source.url().name);
    source.ask::<()>(cmd("CLIENT").arg(("SETNAME", &name)))?;
    let clients: String = source.ask(cmd("CLIENT").arg("LIST"))?;
    Ok(clients.matches(&format!(" name={name} ")).count() == 1)
}

/// Goes on from wherever an earlier call stopped. Returns the new owner.
pub fn move_slot(
    source: &mut Connection,
    destination: &mut Connection,
    tag: Tag,
    on_wait: &mut dyn FnMut(),
) -> Result<Node> {
    let (owner, slot) = (Topology::require(destination)?.own, tag.slot());
    let urls = (source.url().clone(), destination.url().clone());
    let failure = |cause: &str| slot_not_moved(slot, &urls.0, &urls.1, cause);
    tell(source, &owner, None)?;
    let (mut attempts, mut cause) = (0, String::new());
    loop {
        wait_for_migration(source, on_wait)?;
        let topology = Topology::require(source)?;
        if topology.is_owner(&owner.id, slot) {
            return tell(destination, &owner, Some(slot)).map(|()| owner);
        }
        let Some(known) = topology.node(&owner.id).filter(|_| topology.own.owns(slot)) else {
            return Err(failure("it belongs to neither"));
        };
        let reply = match source.request(cmd("EXISTS").arg(tag.claim_key()))? {
            Value::ServerError(error) => {
                if describe(&error) != format!("MOVED {slot} {}:{}", known.host, known.port) {
                    return Err(failure(&describe(&error)));
                }
                topology.set_slot(source, slot, &owner)?
            }
            _ if attempts >= MIGRATION_ATTEMPTS => return Err(failure(&cause)),
            _ => {
                thread::sleep(RETRY_PAUSE * attempts);
                "the migration failed: the source's log says why".clone_into(&mut cause);
                source.request(cmd("CLUSTERX").arg(("MIGRATE", slot, &owner.id)))?
            }
        };
        attempts += 1;
        if let Value::ServerError(error) = reply {
            cause = describe(&error);
            if attempts > 2 * MIGRATION_ATTEMPTS {
                return Err(failure(&cause));
            }
        }
    }
}

/// Kvrocks ends one by itself if the destination falls silent.
fn wait_for_migration(source: &mut Connection, on_wait: &mut dyn FnMut()) -> Result<()> {
    while source.ask::<String>(cmd("CLUSTER").arg("INFO"))?.contains("migrating_state: start") {
        on_wait();
        thread::sleep(POLL_PAUSE);
    }
    Ok(())
}

/// Only a slot's owners must know of its move, so a node that cannot be told is passed over.
pub fn announce(all: &[ServerUrl], owner: &Node, tag: Tag) {
    for url in all.iter().cloned().chain(all.iter().filter_map(ServerUrl::replica_url)) {
        let told = Connection::to(&url).and_then(|mut it| tell(&mut it, owner, Some(tag.slot())));
        if let Err(error) = told {
            tracing::warn!("slot {} has moved, but: {}", tag.slot(), error.message());
        }
    }
}
