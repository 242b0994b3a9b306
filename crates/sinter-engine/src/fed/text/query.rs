//! What the query of a MATCH means: for one row's texts, and for an index.

use std::collections::BTreeMap;

use foldhash::HashMap;
use sinter_catalog::{IndexId, Table};
use sinter_expr::TextSearch;
use sinter_store::fed::{Filter, Pattern, Ranking, Term, Words};
use sinter_types::errors::internal;
use sinter_types::{Result, Value};

use super::clause::{Clause, Group, patterns_of};
use super::{TextField, Token, syntax, text_of};

/// No term has this byte: it ends a collation key.
const TERM_END: u8 = 2;

pub struct TextQuery {
    field: TextField,
    /// The field's number in its index.
    number: usize,
    root: Clause,
    /// The terms that count toward a rank.
    weights: BTreeMap<Pattern, f64>,
}

impl TextQuery {
    pub fn parse(table: &Table, search: TextSearch, query: &Value) -> Result<Self> {
        let TextSearch { index, field: number, is_boolean } = search;
        let field = table
            .index(IndexId(index))
            .and_then(|it| TextField::all(table, it).into_iter().nth(number));
        let field = field.ok_or_else(|| internal("a MATCH without its index"))?;
        let text = String::from_utf8_lossy(query.as_bytes().unwrap_or_default());
        let (root, weights) = syntax::parse(&field, &text, is_boolean)?;
        Ok(Self { field, number, root, weights })
    }

    pub fn field(&self) -> &TextField {
        &self.field
    }

    /// The words of a row's texts, if they match.
    pub fn matching_words(&self, texts: &[Value]) -> Option<Words> {
        let words = self.field.words_of(texts);
        self.matches(&self.root, &words, texts).then_some(words)
    }

    /// One that every matching row passes, and whether no other does.
    pub fn filter(&self) -> (Filter, bool) {
        let mut is_exact = true;
        (self.filter_of(&self.root, &mut is_exact), is_exact)
    }

    pub fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.weights.keys()
    }

    pub fn having(&self, pattern: &Pattern) -> Filter {
        Filter::Text { field: self.number, pattern: pattern.clone() }
    }

    /// `having` has a number of rows for each of the [patterns](Self::patterns).
    pub fn ranking(&self, rows: u64, words: u64, having: &[u64]) -> Ranking {
        let weights = self.weights.iter().zip(having);
        let weights = weights.map(|((pattern, weight), having)| {
            (pattern.clone(), weight * Ranking::rarity(*having, rows))
        });
        let average_length = words.max(1) as f64 / rows.max(1) as f64;
        Ranking { field: self.number, weights: weights.collect(), average_length }
    }

    fn matches(&self, clause: &Clause, words: &Words, texts: &[Value]) -> bool {
        let matches = |clause| self.matches(clause, words, texts);
        match clause {
            Clause::Term(pattern) => words.frequency(pattern) > 0,
            Clause::Phrase { tokens, within } => {
                let mut columns = texts.iter().filter_map(text_of).map(|it| self.field.tokens(it));
                let has_phrase =
                    |all: Vec<_>| memchr::memmem::find(&joined(&all), &joined(tokens)).is_some();
                patterns_of(tokens).all(|pattern| words.frequency(&pattern) > 0)
                    && match within {
                        None => columns.any(has_phrase),
                        Some(distance) => {
                            are_near(tokens, &Vec::from_iter(columns.flatten()), *distance)
                        }
                    }
            }
            Clause::Group(Group { required, optional, excluded }) => {
                let is_wanted = match required.is_empty() {
                    true => optional.iter().any(matches),
                    false => required.iter().all(matches),
                };
                is_wanted && !excluded.iter().any(matches)
            }
        }
    }

    /// An index keeps no positions, so it takes a phrase for its words.
    fn filter_of(&self, clause: &Clause, is_exact: &mut bool) -> Filter {
        match clause {
            Clause::Term(pattern) => self.having(pattern),
            Clause::Phrase { tokens, .. } => {
                *is_exact = false;
                Filter::all(patterns_of(tokens).map(|pattern| self.having(&pattern)))
            }
            Clause::Group(Group { required, optional, excluded }) => {
                let mut conditions = vec![match required.is_empty() {
                    true => Filter::any(optional.iter().map(|it| self.filter_of(it, is_exact))),
                    false => Filter::all(required.iter().map(|it| self.filter_of(it, is_exact))),
                }];
                for clause in excluded {
                    let mut can_negate = true;
                    let filter = self.filter_of(clause, &mut can_negate);
                    conditions.extend(can_negate.then(|| filter.negated()));
                    *is_exact &= can_negate;
                }
                Filter::all(conditions)
            }
        }
    }
}

fn joined(tokens: &[Token]) -> Vec<u8> {
    let terms = tokens.iter().flat_map(|token| token.term.iter().copied().chain([TERM_END]));
    [TERM_END].into_iter().chain(terms).collect()
}

/// Whether some run of `distance` tokens has all that are wanted and not noise.
fn are_near(wanted: &[Token], all: &[Token], distance: usize) -> bool {
    let terms = wanted.iter().filter(|token| !token.is_noise);
    let mut counts: HashMap<&Term, usize> = terms.map(|token| (&token.term, 0)).collect();
    let mut missing = counts.len();
    for (place, token) in all.iter().enumerate() {
        if let Some(count) = counts.get_mut(&token.term) {
            missing -= usize::from(*count == 0);
            *count += 1;
        }
        if let Some(count) =
            place.checked_sub(distance).and_then(|it| counts.get_mut(&all[it].term))
        {
            *count -= 1;
            missing += usize::from(*count == 0);
        }
        if missing == 0 {
            return true;
        }
    }
    false
}
