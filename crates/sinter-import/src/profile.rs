//! What the values of one field have in common.

use std::ops::Range;

use bitflags::bitflags;
use sinter_types::{DataType, Decimal, Rounding, Value};

use crate::cell::{BOOLEAN, Cell, DOUBLE_DIGITS, Style, means_null};
use crate::spelling::{Candidates, date, number};

/// Longer text is neither a number nor a date.
const MAX_SPELLED_BYTES: usize = 100;

bitflags! {
    #[derive(Clone, Copy, Default, PartialEq)]
    pub struct Kinds: u16 {
        /// Text such as `N/A`, which is NULL unless the field holds other text.
        const BLANK = 1;
        const BOOLEAN = 1 << 1;
        const EXACT = 1 << 2;
        const DOUBLE = 1 << 3;
        const DATE = 1 << 4;
        const DATE_TIME = 1 << 5;
        const TIME = 1 << 6;
        const TEXT = 1 << 7;
        const BYTES = 1 << 8;
        const DOCUMENT = 1 << 9;
        /// A string of JSON, beside one of the kinds above.
        const QUOTED = 1 << 10;
    }
}

/// The room that exact numbers take.
#[derive(Clone, Copy, Default)]
pub struct Digits {
    pub whole: u8,
    pub decimals: u8,
    pub has_negative: bool,
    pub passes_signed: bool,
    pub passes_unsigned: bool,
}

/// What is known of the field with some name.
#[derive(Clone)]
pub struct Profile {
    pub name: String,
    pub kinds: Kinds,
    pub max_bytes: usize,
    pub max_chars: usize,
    /// By decimal mark.
    pub digits: [Digits; 2],
    /// Of a second.
    pub precision: u8,
    /// Those under which all its numbers can be read, and all its dates.
    pub marks: Candidates,
    pub orders: Candidates,
    /// A point in a number may be no decimal point.
    pub doubts_points: bool,
    pub has_dotted_dates: bool,
    /// The origin and text of the first number that reads in two ways, and of the first such date.
    pub doubtful: [Option<(u64, String)>; 2],
}

impl Digits {
    fn of(decimal: &Decimal) -> Self {
        let integer = decimal.to_integer(Rounding::HalfAwayFromZero);
        Self {
            whole: decimal.integer_digits(),
            decimals: decimal.scale(),
            has_negative: decimal.is_negative(),
            passes_signed: i64::try_from(integer).is_err(),
            passes_unsigned: integer > u64::MAX.into(),
        }
    }

    pub fn join(self, other: Self) -> Self {
        Self {
            whole: self.whole.max(other.whole),
            decimals: self.decimals.max(other.decimals),
            has_negative: self.has_negative || other.has_negative,
            passes_signed: self.passes_signed || other.passes_signed,
            passes_unsigned: self.passes_unsigned || other.passes_unsigned,
        }
    }
}

impl Profile {
    pub fn new(name: &str) -> Self {
        Self {
            name: name.trim().to_owned(),
            kinds: Kinds::empty(),
            max_bytes: 0,
            max_chars: 0,
            digits: Default::default(),
            precision: 0,
            marks: Candidates::ALL,
            orders: Candidates::ALL,
            doubts_points: false,
            has_dotted_dates: false,
            doubtful: Default::default(),
        }
    }

    pub fn join(&mut self, other: Self) {
        self.kinds |= other.kinds;
        self.max_bytes = self.max_bytes.max(other.max_bytes);
        self.max_chars = self.max_chars.max(other.max_chars);
        self.digits = [0, 1].map(|mark| self.digits[mark].join(other.digits[mark]));
        self.precision = self.precision.max(other.precision);
        (self.marks, self.orders) = (self.marks.and(other.marks), self.orders.and(other.orders));
        self.doubts_points |= other.doubts_points;
        self.has_dotted_dates |= other.has_dotted_dates;
        for (own, other) in self.doubtful.iter_mut().zip(other.doubtful) {
            *own = own.take().or(other);
        }
    }

    pub fn add(&mut self, cell: &Cell, origin: u64) {
        let kinds = match cell {
            Cell::Null | Cell::Unfit(..) => Kinds::empty(),
            Cell::Text(text, style) => self.add_text(text, *style, origin),
            Cell::Typed(_, BOOLEAN) => Kinds::BOOLEAN,
            Cell::Typed(value, data_type) => self.add_value(value, data_type, 0..2),
        };
        self.kinds |= kinds;
    }

