//! Turns a restriction into the filter of a search index, each time the index is read.

use std::ops::Bound::{self, Excluded, Included, Unbounded};

use sinter_catalog::{Index, Table};
use sinter_expr::{Env, Expr};
use sinter_store::fed::{Document, Filter, ValueRange};
use sinter_store::format::keys::{self, Key};
use sinter_types::{Collation, Result, Value, key};

use super::restriction::{Restriction, Test, View};
use super::span::{Span, literal_prefix};
use crate::fed::text::TextQuery;

pub struct FilterBuilder<'a> {
    table: &'a Table,
    index: &'a Index,
    value_fields: Vec<usize>,
    /// `None` before the statement runs, when what needs a row is left out.
    frame: Option<&'a [Value]>,
    env: &'a Env<'a>,
    is_exact: bool,
}

impl<'a> FilterBuilder<'a> {
    pub fn new(
        table: &'a Table,
        index: &'a Index,
        frame: Option<&'a [Value]>,
        env: &'a Env<'a>,
    ) -> Self {
        Self { table, index, value_fields: table.value_fields(index), frame, env, is_exact: true }
    }

    /// One that every row passes that satisfies the predicate, and whether no other row does.
    pub fn build(mut self, restriction: &Restriction) -> Result<(Filter, bool)> {
        Ok((self.filter(restriction)?, self.is_exact))
    }

    fn filter(&mut self, restriction: &Restriction) -> Result<Filter> {
        match restriction {
            Restriction::AllOf(terms) => self.each(terms).map(Filter::all),
            Restriction::OneOf(terms) => self.each(terms).map(Filter::any),
            test if self.frame.is_none() && test.needs_row() => Ok(self.unknown()),
            Restriction::Column { position, test } => {
                match self.value_fields.iter().position(|own| own == position) {
                    Some(field) => self.values(field, test),
                    None => Ok(self.unknown()),
                }
            }
            Restriction::Text { search, query, negated } if search.index == self.index.id.0 => Ok(
                match (
                    TextQuery::parse(self.table, *search, &self.value(query)?)?.filter(),
                    negated,
                ) {
                    ((filter, true), true) => filter.negated(),
                    ((_, false), true) => self.unknown(),
                    ((filter, is_exact), false) => {
                        self.is_exact &= is_exact;
                        filter
                    }
                },
            ),
            Restriction::Text { .. } | Restriction::Anything => Ok(self.unknown()),
        }
    }

    fn each(&mut self, terms: &[Restriction]) -> Result<Vec<Filter>> {
        terms.iter().map(|term| self.filter(term)).collect()
    }

    fn unknown(&mut self) -> Filter {
        self.is_exact = false;
        Filter::EVERYTHING
    }

    fn value(&self, operand: &Expr) -> Result<Value> {
        Ok(operand.eval(self.frame.unwrap_or_default(), self.env)?.into_owned())
    }

    fn values(&mut self, field: usize, test: &Test) -> Result<Filter> {
        let collation = self.table.columns[self.value_fields[field]].data_type.collation();
        let filter_of = |this: &mut Self, spans: Vec<Span>| {
            Filter::values(field, spans.iter().map(|span| this.range(span, collation)).collect())
        };
        if let Test::BinaryLike { pattern, escape, negated } = test
            && let Some(prefix) = only_prefix(&self.value(pattern)?, *escape)
        {
            let like = filter_of(self, vec![prefix]);
            let unlike = |null| Filter::any([null, like.clone()]).negated();
            return Ok(if *negated {
                unlike(filter_of(self, vec![Span::Point(Value::Null)]))
            } else {
                like
            });
        }
        self.is_exact &= matches!(
            test,
            Test::IsNull | Test::IsNotNull | Test::Compare { view: View::AsStored, .. }
        );
        let spans = Span::passing(test, self.frame.unwrap_or_default(), self.env)?;
        Ok(filter_of(self, spans))
    }

    fn range(&mut self, span: &Span, collation: Collation) -> ValueRange {
        let all = Filter::all_values();
        match span {
            Span::Everything => all,
            Span::Point(value) => self
                .range(&Span::Between(Included(value.clone()), Included(value.clone())), collation),
            Span::Between(low, high) => {
                let start = self.edge(low, false, collation).unwrap_or(all.start);
                start..self.edge(high, true, collation).unwrap_or(all.end)
            }
            Span::StartsWith(value) => {
                let mut prefix = Vec::new();
                key::encode_prefix(value, collation, false, &mut prefix);
                self.cut(&mut prefix);
                if prefix.is_empty() {
                    all
                } else {
                    Key::from_slice(&prefix)..keys::past_prefix(&prefix)
                }
            }
        }
    }

    fn edge(&mut self, bound: &Bound<Value>, is_end: bool, collation: Collation) -> Option<Key> {
        let (value, includes) = match bound {
            Included(value) => (value, true),
            Excluded(value) => (value, false),
            Unbounded => return None,
        };
        let mut bytes = Vec::new();
        key::encode(value, collation, false, &mut bytes);
        // Values on both sides of a long bound share its cut key.
        let includes = self.cut(&mut bytes) || includes;
        Some(if includes == is_end { keys::successor(&bytes) } else { bytes.into() })
    }

    fn cut(&mut self, key: &mut Vec<u8>) -> bool {
        let is_cut = Document::is_cut(key);
        key.truncate(Document::MAX_VALUE_BYTES);
        self.is_exact &= !is_cut;
        is_cut
    }
}

/// The span of a short pattern that is a plain start and one `%`.
fn only_prefix(pattern: &Value, escape: Option<char>) -> Option<Span> {
    let span = literal_prefix(pattern, escape)?;
    let Span::StartsWith(prefix) = &span else { return None };
    let (whole, prefix) = (pattern.as_bytes()?, prefix.as_bytes()?);
    // A key takes at most two bytes for one, after its tag.
    let is_short = 2 * prefix.len() + 1 < Document::MAX_VALUE_BYTES;
    (is_short && escape != Some('%') && whole.strip_prefix(prefix) == Some(b"%")).then_some(span)
}
