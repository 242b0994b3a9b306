use rand::prelude::*;

use super::{Json, JsonEdit, JsonPath};
use crate::{DateTime, Decimal, Time};

fn json(text: &str) -> Json {
    Json::parse(text).unwrap()
}

fn nested(depth: usize) -> String {
    "[".repeat(depth) + &"]".repeat(depth)
}

/// One of every kind, in MySQL's order.
fn ascending() -> Vec<Json> {
    let decimal = |text| Json::Decimal(Decimal::parse(text).unwrap());
    let moment = DateTime::new(2024, 2, 29, 1, 2, 3, 4).unwrap();
    let mut values = Vec::from(["null", "-1e300", "-9223372036854775808", "-10", "-1.5"].map(json));
    values.extend([decimal("-1.25"), json("-1"), json("0"), json("1e-300"), decimal("0.10")]);
    values.extend(["9007199254740992.0", "9007199254740993", "18446744073709551615"].map(json));
    values.extend([r#""""#, r#""\u0000""#, r#""B""#, r#""a""#, r#""a ""#].map(json));
    values.extend(["{}", r#"{"a": 1}"#, r#"{"b": 0}"#, r#"{"a": 0, "b": 0}"#].map(json));
    values.extend(["[]", "[null]", "[1, 2]", "[2]", "[[]]", "false", "true"].map(json));
    values.push(Json::Date(moment.date()));
    values.extend([-1, 1].map(|total| Json::Time(Time::from_microseconds(total).unwrap())));
    values.extend([DateTime::default(), moment].map(Json::DateTime));
    values.push(Json::Opaque { field_type: 15, bytes: vec![0, 255] });
    values
}

fn written(value: &Json, write: fn(&Json, &mut Vec<u8>)) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(value, &mut bytes);
    bytes
}

#[test]
fn prints_as_mysql_does() {
    let cases = [
        (r#" {"bb":1,"a":1,"c":[ ],"a":2} "#, r#"{"a": 2, "c": [], "bb": 1}"#),
        (r#""\u00e9\ud83d\ude00\/\u001f\b\"""#, r#""é😀/\u001f\b\"""#),
        ("[-0,-0.0,1E2,1e15,1e-5,1e-16]", "[0, -0.0, 100.0, 1e15, 0.00001, 1e-16]"),
        ("18446744073709551616", "1.8446744073709552e19"),
    ];
    for (text, printed) in cases {
        assert_eq!(json(text).to_string(), printed);
    }
    let pretty = format!("{:#}", json(r#"{"a": [1, {}]}"#));
    assert_eq!(pretty, "{\n  \"a\": [\n    1,\n    {}\n  ]\n}");
}

#[test]
fn fails_where_and_why_mysql_does() {
    let cases = [
        (" ", 1, "The document is empty."),
        ("nulL", 3, "Invalid value."),
        ("[1,]", 3, "Invalid value."),
        ("01", 1, "The document root must not be followed by other values."),
        ("1.e", 2, "Miss fraction part in number."),
        ("1e+", 3, "Miss exponent in number."),
        ("[1e400]", 1, "Number too big to be stored in double."),
        ("[1 2]", 3, "Missing a comma or ']' after an array element."),
        (r#"{"a":1,}"#, 7, "Missing a name for object member."),
        (r#"{"a""#, 4, "Missing a colon after a name of object member."),
        (r#"{"a":1"#, 6, "Missing a comma or '}' after an object member."),
        (r#""a"#, 2, "Missing a closing quotation mark in string."),
        (r#""a\x""#, 2, "Invalid escape character in string."),
        (r#""a\u12""#, 2, "Incorrect hex digit after \\u escape in string."),
        (r#""a\ud800\u0041""#, 2, "The surrogate pair in string is invalid."),
        ("\"a\n\"", 2, "Invalid encoding in string."),
    ];
    for (text, position, reason) in cases {
        let error = Json::parse(text).unwrap_err();
        assert_eq!((error.position, error.reason), (position, reason), "{text}");
    }
}

#[test]
fn nothing_nests_past_the_limit() {
    assert!(Json::parse(&nested(101)).unwrap_err().is_too_deep());
    let mut deepest = json(&nested(100));
    let too_deep = Json::Array(vec![deepest.clone()]);
    assert!(Json::decode(&written(&too_deep, Json::encode)).is_err());
    assert_eq!(too_deep.within_depth_limit().unwrap_err().code(), 3157);

    let append = JsonPath::parse("$[1]").unwrap();
    append.edit(&mut deepest, JsonEdit::Set, json(&nested(99))).unwrap();
    assert!(append.edit(&mut deepest, JsonEdit::Set, json(&nested(100))).is_err());
}

#[test]
fn keys_and_comparison_keep_mysqls_order() {
    let values = ascending();
    for (left_rank, left) in values.iter().enumerate() {
        for (right_rank, right) in values.iter().enumerate() {
            let keys = written(left, Json::write_key).cmp(&written(right, Json::write_key));
            assert_eq!(
                [left.compare(right), keys],
                [left_rank.cmp(&right_rank); 2],
                "{left} {right}"
            );
        }
    }
    let hundreds = Json::Array(vec![Json::Decimal(Decimal::new(10_000, 2)), json("-0.0")]);
    assert!(hundreds.compare(&json("[100, 0]")).is_eq());
}

#[test]
fn stored_forms_are_frozen() {
    let document = Json::Array(ascending());
    let stored = written(&document, Json::encode);
    assert_eq!(Json::decode(&stored).unwrap(), document);
    let key = written(&document, Json::write_key);
    assert_eq!([stored, key].map(|bytes| crc32fast::hash(&bytes)), [246360008, 1519352430]);
}

#[test]
fn damaged_bytes_are_refused_or_read_as_a_sound_document() {
    let stored = written(&Json::Array(ascending()), Json::encode);
    let mut random = StdRng::seed_from_u64(3);
    for position in 0..stored.len() {
        assert!(Json::decode(&stored[..position]).is_err());
        let mut damaged = stored.clone();
        damaged[position] = random.random();
        if let Ok(document) = Json::decode(&damaged) {
            assert_eq!(Json::decode(&written(&document, Json::encode)).unwrap(), document);
        }
    }
}

#[test]
fn paths_fail_where_mysqls_do() {
    let cases = [
        ("a", 1),
        ("$.", 2),
        ("$.a-b", 5),
        ("$.a b", 4),
        ("$.\"a", 4),
        ("$[-1]", 2),
        ("$[1 x]", 5),
        ("$[1 to 0]", 8),
        ("$[4294967296]", 2),
        ("$**", 3),
    ];
    for (path, position) in cases {
        assert_eq!(JsonPath::parse(path), Err(super::errors::invalid_path(position)), "{path}");
    }
}
