//! Reads through log-fed indexes. The index only says which rows to fetch by their primary key.

use std::rc::Rc;
use std::sync::Arc;

use sinter_catalog::{Index, Table};
use sinter_store::errors::index_unavailable;
use sinter_store::fed::{Document, Filter, Hits, Order, VisitHits};
use sinter_store::format::keys::Key;
use sinter_store::{Isolation, KeyRange, Visit};
use sinter_types::errors::internal;
use sinter_types::{Result, Value};

use super::{Emit, Flow, Reader, Runner};
use crate::fed::Reading;
use crate::plan::{FilterBuilder, Group, Operator, Search, SearchOrder, Slice, TableRead};

const FIRST_PAGE_ROWS: usize = 64;

/// Gives pages of hits, starting with one of about the given size.
type Source<'a> = dyn FnMut(usize, &mut VisitHits) -> Result<()> + 'a;

impl Reader<'_> {
    pub(super) fn reading(&self, table: &Arc<Table>, index: &Index) -> Result<Rc<Reading>> {
        let (fed, readings) = (&self.execution.session.engine.fed, &self.execution.readings);
        if let Some((_, known)) = readings.borrow().iter().find(|(id, _)| *id == index.id) {
            return Ok(Rc::clone(known));
        }
        let reading = Rc::new(Reading::new(fed, fed.describe(table, index), self.transaction)?);
        readings.borrow_mut().push((index.id, Rc::clone(&reading)));
        Ok(reading)
    }
}

