//! `--rejects`: the refused rows as JSON Lines, which can be mended and imported.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use sinter_types::{Json, JsonQuoted};

use crate::cell::{Cell, Record};
use crate::failure::{Failure, Result};
use crate::pass::{Extent, Job, Piece};
use crate::read::REJECTION;

pub struct Rejects(File);

impl Rejects {
    /// Before anything is loaded, so that a file that cannot be written loses no row.
    pub fn create(path: &Path, job: &Job) -> Result<Self> {
        if job.inputs.iter().any(|input| input.is_at(path)) {
            return Err(Failure(format!(
                "{} is being imported. Give --rejects another file",
                path.display()
            )));
        }
        File::create(path).map(Self).map_err(|error| Failure::from(error).at(path.display()))
    }

    /// The rows are read again, because some are refused long after they were sent.
    pub fn write(self, job: &Job, refusals: &mut [(u64, String)]) -> Result<()> {
        if refusals.is_empty() {
            return Ok(());
        }
        refusals.sort();
        let mut file = BufWriter::new(&self.0);
        let lines = |piece: &Piece| {
            let mut lines = String::new();
            piece.for_each_original(&mut |record| {
                let origin = piece.origin(&record);
                if let Ok(place) = refusals.binary_search_by_key(&origin, |(own, _)| *own) {
                    lines += &line(job, record, &refusals[place]);
                }
                Ok(())
            })?;
            Ok((lines, 0))
        };
        job.pass("Keeping refused rows", Extent::OwnPart, lines, |lines| {
            Ok(file.write_all(lines.as_bytes()).map(|()| true)?)
        })?;
        Ok(file.flush()?)
    }
}

fn line(job: &Job, record: Record, (origin, reason): &(u64, String)) -> String {
    let (file, unit, number) = job.place_of(*origin);
    let mut about = format!(
        r#""file": {}, "{unit}": {number}, "reason": {}"#,
        JsonQuoted(file),
        JsonQuoted(reason)
    );
    let mut line = String::from("{");
    match record.flaw {
        Some((_, text)) => about += &format!(r#", "text": {}"#, JsonQuoted(&text)),
        None => {
            for (place, cell) in record.cells {
                let value = match cell {
                    Cell::Unfit(text, _) => Json::String(text),
                    Cell::Typed(sinter_types::Value::Decimal(exact), _) => Json::Decimal(exact),
                    cell => cell.into_json(&job.target.time_zone).unwrap_or_default(),
                };
                // Bytes are marked, so that they are not read back as the text that shows them.
                let value = if let Json::Opaque { .. } = value {
                    format!("{value:+}")
                } else {
                    value.to_string()
                };
                line += &format!("{}: {value}, ", JsonQuoted(&record.names[place]));
            }
        }
    }
    line + &format!("\"{REJECTION}\": {{{about}}}}}\n")
}
