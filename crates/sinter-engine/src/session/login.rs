//! Logging in, and the commands that a statement and the protocol both have: USE and KILL.

use std::time::Duration;

use sinter_types::login::{Admission, Login, Plugin, Proof};
use sinter_types::{Collation, Result};

use super::Session;
use crate::access::Identity;
use crate::peers::{Owner, Question};
use crate::variables::Variables;
use crate::{errors, system};

impl Session<'_> {
    /// The plugin with which the user must prove its password.
    pub fn plugin_for(&self, user: &str) -> Plugin {
        self.state.engine.accounts.plugin_for(user, &self.state)
    }

    /// Logs in, or changes the user. Nothing of the earlier session is left, even after a refusal.
    pub fn log_in(&mut self, login: &Login, proof: Proof) -> Result<Admission> {
        self.reset();
        self.state.set_database(None);
        self.state.set_identity(Identity::default());
        let engine = self.state.engine;
        engine.store.peers().require_membership()?;
        let Some(identity) = engine.accounts.authenticate(login, proof, &self.state)? else {
            return Ok(Admission::NeedsPassword);
        };
        self.state.set_identity(identity);
        self.state.counts_matched_rows = login.found_rows;
        let collation = Collation::from_id(login.collation_id);
        self.state.variables = Variables::at_login(&*engine.store, collation, login.ignore_space);
        login.database.iter().try_for_each(|name| self.use_database(name))?;
        Ok(Admission::Granted)
    }

    pub fn use_database(&mut self, name: &str) -> Result<()> {
        if name.is_empty() {
            return Err(errors::no_database());
        }
        let catalog = self.state.engine.store.catalog();
        self.state.identity.rights(&catalog).require_use_of(name)?;
        let name = system::database(name)
            .or(catalog.database(name).map(|_| name))
            .ok_or_else(|| errors::unknown_database(name))?;
        self.state.set_database(Some(name.to_owned()));
        Ok(())
    }

    /// Ends the connection with this id.
    pub fn kill(&mut self, id: u64) -> Result<()> {
        self.kill_on_any_node(id, false)
    }

    pub(super) fn kill_on_any_node(&self, id: u64, query_only: bool) -> Result<()> {
        let (state, unknown) = (&self.state, || errors::unknown_thread(id));
        let session = u32::try_from(id).map_err(|_| unknown())?;
        let owner: Owner =
            Question::Owner(session).find(state, Duration::MAX)?.ok_or_else(unknown)?;
        let catalog = state.engine.store.catalog();
        state.identity.rights(&catalog).require_to_kill(session, &owner, &catalog)?;
        Question::Kill { session, query_only }.find::<u32>(state, Duration::MAX).map(drop)
    }
}
