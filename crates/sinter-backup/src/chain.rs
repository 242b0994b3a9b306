//! Backups whose logs join up, and which copy of a table leads to its rows at some position.
//!
//! The log has whole rows, before and after each change. So it leads from a copy both forwards and
//! backwards, though not across a job that has rewritten the rows.

use std::collections::HashMap;
use std::path::Path;

use sinter_catalog::{Column, Table, TableId};
use sinter_types::DataType;

use crate::archive::{Backup, Base, Manifest, Rewrite};

#[derive(Default)]
pub struct Chain<'a> {
    /// Each with the directory of its file.
    bases: HashMap<TableId, Vec<(&'a Base, &'a Path)>>,
    rewrites: HashMap<TableId, Vec<&'a Rewrite>>,
}

/// The backups that join up with the one at `place`.
pub fn around(backups: &[Backup], place: usize) -> &[Backup] {
    let mut runs = backups.chunk_by(|earlier, later| later.follows(earlier));
    runs.find(|run| run.iter().any(|it| it.number == backups[place].number)).unwrap_or_default()
}

impl<'a> Chain<'a> {
    pub fn of(backups: &'a [Backup]) -> Self {
        let mut chain = Self::default();
        backups.iter().for_each(|backup| chain.add(&backup.manifest, &backup.directory));
        chain
    }

    pub fn add(&mut self, manifest: &'a Manifest, directory: &'a Path) {
        for base in &manifest.bases {
            self.bases.entry(base.table.id).or_default().push((base, directory));
        }
        for rewrite in &manifest.rewrites {
            self.rewrites.entry(rewrite.table).or_default().push(rewrite);
        }
    }

    /// The last that is not after the position, or failing that the first.
    pub fn base_for(&self, table: &Table, position: u64) -> Option<(&'a Base, &'a Path)> {
        let bases = self.bases.get(&table.id)?.iter().copied();
        let usable = bases.filter(|(base, _)| self.leads_to(base, table, position));
        usable.min_by_key(|(base, _)| (base.position > position, base.position.abs_diff(position)))
    }

    fn leads_to(&self, base: &Base, table: &Table, position: u64) -> bool {
        let between = base.records_between(position);
        let is_rewritten = |column: &Column| {
            let mut rewrites = self.rewrites.get(&table.id).into_iter().flatten();
            rewrites.any(|it| it.field == column.field && between.contains(&it.position))
        };
        let has_values =
            |column: &Column| match base.table.columns.iter().find(|it| it.field == column.field) {
                // A later copy may show a number with more decimals than it had.
                Some(own)
                    if base.position > position
                        && matches!(own.data_type, DataType::Decimal { .. }) =>
                {
                    own.data_type == column.data_type
                }
                Some(_) => true,
                // It was added since, so older rows show what was frozen then.
                None => base.position <= position && column.field >= base.table.next_column_id,
            };
        base.table.primary_key().id == table.primary_key().id
            && table.columns.iter().all(|column| has_values(column) && !is_rewritten(column))
    }
}
