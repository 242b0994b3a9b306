//! Administering servers, and moving partitions between them.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use sinter_cluster::backend::{Check, Marks};
use sinter_cluster::errors::MOVED;

use super::*;

fn held(server: &dyn Server) -> Vec<Partition> {
    let mut partitions = server.survey().unwrap().partitions;
    partitions.sort();
    partitions
}

fn hand_over(rig: &dyn Rig, from: &dyn Server, to: usize) {
    from.hand_over(ONE, &rig.urls()[to], &rig.urls(), &mut |_| ()).unwrap();
}

/// More keys than one step of a move carries, with long ones and large values among them.
pub fn fill(backend: &dyn Backend, batches: u8) {
    for number in 0..batches {
        let raise = Marks { clock: Timestamp(900), horizon: Timestamp(80), fence: 7 };
        let writes = (0..900).map(|key| put(format!("{number} {key}"), [number].repeat(key % 3)));
        let mut batch = Batch { raise, decision: Some(vec![number]), ..batch(ONE, writes) };
        batch.writes.push(put([vec![b'k'; 4000], vec![number]].concat(), vec![number; 300_000]));
        commit(backend, batch);
    }
    commit(backend, batch(ONE, [put("", "first"), put([u8::MAX; 3070], "last")]));
}

/// Those that serve the partition. Each must have all of it.
pub fn owners(servers: &[Box<dyn Server>], expected: &[Item]) -> Vec<usize> {
    let owns = |&server: &usize| {
        servers[server].status(&[ONE]).inspect_err(|error| assert_eq!(error.code(), MOVED)).is_ok()
    };
    let owners: Vec<_> = (0..servers.len()).filter(owns).collect();
    assert!(owners.iter().all(|&owner| contents(&*servers[owner], ONE) == expected));
    owners
}

/// Changes one key and deletes another, and returns all that the partition then holds.
pub fn change(owner: &dyn Backend, round: usize) -> Vec<Item> {
    let key = |round: usize| format!("{}", round % 7);
    commit(owner, batch(ONE, [put(key(round), round.to_string()), delete(key(round + 3))]));
    contents(owner, ONE)
}

pub fn a_survey_tells_what_was_prepared(rig: &dyn Rig) {
    let unused = rig.connect(&rig.urls()[0]).survey().unwrap();
    assert_eq!((unused.label, unused.partitions), (None, vec![]));
    let [first, second] = rig.prepared();
    first.check_settings().unwrap();
    commit(&*first, batch(ONE, [put("a", "1")]));
    first.prepare(&PARTITIONS, &rig.urls()).unwrap();
    assert_eq!(value(&*first, ONE, "a").unwrap(), b"1");
    assert_eq!((held(&*first), held(&*second)), (PARTITIONS.into(), vec![]));
    assert!(!unused.instance.is_empty());
    assert_eq!(first.survey().unwrap().instance, unused.instance);
}

pub fn a_label_is_replaced_only_if_unchanged(rig: &dyn Rig) {
    let servers = rig.prepared();
    for server in &servers {
        assert_eq!(server.survey().unwrap().label, None);
        assert!(!server.replace_label(Some("a"), "b").unwrap());
        assert!(server.replace_label(None, "a").unwrap());
        for stale in [None, Some("A"), Some("a ")] {
            assert!(!server.replace_label(stale, "b").unwrap());
        }
        assert!(server.replace_label(Some("a"), "'\\\"é").unwrap());
        assert_eq!(server.survey().unwrap().label.unwrap(), "'\\\"é");
    }
}

pub fn a_new_epoch_keeps_the_data(rig: &dyn Rig) {
    let [server, _] = rig.prepared();
    let (old, _) = commit(&*server, batch(ONE, [put("a", "1")]));
    server.start_epoch().unwrap();
    let checks = vec![Check::Unchanged("a".into(), Some(old))];
    let (new, _) = commit(&*server, Batch { checks, ..Batch::new(ONE) });
    assert!(new.epoch() > old.epoch());
}

pub fn two_clients_lose_no_update(rig: &dyn Rig) {
    let [first, _] = rig.prepared();
    concurrency::count_together(&[&*first, &*rig.connect(&rig.urls()[0])]);
}

