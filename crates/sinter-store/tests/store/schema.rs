//! Catalog changes and index builds, with transactions around them.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use rand::prelude::*;
use sinter_catalog::{
    CatalogEdit, Column, ColumnId, Index, IndexState, RetainedField, Retirement, Table, Tenure,
};
use sinter_store::errors::{DEADLOCK, DEFINITION_CHANGED, LOCK_WAIT_TIMEOUT};
use sinter_store::{Change, Sequel, Store, Throttle};
use sinter_types::errors::DUPLICATE_ENTRY;
use sinter_types::{DataType, Interrupt, Result, Value};

use crate::fixture::*;
use crate::model::replay_log;

const BY_NOTE: usize = 3;

/// Removes the index again if the build fails.
fn add_index_on_note(fixture: &Fixture, unique: bool, timeout: Duration) -> Result<()> {
    fixture.alter(|table, id| {
        table
            .indexes
            .push(Index { state: IndexState::Building, ..index(id, "note", &[part(3)], unique) })
    })?;
    let table = fixture.table();
    let built = fixture.store.build_index(
        &table,
        table.indexes[BY_NOTE].id,
        timeout,
        &Throttle::open(Interrupt::default()),
    );
    fixture.alter(|table, _| match built {
        Ok(()) => table.indexes[BY_NOTE].state = IndexState::Ready,
        Err(_) => table.indexes.truncate(BY_NOTE),
    })?;
    built
}

fn noted(id: i64, note: i64) -> Vec<Value> {
    vec![id.into(), (id % 10).into(), id.to_string().into(), note.into()]
}

#[test]
fn an_index_built_under_writes_is_exact() {
    let fixture = Fixture::empty();
    fixture.insert_all((0..6000).map(|id| noted(id, id)));
    let is_done = AtomicBool::new(false);
    let write = |seed| {
        let mut random = StdRng::seed_from_u64(seed);
        while !is_done.load(Ordering::Relaxed) {
            let outcome = fixture.commit(|session| {
                (0..3).try_for_each(|_| {
                    // A note is the row's id plus a multiple of 10,000, and so unique.
                    let id = random.random_range(0..6100);
                    match random.random_range(0..3) {
                        0 => session.delete(id),
                        1 => session.set(id, 3, id + 10_000 * random.random_range(0..3)),
                        _ => session.replace(&noted(id, id)),
                    }
                })
            });
            assert!(matches!(code(outcome), None | Some(DEADLOCK)));
        }
    };
    for unique in [false, true, true] {
        is_done.store(false, Ordering::Relaxed);
        let built = thread::scope(|scope| {
            (0..3).for_each(|seed| drop(scope.spawn(move || write(seed))));
            let built = add_index_on_note(&fixture, unique, PATIENT);
            thread::sleep(Duration::from_millis(30));
            is_done.store(true, Ordering::Relaxed);
            built
        });
        assert_eq!(built, Ok(()));
        fixture.assert_sound();
        fixture.alter(|table, _| table.indexes.truncate(BY_NOTE)).unwrap();
    }
    assert_eq!(replay_log(&fixture), fixture.rows());
}

#[test]
fn a_duplicate_fails_the_build() {
    let fixture = Fixture::new();
    fixture.insert_all([noted(1, 7), noted(2, 7)]);
    let error = add_index_on_note(&fixture, true, PATIENT).unwrap_err();
    assert_eq!(error.message(), "Duplicate entry '7' for key 't.note'");
}

#[test]
fn a_build_waits_for_an_open_writer_and_judges_its_rows() {
    for (note, expected) in [(8, None), (7, Some(DUPLICATE_ENTRY))] {
        let fixture = Fixture::new();
        fixture.insert_all([noted(1, 7)]);
        let mut open = fixture.patient();
        open.insert(&noted(2, note)).unwrap();
        assert_eq!(
            code(add_index_on_note(&fixture, true, Duration::ZERO)),
            Some(LOCK_WAIT_TIMEOUT)
        );
        thread::scope(|scope| {
            let build = blocked(scope, || add_index_on_note(&fixture, true, PATIENT));
            fixture.insert_all([noted(3, 9)]);
            open.commit().unwrap();
            assert_eq!(code(build.join().unwrap()), expected);
        });
        fixture.assert_sound();
    }
}

