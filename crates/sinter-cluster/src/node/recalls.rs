//! Asking the other nodes to give up their leases of an id counter.

use sinter_store::format::json;
use sinter_store::{CounterId, NoticeId, Peers, Posted};
use sinter_types::Result;

use super::board::RECALL_SUMMONS;
use super::{Node, WAIT_INTERVAL};

impl Node {
    /// Returns once no other node has a lease. None takes one until the result is dropped.
    pub(crate) fn recall(&self, counter: CounterId) -> Result<Option<Posted<'_>>> {
        if self.catalog().keepers(counter.0).all(|table| table.is_private()) {
            return Ok(None);
        }
        let summons = Posted(self, self.post(RECALL_SUMMONS, json::write(&counter)?)?);
        while self.answers(summons.1)?.is_none() {
            self.link.time.sleep(WAIT_INTERVAL);
        }
        Ok(Some(summons))
    }

    /// Those of other nodes that stood when this one last looked.
    pub(crate) fn recalls(&self) -> Vec<(NoticeId, CounterId)> {
        let board = self.board.lock();
        let asked = board.recalls_asked.iter();
        asked.filter_map(|it| Some((it.id, json::read("summons", &it.text).ok()?))).collect()
    }

    pub(crate) fn answer_recall(&self, summons: NoticeId) {
        let mut board = self.board.lock();
        if board.recalls_asked.iter().any(|notice| notice.id == summons) {
            board.answers.entry(summons).or_default();
        }
    }
}
