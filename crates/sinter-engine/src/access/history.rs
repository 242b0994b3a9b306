//! Who may know of a schema change, and who may act on it.
//!
//! Both follow from the change's [`Need`]s: the privileges that its statement took.

use sinter_catalog::{Catalog, ChangeState, Need, Privileges, SchemaChange, Subject};
use sinter_sql::ast::SchemaChangeAction;
use sinter_types::Result;

use super::Rights;
use crate::ddl::undo;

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

    /// Returns the privileges that the action takes on the change's subjects.
    pub fn require_to_control(
        self,
        action: SchemaChangeAction,
        record: &SchemaChange,
        catalog: &Catalog,
    ) -> Result<Vec<Need>> {
        let mut needs = record.needs.clone();
        let is_request = record.state == ChangeState::Requested;
        match action {
            SchemaChangeAction::Cancel if is_request && self.made(record) => needs.clear(),
            SchemaChangeAction::Cancel if is_request => self.require_one_of(SCHEMA_APPROVE)?,
            SchemaChangeAction::Approve | SchemaChangeAction::Reject => {
                self.require_one_of(SCHEMA_APPROVE)?;
            }
            SchemaChangeAction::Undo => needs.extend(undo::needs_of(record.id, catalog)),
            SchemaChangeAction::Purge
            | SchemaChangeAction::Pause
            | SchemaChangeAction::Resume
            | SchemaChangeAction::Cancel => {}
        }
        needs.iter().try_for_each(|need| self.require(need))?;
        Ok(needs)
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

    fn made(self, record: &SchemaChange) -> bool {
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
