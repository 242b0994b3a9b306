//! SCHEMATA, TABLES and PARTITIONS.
//!
//! Times of change are NULL, because the store does not keep them by table.

use sinter_catalog::Table;
use sinter_types::{Collation, StringForm};

use super::declaration::*;
use super::{CATALOG, ENGINE, ListedTable, Listing};
use crate::sequence::next_id;
use crate::system_database::INFORMATION_SCHEMA;

const SIZE: Type = BIGINT_UNSIGNED.or_null();
/// MySQL reports this version for every table.
const TABLE_VERSION: u64 = 10;

system_table! {
    SCHEMATA for database in (Listing::databases) {
        CATALOG_NAME: NAME => CATALOG;
        SCHEMA_NAME: DATABASE => database.name;
        DEFAULT_CHARACTER_SET_NAME: WORD => database.collation.charset().name();
        DEFAULT_COLLATION_NAME: WORD => database.collation.name();
        SQL_PATH: UNUSED => NULL;
        DEFAULT_ENCRYPTION: one_of(&["NO", "YES"]) => "NO";
    }
}

system_table! {
    TABLES for Summary { table, stored, rows, bytes, next_id } in summaries {
        TABLE_CATALOG: NAME => CATALOG;
        TABLE_SCHEMA: DATABASE => table.database();
        TABLE_NAME: TABLE => table.name();
        TABLE_TYPE: one_of(&["BASE TABLE", "VIEW", "SYSTEM VIEW", "SEQUENCE"]) =>
            if table.view().is_some() { "VIEW" }
            else if stored.is_some_and(|table| table.sequence.is_some()) { "SEQUENCE" }
            else if table.database() == INFORMATION_SCHEMA { "SYSTEM VIEW" } else { "BASE TABLE" };
        ENGINE: WORD.or_null() => stored.map(|_| ENGINE);
        VERSION: INT.or_null() => table.view().is_none().then_some(TABLE_VERSION);
        ROW_FORMAT: one_of(&["Fixed", "Dynamic", "Compressed", "Redundant", "Compact", "Paged"])
            .or_null() => stored.map(|_| "Dynamic");
        TABLE_ROWS: SIZE => rows;
        AVG_ROW_LENGTH: SIZE => NULL;
        DATA_LENGTH: SIZE => bytes.map(|(of_rows, _)| of_rows);
        MAX_DATA_LENGTH: SIZE => NULL;
        INDEX_LENGTH: SIZE => bytes.map(|(_, of_indexes)| of_indexes);
        DATA_FREE: SIZE => NULL;
        AUTO_INCREMENT: SIZE => next_id;
        CREATE_TIME: TIMESTAMP.or_null() => NULL;
        UPDATE_TIME: DATETIME.or_null() => NULL;
        CHECK_TIME: DATETIME.or_null() => NULL;
        TABLE_COLLATION: WORD.or_null() => stored.map(|table| table.collation.name());
        CHECKSUM: BIGINT.or_null() => NULL;
        CREATE_OPTIONS: varchar(256).or_null() => table.view().is_none().then_some("");
        TABLE_COMMENT: string(StringForm::Large, 0xFFFF, Collation::Utf8mb3GeneralCi).or_null() =>
            stored.map_or(table.view().map_or("", |_| "VIEW"), |table| &table.comment);
    }
}

// A table without partitions has one row here.
system_table! {
    PARTITIONS for Summary { table, rows, .. } in stored_summaries {
        TABLE_CATALOG: NAME => CATALOG;
        TABLE_SCHEMA: DATABASE => table.database();
        TABLE_NAME: TABLE => table.name();
        PARTITION_NAME: WORD.or_null() => NULL;
        SUBPARTITION_NAME: WORD.or_null() => NULL;
        PARTITION_ORDINAL_POSITION: INT_UNSIGNED.or_null() => NULL;
        SUBPARTITION_ORDINAL_POSITION: INT_UNSIGNED.or_null() => NULL;
        PARTITION_METHOD: varchar(13).or_null() => NULL;
        SUBPARTITION_METHOD: varchar(13).or_null() => NULL;
        PARTITION_EXPRESSION: exact(2048).or_null() => NULL;
        SUBPARTITION_EXPRESSION: exact(2048).or_null() => NULL;
        PARTITION_DESCRIPTION: TEXT.or_null() => NULL;
        TABLE_ROWS: SIZE => rows;
        AVG_ROW_LENGTH: SIZE => NULL;
        DATA_LENGTH: SIZE => NULL;
        MAX_DATA_LENGTH: SIZE => NULL;
        INDEX_LENGTH: SIZE => NULL;
        DATA_FREE: SIZE => NULL;
        CREATE_TIME: TIMESTAMP.or_null() => NULL;
        UPDATE_TIME: DATETIME.or_null() => NULL;
        CHECK_TIME: DATETIME.or_null() => NULL;
        CHECKSUM: BIGINT.or_null() => NULL;
        PARTITION_COMMENT: TEXT => "";
        NODEGROUP: varchar(256).or_null() => "";
        TABLESPACE_NAME: exact(268).or_null() => NULL;
    }
}

struct Summary<'a> {
    table: ListedTable<'a>,
    stored: Option<&'a Table>,
    rows: Option<u64>,
    /// Of its rows, and of its other ordinary indexes.
    bytes: Option<(u64, u64)>,
    next_id: Option<u64>,
}

fn summaries<'a>(listing: &'a Listing) -> impl Iterator<Item = Summary<'a>> {
    listing.tables().into_iter().map(|table| {
        let stored = table.stored();
        let rows = stored.map(|table| listing.state.engine.estimate_rows(table));
        Summary {
            table,
            stored,
            rows,
            bytes: stored.and_then(|table| estimate_bytes(listing, table)),
            next_id: stored.and_then(|table| next_id(table, &*listing.state.engine.store)),
        }
    })
}

fn stored_summaries<'a>(listing: &'a Listing) -> impl Iterator<Item = Summary<'a>> {
    summaries(listing).filter(|summary| summary.stored.is_some())
}

fn estimate_bytes(listing: &Listing, table: &Table) -> Option<(u64, u64)> {
    let store = &listing.state.engine.store;
    let mut sizes = table.ordinary_indexes().map(|index| store.estimate_bytes(index.id));
    Some((sizes.next()??, sizes.sum::<Option<u64>>()?))
}
