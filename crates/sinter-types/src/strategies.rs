//! Generators for property tests. They favour boundaries, and values close to one another.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::value::ANY_INTEGER;
use crate::{DateTime, Decimal, Json, Time, Value};

pub fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

pub fn integer() -> impl Strategy<Value = i128> {
    (select(&[-1, 1]), 0..=64_u32, -2..=2_i128).prop_map(|(sign, bits, offset)| {
        (sign * (1_i128 << bits) + offset).clamp(*ANY_INTEGER.start(), *ANY_INTEGER.end())
    })
}

/// Fits DECIMAL(65,30).
pub fn decimal() -> impl Strategy<Value = Decimal> {
    let digits =
        |most| vec(select(&['0', '0', '1', '5', '9', '9']), 0..=most).prop_map(String::from_iter);
    let whole = prop_oneof![
        integer().prop_map(|integer| integer.to_string()),
        (select(&["0", "-0"]), digits(35_usize))
            .prop_map(|(sign, digits)| format!("{sign}{digits}")),
        select(&["0", "-0", "1", "-1"]).prop_map(String::from),
    ];
    (whole, prop_oneof![digits(2), digits(30)])
        .prop_map(|(whole, fraction)| Decimal::parse(&format!("{whole}.{fraction}")).unwrap())
}

pub fn number() -> BoxedStrategy<Value> {
    prop_oneof![integer().prop_map(Value::Int), decimal().prop_map(Value::Decimal)].boxed()
}

fn date_time() -> impl Strategy<Value = DateTime> {
    let date = (select(&[0, 1970, 2024, 9999]), select(&[0, 2, 12]), select(&[0, 1, 31]));
    let time = (select(&[0, 23]), select(&[0, 59]), select(&[0, 59]), select(&[0, 1, 999_999]));
    (date, time).prop_map(|((year, month, day), (hour, minute, second, microsecond))| {
        DateTime::new(year, month, day, hour, minute, second, microsecond).unwrap()
    })
}

fn json() -> impl Strategy<Value = Json> {
    let scalars = ["null", "true", "0", "1", "1.0", "-2.5", "\"\"", "\"a\"", "\"a\\u0000\"", "{}"];
    select(scalars.to_vec()).prop_map(|text| Json::parse(text).unwrap()).prop_recursive(
        2,
        6,
        3,
        |element| vec(element, 0..3).prop_map(Json::Array),
    )
}

/// A generator for each group of values that compare with one another.
pub fn representations() -> Vec<BoxedStrategy<Value>> {
    let doubles = prop_oneof![prop::num::f64::NORMAL, select(&[0.0, -0.0, 5e-324, f64::MAX])];
    let characters = select(&['a', 'A', 'á', 's', 'ß', '0', ' ', '\t', '\0', '\u{301}', '€', '😀']);
    vec![
        number(),
        doubles.prop_map(Value::Double).boxed(),
        vec(characters, 0..4).prop_map(|text| String::from_iter(text).into()).boxed(),
        (120..300_usize).prop_map(|length| "a".repeat(length).into()).boxed(),
        vec(select(&[0, 1, 2, 0xFE, 0xFF]), 0..4).prop_map(Value::Bytes).boxed(),
        date_time().prop_map(Value::DateTime).boxed(),
        integer().prop_map(|total| Time::saturating_from_microseconds(total as i64).into()).boxed(),
        json().prop_map(Value::from).boxed(),
    ]
}

/// Two values that compare with each other. Either may be NULL.
pub fn comparable_pair() -> impl Strategy<Value = (Value, Value)> {
    select(representations()).prop_flat_map(|values| {
        let nullable = prop_oneof![1 => Just(Value::Null), 15 => values];
        (nullable.clone(), nullable)
    })
}

pub fn value() -> impl Strategy<Value = Value> {
    comparable_pair().prop_map(|(value, _)| value)
}
