//! An import from start to end, as the server sees it.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use sinter_catalog::Index;
use sinter_store::errors::OUTCOME_UNKNOWN;
use sinter_store::transfer::{Channel, ImportPlan, Receipt};
use sinter_types::limits::MAX_REFUSED_ROWS;

use crate::Options;
use crate::encode::{self, Encoded};
use crate::failure::{Failure, Result, reason};
use crate::pass::{Extent, Job, Observer, Piece};
use crate::prepare::Prepared;
use crate::rejects::Rejects;

#[derive(Default)]
pub struct Summary {
    pub read: u64,
    pub inserted: u64,
    pub updated: u64,
    /// By an earlier import of the same files into a cluster.
    pub loaded_earlier: u64,
    pub refused: u64,
    /// By column, how many values had more digits than it holds.
    pub rounded: BTreeMap<String, u64>,
    /// The statement that has made the table.
    pub creation: Option<String>,
    /// The one that has replaced its contents.
    pub schema_change: Option<u64>,
}

pub fn import(
    options: &Options,
    server: &mut dyn Channel,
    observer: &dyn Observer,
) -> Result<Summary> {
    let (mut summary, mut refusals) = Default::default();
    let outcome = load(options, server, observer, &mut summary, &mut refusals);
    let Summary { inserted, updated, loaded_earlier, .. } = summary;
    match outcome {
        Ok(()) => Ok(summary),
        Err(Stop::Before(failure))
            if inserted + updated + loaded_earlier == 0 || options.replace =>
        {
            Err(Failure(format!("{failure}. Nothing was loaded.")))
        }
        Err(Stop::Before(failure)) => Err(Failure(format!(
            "{failure}. {} rows are loaded. The same command goes on from there.",
            inserted + updated + loaded_earlier
        ))),
        Err(Stop::Past(failure)) => Err(failure),
    }
}

/// A failure, before the rows are committed or when that is no longer certain.
enum Stop {
    Before(Failure),
    Past(Failure),
}

impl<E: Into<Failure>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Before(error.into())
    }
}

fn load(
    options: &Options,
    server: &mut dyn Channel,
    observer: &dyn Observer,
    summary: &mut Summary,
    refusals: &mut Vec<(u64, String)>,
) -> Result<(), Stop> {
    let mut prepared = Prepared::new(options, server, observer)?;
    let rejects =
        options.rejects.as_deref().map(|path| Rejects::create(path, &prepared.job)).transpose()?;
    prepared.create_table(server)?;
    let key = prepared.first_look()?.1;
    // A value in another part may change what 1.234 means.
    if options.part.is_some() && options.decimal_mark.is_none() && prepared.job.has_met_text() {
        prepared.require_survey()?;
    }
    let mut sender = Sender { server, summary, refusals };
    // A cluster commits as it goes, so whatever would stop the import must be met first.
    if prepared.job.target.is_cluster && !options.replace {
        sender.send_all(&mut prepared, key.as_ref(), true)?;
        sender.commit(&prepared.job)?;
    }
    sender.send_all(&mut prepared, key.as_ref(), false)?;
    if options.replace && sender.summary.read == sender.refusals.len() as u64 {
        return Err(
            Failure("there is no row to load. To empty a table, use TRUNCATE".into()).into()
        );
    }
    observer.begin("The server is finishing", None);
    sender.commit(&prepared.job)?;
    (summary.refused, summary.creation) = (refusals.len() as u64, prepared.creation);
    let written = rejects.map_or(Ok(()), |rejects| rejects.write(&prepared.job, refusals));
    written
        .map_err(|it| Stop::Past(it.at("the good rows are loaded, but the others cannot be kept")))
}

struct Sender<'a> {
    server: &'a mut dyn Channel,
    summary: &'a mut Summary,
    refusals: &'a mut Vec<(u64, String)>,
}

