//! Building secondary indexes.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use sinter_catalog::{Index, IndexState};
use sinter_cluster::backend::Verdict;

use super::*;

fn add_index(peer: &Peer, unique: bool) -> IndexId {
    peer.alter(PARENTS, |table, edit| {
        table.indexes.push(Index { state: IndexState::Building, ..index(NOTE, unique, edit) })
    });
    peer.table(PARENTS).indexes[3].id
}

/// Returns the rows, which then have all their hints.
fn publish(peer: &Peer) -> Vec<Row> {
    peer.wire.mend();
    peer.alter(PARENTS, |table, _| table.indexes[3].state = IndexState::Ready);
    peer.rows(PARENTS)
}

#[test]
fn every_row_has_its_hint_whatever_is_written_meanwhile() {
    let mut built = [0, 0];
    for (seed, unique) in (0..40).zip([false, true].into_iter().cycle()) {
        let (a, b) = two_live_nodes();
        b.insert((0..40).map(|id| noted(id, id))).unwrap();
        let index = add_index(&a, unique);
        write_throughout(&a, &b, seed);
        match build(&a, index) {
            Ok(()) => {
                assert!(!(has_twin_notes(&publish(&a)) && unique), "seed {seed}");
                built[usize::from(unique)] += 1;
            }
            Err(error) => assert!(unique && error.code() == 1062, "seed {seed}: {error}"),
        }
    }
    assert!(built[0] == 20 && (1..20).contains(&built[1]), "{built:?}");
}

#[test]
fn a_duplicate_is_found_across_steps_and_named() {
    for twin in [4095, 4096] {
        let (a, _b) = two_live_nodes();
        a.insert((0..4200).map(|id| noted(id, id)).chain([noted(9000, twin)])).unwrap();
        let error = build(&a, add_index(&a, true)).unwrap_err();
        assert_eq!(error.message(), format!("Duplicate entry '{twin}' for key 'parents.on3'"));
        assert_eq!(error.row(), Some("the row with primary key '9000'"));
    }
}

#[test]
fn nulls_and_stale_hints_are_no_duplicates() {
    let (a, b) = two_live_nodes();
    let blank = |id: i64| vec![id.into(), Value::Null, Value::Null, Value::Null];
    a.insert([noted(1, 7), noted(2, 7), blank(3), blank(4)]).unwrap();
    let index = add_index(&a, true);
    before_writing(&a, index, move || b.commit(|it| it.set(2, NOTE, 8)).unwrap());
    build(&a, index).unwrap();
    assert_eq!(a.items_of(&a.table(PARENTS).indexes[3]).len(), 5);
}

#[test]
fn a_row_that_another_node_has_changed_is_no_duplicate_of_itself() {
    let (a, b) = two_live_nodes();
    a.insert([noted(1, 7)]).unwrap();
    let mut session = b.begin();
    session.set(1, NOTE, 8).unwrap();
    add_index(&a, true);
    a.commit(|it| it.set(1, NOTE, 8)).unwrap();
    b.node.refresh_catalog().unwrap();
    assert_eq!(code(session.commit()), Some(1213));
}

#[test]
fn an_attempt_that_found_its_value_free_before_the_backfill_does_not_commit() {
    let (a, b) = two_live_nodes();
    a.insert([noted(1, 7)]).unwrap();
    let index = add_index(&a, true);
    let late = b.clone();
    before_writing(&a, index, move || {
        late.wire.cut_at_decision(Fault::Delayed);
        assert_eq!(code(late.insert([noted(2, 7)])), Some(9102));
        late.wire.mend();
    });
    build(&a, index).unwrap();
    assert_eq!(b.wire.deliver_late(), [Verdict::Fenced]);
    assert_eq!(publish(&a), [noted(1, 7)]);
}

#[test]
fn another_node_goes_on_from_the_milestone() {
    let (a, b) = two_live_nodes();
    a.insert((0..36_000).map(|id| noted(id, id))).unwrap();
    let (index, throttle) = (add_index(&a, false), Throttle::open(Interrupt::default()));
    let interrupt = throttle.interrupt().clone();
    before_writing(&a, index, move || interrupt.raise(sinter_types::errors::interrupted()));
    let outcome = build_index(&a.node, &a.table(PARENTS), index, Duration::from_secs(5), &throttle);
    assert_eq!(code(outcome), Some(1317));
    let done = a.items_of(&a.table(PARENTS).indexes[3]).len();
    assert!((1..36_000).contains(&done));

    let written = Arc::new(AtomicUsize::new(0));
    let count = written.clone();
    b.wire.spoil(move |batch| {
        count.fetch_add(
            batch.writes.len() * usize::from(writes_to(batch, index)),
            Ordering::Relaxed,
        );
        Fault::None
    });
    (0..2).for_each(|_| build(&b, index).unwrap());
    assert_eq!(done + written.load(Ordering::Relaxed), 36_000);
    assert_eq!(b.items_of(&b.table(PARENTS).indexes[3]).len(), 36_000);
}

#[test]
fn a_late_batch_leaves_nothing_in_an_index_that_is_gone() {
    let (a, b) = two_live_nodes();
    a.insert((0..20).map(|id| noted(id, id))).unwrap();
    let index = add_index(&a, false);
    a.wire.spoil(move |batch| if writes_to(batch, index) { Fault::Delayed } else { Fault::None });
    assert_eq!(code(build(&a, index)), Some(9100));
    b.alter(PARENTS, |table, _| table.indexes.truncate(3));
    b.fence();
    let verdicts = a.wire.deliver_late();
    assert!(!verdicts.is_empty() && verdicts.iter().all(|it| *it == Verdict::Fenced));
}
