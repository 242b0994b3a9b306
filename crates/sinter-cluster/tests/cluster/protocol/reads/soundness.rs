//! A read fails when the horizon or a schema change would make it wrong, and only then.

use std::sync::atomic::Ordering::SeqCst;

use sinter_catalog::{IndexId, Table};
use sinter_cluster::backend::{Batch, Marks};
use sinter_cluster::read::READ_TOO_OLD;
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
    member.node.fence(member.node.publish(edit, None).unwrap().version()).unwrap();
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
