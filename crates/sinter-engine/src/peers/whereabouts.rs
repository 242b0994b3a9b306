//! Which node looks after a session that the catalog names.

use std::cell::OnceCell;
use std::ops::RangeInclusive;

use sinter_types::Result;

use crate::Engine;

/// Where sessions are. An id can be used again, so this is of a later moment than the catalog that
/// names them.
pub struct Whereabouts<'a> {
    pub engine: &'a Engine,
    others: OnceCell<Result<Vec<RangeInclusive<u32>>>>,
}

impl<'a> Whereabouts<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self { engine, others: OnceCell::new() }
    }

    /// Whether the session is for another node to look after.
    pub fn is_elsewhere(&self, session: u32) -> Result<bool> {
        let peers = self.engine.store.peers();
        if peers.session_ids().contains(&session) {
            return Ok(false);
        }
        let others = self.others.get_or_init(|| peers.session_ids_of_others());
        Ok(others.as_ref().map_err(Clone::clone)?.iter().any(|ids| ids.contains(&session)))
    }
}
