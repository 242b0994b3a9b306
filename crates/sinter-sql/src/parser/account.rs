//! Accounts and grants.

use sinter_types::Result;
use sinter_types::errors::unsupported;

use super::Parser;
use crate::ast::{
    Account, AccountOptions, AccountStatement, Credential, Grant, GrantLevel, Secret, Statement,
    UserSpec,
};
use crate::lexer::Kind;

const GRANT_OPTION: &str = "GRANT OPTION";

/// The privileges whose names have spaces. Any single word is a privilege to the parser.
const COMPOUND_PRIVILEGES: [(&str, &str); 13] = [
    ("ALTER", "ROUTINE"),
    ("CREATE", "ROLE"),
    ("CREATE", "ROUTINE"),
    ("CREATE", "TABLESPACE"),
    ("CREATE", "USER"),
    ("CREATE", "VIEW"),
    ("DROP", "ROLE"),
    ("GRANT", "OPTION"),
    ("LOCK", "TABLES"),
    ("REPLICATION", "CLIENT"),
    ("REPLICATION", "SLAVE"),
    ("SHOW", "DATABASES"),
    ("SHOW", "VIEW"),
];

impl From<AccountStatement> for Statement {
    fn from(statement: AccountStatement) -> Self {
        Self::Account(Box::new(statement))
    }
}

