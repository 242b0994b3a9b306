//! The horizon, the cleaner and the merged log.

use sinter_cluster::backend::{Batch, Partition, Write};
use sinter_cluster::close::close_highest;
use sinter_cluster::format::keys;
use sinter_cluster::{Cleaner, log};
use sinter_store::Change;
use sinter_store::format::keys::write_index_id;
use sinter_types::{Row, Value};

use super::rig::*;
use super::wire::Fault;

/// Long enough for the horizon to follow, and for a few rounds of the sweep.
fn clean(leader: &Peer, other: &Peer) -> Cleaner {
    let mut cleaner = Cleaner::default();
    for _ in 0..100 {
        for peer in [leader, other] {
            peer.node.keep_lease().unwrap();
            peer.node.link.time.sleep(Cleaner::INTERVAL);
        }
        cleaner.step(&leader.node).unwrap();
    }
    cleaner
}

/// The number of keys in each of the parents' indexes, then of past versions and of outcomes.
fn stored(peer: &Peer) -> Vec<usize> {
    let table = peer.table(PARENTS);
    let indexes = table.indexes.iter().map(|index| peer.items_of(index).len());
    indexes.chain([keys::PAST, keys::OUTCOME].map(|kind| peer.items(kind).len())).collect()
}

/// Eight, whose log record takes several chunks.
fn wide_rows(first: i64) -> impl Iterator<Item = Row> {
    (first..first + 8).map(|id| vec![id.into(), id.into(), Value::Null, "x".repeat(100_000).into()])
}

fn churn(peer: &Peer, rows: i64) {
    peer.insert((0..rows).map(|id| row(id, id))).unwrap();
    peer.commit(|session| (0..rows).try_for_each(|id| session.set(id, CODE, -1 - id))).unwrap();
    peer.commit(|session| (2..rows).try_for_each(|id| session.delete_from(PARENTS, id))).unwrap();
}

#[test]
fn only_live_rows_and_hints_are_left_and_then_nothing_is_written() {
    for rows in [5, 400] {
        let (a, b) = two_nodes();
        churn(&b, rows);
        let mut cleaner = clean(&a, &b);
        assert_eq!(stored(&a), [2, 2, 2, 0, 0]);
        assert_eq!(a.rows(PARENTS), [row(0, -1), row(1, -2)]);
        a.wire.rounds();
        for _ in 0..50 {
            a.node.link.time.sleep(Cleaner::INTERVAL);
            cleaner.step(&a.node).unwrap();
        }
        assert_eq!(a.wire.rounds().writes, 0);
    }
}

#[test]
fn a_base_on_another_node_keeps_what_was_replaced_since() {
    let (a, b) = two_nodes();
    a.insert([row(7, 7)]).unwrap();
    let base = b.node.hold_base_at(close_highest(&b.node).unwrap());
    a.commit(|session| session.delete_from(PARENTS, 7)).unwrap();
    clean(&a, &b);
    assert_eq!(stored(&a), [1, 1, 1, 1, 1]);
    drop(base);
    clean(&a, &b);
    assert_eq!(stored(&a), [0; 5]);
}

#[test]
fn the_sweep_takes_what_a_lost_attempt_left_and_its_late_decision_is_refused() {
    let (a, b) = two_nodes();
    b.wire.cut_at_decision(Fault::Delayed);
    assert!(b.insert(wide_rows(0)).is_err());
    b.wire.mend();
    assert!(a.intents() > 0 && !a.items(keys::CHUNKS).is_empty());
    clean(&a, &b);
    b.wire.deliver_late();
    assert_eq!((stored(&a), a.items(keys::CHUNKS).len()), (vec![0; 5], 0));
}

#[test]
fn a_damaged_row_does_not_stop_the_sweep() {
    let (a, b) = two_nodes();
    let mut key = Vec::new();
    write_index_id(a.table(CHILDREN).primary_key().id, &mut key);
    key.push(1);
    let writes = vec![Write::Put(key, Vec::new())];
    a.node.link.write(vec![Batch { writes, ..Batch::new(Partition(3)) }]);
    b.wire.cut_at_decision(Fault::Delayed);
    assert!(b.insert(wide_rows(0)).is_err());
    b.wire.mend();
    let mut cleaner = Cleaner::default();
    for _ in 0..100 {
        for peer in [&a, &b] {
            peer.node.keep_lease().unwrap();
            peer.node.link.time.sleep(Cleaner::INTERVAL);
        }
        drop(cleaner.step(&a.node));
    }
    assert_eq!((stored(&a), a.items(keys::CHUNKS).len()), (vec![0; 5], 0));
}

#[test]
fn every_node_reads_one_log_in_pages() {
    let (a, b) = two_nodes();
    let start = log::position(&a.node).unwrap();
    for id in 0..20 {
        [&a, &b][id as usize % 2].insert([row(id, id)]).unwrap();
    }
    b.insert(wide_rows(100)).unwrap();
    let sizes = [(&a, 3), (&b, 100)].map(|(peer, limit)| {
        let (end, mut position) = (log::position(&peer.node).unwrap(), start);
        let mut records = Vec::new();
        while let page @ [.., last] = &log::changes_after(&peer.node, position, limit).unwrap()[..]
        {
            position = last.number;
            records.extend_from_slice(page);
        }
        let newest = log::last_change_within(&peer.node, start..=end).unwrap();
        assert_eq!(newest.as_ref(), records.last());
        let size = |change| if let Change::Rows(rows) = change { rows.len() } else { 0 };
        records.into_iter().map(|it| (it.number, size(it.change))).collect::<Vec<_>>()
    });
    assert_eq!(sizes[0], sizes[1]);
    assert_eq!((sizes[0].len(), sizes[0].iter().map(|it| it.1).sum::<usize>()), (21, 28));
}

#[test]
fn closing_twice_writes_once() {
    let (a, b) = two_nodes();
    b.insert([row(1, 1)]).unwrap();
    let closed = close_highest(&a.node).unwrap();
    a.wire.rounds();
    assert_eq!((close_highest(&a.node).unwrap(), a.wire.rounds().writes), (closed, 0));
}