pub fn a_move_keeps_versions_stamps_and_marks(rig: &dyn Rig) {
    let [source, target] = rig.prepared();
    fill(&*source, 3);
    commit(&*source, batch(OTHER, [put("stays", "")]));
    let (status, items) = (source.status(&[ONE]).unwrap()[0], contents(&*source, ONE));
    assert_eq!(target.status(&[ONE]).unwrap_err().code(), MOVED);
    hand_over(rig, &*source, 1);

    assert!(contents(&*target, ONE) == items);
    assert_eq!(target.status(&[ONE]).unwrap()[0].marks, status.marks);
    assert_eq!(source.get(&[address(ONE, "")]).unwrap_err().code(), MOVED);
    assert!(
        matches!(verdict(&*source, Batch::new(ONE)), Verdict::Failed(it) if it.code() == MOVED)
    );
    assert_eq!((held(&*source).contains(&ONE), held(&*target)), (false, vec![ONE]));
    assert_eq!(contents(&*source, OTHER).len(), 1);

    assert!(commit(&*target, batch(ONE, [put("", "later")])).0 > status.version);
    hand_over(rig, &*source, 1);
    assert_eq!(value(&*target, ONE, "").unwrap(), b"later");
}

pub fn a_partition_that_returns_revives_nothing(rig: &dyn Rig) {
    let [first, second] = rig.prepared();
    commit(&*first, batch(ONE, [put("deleted", "1"), put("changed", "1")]));
    hand_over(rig, &*first, 1);
    let (version, _) = commit(&*second, batch(ONE, [delete("deleted"), put("changed", "2")]));
    let items = contents(&*second, ONE);
    hand_over(rig, &*second, 0);
    assert_eq!(contents(&*first, ONE), items);
    assert!(commit(&*first, Batch::new(ONE)).0 > version);
}

pub fn a_move_under_writers_loses_nothing(rig: &dyn Rig) {
    let servers = rig.prepared();
    fill(&*servers[0], 3);
    let items = contents(&*servers[0], ONE).into_iter();
    let mut expected: BTreeMap<_, _> = items.map(|item| (item.address.key, item.stored)).collect();
    let (commits, is_over) = (AtomicUsize::new(0), AtomicBool::new(false));
    thread::scope(|scope| {
        let (servers, commits, is_over) = (&servers, &commits, &is_over);
        let writers =
            [0, 1, 2].map(|it| scope.spawn(move || write_on(servers, it, commits, is_over)));
        // Some writes fall between any two steps that a move reports.
        let mut let_writers_in = |_| {
            let before = commits.load(Ordering::SeqCst);
            (0..100).take_while(|_| commits.load(Ordering::SeqCst) == before).for_each(|_| pause());
        };
        let urls = rig.urls();
        let moves = [0, 1, 0]
            .map(|from| servers[from].hand_over(ONE, &urls[1 - from], &urls, &mut let_writers_in));
        let_writers_in(0);
        is_over.store(true, Ordering::SeqCst);
        assert_eq!(moves, [Ok(()), Ok(()), Ok(())]);
        for (key, stored) in writers.into_iter().flat_map(|writer| writer.join().unwrap()) {
            match stored {
                Some(stored) => expected.insert(key, stored),
                None => expected.remove(&key),
            };
        }
    });
    assert!(commits.into_inner() > 0);
    let items = contents(&*servers[1], ONE).into_iter();
    assert!(items.map(|item| (item.address.key, item.stored)).eq(expected));
}

fn pause() {
    thread::sleep(Duration::from_millis(2));
}

/// Puts and deletes keys of its own at whichever server takes them. Returns what they should be.
fn write_on(
    servers: &[Box<dyn Server>; 2],
    writer: u64,
    commits: &AtomicUsize,
    is_over: &AtomicBool,
) -> BTreeMap<Key, Option<Stored>> {
    let mut random = StdRng::seed_from_u64(writer);
    let mut written = BTreeMap::new();
    let mut latest = Version::default();
    while !is_over.load(Ordering::SeqCst) {
        let server = &*servers[random.random_range(0..2)];
        match server.get(&[address(ONE, "")]) {
            Ok((found, _)) => assert!(found[0].is_some(), "the partition read as empty"),
            Err(error) => assert_eq!(error.code(), MOVED, "{error}"),
        }
        let key = format!("{writer} {}", random.random_range(850..950)).into_bytes();
        let value = random.random_bool(0.7).then(|| vec![random.random()]);
        let write = value.as_ref().map_or_else(|| delete(&key), |value| put(&key, value));
        match verdict(server, batch(ONE, [write])) {
            Verdict::Committed { version, stamp } => {
                assert!(std::mem::replace(&mut latest, version) < version);
                written.insert(key, value.map(|value| Stored { version, stamp, value }));
                commits.fetch_add(1, Ordering::SeqCst);
            }
            Verdict::Failed(error) if error.code() == MOVED => pause(),
            other => panic!("{other:?}"),
        }
    }
    written
}
