//! What survives a restart, and the directories that cannot be opened.

use std::fs;
use std::path::Path;

use sinter_catalog::ColumnId;
use sinter_store::{RocksStore, Store};

use crate::fixture::*;
use crate::model::replay_log;

#[test]
fn rows_catalog_and_log_survive_a_restart() {
    let mut fixture = Fixture::new();
    for (round, closes) in [(1, false), (2, true)] {
        // Large enough for a change record of several parts.
        let name = |id: i64| format!("{id:0>400}");
        fixture.insert_all((round * 1000..round * 1000 + 700).map(|id| row(id, 0, &name(id))));
        fixture.alter(|table, _| table.comment = format!("round {round}")).unwrap();
        let (rows, table, version) =
            (fixture.rows(), fixture.table(), fixture.store.catalog().version());
        let drawn = fixture.store.catalog().edit().new_index_id();
        fixture.alter(|_, _| {}).unwrap();
        if closes {
            fixture.store.close().unwrap();
            assert_eq!(code(fixture.commit(|session| session.delete(10))), Some(1053));
        }

        fixture = fixture.reopen();
        assert_eq!((fixture.table(), fixture.store.catalog().version()), (table, version + 1));
        assert!(fixture.store.catalog().edit().new_index_id() > drawn);
        assert_eq!(fixture.rows(), rows);
        assert_eq!(replay_log(&fixture), rows);
        fixture.assert_sound();
    }
}

#[test]
fn counters_never_repeat_and_skip_nothing_after_a_clean_stop() {
    let fixture = Fixture::empty();
    let counter = (fixture.table().id, ColumnId(0));
    let take = |fixture: &Fixture, count, step, offset, max| {
        let series = sinter_store::Series { offset, step, max, cache: None };
        fixture.store.counters().take(counter, count, series).unwrap()
    };
    assert_eq!(take(&fixture, 3, 1, 1, u64::MAX), 1..4);
    assert_eq!(take(&fixture, 2, 10, 5, u64::MAX), 5..16);
    assert_eq!(fixture.store.counters().peek(counter), 16);

    let fixture = fixture.reopen();
    assert!((16..40).contains(&take(&fixture, 1, 1, 1, u64::MAX).start));
    fixture.store.counters().observe(counter, 100).unwrap();
    fixture.store.counters().observe(counter, 50).unwrap();
    fixture.store.close().unwrap();

    let fixture = fixture.reopen();
    assert_eq!(take(&fixture, 100, 1, 1, 127), 101..128);
    assert!(take(&fixture, 1, 1, 1, 127).is_empty());
    fixture.store.counters().observe(counter, u64::MAX).unwrap();
    assert!(take(&fixture, 9, 7, 3, u64::MAX).is_empty());
    let seen = fixture.store.counters().peek(counter);
    for to in [4, 2] {
        fixture
            .store
            .counters()
            .shift(counter, sinter_store::Shift::Back { from: seen, to })
            .unwrap();
    }
    assert_eq!(take(&fixture.reopen(), 1, 1, 1, u64::MAX), 4..5);
}

fn assert_refused(directory: &Path, reason: &str) {
    let message = RocksStore::open(directory, MEMORY_BYTES).err().unwrap().to_string();
    assert!(message.contains(reason) && !message.contains('\n'), "{message}");
}

#[test]
fn an_unusable_directory_gets_one_clear_line() {
    let Fixture { store, directory } = Fixture::new();
    let path = directory.path();
    assert_refused(path, "is in use by another process");
    drop(store);
    assert_refused(&path.join("rocksdb"), "is not Sinter's");

    let format = path.join("sinter.format");
    fs::write(&format, "2\n").unwrap();
    assert_refused(path, "has format 2");
    fs::write(&format, "1\n").unwrap();

    let files = fs::read_dir(path.join("rocksdb")).unwrap().map(|file| file.unwrap().path());
    let log = files
        .filter(|file| file.extension().is_some_and(|extension| extension == "log"))
        .max()
        .unwrap();
    let mut bytes = fs::read(&log).unwrap();
    bytes[40] ^= 1;
    fs::write(&log, bytes).unwrap();
    assert_refused(path, "is damaged");

    fs::remove_dir_all(path.join("rocksdb")).unwrap();
    assert_refused(path, "is damaged");
}
