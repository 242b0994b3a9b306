//! Children that came after a transaction had looked for them, and that it then wrote itself.
//!
//! The look at the commit passes over the transaction's own rows, because its statements have judged
//! them. They have not judged these.

use std::collections::BTreeMap;

use sinter_catalog::Catalog;
use sinter_store::errors::overtaken;
use sinter_store::format::entry::Entries;
use sinter_types::Result;

use crate::format::indexed_values;
use crate::transaction::{Grounds, Known, Reference};
use crate::{ClusterTransaction, Placement};

pub fn require_none(
    transaction: &ClusterTransaction<'_>,
    catalog: &Catalog,
    grounds: &Grounds,
) -> Result<()> {
    // By child index, and by the start that all keys of a range share.
    let (references, mut looks) = (transaction.references.borrow(), BTreeMap::new());
    for reference in references.iter() {
        let Reference::NoChildren { table, index, ranges, after_reads } = reference else {
            continue;
        };
        let of_index: &mut BTreeMap<&[u8], _> = looks.entry((*table, *index)).or_default();
        for range in ranges {
            of_index.entry(&range.start).or_insert((range.end.as_slice(), *after_reads));
        }
    }
    let mut entries = Entries::default();
    for ((table, index), looks) in looks {
        let Some(table) = catalog.table_by_id(table) else { continue };
        let Some((index, writes)) = table.index(index).zip(transaction.writes.of_table(table))
        else {
            continue;
        };
        let placement = Placement::of(table, table.primary_key(), transaction.node.link.layout);
        for row_key in writes.rows.keys() {
            let known = Known::of(&grounds.rows, &placement.address(row_key.to_vec())?)?;
            let Some(stored) = known.found.image() else { continue };
            for entry in entries.set(table, index, &indexed_values(table, index, stored)?)? {
                let key = entry.parts();
                let mut looks = (1..=key.len()).filter_map(|length| looks.get(&key[..length]));
                if looks.any(|&(end, after_reads)| key < end && after_reads < known.read) {
                    return Err(overtaken());
                }
            }
        }
    }
    Ok(())
}
