//! How `--memory` is divided.

use bytesize::ByteSize;
use sinter_store::RocksStore;
use sinter_types::limits::{MIN_CACHE_BYTES, MIN_MEMORY_BYTES};
use sysinfo::System;

use crate::{Config, StartError};

/// A machine that nobody has given to Sinter may have other work.
const MAX_UNASKED_CACHE_BYTES: u64 = 1 << 30;
const MAX_SEARCH_WRITER_BYTES: usize = 128 << 20;

#[derive(Clone, Copy)]
pub struct Budget {
    pub cache_bytes: usize,
    /// For statements, transactions and builds.
    pub work_bytes: usize,
}

impl Budget {
    pub fn of(config: &Config) -> Result<Self, StartError> {
        let memory = config.memory.map_or_else(|| machine_bytes() / 2, |size| size.as_u64());
        if memory < MIN_MEMORY_BYTES {
            return Err(StartError::TooLittleMemory(ByteSize(memory)));
        }
        let cache = match (config.cache, config.memory) {
            (Some(size), _) => size.as_u64(),
            (None, Some(_)) => memory / 2,
            (None, None) => MAX_UNASKED_CACHE_BYTES.min(memory / 2),
        };
        let most = memory - memory / 8;
        if !(MIN_CACHE_BYTES..=most).contains(&cache) {
            return Err(StartError::BadCache { given: ByteSize(cache), most: ByteSize(most) });
        }
        // A node of a cluster has no RocksDB.
        let cache = if config.servers().is_empty() { cache } else { 0 };
        let narrow = |bytes| usize::try_from(bytes).unwrap_or(usize::MAX);
        Ok(Self { cache_bytes: narrow(cache), work_bytes: narrow(memory - cache) })
    }

    /// The rest is RocksDB's, which has its own allocator and keeps to its share.
    pub fn heap_bytes(self) -> usize {
        self.work_bytes + RocksStore::point_cache_bytes(self.cache_bytes)
    }

    /// Freed blocks between live ones stay with the process, and add up over time.
    pub fn give_back_excess(self) {
        if resident_bytes() > Some(self.cache_bytes.saturating_add(self.work_bytes)) {
            sinter_types::heap::trim();
        }
    }

    /// What sorts, groupings and joins share before they spill.
    pub fn operator_bytes(self) -> usize {
        self.work_bytes / 4
    }

    pub fn search_writer_bytes(self) -> usize {
        (self.work_bytes / 16).min(MAX_SEARCH_WRITER_BYTES)
    }
}

impl Config {
    /// For a program whose allocator counts.
    #[doc(hidden)]
    pub fn bound_heap(&self) -> Result<(), StartError> {
        Budget::of(self).map(|budget| sinter_types::heap::set_limit(budget.heap_bytes()))
    }
}

/// A container's, where the process is in one.
fn machine_bytes() -> u64 {
    let mut system = System::new();
    system.refresh_memory();
    system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory)
}

/// `None` on a system without `/proc`.
pub fn resident_bytes() -> Option<usize> {
    let pages = std::fs::read_to_string("/proc/self/statm").ok()?;
    let field = |place| pages.split(' ').nth(place)?.parse::<usize>().ok();
    Some(field(1)?.saturating_sub(field(2)?) * rustix::param::page_size())
}
