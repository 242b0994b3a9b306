//! PURGE BINARY LOGS, and the statements about feeds.

use sinter_types::Result;

use super::Parser;
use crate::ast::{
    FeedAction, FeedDefinition, FeedFormat, FeedStatement, FeedSubject, PurgeLimit, Statement,
};

const FORMATS: &[(&str, FeedFormat)] = &[
    ("DEBEZIUM", FeedFormat::Debezium),
    ("CANAL", FeedFormat::Canal),
    ("BINLOG", FeedFormat::Binlog),
];

impl Parser<'_> {
    /// What follows PURGE.
    pub(super) fn purge_binary_logs(&mut self) -> Result<Statement> {
        self.expect("BINARY LOGS")?;
        Ok(Statement::PurgeBinaryLogs(match self.eat("TO") {
            true => PurgeLimit::To(self.string()?),
            false => self.expect("BEFORE").and_then(|()| self.expr()).map(PurgeLimit::Before)?,
        }))
    }

    /// What follows CREATE FEED.
    pub(super) fn create_feed(&mut self) -> Result<Statement> {
        let (if_not_exists, name) = (self.if_not_exists()?, self.name()?);
        self.expect("FOR")?;
        let subjects = self.list(Self::feed_subject)?;
        self.expect("INTO")?;
        let queue = self.name()?;
        self.expect("FORMAT")?;
        let (format, with_snapshot) = (self.choice(FORMATS)?, self.eat_phrase("WITH SNAPSHOT")?);
        let definition = FeedDefinition { subjects, queue, format, with_snapshot };
        let action = FeedAction::Create { if_not_exists, definition };
        Ok(Statement::Feed(Box::new(FeedStatement { name, action })))
    }

    /// The name of the feed that `action` is for.
    pub(super) fn feed(&mut self, action: FeedAction) -> Result<Statement> {
        Ok(Statement::Feed(Box::new(FeedStatement { name: self.name()?, action })))
    }

    fn feed_subject(&mut self) -> Result<FeedSubject> {
        let table = self.table_name()?;
        let is_database = table.database.is_none() && self.eat_phrase(". *")?;
        Ok(if is_database { FeedSubject::Database(table.name) } else { FeedSubject::Table(table) })
    }
}
