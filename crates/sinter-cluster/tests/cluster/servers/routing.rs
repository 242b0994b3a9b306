//! A node's requests.

use std::sync::atomic::{AtomicBool, Ordering};

use sinter_cluster::backend::{Marks, Scan, ServerUrl};
use sinter_cluster::servers::Role;

use super::rack::url;
use super::*;

fn keys_in_order(link: &Link, reverse: bool, limit: usize) -> Result<Vec<u8>> {
    let (partitions, mut found) = (link.layout.partitions(), Vec::new());
    let mut rest = Some(vec![0]..vec![u8::MAX]);
    while let Some(keys) = rest {
        let page = link.scan(&[Scan { partitions: &partitions, keys, reverse, limit }])?.remove(0);
        found.extend(page.items.iter().map(|item| item.address.key[0]));
        rest = page.rest;
    }
    Ok(found)
}

#[test]
fn one_server_leads_to_all_and_each_gets_one_request() {
    let rack = three_servers();
    let link = rack.contacts(&[2]).open_link().unwrap();
    let partition_of = |key: u8| u16::from(key) * u16::from(key) / 7 % PARTITIONS;
    link.write((0..100).map(|key| put(partition_of(key), &[key])).collect());
    let mut requests = rack.requests.lock().clone();
    requests.sort();
    assert_eq!(requests, [1, 2, 3].map(|port| (port, Some("secret".to_owned()))));

    let addresses: Vec<_> = (0..101).map(|key| address(partition_of(key), &[key])).collect();
    let values = link.get(&addresses).unwrap().into_iter().map(|it| Some(it?.value[0]));
    assert!(values.eq((0..100).map(Some).chain([None])));
    for limit in [1, 7, 1000] {
        assert!(keys_in_order(&link, false, limit).unwrap().into_iter().eq(0..100));
        assert!(keys_in_order(&link, true, limit).unwrap().into_iter().eq((0..100).rev()));
    }
    link.delete_range(&link.layout.partitions(), &(vec![3]..vec![99])).unwrap();
    assert_eq!(keys_in_order(&link, false, 10).unwrap(), [0, 1, 2, 99]);
}

#[test]
fn a_server_that_is_down_fails_only_what_needs_it_and_returns_by_itself() {
    let rack = three_servers();
    let early = rack.contacts(&[1, 2, 3]).open_link().unwrap();
    put_everywhere(&early, b"k");
    rack.with(2, |machine| machine.is_down = true);
    let late = rack.contacts(&[2, 3]).open_link().unwrap();
    for link in [&early, &late] {
        assert_refused(is_everywhere(link, b"k"), &["rack:2/test is unavailable"]);
        assert_refused(keys_in_order(link, false, 10), &["rack:2/test is unavailable"]);
        assert!(
            link.get(&[address(0, b"k"), address(5, b"k")]).unwrap().iter().all(Option::is_some)
        );
        let verdicts = link.write(vec![put(2, b"new"), put(4, b"new")]);
        assert!(matches!(verdicts[..], [Verdict::Failed(_), Verdict::Committed { .. }]));
    }
    rack.with(2, |machine| machine.is_down = false);
    eventually(|| [&early, &late].iter().all(|link| is_everywhere(link, b"k") == Ok(true)));
}

#[test]
fn a_batch_in_doubt_is_not_sent_again() {
    let rack = three_servers();
    let link = rack.contacts(&[1]).open_link().unwrap();
    // A move makes the router send the other batch again.
    let moved = rack.with(2, |machine| machine.partitions.remove_entry(&Partition(2)));
    rack.with(3, |machine| machine.partitions.extend(moved));
    rack.with(1, |machine| machine.loses_replies = true);
    let verdicts = link.write(vec![put(0, b"k"), put(2, b"k")]);
    assert!(matches!(verdicts[..], [Verdict::Unknown(_), Verdict::Committed { .. }]));
    let statuses = link.status(&[Partition(0), Partition(2)]).unwrap();
    assert!(statuses.iter().all(|status| status.version.0 == 1));
}

#[test]
fn a_node_follows_every_partition_to_servers_that_it_never_knew() {
    let rack = three_servers();
    let (link, is_done) = (rack.contacts(&[1]).open_link().unwrap(), AtomicBool::new(false));
    let rounds = thread::scope(|scope| {
        let writer = scope.spawn(|| {
            let mut rounds = 0u64;
            while !is_done.load(Ordering::Relaxed) {
                rounds += 1;
                put_everywhere(&link, &rounds.to_be_bytes());
                assert!(is_everywhere(&link, &rounds.to_be_bytes()).unwrap());
            }
            rounds
        });
        let mut cluster = Cluster::open(&rack.contacts(&[1])).unwrap();
        [4, 5].iter().for_each(|&port| cluster.add(&url(port), Role::Rows).unwrap());
        cluster.drain(&[1, 2, 3].map(url)).unwrap();
        let moves = cluster.rebalance(&mut |_| thread::sleep(Duration::from_millis(5)));
        is_done.store(true, Ordering::Relaxed);
        assert_eq!(moves, Ok(6));
        writer.join().unwrap()
    });
    assert_eq!(rack.counts(&[1, 2, 3, 4, 5]), [0, 0, 0, 3, 3]);
    let restarted = rack.contacts(&[1]).open_link().unwrap();
    let statuses = restarted.status(&restarted.layout.partitions()).unwrap();
    assert!(statuses.iter().all(|status| status.version.0 == rounds));
}