impl Runner<'_> {
    /// The rows that have changed lately come last, so that a sink fails before any row is given.
    pub fn read_log_fed(
        &self,
        read: &TableRead,
        frame: &mut [Value],
        emit: &mut Emit,
    ) -> Result<Flow> {
        let (reading, transaction) = (self.begin_reading(read)?, self.reader.transaction);
        let Some(search) = &read.path.search else {
            let ranges = self.ranges(read, frame)?;
            let mut entries = reading.entries(transaction, &ranges, read.path.reverse)?;
            return match self.fetch(
                read,
                true,
                &mut |size, visit| entries.indexed_hits(size, visit),
                frame,
                emit,
            )? {
                Flow::Enough => Ok(Flow::Enough),
                Flow::More => self.fetch(
                    read,
                    true,
                    &mut |size, visit| entries.recent_hits(size, visit),
                    frame,
                    emit,
                ),
            };
        };
        let searcher = reading.searcher(&self.reader.execution.session.engine.fed, transaction)?;
        let (filter, _) = self.filter(read, search, frame)?;
        let order = Some(self.order(search)?).filter(|it| searcher.view.can_order(it));
        let (is_ordered, order) = (order.is_some(), &order.unwrap_or(Order::Any));
        let indexed: &mut Source =
            &mut |size, visit| searcher.indexed_hits(&filter, order, size, visit);
        let recent: &mut Source =
            &mut |size, visit| searcher.overlay.hits(&filter, order, size, visit);
        match self.fetch(read, is_ordered, indexed, frame, emit)? {
            Flow::Enough => Ok(Flow::Enough),
            Flow::More => self.fetch(read, is_ordered, recent, frame, emit),
        }
    }

    /// `None` unless the groups are counts that a search index can give exactly.
    pub fn count_in_index(
        &self,
        group: &Group,
        frame: &mut [Value],
        emit: &mut Emit,
    ) -> Result<Option<Flow>> {
        let Operator::Read(read) = &group.input else { return Ok(None) };
        let search =
            read.path.search.as_ref().filter(|_| read.path.is_covering && !self.locks(read));
        let Some((search, fields)) = search.and_then(|it| Some((it, it.tallied.as_ref()?))) else {
            return Ok(None);
        };
        let (filter, true) = self.filter(read, search, frame)? else { return Ok(None) };
        let reading = self.begin_reading(read)?;
        let searcher =
            reading.searcher(&self.reader.execution.session.engine.fed, self.reader.transaction)?;
        let mut emit_count = |count: u64, frame: &mut [Value]| {
            group.grouping.aggregates.iter().for_each(|(_, slot)| frame[*slot] = count.into());
            emit(frame)
        };
        if fields.is_empty() {
            return emit_count(searcher.counts(&[filter])?.iter().sum(), frame).map(Some);
        }
        let Some(mut tallies) = searcher.tallies(&filter, fields)? else { return Ok(None) };
        tallies.sort_unstable_by(|left, right| left.row.cmp(&right.row));
        let rows: Vec<_> = tallies.iter().map(|tally| KeyRange::point(&tally.row)).collect();
        let mut counts = tallies.iter().map(|tally| tally.count);
        let flow = self.read_ranges(read, &rows, frame, &mut |frame| {
            emit_count(counts.next().unwrap_or(0), frame)
        })?;
        if flow == Flow::More && counts.next().is_some() {
            return Err(internal(format_args!(
                "index '{}' has counted a row that is not there",
                read.index().name
            )));
        }
        Ok(Some(flow))
    }

    fn locks(&self, read: &TableRead) -> bool {
        read.lock.or(self.reader.execution.default_lock).is_some()
    }

    fn begin_reading(&self, read: &TableRead) -> Result<Rc<Reading>> {
        if self.locks(read) && self.reader.transaction.isolation() == Isolation::RepeatableRead {
            return Err(index_unavailable(&read.index().name, "it cannot lock a range"));
        }
        let reading = self.reader.reading(&read.table, read.index())?;
        // The store tells whether the snapshot can be read, also if no row is fetched.
        self.scan(read, &[], None, &mut |_| Ok(Visit::Stop)).map(|()| reading)
    }

    fn filter(&self, read: &TableRead, search: &Search, frame: &[Value]) -> Result<(Filter, bool)> {
        FilterBuilder::new(&read.table, read.index(), Some(frame), &self.env)
            .build(&search.restriction)
    }

    fn order(&self, search: &Search) -> Result<Order> {
        Ok(match &search.order {
            SearchOrder::Any => Order::Any,
            SearchOrder::Values(fields) => Order::Values(fields.clone()),
            SearchOrder::Rank(expr) => {
                let (search, query) =
                    expr.as_match().ok_or_else(|| internal("a rank without its MATCH"))?;
                Order::Rank(self.reader.ranking_of(search, &*query.eval(&[], &self.env)?)?)
            }
        })
    }

    fn fetch(
        &self,
        read: &TableRead,
        is_ordered: bool,
        source: &mut Source,
        frame: &mut [Value],
        emit: &mut Emit,
    ) -> Result<Flow> {
        let top = read.path.top.filter(|_| is_ordered);
        let wanted = top.map(|top| Slice::of(top.limit, &self.env).map(Slice::end)).transpose()?;
        let first_page =
            wanted.map_or(FIRST_PAGE_ROWS, |rows| rows.try_into().unwrap_or(usize::MAX));
        let mut cutoff =
            Cutoff { has_whole_order: top.is_some_and(|it| it.has_whole_order), edge: None };
        let (mut passed, mut flow) = (0, Flow::More);
        source(first_page, &mut |Hits { mut rows, last }| {
            self.env.host.interrupt().check()?;
            rows.sort_unstable();
            let mut ranges: Vec<_> = rows.iter().map(|row| KeyRange::point(row)).collect();
            ranges.dedup();
            flow = self.read_ranges(read, &ranges, frame, &mut |frame| {
                passed += 1;
                emit(frame)
            })?;
            let has_first_rows =
                wanted.is_some_and(|wanted| passed >= wanted) && cutoff.is_reached(last);
            Ok(if flow == Flow::Enough || has_first_rows { Visit::Stop } else { Visit::Matched })
        })?;
        Ok(flow)
    }
}

/// Once enough rows have passed, any that the index cannot tell from the last of them may be better.
struct Cutoff {
    has_whole_order: bool,
    edge: Option<Vec<Key>>,
}

impl Cutoff {
    fn is_reached(&mut self, mut last: Vec<Key>) -> bool {
        match last.iter().position(|value| Document::is_cut(value)) {
            Some(cut) => last.truncate(cut + 1),
            None if self.has_whole_order => return true,
            None => {}
        }
        *self.edge.get_or_insert_with(|| last.clone()) != last
    }
}
