//! The catalog, leases and notices, between nodes that have no threads.

use std::sync::Arc;
use std::time::Duration;

use sinter_catalog::{CatalogEdit, Database, Table};
use sinter_cluster::backend::{Batch, Memory, Partition, Scan, Verdict, Write};
use sinter_cluster::format::keys;
use sinter_cluster::{Node, Timestamp};
use sinter_store::Peers;
use sinter_store::errors::DEFINITION_CHANGED;
use sinter_store::errors::OUTCOME_UNKNOWN;
use sinter_store::format::keys::write_index_id;
use sinter_types::Collation;

use super::rig::{CHILDREN, LAYOUT, PARENTS, Peer, code, table, two_nodes};
use super::wire::Fault;

const EXPELLED: u16 = 9110;
const STEPS: &[u8] = b"\0Cs";

fn new_cluster() -> impl Fn() -> Peer {
    let memory = Arc::new(Memory::new(&LAYOUT.partitions()));
    move || Peer::start(&memory)
}

fn creating(databases: impl IntoIterator<Item = impl ToString>, node: &Node) -> CatalogEdit {
    let mut edit = node.catalog().edit();
    for name in databases {
        edit.put_database(Database { name: name.to_string(), collation: Collation::default() });
    }
    edit
}

fn databases(node: &Node) -> Vec<String> {
    node.catalog().databases().map(|database| database.name.clone()).collect()
}

fn pass_seconds(seconds: u32, nodes: &[&Node]) {
    for node in (0..seconds).flat_map(|_| nodes) {
        node.link.time.sleep(Duration::from_secs(1));
        drop(node.keep_lease());
    }
}

fn lowest_fence(node: &Node) -> u64 {
    node.link.status(&LAYOUT.partitions()).unwrap().iter().map(|it| it.marks.fence).min().unwrap()
}

fn count(prefix: &[u8], node: &Node) -> usize {
    let (partitions, keys) = (&LAYOUT.partitions(), keys::starting_with(prefix));
    let scan = Scan { partitions, keys, reverse: false, limit: usize::MAX };
    node.link.scan(&[scan]).unwrap()[0].items.len()
}

fn spoil_next<const N: usize>(faults: [Fault; N], peer: &Peer) {
    let mut faults = faults.into_iter();
    peer.wire.spoil(move |_| faults.next().unwrap_or(Fault::None));
}

#[test]
fn edits_of_two_nodes_conflict_only_over_one_object_and_share_no_id() {
    let start = new_cluster();
    let (first, second) = (start().node, start().node);
    let [rival, other] = ["a", "b"].map(|name| creating([name], &second));
    first.publish(creating(["a"], &first), Vec::new()).unwrap();
    assert_eq!(code(second.publish(rival, Vec::new())), Some(DEFINITION_CHANGED));
    second.publish(other, Vec::new()).unwrap();
    first.refresh_catalog().unwrap();
    assert_eq!(databases(&first), ["a", "b"]);
    let [one, another] = [&first, &second].map(|it| table("t", &mut it.catalog().edit()).id);
    assert_ne!(one, another);
    assert_eq!([&first, &second, &first].map(|it| it.new_change_id().unwrap().0), [1, 2, 3]);
}

#[test]
fn a_new_node_loads_the_same_catalog_before_and_after_its_steps_are_folded() {
    let start = new_cluster();
    let node = start().node;
    node.change_catalog(creating(0..2 * Batch::MAX_KEYS, &node), Vec::new()).unwrap();
    for gone in ["7", "8"] {
        let mut edit = node.catalog().edit();
        edit.drop_database(gone);
        node.change_catalog(edit, Vec::new()).unwrap();
        for _ in 0..2 {
            let other = start().node;
            assert_eq!(other.catalog().version(), node.catalog().version());
            assert_eq!(databases(&other), databases(&node));
            other.leave().unwrap();
            node.tidy_catalog().unwrap();
        }
        assert_eq!(count(STEPS, &node), 0);
    }
    assert_eq!(node.link.time.elapsed(), Duration::ZERO, "a node that is alone waits for nobody");
}

#[test]
fn a_change_whose_verdict_is_lost_is_published_once() {
    for fault in [Fault::Unanswered, Fault::Delayed] {
        let peer @ Peer { node, wire, .. } = &new_cluster()();
        spoil_next([fault], peer);
        assert_eq!(node.publish(creating(["a"], node), Vec::new()).unwrap().version(), 1);
        assert!(wire.deliver_late().iter().all(|verdict| *verdict == Verdict::Conflict(0)));
        assert_eq!(count(keys::LOG, node), 1);
        wire.cut_at_decision(fault);
        assert_eq!(code(node.publish(creating(["b"], node), Vec::new())), Some(OUTCOME_UNKNOWN));
    }
}

