//! What a batch does, and when it is refused.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use sinter_cluster::backend::{Admission, Check, Marks, Memory};
use sinter_cluster::format::keys::log_key;

use super::*;

fn checking(checks: impl IntoIterator<Item = Check>) -> Batch {
    Batch { checks: checks.into_iter().collect(), ..Batch::new(ONE) }
}

fn raising(clock: u64, horizon: u64, fence: u64) -> Batch {
    let raise = Marks { clock: Timestamp(clock), horizon: Timestamp(horizon), fence };
    Batch { raise, ..Batch::new(ONE) }
}

fn unchanged(key: &str, version: Option<Version>) -> Check {
    Check::Unchanged(key.into(), version)
}

pub fn writes_are_made_in_order_under_one_version(backend: &dyn Backend) {
    let (before, _) = commit(backend, batch(ONE, [put("old", "0"), put("kept", "0")]));
    let writes =
        [put("a", "1"), put("a", "2"), put("b", "1"), delete("b"), delete("old"), put("old", "3")];
    let writes = writes.into_iter().chain([delete("never")]).collect();
    let (version, stamp) = commit(backend, Batch { writes, ..raising(50, 0, 0) });
    assert!(version > before && before > Version::default());
    assert_eq!(stamp, Timestamp(50));
    assert_eq!(get(backend, ONE, "a"), Some(Stored { version, stamp, value: "2".into() }));
    assert_eq!(get(backend, ONE, "old"), Some(Stored { version, stamp, value: "3".into() }));
    assert_eq!(get(backend, ONE, "kept").unwrap().version, before);
    assert_eq!(keys_of(&contents(backend, ONE)), [&b"a"[..], b"kept", b"old"]);
    assert_eq!(backend.status(&[ONE]).unwrap()[0].version, version);
    assert_eq!(contents(backend, OTHER), []);
}

pub fn a_key_check_needs_the_very_version(backend: &dyn Backend) {
    let (first, _) = commit(backend, batch(ONE, [put("a", ""), put("gone", "x")]));
    let (second, _) = commit(backend, batch(ONE, [put("b", "x"), delete("gone")]));
    commit(backend, batch(OTHER, [put("elsewhere", "x")]));
    let holding =
        [unchanged("a", Some(first)), unchanged("gone", None), unchanged("elsewhere", None)];
    commit(backend, checking(holding.clone()));
    for failing in [
        unchanged("a", None),
        unchanged("a", Some(second)),
        unchanged("b", Some(first)),
        unchanged("gone", Some(first)),
        unchanged("gone", Some(second)),
    ] {
        let checks = holding.iter().cloned().chain([failing, unchanged("b", None)]);
        assert_eq!(verdict(backend, checking(checks)), Verdict::Conflict(3));
    }
}

pub fn a_range_check_sees_only_its_range(backend: &dyn Backend) {
    let (old, _) = commit(backend, batch(ONE, [put("c", "")]));
    let (new, _) = commit(backend, batch(ONE, [put("b", ""), put("d", ""), put("cc", "")]));
    commit(backend, batch(ONE, [delete("cc")]));
    commit(backend, batch(OTHER, [put("c1", "")]));
    for (start, end, version, holds) in [
        ("b\0", "d", old, true),
        ("b", "d", old, false),
        ("c", "d\0", old, false),
        ("a", "z", new, true),
        ("c", "d", Version::default(), false),
        ("c\0", "d", Version::default(), true),
        ("b", "b", Version::default(), true),
        ("z", "a", Version::default(), true),
    ] {
        let verdict = verdict(backend, checking([Check::NoneNewer(range(start, end), version)]));
        match holds {
            true => assert!(matches!(verdict, Verdict::Committed { .. }), "{start}..{end}"),
            false => assert_eq!(verdict, Verdict::Conflict(0), "{start}..{end}"),
        }
    }
}

pub fn a_refused_batch_changes_nothing(backend: &dyn Backend) {
    commit(backend, Batch { writes: vec![put("a", "1")], ..raising(20, 10, 5) });
    let before = (backend.status(&[ONE]).unwrap(), contents(backend, ONE));
    let writes = vec![delete("a"), put("b", "2")];
    let heavy = Batch { writes, decision: Some("record".into()), ..raising(90, 80, 70) };
    let admission =
        |begun, schema_version| Some(Admission { begun: Timestamp(begun), schema_version });
    for (batch, expected) in [
        (Batch { checks: vec![unchanged("a", None)], ..heavy.clone() }, Verdict::Conflict(0)),
        (Batch { admission: admission(10, 4), ..heavy.clone() }, Verdict::Fenced),
        (Batch { admission: admission(9, 5), ..heavy }, Verdict::Expired),
    ] {
        // The marks tell the sender why.
        assert_eq!(backend.write(&[batch]), (vec![expected], before.0[0].marks));
        assert_eq!((backend.status(&[ONE]).unwrap(), contents(backend, ONE)), before);
    }
}

