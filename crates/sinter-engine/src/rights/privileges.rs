//! The privileges that can be granted, and on what.

use sinter_catalog::Privileges;
use sinter_types::Result;

use super::errors;
use crate::errors::wrong_usage;

/// The privileges that exist only on `*.*`, and are kept by name. To add one, list it here and
/// give its name to `Rights::require_one_of`. MySQL's are all here, so that its grants carry over.
#[rustfmt::skip]
pub const NAMED_PRIVILEGES: &[&str] = &[
    "ALLOW_NONEXISTENT_DEFINER", "APPLICATION_PASSWORD_ADMIN", "AUDIT_ABORT_EXEMPT", "AUDIT_ADMIN",
    "AUTHENTICATION_POLICY_ADMIN", "BACKUP_ADMIN", "BINLOG_ADMIN", "BINLOG_ENCRYPTION_ADMIN",
    "CLONE_ADMIN", "CONNECTION_ADMIN", "ENCRYPTION_KEY_ADMIN", "FIREWALL_EXEMPT",
    "FLUSH_OPTIMIZER_COSTS", "FLUSH_PRIVILEGES", "FLUSH_STATUS", "FLUSH_TABLES",
    "FLUSH_USER_RESOURCES", "GROUP_REPLICATION_ADMIN", "GROUP_REPLICATION_STREAM",
    "INNODB_REDO_LOG_ARCHIVE", "INNODB_REDO_LOG_ENABLE", "OPTIMIZE_LOCAL_TABLE",
    "PASSWORDLESS_USER_ADMIN", "PERSIST_RO_VARIABLES_ADMIN", "REPLICATION_APPLIER",
    "REPLICATION_SLAVE_ADMIN", "RESOURCE_GROUP_ADMIN", "RESOURCE_GROUP_USER", "ROLE_ADMIN",
    "SCHEMA_APPROVE", "SENSITIVE_VARIABLES_OBSERVER", "SERVICE_CONNECTION_ADMIN",
    "SESSION_VARIABLES_ADMIN", "SET_ANY_DEFINER", "SHOW_ROUTINE", "SYSTEM_USER",
    "SYSTEM_VARIABLES_ADMIN", "TABLE_ENCRYPTION_ADMIN", "TELEMETRY_LOG_ADMIN",
    "TRANSACTION_GTID_TAG", "XA_RECOVER_ADMIN",
];

/// What a grant is on.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope<'a> {
    Server,
    /// A pattern for their names.
    Databases(&'a str),
    Table(&'a str, &'a str),
}

impl Scope<'_> {
    /// What ALL stands for.
    pub fn all(self) -> Privileges {
        match self {
            Self::Server => Privileges::OF_SERVER,
            Self::Databases(_) => Privileges::OF_DATABASE,
            Self::Table(..) => Privileges::OF_TABLE,
        }
    }
}

/// Privileges that exist in their scope.
pub struct Selection<'a> {
    pub scope: Scope<'a>,
    pub privileges: Privileges,
    pub named: Vec<&'static str>,
}

impl<'a> Selection<'a> {
    pub fn new(scope: Scope<'a>, names: &[String]) -> Result<Self> {
        let mut selection = Self { scope, privileges: Privileges::empty(), named: Vec::new() };
        names.iter().try_for_each(|name| selection.add(name))?;
        if (scope.all() | Privileges::GRANT_OPTION).contains(selection.privileges) {
            return Ok(selection);
        }
        Err(match scope {
            Scope::Table(..) => errors::not_for_tables(),
            _ => wrong_usage("DB GRANT", "GLOBAL PRIVILEGES"),
        })
    }

    fn add(&mut self, name: &str) -> Result<()> {
        let is_global = self.scope == Scope::Server;
        match (name, Privileges::named(name)) {
            ("USAGE", _) => {}
            ("ALL", _) => {
                self.privileges |= self.scope.all();
                if is_global {
                    self.named = NAMED_PRIVILEGES.to_vec();
                }
            }
            (_, Some(privilege)) => self.privileges |= privilege,
            (_, None) if is_global => {
                let known = NAMED_PRIVILEGES.iter().find(|known| **known == name);
                self.named.push(known.ok_or_else(errors::unknown_privilege)?);
            }
            (_, None) => return Err(errors::only_global(name)),
        }
        Ok(())
    }

    /// Whether it has named privileges and no others, so that GRANT OPTION concerns only them.
    pub fn is_only_named(&self) -> bool {
        !self.named.is_empty() && !self.privileges.intersects(Privileges::OF_SERVER)
    }
}
