//! A directory of backups. Each is written under another name, and gets its number once it is whole.

use std::fs::{self, File, Permissions};
use std::io::Write;
use std::ops::RangeInclusive;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sinter_catalog::{Catalog, ColumnId, Table, TableId};
use sinter_store::format::{json, log};
use sinter_store::transfer::Snapshot;
use sinter_store::{Change, ChangeRecord};
use sinter_types::Result;

use crate::errors;
use crate::files::{self, Stamp, failure};

/// Covers the manifest, and the forms that the catalog, rows and change records have in the files.
const FORMAT_VERSION: u32 = 1;
const LOCK_FILE: &str = "sinter.backups";
/// Its first line has the format's version, and the checksum of the rest.
const MANIFEST_FILE: &str = "manifest";
const UNFINISHED: &str = "unfinished";

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub snapshot: Snapshot,
    pub log: Option<Log>,
    pub bases: Vec<Base>,
    pub rewrites: Vec<Rewrite>,
}

/// The change records since the backup before.
#[derive(Serialize, Deserialize)]
pub struct Log {
    /// That backup's position, and the checksum of its manifest.
    pub after: u64,
    pub follows: String,
    pub file: Stamp,
}

/// A table's rows at some position. One that is created there has no file.
#[derive(Serialize, Deserialize)]
pub struct Base {
    pub position: u64,
    pub table: Table,
    pub file: Option<Stamp>,
}

/// The end of a job that has filled a field of all rows, which the log does not show.
#[derive(Serialize, Deserialize)]
pub struct Rewrite {
    pub position: u64,
    pub table: TableId,
    pub field: ColumnId,
}

pub struct Backup {
    pub number: u64,
    pub directory: PathBuf,
    pub manifest: Manifest,
    pub checksum: String,
}

impl Backup {
    /// Oldest first.
    pub fn all_in(root: &Path) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for entry in fs::read_dir(root).map_err(failure(root))? {
            let entry = entry.map_err(failure(root))?;
            if let Some(number) = entry.file_name().to_str().and_then(|name| name.parse().ok()) {
                all.push(Self::read(number, entry.path())?);
            }
        }
        all.sort_by_key(|backup| backup.number);
        Ok(all)
    }

    fn read(number: u64, directory: PathBuf) -> Result<Self> {
        let path = &directory.join(MANIFEST_FILE);
        let bytes = fs::read(path).map_err(failure(path))?;
        let text = String::from_utf8_lossy(&bytes);
        let (heading, body) = text.split_once('\n').unwrap_or_default();
        let checksum = files::checksum(body.as_bytes());
        match heading.split_once(' ').filter(|(_, own)| *own == checksum).map(|it| it.0.parse()) {
            Some(Ok(FORMAT_VERSION)) => {
                Ok(Self { number, directory, manifest: json::read("manifest", body)?, checksum })
            }
            Some(Ok(_)) => Err(errors::unusable(path.display(), "its format takes a newer Sinter")),
            _ => Err(errors::damaged(path.display(), "does not match its checksum")),
        }
    }

    pub fn follows(&self, earlier: &Self) -> bool {
        self.manifest.log.as_ref().is_some_and(|log| log.follows == earlier.checksum)
    }

    pub fn catalog(&self) -> Result<Catalog> {
        catalog_of(&self.manifest.snapshot)
    }
}

pub fn catalog_of(snapshot: &Snapshot) -> Result<Catalog> {
    let catalog = Catalog::default().apply(&snapshot.catalog);
    catalog.ok_or_else(|| errors::damaged("the catalog", "contradicts itself"))
}

impl Base {
    /// The change records that lie between it and a position on either side.
    pub fn records_between(&self, position: u64) -> RangeInclusive<u64> {
        self.position.min(position) + 1..=self.position.max(position)
    }
}

impl Log {
    /// `visit` tells whether to go on.
    pub fn read(
        &self,
        directory: &Path,
        mut visit: impl FnMut(ChangeRecord) -> Result<bool>,
    ) -> Result<()> {
        let (mut records, mut number) = (self.file.open(directory)?, self.after);
        while let Some(record) = records.next_record()? {
            number += 1;
            if !visit(log::read_record(number, record)?)? {
                break;
            }
        }
        Ok(())
    }
}

/// The catalog after the record.
pub fn advance(catalog: Catalog, record: &ChangeRecord) -> Result<Catalog> {
    let Change::Schema(change) = &record.change else { return Ok(catalog) };
    catalog
        .apply(&change.difference)
        .ok_or_else(|| errors::damaged("the log", "does not fit its catalog"))
}

/// A backup that is being written. It holds the directory's lock.
pub struct Draft {
    root: PathBuf,
    pub directory: PathBuf,
    _lock: File,
}

impl Draft {
    pub fn begin(root: &Path) -> Result<Self> {
        let (lock, directory) = (root.join(LOCK_FILE), root.join(UNFINISHED));
        fs::create_dir_all(root).map_err(failure(root))?;
        if !lock.exists() {
            let mut entries = fs::read_dir(root).map_err(failure(root))?;
            if entries.any(|entry| entry.is_ok_and(|it| it.file_name() != "lost+found")) {
                return Err(errors::foreign_directory(root.display()));
            }
            // It is to hold every row, and the hashes of passwords.
            fs::set_permissions(root, Permissions::from_mode(0o700)).map_err(failure(root))?;
        }
        let lock = File::create(&lock).map_err(failure(&lock))?;
        lock.try_lock()
            .map_err(|_| errors::unusable(root.display(), "another backup is being taken here"))?;
        let draft = Self { root: root.into(), directory, _lock: lock };
        draft.discard();
        fs::create_dir(&draft.directory).map_err(failure(&draft.directory))?;
        Ok(draft)
    }

    pub fn finish(self, number: u64, manifest: &Manifest) -> Result<PathBuf> {
        let (body, path) = (json::write(manifest)?, self.root.join(format!("{number:06}")));
        let write = || {
            let mut file = File::create(self.directory.join(MANIFEST_FILE))?;
            file.write_all(
                format!("{FORMAT_VERSION} {}\n{body}", files::checksum(body.as_bytes())).as_bytes(),
            )?;
            file.sync_all()?;
            File::open(&self.directory)?.sync_all()?;
            fs::rename(&self.directory, &path)?;
            File::open(&self.root)?.sync_all()?;
            File::open(self.root.join(".."))?.sync_all()
        };
        write().map_err(failure(&path))?;
        Ok(path)
    }

    fn discard(&self) {
        let _mostly_absent = fs::remove_dir_all(&self.directory);
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        self.discard();
    }
}
