//! An operator's commands, cut short at every step.

use sinter_cluster::backend::{Marks, ServerUrl};
use sinter_cluster::servers::{Census, Role};

use super::rack::url;
use super::*;

/// Runs the command on what `set_up` makes, cut short ever later, and then again to its end.
fn at_every_cut(
    set_up: impl Fn() -> Rack,
    command: impl Fn(&Rack) -> Result<()>,
    check: impl Fn(&Rack),
) {
    for steps in 0.. {
        let rack = set_up();
        *rack.steps_left.lock() = Some(steps);
        let outcome = command(&rack);
        *rack.steps_left.lock() = None;
        if outcome.is_err() {
            assert_refused(outcome.clone(), &["cut short"]);
            command(&rack).unwrap_or_else(|error| panic!("after {steps} steps: {error}"));
        }
        check(&rack);
        if outcome.is_ok() {
            return assert!(steps > 3);
        }
    }
}

fn filled() -> Rack {
    let rack = three_servers();
    put_everywhere(&rack.contacts(&[1]).open_link().unwrap(), b"k");
    rack
}

#[track_caller]
fn assert_settled(rack: &Rack, ports: &[u16], counts: &[usize]) {
    assert_eq!(rack.counts(ports), counts);
    let contacts = rack.contacts(ports);
    let manifest = Census::take_sound(&contacts).unwrap().manifest;
    assert_eq!((manifest.members.len(), manifest.moving), (ports.len(), None));
    assert!(is_everywhere(&contacts.open_link().unwrap(), b"k").unwrap());
    let labels = ports.iter().map(|&port| rack.with(port, |it| it.label.clone().unwrap()));
    assert!(labels.into_iter().all(|label| !label.contains("secret") && !label.contains("user")));
}

#[test]
fn init_is_finished_by_repeating_it() {
    let init = |rack: &Rack| Cluster::init(&rack.contacts(&[1, 2, 3]), 1, 5).map(drop);
    at_every_cut(Rack::default, init, |rack| {
        assert_eq!(rack.counts(&[1, 2, 3]), [2, 3, 5]);
        assert_eq!(rack.contacts(&[1]).open_link().unwrap().layout.partitions().len(), 10);
    });
}

#[test]
fn init_never_touches_a_cluster_that_exists() {
    let rack = filled();
    let init = |ports: &[u16], partitions| Cluster::init(&rack.contacts(ports), 0, partitions);
    assert_eq!(init(&[1, 2, 3], PARTITIONS), Ok(false));
    assert_refused(init(&[1, 2, 3], 7), &["rack:1/test already belongs to a cluster"]);
    assert_refused(init(&[4, 2], PARTITIONS), &["rack:2/test already belongs to a cluster"]);
    assert_settled(&rack, &[1, 2, 3], &[2, 2, 2]);
    rack.with(2, |machine| machine.partitions.clear());
    assert_refused(init(&[1, 2, 3], PARTITIONS), &["Partition 2 is missing"]);
}

#[test]
fn init_refuses_bad_arguments_and_can_then_be_put_right() {
    let rack = Rack::default();
    let init =
        |urls: &[ServerUrl], partitions| Cluster::init(&rack.contacts_at(urls), 0, partitions);
    assert_refused(init(&[], 4), &["--store"]);
    assert_refused(init(&[url(1), url(2)], 1), &["--partitions must be from 2"]);
    assert_refused(init(&[url(1), url(1)], 4), &["the same server"]);
    let alias = "mysql://alias:1/test".parse().unwrap();
    assert_refused(init(&[url(1), alias], 4), &["alias:1/", "rack:1/", "the same server"]);
    assert_refused(rack.contacts(&[1]).open_link(), &["half made"]);
    rack.with(3, |machine| machine.is_unsafe = true);
    assert_refused(init(&[url(1), url(3)], 4), &["does not sync"]);
    assert_eq!(init(&[url(1), url(2)], 4), Ok(true));
}

#[test]
fn add_is_finished_by_repeating_it() {
    let add = |rack: &Rack| {
        let mut cluster = Cluster::open(&rack.contacts(&[1, 4]).expecting(&[url(4)]))?;
        cluster.add(&url(4), Role::Rows)?;
        cluster.rebalance(&mut |_| ()).map(drop)
    };
    at_every_cut(filled, add, |rack| assert_settled(rack, &[1, 2, 3, 4], &[2, 2, 1, 1]));
}

#[test]
fn drain_is_finished_by_repeating_it() {
    let drain = |rack: &Rack| {
        let mut cluster = Cluster::open(&rack.contacts(&[1]))?;
        cluster.drain(&[url(1)])?;
        cluster.rebalance(&mut |_| ()).map(drop)
    };
    at_every_cut(filled, drain, |rack| {
        assert_settled(rack, &[2, 3], &[3, 3]);
        rack.with(1, |machine| machine.is_down = true);
        assert_settled(rack, &[2, 3], &[3, 3]);
    });
}

