//! Id counters on several nodes.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use rand::prelude::*;
use sinter_catalog::ColumnId;
use sinter_cluster::Ids;
use sinter_cluster::backend::Partition;
use sinter_cluster::format::keys;
use sinter_store::format::json;
use sinter_store::{CounterId, Peers, Series, Shift};

use super::rig::*;
use super::wire::Fault;

const TINY: Series = Series { max: 127, ..Series::ALL };

struct Drawer {
    peer: Peer,
    ids: Arc<Ids>,
    counter: CounterId,
}

impl Drawer {
    /// As after a crash, it remembers no lease.
    fn new(peer: &Peer) -> Self {
        let (ids, counter) =
            (Arc::new(Ids::new(&peer.node)), (peer.table(PARENTS).id, ColumnId(0)));
        Self { peer: peer.clone(), ids, counter }
    }

    fn take(&self, count: u64) -> Range<u64> {
        self.ids.counters().take(self.counter, count, Series::ALL).unwrap()
    }

    fn next(&self, series: Series) -> Option<u64> {
        self.ids.counters().take(self.counter, 1, series).unwrap().next()
    }

    fn peek(&self) -> u64 {
        self.ids.counters().peek(self.counter)
    }

    fn shift(&self, shift: Shift) -> u64 {
        self.ids.counters().shift(self.counter, shift).unwrap()
    }
}

/// Each gets on with its background work while the other waits.
fn two_drawers() -> (Drawer, Drawer) {
    let (a, b) = two_nodes();
    let drawers = (Drawer::new(&a), Drawer::new(&b));
    for (waiting, Drawer { peer, ids, .. }) in
        [(&a, &drawers.1), (&b, &drawers.0), (&a, &drawers.0), (&b, &drawers.1)]
    {
        let (node, ids) = (peer.node.clone(), ids.clone());
        waiting.time.meanwhile(move || {
            node.keep_lease().unwrap();
            ids.serve_recalls();
        });
    }
    drawers
}

#[test]
fn a_lone_node_skips_no_id() {
    let (a, b) = two_drawers();
    let mut next = 1;
    for count in (1..400).chain([1; 3000]).chain([700_000, 1]) {
        assert_eq!(a.take(count), next..next + count);
        next += count;
    }
    assert_eq!(a.peek(), next);
    assert!(b.peek() >= next);
    a.ids.counters().observe(a.counter, 5_000_000).unwrap();
    assert_eq!(a.take(2), 5_000_001..5_000_003);
    a.ids.counters().release_all().unwrap();
    assert_eq!(b.take(1), 5_000_003..5_000_004);
}

#[test]
fn two_nodes_use_up_a_short_series() {
    let (a, b) = two_drawers();
    let drawn: Vec<_> = (0..100).flat_map(|_| [a.next(TINY), b.next(TINY)]).flatten().collect();
    assert_eq!(drawn.len(), 127);
    assert_eq!(BTreeSet::from_iter(drawn), (1..=127).collect());
}

#[test]
fn ids_keep_coming_while_a_server_is_down() {
    let servers: [&[u16]; 4] = [&[0, 1, 2, 3], &[4, 5, 6, 7], &[0, 2, 4, 6], &[1, 3, 5, 7]];
    for down in servers {
        let (a, b) = two_drawers();
        let mut seen: BTreeSet<_> = b.take(20).collect();
        a.peer.wire.take_down(down);
        assert!(seen.insert(a.next(TINY).unwrap()));
        for count in [1, 1, 100, 1, 3000, 1].repeat(20) {
            let ids = a.take(count);
            assert_eq!(ids.end - ids.start, count);
            assert!(ids.chain(b.take(3)).all(|id| seen.insert(id)));
        }
        a.peer.wire.take_down(&[0, 1, 2, 3, 4, 5, 6, 7]);
        assert_eq!(code(a.ids.counters().take(a.counter, 1 << 20, Series::ALL)), Some(9100));
    }
}

#[test]
fn no_id_repeats_after_crashes_and_lost_verdicts() {
    for seed in 0..20 {
        let (a, b) = two_nodes();
        let (mut drawers, mut seen) = ([Drawer::new(&a), Drawer::new(&b)], BTreeSet::new());
        let mut random = StdRng::seed_from_u64(seed);
        for peer in [&a, &b] {
            let mut random = StdRng::seed_from_u64(random.random());
            let faults = [Fault::Refused, Fault::Unanswered, Fault::Delayed];
            peer.wire.spoil(move |_| {
                faults.get(random.random_range(0..24)).copied().unwrap_or(Fault::None)
            });
        }
        for _ in 0..400 {
            let drawer = &mut drawers[random.random_range(0..2)];
            let (counters, counter) = (drawer.ids.counters(), drawer.counter);
            match random.random_range(0..12) {
                0 => *drawer = Drawer::new(&drawer.peer),
                1 => drop(counters.release_all()),
                2 => drop(drawer.peer.wire.deliver_late()),
                3 => drawer
                    .peer
                    .wire
                    .take_down(&[random.random_range(0..8), random.random_range(0..8)]),
                4 => {
                    drop(counters.observe(counter, random.random_range(0..=seen.len() as u64 * 4)))
                }
                _ => {
                    let ids = counters.take(counter, 1 + random.random_range(0..9), Series::ALL);
                    ids.into_iter()
                        .flatten()
                        .for_each(|id| assert!(seen.insert(id), "seed {seed}: {id}"));
                }
            }
        }
        assert!(seen.len() > 500, "seed {seed}");
    }
}

