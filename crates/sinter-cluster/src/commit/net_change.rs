//! What a transaction does to each of its rows in all.

use sinter_catalog::{Index, Table};
use sinter_store::format::row;
use sinter_store::naming;
use sinter_types::{Error, Result};

use crate::backend::Address;
use crate::{ClusterTransaction, Placement};

pub struct NetChange<'a> {
    pub address: Address,
    pub new: Option<&'a [u8]>,
}

pub fn net_changes<'a>(
    transaction: &'a ClusterTransaction<'_>,
    table: &Table,
) -> Result<Vec<NetChange<'a>>> {
    let placement = Placement::of(table, table.primary_key(), transaction.node.link.layout);
    let rows = transaction.writes.of_table(table).into_iter().flat_map(|writes| &writes.rows);
    rows.map(|(key, span)| {
        Ok(NetChange {
            address: placement.address(key.to_vec())?,
            new: transaction.writes.image(span),
        })
    })
    .collect()
}

pub fn duplicate(table: &Table, index: &Index, image: &[u8]) -> Error {
    row::read_whole(table, image)
        .map_or_else(|error| error, |row| naming::duplicate(table, index, &row))
}
