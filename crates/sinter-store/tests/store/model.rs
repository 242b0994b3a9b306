//! Random transactions against a map, and the change log against the table.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Included, Unbounded};
use std::ops::RangeBounds;

use rand::prelude::*;
use sinter_catalog::{IndexPart, Table};
use sinter_store::{Change, Interval, Store};
use sinter_types::errors::DUPLICATE_ENTRY;
use sinter_types::{Collation, Row, Value};

use crate::fixture::*;

type Model = BTreeMap<i128, Row>;

fn descending(column: u32) -> IndexPart {
    IndexPart { descending: true, ..part(column) }
}

fn fixture(primary_key: IndexPart) -> Fixture {
    let indexes: [(&[IndexPart], bool); 5] = [
        (&[primary_key], true),
        (&[part(1)], false),
        (&[descending(2), part(1)], true),
        (&[descending(3), descending(0)], false),
        (&[part(2)], false),
    ];
    Fixture::with_indexes(Collation::default(), &indexes)
}

fn value(column: usize, random: &mut StdRng) -> Value {
    match column {
        0 => Value::Int(random.random_range(-20..20)),
        _ if random.random_ratio(1, 6) => Value::Null,
        2 => (*["", "a", "A", "ab", "b", "ß", "ss", "c"].choose(random).unwrap()).into(),
        _ => Value::Int(random.random_range(0..5)),
    }
}

fn compare(left: &Value, right: &Value) -> std::cmp::Ordering {
    left.compare(right, Collation::default())
}

fn id(row: &Row) -> i128 {
    row[0].as_int().unwrap()
}

fn random_query(table: &Table, random: &mut StdRng) -> Query {
    let index = random.random_range(0..table.indexes.len());
    let columns: Vec<_> =
        table.indexes[index].parts.iter().map(|part| part.column.0 as usize).collect();
    let condition = |random: &mut StdRng| {
        let (equal, rest) = columns.split_at(random.random_range(0..=columns.len()));
        let equal = equal.iter().map(|&column| value(column, random)).collect();
        let mut bound = |column| match random.random_range(0..3) {
            0 => Unbounded,
            1 => Included(value(column, random)),
            _ => Excluded(value(column, random)),
        };
        (
            equal,
            rest.first()
                .map_or(Interval::All, |&column| Interval::Between(bound(column), bound(column))),
        )
    };
    Query {
        index,
        conditions: (0..random.random_range(1..5)).map(|_| condition(random)).collect(),
        reverse: random.random(),
        limit: random.random_range(1..30),
        columns: Some((0..4).map(|_| random.random()).collect()),
        lock: random.random_bool(0.3).then_some(FOR_UPDATE),
    }
}

fn answer(model: &Model, table: &Table, query: &Query) -> Vec<Row> {
    let parts: Vec<_> = table.entry_parts(&table.indexes[query.index]).collect();
    let meets = |row: &Row, (equal, next): &(Vec<Value>, Interval)| {
        let order =
            |number: usize, value: &Value| compare(&row[parts[number].column.0 as usize], value);
        let within = |low: &std::ops::Bound<Value>, high: &std::ops::Bound<Value>| {
            let place = |value| order(equal.len(), value).reverse();
            (low.as_ref().map(place), Unbounded).contains(&std::cmp::Ordering::Equal)
                && (Unbounded, high.as_ref().map(place)).contains(&std::cmp::Ordering::Equal)
        };
        equal.iter().enumerate().all(|(number, value)| order(number, value).is_eq())
            && !matches!(next, Interval::Between(low, high) if !within(low, high))
    };
    let matches = |row: &&Row| query.conditions.iter().any(|condition| meets(row, condition));
    let mut rows: Vec<_> = model.values().filter(matches).collect();
    for part in parts.iter().rev() {
        let column = part.column.0 as usize;
        rows.sort_by(|left, right| match part.descending != query.reverse {
            true => compare(&right[column], &left[column]),
            false => compare(&left[column], &right[column]),
        });
    }
    let wanted = query.columns.as_ref().unwrap();
    let project = |row: &Row| {
        row.iter()
            .zip(wanted)
            .map(|(value, &keep)| if keep { value.clone() } else { Value::Null })
            .collect()
    };
    rows.into_iter().take(query.limit).map(project).collect()
}

