//! Turns a restriction into the key ranges of one index, each time the index is read.

use sinter_catalog::{Index, IndexPart, Table};
use sinter_expr::Env;
use sinter_store::{Interval, KeyRange};
use sinter_types::{Result, Value};
use smallvec::SmallVec;

use super::restriction::{Restriction, Test};
use super::span::Span;

/// The terms of one conjunction are combined only up to this many pairs of alternatives, and a few
/// for each alternative that they have. Past it the read is wider, and the predicate does the rest.
const MAX_COMBINATIONS: usize = 10_000;
const COMBINATIONS_PER_ALTERNATIVE: usize = 8;

/// One column of an index's key.
#[derive(Clone, Copy, Debug)]
pub struct KeyColumn {
    pub position: usize,
    pub part: IndexPart,
}

/// The columns by which an index's entries are ordered: its own, then the primary key's.
pub fn key_columns(table: &Table, index: &Index) -> Vec<KeyColumn> {
    let parts = table.entry_parts(index);
    parts
        .filter_map(|&part| Some(KeyColumn { position: table.position(part.column)?, part }))
        .collect()
}

/// One span for each key column.
type Region = Vec<Span>;

pub struct RangeBuilder<'a> {
    pub table: &'a Table,
    pub index: &'a Index,
    /// The leading key columns that a range may constrain.
    pub columns: &'a [KeyColumn],
    pub frame: &'a [Value],
    pub env: &'a Env<'a>,
}

impl RangeBuilder<'_> {
    /// Sorted, disjoint ranges that hold the entry of every row that satisfies `restriction`.
    pub fn ranges(&self, restriction: &Restriction) -> Result<Vec<KeyRange>> {
        let mut ranges = Vec::new();
        if let Some(key) = self.single_key(restriction)? {
            KeyRange::select(self.table, self.index, &key, &Interval::All, &mut ranges);
        } else {
            let regions = self.regions(restriction)?.unwrap_or_else(|| vec![Region::new()]);
            regions.into_iter().for_each(|region| self.add_ranges(region, &mut ranges));
        }
        Ok(KeyRange::merge(ranges))
    }

    /// The commonest case, which needs no regions: each column equals a value.
    fn single_key(&self, restriction: &Restriction) -> Result<Option<SmallVec<[Value; 2]>>> {
        let operands = || {
            self.columns.iter().map(|key| match restriction.pin(key.position) {
                Some(Test::Compare { operand, .. }) => Some(operand),
                _ => None,
            })
        };
        if self.columns.is_empty() || operands().any(|operand| operand.is_none()) {
            return Ok(None);
        }
        let values = operands().flatten().map(|it| Ok(it.eval(self.frame, self.env)?.into_owned()));
        let key: SmallVec<_> = values.collect::<Result<_>>()?;
        Ok((!key.iter().any(Value::is_null)).then_some(key))
    }

    /// `None` when the restriction says nothing about this key.
    fn regions(&self, restriction: &Restriction) -> Result<Option<Vec<Region>>> {
        match restriction {
            Restriction::Anything | Restriction::Text { .. } => Ok(None),
            Restriction::Column { position, test } => {
                let Some(place) = self.columns.iter().position(|key| key.position == *position)
                else {
                    return Ok(None);
                };
                let spans = Span::passing(test, self.frame, self.env)?;
                let regions = spans.into_iter().map(|span| {
                    let mut region = vec![Span::Everything; self.columns.len()];
                    region[place] = span;
                    region
                });
                Ok(Some(regions.collect()))
            }
            Restriction::OneOf(terms) => {
                let mut union = Vec::with_capacity(terms.len());
                for term in terms {
                    let Some(regions) = self.regions(term)? else { return Ok(None) };
                    union.extend(regions);
                }
                Ok(Some(union))
            }
            Restriction::AllOf(terms) => {
                let (mut common, mut budget) = (None, MAX_COMBINATIONS);
                for term in terms {
                    let regions = self.regions(term)?;
                    budget += regions.as_ref().map_or(0, Vec::len) * COMBINATIONS_PER_ALTERNATIVE;
                    common = match (common, regions) {
                        (Some(a), Some(b)) => Some(self.intersect(a, b, &mut budget)),
                        (a, b) => a.or(b),
                    };
                }
                Ok(common)
            }
        }
    }

    fn intersect(&self, left: Vec<Region>, right: Vec<Region>, budget: &mut usize) -> Vec<Region> {
        let pairs = left.len().saturating_mul(right.len());
        if pairs > *budget {
            let depth = |regions: &[Region]| {
                let narrowed = |span: &&Span| !matches!(span, Span::Everything);
                regions.first().map(|region| region.iter().take_while(narrowed).count())
            };
            return if depth(&left) >= depth(&right) { left } else { right };
        }
        *budget -= pairs;
        let overlap = |a: &Region, b: &Region| -> Option<Region> {
            let spans = a.iter().zip(b).zip(self.columns);
            spans
                .map(|((a, b), key)| {
                    let column = &self.table.columns[key.position];
                    // Different elements of an array may lie in the two spans.
                    let b = if column.is_array && !matches!(a, Span::Everything) { a } else { b };
                    a.intersect(b, column.data_type.collation())
                })
                .collect()
        };
        left.iter().flat_map(|a| right.iter().filter_map(|b| overlap(a, b))).collect()
    }

    fn add_ranges(&self, region: Region, ranges: &mut Vec<KeyRange>) {
        let mut equal = Vec::with_capacity(region.len());
        let mut next = Interval::All;
        for span in region {
            match span {
                Span::Point(value) => equal.push(value),
                wider => {
                    next = wider.into_interval();
                    break;
                }
            }
        }
        KeyRange::select(self.table, self.index, &equal, &next, ranges);
    }
}