pub fn the_fence_comes_before_the_horizon_and_that_before_checks(backend: &dyn Backend) {
    commit(backend, raising(0, 100, 10));
    let attempt = |begun, schema_version| Batch {
        admission: Some(Admission { begun: Timestamp(begun), schema_version }),
        ..checking([unchanged("absent", Some(Version(1)))])
    };
    assert_eq!(verdict(backend, attempt(99, 9)), Verdict::Fenced);
    assert_eq!(verdict(backend, attempt(99, 10)), Verdict::Expired);
    assert_eq!(verdict(backend, attempt(100, 10)), Verdict::Conflict(0));
    assert_eq!(verdict(backend, attempt(100, Admission::ANY_SCHEMA)), Verdict::Conflict(0));
    // An admission is held against the marks as they were before its own batch.
    commit(backend, Batch { admission: attempt(100, 10).admission, ..raising(0, 200, 20) });
}

pub fn marks_only_rise(backend: &dyn Backend) {
    assert_eq!(backend.status(&[ONE]).unwrap()[0].marks, Marks::default());
    // Today's microseconds have 16 digits, and all of them count.
    let clock = 1_999_999_999_999_999;
    commit(backend, raising(clock, 20, 3));
    let own = raising(clock, clock - 1, 3).raise;
    assert_eq!(backend.write(&[raising(5, clock - 1, 2)]).1, own);
    commit(backend, Batch { partition: OTHER, ..raising(7, 1, 9) });

    let statuses = backend.status(&[OTHER, ONE, OTHER]).unwrap();
    let other = raising(7, 1, 9).raise;
    assert_eq!(statuses.iter().map(|it| it.marks).collect::<Vec<_>>(), [other, own, other]);
    let highest = Marks { fence: 9, ..own };
    assert_eq!(backend.get(&[address(ONE, "absent")]).unwrap().1, own);
    assert_eq!(backend.get(&[address(ONE, "a"), address(OTHER, "b")]).unwrap().1, highest);
    let scan = Scan { partitions: &PARTITIONS, keys: range("a", "b"), reverse: false, limit: 1 };
    assert_eq!(backend.scan(&[scan]).unwrap().1, highest);
    assert_eq!(backend.write(&[Batch::new(ONE), Batch::new(OTHER)]).1, highest);
}

pub fn a_decision_ticks_the_clock_and_is_logged(backend: &dyn Backend) {
    // The first tick carries into the next byte of the log's key.
    let clock = 0x0006_ffff_ffff_ffff;
    for (raised, record, expected) in [(clock, "first", clock + 1), (5, "", clock + 2)] {
        let writes = vec![put("row", record)];
        let deciding = Batch { decision: Some(record.into()), writes, ..raising(raised, 0, 0) };
        let (version, stamp) = commit(backend, deciding);
        assert_eq!(stamp, Timestamp(expected));
        let stored = Some(Stored { version, stamp, value: record.into() });
        assert_eq!(get(backend, ONE, log_key(stamp, ONE)), stored);
        assert_eq!(get(backend, ONE, "row"), stored);
    }
    assert_eq!(commit(backend, Batch::new(ONE)).1, Timestamp(clock + 2));
    assert_eq!(contents(backend, ONE).len(), 3);
}

pub fn batches_of_one_call_are_checked_in_order_and_fail_alone(backend: &dyn Backend) {
    commit(backend, batch(ONE, [put("r1", ""), put("r2", "")]));
    let is_empty = || Check::NoneNewer(range("r", "s"), Version::default());
    let taking =
        |value| Batch { writes: vec![put("a", value)], ..checking([unchanged("a", None)]) };
    let late = Some(Admission { begun: Timestamp(1), schema_version: 1 });
    let (verdicts, _) = backend.write(&[
        taking("first"),
        taking("second"),
        batch(MISSING, [put("a", "")]),
        batch(ONE, [delete("r1")]),
        checking([is_empty()]),
        batch(ONE, [delete("r2")]),
        Batch { writes: vec![put("r3", "")], ..checking([is_empty()]) },
        checking([is_empty()]),
        raising(0, 0, 2),
        Batch { admission: late, ..Batch::new(ONE) },
        Batch { admission: late, ..batch(OTHER, [put("a", "other")]) },
    ]);
    let letter = |verdict: &Verdict| match verdict {
        Verdict::Committed { .. } => '+',
        Verdict::Conflict(0) => 'c',
        Verdict::Fenced => 'f',
        Verdict::Failed(_) => 'x',
        _ => '?',
    };
    assert_eq!(verdicts.iter().map(letter).collect::<String>(), "+cx+c++c+f+");
    assert_eq!(value(backend, ONE, "a").unwrap(), b"first");
    assert_eq!(keys_of(&contents(backend, ONE)), [&b"a"[..], b"r3"]);
}