#[test]
fn a_lease_that_another_node_takes_first_is_not_used() {
    let (a, b) = two_nodes();
    let (a, b, (sender, taken)) = (Drawer::new(&a), Drawer::new(&b), std::sync::mpsc::channel());
    a.peer.wire.before(|_| true, move || sender.send(b.take(30)).unwrap());
    let ids = a.take(30);
    assert!(ids.start >= taken.recv().unwrap().end);
}

#[test]
fn a_shift_holds_on_every_node() {
    let (a, b) = two_drawers();
    assert_eq!(a.take(3), 1..4);
    assert_eq!(b.shift(Shift::UpTo(6)), 4);
    assert_eq!(a.take(1), 6..7);
    assert_eq!(b.shift(Shift::UpTo(2)), 7);

    assert_eq!(a.take(1), 7..8);
    b.shift(Shift::Back { from: 7, to: 1 });
    assert_eq!(a.take(1), 8..9);
    b.shift(Shift::Back { from: 9, to: 5 });
    assert_eq!(a.take(1), 5..6);

    a.take(5000);
    b.take(1);
    b.shift(Shift::To(1));
    assert_eq!(a.take(1), 1..2);
    assert!(b.take(1).start < 20);
}

#[test]
fn only_a_step_back_needs_every_server() {
    let (a, b) = two_drawers();
    a.peer.wire.take_down(&[4, 5, 6, 7]);
    a.shift(Shift::UpTo(1000));
    assert_eq!(code(a.ids.counters().shift(a.counter, Shift::To(1))), Some(9100));
    b.peer.wire.take_down(&[1, 2, 3]);
    assert!(b.take(1).start >= 1000);
}

#[test]
fn a_node_that_was_expelled_drops_its_leases() {
    let (a, b) = two_nodes();
    let (a, b) = (Drawer::new(&a), Drawer::new(&b));
    assert_eq!(b.take(1), 1..2);
    a.shift(Shift::UpTo(500));
    assert_eq!(code(b.peer.node.keep_lease()), Some(9110));
    b.peer.node.rejoin().unwrap();
    assert_eq!(b.take(1), 500..501);
}

#[test]
fn a_node_that_joins_again_answers_a_recall_again() {
    let (a, b) = two_nodes();
    let drawer = Drawer::new(&b);
    let recall = a.node.post("!recall", json::write(&drawer.counter).unwrap()).unwrap();
    b.node.keep_lease().unwrap();
    drawer.ids.serve_recalls();
    b.node.leave().unwrap();
    b.node.rejoin().unwrap();
    drawer.ids.serve_recalls();
    b.node.keep_lease().unwrap();
    assert!(a.node.answers(recall).unwrap().is_some());
}

#[test]
fn ids_that_lost_partitions_had_leased_are_skipped() {
    let lost = [0, 1, 2, 5].map(Partition);
    for count in 1..120 {
        let (a, b) = two_drawers();
        a.peer.alter(PARENTS, |table, _| table.columns[0].auto_increment = true);
        let last = (0..count).map(|_| a.take(1).start).max().unwrap();
        a.peer.node.link.delete_range(&lost, &keys::starting_with(keys::COUNTER)).unwrap();
        b.ids.advance_past(&lost).unwrap();
        assert!(b.take(1).start > last, "after {count} ids");
    }
}

#[test]
fn ids_that_followed_an_explicit_one_in_lost_partitions_are_skipped() {
    let lost = [0, 1, 2, 5].map(Partition);
    for explicit in (100..3000).step_by(37) {
        let (a, b) = two_drawers();
        a.peer.alter(PARENTS, |table, _| table.columns[0].auto_increment = true);
        a.ids.counters().observe(a.counter, explicit).unwrap();
        let last = a.take(1).start;
        a.peer.node.link.delete_range(&lost, &keys::starting_with(keys::COUNTER)).unwrap();
        b.ids.advance_past(&lost).unwrap();
        assert!(b.take(1).start > last, "after id {explicit}");
    }
}

#[test]
fn lost_ids_are_not_judged_without_every_other_stripe() {
    let (_a, b) = two_drawers();
    b.peer.alter(PARENTS, |table, _| table.columns[0].auto_increment = true);
    b.peer.wire.take_down(&[7]);
    assert_eq!(code(b.ids.advance_past(&[Partition(1)])), Some(9100));
}

#[test]
fn counters_go_with_their_table() {
    let (a, b) = two_drawers();
    let counter = (a.peer.table(CHILDREN).id, ColumnId(0));
    a.ids.counters().take(counter, 1, Series::ALL).unwrap();
    let mut edit = a.peer.node.catalog().edit();
    edit.drop_table(counter.0);
    assert!(!b.peer.items(keys::COUNTER).is_empty());
    a.peer.node.change_catalog(edit, Vec::new()).unwrap();
    a.peer.node.tidy_catalog().unwrap();
    assert!(b.peer.items(keys::COUNTER).is_empty());
}
