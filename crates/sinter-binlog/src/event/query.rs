//! Events that hold a statement, after the settings that it is to run under.

use sinter_store::LoggedStatement;
use sinter_types::{Collation, MICROSECONDS_PER_SECOND};

use super::{Events, kind};
use crate::packing::Put;

/// Its database is not to be made the current one. It may not exist.
const SUPPRESSES_USE: u16 = 0x08;
const NO_FOREIGN_KEY_CHECKS: u64 = 1 << 26;

mod setting {
    pub const OPTIONS: u8 = 0;
    pub const SQL_MODE: u8 = 1;
    pub const COLLATIONS: u8 = 4;
    pub const TIME_ZONE: u8 = 5;
    pub const CATALOG: u8 = 6;
    pub const MICROSECONDS: u8 = 13;
    pub const EXPLICIT_TIMESTAMP_DEFAULTS: u8 = 16;
    pub const UTF8MB4_COLLATION: u8 = 18;
    pub const REQUIRES_PRIMARY_KEY: u8 = 19;
}

impl Events {
    pub(super) fn begin_transaction(&mut self) {
        let mut settings = Vec::with_capacity(32);
        put_basics(0, 0, [Collation::default(); 2], &mut settings);
        self.query("BEGIN", "", &settings, SUPPRESSES_USE);
    }

    /// It has the time of its own clock, which a new column's default may have read.
    pub(super) fn statement(&mut self, statement: &LoggedStatement) {
        let mut settings = Vec::new();
        let collations = [statement.connection_collation, statement.server_collation];
        // The keys have been verified here, and tables may come before their parents.
        put_basics(NO_FOREIGN_KEY_CHECKS, statement.sql_mode, collations, &mut settings);
        if let Some(zone) = &statement.time_zone {
            settings.push(setting::TIME_ZONE);
            settings.put_counted(zone.as_bytes());
        }
        settings.push(setting::MICROSECONDS);
        settings.put(statement.now % MICROSECONDS_PER_SECOND as u64, 3);
        settings.extend([setting::EXPLICIT_TIMESTAMP_DEFAULTS, 1, setting::UTF8MB4_COLLATION]);
        settings.put(Collation::Utf8mb4_0900AiCi.id().into(), 2);
        settings.extend([setting::REQUIRES_PRIMARY_KEY, 0]);

        let is_of_database = statement.effects.iter().any(|(_, subject)| subject.table.is_none());
        let (database, flags) =
            (statement.database.as_deref(), SUPPRESSES_USE * u16::from(is_of_database));
        let time = std::mem::replace(&mut self.time, statement.now);
        self.query(&statement.sql, database.unwrap_or_default(), &settings, flags);
        self.time = time;
    }

    fn query(&mut self, sql: &str, database: &str, settings: &[u8], flags: u16) {
        self.add(kind::QUERY, flags, |out| {
            let (thread, seconds_taken, error) = (0, 0, 0);
            out.put(thread, 4);
            out.put(seconds_taken, 4);
            out.put(database.len() as u64, 1);
            out.put(error, 2);
            out.put(settings.len() as u64, 2);
            out.extend_from_slice(settings);
            out.extend_from_slice(database.as_bytes());
            out.push(0);
            out.extend_from_slice(sql.as_bytes());
        });
    }
}

/// The text is always UTF-8. `collations` are those of the connection and the server.
fn put_basics(options: u64, sql_mode: u64, collations: [Collation; 2], out: &mut Vec<u8>) {
    out.push(setting::OPTIONS);
    out.put(options, 4);
    out.push(setting::SQL_MODE);
    out.put(sql_mode, 8);
    out.push(setting::CATALOG);
    out.put_counted(b"std");
    out.push(setting::COLLATIONS);
    for collation in [Collation::Utf8mb4_0900AiCi].into_iter().chain(collations) {
        out.put(collation.id().into(), 2);
    }
}
