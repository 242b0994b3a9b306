//! Answering questions about an index at one point in time.

use serde_json::{Value as Json, json};
use sinter_store::Visit;
use sinter_store::fed::{Filter, Hits, Mark, Order, SearchView, Tally, VisitHits, page_sizes};
use sinter_store::format::keys::Key;
use sinter_types::Result;
use ureq::http::Method;

use super::client::{Body, Failure, Outcome, PATIENT, QUICK};
use super::write::{ID, ROW};
use super::{Remote, query};
use crate::fields::{length_name, value_name};

/// Between two requests of a statement, whose client may be slow to read.
const KEEP_ALIVE: &str = "5m";
const TALLIES_PER_REQUEST: usize = 1000;

pub struct View {
    remote: Remote,
    point: String,
    mark: Mark,
}

impl View {
    pub fn open(remote: Remote) -> Result<Option<Self>> {
        let Some((mark, _)) = remote.mark()? else { return Ok(None) };
        let action = format!(
            "/_search/point_in_time?keep_alive={KEEP_ALIVE}&allow_partial_pit_creation=false"
        );
        let answer = remote.send(Method::POST, &action, Body::None, QUICK);
        let point =
            remote.checked(answer.and_then(|answer| text(&answer["pit_id"]).map(str::to_owned)))?;
        let mut view = Self { remote, point, mark };
        let later = view.remote.mark()?.filter(|(later, _)| later.build == view.mark.build);
        Ok(later.map(|(later, _)| {
            view.mark.reach = later.reach;
            view
        }))
    }

    fn search(&self, mut body: Json) -> Outcome<Json> {
        body["pit"] = json!({ "id": self.point, "keep_alive": KEEP_ALIVE });
        body["track_total_hits"] = false.into();
        let path = "_search?allow_partial_search_results=false";
        self.remote.client.send(Method::POST, path, Body::Json(&body), PATIENT)
    }

    fn aggregate(&self, query: Json, aggregation: Json) -> Outcome<Json> {
        let mut answer =
            self.search(json!({ "size": 0, "query": query, "aggs": { "it": aggregation } }))?;
        answer
            .pointer_mut("/aggregations/it")
            .map(Json::take)
            .ok_or_else(|| Failure::in_answer("no aggregation"))
    }

    /// Has `request` go on after the page.
    fn page(&self, request: &mut Json, order: &Order) -> Outcome<Hits> {
        let answer = self.search(request.clone())?;
        let hits = list(&answer["hits"]["hits"])?;
        let rows = hits.iter().map(|hit| key(&hit["_source"][ROW])).collect::<Outcome<_>>()?;
        let Some(sorted_by) = hits.last().map(|hit| &hit["sort"]) else {
            return Ok(Hits { rows, last: Vec::new() });
        };
        request["search_after"] = sorted_by.clone();
        let last = match order {
            Order::Any => Vec::new(),
            Order::Values(fields) => {
                (0..fields.len()).map(|place| key(&sorted_by[place])).collect::<Outcome<_>>()?
            }
            Order::Rank(_) => {
                let score = sorted_by[0].as_f64().ok_or_else(|| Failure::in_answer("no score"))?;
                vec![Order::key_of_score(score as f32)]
            }
        };
        Ok(Hits { rows, last })
    }

    fn all_tallies(
        &self,
        filter: &Filter,
        fields: &[usize],
        limit: usize,
    ) -> Outcome<Option<Vec<Tally>>> {
        let source = |(place, field): (usize, &usize)| json!({ place.to_string(): { "terms": { "field": value_name(*field) } } });
        let sources: Vec<_> = fields.iter().enumerate().map(source).collect();
        let mut aggregation = json!({
            "composite": { "size": TALLIES_PER_REQUEST, "sources": sources },
            "aggs": { "one": { "top_hits": { "size": 1, "sort": "_doc" } } },
        });
        let mut tallies = Vec::new();
        while tallies.len() <= limit {
            let answer = self.aggregate(query::documents(filter), aggregation.clone())?;
            let buckets = list(&answer["buckets"])?;
            for bucket in buckets {
                tallies.push(Tally {
                    values: (0..fields.len())
                        .map(|place| key(&bucket["key"][place.to_string()]))
                        .collect::<Outcome<_>>()?,
                    count: number(&bucket["doc_count"])?,
                    row: key(&bucket["one"]["hits"]["hits"][0]["_source"][ROW])?,
                });
            }
            if buckets.len() < TALLIES_PER_REQUEST {
                return Ok(Some(tallies));
            }
            aggregation["composite"]["after"] = answer["after_key"].clone();
        }
        Ok(None)
    }
}

