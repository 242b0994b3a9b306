//! The rule that resolves every doubt about an attempt.

use std::sync::Arc;

use sinter_cluster::backend::{Batch, Memory, Partition, Verdict, Write};
use sinter_cluster::format::{AttemptId, NodeId, keys};
use sinter_cluster::{Fate, Layout, Link, SystemTime};

const HOME: Partition = Partition(1);

fn link_and_attempt() -> (Link, AttemptId) {
    let layout = Layout { row_partitions: 2, index_partitions: 0 };
    let backend = Arc::new(Memory::new(&layout.partitions()));
    let link = Link::new(backend, Arc::new(SystemTime::default()), layout);
    let attempt = AttemptId { begun: link.tick(), node: NodeId(1), home: HOME };
    (link, attempt)
}

#[test]
fn the_first_outcome_stands() {
    let (link, attempt) = link_and_attempt();
    assert_eq!(link.fates(&[attempt]).unwrap(), [Fate::Undecided]);
    assert_eq!(link.abort(attempt).unwrap(), Fate::Aborted);
    assert_eq!(link.write(vec![Batch::concluding(attempt, true)]), [Verdict::Conflict(0)]);

    let attempt = AttemptId { begun: link.tick(), ..attempt };
    let [Verdict::Committed { stamp, .. }] = link.write(vec![Batch::concluding(attempt, true)])[..]
    else {
        panic!("refused");
    };
    assert_eq!(link.abort(attempt).unwrap(), Fate::Committed(stamp));
}

#[test]
fn only_the_horizon_of_its_home_forgets_an_attempt() {
    let (link, attempt) = link_and_attempt();
    for (partition, fate) in [(Partition::FIRST, Fate::Undecided), (HOME, Fate::Forgotten)] {
        let mut batch = Batch::new(partition);
        batch.raise.horizon = link.tick();
        batch.writes.push(Write::Delete(keys::outcome_address(attempt).key));
        link.write(vec![batch]);
        assert_eq!(link.fates(&[attempt]).unwrap(), [fate]);
    }
    assert_eq!(link.abort(attempt).unwrap(), Fate::Forgotten);
}
