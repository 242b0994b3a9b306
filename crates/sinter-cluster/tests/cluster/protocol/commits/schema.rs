//! Commits that meet schema changes.

use sinter_catalog::{Index, IndexState, Table};
use sinter_cluster::hints::{Standing, judge_hints};
use sinter_types::Value;

use crate::protocol::rig::*;

fn add_index(peer: &Peer, unique: bool) {
    peer.alter(PARENTS, |table, edit| {
        table.indexes.push(Index { state: IndexState::Building, ..index(NOTE, unique, edit) })
    });
    peer.fence();
}

fn live_hints(peer: &Peer, table: &Table, index: &Index) -> usize {
    let standings = judge_hints(&peer.node.link, table, index, &peer.items_of(index)).unwrap();
    standings.iter().filter(|it| matches!(it, Standing::Live(..))).count()
}

#[test]
fn an_index_that_is_newer_than_the_announcements_gets_its_hints() {
    let (a, b) = two_nodes();
    let other = b.clone();
    a.wire.before_decision(move || add_index(&other, false));
    a.insert((0..8).map(|id| row(id, id))).unwrap();
    let table = b.table(PARENTS);
    assert!(table.secondary_indexes().all(|index| live_hints(&b, &table, index) == 8));
}

#[test]
fn a_unique_index_that_is_being_built_is_enforced() {
    let (a, b) = two_nodes();
    let (mut twins, mut single) = (a.begin(), a.begin());
    (0..2).for_each(|id| twins.insert(&row(id, id)).unwrap());
    single.insert(&row(2, 2)).unwrap();
    add_index(&b, true);
    assert_eq!(code(twins.commit()), Some(1062));
    b.insert([row(3, 3)]).unwrap();
    assert_eq!(code(single.commit()), Some(1062));
    assert_eq!(code(a.begin().insert(&row(4, 4))), Some(1062));
}

#[test]
fn a_change_to_another_table_costs_only_the_refused_batch() {
    let (a, b) = two_nodes();
    a.wire.before_decision(move || {
        b.alter(CHILDREN, |table, _| table.comment.push('x'));
        b.fence();
    });
    a.wire.rounds();
    a.insert((0..8).map(|id| row(id, id))).unwrap();
    assert_eq!(a.wire.rounds().writes, 3);
}

#[test]
fn a_commit_fails_if_its_table_is_gone() {
    let (a, b) = two_nodes();
    let mut session = a.begin();
    session.insert(&row(1, 1)).unwrap();
    b.alter(PARENTS, |table, edit| table.indexes = vec![index(0, true, edit)]);
    b.fence();
    assert_eq!(code(session.commit()), Some(1412));
}

#[test]
fn moved_rows_get_copies() {
    let (a, _) = two_nodes();
    let noted = |id: i64, note: i64| vec![id.into(), id.into(), Value::Null, note.into()];
    a.insert([noted(1, 10), noted(2, 20), noted(3, 30)]).unwrap();
    let target = &a.begin_move(NOTE, None);

    a.insert([noted(4, 30)]).unwrap();
    assert_eq!(code(a.insert([noted(5, 30)])), Some(1062));
    a.commit(|it| it.set(1, NOTE, 11).and_then(|()| it.set(2, CODE, 7))).unwrap();
    a.commit(|it| it.set(1, NOTE, 20).and_then(|()| it.set(2, NOTE, 11))).unwrap();
    a.commit(|it| it.delete_from(PARENTS, 3)).unwrap();
    let mut rows = a.rows(PARENTS);
    rows.sort_by_key(|row| row[NOTE].as_int());
    assert_eq!(a.rows_of(target), rows);
    // Key 10 never had a copy, and its tombstone keeps the job from making one.
    assert_eq!(a.items_of(target.primary_key()).len(), 4);
}

#[test]
fn a_row_that_keeps_its_key_keeps_its_copy() {
    let (a, _) = two_nodes();
    let noted = |id: i64, note: i64| vec![id.into(), id.into(), Value::Null, note.into()];
    a.insert([noted(1, 10), noted(2, 30), noted(3, 30)]).unwrap();
    let target = &a.begin_move(NOTE, None);
    a.commit(|it| it.set(3, LINK, 1)).unwrap();

    let newcomer = a.commit(|it| it.set(1, NOTE, 30).and_then(|()| it.set(3, LINK, 2)));
    assert_eq!(code(newcomer), Some(1062));
    a.commit(|it| it.set(2, LINK, 3).and_then(|()| it.set(3, LINK, 3))).unwrap();
    assert_eq!(a.rows_of(target), a.rows(PARENTS)[2..]);
}
