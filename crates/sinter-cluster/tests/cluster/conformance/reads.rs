//! Getting keys, paging through ranges and deleting them.

use std::collections::BTreeMap;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use sinter_cluster::errors::MOVED;

use super::*;

fn whole(partitions: &[Partition], reverse: bool, limit: usize) -> Scan<'_> {
    Scan { partitions, keys: everything(), reverse, limit }
}

pub fn keys_and_values_are_any_bytes(backend: &dyn Backend) {
    let awkward: [&[u8]; 12] = [
        b"",
        b"\0",
        b"\0\0",
        b"a",
        b"a\0",
        b"a ",
        b"A",
        b"'\\\"",
        b"\r\n",
        b"[",
        b"\xc3",
        b"\xff\xff",
    ];
    let mut keys: Vec<Key> = awkward.map(<[u8]>::to_vec).into();
    keys.push((0..=u8::MAX).collect());
    keys.extend(
        [3037, 3038, 3039, 3070, 3071, 3072, 3073, 70_000].map(|length| vec![b'k'; length]),
    );
    keys.sort();
    commit(backend, batch(ONE, keys.iter().map(|key| put(key, key))));
    for key in &keys {
        assert!(value(backend, ONE, key).as_ref() == Some(key), "{} bytes", key.len());
    }
    let items = contents(backend, ONE);
    assert!(keys_of(&items) == keys);
    assert!(items.iter().all(|item| item.stored.value == item.address.key));
    assert_eq!(get(backend, ONE, vec![b'k'; 69_999]), None);
    commit(backend, batch(ONE, keys.iter().map(delete)));
    assert_eq!(contents(backend, ONE), []);
}

pub fn large_values_come_back_whole(backend: &dyn Backend) {
    let sizes = [0, 16 << 10, (16 << 10) + 1, 70_000, 300_000, 3 << 20, 3 << 20, 9 << 20, 1];
    let pattern: Vec<u8> = (0..251).collect();
    let values = sizes.map(|size| pattern.repeat(size / pattern.len() + 1)[..size].to_vec());
    for (key, expected) in (0..).zip(&values) {
        commit(backend, batch(ONE, [put([key], expected)]));
        assert!(value(backend, ONE, [key]).as_ref() == Some(expected), "{key}");
    }
    for reverse in [false, true] {
        let mut items = scan_to_end(backend, whole(&PARTITIONS, reverse, 100));
        if reverse {
            items.reverse();
        }
        assert!(items.iter().map(|item| &item.stored.value).eq(&values));
    }
    let (found, _) = backend.get(&[address(ONE, [7]), address(ONE, [0])]).unwrap();
    assert!(found.iter().flatten().map(|it| &it.value).eq([&values[7], &values[0]]));

    let (_, stamp) =
        commit(backend, Batch { decision: Some(values[5].clone()), ..Batch::new(OTHER) });
    let record = value(backend, OTHER, sinter_cluster::format::keys::log_key(stamp, OTHER));
    assert!(record.as_ref() == Some(&values[5]));
    commit(backend, batch(ONE, [put([7], "small")]));
    assert_eq!(value(backend, ONE, [7]).unwrap(), b"small");
}

pub fn a_get_answers_each_address(backend: &dyn Backend) {
    commit(backend, batch(ONE, [put("a", "1"), put("b", "")]));
    commit(backend, batch(OTHER, [put("a", "2")]));
    let addresses = [(OTHER, "a"), (ONE, "b"), (OTHER, "b"), (ONE, "a"), (OTHER, "a")];
    let (found, _) =
        backend.get(&addresses.map(|(partition, key)| address(partition, key))).unwrap();
    let values: Vec<_> = found.iter().map(|it| it.as_ref().map(|it| &it.value[..])).collect();
    assert_eq!(values, [Some(&b"2"[..]), Some(b""), None, Some(b"1"), Some(b"2")]);
    assert_eq!(backend.get(&[]).unwrap().0, []);
    assert_eq!(backend.scan(&[]).unwrap().0, []);
    assert_eq!(backend.write(&[]).0, []);
    assert_eq!(backend.status(&[]).unwrap(), []);
}

pub fn a_missing_partition_is_never_empty(backend: &dyn Backend) {
    let Verdict::Failed(refusal) = verdict(backend, batch(MISSING, [put("a", "")])) else {
        panic!("a batch for a missing partition did not fail");
    };
    for error in [
        refusal,
        backend.get(&[address(MISSING, "a")]).unwrap_err(),
        backend.get(&[address(ONE, "a"), address(MISSING, "a")]).unwrap_err(),
        backend.scan(&[whole(&[MISSING], false, 1)]).unwrap_err(),
        backend.scan(&[whole(&[ONE], false, 1), whole(&[ONE, MISSING], true, 1)]).unwrap_err(),
        backend.status(&[ONE, MISSING]).unwrap_err(),
        backend.delete_range(&[MISSING], &everything()).unwrap_err(),
    ] {
        assert_eq!(error.code(), MOVED, "{error}");
    }
}

