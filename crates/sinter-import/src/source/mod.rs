//! The files that the paths of a command line stand for.

mod bucket;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::{GlobBuilder, GlobMatcher};
use percent_encoding::percent_decode_str;
use tempfile::{NamedTempFile, TempPath};
use walkdir::WalkDir;

use self::bucket::Bucket;
use crate::failure::{Failure, Result, failure};

const HIVE_NULL: &str = "__HIVE_DEFAULT_PARTITION__";

pub struct Input {
    pub name: String,
    pub bytes: u64,
    /// The names and values of the `name=value` folders that it lies in.
    pub partitions: Vec<(String, Option<String>)>,
    place: Place,
}

enum Place {
    File(PathBuf),
    /// What can be read only once is kept, because an import may take several passes.
    Kept(TempPath),
    Object(Arc<Bucket>, object_store::path::Path),
}

impl Input {
    fn new(name: String, bytes: u64, place: Place) -> Self {
        let folders = name.rsplit('/').skip(1).filter_map(|folder| folder.split_once('='));
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let partition =
            |(name, value)| (decoded(name), (value != HIVE_NULL).then(|| decoded(value)));
        let mut partitions: Vec<_> = folders.map(partition).collect();
        partitions.reverse();
        Self { name, bytes, partitions, place }
    }

    fn kept(name: &str, mut stream: impl Read) -> Result<Self> {
        let mut file = NamedTempFile::new()?;
        let bytes = io::copy(&mut stream, &mut file)?;
        Ok(Self::new(name.into(), bytes, Place::Kept(file.into_temp_path())))
    }

    pub fn open(&self) -> Result<File> {
        match &self.place {
            Place::File(path) => Ok(File::open(path)?),
            Place::Kept(path) => Ok(File::open(path)?),
            Place::Object(bucket, key) => bucket.fetch(key),
        }
    }

    pub fn file_name(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or_default()
    }

    pub fn is_at(&self, path: &Path) -> bool {
        let real = |path: &Path| path.canonicalize().ok();
        matches!(&self.place, Place::File(own) if real(path).is_some_and(|it| real(own) == Some(it)))
    }
}

/// In the order of the paths, and of the names under each. A file that is named twice comes once.
pub fn list(paths: &[String]) -> Result<Vec<Input>> {
    let (mut all, mut seen) = (Vec::new(), std::collections::HashSet::new());
    for path in paths {
        let mut inputs = list_one(path).map_err(|failure| failure.at(path))?;
        if inputs.is_empty() {
            return Err(Failure(format!("{path}: there is no such file")));
        }
        inputs.sort_by(|left, right| left.name.cmp(&right.name));
        all.extend(inputs.into_iter().filter(|input| seen.insert(input.name.clone())));
    }
    Ok(all)
}

fn list_one(path: &str) -> Result<Vec<Input>> {
    if path == "-" {
        return Ok(vec![Input::kept("standard input", io::stdin().lock())?]);
    } else if let Some((scheme, rest)) = path.split_once("://") {
        return match scheme {
            "s3" | "s3a" => bucket::list(rest),
            _ => Err(Failure("the only URLs that can be read are s3://BUCKET/PATH".into())),
        };
    }
    let pattern = match std::fs::metadata(path) {
        Ok(it) if it.is_file() => {
            return Ok(vec![Input::new(path.into(), it.len(), Place::File(path.into()))]);
        }
        Ok(it) if it.is_dir() => Pattern { base: path, rest: None },
        Ok(_) => return Ok(vec![Input::kept(path, File::open(path)?)?]),
        Err(error) => Some(Pattern::new(path)?).filter(|it| it.rest.is_some()).ok_or(error)?,
    };
    let base = Path::new(if pattern.base.is_empty() { "." } else { pattern.base });
    let (mut inputs, mut entries) =
        (Vec::new(), WalkDir::new(base).follow_links(true).min_depth(1).into_iter());
    while let Some(entry) = entries.next().transpose().map_err(failure)? {
        let below = entry.path().strip_prefix(base).map_err(failure)?.to_string_lossy();
        if entry.file_type().is_dir() && !pattern.may_lead_into(&below) {
            entries.skip_current_dir();
        } else if entry.file_type().is_file() && pattern.takes(&below) {
            let name = Path::new(pattern.base).join(&*below).to_string_lossy().into_owned();
            let bytes = entry.metadata().map_err(failure)?.len();
            inputs.push(Input::new(name, bytes, Place::File(entry.into_path())));
        }
    }
    Ok(inputs)
}

/// A folder, and which of the paths below it are wanted.
struct Pattern<'a> {
    base: &'a str,
    /// With how many levels it spans, unless that is open.
    rest: Option<(GlobMatcher, Option<usize>)>,
}

impl<'a> Pattern<'a> {
    fn new(path: &'a str) -> Result<Self> {
        let Some(wildcard) = path.find(['*', '?', '[', '{']) else {
            return Ok(Self { base: path, rest: None });
        };
        let (base, rest) = path.split_at(path[..wildcard].rfind('/').map_or(0, |slash| slash + 1));
        let rest = rest.trim_end_matches('/');
        let glob = GlobBuilder::new(rest).literal_separator(true).build().map_err(failure)?;
        let levels = (!rest.contains("**")).then(|| rest.split('/').count());
        Ok(Self { base, rest: Some((glob.compile_matcher(), levels)) })
    }

    /// A folder that matches brings all that it holds.
    fn takes(&self, below: &str) -> bool {
        let is_hidden = |name: &str| {
            name.starts_with('.')
                || (name.starts_with('_') && !name.contains('='))
                || name.ends_with("$folder$")
        };
        let matches = |(glob, _): &(GlobMatcher, _)| {
            Path::new(below).ancestors().any(|it| !it.as_os_str().is_empty() && glob.is_match(it))
        };
        !below.split('/').any(is_hidden) && self.rest.as_ref().is_none_or(matches)
    }

    fn may_lead_into(&self, folder: &str) -> bool {
        let is_above = |(_, levels): &(_, Option<usize>)| {
            levels.is_none_or(|it| folder.split('/').count() < it)
        };
        self.takes(folder) || self.rest.as_ref().is_some_and(is_above)
    }
}
