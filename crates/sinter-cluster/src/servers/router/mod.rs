//! The [`Backend`] over all of a cluster's servers.
//!
//! A round is split by server, and the parts run side by side. One that needs a single server runs
//! on the caller's thread and copies nothing. A read fails whole if any part does. What meets a
//! partition on the move waits and is sent again, which is safe because it did not happen.

mod lookout;
mod peer;
mod replica;
mod routes;
mod workers;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use sinter_types::Result;
use sinter_types::errors::internal;

use self::lookout::Lookout;
use self::peer::Peer;
use self::routes::Routes;
use self::workers::Workers;
use super::errors::may_be_a_move;
use super::{Census, Contacts};
use crate::backend::{
    Address, Backend, Batch, Key, Marks, Page, Partition, Scan, Status, Stored, Verdict,
};
use crate::{Link, SystemTime};

const MAX_WAIT_FOR_MOVE: Duration = Duration::from_secs(10);
const PAUSES: Range<Duration> = Duration::from_millis(2)..Duration::from_millis(100);

pub struct Router {
    lookout: Arc<Lookout>,
    workers: Workers,
}

/// One server's items of a round, and their positions in it.
type Share<T> = (Vec<usize>, Vec<T>);

/// A [`Scan`] that can go to another thread.
struct ScanPart {
    partitions: Vec<Partition>,
    whole: Scan<'static>,
}

impl Contacts {
    /// Checks the cluster and its servers' settings. Servers that are down are used once they are up.
    pub fn open_link(&self) -> Result<Link> {
        let census = Census::take_sound(self)?;
        for seat in &census.outsiders {
            tracing::warn!("ignoring {}: the cluster has no server at that address", seat.url);
        }
        self.link(census, false)
    }

    pub(super) fn link(&self, census: Census, is_repairing: bool) -> Result<Link> {
        let layout = census.manifest.layout;
        let lookout = Lookout::start(self, census, is_repairing)?;
        let router = Router { lookout, workers: Workers::default() };
        Ok(Link::new(Arc::new(router), Arc::new(SystemTime::default()), layout))
    }
}

impl Router {
    /// Gives fresh routes to `attempt` for as long as it says that it has met a move.
    fn chase(&self, mut attempt: impl FnMut(&Routes) -> bool) {
        let mut waited = Duration::ZERO;
        while attempt(&self.lookout.routes()) && waited < MAX_WAIT_FOR_MOVE {
            self.lookout.routes().peers.iter().for_each(|peer| peer.want_survey());
            let pause = waited.clamp(PAUSES.start, PAUSES.end);
            thread::sleep(pause);
            waited += pause;
        }
    }

    fn following_moves<T>(&self, attempt: impl Fn(&Routes) -> Result<T>) -> Result<T> {
        let mut outcome = None;
        self.chase(|routes| outcome.insert(attempt(routes)).as_ref().is_err_and(may_be_a_move));
        outcome.unwrap_or_else(|| Err(internal("no attempt was made")))
    }

    /// Sends each item to its partition's server, and returns the answers with the items' positions.
    fn scatter<T: Send + 'static, A: Send + 'static>(
        &self,
        routes: &Routes,
        shares: BTreeMap<usize, Share<T>>,
        ask: impl Fn(&Peer, &[T]) -> Result<(Vec<A>, Marks)> + Clone + Send + 'static,
    ) -> Result<(Vec<(usize, A)>, Marks)> {
        shares.keys().try_for_each(|&place| routes.peers[place].admit())?;
        let job = |(place, (positions, items)): (usize, Share<T>)| {
            let (peer, ask) = (Arc::clone(&routes.peers[place]), ask.clone());
            move || (positions, ask(&peer, &items))
        };
        let (mut all, mut highest) = (Vec::new(), Marks::default());
        for reply in self.workers.side_by_side(shares.into_iter().map(job)) {
            let (positions, reply) = reply?;
            let (answers, marks) = reply?;
            all.extend(positions.into_iter().zip(answers));
            highest.raise(marks);
        }
        Ok((all, highest))
    }

    /// One answer for each item, in their order.
    fn ask_each<T: Clone + Send + 'static, A: Send + 'static>(
        &self,
        items: &[T],
        partition_of: fn(&T) -> Partition,
        ask: impl Fn(&Peer, &[T]) -> Result<(Vec<A>, Marks)> + Clone + Send + 'static,
    ) -> Result<(Vec<A>, Marks)> {
        self.following_moves(|routes| {
            if let Some(peer) = routes.sole_holder(items.iter().map(partition_of)) {
                return ask(peer, items);
            }
            let mut shares = BTreeMap::new();
            for (position, item) in items.iter().enumerate() {
                add_to_share(
                    &mut shares,
                    routes.holder(partition_of(item))?,
                    position,
                    item.clone(),
                );
            }
            let (mut answers, marks) = self.scatter(routes, shares, ask.clone())?;
            answers.sort_by_key(|&(position, _)| position);
            Ok((answers.into_iter().map(|(_, answer)| answer).collect(), marks))
        })
    }

