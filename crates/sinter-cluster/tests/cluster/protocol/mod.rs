//! Nodes on partitions in memory.

mod commits;
mod reads;
mod rig;
mod wire;
