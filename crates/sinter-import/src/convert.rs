//! From a cell to the value that its column stores.
//!
//! It is stricter than an INSERT, which makes a date of any number and rounds a fraction to an integer.

use std::borrow::Cow;

use sinter_catalog::{Column, ColumnDefault};
use sinter_types::{Collation, Context, DataType, Json, Rounding, Target, Value, assign, text_of};

use crate::cell::{BOOLEAN, Cell, Style, TEXT, means_null};
use crate::failure::{reason, shown};
use crate::spelling::{Candidates, Choice, date, number};
use crate::survey::Conventions;

const MICROSECONDS_PER_MINUTE: i64 = 60_000_000;
const TRUNCATED: u16 = 1265;
const TOO_LONG: u16 = 1406;

pub enum Fault {
    /// Why the row is refused.
    Bad(String),
    /// A flag must settle it, whatever becomes of refused rows.
    Ambiguous(String),
    /// Other values must be looked at first.
    Unsurveyed,
}

type Outcome<T> = Result<T, Fault>;

/// One field's way into one column.
pub struct Converter<'a> {
    pub column: Cow<'a, Column>,
    pub conventions: Conventions,
    pub is_surveyed: bool,
    pub context: &'a Context,
    /// How many values have lost digits.
    pub rounded: u64,
}

pub fn ambiguous_number(text: &str) -> String {
    let text = shown(text);
    format!(
        "'{text}' may have decimals or thousands. Give --decimal-mark point or --decimal-mark comma"
    )
}

pub fn ambiguous_date(text: &str) -> String {
    format!("'{}' may be more than one date. Give --date-order dmy, mdy or ymd", shown(text))
}

fn bad(text: &str, complaint: &str) -> Fault {
    Fault::Bad(format!("'{}' {complaint}", shown(text)))
}

