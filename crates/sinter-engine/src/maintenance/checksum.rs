//! CHECKSUM TABLE: the sum of a CRC-32 of each row, so that equal contents give an equal number
//! whatever their order and their indexes.

use std::sync::Arc;

use sinter_catalog::{Column, Table};
use sinter_sql::ast::TableName;
use sinter_store::{Isolation, KeyRange, Scan, Visit};
use sinter_types::{DataType, Level, Result, Value, codec};

use crate::report::Report;
use crate::state::State;
use crate::table_name::FullName;

pub fn report(names: &[TableName], state: &State) -> Result<Report> {
    let mut rows = Vec::new();
    for name in names {
        let name = FullName::new(name, state)?;
        let checksum = match name.open(state) {
            Ok(table) => u64::from(checksum(&table, state)?).into(),
            Err(error) => {
                state.context.warnings.push(Level::Error, error);
                Value::Null
            }
        };
        rows.push(vec![name.to_string().into(), checksum]);
    }
    Ok(Report::new([("Table", Report::TEXT), ("Checksum", DataType::BIGINT)], rows))
}

fn checksum(table: &Arc<Table>, state: &State) -> Result<u32> {
    let columns: Vec<_> = table.columns.iter().map(Column::is_declared).collect();
    let ranges = &[KeyRange::whole(table.primary_key().id)];
    let (mut sum, mut bytes) = (0_u32, Vec::new());
    let transaction =
        state.engine.store.begin(Isolation::ReadCommitted, state.process.interrupt.clone());
    transaction.scan(&Scan::of_rows(table, ranges, &columns), &mut |row| {
        bytes.clear();
        let declared = row.iter().zip(&columns).filter(|(_, is_declared)| **is_declared);
        declared.for_each(|(value, _)| codec::encode(value, &mut bytes));
        sum = sum.wrapping_add(crc32fast::hash(&bytes));
        Ok(Visit::Matched)
    })?;
    Ok(sum)
}