fn random_write(session: &mut Session<'_>, model: &mut Model, random: &mut StdRng) {
    let mut new: Row = (0..4).map(|column| value(column, random)).collect();
    let old = model.get(&random.random_range(-20..20)).cloned();
    let old_id = old.as_ref().map(id);
    if let Some(old) = &old {
        if random.random_ratio(1, 3) {
            model.remove(&id(old));
            return session.delete(id(old) as i64).unwrap();
        }
        new = old
            .iter()
            .zip(new)
            .map(|(old, new)| if random.random_ratio(2, 3) { old.clone() } else { new })
            .collect();
    }
    let same = |row: &Row, column: usize| {
        !row[column].is_null() && compare(&row[column], &new[column]).is_eq()
    };
    let others = || model.values().filter(|row| Some(id(row)) != old_id);
    let conflict = others()
        .find(|row| same(row, 0))
        .or_else(|| others().find(|row| same(row, 1) && same(row, 2)))
        .cloned();
    if random.random() {
        assert_eq!(
            session.transaction.find_conflict(&session.table, &new, old.as_deref()),
            Ok(conflict.clone())
        );
    }
    let outcome = match old_id {
        Some(id) => session.update(id as i64, |row| row.clone_from(&new)),
        None => session.insert(&new),
    };
    assert_eq!(code(outcome), conflict.as_ref().map(|_| DUPLICATE_ENTRY));
    if conflict.is_none() {
        model.retain(|&id, _| Some(id) != old_id);
        model.insert(id(&new), new);
    }
}

/// Also checks that no number is missing, and that each old image is the previous new one.
pub fn replay_log(fixture: &Fixture) -> Vec<Row> {
    let (table, mut rows) = (fixture.table(), Model::new());
    for (number, record) in (1..).zip(fixture.store.changes_after(0, usize::MAX).unwrap()) {
        assert_eq!(record.number, number);
        let Change::Rows(changes) = record.change else { continue };
        for change in changes {
            if let Some(old) = change.old.map(|image| image.decode(&table).unwrap()) {
                assert_eq!(rows.remove(&id(&old)), Some(old));
            }
            if let Some(new) = change.new.map(|image| image.decode(&table).unwrap()) {
                assert_eq!(rows.insert(id(&new), new), None);
            }
        }
    }
    rows.into_values().collect()
}

#[test]
fn transactions_match_a_model() {
    for (seed, primary_key) in [(1, part(0)), (2, descending(0))] {
        let (fixture, mut random) = (fixture(primary_key), StdRng::seed_from_u64(seed));
        let mut committed = Model::new();
        for _ in 0..150 {
            let (mut session, mut model, mut savepoints) =
                (fixture.impatient(), committed.clone(), Vec::new());
            for _ in 0..random.random_range(0..60) {
                match random.random_range(0..12) {
                    0 => savepoints.push((session.transaction.savepoint(), model.clone())),
                    1 if !savepoints.is_empty() => {
                        savepoints.truncate(random.random_range(1..=savepoints.len()));
                        let (savepoint, saved) = savepoints.last().unwrap();
                        session.transaction.rollback_to(*savepoint);
                        model.clone_from(saved);
                    }
                    2..7 => random_write(&mut session, &mut model, &mut random),
                    _ => {
                        let query = random_query(&session.table, &mut random);
                        assert_eq!(
                            session.select(&query),
                            Ok(answer(&model, &session.table, &query)),
                            "{query:?}"
                        );
                    }
                }
            }
            if random.random_ratio(3, 4) {
                session.commit().unwrap();
                committed = model;
            }
        }
        fixture.assert_sound();
        assert_eq!(replay_log(&fixture), committed.into_values().collect::<Vec<_>>());
    }
}
