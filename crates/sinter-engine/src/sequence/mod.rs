//! Sequences, as statements use them. `ddl::sequence` defines them.
//!
//! Calls and defaults name a sequence, and find it in the latest catalog each time. A change to it
//! therefore applies at once, also in open transactions.

pub mod errors;

use sinter_catalog::{Catalog, Column, ColumnDefault, Sequence, Table};
use sinter_sql::ast::{Expr, SequenceFunction, TableName};
use sinter_sql::parse_expression;
use sinter_store::{CounterId, Series, Store};
use sinter_types::Result;

use crate::Engine;
use crate::errors::{unknown_table, wrong_kind};

/// A sequence as the allocator knows it.
#[derive(Clone, Copy)]
pub struct Source {
    pub counter: CounterId,
    pub series: Series,
    pub min: u64,
}

impl Source {
    pub fn of(table: &Table) -> Option<Self> {
        let Sequence { origin, increment, min, max, cache, .. } = table.sequence?;
        let series = Series { offset: origin, step: increment, max, cache: Some(cache) };
        Some(Self { counter: (table.id, table.auto_increment()?.1.id), series, min })
    }

    pub fn find(catalog: &Catalog, database: &str, name: &str) -> Result<Self> {
        match catalog.table(database, name) {
            None if catalog.view(database, name).is_none() => Err(unknown_table(database, name)),
            table => (table.and_then(|table| Self::of(table)))
                .ok_or_else(|| wrong_kind(format_args!("{database}.{name}"), "SEQUENCE")),
        }
    }

    /// The value that it would give now, unless that is past its end.
    pub fn upcoming(self, store: &dyn Store) -> u64 {
        self.series.round_up(store.counters().peek(self.counter))
    }
}

/// A column whose whole default is NEXTVAL. It is numbered as an AUTO_INCREMENT column is.
#[derive(Clone, PartialEq)]
pub struct Numbering {
    pub database: String,
    pub sequence: String,
}

impl Numbering {
    pub fn of(column: &Column) -> Option<Self> {
        let ColumnDefault::Expression(stored) = &column.default else { return None };
        let text = Some(&stored.sql).filter(|it| it.starts_with(SequenceFunction::Next.name()))?;
        let Expr::SequenceCall(call) = parse_expression(text).ok()? else { return None };
        let TableName { database, name } = call.sequence;
        Some(Self { database: database?, sequence: name })
    }

    pub fn source(&self, engine: &Engine) -> Result<Source> {
        Source::find(&engine.store.catalog(), &self.database, &self.sequence)
    }

    /// Keeps the sequence above an id that the column was given. While a dump is restored, the
    /// sequence may come after the rows, and then brings its own value.
    pub fn observe(&self, id: u64, engine: &Engine) -> Result<()> {
        match self.source(engine) {
            Ok(source) if id <= source.series.max => {
                engine.store.counters().observe(source.counter, id)
            }
            _ => Ok(()),
        }
    }
}

impl std::fmt::Display for Numbering {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{}", self.database, self.sequence)
    }
}

/// What the table's AUTO_INCREMENT option shows.
pub fn next_id(table: &Table, store: &dyn Store) -> Option<u64> {
    let (_, column) = table.auto_increment()?;
    let of_column = || store.counters().peek((table.id, column.id));
    Some(Source::of(table).map_or_else(of_column, |source| source.upcoming(store)))
}

/// A database, and a name in it.
pub type SequenceName = (String, String);

/// The sequences that the column's default draws from.
pub fn used_by(column: &Column) -> Vec<SequenceName> {
    let ColumnDefault::Expression(stored) = &column.default else { return Vec::new() };
    let Ok(default) = parse_expression(&stored.sql) else { return Vec::new() };
    let full = |name: &TableName| Some((name.database.clone()?, name.name.clone()));
    default.sequences().into_iter().filter_map(full).collect()
}

/// For the statements that would give a sequence rows, or change its table.
pub fn require_base_table(table: &Table) -> Result<()> {
    match table.sequence {
        Some(_) => Err(wrong_kind(table.full_name(), "BASE TABLE")),
        None => Ok(()),
    }
}
