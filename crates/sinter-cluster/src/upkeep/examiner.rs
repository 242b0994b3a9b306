//! Judging rows and hints. The rows are taken to be the truth, and a stale hint is no fault.

use sinter_catalog::{Index, Table};
use sinter_store::format::entry::sound_row;
use sinter_store::format::row;
use sinter_store::{Fault, FaultKind, naming};
use sinter_types::{Result, Row};

use crate::backend::{Address, Item};
use crate::duplicates::Duplicates;
use crate::format::{Cell, keys};
use crate::hints::{hints_of, row_of_hint};
use crate::read::{self, Found};
use crate::walk::{self, FoundRow};
use crate::{Link, Placement};

pub struct Examiner<'a> {
    pub link: &'a Link,
    pub table: &'a Table,
}

pub struct Finding {
    pub fault: Fault,
    /// `None` if only the table's owner can decide what is right.
    pub mend: Option<Mend>,
}

pub enum Mend {
    Add(Address),
    Remove(Address),
}

pub struct SoundRow {
    address: Address,
    found: Found,
    values: Row,
}

impl Examiner<'_> {
    /// Parts the cells into rows that can be read and are in their place, and findings on the others.
    pub fn read_rows(&self, cells: Vec<Item>) -> Result<(Vec<SoundRow>, Vec<Finding>)> {
        let (readable, broken): (Vec<_>, Vec<_>) =
            cells.into_iter().partition(|cell| Cell::read(Some(&cell.stored)).is_ok());
        let mut damaged: Vec<_> = broken.into_iter().map(|cell| cell.address).collect();
        let mut rows = Vec::new();
        for row in walk::rows_in(self.link, readable)? {
            match self.sound(row) {
                Ok(row) => rows.push(row),
                Err(address) => damaged.push(address),
            }
        }
        let primary = self.table.primary_key();
        let finding = |row: Address| {
            let name = naming::describe_entry(self.table, primary, &row.key, &[]);
            Finding {
                fault: Fault::new(self.table, primary, FaultKind::DamagedRow, name),
                mend: None,
            }
        };
        Ok((rows, damaged.into_iter().map(finding).collect()))
    }

    /// A hint is there for as long as its row remembers it. So it is missing if the row does that
    /// before and after the look for it.
    pub fn missing_hints(&self, index: &Index, rows: &[SoundRow]) -> Result<Vec<Finding>> {
        let (mut hints, mut owners) = (Vec::new(), Vec::new());
        for row in rows {
            let Some(writer) = row.found.visible.as_ref().map(|it| it.writer(index.id)) else {
                continue;
            };
            hints.extend(hints_of(self.table, index, &row.values, writer, self.link.layout)?);
            owners.resize(hints.len(), row);
        }
        let stored = self.link.get(&hints)?;
        let wanted = hints.into_iter().zip(owners).zip(stored);
        let absent: Vec<_> = wanted.filter(|(_, it)| it.is_none()).map(|(it, _)| it).collect();
        let addresses: Vec<_> = absent.iter().map(|(_, row)| row.address.clone()).collect();
        let latest = read::latest(self.link, &addresses)?;
        let writer =
            |found: &Found| found.image().and(found.visible.as_ref()).map(|it| it.writer(index.id));
        let missing = absent
            .into_iter()
            .zip(latest)
            .filter(|((_, row), now)| writer(&row.found) == writer(now));
        let finding = |((hint, row), _): ((Address, &SoundRow), Found)| {
            let name = naming::describe_primary_key(self.table, &row.values);
            let fault = Fault::new(self.table, index, FaultKind::MissingEntry, name);
            Finding { fault, mend: Some(Mend::Add(hint)) }
        };
        Ok(missing.map(finding).collect())
    }

    /// Finds the hints that no row could have, and duplicates. `hints` is a stretch of whole runs.
    pub fn examine_hints(&self, index: &Index, hints: Vec<Item>) -> Result<Vec<Finding>> {
        let placement = Placement::of(self.table, index, self.link.layout);
        let (sound, strays): (Vec<_>, Vec<_>) =
            hints.into_iter().partition(|Item { address, .. }| {
                row_of_hint(self.table, index, &address.key, self.link.layout).is_ok()
                    && placement.address(address.key.clone()).is_ok_and(|due| due == *address)
            });
        let mut findings = Vec::new();
        for Item { address, .. } in strays {
            let parts = keys::split_hint(&address.key).map_or(&address.key[..], |(parts, _)| parts);
            let name = naming::describe_entry(self.table, index, parts, &[]);
            let fault = Fault::new(self.table, index, FaultKind::StrayEntry, name);
            findings.push(Finding { fault, mend: Some(Mend::Remove(address)) });
        }
        let name = |image| {
            row::read_whole(self.table, image)
                .map(|row| naming::describe_primary_key(self.table, &row))
        };
        for duplicate in &Duplicates::new(self.link, self.table, index).among(sound)? {
            let kind = FaultKind::Duplicate { other_row: name(&duplicate.first)? };
            let fault = Fault::new(self.table, index, kind, name(&duplicate.second)?);
            findings.push(Finding { fault, mend: None });
        }
        Ok(findings)
    }

    fn sound(&self, (address, found): FoundRow) -> Result<SoundRow, Address> {
        let placement = Placement::of(self.table, self.table.primary_key(), self.link.layout);
        let is_in_place = placement.address(address.key.clone()).is_ok_and(|due| due == address);
        match found.image().and_then(|image| sound_row(self.table, &address.key, image)) {
            Some(values) if is_in_place => Ok(SoundRow { address, found, values }),
            _ => Err(address),
        }
    }
}
