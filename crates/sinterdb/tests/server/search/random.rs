//! Random queries through each index, against scans, while rows are written, the followers stall, the
//! table changes and the server is killed.
//!
//! `SINTER_SEARCH_SEEDS=10..50` runs other seeds. A seed fixes the dice, but not the timing of writers.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use mysql::prelude::Queryable;
use rand::prelude::*;
use rustix::process::Signal;

use super::predicates::{self, COLUMNS, WORDS};
use super::*;

const ROWS: u32 = 200;
const INDEXES: [&str; 5] = ["finder", "words", "by_n", "by_s", "by_x"];
const UNDO: &str = "UNDO SCHEMA CHANGE @@sinter_last_schema_change";
const KILL: &[&str] = &["KILL"];
const STALL: &[&str] = &["SET GLOBAL sinter_index_followers = OFF"];
const RESUME: &[&str] = &["SET GLOBAL sinter_index_followers = ON"];

/// Each is followed by a round of queries.
const EVENTS: [&[&str]; 12] = [
    &[],
    STALL,
    KILL,
    RESUME,
    &["ALTER TABLE t ADD spare INT DEFAULT 5 FIRST, MODIFY n BIGINT, MODIFY d DECIMAL(40,8)"],
    &["ALTER TABLE t DROP INDEX finder, DROP INDEX by_n", UNDO],
    KILL,
    &["ALTER TABLE t MODIFY p VARCHAR(20) COLLATE utf8mb4_0900_bin, DROP spare"],
    &["ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (id DESC)"],
    &["DROP TABLE t", UNDO],
    &["TRUNCATE t", UNDO],
    &["REPAIR TABLE t INDEX words", "REPAIR TABLE t INDEX by_s"],
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Setting {
    /// Right after a commit, with the writer held back.
    Autocommit,
    /// The indexes are behind the snapshot.
    NewSnapshot,
    /// The indexes have passed it, unless they are stalled.
    OldSnapshot,
    OwnWrites,
}

const SETTINGS: [Setting; 4] =
    [Setting::Autocommit, Setting::NewSnapshot, Setting::OldSnapshot, Setting::OwnWrites];

/// Held by the writer for each statement.
type Gate = Mutex<()>;

struct Examiner {
    session: Conn,
    random: StdRng,
    /// How many queries with rows to show for it went through each index in each setting.
    proofs: BTreeMap<(&'static str, Setting), u32>,
}

impl Examiner {
    fn round(&mut self, gate: &Gate) {
        for index in INDEXES {
            let _quiet = gate.lock().unwrap();
            let sql = self.query(index);
            as_by_scan(&mut self.session, index, &sql);
        }
        await_all(&mut self.session, "state IN ('following', 'paused')");
        for setting in SETTINGS {
            let _quiet = matches!(setting, Setting::Autocommit | Setting::OwnWrites)
                .then(|| gate.lock().unwrap());
            self.enter(setting);
            for index in INDEXES.into_iter().chain(["finder"; 6]) {
                let sql = self.query(index);
                let has_rows = through(&mut self.session, index, &sql).iter().any(|row| row != "0");
                *self.proofs.entry((index, setting)).or_default() += u32::from(has_rows);
            }
            self.compare_ranks();
            self.session.run("COMMIT");
        }
    }

    fn enter(&mut self, setting: Setting) {
        if setting != Setting::Autocommit {
            self.session.run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
            self.session.run("START TRANSACTION WITH CONSISTENT SNAPSHOT");
        }
        match setting {
            Setting::Autocommit | Setting::OwnWrites => {
                for _ in 0..10 {
                    self.session.run(&predicates::write(ROWS, &mut self.random));
                }
            }
            Setting::NewSnapshot => {}
            Setting::OldSnapshot => {
                for _ in 0..2 {
                    let position = status(&mut self.session, "finder", "log_position");
                    await_all(
                        &mut self.session,
                        &format!("state = 'paused' OR log_position > {position}"),
                    );
                }
            }
        }
    }

    fn query(&mut self, index: &str) -> String {
        let random = &mut self.random;
        let (lead, order) = predicates::lead(index, random);
        let rest = if random.random_ratio(1, 4) {
            "TRUE".to_owned()
        } else {
            predicates::condition(2, random)
        };
        let from = format!(
            "FROM t {{hint}} WHERE {lead} {}",
            if rest == "TRUE" { String::new() } else { format!("AND {rest}") }
        );
        let (column, limit) = (COLUMNS.choose(random).unwrap(), [1, 3, 20].choose(random).unwrap());
        let has_spellings = COLUMNS
            .iter()
            .any(|it| it.has_spellings && order.split([' ', ',']).any(|word| word == it.name));
        match random.random_range(0..7) {
            0 => format!("SELECT COUNT(*) {from}"),
            1 if column.has_spellings => format!("SELECT COUNT(*) {from} GROUP BY {}", column.name),
            1 => format!("SELECT {0}, COUNT(*) {from} GROUP BY {0}", column.name),
            2 | 3 if !has_spellings => {
                format!(
                    "SELECT {} {from} ORDER BY {order} LIMIT {limit}",
                    order.replace(" DESC", "")
                )
            }
            2..5 => format!(
                "SELECT id {from} ORDER BY {order}, id LIMIT {limit} OFFSET {}",
                random.random_range(0..3)
            ),
            _ => format!("SELECT id, n, note {from}"),
        }
    }

    /// With BM25 as the textbook has it, over the rows that the statement sees.
    fn compare_ranks(&mut self) {
        let group_of = |word: &str| WORDS.iter().position(|group| group.contains(&word));
        let word = predicates::word(&mut self.random);
        let rows: Vec<(Option<String>, f64)> = self
            .session
            .query(format!("SELECT note, MATCH (note) AGAINST ('{word}') FROM t"))
            .unwrap();
        let counts = |note: &Option<String>| {
            let groups: Vec<_> =
                note.iter().flat_map(|it| it.split(' ')).filter_map(group_of).collect();
            (
                groups.iter().filter(|it| Some(**it) == group_of(word)).count() as f64,
                groups.len() as f64,
            )
        };
        let counts: Vec<_> = rows.iter().map(|(note, _)| counts(note)).collect();
        let (all, having) =
            (rows.len() as f64, counts.iter().filter(|(own, _)| *own > 0.0).count() as f64);
        let rarity = (1.0 + (all - having + 0.5) / (having + 0.5)).ln();
        let average = counts.iter().map(|(_, length)| length).sum::<f64>() / all;
        for ((note, rank), (frequency, length)) in rows.iter().zip(counts) {
            let expected =
                rarity * frequency * 2.2 / (frequency + 1.2 * (0.25 + 0.75 * length / average));
            assert!((rank - expected).abs() < 1e-6, "{word} in {note:?}: {rank}, not {expected}");
        }
    }
}

/// Until it is told to stop, or loses its server. A write may well fail: the table comes and goes.
fn keep_writing(mut session: Conn, mut random: StdRng, gate: &Gate, stop: &AtomicBool) {
    while !stop.load(Relaxed) {
        let turn = gate.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        match session.query_drop(predicates::write(ROWS, &mut random)) {
            Ok(()) => {}
            Err(mysql::Error::MySqlError(error)) => {
                assert!([1146, 1213, 1412].contains(&error.code), "{error}")
            }
            Err(_) => return,
        }
        drop(turn);
        thread::sleep(Duration::from_millis(3));
    }
}

/// The writer ends also if `work` panics.
fn while_writing(server: &mut Server, seed: u64, work: impl FnOnce(&mut Server, &Gate)) {
    struct Stop<'a>(&'a AtomicBool);
    impl Drop for Stop<'_> {
        fn drop(&mut self) {
            self.0.store(true, Relaxed);
        }
    }
    let (session, gate, stop) = (server.connect(), &Gate::default(), &AtomicBool::new(false));
    thread::scope(|scope| {
        let _stop = Stop(stop);
        scope.spawn(move || keep_writing(session, StdRng::seed_from_u64(seed), gate, stop));
        work(server, gate);
    });
}

