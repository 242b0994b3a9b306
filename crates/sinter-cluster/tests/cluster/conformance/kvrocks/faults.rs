//! What requests cost, and what comes of losing them, or the server.

use std::sync::atomic::{AtomicU8, Ordering};
use std::thread;

use sinter_cluster::backend::{Check, Kvrocks};
use sinter_cluster::errors::{MOVED, SERVER_UNAVAILABLE};

use super::super::process::eventually;
use super::super::relay::{Fault, Relay};
use super::super::*;
use super::{Pair, ask, hash_of, url_of};

/// A client of the first server through a relay, and one that has a direct connection.
fn relayed(pair: &Pair) -> (Relay, Kvrocks, Box<dyn Server>) {
    let [direct, _] = pair.prepared();
    let relay = Relay::to(&url_of(&pair.0[0]));
    let client = Kvrocks::new(&relay.url(&url_of(&pair.0[0]))).unwrap();
    commit(&client, Batch::new(ONE));
    (relay, client, direct)
}

#[test]
#[ignore = "starts real servers"]
fn a_read_is_one_command_and_so_are_the_batches_of_a_partition() {
    let pair = Pair::start();
    let (relay, client, _) = relayed(&pair);
    // A connection that has stood idle is tried first, which a slow machine may cause.
    let fewest = |work: &dyn Fn()| (0..5).map(|_| relay.count_requests(work)).min().unwrap();
    let batches = ["a", "b", "c"].map(|key| batch(ONE, [put(key, "")]));
    assert_eq!(fewest(&|| drop(client.write(&batches))), 1);
    assert_eq!(fewest(&|| assert!(get(&client, ONE, "b").is_some())), 1);
    let scan = Scan { partitions: &PARTITIONS, keys: everything(), reverse: true, limit: 2 };
    let scans = [scan.clone(), scan];
    assert_eq!(fewest(&|| drop(client.scan(&scans).unwrap())), 3 * PARTITIONS.len());
}

#[test]
#[ignore = "starts real servers"]
fn pages_are_well_filled_though_keys_come_in_runs_and_short_when_values_are_large() {
    let pair = Pair::start();
    let (urls, partitions) = (pair.urls(), Vec::from_iter((0..16).map(Partition)));
    let server = pair.connect(&urls[0]);
    server.prepare(&partitions, &urls).unwrap();
    for &partition in &partitions {
        let run = partition.0 as u8;
        commit(&*server, batch(partition, (0..=255).map(|it| put([b'r', run, it], ""))));
        let large = (0..5).map(|it| put([b'w', it, run], vec![0; 200_000]));
        commit(&*server, batch(partition, large));
    }
    let first_page = |start: u8| {
        let keys = range([start], [start + 1]);
        let scan = Scan { partitions: &partitions, keys, reverse: false, limit: 200 };
        server.scan(&[scan]).unwrap().0.remove(0).items.len()
    };
    assert!(first_page(b'r') >= 50);
    first_page(b'w');
    assert!((1..=5 * 16).contains(&first_page(b'w')));
}

#[test]
#[ignore = "starts real servers"]
fn an_unanswered_batch_is_unknown_and_never_sent_again() {
    let pair = Pair::start();
    let (relay, client, direct) = relayed(&pair);
    for (fault, key) in [(Fault::LoseRequest, "lost"), (Fault::LoseReply, "landed")] {
        let checks = vec![Check::Unchanged(key.into(), None)];
        let taking = Batch { checks, ..batch(ONE, [put(key, "")]) };
        let before = loop {
            relay.heal();
            client.status(&[ONE]).unwrap();
            // This also loads the script for the connection.
            let (before, _) = commit(&client, Batch::new(ONE));
            relay.fail_after(0, fault);
            match &client.write(&[taking.clone(), taking.clone()]).0[..] {
                [Verdict::Unknown(_), Verdict::Failed(_)] => break before,
                // The connection had stood idle, and its trial was lost instead.
                [Verdict::Failed(_), Verdict::Failed(_)] => {
                    assert_eq!(get(&*direct, ONE, key), None)
                }
                other => panic!("{other:?}"),
            }
        };
        if fault == Fault::LoseReply {
            eventually(|| get(&*direct, ONE, key).is_some());
        }
        let landed = direct.status(&[ONE]).unwrap()[0].version.0 - before.0;
        assert_eq!(landed, u64::from(fault == Fault::LoseReply));
    }
}

