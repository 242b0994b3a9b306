//! ASYNC indexes over partitions.
//!
//! Entries are placed as hints are, but belong to no attempt. A batch may land at any later time, and
//! for a moment two nodes may both follow the log. So each partition has a *guard* for the index, which
//! every batch checks and rewrites. A writer reads the guards, then raises the mark's reach, and only
//! then writes. Its batch therefore lands before any later writer's in that partition, or never.

use std::collections::BTreeMap;
use std::time::Duration;

use sinter_catalog::IndexId;
use sinter_store::KeyRange;
use sinter_store::errors::{index_unavailable, mark_moved};
use sinter_store::fed::{EntryPage, EntryView, FedIndex, Fill, Mark, Sink, net_entries};
use sinter_store::format::json;
use sinter_store::format::keys::index_of;
use sinter_types::{Result, Uuid};

use crate::backend::{Address, Batch, Check, Partition, Scan, Version, Write, landed};
use crate::format::keys;
use crate::{Link, Node, Placement};

/// Leaves room for the guard.
const ENTRIES_PER_BATCH: usize = Batch::MAX_KEYS / 4;

impl Sink for Node {
    fn name(&self) -> &'static str {
        "store"
    }

    fn is_shared(&self) -> bool {
        true
    }

    fn interval(&self) -> Duration {
        Duration::from_millis(200)
    }

    /// It takes a snapshot, and reads the log.
    fn opening_cost(&self) -> f64 {
        200.0
    }

    fn mark(&self, index: &FedIndex) -> Result<Option<Mark>> {
        read_mark(&self.link, index.index.id).map(|(mark, _)| mark)
    }

    fn create(&self, index: &FedIndex, mark: &Mark) -> Result<()> {
        let (link, id) = (&self.link, index.index.id);
        let mut writer = Writer::new(link, id)?;
        let (_, version) = read_mark(link, id)?;
        // Without a mark the index counts as missing, and `retain` still finds its entries.
        let version = write_mark(link, id, version, None)?;
        writer.write(link.layout.partitions().into_iter().map(|it| (it, Vec::new())).collect())?;
        let (partitions, whole) = (&link.layout.partitions(), KeyRange::whole(id));
        let mut rest = Some(whole.to_bytes());
        while let Some(keys) = rest {
            let page =
                link.page(Scan { partitions, keys, reverse: false, limit: Batch::MAX_KEYS })?;
            writer.set(page.items.into_iter().map(|item| (item.address, false)))?;
            rest = page.rest;
        }
        write_mark(link, id, Some(version), Some(mark)).map(drop)
    }

    fn advance(&self, index: &FedIndex, from: &Mark, reach: u64, fill: &mut Fill) -> Result<()> {
        let (link, id) = (&self.link, index.index.id);
        let placement = Placement::of(&index.table, &index.index, link.layout);
        let (stored, mut version) = read_mark(link, id)?;
        if stored.as_ref() != Some(from) {
            return Err(mark_moved());
        }
        let mut writer = None;
        let next = fill(&mut |changes| {
            let writer = match &mut writer {
                Some(writer) => writer,
                none => {
                    let writer = none.insert(Writer::new(link, id)?);
                    version = Some(write_mark(link, id, version, Some(&from.reaching(reach)))?);
                    writer
                }
            };
            let place =
                |(key, is_there): (&[u8], _)| Ok((placement.address(key.to_vec())?, is_there));
            writer.set(net_entries(changes).into_iter().map(place).collect::<Result<Vec<_>>>()?)
        })?;
        write_mark(link, id, version, Some(&next)).map(drop)
    }

    fn retain(&self, _: Uuid, is_wanted: &dyn Fn(IndexId) -> bool) -> Result<()> {
        let (link, partitions) = (&self.link, &self.link.layout.partitions());
        let marks = link.read_records(keys::starting_with(keys::MARK))?;
        // Another node may have made the index a moment ago.
        self.refresh_catalog()?;
        let held = marks.iter().filter_map(|it| index_of(it.address.key.strip_prefix(keys::MARK)?));
        for id in held.filter(|id| !is_wanted(*id)) {
            let (whole, mark) = (KeyRange::whole(id), keys::mark_address(id));
            write_mark(link, id, read_mark(link, id)?.1, None)?;
            link.delete_range(partitions, &keys::guards(id))?;
            link.delete_range(partitions, &whole.to_bytes())?;
            link.delete_range(&[mark.partition], &keys::starting_with(&mark.key))?;
        }
        Ok(())
    }

    fn bytes(&self, _: &FedIndex) -> Result<Option<u64>> {
        Ok(None)
    }
}