fn run(seed: u64) {
    println!("seed {seed}");
    let mut server = Server::start();
    let mut examiner = Examiner {
        session: server.connect(),
        random: StdRng::seed_from_u64(seed),
        proofs: BTreeMap::new(),
    };
    examiner.session.run(predicates::TABLE);
    for id in 0..ROWS {
        examiner.session.run(&predicates::insertion(id, &mut examiner.random));
    }
    for event in EVENTS {
        println!("{event:?}");
        while_writing(&mut server, examiner.random.random(), |server, gate| {
            if event == KILL {
                thread::sleep(Duration::from_millis(examiner.random.random_range(0..600)));
                server.stop(Signal::KILL);
                server.restart();
                examiner.session = server.connect();
            } else {
                // A row that is written after TRUNCATE might have the key of one that returns.
                let _quiet = event.contains(&"TRUNCATE t").then(|| gate.lock().unwrap());
                event.iter().for_each(|sql| drop(examiner.session.rows(sql)));
            }
        });
        while_writing(&mut server, examiner.random.random(), |_, gate| examiner.round(gate));
    }
    assert_eq!(examiner.session.rows("CHECK TABLE t"), ["test.t|check|status|OK"]);
    assert_eq!(examiner.proofs.len(), INDEXES.len() * SETTINGS.len());
    assert!(examiner.proofs.values().all(|count| *count > 0), "{:?}", examiner.proofs);
}

fn seeds() -> Range<u64> {
    let chosen = std::env::var("SINTER_SEARCH_SEEDS").unwrap_or("0..1".into());
    let (first, end) = chosen.split_once("..").unwrap();
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn every_index_gives_what_a_scan_gives() {
    seeds().for_each(run);
}
