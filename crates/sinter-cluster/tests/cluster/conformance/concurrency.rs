//! Batches and reads from many threads.

use std::thread;

use sinter_cluster::backend::Check;
use sinter_cluster::format::keys::{LOG, log_key, starting_with};

use super::*;

const THREADS: usize = 6;
const ROUNDS: usize = 20;

/// Gives each thread its number, and collects what they return.
fn side_by_side<T: Send>(work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    thread::scope(|scope| {
        let work = &work;
        let threads: Vec<_> =
            (0..THREADS).map(|number| scope.spawn(move || work(number))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

pub fn no_update_is_lost(backend: &dyn Backend) {
    count_together(&[backend]);
}

/// Each thread lengthens a value in two partitions, through one of the clients.
pub fn count_together(clients: &[&dyn Backend]) {
    side_by_side(|thread| {
        let backend = clients[thread % clients.len()];
        let lengthening = |&partition: &Partition| {
            let old = get(backend, partition, "count");
            let checks = vec![Check::Unchanged("count".into(), old.as_ref().map(|it| it.version))];
            let value = vec![0; old.map_or(0, |old| old.value.len()) + 1];
            Batch { checks, ..batch(partition, [put("count", value)]) }
        };
        for _ in 0..ROUNDS {
            let mut left = if thread < THREADS / 2 { vec![ONE, OTHER] } else { vec![OTHER, ONE] };
            while !left.is_empty() {
                let (verdicts, _) =
                    backend.write(&left.iter().map(lengthening).collect::<Vec<_>>());
                let mut verdicts = verdicts.into_iter();
                left.retain(|_| match verdicts.next().unwrap() {
                    Verdict::Committed { .. } => false,
                    Verdict::Conflict(0) => true,
                    other => panic!("{other:?}"),
                });
            }
        }
    });
    for partition in [ONE, OTHER] {
        assert_eq!(value(clients[0], partition, "count").unwrap().len(), THREADS * ROUNDS);
    }
}

/// Each batch leaves ten keys, of one of two sets, and raises the fence to their value.
pub fn no_page_is_torn(backend: &dyn Backend) {
    let replacing = |round: u8, size: usize| {
        let key = |set: u8, number: u8| [number, set % 2];
        let writes = (0..10)
            .flat_map(|it| [delete(key(round + 1, it)), put(key(round, it), vec![round; size])]);
        let mut batch = batch(ONE, writes);
        batch.raise.fence = round.into();
        commit(backend, batch);
    };
    replacing(0, 1);
    side_by_side(|thread| {
        for round in 1..=2 * ROUNDS as u8 {
            if thread < 2 {
                replacing(round, [1, 20_000][thread]);
                continue;
            }
            let partitions = if thread % 2 == 0 { &PARTITIONS[..] } else { &[ONE] };
            let scan =
                Scan { partitions, keys: range([0], [11]), reverse: round % 2 == 0, limit: 100 };
            let (pages, marks) = backend.scan(&[scan]).unwrap();
            let items = &pages[0].items;
            assert!(items.len() == 10 || pages[0].rest.is_some());
            assert!(items.iter().all(|item| item.stored == items[0].stored));
            assert!(items.iter().all(|item| u64::from(item.stored.value[0]) <= marks.fence));
        }
    });
}

pub fn stamps_and_versions_rise_strictly(backend: &dyn Backend) {
    let by_thread = side_by_side(|thread| {
        let decide = |_| {
            let closed = backend.status(&[ONE]).unwrap()[0].marks.clock;
            let deciding = Batch { decision: Some(vec![thread as u8]), ..Batch::new(ONE) };
            let (version, stamp) = commit(backend, deciding);
            assert!(stamp > closed);
            let stored = Stored { version, stamp, value: vec![thread as u8] };
            Item { address: address(ONE, log_key(stamp, ONE)), stored }
        };
        (0..ROUNDS).map(decide).collect::<Vec<_>>()
    });
    let mut decided = by_thread.concat();
    decided.sort_by_key(|item| item.stored.version);
    assert!(decided.is_sorted_by(|earlier, later| {
        earlier.stored.version < later.stored.version && earlier.stored.stamp < later.stored.stamp
    }));
    let log = Scan { partitions: &[ONE], keys: starting_with(LOG), reverse: false, limit: 50 };
    assert_eq!(scan_to_end(backend, log), decided);
}

/// This is how a unique value is claimed.
pub fn one_rival_takes_an_empty_range(backend: &dyn Backend) {
    let wins = side_by_side(|thread| {
        let wins = |&value: &u8| {
            let checks = vec![Check::NoneNewer(range([value], [value + 1]), Version::default())];
            let claim = Batch { checks, ..batch(ONE, [put([value, thread as u8], "")]) };
            matches!(verdict(backend, claim), Verdict::Committed { .. })
        };
        (0..ROUNDS as u8).filter(wins).count()
    });
    assert_eq!(wins.iter().sum::<usize>(), ROUNDS);
    let values = contents(backend, ONE).into_iter().map(|item| item.address.key[0]);
    assert!(values.eq(0..ROUNDS as u8));
}
