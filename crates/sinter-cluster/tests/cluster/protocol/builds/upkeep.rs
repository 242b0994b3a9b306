//! Finding and mending faults, and stripping purged fields.

use sinter_catalog::ColumnId;
use sinter_cluster::backend::{Address, Batch, Partition, Write};
use sinter_cluster::close::close_highest;
use sinter_cluster::settle::discard;
use sinter_store::{FaultKind, Remedy, Upkeep};

use super::*;

/// The kind, the row and whether it was mended, for each fault of the index at this position.
fn faults(peer: &Peer, position: usize, remedy: Remedy) -> Vec<(FaultKind, String, bool)> {
    let table = peer.table(PARENTS);
    let (mut faults, mut rest) = (Vec::new(), None);
    loop {
        let step =
            peer.node.verify(table.id, table.indexes[position].id, rest.as_ref(), remedy).unwrap();
        faults.extend(step.faults.into_iter().map(|it| (it.kind, it.row, it.is_mended)));
        rest = step.rest;
        if rest.is_none() {
            return faults;
        }
    }
}

fn unsound(peer: &Peer) -> Vec<usize> {
    let table = peer.table(PARENTS);
    let all: Vec<_> = table.indexes.iter().map(|index| index.id).collect();
    let unsound =
        peer.node.unsound_indexes(table.id, &all, &Throttle::open(Interrupt::default())).unwrap();
    (0..all.len()).filter(|&position| unsound.contains(&all[position])).collect()
}

fn put(peer: &Peer, Address { partition, key }: Address, value: Vec<u8>) {
    peer.node
        .link
        .write(vec![Batch { writes: vec![Write::Put(key, value)], ..Batch::new(partition) }]);
}

fn lose_hint(peer: &Peer, position: usize, number: usize) {
    let hint = peer.items_of(&peer.table(PARENTS).indexes[position]).remove(number);
    discard(&peer.node.link, &[hint.address]).unwrap();
}

#[test]
fn stale_hints_and_intents_are_no_faults() {
    let (a, b) = two_live_nodes();
    a.insert((0..50).map(|id| row(id, id))).unwrap();
    a.commit(|it| it.set(1, CODE, 100).and_then(|()| it.set(2, CODE, 1))).unwrap();
    a.commit(|it| it.delete_from(PARENTS, 3)).unwrap();
    b.wire.cut_at_decision(Fault::Refused);
    b.insert([row(60, 3), row(61, 2), row(62, 62)]).unwrap_err();
    assert!(unsound(&a).is_empty());
}

#[test]
fn a_missing_hint_is_found_and_mended() {
    let (a, _b) = two_live_nodes();
    a.insert((0..10_000).map(|id| row(id, id))).unwrap();
    lose_hint(&a, CODE, 9500);
    assert_eq!(unsound(&a), [CODE]);
    assert_eq!(faults(&a, CODE, Remedy::Report), [(FaultKind::MissingEntry, "9500".into(), false)]);
    assert_eq!(faults(&a, CODE, Remedy::Mend), [(FaultKind::MissingEntry, "9500".into(), true)]);
    assert!(unsound(&a).is_empty());
}

#[test]
fn a_duplicate_that_a_missing_hint_let_in_is_named() {
    let (a, _b) = two_live_nodes();
    a.insert([row(1, 7)]).unwrap();
    lose_hint(&a, CODE, 0);
    a.insert([row(2, 7)]).unwrap();
    let duplicate = (FaultKind::Duplicate { other_row: "1".into() }, "2".into(), false);
    assert_eq!(
        faults(&a, CODE, Remedy::Mend),
        [(FaultKind::MissingEntry, "1".into(), true), duplicate]
    );
    assert_eq!(unsound(&a), [CODE]);
    a.commit(|it| it.delete_from(PARENTS, 1)).unwrap();
    assert!(unsound(&a).is_empty());
}

#[test]
fn what_is_damaged_or_in_the_wrong_partition_is_found() {
    let (a, _b) = two_live_nodes();
    a.insert((0..3).map(|id| row(id, id))).unwrap();
    a.settle();
    let table = a.table(PARENTS);
    let (mut rows, hint) =
        (a.items_of(table.primary_key()), a.items_of(&table.indexes[CODE]).remove(0));
    for item in [rows.remove(2), hint] {
        discard(&a.node.link, std::slice::from_ref(&item.address)).unwrap();
        let partition = Partition((item.address.partition.0 + 1) % LAYOUT.row_partitions);
        put(&a, Address { partition, ..item.address }, item.stored.value);
    }
    put(&a, rows.remove(1).address, vec![1]);
    assert_eq!(unsound(&a), [0, CODE]);
    let damaged = ["1", "2"].map(|row| (FaultKind::DamagedRow, row.to_owned(), false));
    assert_eq!(faults(&a, 0, Remedy::Mend), damaged);
    let mended =
        [FaultKind::MissingEntry, FaultKind::StrayEntry].map(|kind| (kind, "0".to_owned(), true));
    assert_eq!(faults(&a, CODE, Remedy::Mend), mended);
    assert_eq!(unsound(&a), [0]);
}

#[test]
fn an_index_that_another_node_has_dropped_has_no_faults() {
    let (a, b) = two_live_nodes();
    b.alter(PARENTS, |table, _| table.indexes.truncate(2));
    b.insert([row(1, 1)]).unwrap();
    assert_eq!(faults(&a, LINK, Remedy::Report), []);
}

#[test]
fn the_rows_of_recent_commits_are_mended() {
    let (a, _b) = two_live_nodes();
    (0..3).for_each(|id| a.insert([row(id, id)]).unwrap());
    lose_hint(&a, CODE, 1);
    close_highest(&a.node).unwrap();
    let (mut last, mut counts) = (a.node.known_position(), Vec::new());
    while let Some((number, step)) = a.node.mend_last_change(1..=last).unwrap() {
        counts.push((step.entries, step.faults.len()));
        last = number - 1;
    }
    assert_eq!(counts, [(1, 0), (1, 1), (1, 0), (0, 0)]);
    assert!(unsound(&a).is_empty());
}

#[test]
fn purged_fields_are_stripped() {
    let (a, _b) = two_live_nodes();
    a.insert((0..20).map(|id| noted(id, 9))).unwrap();
    let before = a.table(PARENTS);
    a.alter(PARENTS, |table, _| {
        table.columns.pop();
        table.lineage.purge([ColumnId(NOTE as u32)]);
    });
    let step = a.node.strip(&a.table(PARENTS), None).unwrap();
    assert_eq!((step.entries, step.rest), (20, None));
    let bare = |id: i64| vec![id.into(), id.into(), Value::Null, Value::Null];
    assert_eq!(a.rows_of(&before), Vec::from_iter((0..20).map(bare)));
}