impl Sender<'_> {
    /// Begins again if it meets a value that takes a survey.
    fn send_all(
        &mut self,
        prepared: &mut Prepared,
        key: Option<&Index>,
        is_rehearsal: bool,
    ) -> Result<()> {
        while !self.send(prepared, key, is_rehearsal)? {
            // Any other statement ends an import.
            self.server.execute("DO 0")?;
            prepared.require_survey()?;
        }
        if self.summary.read > 0 && prepared.job.options.part.is_none() {
            prepared.job.formulas.require_operands()?;
        }
        Ok(())
    }

    fn send(
        &mut self,
        prepared: &Prepared,
        key: Option<&Index>,
        is_rehearsal: bool,
    ) -> Result<bool> {
        let (job, Job { options, target, .. }) = (&prepared.job, &prepared.job);
        (*self.summary, *self.refusals) = Default::default();
        let plan = ImportPlan {
            table: options.into.clone(),
            columns: target.columns.clone(),
            key: key.map(|key| key.id),
            on_duplicate: options.on_duplicate,
            replaces: options.replace,
            keeps_going: options.rejects.is_some(),
            is_rehearsal,
            repeats: options.again,
        };
        job.observer.begin("Waiting for the table", None);
        self.server.ask::<Receipt>("IMPORT BEGIN", &plan)?;
        let order =
            key.filter(|key| target.table.as_ref().is_some_and(|it| it.primary_key() == *key));
        let work = |piece: &Piece| {
            let encoded = encode::encode(job, prepared.survey.as_ref(), order, piece)?;
            let rows = encoded.rows;
            Ok((encoded, rows))
        };
        let (started, mut is_whole) = (Instant::now(), true);
        let stage = if is_rehearsal { "Checking" } else { "Loading" };
        job.pass(stage, Extent::OwnPart, work, |encoded| {
            is_whole = !encoded.needs_survey;
            if let Some(rate) = options.rate.filter(|_| !is_rehearsal) {
                let due = Duration::from_secs_f64(self.summary.read as f64 / f64::from(rate.get()));
                std::thread::sleep(due.saturating_sub(started.elapsed()));
            }
            if is_whole { self.send_chunk(job, encoded).map(|()| true) } else { Ok(false) }
        })?;
        Ok(is_whole)
    }

    fn send_chunk(&mut self, job: &Job, mut encoded: Encoded) -> Result<()> {
        if let Some((origin, reason)) = encoded.refusals.pop_if(|_| encoded.is_ambiguous) {
            return Err(job.refusal(origin, &reason));
        }
        self.summary.read += encoded.rows;
        for (column, count) in encoded.rounded {
            *self.summary.rounded.entry(column).or_default() += count;
        }
        self.take(job, Receipt { refusals: encoded.refusals, ..Receipt::default() })?;
        encoded.batches.iter().try_for_each(|batch| {
            let receipt = self.server.ask_with("IMPORT ROWS", batch)?;
            self.take(job, receipt)
        })
    }

    fn commit(&mut self, job: &Job) -> Result<(), Stop> {
        match self.server.ask("IMPORT COMMIT", &()) {
            Err(error) if error.code() == OUTCOME_UNKNOWN => Err(Stop::Past(Failure(format!(
                "{}. The table is either as it was, or has all the rows.",
                error.message()
            )))),
            receipt => Ok(self.take(job, receipt?)?),
        }
    }

    fn take(&mut self, job: &Job, receipt: Receipt) -> Result<()> {
        self.summary.inserted += receipt.inserted;
        self.summary.updated += receipt.updated;
        self.summary.loaded_earlier += receipt.earlier;
        self.summary.schema_change = receipt.schema_change;
        self.refusals
            .extend(receipt.refusals.into_iter().map(|(origin, it)| (origin, reason(&it))));
        match job.options.rejects.is_none().then(|| self.refusals.iter().min()).flatten() {
            Some((origin, reason)) => Err(job.refusal(*origin, reason)),
            None if self.refusals.len() > MAX_REFUSED_ROWS => {
                let (origin, reason) = &self.refusals[0];
                Err(job
                    .refusal(*origin, reason)
                    .at(format_args!("more than {MAX_REFUSED_ROWS} rows are refused, such as")))
            }
            None => Ok(()),
        }
    }
}
