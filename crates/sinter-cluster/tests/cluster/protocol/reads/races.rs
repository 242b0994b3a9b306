//! Scans while another node commits, a few of its calls between any two of theirs.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc;
use std::thread;

use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use sinter_cluster::commit;
use sinter_store::Isolation::{ReadCommitted, RepeatableRead};
use sinter_store::errors::DEADLOCK;
use sinter_store::{Isolation, Visit};

use super::model::{
    Change, FOR_UPDATE, Kind, Query, Record, Session, State, random_change, random_state,
};
use super::rig::{Member, Rig};

const SEEDS: u64 = 30;
const TRANSACTIONS: usize = 150;

struct Race<'a> {
    seed: u64,
    reader: &'a Member,
    writer: &'a Member,
    /// After each of the writer's commits.
    states: &'a [State],
    random: StdRng,
}

/// Repeats `read` for as long as the writer is at work. Returns how often it read past versions.
fn race(seed: u64, mut read: impl FnMut(&mut Race<'_>)) -> usize {
    let (rig, mut random) = (Rig::new(4), StdRng::seed_from_u64(seed));
    let (reader, writer) = (rig.join(), rig.join());
    let mut state = random_state(&mut random);
    writer.session().load(state.values().cloned());
    writer.tap.decisions.store(0, SeqCst);
    let (mut states, mut script) = (vec![state.clone()], Vec::<Vec<Change>>::new());
    for _ in 0..TRANSACTIONS {
        let count = random.random_range(1..4);
        script.push((0..count).map(|_| random_change(&mut state, &mut random)).collect());
        states.push(state.clone());
    }
    let ((go, wait), (arrive, arrived)) = (mpsc::channel(), mpsc::channel());
    *writer.tap.pause.lock() = Box::new(move || {
        let _ = (arrive.send(()), wait.recv());
    });
    thread::scope(|scope| {
        scope.spawn(|| {
            let _lets_the_reader_go = Release(&writer);
            for changes in &script {
                writer.session().commit(changes).unwrap();
                if changes.len() == 1 {
                    commit::settle_some(&writer.node);
                }
            }
        });
        let _lets_the_writer_go = Release(&reader);
        arrived.recv().unwrap();
        let (mut dice, rarity) = (random.clone(), 1 << (seed % 5));
        *reader.tap.pause.lock() = Box::new(move || {
            while dice.random_ratio(2, 2 + rarity) && go.send(()).is_ok() && arrived.recv().is_ok()
            {
            }
        });
        let mut race = Race { seed, reader: &reader, writer: &writer, states: &states, random };
        while race.now() < TRANSACTIONS {
            let longest_page = [1, 2, 5, 1000][race.random.random_range(0..4)];
            reader.tap.longest_page.store(longest_page, SeqCst);
            read(&mut race);
        }
    });
    reader.tap.scans_of_the_past.load(SeqCst)
}

/// Ends a node's pauses, and so the other's waits for it.
struct Release<'a>(&'a Member);

impl Drop for Release<'_> {
    fn drop(&mut self) {
        *self.0.tap.pause.lock() = Box::new(|| ());
    }
}

impl Race<'_> {
    fn now(&self) -> usize {
        self.writer.tap.decisions.load(SeqCst)
    }

    /// Fails unless the rows are a right answer for a scan that began at `start`.
    fn judge(&self, query: &Query, start: usize, rows: &[Record], own: &[Change]) {
        let states = self.states[start..=self.now()].iter().map(|it| with_own(it, own));
        let states: Vec<State> = states.collect();
        let context = format!("seed {}, {query:?} gave {rows:?}", self.seed);
        let ids: BTreeSet<i64> = rows.iter().map(|row| row.id).collect();
        assert_eq!(ids.len(), rows.len(), "a row is repeated: {context}");
        assert!(rows.iter().map(|row| query.place(row).unwrap()).is_sorted(), "order: {context}");
        for row in rows {
            let was_current = states.iter().any(|state| state.get(&row.id) == Some(row));
            assert!(was_current, "{row:?} was never current: {context}");
        }
        for id in states[0].keys() {
            let matches = |state: &State| state.get(id).and_then(|it| query.place(it)).is_some();
            assert!(ids.contains(id) || !states.iter().all(matches), "{id} is missing: {context}");
        }
    }

    /// Sets a few rows, without a code that the writer could have. It commits nothing.
    fn own_changes(&mut self) -> Vec<Change> {
        let (mut state, count) = (self.states[self.now()].clone(), self.random.random_range(0..3));
        let changes = (0..count).map(|_| random_change(&mut state, &mut self.random));
        changes.map(|(id, new)| (id, new.map(|new| Record { code: None, ..new }))).collect()
    }

    fn isolation(&mut self) -> Isolation {
        if self.random.random() { ReadCommitted } else { RepeatableRead }
    }
}

fn with_own(state: &State, own: &[Change]) -> State {
    let mut state = state.clone();
    for (id, new) in own {
        state.remove(id);
        state.extend(new.clone().map(|new| (*id, new)));
    }
    state
}

/// A row that is absent when it is locked stays the writer's, even if the change would delete it.
fn stage(session: &mut Session<'_>, mut own: Vec<Change>) -> Vec<Change> {
    own.retain(|change| {
        let before = session.transaction.savepoint();
        session.change(change).is_ok() && session.transaction.savepoint() != before
    });
    own
}