#[test]
fn a_statement_with_an_old_definition_respects_the_new_one() {
    let fixture = Fixture::new();
    let mut old = fixture.impatient();
    old.transaction.start_snapshot().unwrap();
    fixture.insert_all([noted(1, 7)]);
    add_index_on_note(&fixture, true, PATIENT).unwrap();
    let added =
        Column { absent_value: Value::Int(5), ..Column::new(ColumnId(4), "added", DataType::INT) };
    fixture.alter(|table, _| table.columns.insert(1, added)).unwrap();
    fixture.commit(|new| new.set(10, 1, 6_i64)).unwrap();

    assert!(!old.transaction.can_read(&fixture.table().indexes[BY_NOTE]));
    assert_eq!(code(old.set(10, 3, 7_i64)), Some(DUPLICATE_ENTRY));
    old.set(10, 3, 8_i64).unwrap();
    old.table = fixture.table();
    assert_eq!(code(old.select(&Query::all(BY_NOTE))), Some(DEFINITION_CHANGED));
    old.commit().unwrap();
    let added: Vec<_> = fixture.rows().iter().map(|row| row[1].as_int().unwrap()).collect();
    assert_eq!(added, [5, 6, 5, 5]);
    fixture.assert_sound();
}

#[test]
fn an_index_cannot_be_made_ready_without_a_build() {
    let fixture = Fixture::new();
    let note = |id, state| Index { state, ..index(id, "note", &[part(3)], false) };
    assert!(fixture.alter(|table, id| table.indexes.push(note(id, IndexState::Ready))).is_err());
    fixture.alter(|table, id| table.indexes.push(note(id, IndexState::Building))).unwrap();
    let build = |fixture: &Fixture| {
        let table = fixture.table();
        fixture.store.build_index(
            &table,
            table.indexes[BY_NOTE].id,
            PATIENT,
            &Throttle::open(Interrupt::default()),
        )
    };
    build(&fixture).unwrap();

    let fixture = fixture.reopen();
    fixture.commit(|session| session.delete(10)).unwrap();
    let publish = || fixture.alter(|table, _| table.indexes[BY_NOTE].state = IndexState::Ready);
    assert_eq!(code(publish()), Some(DEFINITION_CHANGED));
    build(&fixture).unwrap();
    publish().unwrap();
    fixture.assert_sound();
}

#[test]
fn a_retained_table_keeps_its_rows_and_takes_no_commit_until_it_is_back() {
    let fixture = Fixture::new();
    let (table, rows) = (fixture.table(), fixture.rows());
    let change = |step: &dyn Fn(&mut CatalogEdit)| {
        let mut edit = fixture.store.catalog().edit();
        step(&mut edit);
        fixture.store.change_catalog(edit, Vec::new()).unwrap();
    };
    let mut late = fixture.impatient();
    late.delete(10).unwrap();
    change(&|edit| {
        edit.drop_table(table.id);
        edit.retain_table(Table::clone(&table));
    });
    change(&|edit| edit.put_table(Table { tenure: Tenure::Returning, ..Table::clone(&table) }));
    assert_eq!(code(late.commit()), Some(DEFINITION_CHANGED));
    change(&|edit| {
        edit.put_table(Table::clone(&table));
        edit.release_table(table.id);
    });
    assert_eq!(fixture.rows(), rows);
    fixture.assert_sound();
}

#[test]
fn dropping_a_table_fails_its_writers_and_stale_edits() {
    let fixture = Fixture::new();
    let (mut writer, reader, table) = (fixture.impatient(), fixture.impatient(), fixture.table());
    writer.delete(10).unwrap();
    let (mut edit, mut stale) = (fixture.store.catalog().edit(), fixture.store.catalog().edit());
    edit.drop_database("d");
    stale.put_table((*table).clone());
    fixture.store.change_catalog(edit, vec![Sequel::Rotate]).unwrap();

    assert_eq!(code(fixture.store.change_catalog(stale, Vec::new())), Some(DEFINITION_CHANGED));
    assert_eq!(code(reader.select(&Query::all(PRIMARY))), Some(DEFINITION_CHANGED));
    assert_eq!(code(reader.lock(20, FOR_SHARE)), Some(DEFINITION_CHANGED));
    assert_eq!(code(writer.commit()), Some(DEFINITION_CHANGED));
    let records = fixture.store.changes_after(2, 10).unwrap();
    let [Change::Schema(change)] =
        &records.into_iter().map(|record| record.change).collect::<Vec<_>>()[..]
    else {
        panic!("the drop is not the last record");
    };
    assert_eq!(
        (&change.sequels[..], &change.difference.tables[&table.id]),
        (&[Sequel::Rotate][..], &None)
    );
}

