//! The contract of a backend, as one suite that each of them must pass.
//!
//! A real server's tests need its URL in the environment. They keep to names of their own there.

mod batches;
mod concurrency;
mod kvrocks;
mod mysql;
mod process;
mod reads;
mod relay;
mod servers;

use std::ops::Range;

use sinter_cluster::Timestamp;
use sinter_cluster::backend::{
    Address, Backend, Batch, Item, Key, Partition, Scan, Server, ServerUrl, Stored, Verdict,
    Version, Write,
};

const PARTITIONS: [Partition; 4] = [Partition(0), Partition(1), Partition(2), Partition(7)];
const ONE: Partition = PARTITIONS[1];
const OTHER: Partition = PARTITIONS[3];
/// No server holds it.
const MISSING: Partition = Partition(5);

/// Makes servers that belong to one test, and removes what they stored when it is dropped.
trait Rig {
    /// Two new servers of one cluster, which Sinter has never used.
    fn urls(&self) -> [ServerUrl; 2];

    /// Each client has its own connections, as a node has.
    fn connect(&self, url: &ServerUrl) -> Box<dyn Server>;

    /// The first server holds `PARTITIONS`, and the second none.
    fn prepared(&self) -> [Box<dyn Server>; 2] {
        let urls = self.urls();
        let servers = urls.each_ref().map(|url| self.connect(url));
        servers[0].prepare(&PARTITIONS, &urls).unwrap();
        servers[1].prepare(&[], &urls).unwrap();
        servers
    }
}

/// Declares each test for each backend. The first kind is given a backend that holds `PARTITIONS`,
/// and the second a [`Rig`].
macro_rules! suite {
    (backends: $backends:tt, servers: $servers:tt) => {
        suite!(@memory $backends);
        suite!(@real on_mysql, mysql::Databases::on("SINTER_TEST_MYSQL"), $backends, $servers);
        suite!(@real on_mariadb, mysql::Databases::on("SINTER_TEST_MARIADB"), $backends, $servers);
        suite!(@real on_kvrocks, kvrocks::Pair::start(), $backends, $servers);
    };
    (@memory [$($module:ident::$test:ident,)*]) => {
        mod in_memory {
            use super::*;
            $(#[test]
            fn $test() {
                $module::$test(&sinter_cluster::backend::Memory::new(&PARTITIONS));
            })*
        }
    };
    (@real $name:ident, $rig:expr, [$($module:ident::$test:ident,)*],
        [$($server_module:ident::$server_test:ident,)*]) => {
        mod $name {
            use super::*;
            $(#[test]
            #[ignore = "needs real servers"]
            fn $test() {
                let rig = $rig;
                $module::$test(&*rig.prepared()[0]);
            })*
            $(#[test]
            #[ignore = "needs real servers"]
            fn $server_test() {
                $server_module::$server_test(&$rig);
            })*
        }
    };
}

suite! {
    backends: [
        batches::writes_are_made_in_order_under_one_version,
        batches::a_key_check_needs_the_very_version,
        batches::a_range_check_sees_only_its_range,
        batches::a_refused_batch_changes_nothing,
        batches::the_fence_comes_before_the_horizon_and_that_before_checks,
        batches::marks_only_rise,
        batches::a_decision_ticks_the_clock_and_is_logged,
        batches::batches_of_one_call_are_checked_in_order_and_fail_alone,
        batches::a_batch_may_be_of_full_size,
        batches::seeded_batches_end_as_in_memory,
        reads::keys_and_values_are_any_bytes,
        reads::large_values_come_back_whole,
        reads::a_get_answers_each_address,
        reads::a_missing_partition_is_never_empty,
        reads::pages_follow_a_model,
        reads::pages_follow_a_model_with_long_keys,
        reads::many_long_keys_may_share_their_start,
        reads::deleting_a_range_spares_all_else,
        concurrency::no_update_is_lost,
        concurrency::no_page_is_torn,
        concurrency::stamps_and_versions_rise_strictly,
        concurrency::one_rival_takes_an_empty_range,
    ],
    servers: [
        servers::a_survey_tells_what_was_prepared,
        servers::a_label_is_replaced_only_if_unchanged,
        servers::a_new_epoch_keeps_the_data,
        servers::two_clients_lose_no_update,
        servers::a_move_keeps_versions_stamps_and_marks,
        servers::a_partition_that_returns_revives_nothing,
        servers::a_move_under_writers_loses_nothing,
    ]
}

fn put(key: impl AsRef<[u8]>, value: impl AsRef<[u8]>) -> Write {
    Write::Put(key.as_ref().to_vec(), value.as_ref().to_vec())
}

fn delete(key: impl AsRef<[u8]>) -> Write {
    Write::Delete(key.as_ref().to_vec())
}

fn batch(partition: Partition, writes: impl IntoIterator<Item = Write>) -> Batch {
    Batch { writes: writes.into_iter().collect(), ..Batch::new(partition) }
}

fn range(start: impl AsRef<[u8]>, end: impl AsRef<[u8]>) -> Range<Key> {
    start.as_ref().to_vec()..end.as_ref().to_vec()
}

/// Holds every key that these tests write.
fn everything() -> Range<Key> {
    range([], [u8::MAX; 20_000])
}

fn verdict(backend: &dyn Backend, batch: Batch) -> Verdict {
    let (mut verdicts, _) = backend.write(&[batch]);
    assert_eq!(verdicts.len(), 1);
    verdicts.remove(0)
}

#[track_caller]
fn commit(backend: &dyn Backend, batch: Batch) -> (Version, Timestamp) {
    match verdict(backend, batch) {
        Verdict::Committed { version, stamp } => (version, stamp),
        other => panic!("not committed: {other:?}"),
    }
}

fn address(partition: Partition, key: impl AsRef<[u8]>) -> Address {
    Address { partition, key: key.as_ref().to_vec() }
}

fn get(backend: &dyn Backend, partition: Partition, key: impl AsRef<[u8]>) -> Option<Stored> {
    backend.get(&[address(partition, key)]).unwrap().0.remove(0)
}

fn value(backend: &dyn Backend, partition: Partition, key: impl AsRef<[u8]>) -> Option<Vec<u8>> {
    get(backend, partition, key).map(|stored| stored.value)
}

/// Follows the pages to the end, and checks that each leaves less of the range, and none of itself.
fn scan_to_end(backend: &dyn Backend, mut scan: Scan<'_>) -> Vec<Item> {
    let mut items = Vec::new();
    loop {
        let page = backend.scan(std::slice::from_ref(&scan)).unwrap().0.remove(0);
        let is_left = |item: &Item| page.rest.iter().any(|rest| rest.contains(&item.address.key));
        assert!(!page.items.iter().any(is_left));
        items.extend(page.items);
        let Some(rest) = page.rest else { return items };
        match scan.reverse {
            true => assert!(rest.start == scan.keys.start && rest.end < scan.keys.end),
            false => assert!(rest.start > scan.keys.start && rest.end == scan.keys.end),
        }
        scan.keys = rest;
    }
}

fn contents(backend: &dyn Backend, partition: Partition) -> Vec<Item> {
    let scan = Scan { partitions: &[partition], keys: everything(), reverse: false, limit: 500 };
    scan_to_end(backend, scan)
}

fn keys_of(items: &[Item]) -> Vec<&[u8]> {
    items.iter().map(|item| item.address.key.as_slice()).collect()
}
