//! SHOW GRANTS, SHOW CREATE USER and SHOW PRIVILEGES.

use sinter_catalog::{Account, AccountName, Privileges};
use sinter_sql::{CONCEALED, ast, quote_identifier, quote_string};
use sinter_types::Result;

use super::errors;
use crate::report::Report;
use crate::rights::{NAMED_PRIVILEGES, Scope};
use crate::state::State;

pub fn grants(account: &ast::Account, state: &State) -> Result<Report> {
    let catalog = state.engine.store.catalog();
    let name = state.identity.rights(&catalog).name_of(account);
    let account = catalog.account(&name);
    let grants = &account.ok_or_else(|| errors::no_such_grant(&name.user, &name.host))?.grants;
    let mut lines = vec![static_grant(grants.global, Scope::Server, &name)];
    for is_grantable in [false, true] {
        let named = grants.named.iter().filter(|(_, own)| **own == is_grantable);
        let named: Vec<_> = named.map(|(privilege, _)| privilege.as_str()).collect();
        if !named.is_empty() {
            lines.push(grant(&named.join(","), Scope::Server, &name, is_grantable));
        }
    }
    for (pattern, privileges) in &grants.databases {
        lines.push(static_grant(*privileges, Scope::Databases(pattern), &name));
    }
    for (database, tables) in &grants.tables {
        for (table, privileges) in tables {
            lines.push(static_grant(*privileges, Scope::Table(database, table), &name));
        }
    }
    Ok(report("Grants", &name, lines))
}

fn static_grant(privileges: Privileges, scope: Scope, name: &AccountName) -> String {
    let list = match privileges - Privileges::GRANT_OPTION {
        none if none.is_empty() => "USAGE".to_owned(),
        all if all == scope.all() && scope != Scope::Server => "ALL PRIVILEGES".to_owned(),
        some => some.names().collect::<Vec<_>>().join(", "),
    };
    grant(&list, scope, name, privileges.contains(Privileges::GRANT_OPTION))
}

fn grant(privileges: &str, scope: Scope, name: &AccountName, is_grantable: bool) -> String {
    let scope = match scope {
        Scope::Server => "*.*".to_owned(),
        Scope::Databases(pattern) => format!("{}.*", quote_identifier(pattern)),
        Scope::Table(database, table) => {
            format!("{}.{}", quote_identifier(database), quote_identifier(table))
        }
    };
    let option = if is_grantable { " WITH GRANT OPTION" } else { "" };
    format!("GRANT {privileges} ON {scope} TO {}{option}", quoted(name))
}

pub fn create_user(account: &ast::Account, state: &State) -> Result<Report> {
    let catalog = state.engine.store.catalog();
    let rights = state.identity.rights(&catalog);
    let name = rights.name_of(account);
    let account: &Account = catalog
        .account(&name)
        .ok_or_else(|| errors::operation_failed("SHOW CREATE USER", &name))?;
    let hash = account.password.as_ref().map_or(String::new(), |hash| {
        let shown = if rights.sees_hash_of(account) { &hash.0 } else { CONCEALED };
        format!(" AS {}", quote_string(shown))
    });
    let statement = format!(
        "CREATE USER {} IDENTIFIED WITH '{}'{hash} REQUIRE {} PASSWORD EXPIRE DEFAULT ACCOUNT {} \
         PASSWORD HISTORY DEFAULT PASSWORD REUSE INTERVAL DEFAULT PASSWORD REQUIRE CURRENT DEFAULT",
        quoted(&name),
        account.plugin.name(),
        if account.requires_tls { "SSL" } else { "NONE" },
        if account.is_locked { "LOCK" } else { "UNLOCK" },
    );
    Ok(report("CREATE USER", &name, vec![statement]))
}

fn quoted(AccountName { user, host }: &AccountName) -> String {
    format!("{}@{}", quote_identifier(user), quote_identifier(host))
}

fn report(subject: &str, AccountName { user, host }: &AccountName, lines: Vec<String>) -> Report {
    let rows = lines.into_iter().map(|line| vec![line.into()]).collect();
    Report::of_text(&[&format!("{subject} for {user}@{host}")], rows)
}

/// The context of a privilege is the narrowest scope in which it can be granted.
pub fn privileges() -> Report {
    let mut listed = vec![("Usage".to_owned(), "Server Admin")];
    for (privilege, mut name) in Privileges::all().iter().zip(Privileges::all().names()) {
        name[1..].make_ascii_lowercase();
        listed.push(match privilege {
            _ if (Privileges::OF_TABLE | Privileges::GRANT_OPTION).contains(privilege) => {
                (name, "Tables")
            }
            _ if Privileges::OF_DATABASE.contains(privilege) => (name, "Databases"),
            _ => (name, "Server Admin"),
        });
    }
    listed.sort();
    listed.extend(NAMED_PRIVILEGES.iter().map(|name| (name.to_string(), "Server Admin")));
    let rows =
        listed.into_iter().map(|(name, context)| vec![name.into(), context.into(), "".into()]);
    Report::of_text(&["Privilege", "Context", "Comment"], rows.collect())
}
