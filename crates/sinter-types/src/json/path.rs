//! Paths such as `$.tags[last]` and `$**.id`, and what they select.

use std::collections::HashSet;
use std::fmt;
use std::ops::Range;
use std::ptr;

use super::{Json, JsonQuoted, errors};
use crate::Result;
use crate::number_text::{digits_value, take_byte, take_digits, take_while};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct JsonPath {
    pub(super) legs: Vec<Leg>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Leg {
    Member(String),
    Cell(Index),
    Range(Index, Index),
    AnyMember,
    AnyCell,
    /// `**`: a value and everything inside it.
    Descendants,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Index {
    FromStart(usize),
    BeforeLast(usize),
}

impl Index {
    /// The cell of an array that has `length`: empty, at the nearer end, if there is no such cell.
    pub fn within(self, length: usize) -> Range<usize> {
        match self {
            Self::FromStart(index) => index.min(length)..index.saturating_add(1).min(length),
            Self::BeforeLast(distance) => {
                let end = length.saturating_sub(distance);
                end.saturating_sub(1)..end
            }
        }
    }
}

impl JsonPath {
    pub fn parse(text: &str) -> Result<Self> {
        let mut rest = text.as_bytes();
        match take_legs(&mut rest) {
            Some(legs) => Ok(Self { legs }),
            None => Err(errors::invalid_path(text.len() - rest.len())),
        }
    }

    /// Whether the path has a wildcard or a range.
    pub fn can_match_many(&self) -> bool {
        self.legs.iter().any(|leg| !matches!(leg, Leg::Member(_) | Leg::Cell(_)))
    }

    /// Fails if the path [can match many](Self::can_match_many) values.
    pub fn require_single(&self) -> Result<()> {
        if self.can_match_many() { Err(errors::path_has_wildcard()) } else { Ok(()) }
    }

    /// The selected values, each once, in MySQL's order. To an index or a range, a value that is no
    /// array counts as an array of itself.
    pub fn find<'a>(&self, document: &'a Json) -> Vec<&'a Json> {
        self.search(document, true)
    }

    /// Like [`find`](Self::find), but only arrays have cells.
    pub fn find_strictly<'a>(&self, document: &'a Json) -> Vec<&'a Json> {
        self.search(document, false)
    }

    fn search<'a>(&self, document: &'a Json, wraps: bool) -> Vec<&'a Json> {
        let (mut found, mut parents) = (vec![document], Vec::new());
        let mut may_repeat = false;
        for leg in &self.legs {
            std::mem::swap(&mut found, &mut parents);
            if !wraps && matches!(leg, Leg::Cell(_) | Leg::Range(..)) {
                parents.retain(|parent| matches!(parent, Json::Array(_)));
            }
            may_repeat |= *leg == Leg::Descendants;
            let mut seen = HashSet::new();
            let mut add = |value: &'a Json| {
                let is_new = !may_repeat || seen.insert(ptr::from_ref(value));
                found.extend(is_new.then_some(value));
                is_new
            };
            parents.drain(..).for_each(|parent| leg.select(parent, &mut add));
        }
        found
    }

    /// Displays the leg that selects the member `name`.
    pub fn member_leg(name: &str) -> impl fmt::Display {
        if is_identifier(name) { format!(".{name}") } else { format!(".{}", JsonQuoted(name)) }
    }
}

impl Leg {
    /// `add` says whether the value was new to it.
    fn select<'a>(&self, parent: &'a Json, add: &mut impl FnMut(&'a Json) -> bool) {
        let cells = |first: &Index, last: &Index| {
            let elements = parent.as_elements();
            let range = first.within(elements.len()).start..last.within(elements.len()).end;
            elements.get(range).unwrap_or_default().iter()
        };
        let mut add_all = |values: &mut dyn Iterator<Item = &'a Json>| {
            values.for_each(|value| _ = add(value));
        };
        match (self, parent) {
            (Self::Member(name), Json::Object(object)) => {
                add_all(&mut object.get(name).into_iter())
            }
            (Self::Cell(index), _) => add_all(&mut cells(index, index)),
            (Self::Range(first, last), _) => add_all(&mut cells(first, last)),
            (Self::AnyMember, Json::Object(_)) | (Self::AnyCell, Json::Array(_)) => {
                add_all(&mut parent.children());
            }
            (Self::Descendants, _) if add(parent) => {
                parent.children().for_each(|child| self.select(child, add));
            }
            _ => {}
        }
    }
}

