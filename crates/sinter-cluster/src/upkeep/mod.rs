//! Verifying and mending indexes, and stripping rows, while writes go on.
//!
//! An index is verified by two walks: through the rows, for the hints that it lacks, and through the
//! hints, for duplicates and for what no row could have. Stale hints are the cleaner's to remove.
//! Nothing here reads at one moment, so each finding is confirmed by a later read.

mod examiner;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::mpsc;

use sinter_catalog::{Bookmark, Index, IndexId, Table, TableId};
use sinter_store::errors::definition_changed;
use sinter_store::format::keys::is_of_index;
use sinter_store::format::{entry, row};
use sinter_store::{Change, Compaction, Fault, Remedy, RowImage, Step, Throttle, Upkeep};
use sinter_types::Result;

use self::examiner::{Examiner, Finding, Mend};
use crate::backend::Item;
use crate::duplicates::Duplicates;
use crate::errand::Errand;
use crate::rewrite::{self, Rewrite};
use crate::walk::Walk;
use crate::{Node, Placement, log, settle};

const KEYS_PER_STEP: usize = 1024;

impl Upkeep for Node {
    /// One walk through the rows serves all indexes.
    fn unsound_indexes(
        &self,
        table: TableId,
        indexes: &[IndexId],
        throttle: &Throttle,
    ) -> Result<Vec<IndexId>> {
        let defined = self.catalog().table_by_id(table).cloned().ok_or_else(definition_changed)?;
        let (rows, mut unsound) = (defined.primary_key().id, BTreeSet::new());
        for walked in [rows].into_iter().chain(indexes.iter().copied().filter(|id| *id != rows)) {
            let mut rest = None;
            while !unsound.contains(&walked) || walked == rows {
                let (step, findings) = self.examine(table, walked, indexes, rest.as_ref())?;
                unsound.extend(findings.iter().map(|(index, _)| *index));
                throttle.advance(step.entries)?;
                rest = step.rest;
                if rest.is_none() {
                    break;
                }
            }
        }
        Ok(indexes.iter().copied().filter(|index| unsound.contains(index)).collect())
    }

    fn verify(
        &self,
        table: TableId,
        index: IndexId,
        from: Option<&Bookmark>,
        remedy: Remedy,
    ) -> Result<Step> {
        let catalog = self.catalog();
        let Some(defined) = catalog.table_by_id(table).filter(|_| catalog.is_ready(index)) else {
            return Ok(Step::default());
        };
        let is_past_rows = from.is_some_and(|from| is_of_index(&from.next, index));
        let walked = if is_past_rows { index } else { defined.primary_key().id };
        let (mut step, findings) = self.examine(table, walked, &[index], from)?;
        step.faults = self.treat(table, findings, remedy)?;
        if step.rest.is_none() && walked != index {
            step.rest = Walk::resume(&self.link, index, None)?.rest;
        }
        Ok(step)
    }

    fn known_position(&self) -> u64 {
        log::closed_position(self)
    }

    fn mend_last_change(&self, numbers: RangeInclusive<u64>) -> Result<Option<(u64, Step)>> {
        let Some(record) = log::last_change_within(self, numbers)? else { return Ok(None) };
        let (mut step, mut images) = (Step::default(), BTreeMap::<_, Vec<_>>::new());
        if let Change::Rows(changes) = &record.change {
            for change in changes.iter().take(KEYS_PER_STEP) {
                images.entry(change.table).or_default().extend(change.new.as_ref());
            }
        }
        for (table, images) in images {
            step.entries += images.len() as u64;
            let findings = self.by_latest_definition(table, |examiner, ready| {
                let table = examiner.table;
                let placement = Placement::of(table, table.primary_key(), self.link.layout);
                let place = |image: &&RowImage| {
                    placement.address(entry::row_key(table, &image.decode(table)?))
                };
                let rows = images.iter().map(place).collect::<Result<_>>()?;
                let cells = self.link.get_items(rows)?;
                examine_rows(examiner, ready.get(1..).unwrap_or_default(), cells)
            })?;
            step.faults.extend(self.treat(table, findings, Remedy::Mend)?);
        }
        Ok(Some((record.number, step)))
    }