impl Converter<'_> {
    /// `None` asks for the column's default.
    pub fn convert(&mut self, cell: Cell) -> Outcome<Option<Value>> {
        let (to, zone) = (&self.column.data_type, &self.context.time_zone);
        let takes_text =
            to.is_string() || matches!(to, DataType::Enum { .. } | DataType::Set { .. });
        let (value, from) = match cell {
            Cell::Unfit(text, reason) => {
                return Err(Fault::Bad(format!("{} {reason}", shown(&text))));
            }
            Cell::Null if self.column.nullable || self.column.auto_increment => {
                return Ok(Some(Value::Null));
            }
            Cell::Null => {
                return Err(Fault::Bad("the value is NULL, which the column does not take".into()));
            }
            cell @ (Cell::Text(_, Style::Json) | Cell::Typed(..)) if *to == DataType::Json => {
                (cell.into_json(zone).map_err(Fault::Bad)?.into(), DataType::Json)
            }
            Cell::Text(text, _) if to.is_string() => (text.into_owned().into(), TEXT),
            Cell::Text(text, style) => return self.convert_text(text.trim(), style),
            Cell::Typed(Value::Int(truth), BOOLEAN) if takes_text => {
                (if truth == 0 { "false" } else { "true" }.into(), TEXT)
            }
            Cell::Typed(value, from) if to.is_string() || is_alike(&value, to) => (value, from),
            Cell::Typed(value, from) => {
                let text = text_of(&value, &from, zone);
                return self.convert_text(String::from_utf8_lossy(&text).trim(), Style::Declared);
            }
        };
        self.assign(value, &from).map(Some)
    }

    fn convert_text(&mut self, text: &str, style: Style) -> Outcome<Option<Value>> {
        let (column, is_null) = (&*self.column, means_null(text));
        let (value, from) = match &column.data_type {
            DataType::Enum { members, .. }
                if members.iter().any(|it| it.eq_ignore_ascii_case(text)) =>
            {
                (text.into(), TEXT)
            }
            DataType::Set { .. } if text.is_empty() => (text.into(), TEXT),
            _ if is_null && column.nullable => return Ok(Some(Value::Null)),
            _ if is_null && (column.auto_increment || column.default != ColumnDefault::None) => {
                return Ok(None);
            }
            _ if is_null => {
                return Err(Fault::Bad("there is no value, and the column needs one".into()));
            }
            // An INSERT would take it for the number of a member.
            DataType::Enum { members, .. } | DataType::Set { members, .. }
                if number::is_plain(text) && !members.iter().any(|it| it == text) =>
            {
                return Err(bad(text, "is none of the column's members"));
            }
            to if to.is_numeric() => self.number(text, style)?,
            to if to.has_date() => self.moment(text)?,
            DataType::Time { .. } => match date::read_clock(text).filter(date::Clock::is_local) {
                Some(clock) => {
                    self.rounded += u64::from(clock.is_finer);
                    (clock.time.into(), DataType::Time { precision: 6 })
                }
                None if text.contains(':') && !date::is_plain(text) => (text.into(), TEXT),
                None => return Err(bad(text, "is not a time")),
            },
            DataType::Json => {
                let document =
                    Json::parse_with_types(text).map_err(|_| bad(text, "is not JSON"))?;
                (document.into(), DataType::Json)
            }
            _ => (text.into(), TEXT),
        };
        self.assign(value, &from).map(Some)
    }

    fn number(&self, text: &str, style: Style) -> Outcome<(Value, DataType)> {
        let (to, marks) = (&self.column.data_type, self.conventions.marks);
        let is_presumed = !self.is_surveyed && marks == Candidates::ALL;
        let is_doubted = !is_presumed || style == Style::BetweenSemicolons;
        let plain = if number::is_plain(text) && !(is_doubted && text.contains('.')) {
            Cow::Borrowed(text)
        } else if let Some(truth) = truth_of(text).filter(|_| to.is_integer()) {
            return Ok((truth.into(), BOOLEAN));
        } else {
            let readings = number::read(text);
            // One such value may change the meaning of a plain 1.234 in another row.
            if is_presumed
                && readings.candidates().is_some()
                && (readings.differ() || !number::is_plain(text))
            {
                return Err(Fault::Unsurveyed);
            }
            match readings.choose(marks) {
                Choice::Clear(plain) => Cow::Owned(plain),
                Choice::Ambiguous => return Err(Fault::Ambiguous(ambiguous_number(text))),
                Choice::Unreadable => return Err(bad(text, "is not a number")),
            }
        };
        match Cell::number(&plain) {
            Some(Cell::Typed(Value::Double(_), _)) if to.is_integer() => {
                Err(bad(text, "has an exponent, so digits of it may have been lost"))
            }
            // Exactly as written, with no double in between.
            Some(Cell::Typed(Value::Double(_), _)) | None => Ok((plain.into_owned().into(), TEXT)),
            Some(Cell::Typed(value, data_type)) => Ok((value, data_type)),
            Some(_) => Err(bad(text, "is too large a number")),
        }
    }

    fn moment(&mut self, text: &str) -> Outcome<(Value, DataType)> {
        let is_presumed = !self.is_surveyed && self.conventions.orders == Candidates::ALL;
        let moment = match date::read(text).choose(self.conventions.orders) {
            Choice::Clear(moment) => moment,
            Choice::Ambiguous if is_presumed => return Err(Fault::Unsurveyed),
            Choice::Ambiguous => return Err(Fault::Ambiguous(ambiguous_date(text))),
            // Whether it may have zeros is for the server's mode to say.
            Choice::Unreadable if date::is_plain(text) && text[..10].contains("-00") => {
                return Ok((text.into(), TEXT));
            }
            Choice::Unreadable if number::is_plain(text) => {
                return Err(bad(
                    text,
                    "is not a date. For seconds since 1970, use FROM_UNIXTIME in --map",
                ));
            }
            Choice::Unreadable => return Err(bad(text, "is not a date")),
        };
        self.rounded += u64::from(moment.is_finer);
        // A day has no zone.
        let Some(minutes) = moment.offset.filter(|_| self.column.data_type != DataType::Date)
        else {
            return Ok((moment.local.into(), DataType::DateTime { precision: 6 }));
        };
        let utc = moment.local.add_microseconds(-i64::from(minutes) * MICROSECONDS_PER_MINUTE);
        Ok((
            utc.ok_or_else(|| bad(text, "is not a date"))?.into(),
            DataType::Timestamp { precision: 6 },
        ))
    }

    fn assign(&mut self, value: Value, from: &DataType) -> Outcome<Value> {
        let (column, context) = (&*self.column, self.context);
        let (to, spelled) = (&column.data_type, |value| text_of(value, from, &context.time_zone));
        let complain =
            |value, complaint| Err(bad(&String::from_utf8_lossy(&spelled(value)), complaint));
        let has_more_digits = |microsecond: u32| {
            !microsecond.is_multiple_of(10_u32.pow(6_u32.saturating_sub(to.scale().into())))
        };
        self.rounded += u64::from(match &value {
            Value::Decimal(it)
                if to.is_integer()
                    && it.compare(&it.round(0, Rounding::HalfAwayFromZero)).is_ne() =>
            {
                return complain(&value, "is not a whole number");
            }
            Value::Double(it) if to.is_integer() && it.fract() != 0.0 => {
                return complain(&value, "is not a whole number");
            }
            Value::DateTime(it) if *to == DataType::Date && *it != it.date() => {
                return complain(&value, "has a time of day, which the column would lose");
            }
            Value::DateTime(it) => to.has_date() && has_more_digits(it.microsecond()),
            Value::Time(it) => to.is_temporal() && has_more_digits(it.microsecond()),
            _ => false,
        });
        // A number's own text tells more than the error does.
        let number = from.is_numeric().then(|| value.clone());
        let (target, notes) =
            (Target { table: "", column: &column.name, row: 1 }, context.warnings.count());
        let from = if *to == DataType::Date && from.has_date() { to } else { from };
        match (assign(value, from, to, target, context), &number) {
            (Ok(stored), _) => {
                self.rounded += u64::from(
                    context.warnings.count() > notes && to.collation() == Collation::Binary,
                );
                Ok(stored)
            }
            (Err(_), Some(number)) if to.is_numeric() => {
                complain(number, &format!("does not fit in {to}"))
            }
            (Err(error), _) => Err(Fault::Bad(match error.code() {
                TOO_LONG => format!("the value is too long for {to}"),
                TRUNCATED if !to.is_numeric() => format!("the value is not one of {to:.200}"),
                _ => reason(error.message()).replace(&format!(" for column '{}'", column.name), ""),
            })),
        }
    }
}

/// Whether an assignment reads the value as what it is.
fn is_alike(value: &Value, to: &DataType) -> bool {
    match value {
        Value::Int(_) | Value::Decimal(_) | Value::Double(_) => to.is_numeric(),
        Value::DateTime(_) => to.has_date(),
        Value::Time(_) => matches!(to, DataType::Time { .. }),
        Value::Bytes(_) => matches!(to, DataType::Bit { .. }),
        _ => false,
    }
}

fn truth_of(text: &str) -> Option<bool> {
    let words = [["false", "true"], ["no", "yes"], ["f", "t"], ["n", "y"]];
    words
        .iter()
        .find_map(|pair| pair.iter().position(|it| it.eq_ignore_ascii_case(text)))
        .map(|it| it == 1)
}
