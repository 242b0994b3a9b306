//! Puts a promoted replica in its primary's place. It may lack the last writes, so nodes refuse its
//! partitions from then until the repair has ended.

use std::sync::Arc;

use sinter_types::Result;

use super::Cluster;
use crate::backend::{Marks, ServerUrl, Survey};
use crate::servers::{Census, Contacts, Member, Move, Seat, errors};
use crate::torn::Loss;
use crate::{Link, SystemTime, Time};

impl Cluster {
    /// The servers that are expected may be all that is left of the cluster.
    pub fn open_after_failure(contacts: &Contacts) -> Result<Self> {
        let mut contacts = contacts.clone();
        contacts.urls.extend(contacts.newcomers.clone());
        Ok(Self { census: Census::take(&contacts)?, contacts })
    }

    /// Points the cluster at the server, and starts a new epoch there. Its label tells whose replica
    /// it was. Returns the address that this had.
    pub fn promote(&mut self, url: &ServerUrl) -> Result<String> {
        let heir = Seat::ask(&self.contacts, &self.contacts.url_of(&url.to_string())?)?;
        heir.server.check_settings()?;
        self.seat_heir(heir)
    }

    /// A way to all partitions, also those that nodes refuse, with the marks that those may have
    /// lost made good. Every server must be up.
    pub fn link_for_repair(&self) -> Result<(Link, Loss)> {
        self.finish_handing_over()?;
        let census = Census::take_sound(&self.contacts)?;
        let promoted = || census.members().filter(|(member, _)| member.intact_until.is_some());
        let loss = Loss {
            partitions: promoted().flat_map(|(_, seat)| seat.partitions()).copied().collect(),
            intact_until: promoted().filter_map(|it| it.0.intact_until).min().unwrap_or_default(),
        };
        let link = self.contacts.link(census, true)?;
        let partitions = link.layout.partitions();
        link.status(&partitions)?;
        let marks = Marks { clock: link.tick(), fence: link.marks().fence, ..Marks::default() };
        link.raise(partitions.into_iter(), marks).map(|()| (link, loss))
    }

    /// Lets the nodes use the promoted servers.
    pub fn end_repair(&mut self) -> Result<()> {
        let mut manifest = self.census.manifest.clone();
        manifest.members.iter_mut().for_each(|member| member.intact_until = None);
        self.publish(manifest)
    }

    /// A failure may have cut a move short while nobody served its partition. The repair needs that
    /// partition, and a rebalance waits for the repair.
    fn finish_handing_over(&self) -> Result<()> {
        let Some(Move { partition, from, to }) = &self.census.manifest.moving else {
            return Ok(());
        };
        if self.census.seats.iter().any(|seat| seat.partitions().contains(partition)) {
            return Ok(());
        }
        let (source, target) = (self.seat_of(from)?, self.seat_of(to)?);
        source.server.hand_over(*partition, &target.url, &self.urls(), &mut |_| ())?;
        // The target's lost primary may have served the partition already.
        match self.census.manifest.member(to).and_then(|member| member.intact_until) {
            Some(_) => target.server.start_epoch(),
            None => Ok(()),
        }
    }

    fn seat_heir(&mut self, heir: Seat) -> Result<String> {
        let mut manifest = self.census.manifest.clone();
        let label = heir.label()?.ok_or_else(|| errors::no_cluster(&heir.url))?;
        let address = heir.url.to_string();
        let is_replaced = |member: &Member| [&label.address, &address].contains(&&member.address);
        let place = manifest.members.iter().position(is_replaced);
        let place = place.ok_or_else(|| errors::not_a_member(&label.address))?;
        let (survey, old) = (heir.answer()?, &self.census.seats[place]);
        let is_another = old.answer().is_ok_and(|it| it.instance != survey.instance);
        if is_another && !old.partitions().is_empty() && old.server.check_settings().is_ok() {
            return Err(errors::primary_is_alive(&old.url));
        }
        let Survey { instance, partitions, .. } = survey.clone();
        let server = Arc::clone(&heir.server);
        self.census.seats[place] = heir;
        self.census
            .verify_holdings()
            .map_err(|it| errors::missed_a_move(&address, it.message()))?;
        server.start_epoch()?;
        let statuses = server.status(&partitions)?;
        // A horizon passes a commit only when all its intents are settled.
        let lowest = statuses.iter().map(|status| status.marks.horizon).min();
        let lowest = lowest.unwrap_or_else(|| SystemTime::default().wall());

        let member = &mut manifest.members[place];
        let former = std::mem::replace(&mut member.address, address.clone());
        member.instance = instance;
        member.intact_until.get_or_insert(lowest);
        for end in manifest.moving.iter_mut().flat_map(|it| [&mut it.from, &mut it.to]) {
            if *end == former {
                end.clone_from(&address);
            }
        }
        self.publish(manifest).map(|()| former)
    }
}
