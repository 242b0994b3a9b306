//! Work over all rows that is cut into steps, with commits between and within them.

use std::cell::Cell;

use rand::prelude::*;
use sinter_catalog::{Index, IndexState};
use sinter_store::{KeyRange, Store, Throttle, Visit};
use sinter_types::errors::{INTERRUPTED, interrupted};
use sinter_types::{Interrupt, Value};

use crate::fixture::*;

const ROWS: i64 = 12_000;
const NOTE: usize = 3;

#[test]
fn an_interrupted_build_goes_on_where_it_was() {
    let (mut fixture, mut random) = (Fixture::empty(), StdRng::seed_from_u64(1));
    let name = |id: i64| format!("{id:x<1000}");
    fixture.insert_all((0..ROWS).map(|id| row(id, id % 10, &name(id))));
    let building =
        |id| Index { state: IndexState::Building, ..index(id, "note", &[part(3), part(2)], false) };
    fixture.alter(|table, id| table.indexes.push(building(id))).unwrap();
    let mut starts = Vec::new();
    loop {
        let (interrupt, start) = (Interrupt::default(), Cell::new(None));
        // A segment has fewer than 4,500 rows, so each attempt finishes one.
        let throttle = Throttle::open(interrupt.clone()).reporting_to(|stage| {
            start.set(start.get().or(Some(stage.rows)));
            if start.get().is_some_and(|start| stage.rows > start + 4500) {
                interrupt.raise(interrupted());
            }
        });
        let table = fixture.table();
        let built = fixture.store.build_index(&table, table.indexes[NOTE].id, PATIENT, &throttle);
        starts.extend(start.get());
        if built.is_ok() {
            break;
        }
        assert_eq!(code(built), Some(INTERRUPTED));
        for _ in 0..50 {
            let id = random.random_range(0..ROWS + 100);
            let changed = fixture.commit(|session| match random.random_range(0..3) {
                0 => session.delete(id),
                1 => session.set(id, NOTE, id % 7),
                _ => session.replace(&row(id, 0, &name(id))),
            });
            changed.unwrap();
        }
        fixture = fixture.reopen();
    }
    assert!(starts.len() > 1 && starts.is_sorted_by(|left, right| left < right), "{starts:?}");
    fixture.alter(|table, _| table.indexes[NOTE].state = IndexState::Ready).unwrap();
    fixture.assert_sound();
}

#[test]
fn a_rewrite_waits_for_no_lock_and_undoes_no_commit() {
    let fixture = Fixture::new();
    let mut holder = fixture.patient();
    holder.set(30, 1, 9_i64).unwrap();
    let table = fixture.table();
    let records = fixture.store.changes_after(0, 100).unwrap().len();
    let whole = KeyRange::whole(table.primary_key().id);
    let rewritten = fixture.store.rewrite_rows(&table, &whole, &Interrupt::default(), &mut |row| {
        if row[0] == Value::Int(30) {
            fixture.commit(|session| session.delete(10).and(session.set(20, NOTE, 2_i64)))?;
        }
        row[NOTE] = Value::Int(1);
        Ok(Visit::Matched)
    });
    rewritten.unwrap();
    let notes: Vec<_> = fixture.rows().iter().map(|row| row[NOTE].as_int()).collect();
    assert_eq!((ids(&fixture.rows()), notes), (vec![20, 30], vec![Some(2), Some(1)]));
    assert_eq!(fixture.store.changes_after(0, 100).unwrap().len(), records + 1);
}
