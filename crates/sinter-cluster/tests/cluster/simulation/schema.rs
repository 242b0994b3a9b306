//! Four small tables with the same columns, so that clients keep meeting.
//!
//! | Table | Indexes | Foreign keys |
//! |---|---|---|
//! | Accounts | None | None |
//! | Parents | Unique `code`, `link`, the local `(id, link)`, and at times `spare` | None |
//! | Children | `code`, `link` | `code` to a parent's `code`, and `link` to its `id` |
//! | Seats | `id`, `code` and `link`. The primary key moves between the first two. | None |

use std::sync::Arc;

use sinter_catalog::{
    Catalog, CatalogEdit, Column, ColumnId, Database, ForeignKey, Index, Parent, Table,
};
use sinter_cluster::Layout;
use sinter_types::{Collation, DataType, Value};

use crate::protocol::rig;

pub const LAYOUT: Layout = Layout { row_partitions: 3, index_partitions: 2 };

pub const ID: usize = 0;
pub const CODE: usize = rig::CODE;
pub const LINK: usize = rig::LINK;
pub const AMOUNT: usize = rig::NOTE;
/// Indexes on it are built and dropped.
pub const SPARE: usize = 4;
/// The number of the transaction that wrote the row, which tells its versions apart.
pub const WRITER: usize = 5;
/// Bytes that no [`Row`] shows.
pub const BULK: usize = 6;

/// Ids and indexed values are below this.
pub const VALUES: i64 = 8;

/// Each column of a child, with the column of a parent that it refers to.
pub const REFERENCES: [(usize, usize); 2] = [(LINK, ID), (CODE, CODE)];

pub type Row = [Option<i64>; BULK];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Accounts,
    Parents,
    Children,
    Seats,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Accounts, Self::Parents, Self::Children, Self::Seats];

    pub fn table(self, catalog: &Catalog) -> &Arc<Table> {
        catalog.table("d", self.name()).unwrap()
    }

    pub fn of(table: &Table) -> Self {
        Self::ALL.into_iter().find(|kind| kind.name() == table.name).unwrap()
    }

    fn name(self) -> &'static str {
        ["accounts", "parents", "children", "seats"][self as usize]
    }
}

pub fn create(edit: &mut CatalogEdit) {
    edit.put_database(Database { name: "d".into(), collation: Collation::default() });
    let [mut accounts, mut parents, mut children, mut seats] =
        Kind::ALL.map(|kind| table(kind, edit));
    accounts.indexes.truncate(1);
    let mut local = Index { name: "local".into(), ..rig::index(ID, false, edit) };
    local.parts.extend(&parents.indexes[LINK].parts);
    parents.indexes.push(local);
    children.indexes[CODE].unique = false;
    let key = |(own, referenced): (usize, usize)| ForeignKey {
        name: format!("from{own}"),
        columns: vec![ColumnId(own as u32)],
        parent: Parent::Present { table: parents.id, columns: vec![ColumnId(referenced as u32)] },
        ..rig::key_to(&parents)
    };
    children.foreign_keys = REFERENCES.map(key).into();
    seats.indexes = indexes_of_seats(ID, edit);
    for table in [accounts, parents, children, seats] {
        edit.put_table(table);
    }
}

/// Ids are unique under either primary key. Codes are only while they are it.
pub fn indexes_of_seats(key: usize, edit: &mut CatalogEdit) -> Vec<Index> {
    let other = if key == ID { CODE } else { ID };
    let indexes = [(key, true), (other, other == ID), (LINK, false)];
    indexes.map(|(column, is_unique)| rig::index(column, is_unique, edit)).into()
}

fn table(kind: Kind, edit: &mut CatalogEdit) -> Table {
    let mut table = rig::table(kind.name(), edit);
    let bytes = DataType::varbinary(1 << 20);
    for (name, data_type) in [("spare", DataType::INT), ("writer", DataType::INT), ("bulk", bytes)]
    {
        table.columns.push(Column::new(table.next_column_id, name, data_type));
        table.next_column_id.0 += 1;
    }
    table
}

/// The position of the index's first column.
pub fn column_of(index: &Index) -> usize {
    index.parts[0].column.0 as usize
}

pub fn index_on(table: &Table, column: usize) -> Option<&Index> {
    table.indexes.iter().find(|index| column_of(index) == column)
}

pub fn blank_row(id: i64) -> Row {
    [Some(id), None, None, Some(0), None, None]
}

pub fn row_of(values: &[Value]) -> Row {
    std::array::from_fn(|column| values[column].as_int().map(|it| it as i64))
}

pub fn values_of(row: &Row) -> Vec<Value> {
    row.iter().chain([&None]).map(|value| value.map_or(Value::Null, Value::from)).collect()
}
