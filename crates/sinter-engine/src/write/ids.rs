//! AUTO_INCREMENT values, and the hidden keys of tables that declare none.

use sinter_catalog::{Column, Table};
use sinter_store::CounterId;
use sinter_types::{Result, Value};

use crate::errors;
use crate::session::State;

/// The number of times that blocks double in size.
const MAX_DOUBLINGS: u32 = 16;

/// The ids of one statement. One that lists its rows takes an id for each at once, so they are
/// consecutive. Any other takes blocks of 1, 2, 4 and so on, and so leaves the gaps that MySQL does.
pub struct IdBlock<'a> {
    session: &'a State<'a>,
    pub position: usize,
    counter: CounterId,
    step: u64,
    offset: u64,
    max: u64,
    next: u64,
    left: u64,
    blocks_taken: u32,
}

impl<'a> IdBlock<'a> {
    pub fn auto_increment(session: &'a State<'a>, table: &Table) -> Option<Self> {
        let settings = session.settings();
        let (step, offset) = (settings.auto_increment_increment, settings.auto_increment_offset);
        Some(Self { step, offset, ..Self::new(session, table, table.auto_increment()?) })
    }

    pub fn row_ids(session: &'a State<'a>, table: &Table) -> Option<Self> {
        Some(Self::new(session, table, table.row_id()?))
    }

    fn new(session: &'a State<'a>, table: &Table, (position, column): (usize, &Column)) -> Self {
        let max =
            column.data_type.integer_range().and_then(|range| u64::try_from(*range.end()).ok());
        let (counter, max) = ((table.id, column.id), max.unwrap_or(u64::MAX));
        Self {
            session,
            position,
            counter,
            step: 1,
            offset: 1,
            max,
            next: 0,
            left: 0,
            blocks_taken: 0,
        }
    }

    pub fn is_untouched(&self) -> bool {
        self.next == 0
    }

    /// The id for the next row. It is offered again until a row with it, or a later one, is stored.
    pub fn peek(&mut self, rows_left: Option<u64>) -> Result<u64> {
        if self.left == 0 {
            let size = rows_left.unwrap_or(1 << self.blocks_taken);
            self.blocks_taken = (self.blocks_taken + 1).min(MAX_DOUBLINGS);
            let counters = self.session.engine.store.counters();
            self.next = counters.take(self.counter, size, self.step, self.offset, self.max)?;
            self.left = size;
        }
        if self.next == u64::MAX {
            return Err(errors::ids_exhausted());
        }
        Ok(self.next.min(self.max))
    }

    /// Moves past the id of a row that was stored.
    pub fn pass(&mut self, row: &[Value]) {
        if self.is_untouched() {
            return;
        }
        let Some(ahead) = id_in(&row[self.position]).and_then(|id| id.checked_sub(self.next))
        else {
            return;
        };
        let used = (ahead / self.step).saturating_add(1);
        self.left = self.left.saturating_sub(used);
        self.next = self.next.saturating_add(used.saturating_mul(self.step));
    }
}

/// Keeps the counter above an id that a row was stored with.
pub fn observe(session: &State, table: &Table, row: &[Value]) -> Result<()> {
    let Some((position, column)) = table.auto_increment() else { return Ok(()) };
    let counters = session.engine.store.counters();
    id_in(&row[position]).map_or(Ok(()), |id| counters.observe((table.id, column.id), id))
}

fn id_in(value: &Value) -> Option<u64> {
    value.as_int()?.try_into().ok()
}