// On failure, each of these leaves `rest` at the position that MySQL reports.

fn take_legs(rest: &mut &[u8]) -> Option<Vec<Leg>> {
    skip_whitespace(rest);
    require_byte(rest, b'$')?;
    let mut legs = Vec::new();
    loop {
        skip_whitespace(rest);
        if rest.is_empty() {
            return (legs.last() != Some(&Leg::Descendants)).then_some(legs);
        }
        legs.push(if take_byte(rest, b'.') {
            take_member(rest)?
        } else if take_byte(rest, b'[') {
            take_cells(rest)?
        } else if take_byte(rest, b'*') {
            require_byte(rest, b'*')?;
            (!rest.starts_with(b"*")).then_some(Leg::Descendants)?
        } else {
            return None;
        });
    }
}

fn take_member(rest: &mut &[u8]) -> Option<Leg> {
    skip_whitespace(rest);
    if take_byte(rest, b'*') {
        return Some(Leg::AnyMember);
    }
    let start = *rest;
    let quoted = take_byte(rest, b'"');
    if quoted {
        while let Some(&byte) = rest.split_off_first().filter(|&&byte| byte != b'"') {
            if byte == b'\\' {
                rest.split_off_first();
            }
        }
    } else {
        take_while(rest, |byte| !byte.is_ascii_whitespace() && !b".[*".contains(byte));
    }
    let written = str::from_utf8(&start[..start.len() - rest.len()]).ok()?;
    let parsed = if quoted { Json::parse(written) } else { Json::parse(&format!("\"{written}\"")) };
    match parsed {
        Ok(Json::String(name)) if quoted || is_identifier(&name) => Some(Leg::Member(name)),
        _ => None,
    }
}

/// As ECMAScript has them.
fn is_identifier(name: &str) -> bool {
    let can_start = |character| unicode_ident::is_xid_start(character) || "$_".contains(character);
    name.starts_with(can_start)
        && name
            .chars()
            .all(|character| unicode_ident::is_xid_continue(character) || character == '$')
}

fn take_cells(rest: &mut &[u8]) -> Option<Leg> {
    skip_whitespace(rest);
    let leg = if take_byte(rest, b'*') { Leg::AnyCell } else { take_cell_or_range(rest)? };
    skip_whitespace(rest);
    require_byte(rest, b']')?;
    Some(leg)
}

fn take_cell_or_range(rest: &mut &[u8]) -> Option<Leg> {
    let first = take_index(rest)?;
    match (skip_whitespace(rest), *rest) {
        (true, [b't', b'o', space, after @ ..]) if space.is_ascii_whitespace() => *rest = after,
        _ => return Some(Leg::Cell(first)),
    }
    skip_whitespace(rest);
    match (first, take_index(rest)?) {
        (Index::FromStart(first), Index::FromStart(last)) if last < first => None,
        (Index::BeforeLast(first), Index::BeforeLast(last)) if first < last => None,
        (_, last) => Some(Leg::Range(first, last)),
    }
}

fn take_index(rest: &mut &[u8]) -> Option<Index> {
    let Some(after_last) = rest.strip_prefix(b"last") else {
        return take_number(rest).map(Index::FromStart);
    };
    let Some(distance) = after_last.trim_ascii_start().strip_prefix(b"-") else {
        *rest = after_last;
        return Some(Index::BeforeLast(0));
    };
    *rest = distance.trim_ascii_start();
    take_number(rest).map(Index::BeforeLast)
}

fn take_number(rest: &mut &[u8]) -> Option<usize> {
    let mut after = *rest;
    let digits = Some(take_digits(&mut after)).filter(|digits| !digits.is_empty())?;
    let number = u32::try_from(digits_value(digits)).ok()?;
    *rest = after;
    Some(number as usize)
}

/// Takes one byte, whichever it is.
fn require_byte(rest: &mut &[u8], wanted: u8) -> Option<()> {
    (*rest.split_off_first()? == wanted).then_some(())
}

fn skip_whitespace(rest: &mut &[u8]) -> bool {
    !take_while(rest, u8::is_ascii_whitespace).is_empty()
}
