//! The notation in which system tables are declared.

use sinter_types::{Collation, IntSize, StringForm, Value};

pub use crate::system_table::Type;
use crate::system_table::{Form, Role};

/// Declares a table of `information_schema`, or of the database named after `as`.
///
/// With `for pattern in function`, it has a row for each item that the function finds in a
/// `Listing`, and each column says how its value follows from the item. Otherwise it is empty.
macro_rules! system_table {
    ($table:ident $(for $item:pat in $items:tt)? { $($columns:tt)* }) => {
        system_table! {
            $table as $crate::system_database::INFORMATION_SCHEMA, stringify!($table),
            $(for $item in $items)? { $($columns)* }
        }
    };
    ($table:ident as $database:expr, $name:expr, { $($column:ident: $type:expr;)* }) => {
        pub static $table: $crate::system_table::SystemTable =
            $crate::system_table::SystemTable::new(
                $database,
                $name,
                &[$($type.named(stringify!($column))),*],
                |_, _| Vec::new(),
            );
    };
    (
        $table:ident as $database:expr, $name:expr,
        for $item:pat in $items:tt { $($column:ident: $type:expr => $value:expr;)* }
    ) => {
        pub static $table: $crate::system_table::SystemTable =
            $crate::system_table::SystemTable::new(
                $database,
                $name,
                &[$($type.named(stringify!($column))),*],
                |state, only| {
                    let listing = &$crate::system::Listing::new(state, only);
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