#[test]
fn read_committed_gives_each_row_once_in_order_and_as_it_was_during_the_scan() {
    let read = |race: &mut Race<'_>| {
        let (mut session, query) = (race.reader.session(), Query::random(&mut race.random));
        let own = stage(&mut session, race.own_changes());
        let start = race.now();
        race.judge(&query, start, &session.read(&query, None).unwrap(), &own);
    };
    let went_back: usize = (0..SEEDS).map(|seed| race(seed, read)).sum();
    assert!(went_back > 0, "no row moved to a place that its scan had passed");
}

#[test]
fn no_row_moves_unseen_between_scans_for_candidates() {
    let read = |race: &mut Race<'_>| {
        let mut session = race.reader.session();
        let (own, start) = (stage(&mut session, race.own_changes()), race.now());
        let queries = [(); 3].map(|()| Query::random(&mut race.random));
        let rows = Vec::from_iter(queries.iter().flat_map(|query| session.candidates(query)));
        let states =
            Vec::from_iter(race.states[start..=race.now()].iter().map(|it| with_own(it, &own)));
        for row in &rows {
            assert!(states.iter().any(|it| it.get(&row.id) == Some(row)), "seed {}", race.seed);
        }
        for due in queries.iter().flat_map(|query| query.answer(&states[0])) {
            let has_gone = states.iter().any(|state| !state.contains_key(&due.id));
            assert!(has_gone || rows.iter().any(|row| row.id == due.id), "seed {}", race.seed);
        }
    };
    for seed in 0..SEEDS / 3 {
        race(seed, read);
    }
}

#[test]
fn a_snapshot_gives_one_state_of_the_time_when_it_was_taken() {
    let read = |race: &mut Race<'_>| {
        let (mut session, start) = (race.reader.begin(RepeatableRead), race.now());
        session.transaction.start_snapshot().unwrap();
        let mut states = Vec::from_iter(&race.states[start..=race.now()]);
        let own = stage(&mut session, race.own_changes());
        for _ in 0..4 {
            let query = Query::random(&mut race.random);
            let rows = session.read(&query, None).unwrap();
            states.retain(|state| query.answer(&with_own(state, &own)) == rows);
            assert!(!states.is_empty(), "seed {}, {query:?} gave {rows:?}", race.seed);
        }
    };
    assert!((0..SEEDS / 2).map(|seed| race(seed, read)).sum::<usize>() > 0);
}

#[test]
fn a_locking_read_is_right_or_loses_to_the_other_node() {
    let (mut right, mut lost) = (0, 0);
    for seed in 0..SEEDS / 2 {
        race(seed, |race| {
            let (session, start) = (race.reader.begin(race.isolation()), race.now());
            let query = Query::random(&mut race.random);
            match session.read(&query, Some(FOR_UPDATE)) {
                Ok(mut rows) => {
                    // A row that gains an entry which has been passed comes at a later one.
                    if query.kind == Kind::MultiValued {
                        rows.sort_by_key(|row| query.place(row));
                    }
                    race.judge(&query, start, &rows, &[]);
                    right += 1;
                }
                Err(error) => {
                    assert_eq!((error.code(), race.now() > start), (DEADLOCK, true), "seed {seed}");
                    lost += 1;
                }
            }
        });
    }
    assert!(right > lost && lost > 0, "{right} and {lost}");
}

#[test]
fn a_scan_that_is_too_long_to_remember_goes_on_as_of_one_time() {
    const ROWS: i64 = 45_000;
    let rig = Rig::new(4);
    let (reader, writer) = (rig.join(), rig.join());
    writer.session().load((0..ROWS).map(|id| Record { code: None, ..Record::plain(id, id) }));
    let (mut rows, mut moved) = (Vec::new(), 0);
    let visit = &mut |row: &mut [_]| {
        rows.push(Record::read(row));
        if rows.len() % 1000 == 0 {
            moved += 1;
            let swapped = [(moved, ROWS - moved), (ROWS - moved, moved)];
            writer.session().commit(&swapped.map(|(id, to)| (id, Some(Record::plain(id, to)))))?;
        }
        Ok(Visit::Matched)
    };
    reader.session().scan(&Query::between(Kind::Global, 0, ROWS), None, visit).unwrap();
    assert!(rows.iter().map(|row| (row.id, row.score)).eq((0..ROWS).map(|id| (id, id))));
    assert!(reader.node.closed() > Default::default(), "it remembered every row");
}

#[test]
fn a_row_that_takes_over_a_unique_value_during_the_scan_is_not_left_out() {
    let query = Query { kind: Kind::Unique, spans: vec![(0, 0, 0), (0, 5, 5)], reverse: false };
    let with_code = |id, code| (id, Some(Record { code, ..Record::plain(id, 0) }));
    for (moment, lock) in (0..6).flat_map(|moment| [(moment, None), (moment, Some(FOR_UPDATE))]) {
        let rig = Rig::new(4);
        let (reader, writer) = (rig.join(), rig.join());
        writer.session().load([0, 5].map(|id| Record::plain(id, 0)));
        commit::settle_some(&writer.node);
        let (session, mut pauses) = (reader.session(), 0..);
        *reader.tap.pause.lock() = Box::new(move || {
            if pauses.next() == Some(moment) {
                writer.session().commit(&[with_code(0, None), with_code(5, Some(0))]).unwrap();
            }
        });
        match session.read(&query, lock) {
            Ok(rows) => assert_eq!(rows.iter().filter(|it| it.id == 5).count(), 1, "{rows:?}"),
            Err(error) => assert!(lock.is_some() && error.code() == DEADLOCK, "{error}"),
        }
    }
}