pub fn a_batch_may_be_of_full_size(backend: &dyn Backend) {
    let keys = || (0..Batch::MAX_KEYS).map(|number| format!("{number:04}"));
    let filler = vec![b'v'; Batch::USUAL_BYTES / Batch::MAX_KEYS];
    let checks = keys().map(|key| Check::NoneNewer(range(&key, key.clone() + "~"), Version(0)));
    let writes = keys().map(|key| put(key, &filler)).collect();
    let (version, _) =
        commit(backend, Batch { writes, decision: Some(vec![]), ..checking(checks) });
    let addresses: Vec<_> = keys().map(|key| address(ONE, key)).collect();
    let (found, _) = backend.get(&addresses).unwrap();
    assert_eq!(found.iter().flatten().filter(|it| it.value == filler).count(), Batch::MAX_KEYS);

    let checks = keys().map(|key| unchanged(&key, Some(version)));
    let deleting = Batch { writes: keys().map(delete).collect(), ..checking(checks) };
    let mut stale = deleting.clone();
    stale.checks[Batch::MAX_KEYS - 1] = unchanged("0999", None);
    assert_eq!(verdict(backend, stale), Verdict::Conflict(Batch::MAX_KEYS - 1));
    commit(backend, deleting);
    assert_eq!(contents(backend, ONE).len(), 1);
}

/// Versions are a backend's own, so the two are compared by the order in which theirs were given.
pub fn seeded_batches_end_as_in_memory(backend: &dyn Backend) {
    let model = Memory::new(&PARTITIONS);
    let backends = [backend, &model];
    let mut given = [vec![Version::default()], vec![Version::default()]];
    let mut committed = 0;
    for seed in 0..150 {
        let [real, expected] = [0, 1].map(|side| {
            let mut random = StdRng::seed_from_u64(seed);
            let count = random.random_range(1..6);
            let batches: Vec<_> =
                (0..count).map(|_| draw(&mut random, &given[side], seed)).collect();
            let (mut verdicts, marks) = backends[side].write(&batches);
            for verdict in &mut verdicts {
                if let Verdict::Committed { version, .. } = verdict {
                    given[side].push(std::mem::take(version));
                }
            }
            (verdicts, marks)
        });
        assert_eq!(real, expected, "seed {seed}");
        committed += real.0.iter().filter(|it| matches!(it, Verdict::Committed { .. })).count();
    }
    assert!(committed > 100, "{committed}");
    let [real, expected] = [0, 1].map(|side| {
        let ordinal = |version| given[side].iter().position(|it| *it == version);
        let items = contents(backends[side], ONE).into_iter();
        let plain = |Item { address, stored }| {
            (address, ordinal(stored.version), stored.stamp, stored.value)
        };
        items.map(plain).collect::<Vec<_>>()
    });
    assert!(real == expected);
}

fn draw(random: &mut StdRng, versions: &[Version], time: u64) -> Batch {
    let key = |random: &mut StdRng| {
        let start = vec![b'k'; *[1, 4000].choose(random).unwrap()];
        [start, vec![random.random_range(0..4)]].concat()
    };
    let version =
        |random: &mut StdRng| *versions[versions.len().saturating_sub(4)..].choose(random).unwrap();
    let mut batch = raising(time * 2 + random.random_range(0..9), time, time / 10);
    let begun = Timestamp((time + random.random_range(0..9)).saturating_sub(2));
    batch.admission =
        random.random_bool(0.5).then_some(Admission { begun, schema_version: begun.0 / 10 });
    batch.decision = random.random_bool(0.3).then(|| vec![random.random()]);
    for _ in 0..random.random_range(0..3) {
        batch.checks.push(match random.random_range(0..3) {
            0 => Check::Unchanged(key(random), None),
            1 => Check::Unchanged(key(random), Some(version(random))),
            _ => Check::NoneNewer(key(random)..key(random), version(random)),
        });
    }
    for _ in 0..random.random_range(0..4) {
        batch.writes.push(match random.random_bool(0.5) {
            true => put(key(random), vec![random.random(); random.random_range(0..3)]),
            false => delete(key(random)),
        });
    }
    batch
}
