//! A table's description, with all that `binlog_row_metadata = FULL` gives.

use std::collections::BTreeMap;

use sinter_catalog::{Column, IndexPart, Table, Visibility};
use sinter_types::{DataType, IntSize, StringForm, field_type};

use super::{Put, value};

const BIT_LENGTHS_ARE_EXACT: u64 = 1;

/// The optional fields. Each is its number, a length and a value.
mod field {
    pub const UNSIGNED: u8 = 1;
    pub const STRING_COLLATIONS: [u8; 2] = [2, 3];
    pub const NAMES: u8 = 4;
    pub const SET_MEMBERS: u8 = 5;
    pub const ENUM_MEMBERS: u8 = 6;
    pub const KEY: u8 = 8;
    pub const KEY_WITH_PREFIXES: u8 = 9;
    pub const MEMBER_COLLATIONS: [u8; 2] = [10, 11];
    pub const VISIBLE: u8 = 12;
}

pub struct TableMap {
    /// It changes with the description, because readers cache those by it.
    pub id: u64,
    pub columns: usize,
    /// All that follows the id.
    pub body: Vec<u8>,
}

impl TableMap {
    pub fn of(table: &Table) -> Self {
        let columns: Vec<_> = table.columns.iter().filter(|it| it.is_declared()).collect();
        let mut body = Vec::new();
        body.put(BIT_LENGTHS_ARE_EXACT, 2);
        for name in [&table.database, &table.name] {
            body.put_counted(name.as_bytes());
            body.push(0);
        }
        let (types, details): (Vec<_>, Vec<_>) =
            columns.iter().map(|column| describe(&column.data_type)).unzip();
        body.put_counted(&types);
        body.put_counted(&details.concat());
        body.put_bits(columns.iter().map(|column| column.nullable));
        for (number, value) in optional_fields(table, &columns) {
            if !value.is_empty() {
                body.push(number);
                body.put_counted(&value);
            }
        }
        // No id is zero, which a replica takes for none.
        Self { id: u64::from(crc32fast::hash(&body)) + 1, columns: columns.len(), body }
    }
}

/// Empty for a table whose key is hidden.
pub fn key_parts(table: &Table) -> &[IndexPart] {
    if table.row_id().is_some() { &[] } else { &table.primary_key().parts }
}

/// The type's number, and what else a reader needs to find the end of a value.
fn describe(data_type: &DataType) -> (u8, Vec<u8>) {
    use field_type::*;
    let width = value::width(data_type) as u8;
    match *data_type {
        DataType::Int { size: IntSize::Tiny, .. } => (TINY, vec![]),
        DataType::Int { size: IntSize::Small, .. } => (SHORT, vec![]),
        DataType::Int { size: IntSize::Medium, .. } => (INT24, vec![]),
        DataType::Int { size: IntSize::Regular, .. } => (LONG, vec![]),
        DataType::Int { size: IntSize::Big, .. } => (LONG_LONG, vec![]),
        DataType::Decimal { precision, scale, .. } => (DECIMAL, vec![precision, scale]),
        DataType::Float { .. } => (FLOAT, vec![4]),
        DataType::Double { .. } => (DOUBLE, vec![8]),
        DataType::Bit { bits } => (BIT, vec![bits % 8, bits / 8]),
        DataType::Year => (YEAR, vec![]),
        DataType::Date => (DATE, vec![]),
        DataType::Time { precision } => (TIME2, vec![precision]),
        DataType::DateTime { precision } => (DATETIME2, vec![precision]),
        DataType::Timestamp { precision } => (TIMESTAMP2, vec![precision]),
        DataType::Enum { .. } => (STRING, vec![ENUM, width]),
        DataType::Set { .. } => (STRING, vec![SET, width]),
        DataType::String { form: StringForm::Large, .. } => (BLOB, vec![width]),
        DataType::String { form: StringForm::Varying, .. } => {
            (VARCHAR, (value::max_bytes(data_type) as u16).to_le_bytes().into())
        }
        DataType::String { form: StringForm::Fixed, .. } => {
            // The two highest bits of the length hide in the type's number.
            let [low, high, ..] = value::max_bytes(data_type).to_le_bytes();
            (STRING, vec![STRING ^ (high << 4), low])
        }
        DataType::Json | DataType::Property | DataType::Null => (JSON, vec![width]),
    }
}

fn optional_fields(table: &Table, columns: &[&Column]) -> [(u8, Vec<u8>); 8] {
    let types = || columns.iter().map(|column| &column.data_type);
    let numbers = types().filter(|it| it.is_numeric() && !matches!(it, DataType::Bit { .. }));
    let (mut names, mut sets, mut enums) = (Vec::new(), Vec::new(), Vec::new());
    for column in columns {
        names.put_counted(column.name.as_bytes());
        let (members, collation, out) = match &column.data_type {
            DataType::Set { members, collation } => (members, collation, &mut sets),
            DataType::Enum { members, collation } => (members, collation, &mut enums),
            _ => continue,
        };
        out.put_packed(members.len() as u64);
        members.iter().for_each(|member| out.put_counted(&collation.charset().encode(member)));
    }
    let with_members =
        types().filter(|it| matches!(it, DataType::Enum { .. } | DataType::Set { .. }));
    [
        (field::UNSIGNED, highest_first(numbers.map(DataType::is_unsigned))),
        collations(types().filter(|it| it.is_string()), field::STRING_COLLATIONS),
        (field::NAMES, names),
        collations(with_members, field::MEMBER_COLLATIONS),
        (field::SET_MEMBERS, sets),
        (field::ENUM_MEMBERS, enums),
        key(table, columns),
        (
            field::VISIBLE,
            highest_first(columns.iter().map(|it| it.visibility == Visibility::Visible)),
        ),
    ]
}

fn highest_first(bits: impl Iterator<Item = bool>) -> Vec<u8> {
    let mut bytes = Vec::new();
    bytes.put_bits(bits);
    bytes.into_iter().map(u8::reverse_bits).collect()
}

/// The shorter of two forms: the commonest with the exceptions, or one for each column.
fn collations<'a>(types: impl Iterator<Item = &'a DataType>, numbers: [u8; 2]) -> (u8, Vec<u8>) {
    let ids: Vec<_> = types.map(|it| u64::from(it.collation().id())).collect();
    let mut counts = BTreeMap::<_, usize>::new();
    ids.iter().for_each(|&id| *counts.entry(id).or_default() += 1);
    let commonest = counts.into_iter().rev().max_by_key(|&(_, count)| count).map_or(0, |it| it.0);
    let (mut by_exception, mut by_column) = (Vec::new(), Vec::new());
    by_exception.put_packed(commonest);
    for (place, id) in (0..).zip(ids) {
        by_column.put_packed(id);
        if id != commonest {
            by_exception.put_packed(place);
            by_exception.put_packed(id);
        }
    }
    if by_column.len() < by_exception.len() {
        (numbers[1], by_column)
    } else {
        (numbers[0], by_exception)
    }
}

fn key(table: &Table, columns: &[&Column]) -> (u8, Vec<u8>) {
    let (parts, mut value) = (key_parts(table), Vec::new());
    let has_prefix = parts.iter().any(|part| part.prefix.is_some());
    for part in parts {
        value.put_packed(columns.iter().take_while(|it| it.id != part.column).count() as u64);
        if has_prefix {
            value.put_packed(part.prefix.unwrap_or(0).into());
        }
    }
    (if has_prefix { field::KEY_WITH_PREFIXES } else { field::KEY }, value)
}
