//! A read fails when the horizon or a schema change would make it wrong, and only then.

use std::sync::atomic::Ordering::SeqCst;

use sinter_catalog::{IndexId, Table};
use sinter_cluster::backend::{Address, Batch, Marks};
use sinter_cluster::format::{AttemptId, Cell, Intent, RowVersion};
use sinter_cluster::scan::READ_TOO_OLD;
use sinter_cluster::{Fate, Placement, commit, read};
use sinter_store::Isolation::RepeatableRead;
use sinter_store::Visit;
use sinter_store::errors::DEFINITION_CHANGED;
use sinter_types::DataType;

use super::model::{FOR_UPDATE, Kind, NOTE, Query, Record, Session};
use super::rig::{Member, Rig};

fn two_nodes() -> (Member, Member) {
    let rig = Rig::new(4);
    let (reader, other) = (rig.join(), rig.join());
    other.session().load((0..10).map(|id| Record::plain(id, id)));
    (reader, other)
}

fn count(session: &Session<'_>, kind: Kind) -> Result<usize, u16> {
    let rows = session.read(&Query::between(kind, 0, 9), None);
    rows.map(|rows| rows.len()).map_err(|error| error.code())
}

/// Other nodes learn of it only from the fence.
fn alter(member: &Member, change: impl FnOnce(&mut Table, IndexId)) {
    let (mut edit, mut table) =
        (member.node.catalog().edit(), Table::clone(&member.session().table));
    change(&mut table, edit.new_index_id());
    edit.put_table(table);
    member.node.fence(member.node.publish(edit, Vec::new()).unwrap().version()).unwrap();
}

#[test]
fn a_read_that_the_horizon_has_passed_fails_unless_it_can_start_again_or_needs_no_past() {
    let (reader, other) = two_nodes();
    let snapshot = reader.begin(RepeatableRead);
    assert_eq!(count(&snapshot, Kind::Primary), Ok(10));
    let raise_horizon = || {
        let link = &other.node.link;
        let raise = Marks { horizon: link.tick(), ..Marks::default() };
        let partitions = link.layout.partitions().into_iter();
        link.write(partitions.map(|it| Batch { raise, ..Batch::new(it) }).collect());
    };
    raise_horizon();
    assert_eq!(count(&reader.session(), Kind::Global), Ok(10));
    assert_eq!(count(&snapshot, Kind::Primary), Err(READ_TOO_OLD));
    raise_horizon();
    assert_eq!(reader.session().candidates(&Query::between(Kind::Global, 0, 9)).len(), 10);

    reader.tap.longest_page.store(1, SeqCst);
    for (kind, error) in [(Kind::Primary, None), (Kind::Global, Some(READ_TOO_OLD))] {
        let outcome = reader.session().scan(&Query::between(kind, 0, 9), None, &mut |_| {
            raise_horizon();
            Ok(Visit::Matched)
        });
        assert_eq!(outcome.err().map(|it| it.code()), error);
    }
}

#[test]
fn a_statement_fails_for_a_newer_definition_only_if_it_would_misread() {
    let (reader, other) = two_nodes();
    let session = reader.session();
    alter(&other, |table, _| table.lineage.fence += 1);
    assert_eq!(count(&session, Kind::MultiValued), Ok(0));
    assert_eq!(reader.node.catalog().version(), other.node.catalog().version());
    let locked = session.read(&Query::rows([1]), Some(FOR_UPDATE));
    assert_eq!(locked.unwrap_err().code(), DEFINITION_CHANGED);

    alter(&other, |table, _| drop(table.indexes.pop()));
    assert_eq!(count(&session, Kind::MultiValued), Err(DEFINITION_CHANGED));
    assert_eq!(count(&session, Kind::Global), Ok(10));

    alter(&other, |table, _| table.columns[NOTE].data_type = DataType::DOUBLE);
    assert_eq!(count(&session, Kind::Global), Err(DEFINITION_CHANGED));
}

#[test]
fn a_snapshot_reads_no_index_or_definition_that_is_newer() {
    let (reader, _) = two_nodes();
    let mut snapshot = reader.begin(RepeatableRead);
    snapshot.transaction.start_snapshot().unwrap();
    alter(&reader, |table, id| table.indexes[Kind::Global as usize].id = id);
    snapshot = Session::new(snapshot.transaction);
    assert!(!snapshot.transaction.can_read(&snapshot.table.indexes[Kind::Global as usize]));
    assert_eq!(count(&snapshot, Kind::Global), Err(DEFINITION_CHANGED));
    assert_eq!(count(&snapshot, Kind::Local), Ok(10));

    let version = reader.node.catalog().version();
    alter(&reader, |table, _| table.lineage.oldest_snapshot = version);
    assert_eq!(count(&Session::new(snapshot.transaction), Kind::Local), Err(DEFINITION_CHANGED));
}

#[test]
fn a_snapshot_reads_no_index_that_was_replaced_before_it() {
    let (reader, other) = two_nodes();
    let (stale, mut edit) = (reader.begin(RepeatableRead), other.node.catalog().edit());
    let mut table = Table::clone(&stale.table);
    table.indexes[Kind::Global as usize].id = edit.new_index_id();
    edit.put_table(table);
    // No fence tells the reader of it yet.
    other.node.publish(edit, Vec::new()).unwrap();
    assert_eq!(count(&stale, Kind::Global), Err(DEFINITION_CHANGED));
    assert_eq!(count(&stale, Kind::Local), Ok(10));
}

#[test]
fn an_intent_whose_outcome_is_forgotten_counts_only_if_it_was_settled() {
    for is_settled in [false, true] {
        let (reader, other) = two_nodes();
        let (link, table) = (&other.node.link, other.session().table);
        let placement = Placement::of(&table, table.primary_key(), link.layout);
        let rows = [placement.address(Query::rows([1]).ranges(&table)[0].start.to_vec()).unwrap()];
        let [Address { partition, key }] = &rows;
        let put = |cell: &Cell, raise| {
            link.write(vec![Batch {
                writes: vec![cell.write(key)],
                raise,
                ..Batch::new(*partition)
            }])
        };
        while commit::settle_some(&other.node) {}
        let mut cell = read::latest(link, &rows).unwrap().remove(0).cell;
        let attempt = AttemptId { begun: link.tick(), node: other.node.id(), home: *partition };
        let deletion = cell.current.clone().map(|it| RowVersion { image: None, ..it });
        cell.intent = Some(Intent { attempt, next: deletion });
        put(&cell, Marks::default());
        let first_read = reader.node.link.get(&rows).unwrap();

        if is_settled {
            cell.settle(key, Fate::Committed(link.tick()));
        }
        put(&cell, Marks { horizon: link.tick(), ..Marks::default() });
        let found = read::resolve(&reader.node.link, &rows, &first_read).unwrap().remove(0);
        assert_eq!((found.image().is_none(), found.is_contested), (is_settled, false));
    }
}
