//! A child and its parent, on different nodes.

use std::time::Duration;

use sinter_store::{Lookup, Transaction};

use crate::protocol::rig::*;
use crate::protocol::wire::Fault;

type Side = fn(&mut Session<'_>) -> sinter_types::Result<()>;

const ADOPT: Side = |it| it.insert_child(CHILDREN, 5, 1).map(|is_done| assert!(is_done));
const DELETE: Side = |it| it.delete(1).map(|is_done| assert!(is_done));

fn with_parent() -> (Peer, Peer) {
    let (a, b) = two_nodes();
    a.insert([row(1, 1)]).unwrap();
    (a, b)
}

#[test]
fn the_side_that_commits_later_loses() {
    for (first, second) in [(ADOPT, DELETE), (DELETE, ADOPT)] {
        let (a, b) = with_parent();
        let mut loser = a.begin();
        second(&mut loser).unwrap();
        b.commit(first).unwrap();
        assert_eq!(code(loser.commit()), Some(1213));
        assert_eq!(a.rows(PARENTS).len(), a.rows(CHILDREN).len());
    }
}

#[test]
fn a_child_that_came_after_the_look_is_found_though_the_parents_side_writes_it() {
    let (a, b) = with_parent();
    let mut loser = a.begin();
    DELETE(&mut loser).unwrap();
    b.commit(ADOPT).unwrap();
    let old = loser.lock_in(CHILDREN, 5).unwrap().unwrap();
    let mut new = old.clone();
    new[NOTE] = 7_i64.into();
    loser.transaction.update(&a.table(CHILDREN), &old, &new).unwrap();
    assert_eq!(code(loser.commit()), Some(1213));
    assert_eq!(a.rows(PARENTS).len(), 1);
}

#[test]
fn a_side_that_has_looked_is_seen_before_it_is_decided() {
    for (first, second) in [(ADOPT, DELETE), (DELETE, ADOPT)] {
        let (a, b) = with_parent();
        a.wire.cut_at_decision(Fault::Delayed);
        assert_eq!(code(a.commit(first)), Some(9102));
        b.commit(second).unwrap();
        a.wire.deliver_late();
        assert_eq!(b.rows(PARENTS).len(), b.rows(CHILDREN).len());
    }
}

#[test]
fn a_child_that_trades_its_hint_during_the_look_is_found() {
    let (a, b) = with_parent();
    let mut loser = a.begin();
    DELETE(&mut loser).unwrap();
    b.commit(ADOPT).unwrap();
    a.wire.after_scan(move || {
        let children = b.table(CHILDREN);
        let moved = b.commit(|it| it.transaction.update(&children, &child(5, 1), &child(6, 1)));
        moved.unwrap();
    });
    assert_eq!(code(loser.commit()), Some(1213));
    assert_eq!(a.rows(CHILDREN), [child(6, 1)]);
}

#[test]
fn children_conflict_neither_with_each_other_nor_with_a_parent_that_keeps_its_key() {
    let (a, b) = with_parent();
    let other = b.clone();
    let mut first = a.begin();
    ADOPT(&mut first).unwrap();
    b.commit(|it| it.add(1, 1)).unwrap();
    a.wire.before_decision(move || {
        other.commit(|it| it.insert_child(CHILDREN, 6, 1).map(drop)).unwrap();
        other.commit(|it| it.add(1, 1)).unwrap();
    });
    a.wire.rounds();
    first.commit().unwrap();
    assert_eq!((a.wire.rounds().writes, a.rows(CHILDREN).len()), (2, 2));
}

#[test]
fn only_the_lookups_and_children_that_remain_count() {
    let (a, b) = with_parent();
    let mut session = a.begin();
    session.insert(&row(2, 2)).unwrap();
    let savepoint = session.transaction.savepoint();
    ADOPT(&mut session).unwrap();
    session.transaction.rollback_to(savepoint);
    b.commit(DELETE).unwrap();
    session.commit().unwrap();

    a.commit(|it| it.insert_child(CHILDREN, 5, 2).map(drop)).unwrap();
    b.commit(|it| it.delete_from(CHILDREN, 5).and_then(|()| it.delete(2)).map(drop)).unwrap();
    assert_eq!(a.rows(PARENTS).len(), 0);
}

#[test]
fn a_key_that_is_newer_than_the_delete_holds_too() {
    let (a, b) = with_parent();
    let mut loser = a.begin();
    loser.delete_from(PARENTS, 1).unwrap();

    let mut edit = b.node.catalog().edit();
    let mut late = table("late", &mut edit);
    late.foreign_keys.push(key_to(&b.table(PARENTS)));
    late.foreign_keys[0].name.push('2');
    edit.put_table(late);
    b.node.publish(edit, Vec::new()).unwrap();
    b.commit(|it| it.insert_child("late", 5, 1).map(drop)).unwrap();
    assert_eq!(code(loser.commit()), Some(1213));
}

#[test]
fn a_parent_that_is_written_after_it_was_held_must_have_kept_its_key() {
    let (a, b) = two_nodes();
    a.insert([row(1, 10)]).unwrap();
    let parents = &a.table(PARENTS);
    let index = &parents.indexes[CODE];
    let by_code = Lookup { table: parents, index, values: &[10_i64.into()] };
    let mut session = a.begin();
    assert!(session.transaction.hold_parent(&by_code).unwrap());

    b.commit(|it| it.set(1, CODE, 11)).unwrap();
    session.transaction.begin_statement(Duration::from_secs(1));
    session.add(1, 5).unwrap();
    assert_eq!(code(session.commit()), Some(1213));
}
