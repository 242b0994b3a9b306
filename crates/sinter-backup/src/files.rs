//! The files of a backup. Each is a Zstandard stream of records, and each record follows its length.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sinter_types::{Error, Result};
use xxhash_rust::xxh3::Xxh3;

use crate::{Progress, errors};

const COMPRESSION_LEVEL: i32 = 1;

/// What a manifest says of a file.
#[derive(Clone, Serialize, Deserialize)]
pub struct Stamp {
    pub name: String,
    pub bytes: u64,
    checksum: String,
}

pub fn failure(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| errors::unusable(path.display(), cause)
}

pub fn checksum(bytes: &[u8]) -> String {
    format!("{:032x}", xxhash_rust::xxh3::xxh3_128(bytes))
}

/// Takes the checksum of what passes through it.
struct Summing<W> {
    inner: W,
    sum: Xxh3,
    bytes: u64,
}

impl<W> Summing<W> {
    fn new(inner: W) -> Self {
        Self { inner, sum: Xxh3::new(), bytes: 0 }
    }

    fn checksum(&self) -> String {
        format!("{:032x}", self.sum.digest128())
    }
}

impl<W: Write> Write for Summing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.inner.write(bytes)?;
        self.sum.update(&bytes[..count]);
        self.bytes += count as u64;
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

/// Writes what `fill` sends, and syncs it.
pub fn write(
    directory: &Path,
    name: String,
    fill: impl FnOnce(&mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()>,
) -> Result<Stamp> {
    let path = &directory.join(&name);
    let file = Summing::new(File::create(path).map_err(failure(path))?);
    let mut packer = zstd::Encoder::new(file, COMPRESSION_LEVEL).map_err(failure(path))?;
    fill(&mut |bytes| packer.write_all(bytes).map_err(failure(path)))?;
    let file = packer.finish().map_err(failure(path))?;
    file.inner.sync_all().map_err(failure(path))?;
    Ok(Stamp { name, bytes: file.bytes, checksum: file.checksum() })
}

impl Stamp {
    pub fn verify(&self, directory: &Path, progress: &Progress) -> Result<()> {
        let (path, mut sum) = (&directory.join(&self.name), Summing::new(io::sink()));
        if !path.try_exists().map_err(failure(path))? {
            return Err(errors::damaged(path.display(), "is missing"));
        }
        File::open(path)
            .and_then(|mut file| io::copy(&mut file, &mut sum))
            .map_err(failure(path))?;
        progress("verifying", sum.bytes);
        match (sum.bytes, sum.checksum()) == (self.bytes, self.checksum.clone()) {
            true => Ok(()),
            false => Err(errors::damaged(path.display(), "does not match its checksum")),
        }
    }

    pub fn open(&self, directory: &Path) -> Result<Records> {
        let path = directory.join(&self.name);
        let unpacker = File::open(&path).and_then(zstd::Decoder::new).map_err(failure(&path))?;
        Ok(Records { input: Box::new(BufReader::new(unpacker)), path, record: Vec::new() })
    }
}

pub struct Records {
    input: Box<dyn BufRead>,
    path: PathBuf,
    record: Vec<u8>,
}

impl Records {
    pub fn next_record(&mut self) -> Result<Option<&[u8]>> {
        let has_one = self.read().map_err(failure(&self.path))?;
        Ok(has_one.then_some(&self.record[..]))
    }

    fn read(&mut self) -> io::Result<bool> {
        if self.input.fill_buf()?.is_empty() {
            return Ok(false);
        }
        let mut length = [0; size_of::<u64>()];
        self.input.read_exact(&mut length)?;
        self.record.clear();
        let length = u64::from_le_bytes(length);
        match self.input.by_ref().take(length).read_to_end(&mut self.record)? as u64 == length {
            true => Ok(true),
            false => Err(io::ErrorKind::UnexpectedEof.into()),
        }
    }
}
