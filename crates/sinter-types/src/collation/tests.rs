use std::cmp::Ordering::{self, Equal, Greater, Less};

use rand::prelude::*;

use super::Collation::{self, *};
use super::{like_bytes, skip_key};

/// Ignorables, weights below and equal to a space's, expansions, and each kind of computed weight.
const ALPHABET: &str = "\0\u{1}\u{4}\t\n    \u{A0}_aAbsSeEéÉßæÅÿ€\u{301}яЯ中丁㐀㊀가각ᄀ\u{FDFA}\u{FFFD}\
                        \u{FFFF}😀😁\u{17000}\u{20000}\u{10FFFF}";

fn key(collation: Collation, text: &str) -> Vec<u8> {
    let mut key = Vec::new();
    collation.write_key(text, &mut key);
    key
}

fn random_text(collation: Collation, random: &mut StdRng) -> String {
    let alphabet: Vec<_> = ALPHABET.chars().filter(|&c| collation.charset().contains(c)).collect();
    (0..random.random_range(0..4)).map(|_| alphabet.choose(random).unwrap()).collect()
}

/// Each digest is MySQL 8.4's `SUM(CRC32(CONCAT(CAST(c AS BINARY), WEIGHT_STRING(c))))` over every
/// character `c` of the character set.
#[test]
fn every_character_has_the_weights_that_mysql_gives_it() {
    let digests = [
        ("utf8mb4_0900_ai_ci", 2387735066352913),
        ("utf8mb4_0900_bin", 2388139251565568),
        ("utf8mb4_bin", 2388173614711808),
        ("utf8mb4_general_ci", 2388170824565061),
        ("utf8mb4_unicode_ci", 2387908156880925),
        ("utf8mb4_unicode_520_ci", 2388202891764091),
        ("utf8mb3_general_ci", 136371011404101),
        ("utf8mb3_unicode_ci", 136108343719965),
        ("utf8mb3_bin", 136339441812480),
        ("latin1_swedish_ci", 536789475586),
        ("latin1_general_ci", 549797626344),
        ("latin1_general_cs", 550954035662),
        ("latin1_bin", 549748473728),
        ("ascii_general_ci", 274684919472),
        ("ascii_bin", 274874499008),
    ];
    for (name, digest) in digests {
        let collation = Collation::from_name(name).unwrap();
        let charset = collation.charset();
        let last = if charset == crate::Charset::Utf8mb4 { char::MAX } else { '\u{FFFF}' };
        let checksums = ('\0'..=last).filter(|&c| charset.contains(c)).map(|character| {
            let mut buffer = [0; 4];
            let text = character.encode_utf8(&mut buffer);
            let mut checksum = crc32fast::Hasher::new();
            checksum.update(&charset.encode(text));
            checksum.update(&collation.weight_string(text));
            u64::from(checksum.finalize())
        });
        assert_eq!(checksums.sum::<u64>(), digest, "{name}");
    }
}

#[test]
fn keys_are_frozen() {
    let text: String = ('\0'..='\u{FFFF}').chain(ALPHABET.chars()).collect();
    let digests = Collation::ALL
        .map(|collation| crc32fast::hash(&key(collation, &collation.charset().restrict(&text))));
    let frozen = [
        2883281215, 2656323663, 1107793025, 391424347, 633952734, 4208134415, 3240907380,
        4067103527, 3175110041, 323606866, 882296017, 2618024685, 1234015310, 4282517756,
        1625173778, 2656323663,
    ];
    assert_eq!(digests, frozen);
}

#[test]
fn keys_are_compact() {
    for (text, length) in [("Hello, World 42", 15), ("Zürich", 6), ("мир", 6), ("中文", 6)] {
        for collation in [Utf8mb4_0900AiCi, Utf8mb4GeneralCi, Utf8mb4UnicodeCi] {
            assert!(key(collation, text).len() <= length + 1, "{text} in {collation}");
        }
    }
}

