//! The registry of scalar functions.
//!
//! Each family lists its functions in a `FUNCTIONS` table. An entry gives the name, the arity, what
//! each argument is converted to, the result type and the body:
//!
//! ```text
//! Function::new("sqrt", 1..=1, &[Double], double, |call| real(call, f64::sqrt)).nullable()
//! ```

mod call;
mod control;
mod definition;
mod digest;
mod gtid;
mod information;
mod json;
mod locks;
mod missing;
mod network;
mod numeric;
mod packing;
mod pattern;
pub(crate) mod sequence;
mod string;
pub(crate) mod temporal;
mod units;
mod uuid;

use std::sync::LazyLock;

use foldhash::HashMap;
use sinter_types::errors::unsupported;
use sinter_types::{Collation, DataType, Result};

pub use self::call::FunctionCall;
pub(crate) use self::call::{Call, Signature};
pub(crate) use self::definition::{Function, MANY, Repertoire, Takes, Volatility};
pub use self::json::JsonTable;
pub(crate) use self::json::{bind_json_value, bind_member_of};
pub(crate) use self::string::{bind_char, bind_trim};
use crate::typing::{BOOLEAN, INTEGER, UNSIGNED};
use crate::{Expr, Settings, errors};

static FAMILIES: &[&[Function]] = &[
    control::FUNCTIONS,
    digest::FUNCTIONS,
    gtid::FUNCTIONS,
    information::FUNCTIONS,
    json::build::FUNCTIONS,
    json::query::FUNCTIONS,
    json::search::FUNCTIONS,
    locks::FUNCTIONS,
    network::FUNCTIONS,
    numeric::FUNCTIONS,
    packing::FUNCTIONS,
    pattern::FUNCTIONS,
    string::cut::FUNCTIONS,
    string::encode::FUNCTIONS,
    string::inspect::FUNCTIONS,
    string::join::FUNCTIONS,
    string::rewrite::FUNCTIONS,
    temporal::arithmetic::FUNCTIONS,
    temporal::clock::FUNCTIONS,
    temporal::fields::FUNCTIONS,
    temporal::format::FUNCTIONS,
    temporal::parse::FUNCTIONS,
    units::FUNCTIONS,
    uuid::FUNCTIONS,
];

/// Second names, each with the name of its function.
const SYNONYMS: &[(&str, &str)] = &[
    ("atan2", "atan"),
    ("ceil", "ceiling"),
    ("character_length", "char_length"),
    ("dayofmonth", "day"),
    ("lcase", "lower"),
    ("mid", "substr"),
    ("octet_length", "length"),
    ("power", "pow"),
    ("schema", "database"),
    ("session_user", "user"),
    ("sha1", "sha"),
    ("substring", "substr"),
    ("system_user", "user"),
    ("ucase", "upper"),
];

static REGISTRY: LazyLock<HashMap<&str, &Function>> = LazyLock::new(|| {
    let functions = FAMILIES.iter().copied().flatten();
    let mut registry: HashMap<_, _> = functions.map(|function| (function.name, function)).collect();
    for (synonym, name) in SYNONYMS {
        let function = registry.get(name).copied();
        registry.extend(function.map(|function| (*synonym, function)));
    }
    registry
});

pub(crate) fn bind(name: &str, arguments: Vec<Expr>, settings: &Settings) -> Result<Expr> {
    let lower_case = name.to_ascii_lowercase();
    match REGISTRY.get(lower_case.as_str()) {
        Some(function) if function.arity.contains(&arguments.len()) => {
            function.bind(arguments, settings)
        }
        Some(_) => Err(errors::wrong_argument_count(name)),
        None if missing::is_mysql_function(&lower_case) => {
            Err(unsupported(format_args!("{}()", name.to_ascii_uppercase())))
        }
        None => {
            Err(errors::unknown_function(settings.database.ok_or_else(errors::no_database)?, name))
        }
    }
}

// Result types that many entries share.

fn boolean(_: &mut Signature) -> Result<DataType> {
    Ok(BOOLEAN)
}

fn integer(_: &mut Signature) -> Result<DataType> {
    Ok(INTEGER)
}

fn unsigned(_: &mut Signature) -> Result<DataType> {
    Ok(UNSIGNED)
}

fn double(_: &mut Signature) -> Result<DataType> {
    Ok(DataType::DOUBLE)
}

/// A signed integer of `WIDTH` characters.
fn narrow<const WIDTH: u8>(_: &mut Signature) -> Result<DataType> {
    Ok(crate::typing::bigint(WIDTH, false))
}

/// Text of up to `LENGTH` characters, in the connection's collation.
fn text<const LENGTH: u64>(signature: &mut Signature) -> Result<DataType> {
    if signature.collation == Collation::Binary {
        signature.collation = Collation::AsciiBin;
    }
    signature.string(LENGTH)
}

fn bytes<const LENGTH: u32>(_: &mut Signature) -> Result<DataType> {
    Ok(DataType::varbinary(LENGTH))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_is_registered_once() {
        let entries = FAMILIES.iter().map(|family| family.len()).sum::<usize>();
        assert_eq!(REGISTRY.len(), entries + SYNONYMS.len());
    }

    #[test]
    fn no_registered_function_is_listed_as_missing() {
        let listed: Vec<_> =
            REGISTRY.keys().filter(|name| missing::is_mysql_function(name)).collect();
        assert!(listed.is_empty(), "{listed:?}");
    }
}
