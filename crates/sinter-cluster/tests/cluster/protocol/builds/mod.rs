//! The work that looks at every row, while another node writes.

mod copies;
mod indexes;
mod rewrites;
mod upkeep;

use std::time::Duration;

use rand::prelude::*;
use sinter_catalog::IndexId;
use sinter_cluster::build::build_index;
use sinter_store::Throttle;
use sinter_types::{Interrupt, Result, Row, Value};

use super::rig::*;
use super::wire::Fault;

fn noted(id: i64, note: i64) -> Row {
    vec![id.into(), id.into(), Value::Null, note.into()]
}

/// Each keeps its lease while the other waits.
fn two_live_nodes() -> (Peer, Peer) {
    let (a, b) = two_nodes();
    for (waiting, other) in [(&a, b.node.clone()), (&b, a.node.clone())] {
        waiting.time.meanwhile(move || other.keep_lease().unwrap());
    }
    (a, b)
}

fn build(peer: &Peer, index: IndexId) -> Result<()> {
    let throttle = Throttle::open(Interrupt::default());
    build_index(&peer.node, &peer.table(PARENTS), index, Duration::from_secs(5), &throttle)
}

/// Runs `action` just before the builder's first write to the index.
fn before_writing(builder: &Peer, index: IndexId, action: impl FnOnce() + Send + 'static) {
    builder.wire.before(move |batch| writes_to(batch, index), action);
}

fn writes_to(batch: &sinter_cluster::backend::Batch, index: IndexId) -> bool {
    batch.puts().any(|(key, _)| sinter_store::format::keys::is_of_index(key, index))
}

/// Has `writer` change some rows before each of the builder's batches. Their ids are below 50.
fn write_throughout(builder: &Peer, writer: &Peer, seed: u64) {
    let (writer, mut random) = (writer.clone(), StdRng::seed_from_u64(seed));
    builder.wire.spoil(move |_| {
        for _ in 0..4 {
            let [id, other, value] = [50, 50, 600].map(|end| random.random_range(0..end));
            let outcome = writer.commit(|session| match random.random_range(0..5) {
                0 => session.insert(&noted(id, value)),
                1 => session.delete_from(PARENTS, id),
                2 => session.set(id, NOTE, value),
                3 => session.set(id, 0, other),
                _ => session.set(id, CODE, value),
            });
            assert!(matches!(code(outcome), None | Some(1062)));
        }
        if random.random_range(0..3) == 0 {
            writer.settle();
        }
        Fault::None
    });
}

fn has_twin_notes(rows: &[Row]) -> bool {
    std::collections::BTreeSet::from_iter(rows.iter().map(|row| row[NOTE].as_int())).len()
        < rows.len()
}
