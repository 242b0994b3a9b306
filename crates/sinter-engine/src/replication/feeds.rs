//! Defining feeds, and showing how they do. `sinter-feed` runs them.

use std::time::{Duration, UNIX_EPOCH};

use sinter_binlog::{FileNumber, Item, Point, Progress, Snapshot};
use sinter_catalog::{Catalog, Feed, FeedFormat, Policy, Subject};
use sinter_sql::ast::{self, FeedAction, FeedDefinition, FeedStatement, FeedSubject};
use sinter_types::limits::{MAX_FEED_SUBJECTS, MAX_FEEDS, MAX_NAME_CHARS};
use sinter_types::{DataType, GtidSet, Result, Row, clock};

use super::errors;
use crate::Engine;
use crate::ddl::{Change, FullName};
use crate::report::Report;
use crate::session::State;

pub fn execute(FeedStatement { name, action }: &FeedStatement, state: &State) -> Result<()> {
    let (binlog, change) = (&state.engine.binlog, Change { state, sql: b"" });
    let catalog = state.engine.store.catalog();
    let known = catalog.policy().feeds.iter().find(|feed| feed.name == *name);
    let (feed, is_paused) = match (action, known) {
        (FeedAction::Create { definition, .. }, None) => return create(name, definition, state),
        (FeedAction::Create { if_not_exists, .. }, Some(_)) => {
            return change.excuse(*if_not_exists, errors::feed_exists(name));
        }
        (FeedAction::Drop { if_exists }, None) => {
            return change.excuse(*if_exists, errors::unknown_feed(name));
        }
        (FeedAction::Drop { .. }, Some(feed)) => {
            amend(state, |feeds| {
                feeds.retain(|it| it.id != feed.id);
                Ok(())
            })?;
            return binlog.forget_progress(feed.id);
        }
        (_, None) => return Err(errors::unknown_feed(name)),
        (action, Some(feed)) => (feed, *action == FeedAction::Pause),
    };
    if let Some(Progress { point, .. }) = binlog.progress(feed.id)?
        && !is_paused
        && binlog.has_purged(&point)?
    {
        return Err(errors::feed_has_failed(name, point.file));
    }
    amend(state, |feeds| {
        let own = feeds.iter_mut().find(|it| it.id == feed.id);
        own.map(|it| it.is_paused = is_paused).ok_or_else(|| errors::unknown_feed(name))
    })
}

fn create(name: &str, definition: &FeedDefinition, state: &State) -> Result<()> {
    let (engine, catalog) = (state.engine, state.engine.store.catalog());
    let is_plain = |it: char| it.is_ascii_alphanumeric() || matches!(it, '_' | '-');
    if !(1..=MAX_NAME_CHARS).contains(&name.len()) || !name.chars().all(is_plain) {
        return Err(errors::wrong_feed_name(name, MAX_NAME_CHARS));
    }
    if definition.subjects.len() > MAX_FEED_SUBJECTS {
        return Err(errors::too_many("names in one feed", MAX_FEED_SUBJECTS));
    }
    if !engine.queues.contains(&definition.queue) {
        let known = if engine.queues.is_empty() { "none".into() } else { engine.queues.join(", ") };
        return Err(errors::unknown_queue(&definition.queue, known));
    }
    let subjects = definition.subjects.iter().map(|it| subject(it, &catalog, state));
    let feed = Feed {
        id: catalog.edit().new_feed_id(),
        name: name.to_owned(),
        subjects: subjects.collect::<Result<_>>()?,
        queue: definition.queue.clone(),
        format: match definition.format {
            ast::FeedFormat::Debezium => FeedFormat::Debezium,
            ast::FeedFormat::Canal => FeedFormat::Canal,
            ast::FeedFormat::Binlog => FeedFormat::Binlog,
        },
        is_paused: false,
    };
    let (point, snapshot) = (super::head(state)?, definition.with_snapshot.then(Snapshot::default));
    engine.binlog.set_progress(feed.id, &Progress { point, snapshot, error: None, node: None })?;
    amend(state, |feeds| match feeds.binary_search_by(|it| it.name.cmp(&feed.name)) {
        Ok(_) => Err(errors::feed_exists(name)),
        Err(_) if feeds.len() >= MAX_FEEDS => Err(errors::too_many("feeds", MAX_FEEDS)),
        Err(place) => {
            feeds.insert(place, feed.clone());
            Ok(())
        }
    })
}

