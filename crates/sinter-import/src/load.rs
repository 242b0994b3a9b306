//! An import from start to end, as the server sees it.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use sinter_catalog::{Column, ColumnDefault, Index};
use sinter_sql::quote_identifier;
use sinter_store::transfer::{Channel, ImportPlan, OnDuplicate, Receipt};
use sinter_types::limits::MAX_REFUSED_ROWS;

use crate::encode::{self, Encoded};
use crate::failure::{Failure, Result, reason};
use crate::pass::{Extent, Job, Observer, Piece};
use crate::rejects::Rejects;
use crate::survey::Survey;
use crate::target::Target;
use crate::{Options, create};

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

/// An import that is ready to send its rows.
pub struct Prepared<'a> {
    pub job: Job<'a>,
    pub survey: Option<Survey>,
    /// Of a table that is to be created.
    pub creation: Option<String>,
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
    let mut sender = Sender { server, summary, refusals };
    // A cluster commits as it goes, so whatever would stop the import must be met first.
    if prepared.job.target.is_cluster && !options.replace {
        if options.part.is_some() {
            // All parts must read a number alike.
            prepared.require_survey()?;
        }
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

impl<'a> Prepared<'a> {
    pub fn new(
        options: &'a Options,
        server: &mut dyn Channel,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let target = Target::new(&options.into, server.ask("IMPORT DESCRIBE", &options.into)?)?;
        if target.table.is_none() && !options.create {
            let name = format!("{}.{}", options.into.database, target.name);
            return Err(Failure(format!(
                "there is no table {name}. With --create, it is made from the data"
            )));
        }
        let mut prepared =
            Self { job: Job::new(options, observer, target)?, survey: None, creation: None };
        if prepared.job.target.table.is_none() {
            let survey = Survey::take(&prepared.job)?;
            prepared.job.formulas.require_operands()?;
            prepared.job.target.columns = create::columns(&prepared.job, &survey)?;
            (prepared.creation, prepared.survey) =
                (Some(create::statement(&prepared.job)?), Some(survey));
        }
        Ok(prepared)
    }

    /// The rows of the first chunk, and the unique key that they give.
    pub fn first_look(&mut self) -> Result<(Encoded, Option<Index>)> {
        let (Self { job, survey, .. }, mut first) = (&*self, Encoded::default());
        let work =
            |piece: &Piece| encode::encode(job, survey.as_ref(), None, piece).map(|it| (it, 0));
        job.pass("Reading", Extent::Whole, work, |encoded| {
            first = encoded;
            Ok(false)
        })?;
        if first.needs_survey && self.require_survey()? {
            return self.first_look();
        }
        let (target, options) = (&self.job.target, self.job.options);
        let is_given = |position| first.routes.iter().any(|(_, own)| *own == Some(position));
        let key = target.key_among(is_given).cloned();
        let columns = target.columns.iter().enumerate();
        let left_out =
            columns.filter(|&(position, it)| target.awaits_field(it) && !is_given(position));
        let left_out: Vec<_> = left_out.map(|(_, column)| column).collect();
        let is_needed =
            |column: &&&Column| column.default == ColumnDefault::None && !column.nullable;
        if first.routes.is_empty() {
            return Ok((first, key));
        } else if let Some(column) = left_out.iter().find(is_needed) {
            let name = &column.name;
            return Err(Failure(format!(
                "no field gives the column '{name}', which has no default. Compute it with --map"
            )));
        } else if key.is_none()
            && options.on_duplicate == OnDuplicate::Update
            && target.table.is_some()
        {
            return Err(Failure(
                "--on-duplicate update needs fields for the primary key or a unique key".into(),
            ));
        }
        if !left_out.is_empty() {
            let names = Vec::from_iter(left_out.iter().map(|it| it.name.as_str())).join(", ");
            self.job
                .observer
                .note(format!("the first rows have no field for these columns: {names}"));
        }
        Ok((first, key))
    }

    /// False if there was one already.
    fn require_survey(&mut self) -> Result<bool> {
        let is_new = self.survey.is_none();
        if is_new {
            self.survey = Some(Survey::take(&self.job)?);
        }
        Ok(is_new)
    }

    fn create_table(&mut self, server: &mut dyn Channel) -> Result<()> {
        let (Some(creation), into) = (&self.creation, &self.job.options.into) else {
            return Ok(());
        };
        // An account that may create tables need not be allowed to create databases.
        if let Err(error) = server.execute(creation) {
            if error.code() != UNKNOWN_DATABASE {
                return Err(error.into());
            }
            server.execute(&format!(
                "CREATE DATABASE IF NOT EXISTS {}",
                quote_identifier(&into.database)
            ))?;
            server.execute(creation)?;
        }
        self.job.target = Target::new(into, server.ask("IMPORT DESCRIBE", into)?)?;
        Ok(())
    }
}

const UNKNOWN_DATABASE: u16 = 1049;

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
            Err(error) if error.code() == sinter_store::errors::OUTCOME_UNKNOWN => {
                Err(Stop::Past(Failure(format!(
                    "{}. The table is either as it was, or has all the rows.",
                    error.message()
                ))))
            }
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
