//! Waiting for the transactions that write a table, on every node.

use std::time::Duration;

use sinter_catalog::TableId;
use sinter_store::errors::{LOCK_WAIT_TIMEOUT, lock_wait_timeout};
use sinter_store::format::json;
use sinter_store::{Peers, Posted};
use sinter_types::{Interrupt, Result};

use super::board::{Board, DRAIN_SUMMONS};
use super::drain::{Drain, Request};
use super::{Node, WAIT_INTERVAL};

/// New writers are first held back for this long, while the present ones finish and the nodes say so.
const FIRST_PATIENCE: Duration = Duration::from_millis(250);
const MAX_PATIENCE: Duration = Duration::from_secs(2);
/// After a try that failed, writers have the tables to themselves for this many times as long.
const REST_FACTOR: u32 = 4;

impl Node {
    /// A writer that gave up on a commit may have a batch on its way, so a fence follows the wait.
    pub fn wait_for_writers(
        &self,
        tables: &[TableId],
        timeout: Duration,
        interrupt: &Interrupt,
    ) -> Result<()> {
        drop(self.drain(
            Request { tables: tables.into(), holds_back: false },
            timeout,
            interrupt,
        )?);
        if self.are_private(tables) {
            return Ok(());
        }
        self.fence_anew()
    }

    /// Stops the attempts that have begun, or has them look at the catalog again.
    pub(crate) fn fence_anew(&self) -> Result<()> {
        self.fence(self.change_catalog(self.catalog().edit(), Vec::new())?.version())
    }

    pub fn between_writers(
        &self,
        tables: &[TableId],
        timeout: Duration,
        interrupt: &Interrupt,
        action: &dyn Fn() -> Result<()>,
    ) -> Result<()> {
        let (time, mut patience) = (&self.link.time, FIRST_PATIENCE);
        let started = time.elapsed();
        loop {
            // A long transaction is waited for here, where the wait holds nobody up.
            let left = timeout.checked_sub(time.since(started));
            self.wait_for_writers(tables, left.ok_or_else(lock_wait_timeout)?, interrupt)?;
            match self.drain(
                Request { tables: tables.into(), holds_back: true },
                patience,
                interrupt,
            ) {
                Ok(_held) => return action(),
                Err(error) if error.code() == LOCK_WAIT_TIMEOUT => {}
                Err(error) => return Err(error),
            }
            time.sleep(patience * REST_FACTOR);
            patience = MAX_PATIENCE.min(patience * 2);
        }
    }

    /// Begins and ends what other nodes have asked for, and answers them.
    pub(super) fn serve_drains(&self) {
        let Board { drains_asked, drains, answers, .. } = &mut *self.board.lock();
        drains.retain(|id, _| drains_asked.iter().any(|notice| notice.id == *id));
        for notice in drains_asked.iter() {
            let Ok(request) = json::read("summons", &notice.text) else { continue };
            let drain =
                drains.entry(notice.id).or_insert_with(|| Drain::begin(&request, &self.locks));
            if drain.is_done(&self.locks) {
                answers.entry(notice.id).or_default();
            }
        }
    }

    /// The request stands until the result is dropped.
    fn drain(
        &self,
        request: Request,
        timeout: Duration,
        interrupt: &Interrupt,
    ) -> Result<(Drain, Option<Posted<'_>>)> {
        let summon = || Ok(Posted(self, self.post(DRAIN_SUMMONS, json::write(&request)?)?));
        let summons: Option<Result<_>> = (!self.are_private(&request.tables)).then(summon);
        let (summons, own) = (summons.transpose()?, Drain::begin(&request, &self.locks));
        let (time, mut unanswered) = (&self.link.time, summons.as_ref().map(|it| it.1));
        let started = time.elapsed();
        loop {
            if let Some(id) = unanswered
                && self.answers(id)?.is_some()
            {
                unanswered = None;
            }
            if unanswered.is_none() && own.is_done(&self.locks) {
                return Ok((own, summons));
            }
            interrupt.check()?;
            if time.since(started) >= timeout.max(FIRST_PATIENCE) {
                return Err(lock_wait_timeout());
            }
            time.sleep(WAIT_INTERVAL);
        }
    }

    fn are_private(&self, tables: &[TableId]) -> bool {
        let catalog = self.catalog();
        tables.iter().all(|&id| catalog.table_by_id(id).is_some_and(|table| table.is_private()))
    }
}
