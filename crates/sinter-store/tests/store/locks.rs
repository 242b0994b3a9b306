//! Who waits for whom.

use std::sync::atomic::{AtomicI64, Ordering};
use std::thread;
use std::time::Duration;

use rand::prelude::*;
use sinter_store::errors::{DEADLOCK, LOCK_NOT_AVAILABLE, LOCK_WAIT_TIMEOUT};
use sinter_store::{Isolation, Lock, LockWait};
use sinter_types::Value;
use sinter_types::errors::{DUPLICATE_ENTRY, INTERRUPTED, interrupted};

use crate::fixture::*;

const WAITS: Option<u16> = Some(LOCK_WAIT_TIMEOUT);

/// Those of the ids whose insertion would wait.
fn blocked_inserts(fixture: &Fixture, ids: &[i64]) -> Vec<i64> {
    let waits = |&id: &i64| code(fixture.impatient().insert(&row(id, 100, "new"))) == WAITS;
    ids.iter().copied().filter(waits).collect()
}

#[test]
fn shared_locks_admit_each_other_and_no_writer() {
    let fixture = Fixture::new();
    let (mut first, second) = (fixture.impatient(), fixture.impatient());
    first.lock(10, FOR_SHARE).unwrap();
    second.lock(10, FOR_SHARE).unwrap();
    assert_eq!(code(first.delete(10)), WAITS);
    assert_eq!(code(fixture.impatient().insert(&row(10, 1, "x"))), Some(DUPLICATE_ENTRY));
    drop(second);
    first.delete(10).unwrap();
    assert_eq!(code(fixture.impatient().lock(10, FOR_SHARE)), WAITS);
}

#[test]
fn a_scan_locks_as_far_as_it_read() {
    let probes = [5, 15, 25, 35];
    let cases = [
        (Query::all(PRIMARY), &probes[..]),
        (Query::between(PRIMARY, 12..=27), &[15, 25]),
        (Query { limit: 2, ..Query::all(PRIMARY) }, &[5, 15]),
        (Query { limit: 1, reverse: true, ..Query::all(PRIMARY) }, &[35]),
        (Query::equal(PRIMARY, 20_i64), &[]),
        (Query::equal(PRIMARY, 25_i64), &[25]),
        (Query::equal(BY_GROUP, 100_i64), &probes),
        (Query::equal(BY_NAME, "NEW"), &probes),
    ];
    let fixture = Fixture::new();
    for (query, expected) in cases {
        for (isolation, expected) in
            [(Isolation::RepeatableRead, expected), (Isolation::ReadCommitted, &[])]
        {
            let reader = fixture.session(isolation, Duration::ZERO);
            reader.select(&query.clone().locked(FOR_UPDATE)).unwrap();
            assert_eq!(blocked_inserts(&fixture, &probes), expected, "{isolation:?} {query:?}");
        }
    }
}

#[test]
fn a_range_keeps_out_an_update_that_moves_into_it() {
    let fixture = Fixture::new();
    let reader = fixture.impatient();
    reader.select(&Query::equal(BY_GROUP, 1_i64).locked(FOR_SHARE)).unwrap();
    assert_eq!(code(fixture.impatient().set(30, 1, 1_i64)), WAITS);
    assert_eq!(code(fixture.impatient().set(30, 1, 2_i64)), None);
}

#[test]
fn nowait_fails_and_skip_locked_passes_over_rows_and_inserts() {
    let fixture = Fixture::new();
    let mut holder = fixture.impatient();
    holder.lock(10, FOR_UPDATE).unwrap();
    holder.insert(&row(25, 2, "x")).unwrap();
    let select =
        |query: Query, wait| fixture.patient().select(&query.locked(Lock { wait, ..FOR_UPDATE }));
    for query in
        [Query::equal(PRIMARY, 10_i64), Query::equal(BY_NAME, "x"), Query::between(BY_GROUP, 2..=3)]
    {
        assert_eq!(code(select(query, LockWait::NoWait)), Some(LOCK_NOT_AVAILABLE));
    }
    assert_eq!(ids(&select(Query::all(BY_GROUP), LockWait::SkipLocked).unwrap()), [20, 30]);
}

