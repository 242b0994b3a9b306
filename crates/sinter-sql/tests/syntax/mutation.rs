//! Damaged statements get an error or a tree, never a panic.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use sinter_sql::Dialect;
use sinter_types::{Charset, SqlMode};

use crate::{STATEMENTS, assert_round_trip, cases, parse, parse_in};

const ROUNDS: usize = 20_000;

/// Words, each with the punctuation or space that ends it.
fn pieces(sql: &str) -> Vec<&str> {
    sql.split_inclusive(|last: char| !last.is_alphanumeric() && last != '_').collect()
}

#[test]
fn whatever_parses_after_changing_words_prints_back() {
    let mut random = StdRng::seed_from_u64(1);
    let statements: Vec<_> = cases(STATEMENTS).map(pieces).collect();
    let vocabulary = statements.concat();
    let mut accepted = 0;
    for _ in 0..ROUNDS {
        let mut words = statements.choose(&mut random).unwrap().clone();
        let start = random.random_range(0..words.len());
        let end = words.len().min(start + random.random_range(0..3));
        let count = random.random_range(0..3);
        words.splice(start..end, (0..count).map(|_| *vocabulary.choose(&mut random).unwrap()));
        if let Ok(statement) = parse(&words.concat()) {
            assert_round_trip(&statement);
            accepted += 1;
        }
    }
    assert!((ROUNDS / 10..ROUNDS / 2).contains(&accepted), "{accepted}");
}

#[test]
fn changed_bytes_get_an_ordinary_error() {
    const BYTES: &[u8] = b"'\"`\\/*!-#@.?;()0ex_$ \n\0\x80\xC3\xF0\xFF";
    let mut random = StdRng::seed_from_u64(2);
    let statements: Vec<_> = cases(STATEMENTS).collect();
    for _ in 0..ROUNDS {
        let mut sql = statements.choose(&mut random).unwrap().as_bytes().to_vec();
        for _ in 0..3 {
            sql.insert(random.random_range(0..=sql.len()), *BYTES.choose(&mut random).unwrap());
        }
        sql.truncate(random.random_range(0..2 * sql.len()));
        let dialect = Dialect {
            sql_mode: SqlMode::from_bits_truncate(random.random()),
            charset: *Charset::ALL.choose(&mut random).unwrap(),
            allow_parameters: random.random(),
        };
        if let Err(error) = parse_in(dialect, &sql) {
            assert!(error.code() != 1064 || error.message().contains("' at line "), "{error}");
        }
    }
}
