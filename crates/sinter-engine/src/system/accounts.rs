//! The tables about accounts and their grants.

use sinter_catalog::{Account, Privileges};

use super::declaration::*;
use super::{CATALOG, Listing};
use crate::report::yes_or_no;
use crate::system_database::MYSQL;

const GRANTEE: Type = varchar(292);
const FLAG: Type = one_of(&["N", "Y"]);

system_table! {
    USER_PRIVILEGES for grant in global_grants {
        GRANTEE: GRANTEE => grant.account.name.to_string();
        TABLE_CATALOG: varchar(512) => CATALOG;
        PRIVILEGE_TYPE: WORD => grant.privilege;
        IS_GRANTABLE: varchar(3) => yes_or_no(grant.is_grantable);
    }
}

system_table! {
    SCHEMA_PRIVILEGES for (pattern, grant) in database_grants {
        GRANTEE: GRANTEE => grant.account.name.to_string();
        TABLE_CATALOG: varchar(512) => CATALOG;
        TABLE_SCHEMA: WORD => pattern;
        PRIVILEGE_TYPE: WORD => grant.privilege;
        IS_GRANTABLE: varchar(3) => yes_or_no(grant.is_grantable);
    }
}

system_table! {
    TABLE_PRIVILEGES for (database, table, grant) in table_grants {
        GRANTEE: GRANTEE => grant.account.name.to_string();
        TABLE_CATALOG: varchar(512) => CATALOG;
        TABLE_SCHEMA: WORD => database;
        TABLE_NAME: WORD => table;
        PRIVILEGE_TYPE: WORD => grant.privilege;
        IS_GRANTABLE: varchar(3) => yes_or_no(grant.is_grantable);
    }
}

system_table! {
    COLUMN_PRIVILEGES {
        GRANTEE: GRANTEE;
        TABLE_CATALOG: varchar(512);
        TABLE_SCHEMA: WORD;
        TABLE_NAME: WORD;
        COLUMN_NAME: WORD;
        PRIVILEGE_TYPE: WORD;
        IS_GRANTABLE: varchar(3);
    }
}

system_table! {
    USER as MYSQL, "user",
    for account in (Listing::all_accounts) {
        Host: varchar(255) => account.name.host.as_str();
        User: exact(32) => account.name.user.as_str();
        Select_priv: FLAG => has(account, Privileges::SELECT);
        Insert_priv: FLAG => has(account, Privileges::INSERT);
        Update_priv: FLAG => has(account, Privileges::UPDATE);
        Delete_priv: FLAG => has(account, Privileges::DELETE);
        Create_priv: FLAG => has(account, Privileges::CREATE);
        Drop_priv: FLAG => has(account, Privileges::DROP);
        Reload_priv: FLAG => has(account, Privileges::RELOAD);
        Shutdown_priv: FLAG => has(account, Privileges::SHUTDOWN);
        Process_priv: FLAG => has(account, Privileges::PROCESS);
        File_priv: FLAG => has(account, Privileges::FILE);
        Grant_priv: FLAG => has(account, Privileges::GRANT_OPTION);
        References_priv: FLAG => has(account, Privileges::REFERENCES);
        Index_priv: FLAG => has(account, Privileges::INDEX);
        Alter_priv: FLAG => has(account, Privileges::ALTER);
        Show_db_priv: FLAG => has(account, Privileges::SHOW_DATABASES);
        Super_priv: FLAG => has(account, Privileges::SUPER);
        Create_tmp_table_priv: FLAG => has(account, Privileges::CREATE_TEMPORARY_TABLES);
        Lock_tables_priv: FLAG => has(account, Privileges::LOCK_TABLES);
        Execute_priv: FLAG => has(account, Privileges::EXECUTE);
        Repl_slave_priv: FLAG => has(account, Privileges::REPLICATION_SLAVE);
        Repl_client_priv: FLAG => has(account, Privileges::REPLICATION_CLIENT);
        Create_view_priv: FLAG => has(account, Privileges::CREATE_VIEW);
        Show_view_priv: FLAG => has(account, Privileges::SHOW_VIEW);
        Create_routine_priv: FLAG => has(account, Privileges::CREATE_ROUTINE);
        Alter_routine_priv: FLAG => has(account, Privileges::ALTER_ROUTINE);
        Create_user_priv: FLAG => has(account, Privileges::CREATE_USER);
        Event_priv: FLAG => has(account, Privileges::EVENT);
        Trigger_priv: FLAG => has(account, Privileges::TRIGGER);
        Create_tablespace_priv: FLAG => has(account, Privileges::CREATE_TABLESPACE);
        ssl_type: one_of(&["", "ANY", "X509", "SPECIFIED"]) =>
            if account.requires_tls { "ANY" } else { "" };
        plugin: NAME => account.plugin.name();
        // Audits look for the empty string, which means no password.
        authentication_string: TEXT.or_null() =>
            if account.password.is_some() { sinter_sql::CONCEALED } else { "" };
        password_expired: FLAG => flag(false);
        account_locked: FLAG => flag(account.is_locked);
        Create_role_priv: FLAG => has(account, Privileges::CREATE_ROLE);
        Drop_role_priv: FLAG => has(account, Privileges::DROP_ROLE);
    }
}

fn flag(fact: bool) -> &'static str {
    if fact { "Y" } else { "N" }
}

fn has(account: &Account, privilege: Privileges) -> &'static str {
    flag(account.grants.global.contains(privilege))
}

/// One privilege of one account.
struct Grant<'a> {
    account: &'a Account,
    privilege: String,
    is_grantable: bool,
}

fn each_of(account: &Account, privileges: Privileges) -> impl Iterator<Item = Grant<'_>> {
    let is_grantable = privileges.contains(Privileges::GRANT_OPTION);
    let listed = privileges - Privileges::GRANT_OPTION;
    let names = listed.names().chain(listed.is_empty().then(|| "USAGE".to_owned()));
    names.map(move |privilege| Grant { account, privilege, is_grantable })
}

fn global_grants<'a>(listing: &'a Listing) -> impl Iterator<Item = Grant<'a>> {
    listing.accounts().flat_map(|account| {
        let named = account.grants.named.iter().map(move |(name, &is_grantable)| Grant {
            account,
            privilege: name.clone(),
            is_grantable,
        });
        each_of(account, account.grants.global).chain(named)
    })
}

fn database_grants<'a>(listing: &'a Listing) -> Vec<(&'a str, Grant<'a>)> {
    let mut grants = Vec::new();
    for account in listing.accounts() {
        for (pattern, privileges) in &account.grants.databases {
            grants.extend(each_of(account, *privileges).map(|grant| (pattern.as_str(), grant)));
        }
    }
    grants
}

fn table_grants<'a>(listing: &'a Listing) -> Vec<(&'a str, &'a str, Grant<'a>)> {
    let mut grants = Vec::new();
    for account in listing.accounts() {
        for (database, tables) in &account.grants.tables {
            for (table, privileges) in tables {
                let each = each_of(account, *privileges);
                grants.extend(each.map(|grant| (database.as_str(), table.as_str(), grant)));
            }
        }
    }
    grants
}
