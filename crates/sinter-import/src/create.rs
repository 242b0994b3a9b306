//! `--create`: the narrowest kind of column that holds all of a field's values, with room to grow.

use sinter_catalog::{Column, ColumnId};
use sinter_sql::quote_identifier;
use sinter_types::limits::{MAX_COLUMNS, MAX_DECIMAL_PRECISION, MAX_DECIMAL_SCALE, MAX_NAME_CHARS};
use sinter_types::{Collation, DataType, StringForm};

use crate::Options;
use crate::cell::{BOOLEAN, DOUBLE_DIGITS, TEXT};
use crate::convert::{ambiguous_date, ambiguous_number};
use crate::failure::{Failure, Result, shown};
use crate::names::find_name;
use crate::pass::Job;
use crate::profile::{Digits, Kinds, Profile};
use crate::spelling::{Choice, date, number};
use crate::survey::Survey;

const SHORT_CHARS: usize = 255;
/// More short strings than this might pass MySQL's limit for a row.
const MAX_SHORT_STRINGS: usize = 48;
const MIN_DECIMAL_PRECISION: u8 = 18;

/// Fails if the rows could not be loaded, so that no empty table is left behind.
pub fn columns(job: &Job, survey: &Survey) -> Result<Vec<Column>> {
    let (options, mut columns, mut short_strings) = (job.options, Vec::new(), 0);
    if let Some((origin, reason)) = survey.first_flaw.as_ref().filter(|_| options.rejects.is_none())
    {
        return Err(job.refusal(*origin, reason));
    }
    match survey.profiles.len() {
        0 => {
            return Err(Failure("the files have no rows, from which a table could be made".into()));
        }
        1..=MAX_COLUMNS => {}
        count => {
            return Err(Failure(format!(
                "there are {count} fields, and a table has at most {MAX_COLUMNS} columns"
            )));
        }
    }
    for (id, profile) in (1..).zip(&survey.profiles) {
        if profile.name.is_empty() || profile.name.chars().count() > MAX_NAME_CHARS {
            let name = shown(&profile.name);
            return Err(Failure(format!(
                "'{name}' cannot be a column's name. Give the field another with --map"
            )));
        }
        let mut data_type = type_of(profile, survey, options);
        require_clarity(profile, &data_type, survey, job)?;
        if let DataType::String { form: form @ StringForm::Varying, length, .. } = &mut data_type {
            short_strings += 1;
            if short_strings > MAX_SHORT_STRINGS
                && find_name(&profile.name, options.key.iter().map(String::as_str)).is_none()
            {
                (*form, *length) = (StringForm::Large, 0xFFFF);
            }
        }
        columns.push(Column::new(ColumnId(id), &profile.name, data_type));
    }
    Ok(columns)
}

pub fn statement(job: &Job) -> Result<String> {
    let (options, target) = (job.options, &job.target);
    let define =
        |column: &Column| format!("  {} {}", quote_identifier(&column.name), column.data_type);
    let mut lines: Vec<_> = target.columns.iter().map(define).collect();
    let key = options.key.iter().map(|name| {
        let missing =
            || Failure(format!("--key names '{}', and there is no such field", shown(name)));
        let position = target.position_of(name).ok_or_else(missing)?;
        Ok(quote_identifier(&target.columns[position].name).to_string())
    });
    let key = key.collect::<Result<Vec<_>>>()?.join(", ");
    lines.extend((!key.is_empty()).then(|| format!("  PRIMARY KEY ({key})")));
    let (database, table) =
        (quote_identifier(&options.into.database), quote_identifier(&target.name));
    Ok(format!(
        "CREATE TABLE IF NOT EXISTS {database}.{table} (\n{}\n) CHARSET utf8mb4",
        lines.join(",\n")
    ))
}

pub fn type_of(profile: &Profile, survey: &Survey, options: &Options) -> DataType {
    let kinds = profile.kinds - Kinds::BLANK - Kinds::QUOTED;
    let is = |wanted: Kinds| !kinds.is_empty() && wanted.contains(kinds);
    let marks = survey.conventions(&profile.name, options).marks;
    let digits = (0..2).filter(|&mark| marks.has(mark)).map(|mark| profile.digits[mark]);
    let digits =
        digits.reduce(Digits::join).unwrap_or_else(|| profile.digits[0].join(profile.digits[1]));
    let (count, precision) = (digits.whole.saturating_add(digits.decimals), profile.precision);
    let scalars = Kinds::BOOLEAN | Kinds::EXACT | Kinds::DOUBLE;
    if is(Kinds::BOOLEAN) {
        BOOLEAN
    } else if is(Kinds::EXACT) && digits.decimals == 0 && !digits.passes_signed {
        DataType::BIGINT
    } else if is(Kinds::EXACT)
        && digits.decimals == 0
        && !digits.has_negative
        && !digits.passes_unsigned
    {
        DataType::BIGINT_UNSIGNED
    } else if is(Kinds::EXACT)
        && count <= MAX_DECIMAL_PRECISION
        && digits.decimals <= MAX_DECIMAL_SCALE
    {
        DataType::decimal(count.max(MIN_DECIMAL_PRECISION), digits.decimals)
    } else if is(Kinds::EXACT | Kinds::DOUBLE) && usize::from(count) <= DOUBLE_DIGITS {
        DataType::DOUBLE
    } else if is(Kinds::DATE) {
        DataType::Date
    } else if is(Kinds::DATE | Kinds::DATE_TIME) {
        DataType::DateTime { precision }
    } else if is(Kinds::TIME) {
        DataType::Time { precision }
    } else if kinds.contains(Kinds::DOCUMENT)
        || (profile.kinds.contains(Kinds::QUOTED) && kinds.intersects(scalars))
    {
        DataType::Json
    } else if kinds.contains(Kinds::BYTES) {
        string(profile.max_bytes, profile.max_bytes, Collation::Binary)
    } else {
        string(profile.max_chars, profile.max_bytes, TEXT.collation())
    }
}

fn string(chars: usize, bytes: usize, collation: Collation) -> DataType {
    let (form, length) = match bytes {
        _ if chars <= SHORT_CHARS => (StringForm::Varying, SHORT_CHARS as u32),
        ..=0xFFFF => (StringForm::Large, 0xFFFF),
        _ => (StringForm::Large, u32::MAX),
    };
    DataType::String { form, length, collation }
}

fn require_clarity(
    profile: &Profile,
    data_type: &DataType,
    survey: &Survey,
    job: &Job,
) -> Result<()> {
    let conventions = survey.conventions(&profile.name, job.options);
    let (origin, reason) = match &profile.doubtful {
        [Some((origin, text)), _]
            if data_type.is_numeric()
                && matches!(number::read(text).choose(conventions.marks), Choice::Ambiguous) =>
        {
            (origin, ambiguous_number(text))
        }
        [_, Some((origin, text))]
            if data_type.has_date()
                && matches!(date::read(text).choose(conventions.orders), Choice::Ambiguous) =>
        {
            (origin, ambiguous_date(text))
        }
        _ => return Ok(()),
    };
    Err(job.refusal(*origin, &format!("column '{}': {reason}", shown(&profile.name))))
}