#[test]
fn read_committed_releases_rejected_rows_and_updates_pass_over_them() {
    let fixture = Fixture::new();
    let everything = Query::all(PRIMARY).locked(FOR_UPDATE);
    let [first, second] =
        [(); 2].map(|()| fixture.session(Isolation::ReadCommitted, Duration::ZERO));
    let with_id = |id: i128| move |row: &[Value]| row[0] == Value::Int(id);
    first.select_where(&everything, &with_id(20), true).unwrap();
    assert_eq!(ids(&second.select_where(&everything, &with_id(30), true).unwrap()), [30]);
    assert_eq!(code(second.select_where(&everything, &with_id(20), true)), WAITS);
    assert_eq!(code(second.select_where(&everything, &with_id(30), false)), WAITS);
}

#[test]
fn a_waiting_scan_sees_what_the_holder_committed() {
    let fixture = Fixture::new();
    let mut holder = fixture.impatient();
    holder.insert(&row(5, 1, "x")).unwrap();
    holder.set(10, 1, 7_i64).unwrap();
    holder.set(20, 3, 1_i64).unwrap();
    thread::scope(|scope| {
        let query = Query::between(BY_GROUP, 1..=2).locked(FOR_SHARE);
        let fixture = &fixture;
        let readers = [false, true].map(|reverse| {
            let query = Query { reverse, ..query.clone() };
            blocked(scope, move || fixture.patient().select(&query).unwrap())
        });
        holder.commit().unwrap();
        let [forward, backward] = readers.map(|reader| reader.join().unwrap());
        assert_eq!((ids(&forward), ids(&backward)), (vec![5, 20], vec![20, 5]));
        assert_eq!(forward[1][3], Value::Int(1));
    });
}

