//! Finds all of a cluster's servers from a few of them, and what each holds.

use std::sync::Arc;
use std::thread;

use sinter_types::Result;
use sinter_types::errors::internal;

use super::manifest::Label;
use super::{Contacts, Manifest, Member, errors};
use crate::backend::{Partition, Server, ServerUrl, Survey};
use crate::errors::SERVER_UNAVAILABLE;

/// Servers answer at different moments, so a move can look like a fault. A real one is seen again.
const LOOKS: usize = 3;

pub struct Census {
    pub manifest: Manifest,
    /// One for each member, in the manifest's order.
    pub seats: Vec<Seat>,
    /// Servers that were given and are not members, such as those that have left.
    pub(super) outsiders: Vec<Seat>,
}

/// A server, and its answer.
pub struct Seat {
    pub url: ServerUrl,
    pub(super) server: Arc<dyn Server>,
    pub survey: Result<Survey>,
}

impl Seat {
    /// Asks the servers side by side, so that those that are down cost one wait together.
    pub(super) fn ask_all(contacts: &Contacts, urls: &[ServerUrl]) -> Result<Vec<Self>> {
        thread::scope(|scope| {
            let start =
                |url| thread::Builder::new().spawn_scoped(scope, move || Self::ask(contacts, url));
            let threads: Vec<_> = urls.iter().map(start).collect();
            let join = |thread: std::io::Result<thread::ScopedJoinHandle<'_, _>>| {
                thread.map_err(internal)?.join().map_err(|_| internal("a survey panicked"))?
            };
            threads.into_iter().map(join).collect()
        })
    }

    pub(super) fn ask(contacts: &Contacts, url: &ServerUrl) -> Result<Self> {
        let server = contacts.connect(url)?;
        Ok(Self { url: url.clone(), survey: server.survey(), server })
    }

    pub(super) fn answer(&self) -> Result<&Survey> {
        self.survey.as_ref().map_err(Clone::clone)
    }

    /// `None` also if it did not answer.
    pub(super) fn label(&self) -> Result<Option<Label>> {
        self.survey.as_ref().map_or(Ok(None), |survey| Label::read(&self.url, survey))
    }

    pub fn partitions(&self) -> &[Partition] {
        self.survey.as_ref().map_or(&[], |survey| &survey.partitions)
    }

    /// A node may know a server by another host name than the manifest does.
    fn is_of(&self, member: &Member, manifest: &Manifest) -> bool {
        let is_recognised = |survey| manifest.recognise(member, &self.url, survey).is_ok();
        match manifest.member(&self.url.to_string()) {
            Some(named) => named.address == member.address,
            None => self.survey.as_ref().is_ok_and(is_recognised),
        }
    }
}

impl Census {
    /// At least one of the given servers must answer.
    pub fn take(contacts: &Contacts) -> Result<Self> {
        let mut seats = Seat::ask_all(contacts, &contacts.urls)?;
        let mut manifest = newest_of_given(&seats)?;
        loop {
            let is_unseen = |member: &&Member| !seats.iter().any(|it| it.is_of(member, &manifest));
            let unseen = manifest.members.iter().filter(is_unseen);
            let urls: Vec<_> =
                unseen.map(|it| contacts.url_of(&it.address)).collect::<Result<_>>()?;
            if urls.is_empty() {
                return Ok(Self::seated(manifest, seats));
            }
            for seat in Seat::ask_all(contacts, &urls)? {
                let found = seat.label()?.map(|label| label.manifest);
                let is_newer = |it: &Manifest| {
                    it.cluster == manifest.cluster && it.revision > manifest.revision
                };
                manifest = found.filter(is_newer).unwrap_or(manifest);
                seats.push(seat);
            }
        }
    }

    /// A census in which [`verify`](Self::verify) finds nothing wrong.
    pub fn take_sound(contacts: &Contacts) -> Result<Self> {
        let mut looks = 1..LOOKS;
        loop {
            let census = Self::take(contacts)?;
            match census.verify() {
                Err(error) if errors::may_be_a_move(&error) && looks.next().is_some() => {}
                outcome => return outcome.map(|()| census),
            }
        }
    }

    pub fn members(&self) -> impl Iterator<Item = (&Member, &Seat)> {
        self.manifest.members.iter().zip(&self.seats)
    }

    /// Why the member cannot be used, if it cannot.
    pub fn health(&self, member: &Member, seat: &Seat) -> Result<()> {
        self.manifest.recognise(member, &seat.url, seat.answer()?)?;
        seat.server.check_settings()
    }

    /// Finds what is wrong with the cluster, other than that servers are down.
    pub fn verify(&self) -> Result<()> {
        if !self.manifest.is_complete {
            return Err(errors::init_unfinished());
        }
        for seat in &self.outsiders {
            let member = seat.label()?.and_then(|label| self.manifest.member(&label.address));
            member.map_or(Ok(()), |it| self.manifest.recognise(it, &seat.url, seat.answer()?))?;
        }
        for (member, seat) in self.members() {
            match self.health(member, seat) {
                Err(error) if error.code() != SERVER_UNAVAILABLE => return Err(error),
                _ => {}
            }
        }
        self.verify_holdings()
    }

    pub fn verify_holdings(&self) -> Result<()> {
        let all_answered = self.seats.iter().all(|seat| seat.survey.is_ok());
        for partition in self.manifest.layout.partitions() {
            let is_moving = self.manifest.moving.iter().any(|it| it.partition == partition);
            let mut holders = self.seats.iter().filter(|it| it.partitions().contains(&partition));
            match (holders.next(), holders.next()) {
                (Some(first), Some(second)) => {
                    return Err(errors::held_twice(partition, &first.url, &second.url));
                }
                (None, _) if all_answered && !is_moving => return Err(errors::unserved(partition)),
                _ => {}
            }
        }
        Ok(())
    }

    fn seated(manifest: Manifest, mut outsiders: Vec<Seat>) -> Self {
        let take_seat = |member| {
            let position = outsiders.iter().position(|seat| seat.is_of(member, &manifest))?;
            Some(outsiders.remove(position))
        };
        let seats = manifest.members.iter().map_while(take_seat).collect();
        Self { manifest, seats, outsiders }
    }
}

/// Those that answer must all be of one cluster.
fn newest_of_given(seats: &[Seat]) -> Result<Manifest> {
    let mut labelled = Vec::new();
    for seat in seats {
        labelled.extend(seat.label()?.map(|label| (&seat.url, label.manifest)));
    }
    let is_blank = |seat: &&Seat| seat.survey.as_ref().is_ok_and(|it| it.label.is_none());
    let blank: Vec<_> = seats.iter().filter(is_blank).map(|seat| &seat.url).collect();
    let Some((url, newest)) = labelled.iter().max_by_key(|(_, manifest)| manifest.revision) else {
        let silence = seats.iter().find_map(|seat| seat.answer().err());
        let failure = blank.first().map(errors::no_cluster).or(silence);
        return Err(failure.unwrap_or_else(errors::no_servers));
    };
    if let Some((other, _)) = labelled.iter().find(|(_, it)| it.cluster != newest.cluster) {
        return Err(errors::other_cluster(other, url));
    }
    match blank.iter().find(|url| newest.member(&url.to_string()).is_none()) {
        Some(url) => Err(errors::no_cluster(url)),
        None => Ok(newest.clone()),
    }
}
