//! Finds a client's account and checks its proof.
//!
//! An unknown user goes through the same exchange and the same hashing as a known one with a wrong
//! password, and gets the same error.

use std::hash::BuildHasher;
use std::net::IpAddr;

use sinter_catalog::{Account, Catalog};
use sinter_types::Result;
use sinter_types::login::{Login, Plugin, Proof};

use super::failures::Suspect;
use super::password::{self, Verifier};
use super::{Accounts, errors};
use crate::report::yes_or_no;
use crate::rights::errors::denied;
use crate::rights::{Identity, pattern};
use crate::state::State;
use crate::variables;

impl Accounts {
    /// The plugin with which the user must prove its password.
    pub fn plugin_for(&self, user: &str, state: &State) -> Plugin {
        let catalog = state.engine.store.catalog();
        let mut plugins = catalog.accounts().map(|account| account.plugin);
        let place = self.decoys.hash_one(user) as usize % plugins.len().max(1);
        let decoy = plugins.nth(place).unwrap_or_default();
        find(&catalog, user, client_address(state)).map_or(decoy, |account| account.plugin)
    }

    /// `None` if only the password itself can settle it.
    pub fn authenticate(
        &self,
        login: &Login,
        proof: Proof,
        state: &State,
    ) -> Result<Option<Identity>> {
        if login.tls.is_none() && variables::global(&*state.engine.store).settings.requires_tls {
            return Err(errors::insecure_transport());
        }
        let (catalog, address) = (state.engine.store.catalog(), client_address(state));
        let account = find(&catalog, &login.user, address)
            .filter(|account| login.tls.is_some() || !account.requires_tls)
            // A node that is not exposed may have made it.
            .filter(|account| account.password.is_some() || !self.is_exposed);
        let host =
            if address.is_loopback() { pattern::LOCALHOST.into() } else { address.to_string() };
        let suspect = Suspect::new(&login.user, address);
        if let Some(ban) = self.wrong_passwords.ban(&suspect) {
            return Err(errors::too_many_failures(&login.user, host, ban.as_secs() + 1));
        }
        let is_cached = matches!(proof, Proof::Scramble { plugin: Plugin::CachingSha2, .. });
        let is_proven = self.is_proven(account, proof)
            && !(is_cached && self.wrong_scrambles.ban(&suspect).is_some());
        match account.filter(|_| is_proven) {
            Some(account) if account.is_locked => Err(errors::locked(&login.user, host)),
            Some(account) => Ok(Some(Identity::new(account, host, login.tls))),
            None if is_cached => {
                if account.is_some_and(|account| self.verifier(account).is_some()) {
                    self.wrong_scrambles.count(suspect);
                }
                Ok(None)
            }
            None => {
                self.wrong_passwords.count(suspect);
                let has_password = !matches!(proof, Proof::NoPassword);
                Err(denied(&login.user, host, yes_or_no(has_password)))
            }
        }
    }

    fn is_proven(&self, account: Option<&Account>, proof: Proof) -> bool {
        let hash = account.and_then(|account| account.password.as_ref());
        match proof {
            Proof::NoPassword => hash.is_none(),
            Proof::Scramble { plugin: Plugin::Native, challenge, response } => {
                password::is_native_scramble(hash, challenge, response)
            }
            Proof::Scramble { plugin: Plugin::CachingSha2, challenge, response } => {
                let verifier = account.and_then(|account| self.verifier(account));
                password::is_sha2_scramble(verifier, challenge, response)
            }
            Proof::Password(given) => {
                let is_right = password::is_hash_of(hash, given);
                if is_right && let Some((account, hash)) = account.zip(hash) {
                    let entry = (hash.clone(), password::verifier(given));
                    self.verifiers.lock().insert(account.id, entry);
                }
                is_right
            }
        }
    }

    fn verifier(&self, account: &Account) -> Option<Verifier> {
        let verifiers = self.verifiers.lock();
        let (hash, verifier) = verifiers.get(&account.id)?;
        (account.password.as_ref() == Some(hash)).then_some(*verifier)
    }
}

fn client_address(state: &State) -> IpAddr {
    state.process.peer.ip().to_canonical()
}

/// The user's account whose host describes the client most closely.
fn find<'a>(catalog: &'a Catalog, user: &'a str, client: IpAddr) -> Option<&'a Account> {
    let matching = catalog.accounts_of(user).filter_map(|account| {
        pattern::match_host(&account.name.host, client).map(|precision| (precision, account))
    });
    matching.max_by_key(|(precision, _)| *precision).map(|(_, account)| &**account)
}
