//! One index's files: opening them, writing to them, and the latest commit.

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use sinter_store::fed::{DocumentChange, FedIndex, Mark, Phase};
use tantivy::directory::error::OpenReadError;
use tantivy::directory::{Directory, META_LOCK};
use tantivy::indexer::{IndexWriterOptions, LogMergePolicy, UserOperation};
use tantivy::query::TermSetQuery;
use tantivy::{Index, IndexSettings, IndexWriter, Result, SegmentReader, TantivyError, Term};

use super::schema::Fields;
use super::segment::{Segment, damage};

/// A merge takes memory for each document of its segments, and joins eight of them.
const MAX_MERGED_SEGMENT_ROWS: usize = 500_000;
const MAX_DELETED_SHARE: f32 = 0.3;
/// Each batch wakes the indexing thread. Up to 10,000 of them wait for it, outside the writer's budget.
const DOCUMENTS_PER_BATCH: usize = 8;

pub struct Stored {
    index: Index,
    fields: Arc<Fields>,
    /// Kept between writes, because it also runs the merges.
    writer: Mutex<Option<IndexWriter>>,
    latest: Mutex<Arc<Generation>>,
    reloading: Mutex<()>,
}

/// One commit.
pub struct Generation {
    pub mark: Mark,
    pub segments: Vec<Arc<Segment>>,
}

impl Stored {
    pub fn create(path: &Path, definition: &FedIndex, mark: &Mark) -> Result<Self> {
        let fields = Fields::of(definition);
        let settings =
            IndexSettings { docstore_compress_dedicated_thread: false, ..IndexSettings::default() };
        let index = Index::builder()
            .schema(fields.schema.clone())
            .settings(settings)
            .create_in_dir(path)?;
        commit(&mut new_writer(&index, super::MIN_WRITER_BYTES)?, mark)?;
        Self::over(index, fields)
    }

    /// Reads every file, because damage would otherwise show as wrong answers.
    pub fn open(path: &Path, definition: &FedIndex) -> Result<Self> {
        let (index, fields) = (Index::open_in_dir(path)?, Fields::of(definition));
        if index.schema() != fields.schema {
            return Err(damage("it has other fields"));
        }
        if !index.validate_checksum()?.is_empty() {
            return Err(damage("a checksum is wrong"));
        }
        Self::over(index, fields)
    }

    pub fn latest(&self) -> Arc<Generation> {
        Arc::clone(&self.latest.lock())
    }

    pub fn reload(&self) -> Result<Arc<Generation>> {
        let _in_order = self.reloading.lock();
        let latest = Arc::new(load(&self.index, &self.fields, &self.latest().segments)?);
        *self.latest.lock() = Arc::clone(&latest);
        Ok(latest)
    }

    /// Unless it is committed, the write is discarded with its writer.
    pub fn write(&self, from: &Mark, writer_bytes: usize) -> Result<Write<'_>> {
        let writer = self.writer.lock().take();
        let writer = writer.map_or_else(|| new_writer(&self.index, writer_bytes), Ok)?;
        let is_certain = from.reach == from.position || matches!(from.phase, Phase::Reading { .. });
        Ok(Write { stored: self, writer, is_certain })
    }

    pub fn close(&self) {
        self.writer.lock().take();
    }

    fn over(index: Index, fields: Fields) -> Result<Self> {
        let fields = Arc::new(fields);
        let latest = Mutex::new(Arc::new(load(&index, &fields, &[])?));
        Ok(Self { index, fields, writer: Mutex::default(), latest, reloading: Mutex::default() })
    }
}

pub struct Write<'a> {
    stored: &'a Stored,
    writer: IndexWriter,
    /// The index has no row that the changes call new.
    is_certain: bool,
}

impl Write<'_> {
    /// Stale documents go in one deletion, because each deletion is looked up in every segment.
    pub fn add(&mut self, changes: &[DocumentChange]) -> Result<()> {
        let fields = &self.stored.fields;
        let stale = changes.iter().filter(|change| change.old.is_some() || !self.is_certain);
        let stale: Vec<_> = stale.map(|it| Term::from_field_bytes(fields.row, &it.row)).collect();
        if !stale.is_empty() {
            self.writer.delete_query(Box::new(TermSetQuery::new(stale)))?;
        }
        for batch in changes.chunks(DOCUMENTS_PER_BATCH) {
            let documents = batch.iter().flat_map(|it| Some((&it.row, it.new.as_ref()?)));
            let documents = documents.map(|(row, document)| fields.document(row, document));
            self.writer.run(documents.map(UserOperation::Add).collect::<Vec<_>>())?;
        }
        Ok(())
    }

    pub fn commit(mut self, mark: &Mark) -> Result<()> {
        commit(&mut self.writer, mark)?;
        *self.stored.writer.lock() = Some(self.writer);
        self.stored.reload().map(drop)
    }
}

fn new_writer(index: &Index, bytes: usize) -> Result<IndexWriter> {
    let options =
        IndexWriterOptions::builder().memory_budget_per_thread(bytes).num_merge_threads(1);
    let (writer, mut policy) =
        (index.writer_with_options(options.build())?, LogMergePolicy::default());
    policy.set_max_docs_before_merge(MAX_MERGED_SEGMENT_ROWS);
    policy.set_del_docs_ratio_before_merge(MAX_DELETED_SHARE);
    writer.set_merge_policy(Box::new(policy));
    Ok(writer)
}

fn commit(writer: &mut IndexWriter, mark: &Mark) -> Result<()> {
    let mut commit = writer.prepare_commit()?;
    commit.set_payload(&serde_json::to_string(mark)?);
    commit.commit().map(drop)
}

/// Takes over those of the `known` segments that are unchanged.
fn load(index: &Index, fields: &Arc<Fields>, known: &[Arc<Segment>]) -> Result<Generation> {
    let _keeps_the_files = index.directory().acquire_lock(&META_LOCK)?;
    let commit = index.load_metas()?;
    let mark = commit.payload.and_then(|payload| serde_json::from_str(&payload).ok());
    let segments = commit.segments.into_iter().map(|meta| {
        let is_same = |it: &&Arc<Segment>| {
            (it.reader.segment_id(), it.reader.delete_opstamp())
                == (meta.id(), meta.delete_opstamp())
        };
        match known.iter().find(is_same) {
            Some(same) => Ok(Arc::clone(same)),
            None => Segment::new(SegmentReader::open(&index.segment(meta))?, fields).map(Arc::new),
        }
    });
    Ok(Generation {
        segments: segments.collect::<Result<_>>()?,
        mark: mark.ok_or_else(|| damage("it has no mark"))?,
    })
}

/// As opposed to a refusal by the system, such as for lack of memory, which may pass.
pub fn is_damage(error: &TantivyError) -> bool {
    use tantivy::directory::error::{LockError, OpenDirectoryError};
    let cause = match error {
        TantivyError::IoError(cause)
        | TantivyError::OpenReadError(OpenReadError::IoError { io_error: cause, .. })
        | TantivyError::OpenDirectoryError(OpenDirectoryError::IoError {
            io_error: cause, ..
        })
        | TantivyError::LockFailure(LockError::IoError(cause), _) => cause,
        _ => return true,
    };
    cause.raw_os_error().is_none() || cause.kind() == std::io::ErrorKind::NotFound
}
