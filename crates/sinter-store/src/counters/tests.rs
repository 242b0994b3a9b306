use sinter_catalog::{ColumnId, TableId};

use super::*;

const ID: CounterId = (TableId(1), ColumnId(0));

/// One ceiling that several nodes lease from. It reports who asks for each lease.
#[derive(Clone)]
struct Ceiling(Arc<Mutex<u64>>, mpsc::Sender<thread::ThreadId>);

impl Leases for Ceiling {
    fn first_free(&self, _: CounterId) -> u64 {
        *self.0.lock()
    }

    fn lease(&self, _: CounterId, from: u64, wish: &dyn Fn(u64) -> Wish) -> Result<Range<u64>> {
        let mut ceiling = self.0.lock();
        let ids = wish(from.max(*ceiling)).ids;
        *ceiling = ids.end;
        self.1.send(thread::current().id()).unwrap();
        Ok(ids)
    }

    fn exclude(&self, _: CounterId, _: Range<u64>) -> Result<Range<u64>> {
        panic!("these tests only lease")
    }

    fn release(&self, _: CounterId, _: Range<u64>) -> Result<()> {
        panic!("these tests only lease")
    }

    fn shift(&self, _: CounterId, _: Shift) -> Result<u64> {
        panic!("these tests only lease")
    }

    fn pause(&self) {
        thread::yield_now();
    }
}

fn start(ceiling: Ceiling) -> Counters {
    let counters = Counters::new(ceiling);
    counters.start_renewing().unwrap();
    counters
}

fn ceiling() -> (Ceiling, mpsc::Receiver<thread::ThreadId>) {
    let (sender, askers) = mpsc::channel();
    (Ceiling(Arc::new(Mutex::new(1)), sender), askers)
}

#[test]
fn only_the_first_lease_is_waited_for() {
    let (ceiling, askers) = ceiling();
    let counters = start(ceiling);
    for id in 1..=1000 {
        assert_eq!(counters.take(ID, 1, Series::ALL).unwrap(), id..id + 1);
        while counters.shared.counter(ID).is_renewing {
            thread::yield_now();
        }
    }
    assert_eq!(askers.try_iter().filter(|asker| *asker == thread::current().id()).count(), 1);
}

#[test]
fn nodes_that_lease_from_one_store_share_no_id() {
    let (ceiling, _askers) = ceiling();
    let nodes = [(); 3].map(|()| start(ceiling.clone()));
    let mut seen = std::collections::HashSet::new();
    for (turn, node) in (0..3000).zip(nodes.iter().cycle()) {
        let count = 1 + turn % 20;
        let block = node.take(ID, count, Series::ALL).unwrap();
        assert_eq!(block.end - block.start, count);
        block.for_each(|id| assert!(seen.insert(id), "{id} twice"));
    }
}

#[test]
fn only_ids_that_nobody_else_has_passed_are_given_back() {
    let (ceiling, _askers) = ceiling();
    let counters = start(ceiling);
    let take = |count| counters.take(ID, count, Series::ALL).unwrap();
    assert_eq!(take(10), 1..11);
    counters.observe(ID, 6).unwrap();
    counters.resize(ID, 11, 3);
    assert_eq!((take(10), take(1)), (7..17, 17..18));
    counters.resize(ID, 17, 8);
    assert_eq!(take(1), 18..19);
}

#[test]
fn only_the_counters_of_dropped_tables_are_forgotten() {
    let (ceiling, _askers) = ceiling();
    let (counters, dropped) = (Counters::new(ceiling), (TableId(2), ColumnId(0)));
    for id in [ID, dropped] {
        counters.take(id, 1, Series::ALL).unwrap();
    }
    counters.forget_dropped(|table| table == ID.0);
    assert_eq!(Vec::from_iter(counters.shared.slots.lock().keys().copied()), [ID]);
    assert_eq!(counters.take(ID, 1, Series::ALL).unwrap(), 2..3);
}
