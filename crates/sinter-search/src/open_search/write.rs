//! An index's mapping, and its documents.

use std::fmt::Write;

use serde_json::{Map, Value as Json, json};
use sha2::{Digest, Sha256};
use sinter_store::fed::{Document, DocumentChange, FedIndex, Mark};
use ureq::http::Method;

use super::Remote;
use super::client::{Body, Failure, Outcome, PATIENT};
use crate::fields::{field_counts, length_name, spelled, text_name, value_name};

/// Only documents have it, and the mark has not.
pub const ID: &str = "id";
/// The row's key, in the source alone.
pub const ROW: &str = "row";

const BULK_BYTES: usize = 4 << 20;
/// An id may have 512 bytes.
const MAX_PLAIN_ROW_BYTES: usize = 128;
/// A request that is later than this could revive a deleted document.
const DELETIONS_KEPT_FOR: &str = "1h";

pub fn id(row: &[u8]) -> String {
    match row.len() <= MAX_PLAIN_ROW_BYTES {
        true => hex::encode(row),
        false => format!("x{}", hex::encode(Sha256::digest(row))),
    }
}

pub fn definition(index: &FedIndex, alias: &str) -> Json {
    let ((values, texts), mut fields) = (field_counts(index), Map::new());
    fields.insert(ID.into(), json!({ "type": "keyword" }));
    fields.extend((0..values).map(|field| (value_name(field), json!({ "type": "keyword" }))));
    for field in 0..texts {
        let text = json!({ "type": "text", "analyzer": "whitespace", "index_options": "freqs", "norms": false });
        fields.insert(text_name(field), text);
        fields.insert(length_name(field), json!({ "type": "long", "index": false }));
    }
    json!({
        "aliases": { alias: {} },
        "settings": {
            "refresh_interval": "-1",
            "gc_deletes": DELETIONS_KEPT_FOR,
            "auto_expand_replicas": "0-1",
            // Under these two, what is acknowledged lasts, and every copy shows it after a refresh.
            "translog.durability": "request",
            "replication.type": "DOCUMENT",
        },
        "mappings": { "dynamic": false, "_source": { "includes": [ROW, "mark"] }, "properties": fields },
    })
}

pub fn changes(remote: &Remote, mark: &Mark, changes: &[DocumentChange]) -> Outcome<()> {
    let mut lines = String::new();
    for DocumentChange { position, row, new, .. } in changes {
        // A cluster's positions would outgrow a version, which is signed.
        let version = position.saturating_sub(mark.origin) + 1;
        let target = json!({ "_id": id(row), "version": version, "version_type": "external" });
        let _ = match new {
            Some(document) => {
                writeln!(lines, "{}\n{}", json!({ "index": target }), source(row, document))
            }
            None => writeln!(lines, "{}", json!({ "delete": target })),
        };
        if lines.len() >= BULK_BYTES {
            send(remote, mark, &std::mem::take(&mut lines))?;
        }
    }
    if lines.is_empty() { Ok(()) } else { send(remote, mark, &lines) }
}

fn source(row: &[u8], document: &Document) -> Json {
    let mut fields = Map::new();
    fields.insert(ID.into(), id(row).into());
    fields.insert(ROW.into(), hex::encode(row).into());
    for (field, value) in document.values.iter().enumerate() {
        fields.insert(value_name(field), hex::encode(value).into());
    }
    for (field, words) in document.texts.iter().enumerate() {
        fields.insert(text_name(field), spelled(words).into());
        fields.insert(length_name(field), words.length().into());
    }
    fields.into()
}

/// The request succeeds even if every item fails.
fn send(remote: &Remote, mark: &Mark, lines: &str) -> Outcome<()> {
    let path = format!(
        "{}/_bulk?require_alias=true&filter_path=errors,items.*.error,items.*.status",
        remote.alias(mark)
    );
    let answer = remote.client.send(Method::POST, &path, Body::Lines(lines), PATIENT)?;
    let items = answer["items"].as_array().ok_or_else(|| Failure::in_answer("no items"))?;
    let mut results = items.iter().filter_map(|item| item.as_object()?.values().next());
    // A conflict means that the document has this version, or a later one.
    match results.find(|result| result["error"].is_object() && result["status"] != 409) {
        Some(failed) => {
            Err(Failure::refusal(failed["status"].as_u64().unwrap_or(500) as u16, failed))
        }
        None => Ok(()),
    }
}
