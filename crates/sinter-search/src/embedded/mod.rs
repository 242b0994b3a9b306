//! Search indexes in Tantivy, each in a directory of its own. A commit carries its mark.

mod hits;
mod schema;
mod segment;
mod sieve;
mod stored;
mod view;

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use parking_lot::Mutex;
use sinter_catalog::IndexId;
use sinter_store::errors::{index_unavailable, mark_moved, storage};
use sinter_store::fed::{FedIndex, Fill, Filter, Mark, SearchSink, SearchView, Sink};
use sinter_types::{Error, Result, Uuid};

use self::stored::{Stored, is_damage};
use self::view::View;

/// Tantivy's least.
const MIN_WRITER_BYTES: usize = 15_000_000;
const MAX_WRITER_BYTES: usize = 256 << 20;

pub struct Tantivy {
    directory: PathBuf,
    writer_bytes: usize,
    slots: Mutex<HashMap<IndexId, Arc<Slot>>>,
}

#[derive(Default)]
struct Slot {
    /// Held throughout a write.
    writing: Mutex<()>,
    /// `None` until it is opened.
    stored: Mutex<Option<Arc<Stored>>>,
}

impl Tantivy {
    /// `directory` is made when it is first needed. A write buffers about `writer_bytes` at most.
    pub fn new(directory: PathBuf, writer_bytes: usize) -> Self {
        let writer_bytes = writer_bytes.clamp(MIN_WRITER_BYTES, MAX_WRITER_BYTES);
        Self { directory, writer_bytes, slots: Mutex::default() }
    }

    fn path(&self, index: IndexId) -> PathBuf {
        self.directory.join(index.0.to_string())
    }

    fn slot(&self, index: IndexId) -> Arc<Slot> {
        Arc::clone(self.slots.lock().entry(index).or_default())
    }

    fn stored(&self, index: &FedIndex) -> Result<Option<Arc<Stored>>> {
        let slot = self.slot(index.index.id);
        let (mut stored, path) = (slot.stored.lock(), self.path(index.index.id));
        if stored.is_none() && path.try_exists().map_err(failure(index))? {
            *stored = unless_damaged(index, Stored::open(&path, index))?.map(Arc::new);
        }
        Ok(stored.clone())
    }

    fn view(&self, index: &FedIndex) -> Result<Option<View>> {
        let name = || index.index.name.clone();
        Ok(self.stored(index)?.map(|stored| View { name: name(), generation: stored.latest() }))
    }
}

impl Sink for Tantivy {
    fn name(&self) -> &'static str {
        "Tantivy"
    }

    fn is_shared(&self) -> bool {
        false
    }

    /// Each commit syncs several files, and leaves a segment to merge.
    fn interval(&self) -> Duration {
        Duration::from_millis(500)
    }

    fn opening_cost(&self) -> f64 {
        100.0
    }

    /// Looks at the files, so it notices a loss, and takes in the merges that have ended.
    fn mark(&self, index: &FedIndex) -> Result<Option<Mark>> {
        let slot = self.slot(index.index.id);
        self.stored(index)?;
        let mut stored = slot.stored.lock();
        let Some(open) = stored.as_ref() else { return Ok(None) };
        let mark = unless_damaged(index, open.reload())?.map(|latest| latest.mark.clone());
        stored.take_if(|_| mark.is_none());
        Ok(mark)
    }

    fn create(&self, index: &FedIndex, mark: &Mark) -> Result<()> {
        let (slot, path) = (self.slot(index.index.id), self.path(index.index.id));
        let _writing = slot.writing.try_lock().ok_or_else(mark_moved)?;
        let mut stored = slot.stored.lock();
        stored.take().inspect(|old| old.close());
        remove(&path).and_then(|()| fs::create_dir_all(&path)).map_err(failure(index))?;
        *stored = Some(Arc::new(Stored::create(&path, index, mark).map_err(failure(index))?));
        Ok(())
    }

    fn advance(&self, index: &FedIndex, from: &Mark, _: u64, fill: &mut Fill) -> Result<()> {
        let slot = self.slot(index.index.id);
        let _writing = slot.writing.try_lock().ok_or_else(mark_moved)?;
        let stored = self.stored(index)?.filter(|stored| stored.latest().mark == *from);
        let stored = stored.ok_or_else(mark_moved)?;
        let mut write = stored.write(from, self.writer_bytes).map_err(failure(index))?;
        let next = fill(&mut |changes| write.add(changes).map_err(failure(index)))?;
        write.commit(&next).map_err(failure(index))
    }

    fn retain(&self, _: Uuid, is_wanted: &dyn Fn(IndexId) -> bool) -> Result<()> {
        let entries = match fs::read_dir(&self.directory) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            entries => {
                entries.and_then(Iterator::collect::<io::Result<Vec<_>>>).map_err(storage)?
            }
        };
        let held =
            entries.iter().filter_map(|it| it.file_name().to_str()?.parse().ok().map(IndexId));
        for index in held.filter(|index| !is_wanted(*index)) {
            let slot = self.slot(index);
            let _writing = slot.writing.try_lock().ok_or_else(mark_moved)?;
            let mut stored = slot.stored.lock();
            stored.take().inspect(|old| old.close());
            remove(&self.path(index)).map_err(storage)?;
            self.slots.lock().remove(&index);
        }
        Ok(())
    }

    fn bytes(&self, index: &FedIndex) -> Result<Option<u64>> {
        let files = fs::read_dir(self.path(index.index.id)).map_err(failure(index))?;
        // A merge may take a file away meanwhile.
        Ok(Some(files.filter_map(|file| Some(file.ok()?.metadata().ok()?.len())).sum()))
    }
}

impl SearchSink for Tantivy {
    fn open(&self, index: &FedIndex) -> Result<Option<Box<dyn SearchView>>> {
        Ok(self.view(index)?.map(|view| Box::new(view) as _))
    }

    fn estimate(&self, index: &FedIndex, filter: &Filter) -> Result<u64> {
        self.view(index)?.ok_or_else(|| failure(index)("it is missing"))?.estimate(filter)
    }
}

fn failure<E: std::fmt::Display>(index: &FedIndex) -> impl Fn(E) -> Error {
    |cause| index_unavailable(&index.index.name, cause)
}

fn unless_damaged<T>(index: &FedIndex, outcome: tantivy::Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if is_damage(&error) => {
            let (table, name) = (&index.table, &index.index.name);
            tracing::warn!("index {name} of {}.{} is damaged: {error}", table.database, table.name);
            Ok(None)
        }
        outcome => outcome.map(Some).map_err(failure(index)),
    }
}

fn remove(path: &Path) -> io::Result<()> {
    if path.try_exists()? { fs::remove_dir_all(path) } else { Ok(()) }
}
