//! Nodes on partitions in memory.

mod builds;
mod cleaning;
mod commits;
mod ids;
mod nodes;
mod reads;
pub mod rig;
mod wire;
