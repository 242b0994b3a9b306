//! Filters and rankings in OpenSearch's query language.

use serde_json::{Map, Value as Json, json};
use sinter_store::fed::{Filter, Ranking, ValueRange};

use super::write::{self, ID};
use crate::fields::{length_name, text_name, value_name};

/// OpenSearch's default limit for one `terms` query.
const MAX_TERMS: usize = 65_536;

/// [`Ranking::score`], operation for operation, so that both round alike.
const SCORE: &str = "\
    double length = doc[params.lengths].value; \
    double damping = params.k1 * (1.0 - params.b + params.b * length / params.average); \
    double sum = 0.0; \
    for (int i = 0; i < params.terms.size(); ++i) { \
      double frequency = termFreq(params.field, params.terms[i]); \
      double weight = params.weights[i]; \
      sum += weight * frequency * (params.k1 + 1.0) / (frequency + damping); \
    } \
    return Math.max((float) sum, (float) params.lowest);";

/// Those that pass, which the mark never does.
pub fn documents(filter: &Filter) -> Json {
    json!({ "bool": { "filter": [{ "exists": { "field": ID } }, condition(filter)] } })
}

/// It has no prefixes.
pub fn ranked(filter: &Filter, ranking: &Ranking) -> Json {
    let weights = ranking.weights.iter();
    let (terms, weights): (Vec<_>, Vec<_>) =
        weights.map(|(it, weight)| (hex::encode(&it.term), *weight)).unzip();
    let parameters = json!({
        "field": text_name(ranking.field),
        "lengths": length_name(ranking.field),
        "terms": terms,
        "weights": weights,
        "average": ranking.average_length,
        "k1": Ranking::K1,
        "b": Ranking::B,
        "lowest": f64::from(Ranking::LOWEST_SCORE),
    });
    json!({ "script_score": { "query": documents(filter), "script": { "source": SCORE, "params": parameters } } })
}

fn condition(filter: &Filter) -> Json {
    match filter {
        Filter::All(filters) => {
            json!({ "bool": { "filter": filters.iter().map(condition).collect::<Vec<_>>() } })
        }
        Filter::Any(filters) => any(filters.iter().map(condition).collect()),
        Filter::Not(inner) => not(condition(inner)),
        Filter::Values { field, ranges } => {
            // Each range is a clause, of which there may be about a thousand. Values are not.
            let clauses = |ranges: &[ValueRange]| {
                ranges.iter().filter(|it| Filter::only_value(it).is_none()).count()
            };
            let (name, gaps) = (value_name(*field), Filter::gaps(ranges));
            if clauses(&gaps) + 1 < clauses(ranges) {
                not(within(&name, &gaps))
            } else {
                within(&name, ranges)
            }
        }
        Filter::Text { field, pattern } => {
            let kind = if pattern.is_prefix { "prefix" } else { "term" };
            json!({ kind: { text_name(*field): hex::encode(&pattern.term) } })
        }
        Filter::Rows(rows) => any(among(ID, rows.iter().map(|row| write::id(row)).collect())),
    }
}

fn any(conditions: Vec<Json>) -> Json {
    match conditions.is_empty() {
        true => json!({ "match_none": {} }),
        false => json!({ "bool": { "should": conditions, "minimum_should_match": 1 } }),
    }
}

fn not(condition: Json) -> Json {
    json!({ "bool": { "must_not": condition } })
}

fn among(field: &str, values: Vec<String>) -> Vec<Json> {
    values.chunks(MAX_TERMS).map(|values| json!({ "terms": { field: values } })).collect()
}

fn within(field: &str, ranges: &[ValueRange]) -> Json {
    let mut conditions =
        among(field, ranges.iter().filter_map(Filter::only_value).map(hex::encode).collect());
    for range in ranges.iter().filter(|range| Filter::only_value(range).is_none()) {
        let edges = [("gte", &range.start), ("lt", &range.end)]
            .into_iter()
            .filter(|(_, key)| !key.is_empty());
        let edges: Map<_, _> =
            edges.map(|(side, key)| (side.to_owned(), hex::encode(key).into())).collect();
        conditions.push(json!({ "range": { field: edges } }));
    }
    any(conditions)
}
