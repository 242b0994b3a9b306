//! SEQUENCES.

use sinter_catalog::{Sequence, Table};

use super::declaration::*;
use super::{CATALOG, Listing};
use crate::sequence::next_id;

system_table! {
    SEQUENCES for (table, sequence, next) in sequences {
        SEQUENCE_CATALOG: NAME => CATALOG;
        SEQUENCE_SCHEMA: DATABASE => table.database.as_str();
        SEQUENCE_NAME: TABLE => table.name.as_str();
        DATA_TYPE: WORD => "bigint";
        START_VALUE: BIGINT => sequence.start;
        MINIMUM_VALUE: BIGINT => sequence.min;
        MAXIMUM_VALUE: BIGINT => sequence.max;
        INCREMENT: BIGINT => sequence.increment;
        CYCLE_OPTION: one_of(&["NO", "YES"]) => "NO";
        CACHE_SIZE: BIGINT => sequence.cache;
        NEXT_VALUE: BIGINT.or_null() => next.filter(|next| *next <= sequence.max);
    }
}

fn sequences<'a>(listing: &'a Listing) -> impl Iterator<Item = (&'a Table, Sequence, Option<u64>)> {
    let store = &*listing.state.engine.store;
    let tables = listing.stored_tables();
    tables.filter_map(move |table| Some((table, table.sequence?, next_id(table, store))))
}
