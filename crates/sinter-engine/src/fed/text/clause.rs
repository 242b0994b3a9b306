//! The parts of a parsed query.

use sinter_store::fed::Pattern;

use super::Token;

pub enum Clause {
    Term(Pattern),
    /// Next to each other and in order, in one column. Or else in any order within so many words, of
    /// all the columns in a row.
    Phrase {
        tokens: Vec<Token>,
        within: Option<usize>,
    },
    Group(Group),
}

/// It takes all that is required or, if nothing is, something optional.
#[derive(Default)]
pub struct Group {
    pub required: Vec<Clause>,
    pub optional: Vec<Clause>,
    pub excluded: Vec<Clause>,
}

pub fn patterns_of(tokens: &[Token]) -> impl Iterator<Item = Pattern> {
    let terms = tokens.iter().filter(|token| !token.is_noise);
    terms.map(|token| Pattern { term: token.term.clone(), is_prefix: false })
}
