//! Closing a timestamp: once every partition's clock has reached it, nothing commits at or below it.

use sinter_types::Result;
use sinter_types::errors::internal;

use crate::backend::{Batch, Verdict};
use crate::{Node, Timestamp};

/// Returns a closed time that is at or above that of every commit before the call.
pub fn close_highest(node: &Node) -> Result<Timestamp> {
    let partitions = node.link.layout.partitions();
    let statuses = node.link.status(&partitions)?;
    let highest = statuses.iter().map(|status| status.marks.clock).max().unwrap_or_default();
    let behind = partitions.iter().zip(&statuses).filter(|(_, it)| it.marks.clock < highest);
    // The link raises each batch to the node's clock, which those replies have raised.
    for verdict in node.link.write(behind.map(|(&partition, _)| Batch::new(partition)).collect()) {
        match verdict {
            Verdict::Committed { .. } => {}
            Verdict::Failed(error) | Verdict::Unknown(error) => return Err(error),
            _ => return Err(internal("an empty batch was refused")),
        }
    }
    node.learn_closed(highest);
    Ok(highest)
}
