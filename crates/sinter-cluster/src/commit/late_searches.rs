//! The searches for children under foreign keys that the statements did not know.

use std::collections::{BTreeMap, BTreeSet};

use sinter_catalog::{Catalog, IndexPart, Table};
use sinter_store::{Interval, KeyRange};
use sinter_types::{Result, Row, Value};

use super::net_change::NetChange;
use super::rules::{Dependent, dependents};
use crate::ClusterTransaction;
use crate::backend::Address;
use crate::format::indexed_values;
use crate::survey::Search;
use crate::transaction::Known;

/// For the children of the keys that rows lose, under foreign keys that are newer than the
/// transaction's first write. On one node, such children would wait for the parent's lock.
pub fn of<'a>(
    transaction: &ClusterTransaction<'_>,
    catalog: &'a Catalog,
    parent: &'a Table,
    changes: &[NetChange<'_>],
    known: &BTreeMap<Address, Known>,
) -> Result<Vec<Search<'a>>> {
    let earlier =
        transaction.first_catalog.as_deref().filter(|it| it.version() < catalog.version());
    let Some(earlier) = earlier else { return Ok(Vec::new()) };
    let known_keys: BTreeSet<_> = dependents(earlier, parent).map(|key| key.id()).collect();
    let mut searches = Vec::new();
    for key in dependents(catalog, parent).filter(|key| !known_keys.contains(&key.id())) {
        let mut ranges = Vec::new();
        for change in changes {
            let old = referenced(parent, &key, Known::of(known, &change.address)?.found.image())?;
            if let Some(old) = old
                && referenced(parent, &key, change.new)?.as_ref() != Some(&old)
            {
                KeyRange::select(key.child, key.index, &old, &Interval::All, &mut ranges);
            }
        }
        let search = |range| Search::new(&transaction.node.link, key.child, key.index, range);
        searches.extend(ranges.iter().map(search));
    }
    Ok(searches)
}

/// The values by which children may refer to the row.
fn referenced(parent: &Table, key: &Dependent<'_>, image: Option<&[u8]>) -> Result<Option<Row>> {
    let Some(image) = image else { return Ok(None) };
    let row = indexed_values(parent, key.parent_index, image)?;
    let value = |part: &IndexPart| row.get(parent.position(part.column)?).cloned();
    let values = key.parent_index.parts.iter().map(value).collect::<Option<Row>>();
    Ok(values.filter(|values| !values.iter().any(Value::is_null)))
}
