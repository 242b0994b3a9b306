//! The notation in which system tables are declared.

use sinter_types::{Collation, DataType, IntSize, Row, StringForm, Value};

use super::{Listing, SystemTable};

/// Declares a table of `information_schema`, or of the database named after `as`.
///
/// With `for pattern in function`, it has a row for each item that the function finds in a
/// [`Listing`], and each column says how its value follows from the item. Otherwise it is empty.
macro_rules! system_table {
    ($table:ident $(for $item:pat in $items:tt)? { $($columns:tt)* }) => {
        system_table! {
            $table as $crate::system::INFORMATION_SCHEMA, stringify!($table),
            $(for $item in $items)? { $($columns)* }
        }
    };
    ($table:ident as $database:expr, $name:expr, { $($column:ident: $type:expr;)* }) => {
        pub static $table: $crate::system::SystemTable = $crate::system::SystemTable::new(
            $database,
            $name,
            &[$($type.named(stringify!($column))),*],
            |_| Vec::new(),
        );
    };
    (
        $table:ident as $database:expr, $name:expr,
        for $item:pat in $items:tt { $($column:ident: $type:expr => $value:expr;)* }
    ) => {
        pub static $table: $crate::system::SystemTable = $crate::system::SystemTable::new(
            $database,
            $name,
            &[$($type.named(stringify!($column))),*],
            |listing| {
                let items = $items(listing).into_iter();
                items.map(|$item| vec![$($type.hold($value.into())),*]).collect()
            },
        );
    };
}

pub const NULL: Value = Value::Null;

/// A name that is case-sensitive, and one that is not.
pub const NAME: Type = exact(64);
pub const WORD: Type = varchar(64);
/// Names by which a reader may narrow the listing.
pub const DATABASE: Type = Type { role: Role::Database, ..NAME };
pub const TABLE: Type = Type { role: Role::Table, ..NAME };

pub const TEXT: Type = string(StringForm::Large, 0xFFFF, Collation::Utf8mb3Bin);
pub const MEDIUMTEXT: Type = string(StringForm::Large, 0xFF_FFFF, Collation::Utf8mb3Bin);
pub const LONGTEXT: Type = string(StringForm::Large, u32::MAX, Collation::Utf8mb3Bin);
pub const INT: Type = Type::of(Form::Integer(IntSize::Regular, false));
pub const INT_UNSIGNED: Type = Type::of(Form::Integer(IntSize::Regular, true));
pub const BIGINT: Type = Type::of(Form::Integer(IntSize::Big, false));
pub const BIGINT_UNSIGNED: Type = Type::of(Form::Integer(IntSize::Big, true));
pub const DATETIME: Type = Type::of(Form::DateTime);
pub const TIMESTAMP: Type = Type::of(Form::Timestamp);
pub const JSON: Type = Type::of(Form::Json);
/// A column that is NULL in every row of MySQL too.
pub const UNUSED: Type = string(StringForm::Varying, 0, Collation::Binary).or_null();

pub const fn varchar(length: u32) -> Type {
    string(StringForm::Varying, length, Collation::Utf8mb3GeneralCi)
}

/// A case-sensitive VARCHAR.
pub const fn exact(length: u32) -> Type {
    string(StringForm::Varying, length, Collation::Utf8mb3Bin)
}

/// A VARCHAR that holds any character.
pub const fn unicode(length: u32) -> Type {
    string(StringForm::Varying, length, Collation::Utf8mb4_0900AiCi)
}

pub const fn string(form: StringForm, length: u32, collation: Collation) -> Type {
    Type::of(Form::String(form, length, collation))
}

pub const fn one_of(members: &'static [&'static str]) -> Type {
    Type::of(Form::Enum(members))
}

#[derive(Clone, Copy)]
pub struct Type {
    form: Form,
    nullable: bool,
    role: Role,
}

/// A [`DataType`] that can be written as a constant.
#[derive(Clone, Copy)]
enum Form {
    Integer(IntSize, bool),
    String(StringForm, u32, Collation),
    Enum(&'static [&'static str]),
    DateTime,
    Timestamp,
    Json,
}

#[derive(Clone, Copy)]
enum Role {
    Plain,
    Database,
    Table,
}

pub struct SystemColumn {
    pub name: &'static str,
    declared: Type,
}

impl Type {
    const fn of(form: Form) -> Self {
        Self { form, nullable: false, role: Role::Plain }
    }

    pub const fn or_null(self) -> Self {
        Self { nullable: true, ..self }
    }

    pub const fn named(self, name: &'static str) -> SystemColumn {
        SystemColumn { name, declared: self }
    }

    /// Turns the label of an ENUM into its ordinal.
    pub fn hold(self, value: Value) -> Value {
        match (self.form, value.as_text()) {
            (Form::Enum(members), Some(label)) => {
                members.iter().position(|member| *member == label).map(|place| place + 1).into()
            }
            _ => value,
        }
    }
}

impl SystemColumn {
    pub fn is_nullable(&self) -> bool {
        self.declared.nullable
    }

    pub fn data_type(&self) -> DataType {
        match self.declared.form {
            Form::Integer(size, unsigned) => DataType::integer(size, unsigned),
            Form::String(form, length, collation) => DataType::String { form, length, collation },
            Form::Enum(members) => DataType::Enum {
                members: members.iter().map(ToString::to_string).collect(),
                collation: Collation::Utf8mb3Bin,
            },
            Form::DateTime => DataType::DateTime { precision: 0 },
            Form::Timestamp => DataType::Timestamp { precision: 0 },
            Form::Json => DataType::Json,
        }
    }
}

impl SystemTable {
    pub(super) const fn new(
        database: &'static str,
        name: &'static str,
        columns: &'static [SystemColumn],
        rows: fn(&Listing) -> Vec<Row>,
    ) -> Self {
        let (mut database_column, mut table_column) = (None, None);
        let mut position = 0;
        while position < columns.len() {
            match columns[position].declared.role {
                Role::Database => database_column = Some(position),
                Role::Table => table_column = Some(position),
                Role::Plain => {}
            }
            position += 1;
        }
        Self { database, name, database_column, table_column, columns, rows }
    }
}
