//! Search indexes in OpenSearch, each in an index of its own there, which also holds its mark.
//!
//! - A write first raises the mark's reach, by compare and set. Documents follow, then a refresh, and
//!   only then the new position. A reader reads the mark before and after it takes a point in time.
//! - A document's version is its position in the log, so a request that comes late changes nothing.
//! - Documents go through an alias that names the build. So they cannot make a missing index, or get
//!   into a later build.

mod client;
mod query;
mod url;
mod view;
mod write;

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value as Json, json};
use sinter_catalog::IndexId;
use sinter_store::errors::{index_unavailable, mark_moved, storage};
use sinter_store::fed::{FedIndex, Fill, Filter, Mark, SearchSink, SearchView, Sink};
use sinter_types::{Result, Uuid};
use ureq::http::Method;

use self::client::{Body, Client, Failure, Outcome, PATIENT, QUICK, unless_missing};
pub use self::url::SearchUrl;
use self::view::View;

pub struct OpenSearch(Arc<Client>);

/// One index there.
#[derive(Clone)]
struct Remote {
    client: Arc<Client>,
    /// Of Sinter's index, for messages.
    name: String,
    path: String,
}

/// What the next write of a mark must find.
type Revision = String;

impl OpenSearch {
    /// Nothing is sent until an index needs it.
    pub fn new(url: SearchUrl) -> Self {
        Self(Arc::new(Client::new(url)))
    }

    fn remote(&self, index: &FedIndex) -> Remote {
        let path = format!("{}{}", prefix(index.log), index.index.id.0);
        Remote { client: Arc::clone(&self.0), name: index.index.name.clone(), path }
    }
}

fn prefix(log: Uuid) -> String {
    format!("sinter-{log}-")
}

impl Remote {
    fn send(&self, method: Method, action: &str, body: Body, timeout: Duration) -> Outcome<Json> {
        self.client.send(method, &format!("{}{action}", self.path), body, timeout)
    }

    fn checked<T>(&self, outcome: Outcome<T>) -> Result<T> {
        outcome.map_err(|Failure { status, message }| match status {
            Some(409) => mark_moved(),
            _ => index_unavailable(&self.name, message),
        })
    }

    fn mark(&self) -> Result<Option<(Mark, Revision)>> {
        let answer =
            self.checked(unless_missing(self.send(Method::GET, "/_doc/mark", Body::None, QUICK)))?;
        let read = |answer: Json| {
            Some((
                serde_json::from_str(answer["_source"]["mark"].as_str()?).ok()?,
                revision(&answer),
            ))
        };
        Ok(answer.and_then(read))
    }

    fn alias(&self, mark: &Mark) -> String {
        format!("{}-build-{}", self.path, mark.build)
    }

    fn set_mark(&self, mark: &Mark, expected: &str) -> Result<Revision> {
        let path = format!("{}/_doc/mark?require_alias=true&{expected}", self.alias(mark));
        let body = json!({ "mark": serde_json::to_string(mark).map_err(storage)? });
        Ok(revision(&self.checked(self.client.send(
            Method::PUT,
            &path,
            Body::Json(&body),
            PATIENT,
        ))?))
    }
}

fn revision(answer: &Json) -> Revision {
    format!("if_seq_no={}&if_primary_term={}", answer["_seq_no"], answer["_primary_term"])
}

impl Sink for OpenSearch {
    fn name(&self) -> &'static str {
        "OpenSearch"
    }

    fn is_shared(&self) -> bool {
        true
    }

    fn interval(&self) -> Duration {
        Duration::from_millis(500)
    }

    /// A statement makes six requests or more.
    fn opening_cost(&self) -> f64 {
        10_000.0
    }

    fn mark(&self, index: &FedIndex) -> Result<Option<Mark>> {
        Ok(self.remote(index).mark()?.map(|(mark, _)| mark))
    }

    fn create(&self, index: &FedIndex, mark: &Mark) -> Result<()> {
        let remote = self.remote(index);
        remote.checked(unless_missing(remote.send(Method::DELETE, "", Body::None, PATIENT)))?;
        let definition = write::definition(index, &remote.alias(mark));
        remote.checked(remote.send(Method::PUT, "", Body::Json(&definition), PATIENT))?;
        remote.set_mark(mark, "op_type=create").map(drop)
    }

    fn advance(&self, index: &FedIndex, from: &Mark, reach: u64, fill: &mut Fill) -> Result<()> {
        let remote = self.remote(index);
        let (_, mut revision) =
            remote.mark()?.filter(|(mark, _)| mark == from).ok_or_else(mark_moved)?;
        let mut has_written = false;
        let next = fill(&mut |changes| {
            if !std::mem::replace(&mut has_written, true) {
                revision = remote.set_mark(&from.reaching(reach), &revision)?;
            }
            remote.checked(write::changes(&remote, from, changes))
        })?;
        if has_written {
            remote.checked(remote.send(Method::POST, "/_refresh", Body::None, PATIENT))?;
        }
        remote.set_mark(&next, &revision).map(drop)
    }

    fn retain(&self, log: Uuid, is_wanted: &dyn Fn(IndexId) -> bool) -> Result<()> {
        let prefix = prefix(log);
        let send =
            |method, path: &str| unless_missing(self.0.send(method, path, Body::None, PATIENT));
        let listing =
            send(Method::GET, &format!("{prefix}*/_alias")).map_err(|it| storage(it.message))?;
        let names = listing.iter().filter_map(Json::as_object).flat_map(|indexes| indexes.keys());
        let held = names.filter_map(|name| name.strip_prefix(&prefix)?.parse().ok().map(IndexId));
        for index in held.filter(|index| !is_wanted(*index)) {
            send(Method::DELETE, &format!("{prefix}{}", index.0))
                .map_err(|it| storage(it.message))?;
        }
        Ok(())
    }

    fn bytes(&self, index: &FedIndex) -> Result<Option<u64>> {
        let remote = self.remote(index);
        let answer =
            remote.checked(remote.send(Method::GET, "/_stats/store", Body::None, QUICK))?;
        Ok(answer["_all"]["primaries"]["store"]["size_in_bytes"].as_u64())
    }
}

impl SearchSink for OpenSearch {
    fn open(&self, index: &FedIndex) -> Result<Option<Box<dyn SearchView>>> {
        Ok(View::open(self.remote(index))?.map(|view| Box::new(view) as _))
    }

    fn estimate(&self, index: &FedIndex, filter: &Filter) -> Result<u64> {
        let (remote, body) = (self.remote(index), json!({ "query": query::documents(filter) }));
        let answer = remote.send(Method::POST, "/_count", Body::Json(&body), QUICK);
        remote.checked(answer.and_then(|answer| view::number(&answer["count"])))
    }
}
