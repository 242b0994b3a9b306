//! The parents of a load's rows, which no lock holds in place.

use sinter_catalog::{ForeignKey, Parent, Table};
use sinter_types::{Error, Result, Row, Value};

use super::Job;
use crate::format::log::LoggedRow;
use crate::format::row;
use crate::rocks::view::View;
use crate::{Interval, KeyRange, errors, values_of};

impl Job<'_> {
    pub fn foreign_keys(&self) -> impl Iterator<Item = &ForeignKey> {
        self.table().foreign_keys.iter().filter(|_| self.plan.needs_parents)
    }

    pub fn note_lost_parents<'a>(
        &'a self,
        view: &View,
        change: LoggedRow<'_>,
        lost: &mut Vec<(&'a ForeignKey, Row)>,
    ) -> Result<()> {
        for key in self.foreign_keys() {
            let Some((columns, old)) = key.columns_in(change.table).zip(change.old) else {
                continue;
            };
            let parent = view.catalog.table_by_id(change.table);
            let parent = parent.ok_or_else(errors::definition_changed)?;
            let values = |image| values_of(parent, columns, &row::read_whole(parent, image)?);
            let old = values(old)?;
            if change.new.map(values).transpose()?.is_none_or(|new| new != old) {
                lost.push((key, old));
            }
        }
        Ok(())
    }

    pub fn first_missing_parent(&self, view: &View, row: &[Value]) -> Result<Option<Error>> {
        let missing = |key: &ForeignKey| {
            let values = values_of(self.table(), &key.columns, row)?;
            self.missing_parent(view, key, &values)
        };
        self.foreign_keys().filter_map(|key| missing(key).transpose()).next().transpose()
    }

    /// The error, if the view has no parent for the values and they need one.
    pub fn missing_parent(
        &self,
        view: &View,
        key: &ForeignKey,
        values: &[Value],
    ) -> Result<Option<Error>> {
        let (Parent::Present { table, columns }, false) =
            (&key.parent, values.contains(&Value::Null))
        else {
            return Ok(None);
        };
        let parent: &Table =
            view.catalog.table_by_id(*table).ok_or_else(errors::definition_changed)?;
        let index = parent.unique_key_on(columns).ok_or_else(errors::definition_changed)?;
        let mut ranges = Vec::new();
        KeyRange::select(parent, index, values, &Interval::All, &mut ranges);
        for range in ranges {
            let rows = view.sweeper(&range);
            rows.status().map_err(errors::storage)?;
            if rows.valid() {
                return Ok(None);
            }
        }
        Ok(Some(errors::parent_removed(&key.name)))
    }
}
