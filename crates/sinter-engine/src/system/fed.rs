//! LOG_FED_INDEXES.

use sinter_store::fed::FedIndex;

use super::Listing;
use super::declaration::*;
use crate::fed::{self, Report};

system_table! {
    LOG_FED_INDEXES for (FedIndex { table, index, .. }, report) in reports {
        TABLE_SCHEMA: DATABASE => table.database.as_str();
        TABLE_NAME: TABLE => table.name.as_str();
        INDEX_NAME: WORD => index.name.as_str();
        INDEX_TYPE: exact(11) => index.method.name();
        SINK: varchar(16).or_null() => report.sink;
        STATE: varchar(16) => report.state;
        ROWS_BUILT: BIGINT_UNSIGNED.or_null() => report.rows_read;
        LOG_POSITION: BIGINT_UNSIGNED.or_null() => report.position;
        LAG_MILLISECONDS: BIGINT_UNSIGNED.or_null() =>
            report.lag.map(|lag| lag.as_micros().div_ceil(1000) as u64);
        SIZE_BYTES: BIGINT_UNSIGNED.or_null() => report.bytes;
        USES: BIGINT_UNSIGNED => report.reads;
        FALLBACKS: BIGINT_UNSIGNED => report.fallbacks;
        ERROR: unicode(512).or_null() => report.error;
    }
}

fn reports<'a>(listing: &'a Listing) -> impl Iterator<Item = (FedIndex, Report)> + 'a {
    let tables = listing.stored_tables().filter_map(|it| listing.catalog.table_by_id(it.id));
    let indexes = tables.flat_map(|table| fed::indexes_of(table, &listing.catalog));
    indexes.map(|index| {
        let report = fed::report(&listing.state.engine.fed, &index);
        (index, report)
    })
}
