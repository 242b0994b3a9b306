//! Rewriting rows in place.

use sinter_cluster::format::{Cell, keys};
use sinter_cluster::rewrite::rewrite_rows;
use sinter_store::{KeyRange, Visit};

use super::*;

fn set_all_notes(peer: &Peer, note: i64) {
    let table = peer.table(PARENTS);
    let whole = KeyRange::whole(table.primary_key().id);
    rewrite_rows(&peer.node, &table, &whole, &Interrupt::default(), &mut |row| {
        row[NOTE] = note.into();
        Ok(Visit::Matched)
    })
    .unwrap();
}

#[test]
fn a_rewrite_is_no_new_version_and_leaves_no_record() {
    let (a, b) = two_live_nodes();
    a.insert((0..3000).map(|id| noted(id, 0))).unwrap();
    let (table, records) = (a.table(PARENTS), a.items(keys::LOG).len());
    let locker = b.begin();
    locker.lock(5).unwrap();
    assert!(a.intents() > 0);
    set_all_notes(&a, 9);
    assert_eq!(a.rows_of(&table), Vec::from_iter((0..3000).map(|id| noted(id, 9))));
    assert_eq!(a.items(keys::LOG).len(), records);
    locker.commit().unwrap();
}

#[test]
fn a_rewrite_undoes_no_commit() {
    let (a, b) = two_live_nodes();
    a.insert((0..30).map(|id| noted(id, 0))).unwrap();

    a.settle();
    a.wire.before(
        |_| true,
        move || {
            b.commit(|it| it.set(1, NOTE, 1).and_then(|()| it.delete_from(PARENTS, 2))).unwrap();
        },
    );
    set_all_notes(&a, 9);
    let expected = (0..30).filter(|id| *id != 2).map(|id| noted(id, if id == 1 { 1 } else { 9 }));
    assert_eq!(a.rows_of(&a.table(PARENTS)), Vec::from_iter(expected));
}

#[test]
fn an_undecided_intent_stays_and_may_commit() {
    let (a, b) = two_live_nodes();
    a.insert((0..8).map(|id| noted(id, 0))).unwrap();
    let (table, rewriter) = (a.table(PARENTS), a.clone());
    b.wire.before_decision(move || {
        set_all_notes(&rewriter, 9);
        let cells = rewriter.items_of(rewriter.table(PARENTS).primary_key());
        assert!(cells.iter().any(|it| Cell::read(Some(&it.stored)).unwrap().intent.is_some()));
        assert!(
            rewriter.rows_of(&rewriter.table(PARENTS)).iter().all(|row| row[NOTE] == Value::Int(9))
        );
    });
    b.commit(|it| (0..8).try_for_each(|id| it.set(id, NOTE, 1))).unwrap();
    assert_eq!(a.rows_of(&table), Vec::from_iter((0..8).map(|id| noted(id, 1))));
}
