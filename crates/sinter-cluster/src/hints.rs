//! Hints, which stand for the entries of secondary indexes.
//!
//! A hint is *live* while its row remembers its writer. It is *stale* if that writer is decided and
//! the row, read after that, does not. No id is used twice, so a stale hint stays stale.

use std::collections::{BTreeMap, BTreeSet};

use sinter_catalog::{Index, Table};
use sinter_store::format::entry::{Entries, EntryReader};
use sinter_types::{Result, Value};

use crate::backend::{Address, Item};
use crate::format::{AttemptId, RowVersion, indexed_values, keys};
use crate::read::{self, Found};
use crate::{Fate, Layout, Link, Placement};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Standing {
    /// With its row.
    Live(Address, Box<Found>),
    Stale,
    Undecided(AttemptId),
}

/// A stored hint, with the definitions that it follows.
#[derive(Clone, Copy)]
pub(crate) struct Hint<'a> {
    pub table: &'a Table,
    pub index: &'a Index,
    pub key: &'a [u8],
}

/// In key order.
pub fn hints_of(
    table: &Table,
    index: &Index,
    row: &[Value],
    writer: AttemptId,
    layout: Layout,
) -> Result<Vec<Address>> {
    let (placement, mut entries) = (Placement::of(table, index, layout), Entries::default());
    let entries = entries.set(table, index, row)?.iter();
    entries.map(|entry| placement.address(keys::hint_key(entry.parts(), writer))).collect()
}

/// Those that the version remembers.
pub fn hints_of_version(
    table: &Table,
    index: &Index,
    version: &RowVersion,
    layout: Layout,
) -> Result<Vec<Address>> {
    let Some(image) = &version.image else { return Ok(Vec::new()) };
    hints_of(table, index, &indexed_values(table, index, image)?, version.writer(index.id), layout)
}

pub fn row_of_hint(table: &Table, index: &Index, key: &[u8], layout: Layout) -> Result<Address> {
    let mut row_key = Vec::new();
    EntryReader::new(table, index).write_row_key(keys::split_hint(key)?.0, &[], &mut row_key)?;
    Placement::of(table, table.primary_key(), layout).address(row_key)
}

/// One standing for each hint. Never waits for their writers.
pub fn judge_hints(
    link: &Link,
    table: &Table,
    index: &Index,
    hints: &[Item],
) -> Result<Vec<Standing>> {
    let hints = hints.iter().map(|item| Hint { table, index, key: &item.address.key });
    judge(link, &hints.collect::<Vec<_>>())
}

/// The rows come first, because most hints are live and that shows it.
pub(crate) fn judge(link: &Link, hints: &[Hint<'_>]) -> Result<Vec<Standing>> {
    let mut standings = by_rows(link, hints)?;
    let mut open = Vec::new();
    for (standing, hint) in standings.iter_mut().zip(hints) {
        let (_, writer) = keys::split_hint(hint.key)?;
        if *standing == Standing::Stale && !writer.is_build() {
            open.push((standing, *hint, writer));
        }
    }
    let writers = Vec::from_iter(BTreeSet::from_iter(open.iter().map(|(.., writer)| *writer)));
    let fates: BTreeMap<_, _> = writers.iter().zip(link.fates(&writers)?).collect();
    open.retain_mut(|(standing, _, writer)| match fates.get(writer) {
        Some(Fate::Committed(_) | Fate::Forgotten) => true,
        Some(Fate::Aborted) => false,
        Some(Fate::Undecided) | None => {
            **standing = Standing::Undecided(*writer);
            false
        }
    });
    let again = by_rows(link, &open.iter().map(|(_, hint, _)| *hint).collect::<Vec<_>>())?;
    open.into_iter().zip(again).for_each(|((standing, ..), latest)| *standing = latest);
    Ok(standings)
}

/// Takes every writer for decided.
fn by_rows(link: &Link, hints: &[Hint<'_>]) -> Result<Vec<Standing>> {
    let rows = hints.iter().map(|hint| hint.row(link.layout)).collect::<Result<Vec<_>>>()?;
    let found = read::latest(link, &rows)?;
    let standing = |((hint, row), found): ((&Hint<'_>, Address), Found)| {
        let is_live = hint.is_remembered_by(&found)?;
        Ok(if is_live { Standing::Live(row, Box::new(found)) } else { Standing::Stale })
    };
    hints.iter().zip(rows).zip(found).map(standing).collect()
}

impl Hint<'_> {
    pub fn row(&self, layout: Layout) -> Result<Address> {
        row_of_hint(self.table, self.index, self.key, layout)
    }

    fn is_remembered_by(&self, found: &Found) -> Result<bool> {
        let (parts, writer) = keys::split_hint(self.key)?;
        let version = found.visible.as_ref().filter(|it| it.writer(self.index.id) == writer);
        let Some(image) = version.and_then(|it| it.image.as_deref()) else { return Ok(false) };
        let row = indexed_values(self.table, self.index, image)?;
        let mut entries = Entries::default();
        Ok(entries.set(self.table, self.index, &row)?.iter().any(|entry| entry.parts() == parts))
    }
}