    fn strip(&self, table: &Table, from: Option<&Bookmark>) -> Result<Step> {
        let errand = Errand::in_ready(self, table.id, table.primary_key().id);
        let table = errand.table(&self.catalog())?;
        let mut walk = Walk::resume(&self.link, table.primary_key().id, from)?;
        let rows = walk.rows(KEYS_PER_STEP)?;
        let (entries, stripped) =
            (rows.len() as u64, |image: Option<&[u8]>| row::stripped(&table, image?));
        let rewrites = rows.into_iter().filter_map(|(address, found)| {
            Some(Rewrite { image: stripped(found.image())?, address, found })
        });
        rewrite::apply(&errand, rewrites.collect(), |_, latest| stripped(latest.image()))?;
        Ok(Step { entries, faults: Vec::new(), rest: walk.rest })
    }

    /// The servers do that by themselves.
    fn compact(&self, _: IndexId) -> Compaction {
        Compaction(mpsc::channel().1)
    }
}

/// Each with the index that it is about.
type Findings = Vec<(IndexId, Finding)>;

impl Node {
    /// One step through the index `walked`, for the faults that it shows in `indexes`.
    fn examine(
        &self,
        table: TableId,
        walked: IndexId,
        indexes: &[IndexId],
        from: Option<&Bookmark>,
    ) -> Result<(Step, Findings)> {
        let mut step = Step::default();
        let findings = self.by_latest_definition(table, |examiner, ready| {
            step = Step::default();
            let Some(index) = ready.iter().find(|index| index.id == walked) else {
                return Ok(Vec::new());
            };
            let (table, mut walk) = (examiner.table, Walk::resume(&self.link, walked, from)?);
            let is_primary = walked == table.primary_key().id;
            let items = match is_primary {
                true => walk.items(KEYS_PER_STEP)?,
                false => {
                    Duplicates::new(&self.link, table, index).stretch(&mut walk, KEYS_PER_STEP)?
                }
            };
            (step.entries, step.rest) = (items.len() as u64, walk.rest);
            if !is_primary {
                return Ok(examiner
                    .examine_hints(index, items)?
                    .into_iter()
                    .map(|it| (walked, it))
                    .collect());
            }
            let chosen: Vec<_> =
                ready.iter().copied().filter(|it| indexes.contains(&it.id)).collect();
            examine_rows(examiner, &chosen, items)
        })?;
        Ok((step, findings))
    }

    /// Gives `look` the ready indexes. Rows that follow a later definition could seem to be faulty,
    /// so it looks again if there is one.
    fn by_latest_definition(
        &self,
        table: TableId,
        mut look: impl FnMut(&Examiner<'_>, &[&Index]) -> Result<Findings>,
    ) -> Result<Findings> {
        loop {
            let catalog = self.catalog();
            let Some(defined) = catalog.table_by_id(table) else { return Ok(Vec::new()) };
            let ready: Vec<_> =
                defined.indexes.iter().filter(|it| catalog.is_ready(it.id)).collect();
            let findings = look(&Examiner { link: &self.link, table: defined }, &ready)?;
            if findings.is_empty() {
                return Ok(findings);
            }
            let is_same =
                |it: &Table| (&it.columns, &it.indexes) == (&defined.columns, &defined.indexes);
            if self.refresh_catalog()?.table_by_id(table).is_some_and(|latest| is_same(latest)) {
                return Ok(findings);
            }
        }
    }

    fn treat(&self, table: TableId, findings: Findings, remedy: Remedy) -> Result<Vec<Fault>> {
        let (mut faults, mut additions, mut removals) =
            (Vec::new(), BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for (index, Finding { fault, mend }) in findings {
            let mend = mend.filter(|_| remedy == Remedy::Mend);
            faults.push(Fault { is_mended: mend.is_some(), ..fault });
            match mend {
                Some(Mend::Add(hint)) => additions.entry(index).or_default().push(hint),
                Some(Mend::Remove(hint)) => removals.push(hint),
                None => {}
            }
        }
        for (index, hints) in additions {
            Errand::in_ready(self, table, index).put_hints(hints)?;
        }
        settle::discard(&self.link, &removals).map(|()| faults)
    }
}

fn examine_rows(examiner: &Examiner<'_>, indexes: &[&Index], cells: Vec<Item>) -> Result<Findings> {
    let ((rows, mut damaged), mut findings) = (examiner.read_rows(cells)?, Vec::new());
    for index in indexes {
        let found = match index.id == examiner.table.primary_key().id {
            true => std::mem::take(&mut damaged),
            false => examiner.missing_hints(index, &rows)?,
        };
        findings.extend(found.into_iter().map(|finding| (index.id, finding)));
    }
    Ok(findings)
}