    fn add_value(&mut self, value: &Value, data_type: &DataType, marks: Range<usize>) -> Kinds {
        let exact = |digits: &mut [Digits], decimal: &Decimal| {
            digits.iter_mut().for_each(|own| *own = own.join(Digits::of(decimal)));
            Kinds::EXACT
        };
        match value {
            Value::Int(integer) => exact(&mut self.digits[marks], &Decimal::from(*integer)),
            Value::Decimal(decimal) => exact(&mut self.digits[marks], decimal),
            Value::Double(_) => Kinds::DOUBLE,
            Value::DateTime(_) if *data_type == DataType::Date => Kinds::DATE,
            Value::DateTime(moment) => self.add_fraction(moment.microsecond(), Kinds::DATE_TIME),
            Value::Time(time) => self.add_fraction(time.microsecond(), Kinds::TIME),
            Value::Bytes(bytes) => {
                self.max_bytes = self.max_bytes.max(bytes.len());
                Kinds::BYTES
            }
            _ => Kinds::DOCUMENT,
        }
    }

    fn add_fraction(&mut self, microsecond: u32, kind: Kinds) -> Kinds {
        let precision = if microsecond == 0 {
            0
        } else if microsecond.is_multiple_of(1000) {
            3
        } else {
            6
        };
        self.precision = self.precision.max(precision);
        kind
    }

    /// Any text tells of conventions. Only loose text is taken for what it looks like.
    fn add_text(&mut self, whole: &str, style: Style, origin: u64) -> Kinds {
        self.max_bytes = self.max_bytes.max(whole.len());
        if whole.len() > self.max_chars {
            self.max_chars = self.max_chars.max(whole.chars().count());
        }
        let text = whole.trim();
        let kind = if text.len() > MAX_SPELLED_BYTES {
            Kinds::TEXT
        } else if means_null(text) {
            Kinds::BLANK
        } else if ["true", "false"].iter().any(|word| word.eq_ignore_ascii_case(text)) {
            Kinds::BOOLEAN
        } else if !text.bytes().any(|byte| byte.is_ascii_digit()) {
            Kinds::TEXT
        } else {
            let kind = self.add_number(text, style, origin);
            kind.or_else(|| self.add_date(text, origin)).unwrap_or(Kinds::TEXT)
        };
        let is_dated = kind.intersects(Kinds::DATE | Kinds::DATE_TIME);
        match style {
            Style::Loose | Style::BetweenSemicolons => kind,
            Style::Json if is_dated => kind | Kinds::QUOTED,
            Style::Json => Kinds::TEXT | Kinds::QUOTED,
            Style::Declared => Kinds::TEXT,
        }
    }

    fn add_number(&mut self, text: &str, style: Style, origin: u64) -> Option<Kinds> {
        let readings = number::read(text);
        self.marks = self.marks.and(readings.candidates()?);
        self.doubts_points |= style == Style::BetweenSemicolons || text.contains(',');
        if readings.differ() && self.doubtful[0].is_none() {
            self.doubtful[0] = Some((origin, text.to_owned()));
        }
        // A leading zero, a plus or a space may be part of a code or a telephone number, and a
        // column of numbers would lose a currency.
        let digits = text.strip_prefix('-').unwrap_or(text);
        let is_bare = !matches!(digits.as_bytes(), [b'0', b'0'..=b'9', ..] | [b'+', ..])
            && (!text.contains(' ') || text.contains(['.', ',']))
            && !text.contains(number::CURRENCIES);
        let mut kinds = Kinds::empty();
        for (mark, plain) in
            readings.0.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref()?)))
        {
            // Without a point, the likes of 12e5 are more often codes than numbers.
            let is_double = || {
                let mantissa = plain.split(['e', 'E']).next().unwrap_or_default();
                plain.contains(['.', '+', '-']) && mantissa.len() <= DOUBLE_DIGITS + 5
            };
            kinds |= match Cell::number(plain).filter(|_| is_bare) {
                Some(Cell::Typed(Value::Double(_), _)) if !is_double() => Kinds::TEXT,
                Some(Cell::Typed(value, data_type)) => {
                    self.add_value(&value, &data_type, mark..mark + 1)
                }
                _ => Kinds::TEXT,
            };
        }
        Some(kinds)
    }

    fn add_date(&mut self, text: &str, origin: u64) -> Option<Kinds> {
        let readings = date::read(text);
        self.orders = self.orders.and(readings.candidates()?);
        self.has_dotted_dates |= text
            .split(' ')
            .next()
            .is_some_and(|date| date.matches('.').count() == 2 && !date.contains('-'));
        if readings.differ() && self.doubtful[1].is_none() {
            self.doubtful[1] = Some((origin, text.to_owned()));
        }
        let moment = readings.0.into_iter().flatten().next()?;
        // A version such as 1.2.10 would pass for a date.
        let has_year = text.split(|it: char| !it.is_ascii_digit()).any(|digits| digits.len() == 4);
        Some(if moment.is_finer || moment.offset.is_some_and(|it| it != 0) || !has_year {
            Kinds::TEXT
        } else if moment.has_time {
            self.add_fraction(moment.local.microsecond(), Kinds::DATE_TIME)
        } else {
            Kinds::DATE
        })
    }
}
