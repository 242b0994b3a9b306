//! Rows, read through their intents. A reader looks the outcome up, and never waits for it.

use std::collections::{BTreeMap, BTreeSet};

use sinter_types::Result;

use crate::backend::{Address, Item, Stored, Version};
use crate::format::{AttemptId, Cell, RowVersion};
use crate::{Fate, Link};

/// What one read of a row's key showed. The default is a key that is absent.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Found {
    /// For a check that the cell is unchanged.
    pub stored_version: Option<Version>,
    pub cell: Cell,
    /// Of the cell's intent, learned after the cell was read. Never `Forgotten`.
    pub fate: Option<Fate>,
    /// The latest committed version at some moment of the read. It may be a tombstone.
    pub visible: Option<RowVersion>,
    /// Whether the cell has an intent that was undecided.
    pub is_contested: bool,
}

impl Found {
    pub fn image(&self) -> Option<&[u8]> {
        self.visible.as_ref()?.image.as_deref()
    }

    /// The undecided attempt that has an intent on the row.
    pub fn rival(&self) -> Option<AttemptId> {
        self.cell.intent.as_ref().filter(|_| self.is_contested).map(|intent| intent.attempt)
    }

    fn read(stored: Option<&Stored>) -> Result<Self> {
        let cell = Cell::read(stored)?;
        let (stored_version, visible) = (stored.map(|it| it.version), cell.current.clone());
        Ok(Self { stored_version, cell, visible, ..Self::default() })
    }

    /// The attempt whose fate is still to be learned.
    fn in_doubt(&self) -> Option<AttemptId> {
        self.cell.intent.as_ref().filter(|_| self.fate.is_none()).map(|intent| intent.attempt)
    }

    fn learn(&mut self, fate: Fate) {
        self.fate = Some(fate);
        self.is_contested = fate == Fate::Undecided;
        let next = self.cell.intent.as_ref().and_then(|intent| intent.next.as_ref());
        if let (Some(next), Fate::Committed(committed)) = (next, fate) {
            self.visible = Some(RowVersion { committed, ..next.clone() });
        }
    }
}

/// One result for each row. One round, and another if any has an intent.
pub fn latest(link: &Link, rows: &[Address]) -> Result<Vec<Found>> {
    resolve(link, rows, &link.get(rows)?)
}

/// As [`resolve`], for the cells of a scan.
pub fn resolve_items(link: &Link, items: Vec<Item>) -> Result<Vec<(Address, Found)>> {
    let (rows, cells): (Vec<_>, Vec<_>) =
        items.into_iter().map(|item| (item.address, Some(item.stored))).unzip();
    let found = resolve(link, &rows, &cells)?;
    Ok(rows.into_iter().zip(found).collect())
}

/// As [`latest`], for cells that have just been read.
pub fn resolve(link: &Link, rows: &[Address], cells: &[Option<Stored>]) -> Result<Vec<Found>> {
    let mut all = cells.iter().map(|it| Found::read(it.as_ref())).collect::<Result<Vec<_>>>()?;
    loop {
        let attempts = Vec::from_iter(BTreeSet::from_iter(all.iter().filter_map(Found::in_doubt)));
        if attempts.is_empty() {
            return Ok(all);
        }
        let fates: BTreeMap<_, _> = attempts.iter().zip(link.fates(&attempts)?).collect();
        let (mut forgotten, mut addresses) = (Vec::new(), Vec::new());
        for (found, address) in all.iter_mut().zip(rows) {
            match found.in_doubt().and_then(|attempt| fates.get(&attempt)) {
                None => {}
                Some(Fate::Forgotten) => {
                    forgotten.push(found);
                    addresses.push(address.clone());
                }
                Some(&fate) => found.learn(fate),
            }
        }
        for (found, cell) in forgotten.into_iter().zip(link.get(&addresses)?) {
            let attempt = found.in_doubt();
            *found = Found::read(cell.as_ref())?;
            if found.in_doubt() == attempt {
                found.learn(Fate::Aborted);
            }
        }
    }
}
