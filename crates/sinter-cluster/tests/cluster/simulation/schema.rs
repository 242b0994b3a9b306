//! Small tables with the same columns, so that clients keep meeting.

use std::sync::Arc;

use sinter_catalog::{Catalog, Index, Table};
use sinter_cluster::Layout;
use sinter_types::Value;

pub const LAYOUT: Layout = Layout { row_partitions: 3, index_partitions: 2 };

pub const COLUMNS: [&str; BULK] = ["id", "code", "link", "amount", "spare", "writer"];
pub const ID: usize = 0;
pub const CODE: usize = 1;
pub const LINK: usize = 2;
pub const AMOUNT: usize = 3;
/// Indexes on it are built and dropped.
pub const SPARE: usize = 4;
/// The number of the transaction that wrote the row, which tells its versions apart.
pub const WRITER: usize = 5;
/// Bytes that no [`Row`] shows.
pub const BULK: usize = 6;

/// Ids and indexed values are below this.
pub const VALUES: i64 = 8;

/// At times a CHECK holds the orders' `spare` below this.
pub const SPARE_LIMIT: i64 = 9;

/// Each column of a child, with the column of a parent that it refers to.
pub const REFERENCES: [(usize, usize); 2] = [(LINK, ID), (CODE, CODE)];

pub type Row = [Option<i64>; BULK];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Accounts,
    /// An index on `spare` comes and goes.
    Parents,
    Children,
    /// The primary key moves between `id` and `code`.
    Seats,
    Shops,
    /// It is converted and truncated, and gains and loses a CHECK and a foreign key to the shops.
    Orders,
}

impl Kind {
    pub const ALL: [Self; 6] =
        [Self::Accounts, Self::Parents, Self::Children, Self::Seats, Self::Shops, Self::Orders];

    pub fn table(self, catalog: &Catalog) -> &Arc<Table> {
        catalog.table("d", self.name()).unwrap()
    }

    pub fn of(table: &Table) -> Self {
        Self::ALL.into_iter().find(|kind| kind.name() == table.name).unwrap()
    }

    pub fn name(self) -> &'static str {
        ["accounts", "parents", "children", "seats", "shops", "orders"][self as usize]
    }

    fn creation(self) -> String {
        let code = if self == Self::Seats { "code INT NOT NULL" } else { "code INT" };
        let keys = match self {
            Self::Accounts | Self::Shops => "",
            Self::Parents => ", UNIQUE (code), INDEX (link), INDEX local (id, link)",
            Self::Children => {
                ", FOREIGN KEY (code) REFERENCES parents (code), \
                 FOREIGN KEY (link) REFERENCES parents (id)"
            }
            Self::Seats => ", INDEX (code), INDEX (link)",
            Self::Orders => ", INDEX (link)",
        };
        format!(
            "CREATE TABLE {} (id INT PRIMARY KEY, {code}, link INT, amount INT, spare INT, \
             writer INT, bulk MEDIUMBLOB{keys})",
            self.name()
        )
    }
}

pub fn creation() -> String {
    format!("CREATE DATABASE d; USE d; {}", Kind::ALL.map(Kind::creation).join("; "))
}

pub fn is_created(catalog: &Catalog) -> bool {
    catalog.permanent_tables().count() == Kind::ALL.len()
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
    std::array::from_fn(|column| match &values[column] {
        Value::Text(digits) => Some(digits.parse().unwrap()),
        value => value.as_int().map(|it| it as i64),
    })
}

pub fn values_of(row: &Row) -> Vec<Value> {
    row.iter().chain([&None]).map(|value| value.map_or(Value::Null, Value::from)).collect()
}
