//! Nodes on partitions in memory.

mod commits;
mod rig;
mod wire;
