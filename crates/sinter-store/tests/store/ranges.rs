//! Ranges on prefix parts hold every row that matches.

use std::ops::Bound::{Excluded, Unbounded};

use rand::prelude::*;
use sinter_catalog::IndexPart;
use sinter_store::{Interval, Store};
use sinter_types::errors::DUPLICATE_ENTRY;
use sinter_types::{Collation, Value};

use crate::fixture::*;

/// Full of expansions, ignorable characters, and characters below a padding space.
fn text(random: &mut StdRng) -> String {
    let pieces = ["s", "ss", "ß", "e", "e\u{301}", "\u{1}", " ", "\t", "中文字"];
    let length = if random.random_ratio(1, 20) { 90 } else { random.random_range(0..5) };
    (0..length).map(|_| *pieces.choose(random).unwrap()).collect()
}

fn prefix(descending: bool) -> IndexPart {
    IndexPart { prefix: Some(2), descending, ..part(2) }
}

#[test]
fn a_prefix_part_loses_no_match() {
    let mut random = StdRng::seed_from_u64(1);
    let layouts: [&[(&[IndexPart], bool)]; 3] = [
        &[(&[part(0)], true), (&[prefix(false)], false), (&[prefix(true), part(1)], false)],
        &[(&[part(0)], true), (&[prefix(true)], true)],
        &[(&[prefix(false), part(1)], true), (&[prefix(false)], false), (&[part(2)], false)],
    ];
    for collation in
        [Collation::Utf8mb4_0900AiCi, Collation::Utf8mb4UnicodeCi, Collation::Utf8mb4Bin]
    {
        for layout in layouts {
            let fixture = Fixture::with_indexes(collation, layout);
            let mut session = fixture.impatient();
            for id in 0..100 {
                let outcome = session.insert(&row(id, id % 3, &text(&mut random)));
                assert!(matches!(code(outcome), None | Some(DUPLICATE_ENTRY)));
            }
            session.commit().unwrap();
            fixture.assert_sound();
            for _ in 0..40 {
                assert_supersets(&fixture, collation, &text(&mut random));
            }
            for row in fixture.rows() {
                assert_supersets(&fixture, collation, row[2].as_text().unwrap());
            }
        }
    }
}

fn assert_supersets(fixture: &Fixture, collation: Collation, sought: &str) {
    let (session, value) = (fixture.impatient(), Value::from(sought));
    let rows = session.all(PRIMARY);
    let check = |equal: &[Value], next: Interval, matches: &dyn Fn(&str) -> bool| {
        for index in (0..session.table.indexes.len())
            .filter(|&index| session.table.indexes[index].parts[0] != part(0))
        {
            let query = Query::new(index, equal, next.clone());
            let found = ids(&session.select(&query).unwrap());
            for row in rows.iter().filter(|row| matches(row[2].as_text().unwrap())) {
                assert!(
                    found.contains(&row[0].as_int().unwrap()),
                    "{collation:?} {query:?} lost {row:?}"
                );
            }
        }
    };
    let order = |text: &str| collation.compare(text, sought);
    check(std::slice::from_ref(&value), Interval::All, &|text| order(text).is_eq());
    check(&[], Interval::Between(Excluded(value.clone()), Unbounded), &|text| order(text).is_gt());
    check(&[], Interval::Between(Unbounded, Excluded(value.clone())), &|text| order(text).is_lt());
    check(&[], Interval::StartsWith(value), &|text| {
        collation.like(text, &format!("{sought}%"), None, &Default::default()).unwrap()
    });
}

#[test]
fn a_unique_prefix_counts_characters() {
    let fixture = Fixture::with_indexes(
        Collation::default(),
        &[(&[part(0)], true), (&[prefix(false)], true)],
    );
    fixture.insert_all([row(1, 0, "ßab"), row(2, 0, "ßbb"), row(3, 0, "中文字")]);
    let error = fixture.impatient().insert(&row(4, 0, "中文书")).unwrap_err();
    assert_eq!(error.message(), "Duplicate entry '中文' for key 't.i1'");
}

#[test]
fn small_ranges_are_counted_and_large_ones_are_near() {
    let fixture = Fixture::empty();
    fixture.insert_all((0..20_000).map(|id| row(id, id / 7, &id.to_string())));
    let table = fixture.table();
    for (query, expected) in
        [(Query::equal(BY_GROUP, 3_i64), 7..=7), (Query::all(BY_NAME), 5_000..=80_000)]
    {
        let index = &table.indexes[query.index];
        let estimate = fixture.store.estimate_rows(&table, index, &query.ranges(&table));
        assert!(expected.contains(&estimate), "{estimate}");
    }
}
