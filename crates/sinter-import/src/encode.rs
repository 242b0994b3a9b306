//! From the records of a chunk to sorted batches of typed rows.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use sinter_catalog::{Column, ColumnId, Index};
use sinter_store::format::entry;
use sinter_store::transfer::{DIGEST_BYTES, ImportedRow};
use sinter_types::{Context, DataType, Json, Value, codec};
use xxhash_rust::xxh3::Xxh3;

use crate::cell::{Cell, Record};
use crate::convert::{Converter, Fault};
use crate::create;
use crate::failure::{Failure, Result, shown};
use crate::pass::{Job, Piece};
use crate::survey::{Conventions, Survey};

/// A batch ends with the row that takes it to this size, well below what a server accepts.
const BATCH_BYTES: usize = 8 << 20;

#[derive(Default)]
pub struct Encoded {
    /// Each is the argument of one `IMPORT ROWS`.
    pub batches: Vec<Vec<u8>>,
    pub rows: u64,
    /// Origins and reasons.
    pub refusals: Vec<(u64, String)>,
    /// Whether the last of them is a matter for a flag, and no fault of its row.
    pub is_ambiguous: bool,
    pub needs_survey: bool,
    /// By the name of each field, where it goes.
    pub routes: Vec<(String, Option<usize>)>,
    /// By column, how many values have lost digits.
    pub rounded: BTreeMap<String, u64>,
}

