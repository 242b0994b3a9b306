//! Taking turns with the sessions of other nodes.
//!
//! A session posts what it wants, and goes on once no earlier notice of another node is in its way.
//! Between the sessions of one node, the caller's own lock decides.

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sinter_store::errors::lock_wait_timeout;
use sinter_store::format::json;
use sinter_store::{NoticeId, Peers, Posted};
use sinter_types::{Interrupt, Result, clock};

const POLL_INTERVAL: Duration = Duration::from_millis(20);

pub struct Queue<'a, 't> {
    pub peers: &'a dyn Peers,
    pub topic: &'t str,
}

impl<'a> Queue<'a, '_> {
    /// What is wanted or held, oldest first.
    pub fn wishes<T: DeserializeOwned>(&self) -> Result<Vec<(NoticeId, T)>> {
        let notices = self.peers.notices(self.topic)?.into_iter();
        notices.map(|notice| Ok((notice.id, json::read("notice", notice.text)?))).collect()
    }

    /// The turn lasts until the result is dropped. `must_yield` gets each earlier wish of another
    /// node, and may end the wait with an error.
    pub fn await_turn<T: Serialize + DeserializeOwned>(
        &self,
        wish: &T,
        timeout: Duration,
        interrupt: &Interrupt,
        must_yield: impl Fn(&T) -> Result<bool>,
    ) -> Result<Posted<'a>> {
        self.await_notices(wish, timeout, interrupt, |is_foreign, other| {
            Ok(is_foreign && must_yield(other)?)
        })
    }

    /// The same, but `must_yield` gets every earlier wish, and whether it is another node's.
    pub fn await_notices<T: Serialize + DeserializeOwned>(
        &self,
        wish: &T,
        timeout: Duration,
        interrupt: &Interrupt,
        must_yield: impl Fn(bool, &T) -> Result<bool>,
    ) -> Result<Posted<'a>> {
        let (started, own) = (clock::now(), self.peers.post(self.topic, json::write(wish)?)?);
        let turn = Posted(self.peers, own);
        loop {
            let earlier = self.wishes::<T>()?.into_iter().take_while(|(id, _)| *id != own);
            let mut verdicts = earlier.map(|(id, wish)| must_yield(id.node != own.node, &wish));
            if verdicts.find(|verdict| !matches!(verdict, Ok(false))).transpose()?.is_none() {
                return self.peers.require_membership().map(|()| turn);
            }
            interrupt.check()?;
            let left = timeout.checked_sub(clock::since(started)).ok_or_else(lock_wait_timeout)?;
            clock::sleep(left.min(POLL_INTERVAL));
        }
    }
}
