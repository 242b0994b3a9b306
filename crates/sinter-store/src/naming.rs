//! How messages name rows, keys and duplicates.

use sinter_catalog::{Column, Index, IndexPart, Table};
use sinter_types::{
    DataType, Error, Json, Result, StringForm, TimeZone, Value, errors, to_json, write_text,
};

use crate::format::entry::{EntryReader, columns_of, elements};
use crate::format::keys::{self, PartFormat};
use crate::format::row;

/// Error 1062 for a row whose key in `index` is taken. The store knows no session's time zone.
pub fn duplicate(table: &Table, index: &Index, row: &[Value]) -> Error {
    duplicate_in_zone(table, index, row, &TimeZone::default())
}

/// Error 1062 for a key of `table`, about a row that statements know by the key of `source`.
pub fn duplicate_in_build(
    source: &Table,
    table: &Table,
    index: &Index,
    image: &[u8],
) -> Result<Error> {
    let name = describe_row(source, &row::read_whole(source, image)?, &TimeZone::default());
    Ok(duplicate(table, index, &row::read_whole(table, image)?).about_row(name))
}

pub fn duplicate_in_zone(table: &Table, index: &Index, row: &[Value], zone: &TimeZone) -> Error {
    errors::duplicate_entry(
        describe_key(table, index, row, zone),
        format_args!("{}.{}", table.name, index.name),
    )
}

/// Names a row by its primary key, or by all its values if the table declares none.
pub fn describe_row(table: &Table, row: &[Value], zone: &TimeZone) -> String {
    let key = table.primary_key();
    if table.row_id().is_none() {
        return format!("the row with primary key '{:.192}'", describe_key(table, key, row, zone));
    }
    let part = |column: &Column| IndexPart { column: column.id, prefix: None, descending: false };
    let parts = table.columns.iter().filter(|column| column.is_declared()).map(part).collect();
    format!("the row '{:.192}'", describe_key(table, &Index { parts, ..key.clone() }, row, zone))
}

pub fn describe_primary_key(table: &Table, row: &[Value]) -> String {
    describe_key(table, table.primary_key(), row, &TimeZone::default())
}

/// Names a row by the primary key that an entry holds, or failing that by the entry's bytes.
pub fn describe_entry(table: &Table, index: &Index, key: &[u8], value: &[u8]) -> String {
    let (wanted, mut row) = (columns_of(table, &table.indexes[..1]), row::blank(table));
    let is_read = EntryReader::new(table, index).read(&wanted, key, value, &mut row).is_ok();
    if is_read && row.iter().zip(wanted).all(|(value, wanted)| !wanted || !value.is_null()) {
        return describe_primary_key(table, &row);
    }
    keys::without_index_id(key).escape_ascii().to_string()
}

/// The row's key as MySQL's messages show it.
pub fn describe_key(table: &Table, index: &Index, row: &[Value], zone: &TimeZone) -> String {
    let describe = |part: PartFormat<'_>| {
        if part.column.is_array {
            return describe_array(&part, row);
        }
        let value = keys::cut(part.part, part.of(row));
        if value.is_null() {
            return "NULL".to_owned();
        }
        let mut text = Vec::new();
        write_text(&value, &part.column.data_type, zone, &mut text);
        if matches!(&*value, Value::Text(_))
            || matches!(&*value, Value::Property(it) if !it.is_binary())
        {
            return String::from_utf8_lossy(&text).into_owned();
        }
        if matches!(part.column.data_type, DataType::String { form: StringForm::Fixed, .. }) {
            while text.pop_if(|padding| *padding == 0).is_some() {}
        }
        let show = |byte: u8| match byte {
            b' '..=b'~' => char::from(byte).to_string(),
            _ => format!("\\x{byte:02X}"),
        };
        text.into_iter().map(show).collect()
    };
    PartFormat::all(table, index)
        .take(index.parts.len())
        .map(describe)
        .collect::<Vec<_>>()
        .join("-")
}

fn describe_array(part: &PartFormat<'_>, row: &[Value]) -> String {
    let elements = elements(part.of(row).as_bytes().unwrap_or_default()).unwrap_or_default();
    let zone = TimeZone::default();
    let mut elements: Vec<_> =
        elements.iter().map(|element| to_json(element, &part.column.data_type, &zone)).collect();
    elements.sort_by(Json::compare);
    elements.dedup();
    Json::Array(elements).to_string()
}