#[test]
fn add_and_drain_refuse_what_would_harm_the_cluster() {
    let rack = filled();
    Cluster::init(&rack.contacts(&[9]), 0, 1).unwrap();
    let open = || Cluster::open(&rack.contacts(&[1])).unwrap();
    assert_refused(open().add(&url(9), Role::Rows), &["rack:9/", "different clusters"]);
    assert_refused(open().add(&url(4), Role::Indexes), &["keeps its indexes with its rows"]);
    let alias = "mysql://alias:2/test".parse().unwrap();
    assert_refused(open().add(&alias, Role::Rows), &["the same server"]);
    assert_refused(open().drain(&[url(4)]), &["rack:4/test is not a server of this cluster"]);
    assert_refused(open().drain(&[1, 2, 3].map(url)), &["rack:3/test is the last server"]);
    let (mut first, mut second) = (open(), open());
    first.drain(&[url(3)]).unwrap();
    assert_refused(second.drain(&[url(2)]), &["Another command"]);
    first.add(&url(3), Role::Rows).unwrap();
    assert_eq!(first.rebalance(&mut |_| ()), Ok(0));
    assert_settled(&rack, &[1, 2, 3], &[2, 2, 2]);
    rack.with(2, |machine| machine.is_down = true);
    assert_refused(Cluster::open(&rack.contacts(&[1])), &["rack:2/test is unavailable"]);
}

fn promote(rack: &Rack) -> Result<Cluster> {
    let mut cluster = Cluster::open_after_failure(&rack.contacts(&[1, 2]).expecting(&[url(12)]))?;
    cluster.promote(&url(12)).map(|_| cluster)
}

#[test]
fn a_promoted_replica_is_refused_until_it_is_repaired() {
    let rack = filled();
    let link = rack.contacts(&[1, 2, 3]).open_link().unwrap();
    link.write(vec![Batch { raise: Marks { fence: 7, ..link.marks() }, ..put(0, b"k") }]);
    rack.copy(2, 12);
    assert_refused(rack.contacts(&[1, 12]).open_link(), &["rack:12/test is a copy", "promote"]);
    assert_refused(promote(&rack), &["rack:2/test still takes writes"]);
    rack.with(2, |machine| machine.is_down = true);

    let mut cluster = promote(&rack).unwrap();
    let is_refused = || is_everywhere(&link, b"k").unwrap_err().message().contains("was promoted");
    eventually(is_refused);
    let statuses = cluster.link_for_repair().unwrap().0.status(&[Partition(2)]).unwrap();
    assert_eq!((statuses[0].marks.fence, rack.with(12, |machine| machine.epochs)), (7, 1));
    cluster.end_repair().unwrap();
    eventually(|| is_everywhere(&link, b"k") == Ok(true));

    // The old primary comes back, and is given to a node that starts.
    rack.with(2, |machine| machine.is_down = false);
    rack.requests.lock().clear();
    put_everywhere(&link, b"new");
    put_everywhere(&rack.contacts(&[2]).open_link().unwrap(), b"new");
    assert!(rack.requests.lock().iter().all(|(port, _)| *port != 2));
}

#[test]
fn a_replica_that_missed_a_move_is_not_promoted() {
    for (from, to, sign) in [(2, 3, "is held by both"), (3, 2, "is missing")] {
        let rack = filled();
        rack.copy(2, 12);
        let moved = rack.with(from, |machine| machine.partitions.pop_first());
        rack.with(to, |machine| machine.partitions.extend(moved));
        rack.with(2, |machine| machine.is_down = true);
        assert_refused(promote(&rack), &["rack:12/test has missed a move", sign]);
        assert_eq!(rack.with(12, |machine| machine.epochs), 0);
    }
}

#[test]
fn promote_is_finished_by_repeating_it() {
    let failed = || {
        let rack = filled();
        rack.copy(2, 12);
        rack.with(2, |machine| machine.is_down = true);
        rack
    };
    let command = |rack: &Rack| promote(rack)?.end_repair();
    at_every_cut(failed, command, |rack| assert_settled(rack, &[1, 12, 3], &[2, 2, 2]));
}

#[test]
fn the_repair_finishes_a_move_that_left_its_partition_unserved() {
    let rack = filled();
    let open = || Cluster::open(&rack.contacts(&[1])).unwrap();
    open().drain(&[url(1)]).unwrap();
    // Three labels, and the seal.
    *rack.steps_left.lock() = Some(4);
    assert_refused(open().rebalance(&mut |_| ()), &["cut short"]);
    *rack.steps_left.lock() = None;
    assert_eq!(rack.counts(&[1, 2, 3]), [1, 2, 2]);
    rack.copy(2, 12);
    rack.with(2, |machine| machine.is_down = true);

    let mut cluster = promote(&rack).unwrap();
    let (_, loss) = cluster.link_for_repair().unwrap();
    assert_eq!(loss.partitions, [1, 2, 3].map(Partition));
    assert_eq!(rack.with(12, |machine| machine.epochs), 2);
    cluster.end_repair().unwrap();
    open().rebalance(&mut |_| ()).unwrap();
    assert_settled(&rack, &[12, 3], &[3, 3]);
}
