//! Routing and administration, over servers in memory.

mod admin;
mod rack;
mod routing;
mod urls;

use std::fmt::Debug;
use std::thread;
use std::time::{Duration, Instant};

use sinter_cluster::Link;
use sinter_cluster::backend::{Address, Batch, Partition, Verdict, Write};
use sinter_cluster::servers::Cluster;
use sinter_types::Result;

use self::rack::Rack;

const PARTITIONS: u16 = 6;

/// Ports 1, 2 and 3 hold two partitions each, in order.
fn three_servers() -> Rack {
    let rack = Rack::default();
    assert!(Cluster::init(&rack.contacts(&[1, 2, 3]), 0, PARTITIONS).unwrap());
    rack
}

fn put(partition: u16, key: &[u8]) -> Batch {
    Batch { writes: vec![Write::Put(key.into(), key.into())], ..Batch::new(Partition(partition)) }
}

fn address(partition: u16, key: &[u8]) -> Address {
    Address { partition: Partition(partition), key: key.into() }
}

/// Writes the key to every partition.
#[track_caller]
fn put_everywhere(link: &Link, key: &[u8]) {
    for verdict in link.write((0..PARTITIONS).map(|partition| put(partition, key)).collect()) {
        assert!(matches!(verdict, Verdict::Committed { .. }), "{verdict:?}");
    }
}

fn is_everywhere(link: &Link, key: &[u8]) -> Result<bool> {
    let addresses: Vec<_> = (0..PARTITIONS).map(|partition| address(partition, key)).collect();
    Ok(link.get(&addresses)?.iter().all(Option::is_some))
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T>, phrases: &[impl AsRef<str> + Debug]) {
    let Err(error) = outcome else { panic!("not refused with {phrases:?}") };
    let message = error.message();
    assert!(phrases.iter().all(|phrase| message.contains(phrase.as_ref())), "{message}");
    assert!(!message.contains("secret"), "{message}");
}

#[track_caller]
fn eventually(mut happened: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !happened() {
        assert!(Instant::now() < deadline, "it never happened");
        thread::sleep(Duration::from_millis(10));
    }
}
