//! Reading the query of a MATCH, as InnoDB does.

use std::collections::BTreeMap;

use sinter_catalog::TextParser;
use sinter_store::fed::Pattern;
use sinter_types::Result;
use sinter_types::limits::{MAX_SEARCH_DEPTH, MAX_SEARCH_TERMS};

use super::clause::{Clause, Group, patterns_of};
use super::{TextField, Token, split_words};

sinter_types::mysql_errors! {
    unexpected(what) = 1064 "42000" "syntax error, unexpected {what}";
    too_deep(limit) = 209 "HY000" "Too many nested sub-expressions in a full-text search: the limit is {limit}";
    too_many_terms(limit) = 191 "HY000" "Too many words in a full-text search: the limit is {limit}";
}

const OPERATORS: [char; 5] = ['+', '-', '~', '<', '>'];
const OTHER_SIGNS: [char; 5] = ['(', ')', '*', '@', '"'];
/// What `>` multiplies a weight by, and `<` divides it by.
const EMPHASIS: f64 = 1.5;
/// For `~`.
const DISFAVOUR: f64 = -0.5;

type Weights = BTreeMap<Pattern, f64>;

pub fn parse(field: &TextField, text: &str, is_boolean: bool) -> Result<(Clause, Weights)> {
    let mut parser = Parser { field, rest: text, weights: Weights::new(), terms: 0 };
    let root = if is_boolean { parser.group(0, Some(1.0))? } else { parser.natural()? };
    Ok((Clause::Group(root), parser.weights))
}

/// A weight of `None` is that of what is excluded.
struct Parser<'a> {
    field: &'a TextField,
    rest: &'a str,
    weights: Weights,
    terms: usize,
}

impl<'a> Parser<'a> {
    /// Any of its words and quoted phrases will do.
    fn natural(&mut self) -> Result<Group> {
        let mut optional = Vec::new();
        while !self.rest.is_empty() {
            let (words, rest) = self.rest.split_once('"').unwrap_or((self.rest, ""));
            for pattern in patterns_of(&self.tokens(words)?).collect::<Vec<_>>() {
                optional.push(self.term(pattern, Some(1.0)));
            }
            self.rest = rest;
            let is_phrased = self.field.parser == TextParser::Words;
            if let Some((phrase, rest)) = rest.split_once('"').filter(|_| is_phrased) {
                self.rest = rest;
                optional.push(self.phrase(phrase, None, Some(1.0))?);
            }
        }
        Ok(Group { optional, ..Group::default() })
    }

    fn group(&mut self, depth: usize, weight: Option<f64>) -> Result<Group> {
        if depth > MAX_SEARCH_DEPTH {
            return Err(too_deep(MAX_SEARCH_DEPTH));
        }
        let mut group = Group::default();
        loop {
            if (depth == 0 && self.peek().is_none()) || (depth > 0 && self.eat(&[')']).is_some()) {
                return Ok(group);
            }
            let operator = self.eat(&OPERATORS);
            let factor = match operator {
                Some('-') => None,
                Some('~') => Some(DISFAVOUR),
                Some('>') => Some(EMPHASIS),
                Some('<') => Some(EMPHASIS.recip()),
                _ => Some(1.0),
            };
            let clauses =
                self.operand(depth, weight.zip(factor).map(|(outer, own)| outer * own))?;
            match operator {
                Some('+') => group.required.extend(clauses),
                Some('-') => group.excluded.extend(clauses),
                Some('~') => {}
                _ => group.optional.extend(clauses),
            }
        }
    }

    /// One clause for each word, where punctuation joins several.
    fn operand(&mut self, depth: usize, weight: Option<f64>) -> Result<Vec<Clause>> {
        if self.eat(&['(']).is_some() {
            let is_empty = self.peek() == Some(')');
            let group = self.group(depth + 1, weight)?;
            return Ok(Vec::from_iter((!is_empty).then_some(Clause::Group(group))));
        }
        if self.eat(&['"']).is_some() {
            let Some((phrase, rest)) = self.rest.split_once('"') else { return Ok(Vec::new()) };
            self.rest = rest;
            let within = self.eat(&['@']).map(|_| self.number()).transpose()?;
            let is_empty = split_words(phrase).next().is_none();
            return (!is_empty).then(|| self.phrase(phrase, within, weight)).into_iter().collect();
        }
        while self.eat(&['*']).is_some() {}
        let mut words = split_words(self.chunk()?).peekable();
        let (is_prefix, mut clauses) = (self.eat(&['*']).is_some(), Vec::new());
        while let Some(word) = words.next() {
            let has_grams =
                self.field.parser == TextParser::Ngram && !self.field.tokens(word).is_empty();
            let term = self.field.term(word, &mut Vec::new());
            clauses.push(
                match is_prefix && words.peek().is_none() && !has_grams && !term.is_empty() {
                    true => {
                        self.count(1).map(|()| self.term(Pattern { term, is_prefix }, weight))?
                    }
                    false => self.phrase(word, None, weight)?,
                },
            );
        }
        Ok(clauses)
    }

    /// Noise at its start is dropped. What has nothing else matches nothing.
    fn phrase(&mut self, text: &str, within: Option<usize>, weight: Option<f64>) -> Result<Clause> {
        let tokens: Vec<_> = self.tokens(text)?.into_iter().skip_while(|it| it.is_noise).collect();
        let mut terms: Vec<_> = patterns_of(&tokens).map(|it| self.term(it, weight)).collect();
        Ok(match tokens.len() {
            0 | 1 => terms.pop().unwrap_or(Clause::Group(Group::default())),
            _ => Clause::Phrase { tokens, within },
        })
    }

    fn term(&mut self, pattern: Pattern, weight: Option<f64>) -> Clause {
        if let Some(weight) = weight {
            self.weights.entry(pattern.clone()).or_insert(weight);
        }
        Clause::Term(pattern)
    }

    /// Keeps no more of them than a query may have.
    fn tokens(&mut self, text: &str) -> Result<Vec<Token>> {
        let (mut tokens, mut count) = (Vec::new(), 0);
        self.field.tokenize(text, |token| {
            count += 1;
            tokens.extend((count <= MAX_SEARCH_TERMS).then_some(token));
        });
        self.count(count).map(|()| tokens)
    }

    fn count(&mut self, terms: usize) -> Result<()> {
        self.terms += terms;
        if self.terms > MAX_SEARCH_TERMS { Err(too_many_terms(MAX_SEARCH_TERMS)) } else { Ok(()) }
    }

    /// All up to the next space or sign.
    fn chunk(&mut self) -> Result<&'a str> {
        let next = self.peek().ok_or_else(|| unexpected("$end"))?;
        let is_edge =
            |it: char| it.is_whitespace() || OPERATORS.contains(&it) || OTHER_SIGNS.contains(&it);
        let (chunk, rest) = self.rest.split_at(self.rest.find(is_edge).unwrap_or(self.rest.len()));
        self.rest = rest;
        if chunk.is_empty() { Err(unexpected(format_args!("'{next}'"))) } else { Ok(chunk) }
    }

    fn number(&mut self) -> Result<usize> {
        self.chunk()?.parse().map_err(|_| unexpected("word, expecting a number"))
    }

    fn peek(&mut self) -> Option<char> {
        self.rest = self.rest.trim_start();
        self.rest.chars().next()
    }

    fn eat(&mut self, signs: &[char]) -> Option<char> {
        let sign = self.peek().filter(|next| signs.contains(next))?;
        self.rest = &self.rest[sign.len_utf8()..];
        Some(sign)
    }
}
