//! Sequences, as statements use them. `ddl::sequence` defines them.
//!
//! Calls and defaults name a sequence, and find it in the latest catalog each time. A change to it
//! therefore applies at once, also in open transactions.

pub mod errors;

use sinter_catalog::{Catalog, Column, ColumnDefault, Sequence, Table};
use sinter_expr::Sequences;
use sinter_sql::ast::{Expr, SequenceFunction, TableName};
use sinter_sql::parse_expression;
use sinter_store::{CounterId, Series, Shift, Store};
use sinter_types::Result;

use crate::ddl::wrong_kind;
use crate::errors::unknown_table;
use crate::session::State;

/// A sequence as the allocator knows it.
#[derive(Clone, Copy)]
pub struct Source {
    pub counter: CounterId,
    pub series: Series,
    min: u64,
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

    pub fn source(&self, session: &State) -> Result<Source> {
        Source::find(&session.engine.store.catalog(), &self.database, &self.sequence)
    }

    /// Keeps the sequence above an id that the column was given. While a dump is restored, the
    /// sequence may come after the rows, and then brings its own value.
    pub fn observe(&self, id: u64, session: &State) -> Result<()> {
        match self.source(session) {
            Ok(source) if id <= source.series.max => {
                session.engine.store.counters().observe(source.counter, id)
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

impl State<'_> {
    /// Makes `value` what LASTVAL gives.
    pub fn remember_drawn(&self, counter: CounterId, value: u64) {
        self.last_values.borrow_mut().insert(counter, value);
    }
}

impl Sequences for State<'_> {
    fn next(&self, database: &str, name: &str) -> Result<u64> {
        let store = &self.engine.store;
        let Source { counter, series, .. } = Source::find(&store.catalog(), database, name)?;
        let value = store.counters().take(counter, 1, series)?.next();
        let value = value.ok_or_else(|| errors::exhausted(format_args!("{database}.{name}")))?;
        self.remember_drawn(counter, value);
        Ok(value)
    }

    fn last(&self, database: &str, name: &str) -> Result<Option<u64>> {
        let source = Source::find(&self.engine.store.catalog(), database, name)?;
        Ok(self.last_values.borrow().get(&source.counter).copied())
    }

    fn pass(&self, database: &str, name: &str, value: i128) -> Result<bool> {
        let store = &self.engine.store;
        let Source { counter, series, min } = Source::find(&store.catalog(), database, name)?;
        if value > series.max.into() {
            let name = format_args!("{database}.{name}");
            return Err(errors::out_of_range("The value", name, min, series.max));
        }
        match u64::try_from(value) {
            Ok(value) if value >= series.offset => {
                Ok(store.counters().shift(counter, Shift::UpTo(value + 1))? <= value + 1)
            }
            _ => Ok(false),
        }
    }
}
