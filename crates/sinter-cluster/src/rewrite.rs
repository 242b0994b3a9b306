//! Rewriting rows without locking them.
//!
//! A cell gets another image under a check of its version. It keeps its commit time and its writers,
//! so to every reader and writer it is the same version of the row. An undecided intent stays too.

use sinter_catalog::Table;
use sinter_store::format::{retained, row};
use sinter_store::{KeyRange, Visit, Visitor};
use sinter_types::{Interrupt, Result};

use crate::Node;
use crate::backend::{Address, Batch, Check};
use crate::errand::Errand;
use crate::read::{self, Found};
use crate::walk::Walk;

/// A little more than a visitor usually takes.
const ROWS_AT_ONCE: usize = 288;

/// A row as it was read, and what it should hold instead.
pub struct Rewrite {
    pub address: Address,
    pub found: Found,
    pub image: Vec<u8>,
}

pub fn rewrite_rows(
    node: &Node,
    table: &Table,
    range: &KeyRange,
    interrupt: &Interrupt,
    visit: &mut Visitor<'_>,
) -> Result<()> {
    let (mut walk, mut rewrites) = (Walk::over(&node.link, range), Vec::new());
    while walk.rest.is_some() {
        interrupt.check()?;
        for (address, found) in walk.rows(ROWS_AT_ONCE)? {
            let old = found.image().unwrap_or_default();
            let mut values = row::read_whole(table, old)?;
            let verdict = visit(&mut values)?;
            if let Some(image) = retained::rewritten(table, &values, old)? {
                rewrites.push(Rewrite { address, found, image });
            }
            if verdict == Visit::Stop {
                walk.rest = None;
                break;
            }
        }
    }
    let errand = Errand::in_ready(node, table.id, table.primary_key().id);
    apply(&errand, rewrites, |lost, latest| {
        let committed = |found: &Found| found.visible.as_ref().map(|version| version.committed);
        (committed(&lost.found) == committed(latest)).then_some(lost.image)
    })
}

/// If a cell has changed, `again` tells what image it should have now, if any.
pub fn apply(
    errand: &Errand<'_>,
    mut rewrites: Vec<Rewrite>,
    again: impl Fn(Rewrite, &Found) -> Option<Vec<u8>>,
) -> Result<()> {
    while !rewrites.is_empty() {
        let steps = rewrites.into_iter().map(|it| (it.address.partition, it));
        let lost = errand.write(&errand.node.hold_base(), steps, Rewrite::add)?;
        let addresses: Vec<_> = lost.iter().map(|it| it.address.clone()).collect();
        let latest = read::latest(&errand.node.link, &addresses)?.into_iter().zip(addresses);
        let renew = |(lost, (found, address)): (Rewrite, (Found, Address))| {
            let image = found.image().and_then(|_| again(lost, &found))?;
            Some(Rewrite { address, found, image })
        };
        rewrites = lost.into_iter().zip(latest).filter_map(renew).collect();
    }
    Ok(())
}

impl Rewrite {
    fn add(&self, batch: &mut Batch) {
        let (key, mut cell) = (&self.address.key, self.found.cell.clone());
        batch.checks.push(Check::Unchanged(key.clone(), self.found.stored_version));
        let decided = self.found.fate.filter(|_| !self.found.is_contested);
        batch.writes.extend(decided.and_then(|fate| cell.settle(key, fate)));
        cell.current.iter_mut().for_each(|current| current.image = Some(self.image.clone()));
        batch.writes.push(cell.write(key));
    }
}
