//! What survives a restart, and the directories that cannot be opened.

use std::fs;
use std::path::{Path, PathBuf};

use sinter_catalog::ColumnId;
use sinter_store::{RocksStore, Store};
use sinter_types::Row;
use tempfile::TempDir;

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

fn write_ahead_log(directory: &Path) -> PathBuf {
    let files = fs::read_dir(directory.join("rocksdb")).unwrap().map(|file| file.unwrap().path());
    files.filter(|file| file.extension().is_some_and(|it| it == "log")).max().unwrap()
}

/// Makes so many commits, and then takes from the write-ahead log what a power cut may: all since
/// the last commit that left the journal as it was. Returns the rows and the directory.
fn cut_power_after(commits: i64) -> (Vec<Row>, TempDir) {
    let fixture = Fixture::new();
    let (path, mut synced_bytes) = (fixture.directory.path(), 0);
    let (log, journal) = (write_ahead_log(path), || fs::read(path.join("journal")).unwrap());
    for id in 0..=commits {
        let before = journal();
        fixture.insert_all([row(100 + id, 0, &id.to_string())]);
        if id == 0 || journal() == before {
            synced_bytes = log.metadata().unwrap().len();
        }
        if id == 0 {
            fixture.store.notes().put("first", Vec::new()).unwrap();
        }
    }
    let rows = fixture.rows();
    let Fixture { store, directory } = fixture;
    drop(store);
    assert!(log.metadata().unwrap().len() > synced_bytes);
    fs::File::options().write(true).open(log).unwrap().set_len(synced_bytes + 9).unwrap();
    (rows, directory)
}

#[test]
fn the_journal_gives_back_what_a_power_cut_takes() {
    // The second number fills the journal, which starts over.
    for commits in [5, 300] {
        let (rows, directory) = cut_power_after(commits);
        let store = RocksStore::open(directory.path(), MEMORY_BYTES).unwrap();
        let fixture = Fixture { store, directory }.reopen();
        assert_eq!(fixture.rows(), rows);
        assert_eq!(replay_log(&fixture), rows);
        assert_eq!(fixture.store.notes().list("first".."g", false, 1).unwrap().len(), 1);
        fixture.assert_sound();
    }
}

#[test]
fn a_journal_that_lacks_a_commit_in_the_middle_refuses_the_start() {
    let (_, directory) = cut_power_after(5);
    let journal = directory.path().join("journal");
    let mut bytes = fs::read(&journal).unwrap();
    bytes[2 * 4096 + 40] ^= 1;
    fs::write(&journal, bytes).unwrap();
    assert_refused(directory.path(), "journal");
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

    let log = write_ahead_log(path);
    let mut bytes = fs::read(&log).unwrap();
    bytes[40] ^= 1;
    fs::write(&log, bytes).unwrap();
    assert_refused(path, "is damaged");

    fs::remove_dir_all(path.join("rocksdb")).unwrap();
    assert_refused(path, "is damaged");
}
