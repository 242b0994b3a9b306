//! What reads and estimates ask of the partitions.

use std::time::Duration;

use sinter_cluster::{commit, read};
use sinter_store::{KeyRange, Remote, Visit};

use super::model::{FOR_UPDATE, Kind, Query, Record};
use super::rig::{Member, Rig};

/// Row `n` has the score `n / 4`.
fn loaded(partitions: u16, rows: i64) -> Member {
    let member = Rig::new(partitions).join();
    member.session().load((0..rows).map(|id| Record::plain(id, id / 4)));
    while commit::settle_some(&member.node) {}
    member
}

/// With its round trips and its requests.
fn measured<T>(member: &Member, work: impl FnOnce() -> T) -> (T, u64, u64) {
    let before = member.node.link.traffic();
    let (result, after) = (work(), member.node.link.traffic());
    (result, after.round_trips - before.round_trips, after.requests - before.requests)
}

#[test]
fn a_lookup_costs_the_same_on_any_number_of_partitions() {
    for partitions in [1, 8, 64] {
        let member = loaded(partitions, 200);
        let local = Query { spans: vec![(1, 5, 5)], ..Query::between(Kind::Local, 0, 0) };
        let unique = Query::between(Kind::Unique, 7, 7);
        for (query, cost) in [(Query::rows([7]), 1), (unique, 2), (local, 2)] {
            for lock in [None, Some(FOR_UPDATE)] {
                let read = || member.session().read(&query, lock).unwrap().len();
                assert_eq!(measured(&member, read), (1, cost, cost), "{query:?}");
            }
        }
    }
}

#[test]
fn many_points_and_ranges_share_their_rounds() {
    let member = loaded(8, 1000);
    let spans = |kind, width: i64| {
        let spans = (0..40).map(|it| (it % 3, it * 6, it * 6 + width)).collect();
        Query { kind, spans, reverse: true }
    };
    let queries = [
        (Query::rows(0..400), 400, 1),
        (spans(Kind::Primary, 2), 40, 1),
        (spans(Kind::Global, 0), 160, 2),
        (spans(Kind::Global, 1), 320, 2),
        (spans(Kind::Unique, 0), 40, 2),
    ];
    for (query, rows, rounds) in queries {
        for lock in [None, Some(FOR_UPDATE)] {
            let read = || member.session().read(&query, lock).unwrap().len();
            let (count, taken, _) = measured(&member, read);
            assert_eq!((count, taken), (rows, rounds), "{query:?}");
        }
    }
}

#[test]
fn pages_start_small_and_grow() {
    let member = loaded(1, 2500);
    let (query, session) = (Query::between(Kind::Global, 0, 999), member.session());
    let rounds_for = |mut rows: i32| {
        let visit = &mut |_: &mut [_]| {
            rows -= 1;
            Ok(if rows == 0 { Visit::Stop } else { Visit::Matched })
        };
        measured(&member, || session.scan(&query, None, visit).unwrap()).1
    };
    assert_eq!([32, 33, 2500].map(rounds_for), [2, 4, 8]);
}

#[test]
fn a_locking_scan_reads_again_only_where_its_node_has_committed() {
    let member = loaded(8, 100);
    for (id, rereads) in [(90, 0), (30, 1)] {
        let (changed, mut rows) = (Record { note: 1, ..Record::plain(id, id / 4) }, Vec::new());
        let mut of_rival = 0;
        let visit = &mut |row: &mut [_]| {
            if rows.is_empty() {
                let commit = || member.session().commit(&[(id, Some(changed.clone()))]).unwrap();
                of_rival = measured(&member, commit).1;
            }
            rows.push(Record::read(row));
            Ok(Visit::Matched)
        };
        let query = Query::between(Kind::Global, 0, 9);
        let scan = || member.session().scan(&query, Some(FOR_UPDATE), visit).unwrap();
        assert_eq!(measured(&member, scan).1 - of_rival, 2 + rereads);
        assert_eq!((rows.len(), rows.contains(&changed)), (40, rereads > 0));
    }
}

#[test]
fn estimates_come_from_one_sample_until_the_table_outgrows_it() {
    let member = loaded(8, 40);
    let table = member.session().table;
    let estimate = |kind: Kind, ranges: &[KeyRange]| {
        let index = &table.indexes[kind as usize];
        let (rows, rounds, _) =
            measured(&member, || read::estimate_rows(&member.node, &table, index, ranges));
        (rows, rounds)
    };
    let all = || estimate(Kind::Primary, &[KeyRange::whole(table.primary_key().id)]);
    let scores =
        |high| estimate(Kind::Global, &Query::between(Kind::Global, 0, high).ranges(&table));
    assert_eq!(estimate(Kind::Primary, &Query::rows([1, 2]).ranges(&table)), (2, 0));
    assert_eq!(all().0, 40);
    assert_eq!(scores(2), (12, 0));

    member.session().load([Record::plain(40, 10)]);
    assert_eq!(all(), (41, 0));

    member.session().load((41..20_000).map(|id| Record::plain(id, id / 4)));
    let ((rows, rounds), (half, _), (few, _)) = (all(), scores(2500), scores(0));
    assert!((10_000..40_000).contains(&rows) && rounds <= 8, "{rows} rows in {rounds} rounds");
    assert!((5_000..20_000).contains(&half) && few < 200, "{half} and {few}");
}

#[test]
fn a_sample_that_is_in_use_follows_another_node_in_the_background() {
    let rig = Rig::new(4);
    let (Member { node, .. }, other) = (rig.join(), rig.join());
    let table = other.session().table;
    let whole = [KeyRange::whole(table.primary_key().id)];
    let rows = || read::estimate_rows(&node, &table, table.primary_key(), &whole);
    assert_eq!(rows(), 0);
    other.session().load((0..20).map(|id| Record::plain(id, id)));
    for (seconds, expected) in [(1, 0), (60, 20)] {
        assert_eq!(rows(), 0);
        node.link.time.sleep(Duration::from_secs(seconds));
        read::refresh_estimates(&node).unwrap();
        assert_eq!(rows(), expected);
    }
}
