//! Notices and summonses. They are in the order of the batches that posted them.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::thread::Thread;

use sinter_store::{Notice, NoticeId, Peers};
use sinter_types::Result;

use super::Node;
use super::drain::Drain;
use super::records::{self, BELL, Lease, NOTICE};
use crate::backend::{Batch, Key, Version, Write};
use crate::format::{NodeId, keys};

/// What the topics of summonses start with.
const SUMMONS: &str = "!";
const ENGINE_SUMMONS: &str = "!engine";
pub const DRAIN_SUMMONS: &str = "!drain";
pub const RECALL_SUMMONS: &str = "!recall";

#[derive(Default)]
pub struct Board {
    last_number: u64,
    /// This node's own.
    posted: BTreeMap<NoticeId, Key>,
    /// Those of its own that may still stand, and should not.
    litter: Vec<Key>,
    /// As it was before the summonses were read.
    bell: Option<Version>,
    for_engine: Vec<Notice>,
    listener: Option<Thread>,
    pub drains_asked: Vec<Notice>,
    pub drains: BTreeMap<NoticeId, Drain>,
    pub recalls_asked: Vec<Notice>,
    pub answers: BTreeMap<NoticeId, String>,
}

impl Node {
    /// Also brings the catalog up to date, last, so that what was published under a summons is in
    /// force here before the summons ends.
    pub(super) fn read_summonses(&self) -> Result<()> {
        let bell = self.read_head()?;
        if bell == self.board.lock().bell {
            return Ok(());
        }
        let (mut all, own) = (self.read_notices(SUMMONS)?, self.id());
        all.retain(|(_, notice)| notice.id.node != own.0);
        self.refresh_catalog()?;
        let on = |topic| {
            let prefix = topic_prefix(topic);
            all.iter().filter(|(key, _)| key.starts_with(&prefix)).map(|it| it.1.clone()).collect()
        };
        let mut board = self.board.lock();
        board.bell = bell;
        (board.for_engine, board.drains_asked) = (on(ENGINE_SUMMONS), on(DRAIN_SUMMONS));
        board.recalls_asked = on(RECALL_SUMMONS);
        board.answers.retain(|id, _| all.iter().any(|(_, notice)| notice.id == *id));
        board.listener.iter().for_each(Thread::unpark);
        Ok(())
    }

    /// Forgets all that belonged to a lease.
    pub(super) fn clear_board(&self) {
        let mut board = self.board.lock();
        *board = Board { listener: board.listener.take(), ..Board::default() };
        board.listener.iter().for_each(Thread::unpark);
    }

    pub(super) fn own_answers(&self) -> Vec<(NoticeId, String)> {
        self.board.lock().answers.clone().into_iter().collect()
    }

    /// As much as fits in a batch, with the lease and the bell.
    pub(super) fn litter(&self) -> Vec<Key> {
        self.board.lock().litter.iter().take(Batch::MAX_KEYS - 2).cloned().collect()
    }

    pub(super) fn forget_litter(&self, deleted: &[Key]) {
        self.board.lock().litter.retain(|key| !deleted.contains(key));
    }

    pub(super) fn notices_of(&self, node: NodeId) -> Result<Vec<Key>> {
        let all = self.read_notices("")?.into_iter();
        Ok(all.filter(|(_, notice)| notice.id.node == node.0).map(|(key, _)| key).collect())
    }

    fn read_notices(&self, topic: &str) -> Result<Vec<(Key, Notice)>> {
        let mut items = self.link.read_records(keys::starting_with(&topic_prefix(topic)))?;
        items.sort_by_key(|item| item.stored.version);
        items
            .into_iter()
            .map(|it| Ok((it.address.key, records::decode(&it.stored.value)?)))
            .collect()
    }
}

impl Peers for Node {
    fn require_membership(&self) -> Result<()> {
        self.require_present_lease()
    }

    fn rejoin(&self) -> Result<()> {
        self.join()
    }

    fn is_leader(&self) -> bool {
        Node::is_leader(self)
    }

    fn session_ids(&self) -> RangeInclusive<u32> {
        self.own_session_ids()
    }

    fn session_ids_of_others(&self) -> Result<Vec<RangeInclusive<u32>>> {
        Ok(self.others()?.iter().map(Lease::session_ids).collect())
    }

    fn post(&self, topic: &str, text: String) -> Result<NoticeId> {
        let node = self.id().0;
        let id = {
            let mut board = self.board.lock();
            board.last_number += 1;
            NoticeId { node, number: board.last_number }
        };
        let key =
            [&topic_prefix(topic)[..], &node.to_be_bytes(), &id.number.to_be_bytes()].concat();
        let posting = records::put(key.clone(), &Notice { id, text })?;
        let writes: Vec<_> = [posting].into_iter().chain(ring_for(&key)).collect();
        let outcome = self.write_as_member(|| Ok(writes.clone()));
        let mut board = self.board.lock();
        match outcome {
            Ok(_) => drop(board.posted.insert(id, key)),
            Err(_) => board.litter.push(key),
        }
        outcome.map(|_| id)
    }

    fn notices(&self, topic: &str) -> Result<Vec<Notice>> {
        let notices = self.read_notices(topic)?;
        self.refresh_catalog()?;
        Ok(notices.into_iter().map(|(_, notice)| notice).collect())
    }

    fn summon(&self, text: String) -> Result<NoticeId> {
        self.post(ENGINE_SUMMONS, text)
    }

    fn answers(&self, summons: NoticeId) -> Result<Option<Vec<String>>> {
        self.require_lease(NodeId(summons.node))?;
        self.beat_if_due()?;
        let others = self.others()?;
        self.remove_expelled(&others)?;
        let answer = |lease: Lease| lease.answers.into_iter().find(|(id, _)| *id == summons);
        let live = others.into_iter().filter(|lease| !lease.is_expelled);
        Ok(live.map(|lease| answer(lease).map(|(_, text)| text)).collect())
    }

    fn withdraw(&self, notice: NoticeId) {
        let Some(key) = self.board.lock().posted.remove(&notice) else { return };
        if self.write(Vec::new(), deletions(std::slice::from_ref(&key)).collect()).is_err() {
            self.board.lock().litter.push(key);
        }
    }

    fn summonses(&self) -> Vec<Notice> {
        self.board.lock().for_engine.clone()
    }

    fn answer(&self, summons: NoticeId, text: String) {
        let mut board = self.board.lock();
        if board.for_engine.iter().any(|notice| notice.id == summons) {
            board.answers.insert(summons, text);
        }
    }

    fn wake_at_news(&self, thread: Thread) {
        self.board.lock().listener = Some(thread);
    }
}

/// The writes that take notices away. There is at most one more of them.
pub fn deletions(notices: &[Key]) -> impl Iterator<Item = Write> {
    notices.iter().cloned().map(Write::Delete).chain(notices.iter().find_map(|key| ring_for(key)))
}

fn ring_for(notice: &[u8]) -> Option<Write> {
    notice.starts_with(&topic_prefix(SUMMONS)).then(|| Write::Put(BELL.into(), Vec::new()))
}

fn topic_prefix(topic: &str) -> Key {
    [NOTICE, topic.as_bytes()].concat()
}