#[test]
fn a_dropped_index_gives_its_disk_space_back() {
    let fixture = Fixture::empty();
    let mut random = StdRng::seed_from_u64(1);
    let mut name = || (0..400).map(|_| random.random_range('!'..='~')).collect::<String>();
    fixture.insert_all((0..4000).map(|id| row(id, 0, &name())));
    fixture.store.close().unwrap();
    let fixture = fixture.reopen();
    let file_bytes = || -> u64 {
        let files = std::fs::read_dir(fixture.directory.path().join("rocksdb")).unwrap();
        files.filter_map(|file| Some(file.ok()?.metadata().ok()?.len())).sum()
    };
    let (before, started) = (file_bytes(), Instant::now());
    fixture.alter(|table, _| table.indexes.truncate(BY_NAME)).unwrap();
    while file_bytes() > before - (2 << 20) {
        assert!(started.elapsed() < PATIENT, "{} of {before} bytes remain", file_bytes());
        thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn edits_conflict_only_over_the_same_table_or_name() {
    let fixture = Fixture::empty();
    let (store, original) = (&fixture.store, fixture.table());
    let create = |name: &str| {
        let mut edit = store.catalog().edit();
        let indexes = vec![index(edit.new_index_id(), "PRIMARY", &[part(0)], true)];
        let id = edit.new_table_id();
        edit.put_table(Table { id, name: name.into(), indexes, ..Table::clone(&original) });
        edit
    };
    let mut drop_database = store.catalog().edit();
    drop_database.drop_database("d");
    let outcomes = [create("u"), create("v"), create("u"), drop_database]
        .map(|edit| code(store.change_catalog(edit, Vec::new())));
    assert_eq!(outcomes, [None, None, Some(DEFINITION_CHANGED), Some(DEFINITION_CHANGED)]);

    let before = store.catalog();
    let mut swap = before.edit();
    for (from, to) in [("t", "u"), ("u", "t")] {
        swap.put_table(Table { name: to.into(), ..Table::clone(before.table("d", from).unwrap()) });
    }
    let after = store.change_catalog(swap, Vec::new()).unwrap();
    assert_eq!(after.table("d", "u").unwrap().id, original.id);
    assert_eq!(
        after.tables("d").map(|table| table.name.as_str()).collect::<Vec<_>>(),
        ["t", "u", "v"]
    );
}

#[test]
fn an_update_keeps_the_values_of_a_dropped_column() {
    let fixture = Fixture::empty();
    fixture.insert_all([noted(1, 7), noted(2, 8)]);
    let note = fixture.table().columns.last().unwrap().clone();
    let cause = Retirement::Dropped { inserted: None };
    let drop_note = |table: &mut Table| {
        table
            .lineage
            .retain(table.columns.pop().map(|it| RetainedField { field: it.field, cause }));
    };
    fixture.alter(|table, _| drop_note(table)).unwrap();
    fixture
        .commit(|session| {
            session.set(1, 1, 4_i64)?;
            session.set(1, 1, 5_i64)?;
            session.set(2, 0, 3_i64)
        })
        .unwrap();
    fixture.alter(|table, _| table.columns.push(note)).unwrap();
    let rows = fixture.rows();
    let values = rows.iter().map(|row| [0, 1, 3].map(|column| row[column].as_int().unwrap()));
    assert_eq!(values.collect::<Vec<_>>(), [[1, 5, 7], [3, 2, 8]]);
}

#[test]
fn a_fence_stops_a_statement_with_an_older_definition() {
    let fixture = Fixture::new();
    let mut old = fixture.impatient();
    fixture.alter(|table, _| table.lineage.fence += 1).unwrap();
    assert_eq!(code(old.insert(&noted(1, 7))), Some(DEFINITION_CHANGED));
    assert_eq!(code(old.lock(10, FOR_SHARE)), Some(DEFINITION_CHANGED));
    assert_eq!(code(old.select(&Query::all(PRIMARY))), Some(DEFINITION_CHANGED));
    old.table = fixture.table();
    old.insert(&noted(1, 7)).unwrap();
    old.commit().unwrap();
}
