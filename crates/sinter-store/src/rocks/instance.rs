//! How RocksDB is configured and opened.

use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use rocksdb::perf::{PerfStatsLevel, set_perf_stats};
use rocksdb::{
    BlockBasedOptions, Cache, ColumnFamily, ColumnFamilyDescriptor, DB, DBCompressionType,
    DBRecoveryMode, DEFAULT_COLUMN_FAMILY_NAME, DataBlockIndexType, LogLevel, Options, WriteBatch,
    WriteBufferManager, WriteOptions, properties,
};
use sinter_catalog::IndexId;
use sinter_types::{Error, Interrupt, Result, errors::internal};

use crate::{KeyRange, errors};

const LOG_FAMILY: &str = "changes";

const MIB: usize = 1 << 20;
/// A crash replays at most about this much.
const MAX_WAL_BYTES: u64 = 128 << 20;
const DEFAULT_WINDOW_BITS: i32 = -14;
const HASTY_LZ4_LEVEL: i32 = -12;
const ZSTD_LEVEL: i32 = 1;
const BLOOM_BITS_PER_KEY: f64 = 10.0;
/// RocksDB starts to compact at 4 files in level 0, and slows every write down at 20.
const CROWDED_LEVEL_0_FILES: u64 = 8;
/// One more stops every write.
const CROWDED_FULL_MEMTABLES: u64 = 2;
const CROWDING_POLL_INTERVAL: Duration = Duration::from_millis(20);
/// Compaction may have failed, which only a write finds out.
const CROWDING_PATIENCE: Duration = Duration::from_secs(10);

/// Rows, index entries and the catalog, together so that one ingest can cover them all.
pub fn data_family(db: &DB) -> Result<&ColumnFamily> {
    family(db, DEFAULT_COLUMN_FAMILY_NAME)
}

pub fn log_family(db: &DB) -> Result<&ColumnFamily> {
    family(db, LOG_FAMILY)
}

fn family<'a>(db: &'a DB, name: &str) -> Result<&'a ColumnFamily> {
    db.cf_handle(name).ok_or_else(|| internal("a column family is missing"))
}