#[test]
fn a_start_refuses_what_is_not_one_whole_cluster() {
    let open = |rack: &Rack, ports: &[u16]| rack.contacts(ports).open_link();
    let rack = three_servers();
    assert_refused(open(&rack, &[1, 9]), &["rack:9/test belongs to no cluster"]);
    Cluster::init(&rack.contacts(&[9]), 0, PARTITIONS).unwrap();
    assert_refused(open(&rack, &[1, 9]), &["rack:1/", "rack:9/", "different clusters"]);
    let mixed = rack.contacts_at(&[url(1), "kvrocks://rack:2".parse().unwrap()]);
    assert_refused(mixed.open_link(), &["mysql://rack:1/", "kvrocks://rack:2/", "different kinds"]);

    rack.with(3, |machine| machine.is_unsafe = true);
    assert_refused(open(&rack, &[1]), &["rack:3/test does not sync"]);
    rack.with(3, |machine| machine.is_unsafe = false);
    let taken = rack.with(2, |machine| machine.partitions.remove_entry(&Partition(3)));
    assert_refused(open(&rack, &[1]), &["Partition 3 is missing"]);
    [1, 2].iter().for_each(|&port| rack.with(port, |it| it.partitions.extend(taken.clone())));
    assert_refused(open(&rack, &[1]), &["Partition 3 is held by both", "rack:1/", "rack:2/"]);
    rack.with(2, |machine| *machine = Default::default());
    assert_refused(open(&rack, &[1, 2]), &["rack:2/", "no longer has the cluster's data"]);
}

#[test]
fn a_server_may_be_known_by_another_name() {
    let rack = three_servers();
    let alias: ServerUrl = "mysql://other:password@alias:2/test".parse().unwrap();
    let link = rack.contacts_at(&[url(1), alias]).open_link().unwrap();
    link.write(vec![put(2, b"k")]);
    assert_eq!(*rack.requests.lock(), [(2, Some("password".to_owned()))]);
}

#[test]
fn a_server_that_returns_changed_is_refused() {
    let rack = three_servers();
    let link = rack.contacts(&[1]).open_link().unwrap();
    let failure = || is_everywhere(&link, b"k").err().map(|error| error.message().to_owned());
    rack.with(2, |machine| machine.is_down = true);
    assert!(failure().is_some());
    rack.with(2, |machine| (machine.is_down, machine.is_unsafe) = (false, true));
    eventually(|| failure().unwrap().contains("does not sync"));
    rack.with(2, |machine| (machine.is_unsafe, machine.instance) = (false, "replica".into()));
    eventually(|| failure().unwrap().contains("sinter cluster promote"));
}

#[test]
fn a_replica_is_read_only_if_it_has_reached_the_fence() {
    let rack = three_servers();
    rack.copy(1, 11);
    let first = "mysql://rack:1/test?replica=rack:11".parse().unwrap();
    let link = rack.contacts_at(&[first]).open_link().unwrap();
    let raise = Marks { fence: 5, ..Marks::default() };
    link.write(vec![Batch { raise, ..put(0, b"k") }]);
    let asked_at = |fence| {
        let scan = Scan {
            partitions: &[Partition(0)],
            keys: vec![]..b"z".into(),
            reverse: false,
            limit: 9,
        };
        assert_eq!(link.scan_replica(&[scan], fence).unwrap()[0].items.len(), 1);
        rack.requests.lock().last().unwrap().0
    };
    assert_eq!([asked_at(5), asked_at(6)], [11, 1]);
    rack.with(11, |machine| machine.is_down = true);
    assert_eq!(asked_at(5), 1);
}

#[test]
fn the_url_of_a_command_keeps_its_login_and_its_options() {
    let rack = three_servers();
    let parse = |text: &str| text.parse::<ServerUrl>().unwrap();
    let password_for = |text: &str| {
        let link = rack.contacts(&[1]).knowing(&[parse(text)]).open_link().unwrap();
        let keys = vec![]..b"z".into();
        let scan = Scan { partitions: &[Partition(2)], keys, reverse: false, limit: 9 };
        link.scan_replica(&[scan], 0).unwrap();
        let (port, password) = rack.requests.lock().pop().unwrap();
        (port, password.unwrap())
    };
    rack.copy(2, 12);
    assert_eq!(password_for("mysql://other:own@rack:2/test"), (2, "own".to_owned()));
    assert_eq!(password_for("mysql://rack:2/test?tls=on"), (2, "secret".to_owned()));
    assert_eq!(password_for("mysql://rack:2/test?replica=rack:12"), (12, "secret".to_owned()));

    let secure = rack.contacts_at(&[parse("mysql://user:secret@rack:1/test?tls=on")]);
    for text in ["mysql://rack:4/test", "mysql://rack:4/test?tls=on"] {
        assert!(secure.clone().expecting(&[parse(text)]).has_usual_login(&url(4)));
    }
}
