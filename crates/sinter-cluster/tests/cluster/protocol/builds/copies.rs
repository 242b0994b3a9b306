//! Copying rows to a new primary key, which is their note.

use std::sync::Arc;

use sinter_catalog::{ChangeId, Table, Undoing};
use sinter_cluster::backend::{Batch, Marks, Verdict, Write};
use sinter_cluster::format::Cell;

use super::*;

fn move_all(peer: &Peer, target: &Table) -> Result<()> {
    target.indexes.iter().try_for_each(|index| build(peer, index.id))
}

fn assert_copied(peer: &Peer, target: &Table) {
    let mut rows = peer.rows(PARENTS);
    rows.sort_by_key(|row| row[NOTE].as_int());
    assert_eq!(peer.rows_of(target), rows);
}

#[test]
fn the_copy_equals_the_rows_whatever_is_written_meanwhile() {
    let mut moved = 0;
    for seed in 0..30 {
        let (a, b) = two_live_nodes();
        b.insert((0..40).map(|id| noted(id, id))).unwrap();
        let target = a.begin_move(NOTE, None);
        write_throughout(&a, &b, seed);
        match move_all(&a, &target) {
            Ok(()) => {
                assert_copied(&a, &target);
                moved += 1;
            }
            Err(error) => assert_eq!(error.code(), 1062, "seed {seed}: {error}"),
        }
    }
    assert!((5..30).contains(&moved), "{moved}");
}

#[test]
fn two_rows_with_one_key_fail_the_copy() {
    let (a, _b) = two_live_nodes();
    a.insert([noted(1, 7), noted(2, 3), noted(3, 7)]).unwrap();
    let error = move_all(&a, &a.begin_move(NOTE, None)).unwrap_err();
    assert_eq!((error.code(), error.row()), (1062, Some("the row with primary key '3'")));
}

#[test]
fn a_row_takes_the_key_that_its_twin_has_left() {
    let (a, b) = two_live_nodes();
    a.insert([noted(1, 7), noted(2, 7)]).unwrap();
    let target = a.begin_move(NOTE, None);
    before_writing(&a, target.primary_key().id, move || b.commit(|it| it.set(1, NOTE, 8)).unwrap());
    move_all(&a, &target).unwrap();
    assert_copied(&a, &target);
}

#[test]
fn a_commit_that_met_a_twin_does_not_leave_its_row_a_stale_copy() {
    let (a, b) = two_live_nodes();
    a.insert([noted(1, 7)]).unwrap();
    let target = a.begin_move(NOTE, None);
    a.fence();
    a.insert([noted(2, 7)]).unwrap();
    a.settle();
    b.node.refresh_catalog().unwrap();
    let mut session = b.begin();
    session.set(1, CODE, 50).unwrap();
    let other = a.clone();
    b.wire.before(|_| true, move || other.commit(|it| it.delete_from(PARENTS, 2)).unwrap());
    session.commit().unwrap();
    // Were the copy left to the job, that could have read the row before this commit.
    assert_eq!(a.rows_of(&target).len(), 1);
    move_all(&a, &target).unwrap();
    assert_copied(&a, &target);
}

#[test]
fn a_late_batch_revives_no_row_whose_tombstone_is_gone() {
    let (a, b) = two_live_nodes();
    a.insert([noted(1, 7)]).unwrap();
    let target = a.begin_move(NOTE, None);
    let rows = target.primary_key().id;
    a.wire.spoil(move |batch| if writes_to(batch, rows) { Fault::Delayed } else { Fault::None });
    assert_eq!(code(build(&a, rows)), Some(9100));
    b.commit(|it| it.delete_from(PARENTS, 1)).unwrap();
    b.settle();

    let tombstone = b.items_of(target.primary_key()).remove(0);
    let horizon = Cell::read(Some(&tombstone.stored)).unwrap().current.unwrap().committed;
    b.node.link.write(vec![Batch {
        raise: Marks { horizon, ..Marks::default() },
        writes: vec![Write::Delete(tombstone.address.key)],
        ..Batch::new(tombstone.address.partition)
    }]);
    assert_eq!(a.wire.deliver_late(), [Verdict::Expired]);
}

#[test]
fn the_intent_of_a_dead_attempt_does_not_hold_the_copy_up_for_ever() {
    let (a, b) = two_live_nodes();
    a.insert((0..8).map(|id| noted(id, id))).unwrap();
    let target = a.begin_move(NOTE, None);
    before_writing(&a, target.primary_key().id, move || {
        b.wire.cut_at_decision(Fault::Refused);
        b.commit(|it| (0..8).try_for_each(|id| it.delete_from(PARENTS, id))).unwrap_err();
        b.wire.mend();
    });
    move_all(&a, &target).unwrap();
    assert_eq!(a.rows_of(&target).len(), 8);
}

/// Truncates the parents, writes `since`, and begins the undo.
fn begin_refill(peer: &Peer, since: &[Row]) -> Table {
    let old = peer.table(PARENTS);
    let mut edit = peer.node.catalog().edit();
    let empty = table(PARENTS, &mut edit);
    edit.put_table(Table { name: "old".into(), ..Table::clone(&old) });
    edit.put_table(empty);
    peer.node.publish(edit, Vec::new()).unwrap();
    peer.insert(since.to_vec()).unwrap();
    let undoing =
        Undoing { change: ChangeId(1), time_zone: String::new(), old_rows: Some(Arc::clone(&old)) };
    peer.begin_move(0, Some(undoing))
}

#[test]
fn old_rows_join_the_new_ones_also_when_the_copy_is_repeated() {
    let (a, b) = two_live_nodes();
    a.insert([noted(1, 1), noted(3, 3)]).unwrap();
    let target = begin_refill(&a, &[noted(2, 2), noted(3, 30)]);
    a.commit(|it| it.delete_from(PARENTS, 3)).unwrap();
    let (rows, mut batches) = (target.primary_key().id, 0);
    a.wire.spoil(move |batch| {
        batches += usize::from(writes_to(batch, rows));
        if batches > 1 { Fault::Unanswered } else { Fault::None }
    });
    assert_eq!(code(build(&a, rows)), Some(9100));
    a.wire.mend();
    move_all(&b, &target).unwrap();
    assert_eq!(b.rows_of(&target), [noted(1, 1), noted(2, 2), noted(3, 3)]);
    assert_eq!(code(b.insert([noted(1, 1)])), Some(1062));
}

#[test]
fn a_new_row_that_is_just_like_an_old_one_is_a_duplicate() {
    let (a, _b) = two_live_nodes();
    a.insert([noted(1, 1)]).unwrap();
    let target = begin_refill(&a, &[noted(1, 1)]);
    assert_eq!(code(build(&a, target.primary_key().id)), Some(1062));
}
