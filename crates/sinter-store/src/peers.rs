//! The part of the contract through which the nodes that share a store act as one server.
//!
//! A node posts *notices*, which all can read in one order, and which go when it does. A *summons*
//! is a notice that every other node must answer. A node that falls silent is expelled, and can
//! commit nothing from then on, so nobody waits for it for long.

use std::mem::ManuallyDrop;
use std::ops::RangeInclusive;
use std::thread::Thread;

use serde::{Deserialize, Serialize};
use sinter_types::Result;

pub trait Peers: Send + Sync {
    /// Fails once this node has been expelled, until it rejoins.
    fn require_membership(&self) -> Result<()>;

    /// Every statement that the node began before it was expelled must have ended.
    fn rejoin(&self) -> Result<()>;

    /// Who does the chores that need doing once. For a moment it may be two nodes, or none.
    fn is_leader(&self) -> bool;

    /// No other node has these. A node that is gone may have had them.
    fn session_ids(&self) -> RangeInclusive<u32>;

    fn session_ids_of_others(&self) -> Result<Vec<RangeInclusive<u32>>>;

    /// `topic` starts with a letter.
    fn post(&self, topic: &str, text: String) -> Result<NoticeId>;

    /// Those of all nodes whose topics start so, oldest first. The catalog then has all that was
    /// published before any other was withdrawn.
    fn notices(&self, topic: &str) -> Result<Vec<Notice>>;

    fn summon(&self, text: String) -> Result<NoticeId>;

    /// One for each other node. `None` while some have yet to answer.
    fn answers(&self, summons: NoticeId) -> Result<Option<Vec<String>>>;

    /// Takes back a notice or a summons: now, or as soon as the store can be reached.
    fn withdraw(&self, notice: NoticeId);

    /// Those of other nodes that stood when this one last looked, oldest first.
    fn summonses(&self) -> Vec<Notice>;

    fn answer(&self, summons: NoticeId, text: String);

    /// Has `thread` unparked when the summonses or the membership change.
    fn wake_at_news(&self, thread: Thread);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct NoticeId {
    pub node: u32,
    pub number: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notice {
    pub id: NoticeId,
    pub text: String,
}

/// Withdraws its notice when it is dropped.
pub struct Posted<'a>(pub &'a dyn Peers, pub NoticeId);

impl Posted<'_> {
    /// The notice then stands until the caller withdraws it.
    pub fn keep(self) -> NoticeId {
        ManuallyDrop::new(self).1
    }
}

impl Drop for Posted<'_> {
    fn drop(&mut self) {
        self.0.withdraw(self.1);
    }
}

/// The node of a store that no other can open. It keeps no notice, because nobody else could read it.
pub struct Alone;

impl Peers for Alone {
    fn require_membership(&self) -> Result<()> {
        Ok(())
    }

    fn rejoin(&self) -> Result<()> {
        Ok(())
    }

    fn is_leader(&self) -> bool {
        true
    }

    fn session_ids(&self) -> RangeInclusive<u32> {
        1..=u32::MAX
    }

    fn session_ids_of_others(&self) -> Result<Vec<RangeInclusive<u32>>> {
        Ok(Vec::new())
    }

    fn post(&self, _: &str, _: String) -> Result<NoticeId> {
        Ok(NoticeId::default())
    }

    fn notices(&self, _: &str) -> Result<Vec<Notice>> {
        Ok(Vec::new())
    }

    fn summon(&self, _: String) -> Result<NoticeId> {
        Ok(NoticeId::default())
    }

    fn answers(&self, _: NoticeId) -> Result<Option<Vec<String>>> {
        Ok(Some(Vec::new()))
    }

    fn withdraw(&self, _: NoticeId) {}

    fn summonses(&self) -> Vec<Notice> {
        Vec::new()
    }

    fn answer(&self, _: NoticeId, _: String) {}

    fn wake_at_news(&self, _: Thread) {}
}
