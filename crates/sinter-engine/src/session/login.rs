//! Logging in, and choosing the current database.

use sinter_types::login::{Admission, Login, Plugin, Proof};
use sinter_types::{Collation, Result};

use super::Session;
use crate::rights::Identity;
use crate::{errors, system_database, variables};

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
        self.state.variables = variables::at_login(&*engine.store, collation, login.ignore_space);
        login.database.iter().try_for_each(|name| self.use_database(name))?;
        Ok(Admission::Granted)
    }

    pub fn use_database(&mut self, name: &str) -> Result<()> {
        if name.is_empty() {
            return Err(errors::no_database());
        }
        let catalog = self.state.engine.store.catalog();
        self.state.identity.rights(&catalog).require_use_of(name)?;
        let name = system_database::named(name)
            .or(catalog.database(name).map(|_| name))
            .ok_or_else(|| errors::unknown_database(name))?;
        self.state.set_database(Some(name.to_owned()));
        Ok(())
    }
}
