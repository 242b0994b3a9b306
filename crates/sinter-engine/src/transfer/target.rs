//! The table that an import fills, and the keys by which its rows meet those that are there.

use std::sync::Arc;

use sinter_catalog::{Index, IndexId, Table};
use sinter_store::errors::definition_changed;
use sinter_store::transfer::{ImportPlan, OnDuplicate};
use sinter_types::Result;
use sinter_types::errors::unsupported;

use crate::plan::Query;
use crate::state::State;
use crate::write::{Insert, TableRules};

pub struct Target {
    pub plan: ImportPlan,
    pub insert: Insert<Query>,
    /// The index by which rows meet.
    pub key: Index,
    /// A row that is a duplicate in one of these is passed over.
    pub skipping_keys: Vec<IndexId>,
}

impl Target {
    /// The plan speaks of `named`, and `table` has the same indexes.
    pub fn new(plan: ImportPlan, named: &Table, table: &Arc<Table>, state: &State) -> Result<Self> {
        let place = plan.key.map_or(Some(0), |id| named.indexes.iter().position(|it| it.id == id));
        let key = table.indexes[place.ok_or_else(definition_changed)?].clone();
        if !key.unique || table.is_multi_valued(&key) || table.is_sparse(&key) {
            return Err(unsupported("an import that finds rows by such an index"));
        }
        let rules = TableRules::of(table, state)?;
        // A row that is given an id is no duplicate of one that happens to have it.
        let is_drawn = |index: &Index| {
            let mut columns = index.parts.iter().filter_map(|part| table.column(part.column));
            (plan.key.is_none() || index.id != key.id)
                && columns.any(|(at, it)| it.auto_increment || rules.numbering(at).is_some())
        };
        let skips = plan.on_duplicate == OnDuplicate::Skip;
        let skipping = table.ordinary_indexes().filter(|index| skips && !is_drawn(index));
        let skipping_keys = skipping.map(|index| index.id).collect();
        Ok(Self { plan, insert: Insert::imported(rules), key, skipping_keys })
    }

    pub fn updates(&self) -> bool {
        self.plan.on_duplicate == OnDuplicate::Update && self.plan.key.is_some()
    }

    /// Whether a row may be the child of another new row, or an update may change a parent's key.
    pub fn concerns_children(&self, state: &State) -> bool {
        let (catalog, id) = (state.engine.store.catalog(), self.insert.rules.table().id);
        catalog.children(id).any(|child| {
            let mut referenced = child.foreign_keys.iter().filter_map(|key| key.columns_in(id));
            child.id == id || (self.updates() && referenced.any(|it| !self.key.starts_with(it)))
        })
    }
}
