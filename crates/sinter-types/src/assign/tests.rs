use std::sync::Arc;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::strategies::{seeded, value};
use crate::{
    Collation, Context, DataType, IntSize, SqlMode, StringForm, Target, TimeZone, Value, assign,
    convert,
};

const TARGET: Target<'_> = Target { table: "t", column: "c", row: 1 };

fn column_type() -> impl Strategy<Value = DataType> {
    let string = |form, length, collation| DataType::String { form, length, collation };
    let members: Arc<[String]> = ["a", "s", "0"].map(String::from).into();
    select(vec![
        DataType::integer(IntSize::Tiny, false),
        DataType::BIGINT_UNSIGNED,
        DataType::Decimal { precision: 5, scale: 2, unsigned: true, zerofill: true },
        DataType::decimal(65, 30),
        DataType::float(None),
        DataType::double(Some((5, 2))),
        DataType::Bit { bits: 10 },
        DataType::Year,
        string(StringForm::Fixed, 0, Collation::AsciiBin),
        string(StringForm::Fixed, 3, Collation::Latin1SwedishCi),
        string(StringForm::Fixed, 3, Collation::Binary),
        string(StringForm::Varying, 7, Collation::Utf8mb3Bin),
        string(StringForm::Large, 255, Collation::default()),
        DataType::Date,
        DataType::Time { precision: 0 },
        DataType::DateTime { precision: 3 },
        DataType::Timestamp { precision: 0 },
        DataType::Enum { members: members.clone(), collation: Collation::default() },
        DataType::Set { members, collation: Collation::default() },
    ])
}

/// Text that gets some way into the grammars of numbers, dates and times.
fn almost_valid_text() -> impl Strategy<Value = Value> {
    let pieces = select(&[
        "0",
        "1",
        "59",
        "838",
        "4294967295",
        "99999999999999999999",
        "9999-12-31",
        "2024-02-29",
        "23:59:59",
        ".9999999",
        "+14:00",
        "-",
        ":",
        ".",
        " ",
        "T",
        "e",
        ",",
        "é",
    ]);
    vec(pieces, 0..7).prop_map(|pieces| pieces.concat().into())
}

fn context(strict: bool) -> Context {
    let time_zone = TimeZone::parse("+05:30").unwrap();
    Context { sql_mode: SqlMode::empty(), time_zone, strict, ..Context::default() }
}

proptest! {
    #![proptest_config(seeded(20_000))]

    #[test]
    fn a_lenient_statement_stores_a_value_that_fits(
        value in prop_oneof![value(), almost_valid_text()], to in column_type(),
    ) {
        let from = DataType::of(&value, Collation::default());
        let (lenient, strict) = (context(false), context(true));
        let stored = assign(value.clone(), &from, &to, TARGET, &lenient).unwrap();
        prop_assert_eq!(&assign(stored.clone(), &to, &to, TARGET, &strict).unwrap(), &stored);
        prop_assert_eq!(&convert(&stored, &to, &to, &strict).unwrap(), &stored);
        prop_assert_eq!(strict.warnings.count(), 0);
        match assign(value, &from, &to, TARGET, &strict) {
            Ok(accepted) => prop_assert_eq!(accepted, stored),
            Err(_) => prop_assert!(lenient.warnings.count() > 0),
        }
    }
}
