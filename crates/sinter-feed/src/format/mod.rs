//! From changes to messages: one for each row, on a topic for each table.

mod canal;
mod debezium;

use std::fmt::Write;

use foldhash::HashSet;
use serde::{Serialize, Serializer};
use sinter_binlog::{Layout, Point, RowEdit, Source};
use sinter_catalog::{Feed, FeedFormat};
use sinter_store::format::{entry, json};
use sinter_store::{LoggedStatement, RowImage, Verb};
use sinter_types::{Result, Row, Value};

use crate::sink::Message;

pub struct Formatter<'a> {
    pub feed: &'a Feed,
    pub source: Source,
}

/// Where a change is in the log.
#[derive(Clone, Copy)]
pub struct Origin {
    /// The start of its transaction, or the place of its snapshot.
    pub point: Point,
    /// In microseconds since the Unix epoch.
    pub time: u64,
    /// Its place among the transaction's rows.
    pub row: u64,
    pub is_snapshot: bool,
}

/// A [`RowEdit`] whose key stays the same.
struct RowChange<'a> {
    layout: &'a Layout,
    old: Option<&'a [Value]>,
    new: Option<&'a [Value]>,
}

/// A JSON object whose members keep their order.
struct Members<'a, T>(Vec<(&'a str, T)>);

impl<T: Serialize> Serialize for Members<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl Formatter<'_> {
    /// A row that changes its key is deleted under one, and inserted under the other.
    pub fn row(&self, edit: &RowEdit, origin: Origin) -> Result<Vec<Message>> {
        let layout = &edit.layout;
        let decoded = |image: &Option<RowImage>| {
            image.as_ref().map(|it| it.decode(&layout.table)).transpose()
        };
        let (old, new) = (decoded(&edit.old)?, decoded(&edit.new)?);
        let key = |row: &Option<Row>| row.as_ref().map(|it| debezium::key(layout, it)).transpose();
        let (old_key, new_key) = (key(&old)?, key(&new)?);
        let halves = match old_key.is_some() && new_key.is_some() && old_key != new_key {
            true => vec![(true, false), (false, true)],
            false => vec![(old.is_some(), new.is_some())],
        };
        let mut messages = Vec::new();
        for (has_old, has_new) in halves {
            let change = RowChange {
                layout,
                old: old.as_deref().filter(|_| has_old),
                new: new.as_deref().filter(|_| has_new),
            };
            let value = match self.feed.format {
                FeedFormat::Debezium => debezium::row(&change, origin, self)?,
                FeedFormat::Canal => canal::row(&change, origin, self)?,
                FeedFormat::Binlog => {
                    let (old, new) = (
                        edit.old.clone().filter(|_| has_old),
                        edit.new.clone().filter(|_| has_new),
                    );
                    self.source
                        .file_of_row(&RowEdit { layout: layout.clone(), old, new }, origin.time)?
                }
            };
            let key = if has_new { &new_key } else { &old_key }.clone().flatten();
            let lane = change.new.or(change.old).map(|row| entry::row_key(&layout.table, row));
            let leaves_tombstone =
                self.feed.format == FeedFormat::Debezium && !has_new && key.is_some();
            for value in [Some(value)].into_iter().chain(leaves_tombstone.then_some(None)) {
                messages.push(Message {
                    topic: self.topic(&layout.table.database, &layout.table.name),
                    id: self.id(origin, lane.as_deref(), messages.len()),
                    key: key.clone(),
                    value,
                    lane: lane.clone(),
                });
            }
        }
        Ok(messages)
    }

    /// One for each of the feed's tables that it concerns.
    pub fn statement(&self, statement: &LoggedStatement, origin: Origin) -> Result<Vec<Message>> {
        let (mut messages, mut topics) = (Vec::new(), HashSet::default());
        for (verb, subject) in &statement.effects {
            let Some(table) =
                subject.table.as_ref().filter(|it| self.feed.covers(&subject.database, it))
            else {
                continue;
            };
            let (name, topic) =
                ((subject.database.as_str(), table.as_str()), self.topic(&subject.database, table));
            let value = match self.feed.format {
                _ if !topics.insert(topic.clone()) => continue,
                FeedFormat::Debezium if !matches!(verb, Verb::Truncate | Verb::Drop) => continue,
                FeedFormat::Debezium => debezium::truncation(name, origin, self)?,
                FeedFormat::Canal => canal::statement(name, *verb, &statement.sql, origin, self)?,
                FeedFormat::Binlog => self.source.file_of_statement(statement),
            };
            let id = self.id(origin, None, messages.len());
            messages.push(Message { topic, id, key: None, value: Some(value), lane: None });
        }
        Ok(messages)
    }

    fn gtid(&self, origin: Origin) -> Option<String> {
        (!origin.is_snapshot)
            .then(|| format!("{}:{}", self.source.uuid, origin.point.transactions + 1))
    }

    /// A snapshot may go on from any row, so its rows go by their keys.
    fn id(&self, origin: Origin, row_key: Option<&[u8]>, part: usize) -> String {
        let (feed, uuid) = (self.feed.id.0, self.source.uuid);
        match (self.gtid(origin), row_key) {
            (Some(gtid), _) => format!("{gtid}:{}:{part}:{feed}", origin.row),
            (None, key) => {
                let key = debezium::base64(key.unwrap_or_default());
                format!("{uuid}:{}:r:{key}:{feed}", origin.point.transactions)
            }
        }
    }

    /// A character that a broker refuses or gives a meaning to is written as `_u` and its number.
    fn topic(&self, database: &str, table: &str) -> String {
        let mut topic = self.feed.name.clone();
        for name in [database, table] {
            topic.push('.');
            for character in name.chars() {
                match character {
                    'a'..='z' | 'A'..='Z' | '0'..='9' | '_' | '-' => topic.push(character),
                    _ => _ = write!(topic, "_u{:04x}", u32::from(character)),
                }
            }
        }
        topic
    }
}

fn to_bytes(message: &impl Serialize) -> Result<Vec<u8>> {
    json::write(message).map(String::into_bytes)
}