/// RocksDB counts every key comparison unless each thread tells it not to.
pub fn prepare_thread() {
    set_perf_stats(PerfStatsLevel::Disable);
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Durability {
    /// The write-ahead log is sequential, so any later sync covers the write.
    WithNextSync,
    Synced,
}

pub fn add_index_deletion(index: IndexId, batch: &mut WriteBatch) {
    let range = KeyRange::whole(index);
    batch.delete_range(range.start, range.end);
}

pub fn write(db: &DB, batch: WriteBatch, durability: Durability) -> Result<()> {
    let mut options = WriteOptions::new();
    options.set_sync(durability == Durability::Synced);
    db.write_opt(batch, &options).map_err(errors::storage)
}

/// `None` deletes the key.
pub fn set(key: &[u8], value: Option<impl AsRef<[u8]>>, batch: &mut WriteBatch) {
    match value {
        Some(value) => batch.put(key, value),
        None => batch.delete(key),
    }
}

/// The batch is then in the write-ahead log, as far as the system has kept it.
pub fn is_failed_sync(error: &Error) -> bool {
    ["While fdatasync", "While fsync"].iter().any(|call| error.message().contains(call))
}

/// Holds a bulk write back while flushing or compaction is behind, so that it stalls no commit.
pub fn yield_to_compaction(db: &DB, interrupt: &Interrupt) -> Result<()> {
    let count = |name: &properties::PropName| db.property_int_value(name).ok().flatten();
    let started = Instant::now();
    while (level_0_files(db) >= CROWDED_LEVEL_0_FILES
        || count(properties::NUM_IMMUTABLE_MEM_TABLE) >= Some(CROWDED_FULL_MEMTABLES))
        && started.elapsed() < CROWDING_PATIENCE
    {
        interrupt.check()?;
        thread::sleep(CROWDING_POLL_INTERVAL);
    }
    Ok(())
}

/// Keeps so many ingested files in level 0 from slowing writes down, or stopping them.
pub fn tolerate_files(db: &DB, count: usize) -> Result<()> {
    let [slowing, stopping] = [20, 36].map(|usual| (usual + count).to_string());
    let triggers =
        [("level0_slowdown_writes_trigger", &*slowing), ("level0_stop_writes_trigger", &*stopping)];
    db.set_options(&triggers).map_err(errors::storage)
}

pub fn level_0_files(db: &DB) -> u64 {
    db.property_int_value(properties::num_files_at_level(0)).ok().flatten().unwrap_or(0)
}

/// Blocks, filters and memtables share `memory_bytes`.
pub fn open(path: &Path, memory_bytes: usize, create: bool) -> Result<DB, rocksdb::Error> {
    let cache = Cache::new_hyper_clock_cache(memory_bytes, 0);
    let memtable_bytes = (memory_bytes / 16).clamp(2 * MIB, 64 * MIB);
    let memtables = WriteBufferManager::new_write_buffer_manager_with_cache(
        6 * memtable_bytes,
        false,
        cache.clone(),
    );

    let mut options = Options::default();
    options.create_if_missing(create);
    options.create_missing_column_families(create);
    // The default mode opens a log that is damaged in the middle, and drops the commits after that.
    options.set_wal_recovery_mode(DBRecoveryMode::TolerateCorruptedTailRecords);
    options.set_max_total_wal_size(MAX_WAL_BYTES);
    // Rows and their change records stay together even if a failed write makes the log useless.
    options.set_atomic_flush(true);
    options.set_write_buffer_manager(&memtables);
    options.set_max_background_jobs(
        std::thread::available_parallelism().map_or(2, |cores| cores.get().clamp(2, 8) as i32),
    );
    options.set_bytes_per_sync(MIB as u64);
    options.set_avoid_unnecessary_blocking_io(true);
    // Commits are grouped before they get here, so there is no other writer to spin for.
    options.set_enable_write_thread_adaptive_yield(false);
    options.set_allow_concurrent_memtable_write(false);
    options.set_log_level(LogLevel::Warn);
    options.set_keep_log_file_num(2);
    options.set_stats_dump_period_sec(0);
    let options = options.get_options_from_string("allow_fallocate=false")?;

    let families = [
        ColumnFamilyDescriptor::new(
            DEFAULT_COLUMN_FAMILY_NAME,
            data_options(&cache, memtable_bytes)?,
        ),
        ColumnFamilyDescriptor::new(LOG_FAMILY, log_options(&cache, memtable_bytes)?),
    ];
    DB::open_cf_descriptors(&options, path, families)
}

/// For files that are built outside RocksDB and then ingested.
pub fn file_options(serves_lookups: bool) -> Options {
    let mut options = Options::default();
    let blocks = if serves_lookups { data_blocks() } else { scanned_blocks() };
    options.set_block_based_table_factory(&blocks);
    options.set_compression_type(DBCompressionType::Lz4);
    // Compaction packs them properly later.
    options.set_compression_options(DEFAULT_WINDOW_BITS, HASTY_LZ4_LEVEL, 0, 0);
    options
}

fn scanned_blocks() -> BlockBasedOptions {
    let mut blocks = BlockBasedOptions::default();
    blocks.set_block_size(8 << 10);
    // A seek walks from the last restart to its key, and each entry on the way is a cache miss.
    blocks.set_block_restart_interval(8);
    blocks
}

fn data_blocks() -> BlockBasedOptions {
    let mut blocks = scanned_blocks();
    blocks.set_bloom_filter(BLOOM_BITS_PER_KEY, false);
    blocks.set_data_block_index_type(DataBlockIndexType::BinaryAndHash);
    blocks
}

fn family_options(mut blocks: BlockBasedOptions, cache: &Cache, memtable_bytes: usize) -> Options {
    blocks.set_block_cache(cache);
    blocks.set_cache_index_and_filter_blocks(true);
    blocks.set_pin_l0_filter_and_index_blocks_in_cache(true);
    let mut options = Options::default();
    options.set_block_based_table_factory(&blocks);
    options.set_compression_type(DBCompressionType::Lz4);
    options.set_write_buffer_size(memtable_bytes);
    options.set_max_write_buffer_number(3);
    options
}

fn data_options(cache: &Cache, memtable_bytes: usize) -> Result<Options, rocksdb::Error> {
    let mut options = family_options(data_blocks(), cache, memtable_bytes);
    options.set_bottommost_compression_type(DBCompressionType::Zstd);
    options.set_bottommost_compression_options(DEFAULT_WINDOW_BITS, ZSTD_LEVEL, 0, 0, true);
    options.set_memtable_whole_key_filtering(true);
    options.set_memtable_prefix_bloom_ratio(0.02);
    // Queues and purges leave runs of tombstones, which every scan would otherwise step over.
    options.add_compact_on_deletion_collector_factory(32 << 10, 16 << 10, 0.5);
    // Each range deletion in a memtable makes the next read sort them all again.
    let mut options = options.get_options_from_string("memtable_max_range_deletions=256")?;
    // Otherwise each ingested file is rewritten at once, while its build still takes its own share.
    options.get_options_from_string("bottommost_file_compaction_delay=600")
}

fn log_options(cache: &Cache, memtable_bytes: usize) -> Result<Options, rocksdb::Error> {
    let mut blocks = BlockBasedOptions::default();
    blocks.set_block_size(64 << 10);
    // A record is written once, so rewriting its file would free nothing.
    let never = format!("bottommost_file_compaction_delay={}", i32::MAX);
    family_options(blocks, cache, memtable_bytes).get_options_from_string(never)
}
