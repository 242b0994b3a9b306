//! One server as a node sees it: whether it is up, and what it holds.
//!
//! Only a survey changes that. A request that fails casts *doubt*, which calls for a survey at once.
//! Other requests wait for it, because whatever answers at that address next may be a promoted
//! replica, or may have other settings.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use sinter_types::{Error, Result};

use super::replica::Replica;
use crate::backend::{Partition, Server, ServerUrl};
use crate::errors::{SERVER_UNAVAILABLE, server_unavailable};

const SURVEY_INTERVAL: Duration = Duration::from_secs(1);
const DOWN_SURVEY_INTERVAL: Duration = Duration::from_millis(200);
const MAX_WAIT_IN_DOUBT: Duration = Duration::from_secs(1);

pub struct Peer {
    /// By which the manifest knows it.
    pub address: String,
    pub url: ServerUrl,
    pub server: Arc<dyn Server>,
    pub replica: Option<Replica>,
    state: Mutex<State>,
    survey_wanted: Condvar,
    survey_ended: Condvar,
}

#[derive(Clone, Default, PartialEq)]
pub struct Standing {
    /// As of the last survey that went well. `None` before the first.
    pub partitions: Option<Vec<Partition>>,
    pub fault: Option<Error>,
}

#[derive(Default)]
struct State {
    standing: Standing,
    is_survey_wanted: bool,
    doubts: u64,
    /// So many had been cast when the last survey began.
    doubts_settled: u64,
}

/// A survey that has begun.
pub struct Inquiry {
    doubts: u64,
    /// The server may have restarted since its settings were checked.
    pub is_after_failure: bool,
}

impl Peer {
    pub fn new(
        address: String,
        url: ServerUrl,
        server: Arc<dyn Server>,
        replica: Option<Replica>,
    ) -> Self {
        let (state, survey_wanted, survey_ended) = Default::default();
        Self { address, url, server, replica, state, survey_wanted, survey_ended }
    }

    pub fn standing(&self) -> Standing {
        self.state.lock().standing.clone()
    }

    /// Fails if the server is known to be down.
    pub fn admit(&self) -> Result<()> {
        let mut state = self.state.lock();
        let doubts = state.doubts;
        let is_in_doubt =
            |it: &mut State| it.standing.fault.is_none() && it.doubts_settled < doubts;
        if self.survey_ended.wait_while_for(&mut state, is_in_doubt, MAX_WAIT_IN_DOUBT).timed_out()
        {
            return Err(server_unavailable(&self.url, "it does not answer"));
        }
        state.standing.fault.clone().map_or(Ok(()), Err)
    }

    pub fn ask<T>(&self, request: impl FnOnce(&dyn Server) -> Result<T>) -> Result<T> {
        self.admit()?;
        request(&*self.server).inspect_err(|error| self.note_failure(error))
    }

    pub fn note_failure(&self, error: &Error) {
        if error.code() == SERVER_UNAVAILABLE {
            self.state.lock().doubts += 1;
            self.want_survey();
        }
    }

    pub fn want_survey(&self) {
        self.state.lock().is_survey_wanted = true;
        self.survey_wanted.notify_one();
    }

    /// Returns when a survey is wanted or due.
    pub fn rest(&self) {
        let mut state = self.state.lock();
        let is_down = state.standing.fault.is_some();
        let interval = if is_down { DOWN_SURVEY_INTERVAL } else { SURVEY_INTERVAL };
        self.survey_wanted.wait_while_for(&mut state, |it| !it.is_survey_wanted, interval);
    }

    pub fn begin_survey(&self) -> Inquiry {
        let mut state = self.state.lock();
        state.is_survey_wanted = false;
        let Standing { partitions, fault } = &state.standing;
        let is_after_failure =
            partitions.is_none() || fault.is_some() || state.doubts_settled < state.doubts;
        Inquiry { doubts: state.doubts, is_after_failure }
    }

    /// Returns whether its standing has changed.
    pub fn end_survey(&self, inquiry: &Inquiry, found: Result<Vec<Partition>>) -> bool {
        let mut state = self.state.lock();
        let standing = match found {
            Ok(partitions) => Standing { partitions: Some(partitions), fault: None },
            Err(error) => Standing { fault: Some(error), ..state.standing.clone() },
        };
        let before = std::mem::replace(&mut state.standing, standing.clone());
        state.doubts_settled = inquiry.doubts;
        drop(state);
        self.survey_ended.notify_all();
        match (&before.fault, &standing.fault) {
            (None, Some(fault)) => tracing::warn!("{}", fault.message()),
            (Some(_), None) => tracing::info!("storage server {} is back", self.url),
            _ => {}
        }
        before != standing
    }
}
