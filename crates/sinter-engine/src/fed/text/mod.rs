//! Text search: how text becomes terms, and what a query asks of them.
//!
//! It follows InnoDB's defaults. A word is a run of letters, digits and `_`. One that is short, long or
//! very common is *noise*, which counts only inside a phrase. A term is a word's collation key, so
//! case and accents fold just as they do in a comparison of the column.

mod clause;
mod query;
mod syntax;

use sinter_catalog::{Index, Table, TextParser};
use sinter_store::fed::{Document, Term, Words};
use sinter_types::{Collation, Json, Value};
use unicode_normalization::char::is_combining_mark;

pub use self::query::TextQuery;

pub const UNICODE_VERSIONS: [(u8, u8, u8); 2] =
    [char::UNICODE_VERSION, unicode_normalization::UNICODE_VERSION];

const MIN_WORD_CHARS: usize = 3;
const MAX_WORD_CHARS: usize = 84;
const NGRAM_CHARS: usize = 2;
/// InnoDB's, but for those that are too short anyway.
const STOPWORDS: [&str; 18] = [
    "about", "are", "com", "for", "from", "how", "that", "the", "this", "und", "was", "what",
    "when", "where", "who", "will", "with", "www",
];

/// Columns that are searched as one text.
pub struct TextField {
    pub positions: Vec<usize>,
    parser: TextParser,
    collation: Collation,
}

#[derive(Clone)]
struct Token {
    term: Term,
    is_noise: bool,
}

impl TextField {
    pub fn all(table: &Table, index: &Index) -> Vec<Self> {
        let Some(parser) = index.method.parser() else { return Vec::new() };
        let field = |positions: Vec<usize>| {
            // A property compares by its bytes, which is not what a search for words wants.
            let declared =
                positions.iter().map(|&it| &table.columns[it]).find(|it| !it.is_property());
            let collation = declared.map(|it| it.data_type.collation()).unwrap_or_default();
            Self { positions, parser, collation }
        };
        table.text_fields(index).into_iter().map(field).collect()
    }

    pub fn words(&self, row: &[Value]) -> Words {
        self.words_of(self.positions.iter().map(|&position| &row[position]))
    }

    pub fn words_of<'v>(&self, texts: impl IntoIterator<Item = &'v Value>) -> Words {
        let mut terms = Vec::new();
        for text in texts.into_iter().filter_map(text_of) {
            self.tokenize(text, |token| terms.extend((!token.is_noise).then_some(token.term)));
        }
        Words::new(terms)
    }

    fn tokens(&self, text: &str) -> Vec<Token> {
        let mut tokens = Vec::new();
        self.tokenize(text, |token| tokens.push(token));
        tokens
    }

    fn tokenize(&self, text: &str, mut take: impl FnMut(Token)) {
        let mut buffer = Vec::new();
        let mut add = |word: &str, is_noise| {
            let term = self.term(word, &mut buffer);
            if !term.is_empty() {
                take(Token { term, is_noise });
            }
        };
        for word in split_words(text) {
            match self.parser {
                TextParser::Words => add(word, is_noise(word)),
                TextParser::Ngram => {
                    let edges = || word.char_indices().map(|(at, _)| at).chain([word.len()]);
                    let grams = edges().zip(edges().skip(NGRAM_CHARS));
                    grams.for_each(|(start, end)| add(&word[start..end], false));
                }
            }
        }
    }

    fn term(&self, word: &str, buffer: &mut Vec<u8>) -> Term {
        buffer.clear();
        self.collation.write_key_prefix(word, buffer);
        Term::from_slice(&buffer[..buffer.len().min(Document::MAX_TERM_BYTES)])
    }
}

fn text_of(value: &Value) -> Option<&str> {
    match value {
        Value::Property(property) => match &**property.json() {
            Json::String(text) => Some(text),
            _ => None,
        },
        _ => value.as_text(),
    }
}

fn split_words(text: &str) -> impl Iterator<Item = &str> {
    let is_in_word =
        |it: char| it.is_alphanumeric() || it == '_' || (!it.is_ascii() && is_combining_mark(it));
    text.split(move |it| !is_in_word(it)).filter(|word| !word.is_empty())
}

fn is_noise(word: &str) -> bool {
    !(MIN_WORD_CHARS..=MAX_WORD_CHARS).contains(&word.chars().count())
        || STOPWORDS.iter().any(|stopword| stopword.eq_ignore_ascii_case(word))
}
