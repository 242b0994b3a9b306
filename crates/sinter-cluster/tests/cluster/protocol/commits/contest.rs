//! Threads that contest a few rows, unique values and parents.

use std::thread;

use rand::prelude::*;
use sinter_types::Result;

use crate::protocol::rig::*;
use crate::protocol::wire::Fault;

const ACCOUNTS: i64 = 4;

/// Each takes its locks in an order that leaves no deadlock on one node.
fn work(session: &mut Session<'_>, random: &mut StdRng) -> Result<()> {
    let (id, other) = (random.random_range(10..14), random.random_range(10..14));
    match random.random_range(0..6) {
        0 | 1 => {
            let from = random.random_range(0..ACCOUNTS - 1);
            session.add(from, -1)?;
            session.add(random.random_range(from + 1..ACCOUNTS), 1)
        }
        2 => session.insert(&row(id, other)),
        3 => session.delete(id).map(drop),
        4 => session.insert_child(CHILDREN, id, other).map(drop),
        _ => session.delete_from(CHILDREN, id),
    }
}

/// Returns the codes of the errors that commits gave.
fn contest(peers: [&Peer; 4]) -> Vec<u16> {
    let run = |seed, peer: &Peer| {
        let (mut random, mut codes) = (StdRng::seed_from_u64(seed), Vec::new());
        for _ in 0..300 {
            let mut session = peer.begin();
            match code(work(&mut session, &mut random)) {
                None => codes.extend(code(session.commit())),
                Some(code) => assert!([1062, 1213].contains(&code), "{code}"),
            }
            if random.random_ratio(1, 5) {
                peer.settle();
                peer.wire.deliver_late();
            }
        }
        codes
    };
    let codes = thread::scope(|scope| {
        let threads: Vec<_> =
            (0..).zip(peers).map(|(seed, peer)| scope.spawn(move || run(seed, peer))).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    peers[0].rows(CHILDREN);
    let balances = peers[0].rows(PARENTS).into_iter().filter_map(|row| row[NOTE].as_int());
    assert_eq!(balances.sum::<i128>(), 0);
    codes
}

fn with_accounts() -> (Peer, Peer) {
    let (a, b) = two_nodes();
    a.insert((0..ACCOUNTS).map(|id| row(id, id))).unwrap();
    (a, b)
}

#[test]
fn no_commit_fails_on_one_node() {
    let (a, _) = with_accounts();
    assert_eq!(contest([&a; 4]), [0; 0]);
}

#[test]
fn two_nodes_keep_every_invariant_while_batches_are_lost() {
    let (a, b) = with_accounts();
    for (seed, peer) in [(1, &a), (2, &b)] {
        let (mut random, faults) =
            (StdRng::seed_from_u64(seed), [Fault::Refused, Fault::Unanswered, Fault::Delayed]);
        peer.wire
            .spoil(move |_| faults.get(random.random_range(0..60)).copied().unwrap_or(Fault::None));
    }
    let codes = contest([&a, &a, &b, &b]);
    assert!(codes.iter().all(|code| [1213, 9100, 9102].contains(code)), "{codes:?}");
}