    fn scan_by(
        &self,
        scans: &[Scan<'_>],
        ask: impl Fn(&Peer, &[Scan<'_>]) -> Result<(Vec<Page>, Marks)> + Copy + Send + 'static,
    ) -> Result<(Vec<Page>, Marks)> {
        self.following_moves(|routes| {
            let partitions = scans.iter().flat_map(|scan| scan.partitions).copied();
            if let Some(peer) = routes.sole_holder(partitions) {
                return ask(peer, scans);
            }
            let ask_parts = move |peer: &Peer, parts: &[ScanPart]| {
                ask(peer, &parts.iter().map(ScanPart::as_scan).collect::<Vec<_>>())
            };
            let (answers, marks) = self.scatter(routes, split_scans(routes, scans)?, ask_parts)?;
            let mut pages = vec![Vec::new(); scans.len()];
            answers.into_iter().for_each(|(position, page)| pages[position].push(page));
            let merge = |(pages, scan): (_, &Scan<'_>)| Page::merge(pages, scan.reverse);
            Ok((pages.into_iter().zip(scans).map(merge).collect(), marks))
        })
    }

    /// Sends the batches that have no final verdict yet.
    fn write_rest(&self, routes: &Routes, batches: &[Batch], verdicts: &mut Vec<Verdict>) -> Marks {
        let is_first = verdicts.is_empty();
        if is_first && let Some(peer) = routes.sole_holder(batches.iter().map(|it| it.partition)) {
            let marks;
            (*verdicts, marks) = write_to(peer, batches);
            return marks;
        }
        verdicts.resize(batches.len(), Verdict::Unknown(internal("a server gave no verdict")));
        let mut shares = BTreeMap::new();
        for (position, (batch, verdict)) in batches.iter().zip(verdicts.iter_mut()).enumerate() {
            if is_first || met_a_move(verdict) {
                *verdict = routes.holder(batch.partition).map_or_else(Verdict::Failed, |place| {
                    add_to_share(&mut shares, place, position, batch.clone());
                    Verdict::Unknown(internal("a server gave no verdict"))
                });
            }
        }
        let job = |(place, (positions, batches)): (usize, Share<Batch>)| {
            let peer = Arc::clone(&routes.peers[place]);
            move || (positions, write_to(&peer, &batches))
        };
        let mut highest = Marks::default();
        let replies = self.workers.side_by_side(shares.into_iter().map(job));
        for (positions, (given, marks)) in replies.into_iter().flatten() {
            positions.into_iter().zip(given).for_each(|(position, it)| verdicts[position] = it);
            highest.raise(marks);
        }
        highest
    }
}

impl Backend for Router {
    fn get(&self, addresses: &[Address]) -> Result<(Vec<Option<Stored>>, Marks)> {
        self.ask_each(addresses, |it| it.partition, |peer, share| peer.ask(|it| it.get(share)))
    }

    fn scan(&self, scans: &[Scan<'_>]) -> Result<(Vec<Page>, Marks)> {
        self.scan_by(scans, |peer, share| peer.ask(|server| server.scan(share)))
    }

    fn scan_replica(&self, scans: &[Scan<'_>], fence: u64) -> Result<(Vec<Page>, Marks)> {
        self.scan_by(scans, move |peer, share| {
            let copied = peer.replica.as_ref().and_then(|replica| replica.scan(share, fence));
            copied.map_or_else(|| peer.ask(|server| server.scan(share)), Ok)
        })
    }

    fn write(&self, batches: &[Batch]) -> (Vec<Verdict>, Marks) {
        let (mut verdicts, mut marks) = (Vec::new(), Marks::default());
        self.chase(|routes| {
            marks.raise(self.write_rest(routes, batches, &mut verdicts));
            verdicts.iter().any(met_a_move)
        });
        (verdicts, marks)
    }

    fn status(&self, partitions: &[Partition]) -> Result<Vec<Status>> {
        let ask = |peer: &Peer, share: &[Partition]| {
            Ok((peer.ask(|server| server.status(share))?, Marks::default()))
        };
        Ok(self.ask_each(partitions, |&partition| partition, ask)?.0)
    }

    fn delete_range(&self, partitions: &[Partition], keys: &Range<Key>) -> Result<()> {
        let keys = keys.clone();
        let ask = move |peer: &Peer, share: &[Partition]| {
            peer.ask(|server| server.delete_range(share, &keys))?;
            Ok((vec![(); share.len()], Marks::default()))
        };
        self.ask_each(partitions, |&partition| partition, ask).map(drop)
    }
}

impl ScanPart {
    fn as_scan(&self) -> Scan<'_> {
        Scan { partitions: &self.partitions, ..self.whole.clone() }
    }
}

fn split_scans(routes: &Routes, scans: &[Scan<'_>]) -> Result<BTreeMap<usize, Share<ScanPart>>> {
    let mut shares = BTreeMap::new();
    for (position, scan) in scans.iter().enumerate() {
        let mut held = BTreeMap::<usize, Vec<Partition>>::new();
        for &partition in scan.partitions {
            held.entry(routes.holder(partition)?).or_default().push(partition);
        }
        for (place, partitions) in held {
            let Scan { reverse, limit, .. } = *scan;
            let whole = Scan { partitions: &[], keys: scan.keys.clone(), reverse, limit };
            add_to_share(&mut shares, place, position, ScanPart { partitions, whole });
        }
    }
    Ok(shares)
}

fn add_to_share<T>(shares: &mut BTreeMap<usize, Share<T>>, place: usize, position: usize, item: T) {
    let (positions, items) = shares.entry(place).or_default();
    positions.push(position);
    items.push(item);
}

fn write_to(peer: &Peer, batches: &[Batch]) -> (Vec<Verdict>, Marks) {
    if let Err(error) = peer.admit() {
        return (vec![Verdict::Failed(error); batches.len()], Marks::default());
    }
    let (verdicts, marks) = peer.server.write(batches);
    for verdict in &verdicts {
        if let Verdict::Failed(error) | Verdict::Unknown(error) = verdict {
            peer.note_failure(error);
        }
    }
    (verdicts, marks)
}

fn met_a_move(verdict: &Verdict) -> bool {
    matches!(verdict, Verdict::Failed(error) if may_be_a_move(error))
}
