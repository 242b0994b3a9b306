//! The rows of tables at one position, from their copies and the log.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::Path;

use sinter_catalog::Table;
use sinter_store::format::{entry, keys, row};
use sinter_store::{Change, RowChange, Sorted, Sorter};
use sinter_types::{Result, Row};

use crate::archive::{Backup, Base};

const SORT_BYTES: usize = 64 << 20;

/// How a table's rows are come by.
pub struct Recipe<'a> {
    pub table: Table,
    pub base: &'a Base,
    pub directory: &'a Path,
    pub position: u64,
}

impl Recipe<'_> {
    fn goes_back(&self) -> bool {
        self.base.position > self.position
    }

    /// Those that are applied, or taken back.
    fn records(&self) -> RangeInclusive<u64> {
        self.base.records_between(self.position)
    }

    pub fn needs_log_of(&self, backup: &Backup) -> bool {
        let (records, last) = (self.records(), backup.manifest.snapshot.position);
        let has_some = |after| *records.start() <= last && *records.end() > after;
        !records.is_empty() && backup.manifest.log.as_ref().is_some_and(|log| has_some(log.after))
    }
}

/// By row key, what the log makes of the rows. An empty image stands for no row.
pub struct Edits {
    sorted: Sorted,
    next: Option<(Vec<u8>, Vec<u8>)>,
}

impl Edits {
    pub fn gather(recipes: &[Recipe], backups: &[&Backup], scratch: &Path) -> Result<Self> {
        let by_table: HashMap<_, _> = recipes.iter().map(|it| (it.table.id, it)).collect();
        let mut sorter = Sorter::new(scratch, SORT_BYTES);
        for backup in backups {
            let Some(log) = &backup.manifest.log else { continue };
            log.read(&backup.directory, |record| {
                let Change::Rows(changes) = &record.change else { return Ok(true) };
                for change in changes {
                    let recipe = by_table.get(&change.table);
                    if let Some(recipe) = recipe.filter(|it| it.records().contains(&record.number))
                    {
                        add(change, recipe, &mut sorter)?;
                    }
                }
                Ok(true)
            })?;
        }
        let mut edits = Self { sorted: sorter.finish()?, next: None };
        edits.advance().map(|_| edits)
    }

    /// Visits the rows of a table. Tables must come in the order of their primary keys' ids.
    pub fn rows(
        &mut self,
        recipe: &Recipe,
        mut visit: impl FnMut(Row) -> Result<()>,
    ) -> Result<()> {
        let (table, id) = (&recipe.table, recipe.table.primary_key().id);
        let mut copy = recipe.base.file.as_ref().map(|it| it.open(recipe.directory)).transpose()?;
        let mut next_copied = || {
            let image = copy.as_mut().map(|it| it.next_record()).transpose()?.flatten();
            image.map(|image| row::read_whole(table, image)).transpose()
        };
        let mut copied = next_copied()?;
        while let Some((key, _)) = self.next.as_ref().filter(|(key, _)| keys::is_of_index(key, id))
        {
            while let Some(row) = copied.take_if(|row| entry::row_key(table, row) <= *key) {
                if entry::row_key(table, &row) < *key {
                    visit(row)?;
                }
                copied = next_copied()?;
            }
            let image = self.take_image(recipe.goes_back())?;
            if !image.is_empty() {
                visit(row::read_whole(table, &image)?)?;
            }
        }
        while let Some(row) = copied {
            visit(row)?;
            copied = next_copied()?;
        }
        Ok(())
    }

    /// Of the next key: the first on the way back, and otherwise the last.
    fn take_image(&mut self, goes_back: bool) -> Result<Vec<u8>> {
        let (key, mut image) = self.advance()?.unwrap_or_default();
        while self.next.as_ref().is_some_and(|(next, _)| *next == key) {
            if let Some((_, later)) = self.advance()?.filter(|_| !goes_back) {
                image = later;
            }
        }
        Ok(image)
    }

    fn advance(&mut self) -> Result<Option<(Vec<u8>, Vec<u8>)>> {
        let next = self.sorted.next_record()?.map(|(key, image)| (key.to_vec(), image.to_vec()));
        Ok(std::mem::replace(&mut self.next, next))
    }
}

fn add(RowChange { old, new, .. }: &RowChange, recipe: &Recipe, sorter: &mut Sorter) -> Result<()> {
    for (image, is_wanted) in [(old, recipe.goes_back()), (new, !recipe.goes_back())] {
        if let Some(image) = image {
            let key = entry::row_key(&recipe.table, &image.decode(&recipe.table)?);
            sorter.push(&key, if is_wanted { &image.0 } else { &[] })?;
        }
    }
    Ok(())
}
