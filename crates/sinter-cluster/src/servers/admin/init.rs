//! Making a cluster: label every server, create the partitions, then call the manifest complete.

use std::hash::{BuildHasher, RandomState};

use sinter_types::Result;

use super::Cluster;
use crate::Layout;
use crate::backend::{Partition, ServerUrl};
use crate::servers::{Census, Contacts, Manifest, Member, Role, Seat, errors};

impl Cluster {
    /// The last `index_servers` of the contacts hold the global indexes, in `partitions` more
    /// partitions. Returns `false`, and changes nothing, if just this cluster was made before.
    pub fn init(contacts: &Contacts, index_servers: usize, partitions: u16) -> Result<bool> {
        let seats = Seat::ask_all(contacts, &contacts.urls)?;
        let wanted = draft(&seats, index_servers, partitions)?;
        let manifest = begun_before(&seats, &wanted)?.unwrap_or(wanted);
        if manifest.is_complete {
            return Census::take_sound(contacts).map(|_| false);
        }
        seats.iter().try_for_each(|seat| seat.server.check_settings())?;
        let census = Census { manifest, seats, outsiders: Vec::new() };
        Self { contacts: contacts.clone(), census }.create().map(|()| true)
    }

    fn create(mut self) -> Result<()> {
        let all = self.urls();
        self.census.seats.iter().try_for_each(|seat| seat.server.prepare(&[], &all))?;
        self.label_first_time()?;
        let manifest = self.census.manifest.clone();
        for role in [Role::Rows, Role::Indexes] {
            let members = self.census.members().filter(|(member, _)| member.role == role);
            let seats: Vec<_> = members.map(|(_, seat)| seat).collect();
            for (place, seat) in seats.iter().enumerate() {
                let (range, servers) = (manifest.partitions_of(role), seats.len());
                let before = |place| range.len() * place / servers;
                let share = range.clone().take(before(place + 1)).skip(before(place));
                seat.server.prepare(&share.map(Partition).collect::<Vec<_>>(), &all)?;
            }
        }
        self.publish(Manifest { is_complete: true, ..manifest })
    }

    /// A label that appears meanwhile may be this command's own, on a server that has two names.
    fn label_first_time(&mut self) -> Result<()> {
        let Census { manifest, seats, .. } = &mut self.census;
        for (place, member) in manifest.members.iter().enumerate() {
            if let Err(error) = seats[place].relabel(manifest, &member.address) {
                let label = Seat::ask(&self.contacts, &seats[place].url)?.label()?;
                let Some(twin) = label.filter(|it| it.address != member.address) else {
                    return Err(error);
                };
                return Err(errors::same_server(&member.address, twin.address));
            }
        }
        Ok(())
    }
}

fn draft(seats: &[Seat], index_servers: usize, partitions: u16) -> Result<Manifest> {
    let row_servers = seats.len().saturating_sub(index_servers);
    if row_servers == 0 {
        return Err(errors::no_servers());
    }
    let least = row_servers.max(index_servers);
    if usize::from(partitions) < least || partitions > Layout::MAX_ROW_PARTITIONS {
        return Err(errors::bad_partition_count(least, Layout::MAX_ROW_PARTITIONS));
    }
    let mut members: Vec<Member> = Vec::new();
    for (place, seat) in seats.iter().enumerate() {
        let role = if place < row_servers { Role::Rows } else { Role::Indexes };
        let member = Member::new(&seat.url, seat.answer()?, role);
        if members.iter().any(|earlier| earlier.address == member.address) {
            return Err(errors::same_server(&member.address, &member.address));
        }
        members.push(member);
    }
    let index_partitions = if index_servers == 0 { 0 } else { partitions };
    Ok(Manifest {
        cluster: RandomState::new().hash_one(seats.len()),
        revision: 0,
        layout: Layout { row_partitions: partitions, index_partitions },
        is_complete: false,
        members,
        moving: None,
    })
}

/// The manifest that an earlier run of the same command left. An unfinished cluster that has no
/// partition yet gives way to any other.
fn begun_before(seats: &[Seat], wanted: &Manifest) -> Result<Option<Manifest>> {
    let mut newest: Option<(&ServerUrl, Manifest)> = None;
    for seat in seats {
        let is_empty = seat.partitions().is_empty();
        let found = seat.label()?.map(|label| label.manifest);
        let Some(found) = found.filter(|it| it.is_complete || !is_empty) else {
            if is_empty {
                continue;
            }
            return Err(errors::not_empty(&seat.url));
        };
        if found.layout != wanted.layout || found.members != wanted.members {
            return Err(errors::made_otherwise(&seat.url));
        }
        match &newest {
            Some((url, known)) if known.cluster != found.cluster => {
                return Err(errors::other_cluster(url, &seat.url));
            }
            Some((_, known)) if known.revision >= found.revision => {}
            _ => newest = Some((&seat.url, found)),
        }
    }
    Ok(newest.map(|(_, manifest)| manifest))
}
