//! Sorted files that are written outside RocksDB, and then ingested.

use std::path::{Path, PathBuf};

use rocksdb::{DB, IngestExternalFileOptions, Options, SstFileWriter};
use sinter_types::Result;
use tempfile::TempDir;

use crate::errors;

/// They are removed unless they have been ingested.
pub struct Files {
    directory: TempDir,
    pub paths: Vec<PathBuf>,
}

pub struct FileWriter<'a> {
    files: Files,
    options: &'a Options,
    file_bytes: u64,
    open: Option<SstFileWriter<'a>>,
}

impl<'a> FileWriter<'a> {
    pub fn new(scratch: &Path, options: &'a Options, file_bytes: u64) -> Result<Self> {
        let directory = tempfile::tempdir_in(scratch).map_err(errors::storage)?;
        Ok(Self { files: Files { directory, paths: Vec::new() }, options, file_bytes, open: None })
    }

    /// Keys ascend. `None` deletes one.
    pub fn set(&mut self, key: &[u8], value: Option<&[u8]>) -> Result<()> {
        let file = match &mut self.open {
            Some(file) => file,
            none => {
                let path = self.files.directory.path().join(self.files.paths.len().to_string());
                let file = SstFileWriter::create(self.options);
                file.open(&path).map_err(errors::storage)?;
                self.files.paths.push(path);
                none.insert(file)
            }
        };
        match value {
            Some(value) => file.put(key, value),
            None => file.delete(key),
        }
        .map_err(errors::storage)?;
        if file.file_size() < self.file_bytes { Ok(()) } else { self.finish_file() }
    }

    pub fn finish(mut self) -> Result<Files> {
        self.finish_file().map(|()| self.files)
    }

    fn finish_file(&mut self) -> Result<()> {
        self.open.take().map_or(Ok(()), |mut file| file.finish().map_err(errors::storage))
    }
}

/// All or none, durably. Where files share a key, the later one holds.
pub fn ingest(db: &DB, paths: Vec<&PathBuf>) -> Result<()> {
    let mut options = IngestExternalFileOptions::default();
    options.set_move_files(true);
    db.ingest_external_file_opts(&options, paths).map_err(errors::storage)
}
