//! Reading entities through an index, a page at a time.
//!
//! A page ends at a *position*: the last entity's values for the index's parts, and its primary key.
//! The next page starts from there, so it costs the same however deep it lies. What follows the
//! position `(a, b)` is read as `a = ? AND b > ?` and then `a > ?`, each one range of the index.

use serde::Serialize;
use serde::de::DeserializeOwned;
use sinter_catalog::{Column, IndexState};
use sinter_sql::quote_identifier;
use sinter_types::errors::unsupported;
use sinter_types::{DataType, Json, Parameter, Result, Value};

use super::layout::Layout;
use super::rows::Rows;
use super::{Connection, encode, errors};

/// Which entities [`get_all`](Connection::get_all) reads through an index, and in what order.
#[derive(Clone, Debug)]
#[must_use]
pub struct Lookup {
    index: String,
    equal: Vec<Result<Json>>,
    reverse: bool,
    limit: u64,
    /// The position of the last entity of the page before, without the parts that are `equal`.
    after: Option<Vec<Parameter>>,
}

/// What [`get_all`](Connection::get_all) has found.
#[derive(Debug)]
pub struct Page<T> {
    pub entities: Vec<T>,
    /// Reads on after the last of `entities`. `None` if no more follow.
    pub next: Option<Lookup>,
}

impl Lookup {
    /// Every entity in the index, in its order. `PRIMARY` names the primary key.
    pub fn index(name: &str) -> Self {
        let index = name.to_owned();
        Self { index, equal: Vec::new(), reverse: false, limit: u64::MAX, after: None }
    }

    /// Only those that have `value` in the index's first part. Each further call fixes the next part.
    pub fn equal(mut self, value: impl Serialize) -> Self {
        self.equal.push(encode::to_json(&value));
        self
    }

    /// From the index's end to its start.
    pub fn reverse(self) -> Self {
        Self { reverse: true, ..self }
    }

    /// The most entities that a page has.
    pub fn limit(self, limit: u64) -> Self {
        Self { limit, ..self }
    }
}

impl Connection<'_> {
    /// Reads entities through an index. Outside a transaction, each page sees the latest writes.
    pub fn get_all<T: DeserializeOwned>(
        &mut self,
        table: &str,
        lookup: &Lookup,
    ) -> Result<Page<T>> {
        if lookup.limit == 0 {
            return Err(errors::empty_page());
        }
        let layout = self.layout(table)?;
        let reading = Reading::new(&layout, lookup)?;
        let (mut entities, mut after) = (Vec::new(), lookup.after.clone());
        for range in reading.ranges(lookup.after.as_deref()) {
            // One more than fits tells whether another page follows.
            let room = lookup.limit - entities.len() as u64;
            let (query, parameters) = reading.query(range, room.saturating_add(1));
            let mut rows = self.run(&query, parameters)?;
            let has_more = rows.rows.len() as u64 > room;
            rows.rows.truncate(rows.rows.len() - usize::from(has_more));
            after = reading.last_position(&rows).or(after);
            for row in rows.into_named() {
                entities.push(layout.entity(row)?);
            }
            if has_more {
                return Ok(Page { entities, next: Some(Lookup { after, ..lookup.clone() }) });
            }
        }
        Ok(Page { entities, next: None })
    }
}

/// A term of WHERE, with the value of its `?` if it has one.
type Term = (String, Option<Parameter>);

/// A lookup, held against its table.
struct Reading<'a> {
    layout: &'a Layout,
    index: &'a str,
    fixed: Vec<Term>,
    order: Vec<Part>,
}

/// A part of the index that is not fixed, or one of the primary key.
struct Part {
    name: String,
    descending: bool,
    nullable: bool,
}

