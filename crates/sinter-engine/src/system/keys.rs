//! STATISTICS and INDEX_SIZES.

use sinter_catalog::{Column, ColumnId, Index, IndexPart, IndexState, Table};

use super::declaration::*;
use super::{CATALOG, Listing};
use crate::ddl::PRIMARY;
use crate::ddl::show_create::{escaped, indexed_expression};
use crate::report::yes_or_no;

system_table! {
    STATISTICS for (Part { table, index, number, part, column }, distinct) in parts_with_counts {
        TABLE_CATALOG: NAME => CATALOG;
        TABLE_SCHEMA: DATABASE => table.database.as_str();
        TABLE_NAME: TABLE => table.name.as_str();
        NON_UNIQUE: INT => !index.unique;
        INDEX_SCHEMA: NAME => table.database.as_str();
        INDEX_NAME: WORD.or_null() => index.name.as_str();
        SEQ_IN_INDEX: INT_UNSIGNED => number;
        COLUMN_NAME: WORD.or_null() => (column.is_declared() || column.is_property()).then_some(column.name.as_str());
        COLLATION: varchar(1).or_null() => index.is_ordered().then_some(if part.descending { "D" } else { "A" });
        CARDINALITY: BIGINT.or_null() => distinct;
        SUB_PART: BIGINT.or_null() => part.prefix.map(u64::from);
        PACKED: UNUSED => NULL;
        NULLABLE: varchar(3) => if column.nullable { "YES" } else { "" };
        INDEX_TYPE: exact(11) => index.method.name();
        COMMENT: varchar(8) => "";
        INDEX_COMMENT: exact(2048) => index.comment.as_str();
        IS_VISIBLE: varchar(3) => yes_or_no(index.visible);
        EXPRESSION: LONGTEXT.or_null() => indexed_expression(column).as_deref().map(escaped);
    }
}

system_table! {
    INDEX_SIZES for (table, index, bytes) in sizes {
        TABLE_SCHEMA: DATABASE => table.database.as_str();
        TABLE_NAME: TABLE => table.name.as_str();
        INDEX_NAME: WORD => index.name.as_str();
        INDEX_TYPE: exact(11) => index.method.name();
        SIZE_BYTES: BIGINT_UNSIGNED.or_null() => bytes;
    }
}

fn sizes<'a>(listing: &'a Listing) -> impl Iterator<Item = (&'a Table, &'a Index, Option<u64>)> {
    let store = &listing.state.engine.store;
    listing.stored_tables().flat_map(move |table| {
        table.ordinary_indexes().map(move |index| (table, index, store.estimate_bytes(index.id)))
    })
}

struct Part<'a> {
    table: &'a Table,
    index: &'a Index,
    /// From 1.
    number: usize,
    part: &'a IndexPart,
    column: &'a Column,
}

/// The finished indexes that a user declared.
pub fn declared_indexes(table: &Table) -> Vec<&Index> {
    let declared = table.indexes.iter().skip(usize::from(table.row_id().is_some()));
    declared.filter(|index| index.state == IndexState::Ready).collect()
}

/// Where no primary key is declared, the first unique key that could be one counts as one.
fn could_be_primary(table: &Table, index: &Index) -> bool {
    index.unique && parts_of(table, index).all(|it| !it.column.nullable && it.part.prefix.is_none())
}

/// The Key of SHOW COLUMNS. `indexes` are the table's declared ones.
pub fn strongest_key(table: &Table, indexes: &[&Index], column: ColumnId) -> &'static str {
    let is_primary = |index: &Index| index.name == PRIMARY || could_be_primary(table, index);
    let holds_column = |index: &Index| index.has_column(column);
    let mut led = indexes.iter().filter(|index| index.parts[0].column == column).peekable();
    if indexes.first().is_some_and(|index| holds_column(index) && is_primary(index)) {
        "PRI"
    } else if led.peek().is_none() {
        ""
    } else if led.any(|index| index.unique && index.parts.len() == 1) {
        "UNI"
    } else {
        "MUL"
    }
}

fn parts_of<'a>(table: &'a Table, index: &'a Index) -> impl Iterator<Item = Part<'a>> {
    index.parts.iter().zip(1..).filter_map(move |(part, number)| {
        Some(Part { table, index, number, part, column: table.column(part.column)?.1 })
    })
}

/// With the number of distinct values, which is known only for a whole unique key.
fn parts_with_counts<'a>(listing: &'a Listing) -> impl Iterator<Item = (Part<'a>, Option<u64>)> {
    listing.stored_tables().flat_map(|table| {
        let rows = listing.state.engine.estimate_rows(table);
        let parts = declared_indexes(table).into_iter().flat_map(|index| parts_of(table, index));
        parts.map(move |part| {
            let is_whole_key = part.index.unique && part.number == part.index.parts.len();
            (part, is_whole_key.then_some(rows))
        })
    })
}