pub fn pages_follow_a_model(backend: &dyn Backend) {
    follow_model(backend, 1, &[0]);
}

/// The lengths lie around the most that an index of InnoDB holds.
pub fn pages_follow_a_model_with_long_keys(backend: &dyn Backend) {
    follow_model(backend, 2, &[0, 3035, 3037, 3068, 7000]);
}

fn follow_model(backend: &dyn Backend, seed: u64, shared_lengths: &[usize]) {
    let mut random = StdRng::seed_from_u64(seed);
    let key = |random: &mut StdRng| {
        let mut key = vec![b'k'; *shared_lengths.choose(random).unwrap()];
        key.extend(
            (0..random.random_range(0..5)).map(|_| [0, b' ', b'k', 0xff].choose(random).unwrap()),
        );
        key
    };
    let mut model = BTreeMap::new();
    for _ in 0..8 {
        for partition in PARTITIONS {
            let is_own = |key: &Key| PARTITIONS[crc32fast::hash(key) as usize % 4] == partition;
            let keys: Vec<_> = (0..120).map(|_| key(&mut random)).filter(is_own).collect();
            let (deleted, written) = keys.split_at(keys.len() / 3);
            let value = vec![random.random(); random.random_range(0..3)];
            let writes =
                deleted.iter().map(delete).chain(written.iter().map(|key| put(key, &value)));
            let (version, stamp) = commit(backend, batch(partition, writes));
            model.retain(|key, _| !deleted.contains(key));
            for key in written {
                let stored = Stored { version, stamp, value: value.clone() };
                model.insert(key.clone(), Item { address: address(partition, key), stored });
            }
        }
        let draw = |_| Scan {
            partitions: [&PARTITIONS[..], &PARTITIONS[1..3], &[ONE]].choose(&mut random).unwrap(),
            keys: key(&mut random)..key(&mut random),
            reverse: random.random(),
            limit: *[1, 3, 20, usize::MAX].choose(&mut random).unwrap(),
        };
        let scans: Vec<_> = (0..12).map(draw).collect();
        let (pages, _) = backend.scan(&scans).unwrap();
        assert_eq!(pages.len(), scans.len());
        for (scan, page) in scans.into_iter().zip(pages) {
            let is_wanted = |Item { address, .. }: &&Item| {
                scan.keys.contains(&address.key) && scan.partitions.contains(&address.partition)
            };
            let mut expected: Vec<_> = model.values().filter(is_wanted).cloned().collect();
            if scan.reverse {
                expected.reverse();
            }
            let mut items = page.items;
            items.extend(
                page.rest.into_iter().flat_map(|keys| scan_to_end(backend, Scan { keys, ..scan })),
            );
            assert!(items == expected, "{} items, not {}", items.len(), expected.len());
        }
    }
}

pub fn many_long_keys_may_share_their_start(backend: &dyn Backend) {
    let key = |number: u16| [&[b'k'; 3100][..], &number.to_be_bytes()].concat();
    let keys: Vec<_> = (0..2400).map(key).collect();
    for keys in keys.chunks(300) {
        commit(backend, batch(ONE, keys.iter().map(|key| put(key, ""))));
    }
    assert!(keys_of(&contents(backend, ONE)) == keys);
    let backwards = scan_to_end(backend, whole(&PARTITIONS, true, 1000));
    assert!(keys_of(&backwards).iter().rev().eq(&keys));
    backend.delete_range(&[ONE], &(key(1)..key(2399))).unwrap();
    assert!(keys_of(&contents(backend, ONE)) == [key(0), key(2399)]);
}

pub fn deleting_a_range_spares_all_else(backend: &dyn Backend) {
    for partition in [Partition::FIRST, ONE, OTHER] {
        let keys = (0..900).map(|number| format!("b{partition}{number}"));
        let keys = keys.chain(["a", "b", "c"].map(String::from));
        commit(backend, batch(partition, keys.map(|key| put(key, "x"))));
    }
    let marks = backend.status(&[ONE]).unwrap()[0].marks;
    backend.delete_range(&[ONE, OTHER], &range("b", "c")).unwrap();
    backend.delete_range(&PARTITIONS, &range("z", "a")).unwrap();
    assert_eq!(keys_of(&contents(backend, ONE)), [b"a", b"c"]);
    assert_eq!(keys_of(&contents(backend, OTHER)), [b"a", b"c"]);
    assert_eq!(contents(backend, Partition::FIRST).len(), 903);
    assert_eq!(backend.status(&[ONE]).unwrap()[0].marks, marks);
}
