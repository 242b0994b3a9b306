//! What is a conflict between nodes, and what only looks like one.

use sinter_cluster::backend::{Batch, Write};
use sinter_store::{Outlook, RowOutlook, Transaction};
use sinter_types::Value;

use crate::protocol::rig::*;
use crate::protocol::wire::Fault;

fn with_rows() -> (Peer, Peer) {
    let (a, b) = two_nodes();
    a.insert((0..8).map(|id| row(id, id))).unwrap();
    (a, b)
}

#[test]
fn the_later_of_two_writers_loses_and_leaves_nothing() {
    for contested in 0..8 {
        let (a, b) = with_rows();
        let mut loser = a.begin();
        (0..8).for_each(|id| loser.set(id, CODE, 100 + id).unwrap());
        b.commit(|it| it.add(contested, 1)).unwrap();
        assert_eq!(code(loser.commit()), Some(1213));
        a.settle();
        assert_eq!(a.intents(), 0);
        assert_eq!(a.items_of(&a.table(PARENTS).indexes[CODE]).len(), 8);
        assert!(a.rows(PARENTS).iter().all(|row| row[CODE] == row[0]));
    }
}

#[test]
fn a_locked_row_must_stay_as_it_was() {
    for (locked, writes) in (1..8).flat_map(|id| [(id, false), (id, true)]) {
        let (a, b) = with_rows();
        let mut loser = a.begin();
        loser.lock(locked).unwrap();
        if writes {
            loser.add(0, 1).unwrap();
        }
        b.commit(|it| it.add(locked, 1)).unwrap();
        assert_eq!(code(loser.commit()), Some(1213));
    }
}

#[test]
fn a_unique_value_that_a_row_has_only_in_passing_must_be_free() {
    for is_taken in [true, false] {
        let (a, b) = with_rows();
        let mut session = a.begin();
        // The first two swap their values by way of 50, and the third lends its own to a new row.
        for (id, value) in [(0, 50), (1, 0), (0, 1), (2, 51)] {
            session.set(id, CODE, value).unwrap();
        }
        session.insert(&row(9, 2)).unwrap();
        session.delete(9).unwrap();
        session.set(2, CODE, 2).unwrap();
        b.insert([row(20, if is_taken { 50 } else { 60 })]).unwrap();
        assert_eq!(code(session.commit()), is_taken.then_some(1213));
        b.insert([row(21, 51)]).unwrap();
    }
}

#[test]
fn a_row_that_is_read_in_two_versions_loses() {
    let (a, b) = with_rows();
    let mut loser = a.begin();
    let (parents, rows) = (a.table(PARENTS), [row(9, 1)]);
    let rows = &RowOutlook::inserts(&parents, &rows);
    loser.transaction.prefetch(&Outlook { rows, ..Outlook::default() }).unwrap();
    b.commit(|it| it.add(1, 5)).unwrap();
    loser.lock(1).unwrap();
    let old =
        loser.transaction.find_conflict(&a.table(PARENTS), &row(9, 1), None).unwrap().unwrap();
    loser.transaction.update(&a.table(PARENTS), &old, &row(1, 11)).unwrap();
    assert_eq!(code(loser.commit()), Some(1213));
}

#[test]
fn settling_locking_and_cleaning_make_no_conflict() {
    let (a, b) = with_rows();
    b.insert([row(20, 20)]).unwrap();
    b.commit(|it| it.delete_from(PARENTS, 20)).unwrap();
    let mut writer = a.begin();
    (0..8).for_each(|id| writer.add(id, 1).unwrap());
    writer.insert(&row(20, 20)).unwrap();

    b.commit(|it| {
        (0..8).try_for_each(|id| it.lock(id).map(drop)).and_then(|()| it.insert(&row(9, 9)))
    })
    .unwrap();
    b.settle();
    let tombstone = b.items_of(b.table(PARENTS).primary_key()).pop().unwrap().address;
    let writes = vec![Write::Delete(tombstone.key)];
    b.node.link.write(vec![Batch { writes, ..Batch::new(tombstone.partition) }]);
    writer.commit().unwrap();
    assert_eq!(b.rows(PARENTS).iter().filter(|row| row[NOTE] == Value::Int(1)).count(), 8);
}

#[test]
fn one_of_two_inserts_gets_a_key() {
    for rival in [row(10, 11), row(11, 10)] {
        let (a, b) = two_nodes();
        let mut loser = a.begin();
        loser.insert(&row(10, 10)).unwrap();
        b.insert([rival.clone()]).unwrap();
        assert_eq!(code(loser.commit()), Some(1213));
        assert_eq!(code(a.insert([row(10, 10)])), Some(1062));
        assert_eq!(a.rows(PARENTS), [rival]);
    }
}

#[test]
fn a_unique_value_may_pass_from_row_to_row() {
    let (a, b) = with_rows();
    a.commit(|it| {
        it.set(1, CODE, 99).and_then(|()| it.set(2, CODE, 1)).and_then(|()| it.set(1, CODE, 2))
    })
    .unwrap();
    b.commit(|it| it.set(1, 0, 50)).unwrap();
    assert_eq!(code(a.insert([row(60, 2)])), Some(1062));
    // More stale hints than a page holds.
    for id in 100..400 {
        b.commit(|it| it.delete_from(PARENTS, id - 1).and_then(|()| it.insert(&row(id, 77))))
            .unwrap();
    }
    assert_eq!(code(a.insert([row(60, 77)])), Some(1062));
    b.commit(|it| it.delete_from(PARENTS, 399)).unwrap();
    a.insert([row(60, 77)]).unwrap();
    assert_eq!(a.rows(PARENTS).len(), 9);
}

#[test]
fn a_rival_that_seems_dead_is_aborted() {
    for change in [
        |it: &mut Session<'_>| (0..8).try_for_each(|id| it.add(id, 1)),
        |it: &mut Session<'_>| it.insert(&row(30, 9)),
    ] {
        let (a, b) = with_rows();
        a.wire.cut_at_decision(Fault::Delayed);
        let outcome = a.commit(|it| (0..8).try_for_each(|id| it.set(id, CODE, id + 8)));
        assert_eq!(code(outcome), Some(9102));
        b.commit(change).unwrap();
        a.wire.deliver_late();
        assert!(b.rows(PARENTS)[..8].iter().all(|row| row[CODE] == row[0]));
    }
}

#[test]
fn an_attempt_that_is_aborted_for_nothing_gives_way_to_another() {
    let (a, b) = with_rows();
    let other = b.clone();
    a.wire.before_decision(move || {
        let lock_all = |it: &mut Session<'_>| (0..8).try_for_each(|id| it.lock(id).map(drop));
        other.commit(|it| lock_all(it).and_then(|()| it.insert(&row(9, 9)))).unwrap();
    });
    a.commit(|it| (0..8).try_for_each(|id| it.set(id, CODE, id + 10))).unwrap();
    a.settle();
    assert_eq!(b.rows(PARENTS)[7], row(7, 17));
    assert_eq!(a.items_of(&a.table(PARENTS).indexes[CODE]).len(), 8 + 1 + 8);
}
