//! Logging in once for many short sessions, as the console does.

use sinter_catalog::{AccountId, PasswordHash};
use sinter_types::Result;

use super::Session;
use crate::rights::Identity;

sinter_types::mysql_errors! {
    ticket_is_void() = 1045 "28000" "The account has changed; sign in again";
}

/// It is void once its account is dropped or locked, or has another password.
#[derive(Clone)]
pub struct Ticket {
    identity: Identity,
    password: Option<PasswordHash>,
}

impl Ticket {
    pub fn account(&self) -> AccountId {
        self.identity.account.id
    }
}

impl Session<'_> {
    pub fn ticket(&self) -> Ticket {
        let (identity, catalog) = (&self.state.identity, self.state.engine.store.catalog());
        let password = identity.rights(&catalog).account.password.clone();
        Ticket { identity: identity.clone(), password }
    }

    pub fn redeem(&mut self, Ticket { identity, password }: &Ticket) -> Result<()> {
        let catalog = self.state.engine.store.catalog();
        let account = catalog.account_by_id(identity.account.id).ok_or_else(ticket_is_void)?;
        let lacks_tls = account.requires_tls && identity.tls.is_none();
        if account.is_locked || account.password != *password || lacks_tls {
            return Err(ticket_is_void());
        }
        self.state.set_identity(identity.clone());
        Ok(())
    }

    /// For what the caller shows by other means than SQL.
    pub fn require_privilege(&self, name: &str) -> Result<()> {
        self.state.identity.rights(&self.state.engine.store.catalog()).require_one_of(name)
    }
}
