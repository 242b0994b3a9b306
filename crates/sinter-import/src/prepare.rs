//! All that precedes the first row: finding or making the table, and a look at the first chunk.

use sinter_catalog::{Column, ColumnDefault, Index};
use sinter_sql::quote_identifier;
use sinter_store::transfer::{Channel, OnDuplicate};

use crate::encode::{self, Encoded};
use crate::failure::{Failure, Result};
use crate::pass::{Extent, Job, Observer, Piece};
use crate::survey::Survey;
use crate::target::Target;
use crate::{Options, create};

const UNKNOWN_DATABASE: u16 = 1049;

/// An import that is ready to send its rows.
pub struct Prepared<'a> {
    pub job: Job<'a>,
    pub survey: Option<Survey>,
    /// Of a table that is to be created.
    pub creation: Option<String>,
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
    pub fn require_survey(&mut self) -> Result<bool> {
        let is_new = self.survey.is_none();
        if is_new {
            self.survey = Some(Survey::take(&self.job)?);
        }
        Ok(is_new)
    }

    pub fn create_table(&mut self, server: &mut dyn Channel) -> Result<()> {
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
