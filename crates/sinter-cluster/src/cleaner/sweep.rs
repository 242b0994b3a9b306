//! The slow walk over all rows, hints and log chunks, for garbage that no outcome lists.
//!
//! What it finds ahead of the horizon, it leaves for its next round, and asks for the horizon to move.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use sinter_catalog::{Catalog, IndexId, IndexState, Table};
use sinter_store::format::keys::index_of;
use sinter_types::Result;

use super::collect::remove_tombstones;
use crate::backend::{Item, Key, Scan};
use crate::format::{AttemptId, Cell, keys};
use crate::hints::{Standing, judge_hints, row_of_hint};
use crate::settle::{discard, settle_all};
use crate::{Link, Node, Timestamp, log, read};

const ITEMS_PER_STEP: usize = 512;
const REST_BETWEEN_ROUNDS: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Sweep {
    /// All that it has had to leave would lie behind this horizon.
    pub awaited_horizon: Timestamp,
    /// By the id of each index that there was when the round began.
    tables: BTreeMap<IndexId, Arc<Table>>,
    /// What is left of the round.
    rest: Option<Range<Key>>,
    next_round: Duration,
}

impl Sweep {
    /// One page. All debris behind `horizon` must be gone.
    pub fn step(&mut self, node: &Node, horizon: Timestamp) -> Result<()> {
        let link = &node.link;
        if self.rest.is_none() && link.time.elapsed() >= self.next_round {
            self.tables = tables_by_index(&node.catalog());
            self.rest = Some(keys::of_indexes());
        }
        let Some(keys) = self.rest.clone() else { return Ok(()) };
        let partitions = &link.layout.partitions();
        let page = link.page(Scan { partitions, keys, reverse: false, limit: ITEMS_PER_STEP })?;
        // What fails is left for the next round, or one damaged row would stop the walk for good.
        self.rest = page.rest;
        let outcome = self.sweep_page(node, &page.items, horizon);
        if self.rest.is_some() {
            return outcome;
        }
        self.next_round = link.time.elapsed().saturating_add(REST_BETWEEN_ROUNDS);
        outcome.and(self.sweep_chunks(node, horizon))
    }

    fn sweep_page(&mut self, node: &Node, items: &[Item], horizon: Timestamp) -> Result<()> {
        let index_of = |item: &Item| index_of(&item.address.key);
        let mut outcome = Ok(());
        for items in items.chunk_by(|left, right| index_of(left) == index_of(right)) {
            let Some(id) = items.first().and_then(index_of) else { continue };
            let Some(known) = self.tables.get(&id).cloned() else { continue };
            outcome = outcome.and(match known.primary_key().id == id {
                true => self.sweep_rows(&node.link, items, horizon),
                false => self.sweep_hints(node, &known, id, items, horizon),
            });
        }
        outcome
    }

    fn sweep_rows(&mut self, link: &Link, rows: &[Item], horizon: Timestamp) -> Result<()> {
        let (mut intents, mut tombstones) = (Vec::new(), Vec::new());
        for Item { address, stored } in rows {
            let cell = Cell::read(Some(stored))?;
            if cell.bare_tombstone().is_some_and(|committed| self.is_behind(committed, horizon)) {
                tombstones.push(address.clone());
            }
            if let Some(intent) = cell.intent.filter(|it| self.is_behind(it.attempt.begun, horizon))
            {
                intents.push((address.clone(), intent.attempt));
            }
        }
        let fates = link.fates(&intents.iter().map(|(_, attempt)| *attempt).collect::<Vec<_>>())?;
        let intents = intents.into_iter().zip(fates).map(|((row, by), fate)| (row, by, fate));
        settle_all(link, &intents.collect::<Vec<_>>())?;
        remove_tombstones(link, &tombstones, horizon)
    }

    /// A stale hint goes once its row has had no other version since the horizon.
    fn sweep_hints(
        &mut self,
        node: &Node,
        known: &Table,
        id: IndexId,
        hints: &[Item],
        horizon: Timestamp,
    ) -> Result<()> {
        let (link, catalog) = (&node.link, node.catalog());
        let table = catalog.table_by_id(known.id).or(catalog.retained_table(known.id));
        let Some((table, index)) = table.and_then(|table| Some((table, table.index(id)?))) else {
            return Ok(());
        };
        if index.state != IndexState::Ready {
            return Ok(());
        }
        let (mut stale, mut rows) = (Vec::new(), Vec::new());
        for (hint, standing) in hints.iter().zip(judge_hints(link, table, index, hints)?) {
            let (_, writer) = keys::split_hint(&hint.address.key)?;
            if !matches!(standing, Standing::Live(..)) && self.is_behind(writer.begun, horizon) {
                stale.extend((standing == Standing::Stale).then_some(hint.address.clone()));
            }
        }
        for hint in &stale {
            rows.push(row_of_hint(table, index, &hint.key, link.layout)?);
        }
        let versions = read::latest(link, &rows)?.into_iter().map(|found| found.visible);
        let mut times = versions.map(|version| version.map(|it| it.committed));
        stale.retain(|_| times.next().flatten().is_none_or(|time| self.is_behind(time, horizon)));
        // Under a later definition, the rows may have other entries than those that were judged.
        if link.marks().fence > catalog.version() {
            return Ok(());
        }
        discard(link, &stale)
    }

    /// A committed record's marker comes before its chunks, so those are never fetched.
    fn sweep_chunks(&mut self, node: &Node, horizon: Timestamp) -> Result<()> {
        let (link, trimmed) = (&node.link, node.trimmed_position()?);
        let partitions = &link.layout.homes();
        let mut rest = keys::starting_with(keys::CHUNKS);
        loop {
            let scan = Scan { partitions, keys: rest.clone(), reverse: false, limit: 1 };
            let Some(first) = link.first_items(scan)?.into_iter().next() else { return Ok(()) };
            let mut id = first.address.key.get(keys::CHUNKS.len()..).unwrap_or_default();
            let attempt = AttemptId::read(&mut id)?;
            let marker = keys::chunks_address(attempt);
            let chunks = keys::starting_with(&marker.key);
            let is_garbage = match first.address == marker {
                true => log::position_of(first.stored.stamp, attempt.home) <= trimmed,
                false => self.is_behind(attempt.begun, horizon),
            };
            if is_garbage {
                link.delete_range(&[attempt.home], &chunks)?;
            }
            rest.start = chunks.end;
        }
    }

    fn is_behind(&mut self, time: Timestamp, horizon: Timestamp) -> bool {
        if time >= horizon {
            self.awaited_horizon = self.awaited_horizon.max(time.next());
        }
        time < horizon
    }
}

fn tables_by_index(catalog: &Catalog) -> BTreeMap<IndexId, Arc<Table>> {
    let tables = catalog.permanent_tables().chain(catalog.retained_tables());
    let tables = tables.chain(catalog.private_tables()).chain(catalog.internal_tables());
    tables
        .flat_map(|table| table.ordinary_indexes().map(|index| (index.id, table.clone())))
        .collect()
}