impl<'a> Reading<'a> {
    fn new(layout: &'a Layout, lookup: &'a Lookup) -> Result<Self> {
        let table = &*layout.table;
        let index = table
            .index_named(&lookup.index)
            .filter(|it| it.state == IndexState::Ready && it.is_ordered());
        let index = index.ok_or_else(|| errors::unknown_index(&lookup.index, &table.name))?;
        if lookup.equal.len() > index.parts.len() {
            return Err(errors::too_many_values(&index.name, index.parts.len()));
        }
        let (mut fixed, mut order) = (Vec::new(), Vec::new());
        for (place, part) in table.entry_parts(index).enumerate() {
            let is_named = |column: &&Column| column.is_declared() || column.is_property();
            let column = layout.column_of(part).filter(is_named);
            let column =
                column.ok_or_else(|| unsupported("get_all through an indexed expression"))?;
            let name = layout.qualified(column);
            if let Some(value) = lookup.equal.get(place) {
                fixed.push(equals(&name, &layout.sought(column, value.clone()?)?));
                continue;
            }
            let is_sparse = place == 0 && table.is_sparse(index);
            fixed.extend(is_sparse.then(|| (format!("{name} IS NOT NULL"), None)));
            let descending = part.descending != lookup.reverse;
            order.push(Part { name, descending, nullable: column.nullable && !is_sparse });
        }
        Ok(Self { layout, index: &index.name, fixed, order })
    }

    /// All that follows the position, in order.
    fn ranges(&self, position: Option<&[Parameter]>) -> Vec<Vec<Term>> {
        let Some(position) = position else { return vec![Vec::new()] };
        let (mut ranges, mut same) = (Vec::new(), Vec::new());
        for (part, value) in self.order.iter().zip(position) {
            let beyond = part.beyond(value).into_iter().rev();
            ranges.extend(beyond.map(|term| [&same[..], &[term]].concat()));
            same.push(equals(&part.name, value));
        }
        ranges.reverse();
        ranges
    }

    /// Each row ends with its position.
    fn query(&self, range: Vec<Term>, limit: u64) -> (String, Vec<Parameter>) {
        let (mut sql, mut parameters) =
            (format!("SELECT {}", self.layout.select_list()), Vec::new());
        self.order.iter().for_each(|part| sql += &format!(", {}", part.name));
        let (table, index) = (self.layout.quoted_name(), quote_identifier(self.index));
        sql += &format!(" FROM {table} FORCE INDEX ({index})");
        for (place, (term, value)) in self.fixed.iter().cloned().chain(range).enumerate() {
            sql += &format!("{}{term}", if place == 0 { " WHERE " } else { " AND " });
            parameters.extend(value);
        }
        for (place, Part { name, descending, .. }) in self.order.iter().enumerate() {
            let direction = if *descending { " DESC" } else { "" };
            sql += &format!("{}{name}{direction}", if place == 0 { " ORDER BY " } else { ", " });
        }
        parameters.push(encode::typed(limit.into()));
        (sql + " LIMIT ?", parameters)
    }

    fn last_position(&self, rows: &Rows) -> Option<Vec<Parameter>> {
        let values = rows.rows.last()?.iter().zip(&rows.columns);
        let values = values.skip(rows.columns.len() - self.order.len());
        let parameter = |value: &Value, data_type: &DataType| match data_type.is_temporal() {
            true => Parameter { value: value.clone(), data_type: data_type.clone() },
            false => encode::typed(value.clone()),
        };
        Some(values.map(|(value, column)| parameter(value, &column.data_type)).collect())
    }
}

impl Part {
    /// What comes after `value`, in order. NULL sorts lowest.
    fn beyond(&self, value: &Parameter) -> Vec<Term> {
        let test = |test: &str, value: Option<&Parameter>| {
            (format!("{} {test}", self.name), value.cloned())
        };
        match (value.value.is_null(), self.descending) {
            (true, true) => Vec::new(),
            (true, false) => vec![test("IS NOT NULL", None)],
            (false, false) => vec![test("> ?", Some(value))],
            (false, true) if self.nullable => vec![test("< ?", Some(value)), test("IS NULL", None)],
            (false, true) => vec![test("< ?", Some(value))],
        }
    }
}

fn equals(name: &str, value: &Parameter) -> Term {
    match value.value.is_null() {
        true => (format!("{name} IS NULL"), None),
        false => (format!("{name} = ?"), Some(value.clone())),
    }
}