#[test]
#[ignore = "starts real servers"]
fn a_silent_server_is_named_and_service_returns() {
    let pair = Pair::start();
    let (relay, client, _) = relayed(&pair);
    relay.fail_after(0, Fault::Hang);
    let address = relay.url(&url_of(&pair.0[0]));
    assert_eq!(
        client.status(&[ONE]).unwrap_err().message(),
        format!("Storage server {address} is unavailable: no answer in 5 seconds")
    );
    relay.heal();
    commit(&client, batch(ONE, [put("a", "1")]));
    relay.heal();
    assert_eq!(value(&client, ONE, "a").unwrap(), b"1");
}

#[test]
#[ignore = "starts real servers"]
fn a_kill_tears_no_batch_and_loses_none_that_was_acknowledged() {
    let mut pair = Pair::start();
    let [server, _] = pair.prepared();
    let acknowledged = AtomicU8::new(0);
    // Each round replaces one set of keys by the other.
    let replacing = |round: u8| {
        let key = |round: u8, number: u8| [number, round % 2];
        let writes =
            (0..200).flat_map(|it| [delete(key(round + 1, it)), put(key(round, it), [round])]);
        batch(ONE, writes)
    };
    for _ in 0..3 {
        let start = acknowledged.load(Ordering::SeqCst);
        thread::scope(|scope| {
            scope.spawn(|| {
                for round in start + 1..start + 80 {
                    let Verdict::Committed { .. } = verdict(&*server, replacing(round)) else {
                        break;
                    };
                    acknowledged.store(round, Ordering::SeqCst);
                }
            });
            eventually(|| acknowledged.load(Ordering::SeqCst) > start + 2);
            pair.0[0].kill();
        });
        assert_eq!(server.status(&[ONE]).unwrap_err().code(), SERVER_UNAVAILABLE);
        assert!(matches!(verdict(&*server, Batch::new(ONE)), Verdict::Failed(_)));
        pair.0[0].restart(&[]);
        let items = contents(&*server, ONE);
        assert_eq!(items.len(), 200);
        assert!(items.iter().all(|item| item.stored == items[0].stored));
        assert!(items[0].stored.value[0] >= acknowledged.load(Ordering::SeqCst));
    }
}

#[test]
#[ignore = "starts real servers"]
fn a_flushed_script_is_loaded_again_and_a_lost_hash_is_never_empty() {
    let pair = Pair::start();
    let [server, _] = pair.prepared();
    commit(&*server, batch(ONE, [put("a", "1")]));
    ask::<()>(&pair.0[0], &["SCRIPT", "FLUSH"]);
    commit(&*server, batch(ONE, [put("a", "2")]));

    let hash = hash_of(&pair.0[0], ONE);
    ask::<()>(&pair.0[0], &["DEL", &hash]);
    assert_eq!(server.get(&[address(ONE, "a")]).unwrap_err().code(), MOVED);
    let scan = Scan { partitions: &[ONE], keys: everything(), reverse: false, limit: 1 };
    assert_eq!(server.scan(&[scan]).unwrap_err().code(), MOVED);
    assert!(matches!(verdict(&*server, batch(ONE, [put("a", "3")])), Verdict::Failed(_)));
    assert!(!server.survey().unwrap().partitions.contains(&ONE));
    assert!(!ask::<bool>(&pair.0[0], &["EXISTS", &hash]));
}