fn subject(named: &FeedSubject, catalog: &Catalog, state: &State) -> Result<Subject> {
    match named {
        FeedSubject::Table(name) => {
            let table = FullName::permanent(name, state)?.require(catalog)?;
            Ok(Subject::table(&table.database, &table.name))
        }
        FeedSubject::Database(name) => (catalog.database(name).map(|_| Subject::database(name)))
            .ok_or_else(|| crate::errors::unknown_database(name)),
    }
}

fn amend(state: &State, change: impl Fn(&mut Vec<Feed>) -> Result<()>) -> Result<()> {
    state.engine.store.amend_catalog(&mut |edit| {
        let mut policy = Policy::clone(edit.base().policy());
        change(&mut policy.feeds).map(|()| edit.put_policy(policy))
    })
}

/// A feed that has failed wants nothing.
pub fn oldest_wanted(engine: &Engine) -> Result<Option<FileNumber>> {
    let mut files = Vec::new();
    for feed in &engine.store.catalog().policy().feeds {
        if let Some(Progress { point, .. }) = engine.binlog.progress(feed.id)?
            && !engine.binlog.has_purged(&point)?
        {
            files.push(point.file);
        }
    }
    Ok(files.into_iter().min())
}

pub fn show(state: &State) -> Result<Report> {
    let (binlog, mut rows) = (&state.engine.binlog, Vec::new());
    for feed in &state.engine.store.catalog().policy().feeds {
        if let Some(progress) = binlog.progress(feed.id)? {
            rows.push(describe(feed, progress, state)?);
        }
    }
    let (text, count) = (Report::TEXT, DataType::BIGINT_UNSIGNED);
    let texts =
        ["Name", "State", "Tables", "Queue", "Format", "Node", "File"].map(|it| (it, text.clone()));
    let others = [
        ("Position", count.clone()),
        ("Sent_Gtid_Set", text.clone()),
        ("Lag_transactions", count.clone()),
        ("Lag_seconds", count),
        ("Last_error", text),
    ];
    Ok(Report::new(texts.into_iter().chain(others), rows))
}

fn describe(feed: &Feed, progress: Progress, state: &State) -> Result<Row> {
    let (binlog, Progress { point, snapshot, error, node }) = (&state.engine.binlog, progress);
    let has_failed = binlog.has_purged(&point)?;
    let condition = match () {
        () if has_failed => "failed",
        () if feed.is_paused => "paused",
        () if error.is_some() => "held",
        () if snapshot.is_some() => "snapshot",
        () => "running",
    };
    let failure = has_failed.then(|| errors::feed_has_failed(&feed.name, point.file));
    let name = |it: &Subject| format!("{}.{}", it.database, it.table.as_deref().unwrap_or("*"));
    let behind = super::head(state)?.transactions.saturating_sub(point.transactions);
    let waited = (!has_failed).then(|| age_of_next(point, state)).transpose()?;
    Ok(vec![
        feed.name.as_str().into(),
        condition.into(),
        feed.subjects.iter().map(name).collect::<Vec<_>>().join(", ").into(),
        feed.queue.as_str().into(),
        feed.format.name().into(),
        node.into(),
        point.file.to_string().into(),
        point.offset.into(),
        GtidSet::first(binlog.source().uuid, point.transactions).to_string().into(),
        behind.into(),
        waited.map(|it| it.as_secs()).into(),
        failure.map(|it| it.message().to_owned()).or(error).into(),
    ])
}

/// How long ago the first transaction after `point` was committed.
fn age_of_next(point: Point, state: &State) -> Result<Duration> {
    let mut reader = state.engine.binlog.resume(point, &state.process.interrupt)?;
    while let Some(item) = reader.next_item()? {
        if let Item::Transaction(next) = item {
            let committed = UNIX_EPOCH + Duration::from_micros(next.time);
            return Ok(clock::wall().duration_since(committed).unwrap_or_default());
        }
    }
    Ok(Duration::ZERO)
}
