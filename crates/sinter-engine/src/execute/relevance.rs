//! MATCH for one row. Whether it matches follows from its texts alone. Its rank also takes statistics
//! of the statement's snapshot, which are exact, and so the same from an index and from a scan.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use sinter_catalog::{Index, IndexId, Table};
use sinter_expr::TextSearch;
use sinter_store::errors::INDEX_UNAVAILABLE;
use sinter_store::fed::{Filter, Ranking};
use sinter_store::{KeyRange, Scan, Visit};
use sinter_types::errors::internal;
use sinter_types::{Result, Value};

use super::Reader;
use crate::fed::text::TextQuery;

/// A correlated query may bring a new one for each row.
const MAX_KEPT_QUERIES: usize = 64;

pub struct Prepared {
    search: TextSearch,
    text: Value,
    query: TextQuery,
    ranking: OnceCell<Ranking>,
}

impl Reader<'_> {
    pub(super) fn relevance_of(
        &self,
        search: TextSearch,
        query: &Value,
        texts: &[Value],
        ranks: bool,
    ) -> Result<f64> {
        let prepared = self.prepared(search, query)?;
        Ok(match prepared.query.matching_words(texts) {
            None => 0.0,
            Some(words) if ranks => self.ranking(&prepared)?.score(&words).into(),
            Some(_) => 1.0,
        })
    }

    pub(super) fn ranking_of(&self, search: TextSearch, query: &Value) -> Result<Ranking> {
        self.ranking(&*self.prepared(search, query)?).cloned()
    }

    fn prepared(&self, search: TextSearch, text: &Value) -> Result<Rc<Prepared>> {
        let mut kept = self.execution.text_searches.borrow_mut();
        if let Some(known) = kept.iter().find(|it| it.search == search && it.text == *text) {
            return Ok(Rc::clone(known));
        }
        let query = TextQuery::parse(self.searched(search)?.0, search, text)?;
        let prepared =
            Rc::new(Prepared { search, text: text.clone(), query, ranking: OnceCell::new() });
        kept.insert(0, Rc::clone(&prepared));
        kept.truncate(MAX_KEPT_QUERIES);
        Ok(prepared)
    }

    fn searched(&self, search: TextSearch) -> Result<(&Arc<Table>, &Index)> {
        let mut tables = self.execution.searched_tables.iter();
        let found = tables.find_map(|table| Some((table, table.index(IndexId(search.index))?)));
        found.ok_or_else(|| internal("a MATCH without its table"))
    }

    fn ranking<'p>(&self, prepared: &'p Prepared) -> Result<&'p Ranking> {
        if let Some(ranking) = prepared.ranking.get() {
            return Ok(ranking);
        }
        let (table, index) = self.searched(prepared.search)?;
        let ranking = match self.ranking_by_index(table, index, prepared) {
            Err(error) if error.code() == INDEX_UNAVAILABLE => {
                self.ranking_by_scan(table, &prepared.query)
            }
            ranking => ranking,
        }?;
        Ok(prepared.ranking.get_or_init(|| ranking))
    }

    fn ranking_by_index(
        &self,
        table: &Arc<Table>,
        index: &Index,
        prepared: &Prepared,
    ) -> Result<Ranking> {
        let (reading, query) = (self.reading(table, index)?, &prepared.query);
        let searcher = reading.searcher(&self.execution.session.engine.fed, self.transaction)?;
        let having = query.patterns().map(|pattern| query.having(pattern));
        let mut counts =
            searcher.counts(&having.chain([Filter::EVERYTHING]).collect::<Vec<_>>())?;
        let rows = counts.pop().unwrap_or(0);
        Ok(query.ranking(rows, searcher.length(prepared.search.field)?, &counts))
    }

    fn ranking_by_scan(&self, table: &Arc<Table>, query: &TextQuery) -> Result<Ranking> {
        let (index, mut columns) = (table.primary_key(), vec![false; table.columns.len()]);
        query.field().positions.iter().for_each(|&position| columns[position] = true);
        let (ranges, columns) = (&[KeyRange::whole(index.id)], &columns);
        let scan = Scan::of_rows(table, ranges, columns);
        let (mut rows, mut length, mut having) = (0, 0, vec![0; query.patterns().count()]);
        self.transaction.scan(&scan, &mut |row| {
            let words = query.field().words(row);
            (rows, length) = (rows + 1, length + words.length());
            for (count, pattern) in having.iter_mut().zip(query.patterns()) {
                *count += u64::from(words.frequency(pattern) > 0);
            }
            Ok(Visit::Matched)
        })?;
        Ok(query.ranking(rows, length, &having))
    }
}
