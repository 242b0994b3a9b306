//! Defining feeds. `sinter-feed` runs them.

use sinter_binlog::{FileNumber, Progress, Snapshot};
use sinter_catalog::{Catalog, Feed, FeedFormat, Policy, Subject};
use sinter_sql::ast::{self, FeedAction, FeedDefinition, FeedStatement, FeedSubject};
use sinter_types::Result;
use sinter_types::limits::{MAX_FEED_SUBJECTS, MAX_FEEDS, MAX_NAME_CHARS};

use super::errors;
use crate::Engine;
use crate::state::State;
use crate::table_name::FullName;

pub fn execute(FeedStatement { name, action }: &FeedStatement, state: &State) -> Result<()> {
    let binlog = &state.engine.binlog;
    let catalog = state.engine.store.catalog();
    let known = catalog.policy().feeds.iter().find(|feed| feed.name == *name);
    let (feed, is_paused) = match (action, known) {
        (FeedAction::Create { definition, .. }, None) => return create(name, definition, state),
        (FeedAction::Create { if_not_exists, .. }, Some(_)) => {
            return state.excuse(*if_not_exists, errors::feed_exists(name));
        }
        (FeedAction::Drop { if_exists }, None) => {
            return state.excuse(*if_exists, errors::unknown_feed(name));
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
