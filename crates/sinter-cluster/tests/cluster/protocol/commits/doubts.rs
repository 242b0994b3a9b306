//! Batches that fail, and verdicts that are lost.

use sinter_cluster::backend::{Batch, Verdict};
use sinter_cluster::format::keys;
use sinter_cluster::settle::discard;

use crate::protocol::rig::*;
use crate::protocol::wire::Fault;

fn insert_all(peer: &Peer) -> Option<u16> {
    code(peer.insert((0..8).map(|id| row(id, id))))
}

fn raise_horizon(peer: &Peer, ahead: u64) {
    let mut horizon = peer.node.link.tick();
    horizon.0 += ahead;
    let raise = |partition| {
        let mut batch = Batch::new(partition);
        (batch.raise.clock, batch.raise.horizon) = (horizon, horizon);
        batch
    };
    peer.node.link.write(LAYOUT.partitions().into_iter().map(raise).collect());
}

#[test]
fn the_answer_is_true_whichever_batch_is_spoiled() {
    let (a, _) = two_nodes();
    a.wire.rounds();
    insert_all(&a);
    let batches = a.wire.rounds().batches;
    for fault in [Fault::Refused, Fault::Unanswered, Fault::Delayed] {
        for spoiled in 1..=batches {
            let ((a, b), mut sent) = (two_nodes(), 0);
            a.wire.spoil(move |_| {
                sent += 1;
                if sent == spoiled { fault } else { Fault::None }
            });
            let commits = spoiled == batches && fault == Fault::Unanswered;
            assert_eq!(insert_all(&a), (!commits).then_some(9100));
            a.settle();
            assert_eq!(a.intents(), 0);
            a.wire.deliver_late();
            assert_eq!(b.rows(PARENTS).len(), if commits { 8 } else { 0 });
            assert_eq!(insert_all(&b), commits.then_some(1062));
        }
    }
}

#[test]
fn a_commit_whose_home_is_lost_stays_in_doubt() {
    for fault in [Fault::Unanswered, Fault::Delayed] {
        let (a, b) = two_nodes();
        a.wire.cut_at_decision(fault);
        assert_eq!(insert_all(&a), Some(9102));
        a.wire.mend();
        a.settle();
        assert!(a.wire.deliver_late().iter().all(|it| matches!(it, Verdict::Committed { .. })));
        assert_eq!((a.rows(PARENTS).len(), b.rows(PARENTS).len()), (8, 8));
    }
}

#[test]
fn a_forgotten_outcome_is_no_failure() {
    let ((a, b), mut is_decided) = (two_nodes(), false);
    let other = b.clone();
    a.wire.spoil(move |batch| {
        if is_decided {
            raise_horizon(&other, 1000);
            let outcomes: Vec<_> =
                other.items(keys::OUTCOME).into_iter().map(|it| it.address).collect();
            discard(&other.node.link, &outcomes).unwrap();
        }
        is_decided |= batch.decision.is_some();
        if batch.decision.is_some() { Fault::Unanswered } else { Fault::None }
    });
    assert_eq!(code(a.insert([row(1, 1)])), Some(9102));
    assert_eq!(b.rows(PARENTS), [row(1, 1)]);
}

#[test]
fn an_attempt_below_the_horizon_gives_way_to_another() {
    let (a, b) = two_nodes();
    let other = b.clone();
    a.wire.before_decision(move || raise_horizon(&other, 1000));
    assert_eq!(insert_all(&a), None);
    assert_eq!(b.rows(PARENTS).len(), 8);
}
