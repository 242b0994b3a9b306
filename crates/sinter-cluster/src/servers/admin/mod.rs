//! Changes to a cluster's servers. Each can be cut short anywhere, and is finished by repeating it.
//!
//! A new manifest is written to one server after another, each time by compare-and-swap and in the
//! same order. So of two commands that run at once, one finds a label changed and stops.

mod init;
mod moves;
mod promote;

use sinter_types::Result;

pub use self::moves::Progress;
use super::{Census, Contacts, Manifest, Member, Role, Seat, errors};
use crate::backend::ServerUrl;

/// A cluster in the hands of an operator.
pub struct Cluster {
    contacts: Contacts,
    census: Census,
}

impl Cluster {
    /// Every server must be up.
    pub fn open(contacts: &Contacts) -> Result<Self> {
        let census = Census::take_sound(contacts)?;
        for (member, seat) in census.members() {
            seat.answer()?;
            member.require_repaired()?;
        }
        Ok(Self { contacts: contacts.clone(), census })
    }

    pub fn census(&self) -> &Census {
        &self.census
    }

    /// Makes the server a member, or ends its draining. It gets no partition before a
    /// [`rebalance`](Self::rebalance).
    pub fn add(&mut self, url: &ServerUrl, role: Role) -> Result<()> {
        let mut manifest = self.census.manifest.clone();
        if manifest.partitions_of(role).is_empty() {
            return Err(errors::no_index_servers());
        }
        let url = self.contacts.url_of(&url.to_string())?;
        match manifest.members.iter_mut().find(|member| member.address == url.to_string()) {
            Some(member) if member.role != role => {
                return Err(errors::other_role(url, member.role));
            }
            Some(member) => member.is_draining = false,
            None => {
                let seat = self.prepare_newcomer(&url)?;
                manifest.members.push(Member::new(&url, seat.answer()?, role));
                self.census.seats.push(seat);
            }
        }
        self.publish(manifest)
    }

    /// Marks the servers, so that a [`rebalance`](Self::rebalance) empties them and lets them go.
    pub fn drain(&mut self, urls: &[ServerUrl]) -> Result<()> {
        let mut manifest = self.census.manifest.clone();
        for address in urls.iter().map(ServerUrl::to_string) {
            let is_named = |(member, seat): (&Member, &Seat)| {
                member.address == address || seat.url.to_string() == address
            };
            let place = self.census.members().position(is_named);
            let is_given = |seat: &Seat| seat.survey.is_ok() && seat.url.to_string() == address;
            if place.is_none() && self.census.outsiders.iter().any(is_given) {
                continue;
            }
            let place = place.ok_or_else(|| errors::not_a_member(&address))?;
            manifest.members[place].is_draining = true;
            let role = manifest.members[place].role;
            if manifest.members.iter().all(|member| member.role != role || member.is_draining) {
                return Err(errors::last_server(address, role));
            }
        }
        self.publish(manifest)
    }

    /// It is given the present manifest first, so that no member is ever without a label.
    fn prepare_newcomer(&self, url: &ServerUrl) -> Result<Seat> {
        let mut seat = Seat::ask(&self.contacts, url)?;
        let manifest = &self.census.manifest;
        match seat.label()? {
            Some(label) if label.manifest.cluster != manifest.cluster => {
                return Err(errors::other_cluster(url, "the other servers"));
            }
            Some(label) if manifest.member(&label.address).is_some() => {
                return Err(errors::same_server(url, label.address));
            }
            _ if !seat.answer()?.partitions.is_empty() => return Err(errors::not_empty(url)),
            _ => seat.server.check_settings()?,
        }
        seat.server.prepare(&[], &[self.urls(), vec![url.clone()]].concat())?;
        seat.relabel(manifest, &url.to_string()).map(|()| seat)
    }

    fn urls(&self) -> Vec<ServerUrl> {
        self.census.seats.iter().map(|seat| seat.url.clone()).collect()
    }

    /// The seats must be those of the new manifest's members. Servers that are down are passed over.
    fn publish(&mut self, mut manifest: Manifest) -> Result<()> {
        manifest.revision += 1;
        let members = manifest.members.iter().zip(&mut self.census.seats);
        for (member, seat) in members.filter(|(_, seat)| seat.survey.is_ok()) {
            seat.relabel(&manifest, &member.address)?;
        }
        self.census.manifest = manifest;
        Ok(())
    }
}

impl Seat {
    fn relabel(&mut self, manifest: &Manifest, address: &str) -> Result<()> {
        let survey = self.survey.as_mut().map_err(|error| error.clone())?;
        let label = manifest.label_for(address)?;
        if survey.label.as_ref() != Some(&label)
            && !self.server.replace_label(survey.label.as_deref(), &label)?
        {
            return Err(errors::changed_meanwhile());
        }
        survey.label = Some(label);
        Ok(())
    }
}