enum Route<'a> {
    Column(usize, Converter<'a>),
    /// Loose text takes the type that all of the field's values have.
    Property(Option<Converter<'a>>),
    /// Its column is generated, or it has none.
    Dropped,
}

struct Encoder<'a> {
    job: &'a Job<'a>,
    survey: Option<&'a Survey>,
    context: &'a Context,
    /// By the place of a field's name.
    routes: Vec<Option<(String, Route<'a>)>>,
    row: Vec<Value>,
    is_given: Vec<bool>,
    bytes: Vec<u8>,
    /// Each with its origin, and where its fields and its key are in `bytes`.
    rows: Vec<(u64, Range<usize>, Range<usize>)>,
}

/// With the table's primary key for `order`, the rows are sorted by it.
pub fn encode(
    job: &Job,
    survey: Option<&Survey>,
    order: Option<&Index>,
    piece: &Piece,
) -> Result<Encoded> {
    let (context, width) = (&job.target.context(), job.target.columns.len());
    let (routes, bytes, rows) = Default::default();
    let (row, is_given) = (vec![Value::Null; width], vec![false; width]);
    let mut encoder = Encoder { job, survey, context, routes, row, is_given, bytes, rows };
    let (mut encoded, mut is_sortable) = (Encoded::default(), order.is_some());
    encoded.rows = piece.for_each(&mut |record| {
        let is_stopped = !encoded.refusals.is_empty() && job.options.rejects.is_none();
        if is_stopped || encoded.needs_survey || encoded.is_ambiguous {
            return Ok(());
        }
        let (origin, start) = (piece.origin(&record), encoder.bytes.len());
        encoder.route_fields(&record)?;
        match encoder.write_fields(record) {
            Ok(()) => is_sortable &= encoder.add_row(origin, start, order.filter(|_| is_sortable)),
            Err(Fault::Unsurveyed) => encoded.needs_survey = true,
            Err(Fault::Bad(reason)) => encoded.refusals.push((origin, reason)),
            Err(Fault::Ambiguous(reason)) => {
                encoded.is_ambiguous = true;
                encoded.refusals.push((origin, reason));
            }
        }
        Ok(())
    })?;
    let Encoder { routes, bytes, mut rows, .. } = encoder;
    if is_sortable {
        rows.sort_by_key(|(.., key)| &bytes[key.clone()]);
    }
    let digest = if job.target.is_cluster { digest(job, piece)? } else { 0 };
    for (origin, fields, _) in rows {
        if encoded.batches.last().is_none_or(|batch| batch.len() >= BATCH_BYTES) {
            let mut batch = Vec::with_capacity(bytes.len().min(BATCH_BYTES) + DIGEST_BYTES);
            batch.extend(digest.wrapping_add(encoded.batches.len() as u128).to_le_bytes());
            encoded.batches.push(batch);
        }
        if let Some(batch) = encoded.batches.last_mut() {
            ImportedRow { origin, fields: &bytes[fields] }.write(batch);
        }
    }
    for (name, route) in routes.into_iter().flatten() {
        if let Route::Column(_, Converter { column, rounded: rounded @ 1.., .. }) = &route {
            *encoded.rounded.entry(column.name.clone()).or_default() += rounded;
        }
        match route {
            Route::Column(position, _) => encoded.routes.push((name, Some(position))),
            Route::Property(_) => encoded.routes.push((name, None)),
            Route::Dropped => {}
        }
    }
    Ok(encoded)
}

/// Of the records as they are in the file, because a formula may give other values each time.
fn digest(job: &Job, piece: &Piece) -> Result<u128> {
    let (mut digest, mut bytes) = (Xxh3::new(), Vec::new());
    let updates = job.options.on_duplicate == sinter_store::transfer::OnDuplicate::Update;
    digest.update(
        format!("{} {:?} {updates}", piece.input().file_name(), job.options.map).as_bytes(),
    );
    piece.for_each_original(&mut |record| {
        bytes.clear();
        bytes.extend(record.line.to_le_bytes());
        for (place, cell) in record.cells {
            bytes.extend(record.names[place].bytes());
            match cell {
                Cell::Typed(value, _) => codec::encode(&value, &mut bytes),
                Cell::Text(text, _) => codec::encode(&text.into_owned().into(), &mut bytes),
                Cell::Null | Cell::Unfit(..) => codec::encode(&Value::Null, &mut bytes),
            }
        }
        digest.update(&bytes);
        Ok(())
    })?;
    Ok(digest.digest128())
}

impl<'a> Encoder<'a> {
    fn route_fields(&mut self, record: &Record) -> Result<()> {
        self.routes.resize_with(record.names.len(), || None);
        for &(place, _) in record.cells.iter().filter(|_| record.flaw.is_none()) {
            if self.routes[place].is_none() {
                let name = &record.names[place];
                let route = self.route(place, record.names);
                self.routes[place] = Some((name.clone(), route?));
            }
        }
        Ok(())
    }

    fn route(&self, place: usize, names: &[String]) -> Result<Route<'a>> {
        let (name, is_mapped) = (&names[place], place < self.job.formulas.columns.len());
        let (Job { target, options, .. }, survey) = (self.job, self.survey);
        let converter = |column| Converter {
            column,
            conventions: survey
                .map_or(Conventions::presumed(options), |it| it.conventions(name, options)),
            is_surveyed: survey.is_some(),
            context: self.context,
            rounded: 0,
        };
        let (field, table) = (shown(name), &target.name);
        Ok(match target.position_of(name) {
            Some(position) if target.columns[position].generated.is_none() => {
                Route::Column(position, converter(Cow::Borrowed(&target.columns[position])))
            }
            Some(_) if !is_mapped => Route::Dropped,
            None if target.has_properties() => Route::Property(survey.map(|survey| {
                let own = survey.profile(name).map(|it| create::type_of(it, survey, options));
                let data_type = own.filter(DataType::is_numeric).unwrap_or(crate::cell::TEXT);
                converter(Cow::Owned(Column::new(ColumnId(0), name, data_type)))
            })),
            _ if is_mapped => {
                return Err(Failure(format!(
                    "--map gives '{field}', which is no column of {table} that takes values"
                )));
            }
            // While some column has no field, this one may be that, misspelt.
            _ if target.has_fields_among(names) => {
                self.job
                    .observer
                    .note(format!("the field '{field}' has no column, and is left out"));
                Route::Dropped
            }
            _ => {
                return Err(Failure(format!(
                    "{table} has no column for the field '{field}'. Leave it out with --ignore, or use it \
                     in --map. If the file has no header, name its fields with --fields"
                )));
            }
        })
    }

    /// After a fault, what it has written is never referred to.
    fn write_fields(&mut self, record: Record) -> Result<(), Fault> {
        if let Some((reason, _)) = record.flaw {
            return Err(Fault::Bad(reason));
        }
        let (mut properties, zone) = (Vec::new(), &self.context.time_zone);
        self.is_given.fill(false);
        for (place, cell) in record.cells {
            let Some((name, route)) = &mut self.routes[place] else { continue };
            let located = |column: &str, fault| match fault {
                Fault::Bad(reason) => Fault::Bad(format!("column '{}': {reason}", shown(column))),
                Fault::Ambiguous(reason) => {
                    Fault::Ambiguous(format!("column '{}': {reason}", shown(column)))
                }
                unsurveyed => unsurveyed,
            };
            match route {
                Route::Dropped => {}
                Route::Column(position, converter) => {
                    let value = match std::mem::replace(&mut self.is_given[*position], true) {
                        true => Err(Fault::Bad("two fields have its name".into())),
                        false => converter.convert(cell),
                    };
                    let value = value.map_err(|fault| located(&converter.column.name, fault))?;
                    value.as_ref().inspect(|value| {
                        ImportedRow::write_field(*position, value, &mut self.bytes)
                    });
                    self.row[*position] = value.unwrap_or_default();
                }
                Route::Property(converter) => {
                    let cell = match (cell, converter) {
                        (Cell::Text(text, style), _) if style.is_loose() && text.is_empty() => {
                            Cell::Null
                        }
                        (Cell::Text(_, style), None) if style.is_loose() => {
                            return Err(Fault::Unsurveyed);
                        }
                        (cell @ Cell::Text(_, style), Some(converter)) if style.is_loose() => {
                            let value =
                                converter.convert(cell).map_err(|fault| located(name, fault))?;
                            value.map_or(Cell::Null, |it| {
                                Cell::Typed(it, converter.column.data_type.clone())
                            })
                        }
                        (cell, _) => cell,
                    };
                    let value =
                        cell.into_json(zone).map_err(|reason| located(name, Fault::Bad(reason)))?;
                    properties.push((name.clone(), value));
                }
            }
        }
        if !properties.is_empty() {
            let properties = Json::Object(properties.into_iter().collect()).into();
            ImportedRow::write_field(self.row.len(), &properties, &mut self.bytes);
        }
        Ok(())
    }

    /// Tells whether it has all of the key.
    fn add_row(&mut self, origin: u64, start: usize, order: Option<&Index>) -> bool {
        let fields = start..self.bytes.len();
        let keyed = self.job.target.table.as_ref().zip(order).filter(|(table, key)| {
            let has = |position: usize| self.is_given[position] && !self.row[position].is_null();
            key.parts.iter().all(|part| table.position(part.column).is_some_and(has))
        });
        if let Some((table, _)) = keyed {
            entry::write_row_key(table, &self.row, &mut self.bytes);
        }
        self.rows.push((origin, fields.clone(), fields.end..self.bytes.len()));
        keyed.is_some()
    }
}