fn read_mark(link: &Link, index: IndexId) -> Result<(Option<Mark>, Option<Version>)> {
    let stored = link.get_one(keys::mark_address(index))?;
    let mark = stored.as_ref().and_then(|it| json::read("mark", &it.value).ok());
    Ok((mark, stored.map(|it| it.version)))
}

fn write_mark(
    link: &Link,
    index: IndexId,
    expected: Option<Version>,
    mark: Option<&Mark>,
) -> Result<Version> {
    let Address { partition, key } = keys::mark_address(index);
    let checks = vec![Check::Unchanged(key.clone(), expected)];
    let writes = vec![Write::Put(key, json::write(&mark)?.into_bytes())];
    let verdict = link.write(vec![Batch { checks, writes, ..Batch::new(partition) }]).pop();
    landed(verdict)?.ok_or_else(mark_moved)
}

struct Writer<'a> {
    link: &'a Link,
    index: IndexId,
    /// By partition.
    guards: BTreeMap<Partition, Option<Version>>,
}

impl<'a> Writer<'a> {
    fn new(link: &'a Link, index: IndexId) -> Result<Self> {
        let partitions = link.layout.partitions();
        let addresses: Vec<_> =
            partitions.iter().map(|it| keys::guard_address(index, *it)).collect();
        let versions = link.get(&addresses)?.into_iter().map(|stored| Some(stored?.version));
        Ok(Self { link, index, guards: partitions.into_iter().zip(versions).collect() })
    }

    /// Puts each entry that is to be there, and deletes the others.
    fn set(&mut self, entries: impl IntoIterator<Item = (Address, bool)>) -> Result<()> {
        let mut left = BTreeMap::<_, Vec<_>>::new();
        for (Address { partition, key }, is_there) in entries {
            let write = if is_there { Write::Put(key, Vec::new()) } else { Write::Delete(key) };
            left.entry(partition).or_default().push(write);
        }
        while !left.is_empty() {
            let round = left.iter_mut().map(|(partition, writes)| {
                (*partition, writes.split_off(writes.len().saturating_sub(ENTRIES_PER_BATCH)))
            });
            self.write(round.collect())?;
            left.retain(|_, writes| !writes.is_empty());
        }
        Ok(())
    }

    /// One batch for each partition.
    fn write(&mut self, round: Vec<(Partition, Vec<Write>)>) -> Result<()> {
        let partitions: Vec<_> = round.iter().map(|(partition, _)| *partition).collect();
        let batches = round.into_iter().map(|(partition, mut writes)| {
            let guard = keys::guard_address(self.index, partition).key;
            let expected = self.guards.get(&partition).copied().flatten();
            writes.push(Write::Put(guard.clone(), Vec::new()));
            Batch {
                checks: vec![Check::Unchanged(guard, expected)],
                writes,
                ..Batch::new(partition)
            }
        });
        for (partition, verdict) in partitions.into_iter().zip(self.link.write(batches.collect())) {
            self.guards.insert(partition, Some(landed(Some(verdict))?.ok_or_else(mark_moved)?));
        }
        Ok(())
    }
}

struct Entries<'a> {
    link: &'a Link,
    index: FedIndex,
    placement: Placement,
    mark: Mark,
}

pub fn open<'a>(link: &'a Link, index: &FedIndex) -> Result<Option<Box<dyn EntryView + 'a>>> {
    let placement = Placement::of(&index.table, &index.index, link.layout);
    let (mark, _) = read_mark(link, index.index.id)?;
    Ok(mark.map(|mark| Box::new(Entries { link, index: index.clone(), placement, mark }) as _))
}

impl EntryView for Entries<'_> {
    fn mark(&self) -> &Mark {
        &self.mark
    }

    fn page(&self, range: &KeyRange, reverse: bool, limit: usize) -> Result<EntryPage> {
        let partitions = &self.placement.partitions(&range.start, &range.end);
        let keys = range.to_bytes();
        let page = self.link.page(Scan { partitions, keys, reverse, limit })?;
        let (latest, _) = read_mark(self.link, self.index.index.id)?;
        let latest = latest.filter(|latest| latest.build == self.mark.build);
        let replaced = || index_unavailable(&self.index.index.name, "it is being built anew");
        Ok(EntryPage {
            keys: page.items.into_iter().map(|item| item.address.key.into()).collect(),
            rest: page.rest.map(|rest| KeyRange::spanning(rest.start.into(), rest.end.into())),
            reach: latest.ok_or_else(replaced)?.reach,
        })
    }
}