#[test]
fn a_duplicate_check_waits_for_the_holder_of_the_key() {
    type Hold = fn(&mut Session<'_>) -> sinter_types::Result<()>;
    let adds: Hold = |holder| holder.insert(&row(40, 4, "d"));
    let frees: Hold = |holder| holder.delete(10);
    let duplicate = Some(DUPLICATE_ENTRY);
    let cases = [
        (adds, row(41, 4, "D"), true, duplicate),
        (adds, row(40, 4, "e"), false, None),
        (frees, row(41, 4, "a"), true, None),
        (frees, row(41, 4, "a"), false, duplicate),
        (frees, row(10, 4, "e"), true, None),
    ];
    for (hold, row, commits, expected) in cases {
        let fixture = Fixture::new();
        let mut holder = fixture.impatient();
        hold(&mut holder).unwrap();
        thread::scope(|scope| {
            let inserter = blocked(scope, || fixture.commit(|session| session.insert(&row)));
            if commits {
                holder.commit().unwrap()
            } else {
                drop(holder)
            }
            assert_eq!(code(inserter.join().unwrap()), expected, "{row:?} {commits}");
        });
        fixture.assert_sound();
    }
}

#[test]
fn a_rollback_frees_added_keys_and_keeps_row_locks() {
    let fixture = Fixture::new();
    let mut session = fixture.impatient();
    let savepoint = session.transaction.savepoint();
    session.insert(&row(15, 1, "x")).unwrap();
    session.delete(20).unwrap();
    assert_eq!(code(session.insert(&row(25, 1, "c"))), Some(DUPLICATE_ENTRY));
    assert_eq!(blocked_inserts(&fixture, &[15, 20, 25]), [15, 20]);
    session.transaction.rollback_to(savepoint);
    assert_eq!(blocked_inserts(&fixture, &[15, 20, 25]), [20]);
}

#[test]
fn a_reader_does_not_overtake_a_waiting_writer() {
    let fixture = Fixture::new();
    let holder = fixture.impatient();
    holder.lock(10, FOR_SHARE).unwrap();
    thread::scope(|scope| {
        let writer = scope.spawn(|| fixture.commit(|session| session.delete(10)));
        while code(fixture.impatient().lock(10, FOR_SHARE)) != WAITS {
            assert!(!writer.is_finished());
            thread::yield_now();
        }
        drop(holder);
        assert_eq!(writer.join().unwrap(), Ok(()));
    });
}

#[test]
fn an_interrupt_ends_a_wait() {
    let fixture = Fixture::new();
    let (holder, waiter) = (fixture.impatient(), fixture.patient());
    holder.lock(10, FOR_UPDATE).unwrap();
    let interrupt = waiter.interrupt.clone();
    thread::scope(|scope| {
        scope.spawn(move || {
            thread::sleep(Duration::from_millis(20));
            interrupt.raise(interrupted());
        });
        assert_eq!(code(waiter.lock(10, FOR_UPDATE)), Some(INTERRUPTED));
    });
}

#[test]
fn the_lighter_transaction_loses_a_deadlock() {
    type Step = fn(&mut Session<'_>, i64) -> sinter_types::Result<()>;
    let cases: [(Step, Step); 3] = [
        (
            |session, side| session.lock(10 + side, FOR_UPDATE).map(drop),
            |session, side| session.delete(20 - side),
        ),
        (|session, _| session.lock(10, FOR_SHARE).map(drop), |session, _| session.delete(10)),
        (
            |session, _| session.lock(15, FOR_UPDATE).map(drop),
            |session, _| session.insert(&row(15, 0, "y")),
        ),
    ];
    for (first, second) in cases {
        let fixture = Fixture::new();
        let mut heavy = fixture.patient();
        heavy.set(30, 3, 1_i64).unwrap();
        first(&mut heavy, 0).unwrap();
        let ready = std::sync::Barrier::new(2);
        thread::scope(|scope| {
            let light = scope.spawn(|| {
                let mut light = fixture.patient();
                first(&mut light, 10).unwrap();
                ready.wait();
                second(&mut light, 10)
            });
            ready.wait();
            assert_eq!(second(&mut heavy, 0), Ok(()));
            assert_eq!(code(light.join().unwrap()), Some(DEADLOCK));
        });
    }
}

fn on_threads(work: impl Fn(u64) + Sync) {
    let work = &work;
    thread::scope(|scope| (0..8).for_each(|number| drop(scope.spawn(move || work(number)))));
}

#[test]
fn upserts_and_replaces_of_one_key_never_deadlock() {
    let fixture = Fixture::empty();
    let next_id = AtomicI64::new(1);
    let fresh = |name| row(next_id.fetch_add(1, Ordering::Relaxed), 1, name);
    on_threads(|_| {
        for _ in 0..50 {
            fixture.commit(|session| session.replace(&fresh("ticket"))).unwrap();
            let upsert = fixture.commit(|session| {
                let row = fresh("counter");
                let Some(old) = session.transaction.find_conflict(&session.table, &row, None)?
                else {
                    return session.insert(&row);
                };
                let mut new = old.clone();
                new[1] = Value::Int(old[1].as_int().unwrap() + 1);
                session.transaction.update(&session.table, &old, &new)
            });
            upsert.unwrap();
        }
    });
    let rows = fixture.impatient().all(BY_NAME);
    assert_eq!((rows.len(), &rows[0][1]), (2, &Value::Int(400)));
    fixture.assert_sound();
}

/// Each transaction fills a group up to three rows, moves a row to a group with room, or deletes one.
#[test]
fn locked_ranges_admit_no_phantom_under_contention() {
    let fixture = Fixture::empty();
    on_threads(|seed| {
        let mut random = StdRng::seed_from_u64(seed);
        for _ in 0..150 {
            let outcome = fixture.commit(|session| {
                let (id, group) = (random.random_range(0..30), random.random_range(0..4_i64));
                let query = Query {
                    reverse: random.random(),
                    ..Query::equal(BY_GROUP, group).locked(FOR_SHARE)
                };
                let members = session.select(&query)?;
                assert!(members.len() <= 3, "{members:?}");
                thread::yield_now();
                assert_eq!(session.select(&query)?, members);
                match members.get(2) {
                    Some(last) => session.delete(last[0].as_int().unwrap() as i64),
                    None if random.random() => session.set(id, 1, group),
                    None => session.insert(&row(id, group, &id.to_string())),
                }
            });
            assert!(matches!(code(outcome), None | Some(DEADLOCK | DUPLICATE_ENTRY)));
        }
    });
    fixture.assert_sound();
}
