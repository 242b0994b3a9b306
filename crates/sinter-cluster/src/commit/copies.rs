//! The copies of rows, while a job moves a table to a new primary key.
//!
//! No lock covers a copy, and the job may not have made it yet. Its key may also hold the copy of
//! another row, since nothing has kept the new key unique so far.

use std::collections::{BTreeMap, BTreeSet};

use sinter_catalog::Table;
use sinter_store::format::{entry, row};
use sinter_types::{Result, Row};

use super::ROWS_AT_ONCE;
use super::net_change::{NetChange, duplicate};
use crate::backend::Address;
use crate::transaction::Known;
use crate::{Link, Placement, read};

pub struct Copies<'a> {
    pub changes: Vec<NetChange<'a>>,
    /// Other rows' copies, where a changed row's belongs. They are locked: if one went before the
    /// commit, the job could put the row there as it was.
    pub in_the_way: Vec<Address>,
}

/// What the changes to the rows of `source` do to their copies. Adds those to `known`.
pub fn of<'a>(
    link: &Link,
    source: &Table,
    target: &Table,
    changes: &[NetChange<'a>],
    known: &mut BTreeMap<Address, Known>,
) -> Result<Copies<'a>> {
    let placement = Placement::of(target, target.primary_key(), link.layout);
    let place = |image| placement.address(entry::row_key(target, &row::read_whole(target, image)?));
    let mut moves = Vec::new();
    for change in changes {
        let old = Known::of(known, &change.address)?.found.image();
        moves.push((old.map(place).transpose()?, change.new.map(place).transpose()?));
    }
    let addresses: Vec<_> =
        moves.iter().flat_map(|(from, to)| [from, to]).flatten().cloned().collect();
    for addresses in addresses.chunks(ROWS_AT_ONCE) {
        let read = read::latest(link, addresses)?.into_iter();
        known.extend(addresses.iter().cloned().zip(read.map(Known::unlocked)));
    }

    let is_free = |copy, change: &NetChange<'_>| {
        let Some(image) = Known::of(known, copy)?.found.image() else { return Ok(true) };
        is_copy_of(source, image, &change.address, known)
    };
    let mut copies = BTreeMap::new();
    for (change, (from, _)) in changes.iter().zip(&moves) {
        if let Some(from) = from
            && is_free(from, change)?
        {
            copies.insert(from, None);
        }
    }
    let mut arrivals = Vec::new();
    for (change, (from, to)) in changes.iter().zip(&moves) {
        let Some((to, image)) = to.as_ref().zip(change.new) else { continue };
        arrivals.push((from.as_ref() != Some(to), !is_free(to, change)?, to, image));
    }
    // The job may have passed a row that has its copy. So a row that keeps its key comes first, and
    // among those the one whose copy is there.
    arrivals.sort_by_key(|&(is_new_key, is_occupied, ..)| (is_new_key, is_occupied));
    for (is_new_key, is_occupied, to, image) in arrivals {
        match copies.get(to).map_or(is_occupied, Option::is_some) {
            false => drop(copies.insert(to, Some(image))),
            // The row was a duplicate before, which is for the job to find.
            true if !is_new_key => {}
            true => return Err(duplicate(target, target.primary_key(), image)),
        }
    }
    let untouched: BTreeSet<_> = addresses.iter().filter(|it| !copies.contains_key(it)).collect();
    let changes =
        copies.into_iter().map(|(address, new)| NetChange { address: address.clone(), new });
    Ok(Copies { changes: changes.collect(), in_the_way: untouched.into_iter().cloned().collect() })
}

fn is_copy_of(
    source: &Table,
    copy: &[u8],
    row: &Address,
    known: &BTreeMap<Address, Known>,
) -> Result<bool> {
    let values = |image| -> Result<Row> { row::read_whole(source, image) };
    let copy = values(copy)?;
    if source.old_rows().is_none() {
        return Ok(entry::row_key(source, &copy) == row.key);
    }
    // A row that returns from before a TRUNCATE may have the same key.
    Ok(Known::of(known, row)?.found.image().map(values).transpose()? == Some(copy))
}
