//! A small result that is built whole, such as that of EXPLAIN or CHECK TABLE.

use sinter_types::{Collation, DataType, ResultColumn, Row, StringForm};

pub struct Report {
    pub columns: Vec<ResultColumn>,
    pub rows: Vec<Row>,
}

impl Report {
    pub const TEXT: DataType = DataType::varchar(1024, Collation::Utf8mb4_0900AiCi);
    pub const LONG_TEXT: DataType = DataType::String {
        form: StringForm::Large,
        length: u32::MAX,
        collation: Collation::Utf8mb4_0900AiCi,
    };

    pub fn new<'a>(columns: impl IntoIterator<Item = (&'a str, DataType)>, rows: Vec<Row>) -> Self {
        let columns = columns.into_iter().map(|(name, data_type)| ResultColumn {
            name: name.to_owned(),
            data_type,
            nullable: true,
            origin: None,
        });
        Self { columns: columns.collect(), rows }
    }

    /// A report whose columns all hold text.
    pub fn of_text(names: &[&str], rows: Vec<Row>) -> Self {
        Self::new(names.iter().map(|name| (*name, Self::TEXT)), rows)
    }
}

pub fn yes_or_no(fact: bool) -> &'static str {
    if fact { "YES" } else { "NO" }
}
