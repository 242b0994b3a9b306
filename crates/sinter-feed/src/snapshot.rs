//! Sending the rows that a feed's tables have when it begins.
//!
//! They come from one snapshot, and the changes from its position on. After a failure the feed takes
//! another snapshot, sends the changes up to that, and then the rows that are left. So no key ever
//! goes back in time, and no snapshot stays open while a broker is down.

use std::sync::Arc;
use std::time::Duration;

use sinter_binlog::{Layout, Reader, RowEdit, Snapshot};
use sinter_catalog::Table;
use sinter_store::errors::definition_changed;
use sinter_store::format::row;
use sinter_store::{Isolation, KeyRange, RowImage, Scan, Transaction, Visit};
use sinter_types::{Result, Row, Value, clock};

use crate::format::Origin;
use crate::runner::Runner;

impl Runner<'_> {
    pub fn send_snapshot(&mut self, reader: &mut Reader) -> Result<()> {
        let Some(Snapshot { has_begun, after }) = self.queued.snapshot.clone() else {
            return Ok(());
        };
        let (store, stop) = (self.host.store, self.host.stop);
        let (version, mut rows) =
            (store.catalog().version(), store.begin(Isolation::RepeatableRead, stop.clone()));
        let (position, catalog) = (rows.start_snapshot()?, rows.begin_statement(Duration::ZERO));
        if catalog.version() != version {
            return Err(definition_changed());
        }
        // From then on, the reader waits for no copy.
        self.host.binlog.head(stop)?;
        if has_begun {
            self.send_changes(reader, position)?;
        } else {
            while reader.next_item_up_to(position)?.is_some() {}
            self.queued.point = *reader.point();
            self.queued.snapshot = Some(Snapshot { has_begun: true, after: None });
            self.deliver().and_then(|()| self.save())?;
        }

        let mut tables: Vec<_> = catalog
            .permanent_tables()
            .filter(|it| self.feed.covers(&it.database, &it.name))
            .collect();
        tables.sort_by_key(|table| table.id);
        for table in
            tables.into_iter().filter(|it| after.as_ref().is_none_or(|(id, ..)| it.id >= *id))
        {
            let last = after.as_ref().filter(|(_, index, _)| *index == table.primary_key().id);
            self.send_table(table, last.map(|(.., key)| key), &*rows)?;
        }
        self.queued.snapshot = None;
        self.deliver()
    }

    fn send_table(
        &mut self,
        table: &Arc<Table>,
        after: Option<&Row>,
        rows: &dyn Transaction,
    ) -> Result<()> {
        let (index, layout) = (table.primary_key(), Arc::new(Layout::new(Table::clone(table))));
        let key_places: Vec<_> =
            index.parts.iter().filter_map(|it| table.position(it.column)).collect();
        let mut range = KeyRange::whole(index.id);
        if let Some(key) = after {
            let mut last = row::blank(table);
            key_places.iter().zip(key).for_each(|(&place, value)| last[place].clone_from(value));
            range.start = KeyRange::rows(table, Some(&last), &last).start;
        }
        let (point, time) = (self.queued.point, clock::microseconds());
        let (ranges, columns) = (&[range], &vec![true; table.columns.len()]);
        rows.scan(&Scan::of_rows(table, ranges, columns), &mut |values| {
            let mut image = Vec::new();
            row::write(table, values, &mut image);
            let edit =
                RowEdit { layout: Arc::clone(&layout), old: None, new: Some(RowImage(image)) };
            self.outbox
                .add(self.formatter.row(&edit, Origin { point, time, row: 0, is_snapshot: true })?);
            let key: Vec<Value> = key_places.iter().map(|&place| values[place].clone()).collect();
            self.queued.snapshot =
                Some(Snapshot { has_begun: true, after: Some((table.id, index.id, key)) });
            if self.outbox.is_full() {
                self.deliver()?;
            }
            Ok(Visit::Matched)
        })
    }
}
