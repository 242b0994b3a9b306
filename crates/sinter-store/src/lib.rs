//! The Store contract, its formats and locks, and the RocksDB store.
