//! The notes from which readers start. Each follows from the log alone, so any node may write it.
//!
//! | Name | Value, as JSON |
//! |---|---|
//! | `file/`number | The file's start, and the end of the one before |
//! | `point/`file`/`offset`/`position | A checkpoint. The start of each file is one. |
//! | `first/`number | Nothing. The highest of these is the first file that is not purged. |
//! | `table/`id`/`position | The table's definition from that record on, or null |
//! | `copy/`position`/`sequel`/`chunk | Row images, each after its length. An empty chunk is the last. |
//! | `feed/`id | A feed's [`Progress`](crate::Progress) |
//!
//! Numbers have twenty digits, so that names sort as they do.

use std::ops::Range;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sinter_store::format::json;
use sinter_store::{Note, Notes};
use sinter_types::Result;

use crate::{FileNumber, Point};

const NOTES_PER_READ: usize = 256;

#[derive(Clone, Copy)]
pub struct Ledger<'a>(pub &'a dyn Notes);

#[derive(Clone, Copy)]
pub struct LogFile {
    pub start: Point,
    pub size: u64,
    /// The end of its last transaction, which is the head if it is the last file.
    pub(crate) end: Point,
}

#[derive(Serialize, Deserialize)]
struct Opening {
    start: Point,
    /// With the size of that file.
    previous_end: Option<(Point, u64)>,
}

/// A note's name, or with fewer numbers the start of several.
pub fn name(kind: &str, numbers: &[u64]) -> String {
    numbers.iter().fold(kind.to_owned(), |name, number| format!("{name}/{number:020}"))
}

/// All names that start so.
pub fn under(kind: &str, numbers: &[u64]) -> Range<String> {
    between(kind, numbers, numbers)
}

/// From the first name that starts with `first` to the last that starts with `last`.
pub fn between(kind: &str, first: &[u64], last: &[u64]) -> Range<String> {
    name(kind, first)..name(kind, last) + "~"
}

pub fn numbers_in(name: &str) -> Vec<u64> {
    name.split('/').filter_map(|part| part.parse().ok()).collect()
}

impl Ledger<'_> {
    pub fn put(self, name: &str, value: &impl Serialize) -> Result<()> {
        self.0.put(name, json::write(value)?.into_bytes())
    }

    pub fn last(self, names: &Range<String>) -> Result<Option<Note>> {
        Ok(self.0.list(&names.start..&names.end, true, 1)?.into_iter().next())
    }

    pub fn last_value<T: DeserializeOwned>(self, names: &Range<String>) -> Result<Option<T>> {
        self.last(names)?.as_ref().map(value_of).transpose()
    }

    pub fn for_each(
        self,
        mut names: Range<String>,
        mut visit: impl FnMut(Note) -> Result<()>,
    ) -> Result<()> {
        loop {
            let notes = self.0.list(&names.start..&names.end, false, NOTES_PER_READ)?;
            let Some(last) = notes.last() else { return Ok(()) };
            names.start = format!("{} ", last.name);
            notes.into_iter().try_for_each(&mut visit)?;
        }
    }

    pub fn delete(self, names: &Range<String>) -> Result<()> {
        self.0.delete(&names.start..&names.end)
    }

    pub fn put_checkpoint(self, point: &Point) -> Result<()> {
        self.put(&name("point", &[point.file.0.into(), point.offset, point.position()]), point)
    }

    /// The checkpoint comes last, because from then on nobody passes here again.
    pub fn open_file(self, start: &Point, previous_end: Option<(Point, u64)>) -> Result<()> {
        self.put(&name("file", &[start.file.0.into()]), &Opening { start: *start, previous_end })?;
        self.put_checkpoint(start)
    }

    pub fn last_checkpoint(self) -> Result<Option<Point>> {
        self.last_value(&under("point", &[]))
    }

    /// The last of a file's checkpoints that `is_early` enough, or else its start.
    pub fn checkpoint_in(self, file: &LogFile, is_early: impl Fn(&Point) -> bool) -> Result<Point> {
        let mut found = file.start;
        self.for_each(under("point", &[file.start.file.0.into()]), |note| {
            found = Some(value_of(&note)?).filter(&is_early).unwrap_or(found);
            Ok(())
        })?;
        Ok(found)
    }

    pub fn first_file(self) -> Result<FileNumber> {
        let number = self.last(&under("first", &[]))?.and_then(|it| numbers_in(&it.name).pop());
        Ok(FileNumber(number.unwrap_or(1) as u32))
    }

    pub fn has_purged(self, point: &Point) -> Result<bool> {
        Ok(point.file < self.first_file()?)
    }

    pub fn start_of(self, file: FileNumber) -> Result<Option<Point>> {
        let opening = self.last_value::<Opening>(&under("file", &[file.0.into()]))?;
        Ok(opening.map(|it| it.start))
    }

    /// Those that are not purged, up to that of `head`.
    pub fn files(self, head: &Point) -> Result<Vec<LogFile>> {
        let names = between("file", &[self.first_file()?.0.into()], &[head.file.0.into()]);
        let mut files = Vec::<LogFile>::new();
        self.for_each(names, |note| {
            let Opening { start, previous_end } = value_of(&note)?;
            if let Some((previous, (end, size))) = files.last_mut().zip(previous_end) {
                (previous.end, previous.size) = (end, size);
            }
            files.push(LogFile { start, end: *head, size: head.offset });
            Ok(())
        })?;
        Ok(files)
    }

    pub fn purge_before(self, first: FileNumber) -> Result<()> {
        self.put(&name("first", &[first.0.into()]), &())?;
        let older = |kind| name(kind, &[])..name(kind, &[first.0.into()]);
        ["point", "file", "first"].into_iter().try_for_each(|kind| self.delete(&older(kind)))
    }
}

pub fn value_of<T: DeserializeOwned>(note: &Note) -> Result<T> {
    json::read("note of the binary log", &note.value)
}