#[test]
fn compares_as_mysql_does() {
    let cases: [(Collation, &str, Ordering, &str); _] = [
        (Utf8mb4_0900AiCi, "ZURICH", Equal, "Zürich"),
        (Utf8mb4_0900AiCi, "Straße", Equal, "strasse"),
        (Utf8mb4_0900AiCi, "e\u{301}\0", Equal, "É"),
        (Utf8mb4_0900AiCi, "a", Less, "a "),
        (Utf8mb4_0900AiCi, "😀", Less, "😁"),
        (Utf8mb4UnicodeCi, "😀", Equal, "😁"),
        (Utf8mb4Unicode520Ci, "😀", Less, "😁"),
        (Utf8mb4UnicodeCi, "a\u{A0}", Equal, "A"),
        (Utf8mb4GeneralCi, "ß", Equal, "s"),
        (Utf8mb4GeneralCi, "a\t", Less, "a"),
        (Utf8mb4Bin, "a \t", Less, "a"),
        (Utf8mb4Bin, "a", Equal, "a  "),
        (Utf8mb4Bin, "a  ", Less, "a b"),
        (Utf8mb4_0900Bin, "a\t", Greater, "a"),
        (Latin1SwedishCi, "Å", Greater, "z"),
        (Latin1GeneralCi, "é", Greater, "e"),
        (Latin1Bin, "€", Less, "é"),
    ];
    for (collation, left, ordering, right) in cases {
        assert_eq!(collation.compare(left, right), ordering, "{left:?} {right:?} {collation}");
    }
}

#[test]
fn key_order_equals_string_order() {
    let mut random = StdRng::seed_from_u64(1);
    for collation in Collation::ALL {
        for _ in 0..3000 {
            let start = random_text(collation, &mut random);
            let [left, right] =
                [(); 2].map(|()| start.clone() + &random_text(collation, &mut random));
            assert_eq!(
                key(collation, &left).cmp(&key(collation, &right)),
                collation.compare(&left, &right),
                "{left:?} {right:?} {collation}"
            );
        }
    }
}

#[test]
fn keys_keep_the_order_of_every_character_of_the_basic_plane() {
    for collation in [Utf8mb4_0900AiCi, Utf8mb4GeneralCi, Utf8mb4UnicodeCi, Utf8mb4Unicode520Ci] {
        let texts = ('\0'..='\u{FFFF}').map(String::from);
        let mut keyed: Vec<_> = texts.map(|text| (key(collation, &text), text)).collect();
        keyed.sort();
        for (low, high) in keyed.iter().zip(&keyed[1..]) {
            assert_eq!(collation.compare(&low.1, &high.1), low.0.cmp(&high.0), "{low:?} {high:?}");
        }
    }
}

#[test]
fn keys_can_be_skipped_and_start_with_their_prefixes() {
    let mut random = StdRng::seed_from_u64(2);
    for collation in Collation::ALL {
        for _ in 0..1000 {
            let prefix = random_text(collation, &mut random);
            let text = prefix.clone() + &random_text(collation, &mut random);
            let (mut whole, mut start) = (key(collation, &text), Vec::new());
            collation.write_key_prefix(&prefix, &mut start);
            assert!(whole.starts_with(&start), "{prefix:?} {text:?} {collation}");

            let inverted = random.random();
            whole.iter_mut().filter(|_| inverted).for_each(|byte| *byte = !*byte);
            whole.extend(b"next");
            let mut rest = whole.as_slice();
            skip_key(&mut rest, inverted).unwrap();
            assert_eq!(rest, b"next");
        }
    }
}

#[test]
fn like_matches_character_by_character() {
    let cases = [
        ("Zürich", "zu%", true),
        ("Zürich", "%_I_H", true),
        ("ß", "ss", false),
        ("a ", "a", false),
        ("abab", "%ab", true),
        ("aba", "%ab", false),
        ("", "%%", true),
        ("", "%_", false),
        ("5%", "5\\%", true),
        ("50", "5\\%", false),
        ("a\\", "a\\", true),
        ("가", "㉮", false),
    ];
    let interrupt = &crate::Interrupt::default();
    for (text, pattern, matches) in cases {
        let found = Utf8mb4_0900AiCi.like(text, pattern, Some('\\'), interrupt);
        assert_eq!(found, Ok(matches), "{text} {pattern}");
    }
    assert!(like_bytes("é".as_bytes(), b"__", None, interrupt).unwrap());
    // Trying every way to divide this text among the wildcards would never end.
    let pattern = "%a".repeat(100) + "b";
    assert!(!like_bytes(&[b'a'; 1000], pattern.as_bytes(), None, interrupt).unwrap());
}