#[test]
fn a_silent_node_is_fenced_out_before_its_notices_go_and_learns_of_it() {
    let (Peer { node: silent, .. }, Peer { node, wire, .. }) = two_nodes();
    let id = silent.id();
    silent.keep_lease().unwrap();
    silent.post("lock", "held".into()).unwrap();
    node.change_catalog(creating(["e"], &node), Vec::new()).unwrap();
    assert!(node.link.time.elapsed() >= Duration::from_secs(10) && node.is_leader());

    wire.spoil(|batch| if batch.partition == Partition(3) { Fault::Refused } else { Fault::None });
    assert!(node.finish_fences().is_err());
    assert_eq!(node.notices("lock").unwrap().len(), 1);
    wire.mend();
    node.finish_fences().unwrap();
    assert_eq!(node.notices("lock").unwrap(), []);

    assert!(lowest_fence(&node) > silent.catalog().version());
    silent.link.time.sleep(node.link.time.elapsed());
    assert_eq!(code(silent.require_membership()), Some(EXPELLED));
    assert_eq!(code(silent.refresh_catalog()), Some(EXPELLED));
    assert_eq!(code(silent.publish(creating(["f"], &silent), Vec::new())), Some(EXPELLED));
    assert_eq!(code(silent.post("lock", String::new())), Some(EXPELLED));
    silent.rejoin().unwrap();
    assert_eq!(databases(&silent), ["d", "e"]);
    assert_eq!(code(silent.require_lease(id)), Some(EXPELLED));
    assert_eq!(silent.session_ids_of_others().unwrap(), [node.session_ids()]);
    assert!(silent.session_ids().end() < node.session_ids().start());
}

#[test]
fn a_node_that_dies_before_the_first_version_uses_none_up() {
    let start = new_cluster();
    let (dead, node) = (start().node, start().node);
    dead.post("accounts", String::new()).unwrap();
    pass_seconds(12, &[&node]);
    node.finish_fences().unwrap();
    assert_eq!((node.notices("").unwrap(), node.catalog().version()), (Vec::new(), 0));
}

#[test]
fn nobody_is_expelled_for_the_time_in_which_nobody_could_write() {
    let (first, second) = two_nodes();
    pass_seconds(2, &[&first.node, &second.node]);
    [&first, &second].iter().for_each(|peer| peer.wire.spoil(|_| Fault::Refused));
    pass_seconds(100, &[&first.node, &second.node]);
    [&first, &second].iter().for_each(|peer| peer.wire.mend());
    pass_seconds(5, &[&first.node]);
    second.node.keep_lease().unwrap();
    assert_eq!(second.node.catalog().version(), 1);
}

#[test]
fn a_notice_whose_verdict_is_lost_does_not_stay() {
    for fault in [Fault::Unanswered, Fault::Delayed] {
        let peer @ Peer { node, wire, .. } = &new_cluster()();
        spoil_next([Fault::None, fault, fault], peer);
        node.withdraw(node.post("lock", String::new()).unwrap());
        assert!(node.post("lock", String::new()).is_err());
        pass_seconds(1, &[node]);
        assert_eq!(node.notices("lock").unwrap(), []);
        wire.deliver_late();
        assert_eq!(node.notices("lock").unwrap(), []);
    }
}

#[test]
fn a_dropped_table_is_fenced_by_another_node_and_deleted_once_nobody_reads_it() {
    let (dropper, Peer { node: reader, .. }) = two_nodes();
    let (dropped, kept) = (dropper.table(CHILDREN), dropper.table(PARENTS));
    let prefixes = |table: &Table| {
        [Vec::new(), keys::PAST.to_vec()].map(|mut prefix| {
            write_index_id(table.primary_key().id, &mut prefix);
            prefix
        })
    };
    let all = [prefixes(&dropped), prefixes(&kept)].concat();
    let writes = all.iter().map(|it| Write::Put([it, &b"row"[..]].concat(), vec![1])).collect();
    reader.link.write(vec![Batch { writes, ..Batch::new(Partition(3)) }]);
    let counts = || all.iter().map(|prefix| count(prefix, &reader)).collect::<Vec<_>>();

    let (base, mut edit) = (reader.hold_base(), dropper.node.catalog().edit());
    edit.drop_table(dropped.id);
    let version = dropper.node.publish(edit, Vec::new()).unwrap().version();
    dropper.node.leave().unwrap();
    pass_seconds(1, &[&reader]);
    reader.finish_fences().unwrap();
    reader.tidy_catalog().unwrap();
    assert_eq!((lowest_fence(&reader), counts()), (version, vec![1; 4]));
    drop(base);
    reader.tidy_catalog().unwrap();
    assert_eq!(counts(), [0, 0, 1, 1]);
}

#[test]
fn the_oldest_base_of_any_node_holds_the_horizon_back() {
    let (Peer { node: leader, .. }, Peer { node: reader, .. }) = two_nodes();
    let close = |time| {
        leader.learn_closed(Timestamp(time));
        pass_seconds(2, &[&leader, &reader]);
        leader.oldest_base_of_all().unwrap().0
    };
    assert_eq!(close(10), 10);
    let base = reader.hold_base();
    assert_eq!((base.time().0, close(20)), (10, 10));
    drop(base);
    assert_eq!(close(30), 30);
}
