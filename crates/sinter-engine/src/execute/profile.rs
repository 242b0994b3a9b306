//! What each operator did, for EXPLAIN ANALYZE.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use sinter_store::Remote;
use sinter_types::Result;

use super::{Emit, Flow};
use crate::plan::Operator;

#[derive(Default)]
pub struct Profile {
    /// By the operator's address.
    measures: RefCell<HashMap<usize, Measure>>,
    /// The operator whose own code is running.
    current: Cell<usize>,
}

/// Sums over all the runs of one operator. Times and round trips include its inputs, and not its
/// consumer.
#[derive(Clone, Copy, Default)]
pub struct Measure {
    pub loops: u64,
    pub rows: u64,
    pub to_first_row: Duration,
    pub to_last_row: Duration,
    /// `None` unless the store is remote.
    pub round_trips: Option<u64>,
    pub has_spilled: bool,
}

fn address(operator: &Operator) -> usize {
    std::ptr::from_ref(operator).addr()
}

impl Profile {
    /// `None` if the operator never ran.
    pub fn of(&self, operator: &Operator) -> Option<Measure> {
        self.measures.borrow().get(&address(operator)).copied()
    }

    pub(super) fn note_spill(&self) {
        self.measures.borrow_mut().entry(self.current.get()).or_default().has_spilled = true;
    }

    /// Measures `run`, which gives the operator's rows to the consumer that it is handed.
    pub(super) fn measure(
        &self,
        operator: &Operator,
        remote: Option<&dyn Remote>,
        emit: &mut Emit,
        run: impl FnOnce(&mut Emit) -> Result<Flow>,
    ) -> Result<Flow> {
        let consumer = self.current.replace(address(operator));
        let (mut rows, mut to_first_row, mut spent) = (0, None, Duration::ZERO);
        let round_trips = || remote.map_or(0, |remote| remote.traffic_of_thread().round_trips);
        let (trips_before, mut trips_of_consumer) = (round_trips(), 0);
        let mut resumed = Instant::now();
        let flow = run(&mut |frame| {
            spent += resumed.elapsed();
            to_first_row.get_or_insert(spent);
            rows += 1;
            self.current.set(consumer);
            let trips_so_far = round_trips();
            let flow = emit(frame);
            trips_of_consumer += round_trips() - trips_so_far;
            self.current.set(address(operator));
            resumed = Instant::now();
            flow
        });
        spent += resumed.elapsed();
        self.current.set(consumer);
        let mut measures = self.measures.borrow_mut();
        let measure = measures.entry(address(operator)).or_default();
        measure.loops += 1;
        measure.rows += rows;
        measure.to_first_row += to_first_row.unwrap_or(spent);
        measure.to_last_row += spent;
        if remote.is_some() {
            *measure.round_trips.get_or_insert(0) +=
                round_trips() - trips_before - trips_of_consumer;
        }
        flow
    }
}