impl Parser<'_> {
    pub(super) fn account(&mut self) -> Result<Account> {
        if self.eat("CURRENT_USER") || (self.at_pair("USER", "(") && self.eat("USER")) {
            self.call_precision(false)?;
            return Ok(Account::Current);
        }
        let user = self.name_or_string()?;
        let host = match self.token.kind {
            Kind::AtName => self.at_sign_name()?.to_ascii_lowercase(),
            _ => "%".to_owned(),
        };
        Ok(Account::Named { user, host })
    }

    /// What follows CREATE USER.
    pub(super) fn create_user(&mut self) -> Result<Statement> {
        let if_not_exists = self.if_not_exists()?;
        let (users, options) = (self.list(Self::user_spec)?, self.account_options()?);
        Ok(AccountStatement::CreateUser { if_not_exists, users, options }.into())
    }

    /// What follows ALTER USER.
    pub(super) fn alter_user(&mut self) -> Result<Statement> {
        let if_exists = self.if_exists()?;
        let (users, options) = (self.list(Self::user_spec)?, self.account_options()?);
        Ok(AccountStatement::AlterUser { if_exists, users, options }.into())
    }

    /// What follows DROP USER.
    pub(super) fn drop_user(&mut self) -> Result<Statement> {
        let if_exists = self.if_exists()?;
        Ok(AccountStatement::DropUser { if_exists, accounts: self.list(Self::account)? }.into())
    }

    /// What follows RENAME USER.
    pub(super) fn rename_user(&mut self) -> Result<Statement> {
        Ok(AccountStatement::RenameUser(self.renamings(Self::account)?).into())
    }

    /// What follows SET PASSWORD.
    pub(super) fn set_password(&mut self) -> Result<Statement> {
        self.is_confidential = true;
        let account = self.after("FOR", Self::account)?.unwrap_or(Account::Current);
        self.refuse(&["TO"], "random passwords")?;
        self.expect_equals()?;
        let credential = Some(Credential::Password(self.secret()?));
        let current_password = self.current_password()?;
        let user = UserSpec { account, plugin: None, credential, current_password };
        Ok(AccountStatement::SetPassword(user).into())
    }

    fn user_spec(&mut self) -> Result<UserSpec> {
        self.is_confidential = true;
        let account = self.account()?;
        let (mut plugin, mut credential) = (None, None);
        if self.eat("IDENTIFIED") {
            plugin = self.after("WITH", Self::name_or_string)?;
            if plugin.is_some() && self.eat("AS") {
                credential = Some(Credential::Hash(self.secret()?));
            } else if plugin.is_none() || self.at("BY") {
                self.expect("BY")?;
                self.refuse(&["RANDOM"], "random passwords")?;
                credential = Some(Credential::Password(self.secret()?));
            }
        }
        self.refuse(&["AND"], "multifactor authentication")?;
        Ok(UserSpec { account, plugin, credential, current_password: self.current_password()? })
    }

    fn current_password(&mut self) -> Result<Option<Secret>> {
        let password = self.after("REPLACE", Self::secret)?;
        self.refuse(&["RETAIN", "DISCARD"], "dual passwords")?;
        Ok(password)
    }

    fn secret(&mut self) -> Result<Secret> {
        self.bytes().map(Secret)
    }

    /// Options that only restate a default are accepted, because SHOW CREATE USER writes them.
    fn account_options(&mut self) -> Result<AccountOptions> {
        self.refuse(&["DEFAULT"], "roles")?;
        let require_tls = self.after("REQUIRE", |parser| {
            parser.refuse(&["X509", "CIPHER", "ISSUER", "SUBJECT"], "client certificates")?;
            parser.choice(&[("SSL", true), ("NONE", false)])
        })?;
        self.refuse(&["WITH"], "resource limits for accounts")?;
        let mut locked = None;
        loop {
            if self.eat("ACCOUNT") {
                locked = Some(self.choice(&[("LOCK", true), ("UNLOCK", false)])?);
            } else if self.eat("PASSWORD") {
                self.default_password_policy()?;
            } else {
                self.refuse(&["FAILED_LOGIN_ATTEMPTS", "PASSWORD_LOCK_TIME"], "password policies")?;
                self.refuse(&["COMMENT", "ATTRIBUTE"], "account attributes")?;
                return Ok(AccountOptions { require_tls, locked });
            }
        }
    }

    fn default_password_policy(&mut self) -> Result<()> {
        if self.eat_pair("EXPIRE", "NEVER") {
            return Ok(());
        }
        if !self.eat_phrase("REUSE INTERVAL")? && !self.eat_phrase("REQUIRE CURRENT")? {
            self.expect_any(&["EXPIRE", "HISTORY"])?;
        }
        if self.eat("DEFAULT") { Ok(()) } else { Err(unsupported("password policies")) }
    }

    /// What follows GRANT.
    pub(super) fn grant(&mut self) -> Result<Statement> {
        let privileges = self.list(Self::privilege)?;
        let mut grant = self.grant_of(privileges, "TO")?;
        if self.eat_phrase("WITH GRANT OPTION")? {
            grant.privileges.push(GRANT_OPTION.to_owned());
        }
        self.refuse(&["AS"], "GRANT ... AS")?;
        Ok(AccountStatement::Grant(grant).into())
    }

    /// What follows REVOKE.
    pub(super) fn revoke(&mut self) -> Result<Statement> {
        let if_exists = self.if_exists()?;
        let privileges = self.list(Self::privilege)?;
        let statement = if privileges == ["ALL", GRANT_OPTION] && self.eat("FROM") {
            let accounts = self.list(Self::account)?;
            let ignore_unknown_user = self.eat_phrase("IGNORE UNKNOWN USER")?;
            AccountStatement::RevokeAll { accounts, ignore_unknown_user }
        } else {
            let grant = self.grant_of(privileges, "FROM")?;
            let ignore_unknown_user = self.eat_phrase("IGNORE UNKNOWN USER")?;
            AccountStatement::Revoke { grant, if_exists, ignore_unknown_user }
        };
        Ok(statement.into())
    }

    /// `ON level TO accounts`, with `preposition` in place of TO.
    fn grant_of(&mut self, privileges: Vec<String>, preposition: &str) -> Result<Grant> {
        self.refuse(&[preposition], "roles")?;
        self.expect("ON")?;
        self.refuse(&["FUNCTION", "PROCEDURE"], "stored programs")?;
        self.eat("TABLE");
        let level = if self.eat("*") {
            if self.eat_phrase(". *")? { GrantLevel::Global } else { GrantLevel::Database(None) }
        } else {
            match self.table_name()? {
                table if table.database.is_none() && self.eat_phrase(". *")? => {
                    GrantLevel::Database(Some(table.name))
                }
                table => GrantLevel::Table(table),
            }
        };
        self.expect(preposition)?;
        // Older versions of MySQL took a password here.
        self.is_confidential = true;
        Ok(Grant { privileges, level, accounts: self.list(Self::account)? })
    }

    fn privilege(&mut self) -> Result<String> {
        self.refuse(&["PROXY"], "proxy users")?;
        let compound = COMPOUND_PRIVILEGES.iter().find(|pair| self.eat_pair(pair.0, pair.1));
        let privilege = if let Some((first, second)) = compound {
            format!("{first} {second}")
        } else if self.eat_pair("CREATE", "TEMPORARY") {
            self.expect("TABLES")?;
            "CREATE TEMPORARY TABLES".to_owned()
        } else if self.eat("ALL") {
            self.eat("PRIVILEGES");
            "ALL".to_owned()
        } else if self.token.kind == Kind::Reserved && !self.at("ON") {
            self.advance().spelling.to_owned()
        } else {
            self.name_or_string()?.to_ascii_uppercase()
        };
        self.refuse(&["("], "column privileges")?;
        if self.token.kind == Kind::AtName { Err(unsupported("roles")) } else { Ok(privilege) }
    }
}