impl SearchView for View {
    fn mark(&self) -> &Mark {
        &self.mark
    }

    /// A script can ask only for whole terms.
    fn can_order(&self, order: &Order) -> bool {
        !matches!(order, Order::Rank(ranking) if ranking.weights.iter().any(|(it, _)| it.is_prefix))
    }

    fn hits(
        &self,
        filter: &Filter,
        order: &Order,
        first_page: usize,
        visit: &mut VisitHits,
    ) -> Result<()> {
        let direction = |descends| if descends { "desc" } else { "asc" };
        let (query, mut sort) = match order {
            Order::Any => (query::documents(filter), Vec::new()),
            Order::Values(fields) => {
                let keys = fields
                    .iter()
                    .map(|(field, descends)| json!({ value_name(*field): direction(*descends) }));
                (query::documents(filter), keys.collect())
            }
            Order::Rank(ranking) => {
                (query::ranked(filter, ranking), vec![json!({ "_score": "desc" })])
            }
        };
        sort.push(json!({ ID: "asc" }));
        let mut request = json!({ "query": query, "sort": sort });
        for size in page_sizes(first_page) {
            request["size"] = size.into();
            let page = self.remote.checked(self.page(&mut request, order))?;
            let is_last = page.rows.len() < size;
            if page.rows.is_empty() || visit(page)? == Visit::Stop || is_last {
                break;
            }
        }
        Ok(())
    }

    fn counts(&self, filters: &[Filter]) -> Result<Vec<u64>> {
        let each: Vec<_> = filters.iter().map(query::documents).collect();
        let answer = self.aggregate(
            query::documents(&Filter::any(filters.to_vec())),
            json!({ "filters": { "filters": each } }),
        );
        let counts = |answer: Json| {
            (0..filters.len()).map(|place| number(&answer["buckets"][place]["doc_count"])).collect()
        };
        self.remote.checked(answer.and_then(counts))
    }

    fn length(&self, field: usize, except: &[Key]) -> Result<u64> {
        let query = query::documents(&Filter::EVERYTHING.except(except.to_vec()));
        let answer = self.aggregate(query, json!({ "sum": { "field": length_name(field) } }));
        // It is a double, which holds any number of words exactly.
        let sum =
            |answer: Json| answer["value"].as_f64().ok_or_else(|| Failure::in_answer("no sum"));
        self.remote.checked(answer.and_then(sum)).map(|sum| sum as u64)
    }

    fn tallies(
        &self,
        filter: &Filter,
        fields: &[usize],
        limit: usize,
    ) -> Result<Option<Vec<Tally>>> {
        self.remote.checked(self.all_tallies(filter, fields, limit))
    }
}

impl Drop for View {
    fn drop(&mut self) {
        let body = json!({ "pit_id": [self.point] });
        let _expires_otherwise = self.remote.client.send(
            Method::DELETE,
            "_search/point_in_time",
            Body::Json(&body),
            QUICK,
        );
    }
}

pub fn number(json: &Json) -> Outcome<u64> {
    json.as_u64().ok_or_else(|| Failure::in_answer("no count"))
}

fn text(json: &Json) -> Outcome<&str> {
    json.as_str().ok_or_else(|| Failure::in_answer("no text"))
}

fn list(json: &Json) -> Outcome<&Vec<Json>> {
    json.as_array().ok_or_else(|| Failure::in_answer("no list"))
}

fn key(json: &Json) -> Outcome<Key> {
    hex::decode(text(json)?).map(Key::from).map_err(Failure::in_answer)
}
