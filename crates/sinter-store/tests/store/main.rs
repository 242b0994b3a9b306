//! The `Store` contract, tested on RocksDB.

#![cfg(test)]

mod bulk;
mod durability;
mod fixture;
mod isolation;
mod locks;
mod model;
mod ranges;
mod schema;
