//! Log-fed indexes, which commits leave alone. A follower of the change log keeps them.

use serde::{Deserialize, Serialize};
use sinter_types::{Collation, DataType};

use crate::{Column, Index, Table};

/// Variant names are part of the disk format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum IndexMethod {
    /// Ordered, and written with each commit.
    Ordinary,
    /// Ordered, and log-fed.
    Async,
    /// Has the value of each column, and the words of each that holds text.
    Search(TextParser),
    /// Has the words of all its columns together.
    FullText(TextParser),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TextParser {
    Words,
    /// Pairs of characters, for scripts that put no space between words.
    Ngram,
}

impl IndexMethod {
    /// As `information_schema` has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ordinary => "BTREE",
            Self::Async => "ASYNC",
            Self::Search(_) => "SEARCH",
            Self::FullText(_) => "FULLTEXT",
        }
    }

    /// Only an index that is not ordered has one.
    pub fn parser(self) -> Option<TextParser> {
        match self {
            Self::Ordinary | Self::Async => None,
            Self::Search(parser) | Self::FullText(parser) => Some(parser),
        }
    }
}

impl Index {
    pub fn is_log_fed(&self) -> bool {
        self.method != IndexMethod::Ordinary
    }

    /// Whether its entries are keys, made of its parts in their order.
    pub fn is_ordered(&self) -> bool {
        self.method.parser().is_none()
    }
}

impl Column {
    /// Whether its values can be split into words.
    pub fn has_words(&self) -> bool {
        match self.data_type {
            DataType::String { collation, .. } => collation != Collation::Binary,
            _ => self.is_property(),
        }
    }
}

impl Table {
    /// Whether MySQL has no index like it.
    pub fn is_beyond_mysql(&self, index: &Index) -> bool {
        matches!(index.method, IndexMethod::Async | IndexMethod::Search(_))
            || self.indexes_property(index)
    }

    /// The indexes that commits write, the primary key first.
    pub fn ordinary_indexes(&self) -> impl Iterator<Item = &Index> {
        self.indexes.iter().filter(|index| !index.is_log_fed())
    }

    /// Its own and those that its job builds for moved rows, each with the definition that it follows.
    pub fn log_fed_indexes(&self) -> impl Iterator<Item = (&Table, &Index)> {
        let definitions = [self].into_iter().chain(self.moved());
        let all = definitions.flat_map(|table| table.indexes.iter().map(move |it| (table, it)));
        all.filter(|(_, index)| index.is_log_fed())
    }

    /// The positions of the columns whose values a search index holds. Each is a *value field*.
    pub fn value_fields(&self, index: &Index) -> Vec<usize> {
        let is_search = matches!(index.method, IndexMethod::Search(_));
        let parts = index.parts.iter().filter(|_| is_search);
        parts.filter_map(|part| self.position(part.column)).collect()
    }

    /// The groups of columns, by position, that a MATCH can name. Each is a *text field*.
    pub fn text_fields(&self, index: &Index) -> Vec<Vec<usize>> {
        let columns = index.parts.iter().filter_map(|part| self.column(part.column));
        let positions = columns.filter(|(_, it)| it.has_words()).map(|(position, _)| position);
        match index.method {
            IndexMethod::Ordinary | IndexMethod::Async => Vec::new(),
            IndexMethod::Search(_) => positions.map(|position| vec![position]).collect(),
            IndexMethod::FullText(_) => vec![positions.collect()],
        }
    }
}
