//! Rounds, batches, and what is left afterwards.

use sinter_catalog::Tenure;
use sinter_cluster::format::{Debris, keys};
use sinter_store::{Lookup, Outlook, RowOutlook, Transaction};
use sinter_types::Value;

use crate::protocol::rig::*;
use crate::protocol::wire::Rounds;

#[test]
fn a_row_takes_one_batch_or_two_rounds() {
    let (a, _) = two_nodes();
    a.wire.rounds();
    a.insert([row(1, 10)]).unwrap();
    assert_eq!(a.wire.rounds(), Rounds { reads: 2, writes: 2, batches: 3 });
    a.commit(|it| it.add(1, 5)).unwrap();
    assert_eq!(a.wire.rounds(), Rounds { reads: 1, writes: 1, batches: 1 });
    a.commit(|it| it.insert_child(CHILDREN, 1, 1).map(drop)).unwrap();
    assert_eq!(a.wire.rounds().writes, 2);
    a.alter(PARENTS, |table, _| table.indexes.truncate(1));
    a.wire.rounds();
    a.insert([row(2, 20)]).unwrap();
    assert_eq!(a.wire.rounds(), Rounds { reads: 1, writes: 1, batches: 1 });
}

#[test]
fn a_key_that_is_presumed_free_is_checked_by_the_batch() {
    let (a, _) = two_nodes();
    a.alter(PARENTS, |table, _| table.indexes.truncate(1));
    let insert = |code| {
        a.commit(|it| {
            it.transaction.presume_key_free();
            it.insert(&row(1, code))
        })
    };
    a.wire.rounds();
    insert(1).unwrap();
    assert_eq!(a.wire.rounds(), Rounds { reads: 0, writes: 1, batches: 1 });
    assert_eq!(code(insert(2)), Some(1213));
    a.commit(|it| it.delete_from(PARENTS, 1)).unwrap();
    insert(3).unwrap();
    assert_eq!(a.rows(PARENTS), [row(1, 3)]);
}

#[test]
fn a_hot_row_pays_nothing_for_the_intent_before_it() {
    let (a, _) = two_nodes();
    a.insert((0..8).map(|id| row(id, id))).unwrap();
    for _ in 0..3 {
        assert!(a.intents() > 0);
        a.wire.rounds();
        a.commit(|it| (0..8).try_for_each(|id| it.add(id, 1))).unwrap();
        assert!(matches!(a.wire.rounds(), Rounds { reads: 8, writes: 2, .. }));
    }
    a.settle();
    assert_eq!(a.intents(), 0);
    assert!(a.rows(PARENTS).iter().all(|row| row[NOTE] == Value::Int(3)));
    assert_eq!(a.items(keys::PAST).len(), 3 * 8);
}

#[test]
fn a_prefetch_serves_all_its_rows_until_the_node_writes_one() {
    let (a, _) = two_nodes();
    a.insert((0..100).map(|id| row(id, id))).unwrap();
    let (parents, mut session) = (&a.table(PARENTS), a.begin());
    let ids: Vec<Value> = (0..100).map(Value::Int).collect();
    let index = parents.primary_key();
    let lookups: Vec<_> =
        ids.chunks(1).map(|values| Lookup { table: parents, index, values }).collect();
    let rows: Vec<_> = (100..1100).map(|id| row(id, id)).collect();
    a.wire.rounds();
    let outlook =
        Outlook { rows: &RowOutlook::inserts(parents, &rows), parents: &lookups, children: &[] };
    session.transaction.prefetch(&outlook).unwrap();
    assert!(lookups.iter().all(|parent| session.transaction.hold_parent(parent).unwrap()));
    rows[2..].iter().for_each(|row| session.insert(row).unwrap());
    assert_eq!(a.wire.rounds().reads, 2);

    a.insert([row(100, -1), row(-1, 101)]).unwrap();
    assert_eq!([code(session.insert(&rows[0])), code(session.insert(&rows[1]))], [Some(1062); 2]);
    session.commit().unwrap();
    assert_eq!(a.rows(PARENTS).len(), 1100);
}

#[test]
fn a_large_transaction_goes_in_bounded_batches() {
    let (a, b) = two_nodes();
    let wide = |id: i64| vec![id.into(), id.into(), Value::Null, Value::Bytes(vec![7; 300])];
    a.insert((0..6000).map(wide)).unwrap();
    assert!(a.items(keys::CHUNKS).len() > 3);
    assert_eq!(b.rows(PARENTS).len(), 6000);

    a.commit(|it| (0..6000).try_for_each(|id| it.delete_from(PARENTS, id))).unwrap();
    assert_eq!(b.rows(PARENTS).len(), 0);
    let debris: Vec<_> =
        b.items(keys::OUTCOME).iter().flat_map(|it| Debris::read_all(it).unwrap()).collect();
    let count = |is_kind: fn(&Debris) -> bool| debris.iter().filter(|it| is_kind(it)).count();
    assert_eq!(count(|it| matches!(it, Debris::Tombstone(_))), 6000);
    assert_eq!(count(|it| matches!(it, Debris::Obsolete(_))), 3 * 6000);
}

#[test]
fn debris_is_all_that_a_commit_makes_obsolete() {
    let (a, _) = two_nodes();
    a.insert((0..8).map(|id| row(id, id))).unwrap();
    a.commit(|it| (0..4).try_for_each(|id| it.set(id, CODE, id + 10))).unwrap();
    a.commit(|it| (2..6).try_for_each(|id| it.delete_from(PARENTS, id))).unwrap();
    a.insert([row(2, 2)]).unwrap();
    a.settle();

    let debris = a.items(keys::OUTCOME).into_iter().flat_map(|it| Debris::read_all(&it).unwrap());
    let obsolete: Vec<_> = debris
        .filter_map(|it| if let Debris::Obsolete(it) = it { Some(it) } else { None })
        .collect();
    sinter_cluster::settle::discard(&a.node.link, &obsolete).unwrap();
    assert_eq!(a.rows(PARENTS).len(), 5);
    assert_eq!(a.items(keys::PAST), []);
    assert!(a.table(PARENTS).secondary_indexes().all(|index| a.items_of(index).len() == 5));
}

#[test]
fn temporary_rows_are_not_logged() {
    let (a, _) = two_nodes();
    let mut edit = a.node.catalog().edit();
    let mut temporary = table("scratch", &mut edit);
    temporary.tenure = Tenure::Temporary(1);
    edit.put_table(temporary);
    let catalog = a.node.publish(edit, Vec::new()).unwrap();
    let (temporary, records) =
        (catalog.temporary_table(1, "d", "scratch").unwrap(), a.items(keys::LOG).len());

    a.commit(|it| it.transaction.insert(temporary, &row(1, 1))).unwrap();
    assert_eq!(a.items(keys::LOG).len(), records);
    a.commit(|it| {
        it.transaction.insert(temporary, &row(2, 2)).and_then(|()| it.insert(&row(3, 3)))
    })
    .unwrap();
    assert_eq!(
        (a.rows_of(temporary).len(), a.rows(PARENTS).len(), a.rows("children").len()),
        (2, 1, 0)
    );
}
