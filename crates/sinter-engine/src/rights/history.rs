//! Who may know of a schema change.
//!
//! That follows from the change's [`Need`]s: the privileges that its statement took.

use sinter_catalog::{Need, Privileges, SchemaChange, Subject};
use sinter_types::Result;

use super::Rights;

pub const SCHEMA_APPROVE: &str = "SCHEMA_APPROVE";

impl Rights<'_> {
    pub fn sees_change(self, record: &SchemaChange) -> bool {
        let sees = |held: Privileges| match record.has_query {
            true => held.contains(Privileges::SELECT | Privileges::SHOW_VIEW),
            false => held.intersects(Privileges::OF_TABLE),
        };
        let reviews =
            record.request.is_some() || record.reviewer.as_ref() == Some(&self.account.name);
        self.made(record)
            || self.holds_on_subjects(record, sees)
            || (reviews && self.holds(SCHEMA_APPROVE) && self.could_make(record))
    }

    /// An error's message may quote a row of any table that the statement read.
    pub fn sees_error_of(self, record: &SchemaChange) -> bool {
        let reads = |held: Privileges| held.contains(Privileges::SELECT);
        self.made(record)
            || reads(self.account.grants.global)
            || (!record.reads_further() && self.holds_on_subjects(record, reads))
    }

    /// Merely using a table gives no right to know of other accounts.
    pub fn sees_accounts_of(self, record: &SchemaChange) -> bool {
        self.made(record)
            || self.sees_accounts()
            || self.holds(SCHEMA_APPROVE)
            || self.could_make(record)
    }

    pub fn require(self, need: &Need) -> Result<()> {
        let Need { subject: Subject { database, table }, privileges, is_choice } = need;
        match table {
            None => self.require_on_database(*privileges, database),
            Some(table) if *is_choice => {
                let command = privileges.names().next().unwrap_or_default();
                self.require_some_on_table(*privileges, &command, database, table)
            }
            Some(table) => self.require_on_table(*privileges, database, table),
        }
    }

    pub fn made(self, record: &SchemaChange) -> bool {
        record.account_id == self.account.id
    }

    fn could_make(self, record: &SchemaChange) -> bool {
        record.needs.iter().all(|need| self.require(need).is_ok())
    }

    /// A record without subjects may be about anything.
    fn holds_on_subjects(
        self,
        record: &SchemaChange,
        suffices: impl Fn(Privileges) -> bool,
    ) -> bool {
        let held = |Subject { database, table }: &Subject| match table {
            Some(table) => self.on_table(database, table),
            None => self.on_database(database),
        };
        suffices(self.account.grants.global)
            || (!record.needs.is_empty() && record.subjects().all(|it| suffices(held(it))))
    }
}
