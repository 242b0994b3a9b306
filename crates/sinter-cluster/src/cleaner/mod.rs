//! Moving the horizon, and deleting what lies behind it.
//!
//! The *horizon* is a closed time at or below the base of every statement, snapshot and commit. A
//! partition that has it refuses older attempts, and a read below it fails. So nothing that the
//! cleaner deletes can change an answer.
//!
//! - [`collect`] follows the outcomes, each of which lists its commit's debris.
//! - [`Sweep`] walks all keys, slowly, for what crashed attempts and late batches left.
//!
//! The leader cleans, but any number of nodes could at once. With nothing to delete, it writes nothing.

mod collect;
mod sweep;

use std::time::Duration;

use sinter_types::Result;

use self::collect::{collect, has_outcomes};
use self::sweep::Sweep;
use crate::backend::Marks;
use crate::{Node, Timestamp};

#[derive(Default)]
pub struct Cleaner {
    /// Closed by the previous step. The horizon stays that far behind, for nodes that are joining.
    closed: Timestamp,
    /// Every partition has this horizon, and all debris behind it is gone.
    collected: Timestamp,
    sweep: Sweep,
}

impl Cleaner {
    /// The rest between two steps.
    pub const INTERVAL: Duration = Duration::from_millis(500);

    pub fn step(&mut self, node: &Node) -> Result<()> {
        if !node.is_leader() {
            return Ok(());
        }
        if self.sweep.awaited_horizon > self.collected || has_outcomes(&node.link)? {
            self.advance(node)?;
        }
        self.sweep.step(node, self.collected)
    }

    fn advance(&mut self, node: &Node) -> Result<()> {
        let horizon = node.oldest_base_of_all()?.min(self.closed);
        // While a long snapshot holds the horizon, closing more would only be writing in vain.
        if horizon == self.closed {
            self.closed = close_past(node, self.sweep.awaited_horizon)?;
        }
        if horizon > self.collected {
            let marks = Marks { clock: horizon, horizon, fence: 0 };
            node.link.raise(node.link.layout.partitions().into_iter(), marks)?;
            collect(&node.link, horizon)?;
            self.collected = horizon;
        }
        Ok(())
    }
}

/// Closes the present, and at least `time`, which may come from a clock that runs ahead.
fn close_past(node: &Node, time: Timestamp) -> Result<Timestamp> {
    let clock = node.link.tick().max(time);
    let marks = Marks { clock, ..Marks::default() };
    node.link.raise(node.link.layout.homes().into_iter(), marks)?;
    node.learn_closed(clock);
    Ok(clock)
}
