//! Changing a document at a path. A path that leads nowhere changes nothing.

use std::{mem, slice};

use super::path::{Index, Leg};
use super::{Json, JsonPath, errors};
use crate::Result;

/// Where JSON_SET and its relatives put a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JsonEdit {
    /// In place of what the path selects, or else as a new member or cell.
    Set,
    /// Only as a new member or cell.
    Insert,
    /// Only in place of what the path selects.
    Replace,
    /// At the end of the array that the path selects.
    ArrayAppend,
    /// Before the cell that the path selects.
    ArrayInsert,
}

impl JsonPath {
    /// After an error the document must be discarded.
    pub fn edit(&self, document: &mut Json, edit: JsonEdit, value: Json) -> Result<()> {
        self.require_single()?;
        if edit == JsonEdit::ArrayInsert {
            let Some((Leg::Cell(index), to_parent)) = self.legs.split_last() else {
                return Err(errors::not_an_array_cell());
            };
            return match descend(document, to_parent) {
                Some((array @ Json::Array(_), depth)) if depth == to_parent.len() => {
                    insert_cell(array, depth, *index, value)
                }
                _ => Ok(()),
            };
        }
        match (descend(document, &self.legs), edit) {
            (Some((target, depth)), JsonEdit::Set | JsonEdit::Replace) => {
                *target = value;
                target.check_depth(depth)
            }
            (Some((target, depth)), JsonEdit::ArrayAppend) => {
                insert_cell(target, depth, Index::FromStart(usize::MAX), value)
            }
            (None, JsonEdit::Set | JsonEdit::Insert) => self.add(document, value),
            _ => Ok(()),
        }
    }

    pub fn remove(&self, document: &mut Json) -> Result<()> {
        self.require_single()?;
        if self.legs.is_empty() {
            return Err(errors::vacuous_path());
        }
        // Leave out the last legs if they select their own parent, as `[0]` does with a scalar.
        let (mut selected, mut steps) = (&mut *document, 0);
        for (count, leg) in (1..).zip(&self.legs) {
            let Some((next, depth)) = descend(selected, slice::from_ref(leg)) else {
                return Ok(());
            };
            (selected, steps) = (next, if depth > 0 { count } else { steps });
        }
        let Some((last, to_parent)) = self.legs[..steps].split_last() else { return Ok(()) };
        match (descend(document, to_parent), last) {
            (Some((Json::Object(object), _)), Leg::Member(name)) => drop(object.remove(name)),
            (Some((Json::Array(elements), _)), Leg::Cell(index)) => {
                elements.drain(index.within(elements.len()));
            }
            _ => {}
        }
        Ok(())
    }

    fn add(&self, document: &mut Json, value: Json) -> Result<()> {
        let Some((last, to_parent)) = self.legs.split_last() else { return Ok(()) };
        match (descend(document, to_parent), last) {
            (Some((Json::Object(object), depth)), Leg::Member(name)) => {
                value.check_depth(depth + 1).map(|()| object.insert(name, value))
            }
            (Some((parent, depth)), Leg::Cell(index)) => insert_cell(parent, depth, *index, value),
            _ => Ok(()),
        }
    }
}

/// The value that `legs` select, and the number of containers around it.
fn descend<'a>(document: &'a mut Json, legs: &[Leg]) -> Option<(&'a mut Json, usize)> {
    legs.iter().try_fold((document, 0), |(parent, depth), leg| match (parent, leg) {
        (Json::Object(object), Leg::Member(name)) => Some((object.get_mut(name)?, depth + 1)),
        (Json::Array(elements), Leg::Cell(index)) => {
            let cell = index.within(elements.len());
            Some((elements[cell].first_mut()?, depth + 1))
        }
        (other, Leg::Cell(index)) if !index.within(1).is_empty() => Some((other, depth)),
        _ => None,
    })
}

/// Makes `target` an array, if it is none, and inserts `value`.
fn insert_cell(target: &mut Json, depth: usize, index: Index, value: Json) -> Result<()> {
    value.check_depth(depth + 1)?;
    if !matches!(target, Json::Array(_)) {
        target.check_depth(depth + 1)?;
    }
    let mut elements = mem::take(target).into_elements();
    elements.insert(index.within(elements.len()).start, value);
    *target = Json::Array(elements);
    Ok(())
}
