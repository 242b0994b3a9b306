use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::{codec, key};
use crate::strategies::{comparable_pair, number, seeded, value};
use crate::{Collation, DataType, DateTime, Decimal, Time, Value};

fn key_of(value: &Value, collation: Collation, descending: bool) -> Vec<u8> {
    let mut key = Vec::new();
    key::encode(value, collation, descending, &mut key);
    key
}

fn encoded(value: &Value) -> Vec<u8> {
    let mut bytes = Vec::new();
    codec::encode(value, &mut bytes);
    bytes
}

fn collation() -> impl Strategy<Value = Collation> {
    select(Collation::ALL.to_vec())
}

fn type_of(value: &Value) -> DataType {
    DataType::of(value, Collation::default())
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn composite_keys_sort_as_their_values(
        parts in vec((comparable_pair(), collation(), any::<bool>(), any::<bool>()), 1..4),
    ) {
        let (mut left_key, mut right_key) = (Vec::new(), Vec::new());
        let mut expected = std::cmp::Ordering::Equal;
        for ((left, right), collation, descending, tie) in &parts {
            let right = if *tie { left } else { right };
            key::encode(left, *collation, *descending, &mut left_key);
            key::encode(right, *collation, *descending, &mut right_key);
            let order = left.compare(right, *collation);
            expected = expected.then(if *descending { order.reverse() } else { order });
        }
        prop_assert_eq!(left_key.cmp(&right_key), expected);
    }

    #[test]
    fn integers_and_decimals_share_one_order(left in number(), right in number()) {
        let key = |value: &Value| key_of(value, Collation::Binary, false);
        prop_assert_eq!(key(&left).cmp(&key(&right)), left.compare(&right, Collation::Binary));
        if let Value::Int(integer) = left {
            prop_assert_eq!(key(&left), key(&Decimal::from(integer).with_scale(30).into()));
        }
    }

    #[test]
    fn keys_are_skipped_and_decoded(value in value(), collation in collation(), descending: bool) {
        let key = [key_of(&value, collation, descending), b"next".to_vec()].concat();
        prop_assert!(!matches!(key[0], 0x00 | 0xFF));
        let mut rest = &key[..];
        key::skip(&mut rest, descending).unwrap();
        prop_assert_eq!(rest, b"next");
        if key::is_decodable(&type_of(&value)) {
            let mut rest = &key[..];
            prop_assert_eq!(key::decode(&mut rest, &type_of(&value), descending).unwrap(), value);
            prop_assert_eq!(rest, b"next");
        }
    }

    #[test]
    fn a_prefix_begins_the_key_of_a_longer_string(
        (prefix, rest) in comparable_pair(), collation in collation(), descending: bool,
    ) {
        let whole = match (&prefix, rest) {
            (Value::Text(prefix), Value::Text(rest)) => Value::Text(format!("{prefix}{rest}")),
            (Value::Bytes(prefix), Value::Bytes(rest)) => {
                Value::Bytes([&prefix[..], &rest].concat())
            }
            _ => return Ok(()),
        };
        let mut start = Vec::new();
        key::encode_prefix(&prefix, collation, descending, &mut start);
        prop_assert!(key_of(&whole, collation, descending).starts_with(&start));
    }

    #[test]
    fn the_codec_round_trips(value in value()) {
        let bytes = [encoded(&value), b"next".to_vec()].concat();
        let (mut decoded_rest, mut skipped_rest) = (&bytes[..], &bytes[..]);
        prop_assert_eq!(codec::decode(&mut decoded_rest).unwrap(), value);
        codec::skip(&mut skipped_rest).unwrap();
        prop_assert_eq!([decoded_rest, skipped_rest], [b"next"; 2]);
    }

    #[test]
    fn cut_bytes_are_an_error(value in value(), cut: Index, descending: bool) {
        let mut bytes = encoded(&value);
        bytes.truncate(cut.index(bytes.len()));
        prop_assert!(codec::decode(&mut &bytes[..]).is_err());
        prop_assert!(codec::skip(&mut &bytes[..]).is_err());
        let mut key = key_of(&value, Collation::default(), descending);
        key.truncate(cut.index(key.len()));
        prop_assert!(key::decode(&mut &key[..], &type_of(&value), descending).is_err());
        prop_assert!(key::skip(&mut &key[..], descending).is_err());
    }

    #[test]
    fn changed_bytes_give_an_error_or_a_sound_value(
        value in value(), place: Index, byte: u8, tail in vec(any::<u8>(), 0..60),
    ) {
        let damage = |mut bytes: Vec<u8>| {
            *place.get_mut(&mut bytes) = byte;
            [bytes, tail.clone()].concat()
        };
        let row = damage(encoded(&value));
        let key = damage(key_of(&value, Collation::default(), false));
        _ = (codec::skip(&mut &row[..]), key::skip(&mut &key[..], false));
        let results =
            [codec::decode(&mut &row[..]), key::decode(&mut &key[..], &type_of(&value), false)];
        for decoded in results.into_iter().flatten() {
            prop_assert_eq!(codec::decode(&mut &encoded(&decoded)[..]).unwrap(), decoded);
        }
    }
}

/// Data directories hold these bytes, so a change here needs a new format version.
#[test]
fn the_formats_are_frozen() {
    let noon = DateTime::new(2024, 2, 29, 12, 0, 0, 0).unwrap();
    let cases: [(Value, &str, &str); 10] = [
        (Value::Null, "01", "00"),
        (Value::Int(0), "40", "10"),
        (Value::Int(1000), "4207d0", "1203e8"),
        (Value::Int(-2), "3efc", "31fe"),
        (Decimal::new(-125, 2).into(), "3efd96", "01020283"),
        (Value::Double(1.0), "80bff0000000000000", "023ff0000000000000"),
        (Value::Bytes(vec![0, 1, 2]), "82010101020200", "0403000102"),
        (noon.into(), "833365758000", "053365758000"),
        (Time::from_microseconds(-1).unwrap().into(), "847fffffffffff", "067fffffffffff"),
        (Value::from("a"), "81", "8161"),
    ];
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    for (value, key, row) in cases {
        // The rest of a text key is the collation's.
        let length = if value.as_text().is_some() { 1 } else { usize::MAX };
        let mut actual = key_of(&value, Collation::default(), false);
        actual.truncate(length);
        assert_eq!((&*hex(&actual), &*hex(&encoded(&value))), (key, row), "{value:?}");
    }
}
