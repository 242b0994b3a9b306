//! The data directory: its format file, its lock and its parts.

use std::fs::{self, File, Permissions, TryLockError};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// Covers keys, rows, index entries, change records and the catalog.
const FORMAT_VERSION: u32 = 1;
pub const FORMAT_FILE: &str = "sinter.format";

/// Why a store cannot be opened, in one line.
#[derive(Debug, thiserror::Error)]
#[error("data directory {} {cause}", path.display())]
pub struct OpenError {
    pub path: PathBuf,
    pub cause: OpenFailure,
}

#[derive(Debug, thiserror::Error)]
pub enum OpenFailure {
    #[error("is in use by another process")]
    Locked,
    #[error(
        "has format {0}, and this version of Sinter reads format {FORMAT_VERSION}: use a newer Sinter"
    )]
    NewerFormat(u32),
    #[error("is not empty and is not Sinter's: choose a new or empty directory")]
    Foreign,
    #[error("is damaged: {0}")]
    Damaged(String),
    #[error("cannot be used: {0}")]
    Unusable(#[from] io::Error),
}

/// Holds the directory's lock.
pub struct Directory {
    root: PathBuf,
    format_file: File,
    /// The format file stays empty until the store has been created whole.
    pub is_new: bool,
    pub scratch: PathBuf,
}

impl Directory {
    pub fn open(root: &Path) -> Result<Self, OpenFailure> {
        fs::create_dir_all(root)?;
        let format_path = root.join(FORMAT_FILE);
        if !format_path.try_exists()? && !is_empty(root)? {
            return Err(OpenFailure::Foreign);
        }
        let mut format_file =
            File::options().read(true).append(true).create(true).open(format_path)?;
        format_file.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => OpenFailure::Locked,
            TryLockError::Error(error) => error.into(),
        })?;
        let mut format = Vec::new();
        format_file.read_to_end(&mut format)?;
        match String::from_utf8_lossy(&format).trim().parse() {
            Ok(FORMAT_VERSION) => {}
            Ok(version) if version > FORMAT_VERSION => {
                return Err(OpenFailure::NewerFormat(version));
            }
            // A new directory is closed to other users before anything is put in it.
            _ if format.is_empty() => fs::set_permissions(root, Permissions::from_mode(0o700))?,
            _ => return Err(OpenFailure::Damaged(format!("{FORMAT_FILE} holds no known version"))),
        }

        let scratch = root.join("scratch");
        if scratch.try_exists()? {
            fs::remove_dir_all(&scratch)?;
        }
        fs::create_dir(&scratch)?;
        Ok(Self { root: root.into(), format_file, is_new: format.is_empty(), scratch })
    }

    pub fn rocksdb(&self) -> PathBuf {
        self.root.join("rocksdb")
    }

    pub fn journal(&self) -> PathBuf {
        self.root.join("journal")
    }

    pub fn mark_created(&mut self) -> io::Result<()> {
        self.format_file.write_all(format!("{FORMAT_VERSION}\n").as_bytes())?;
        self.format_file.sync_all()?;
        File::open(&self.root)?.sync_all()?;
        // The directory itself may be new.
        File::open(self.root.join(".."))?.sync_all()
    }
}

/// A freshly formatted volume counts as empty.
fn is_empty(directory: &Path) -> io::Result<bool> {
    for entry in fs::read_dir(directory)? {
        if entry?.file_name() != "lost+found" {
            return Ok(false);
        }
    }
    Ok(true)
}
