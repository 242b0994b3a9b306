//! Closing a time: making sure that nothing more is decided at or below it.

use sinter_types::Result;

use crate::backend::Marks;
use crate::{Node, Timestamp};

/// Closes a time that is at or above every commit acknowledged before the call. It needs every
/// server that holds rows, and writes only to the partitions that are behind.
pub fn close_highest(node: &Node) -> Result<Timestamp> {
    let homes = node.link.layout.homes();
    let clocks: Vec<_> = node.link.status(&homes)?.iter().map(|it| it.marks.clock).collect();
    let highest = clocks.iter().copied().max().unwrap_or_default();
    let behind = homes.into_iter().zip(clocks).filter(|(_, clock)| *clock < highest);
    let marks = Marks { clock: highest, ..Marks::default() };
    node.link.raise(behind.map(|(partition, _)| partition), marks)?;
    node.learn_closed(highest);
    Ok(highest)
}
