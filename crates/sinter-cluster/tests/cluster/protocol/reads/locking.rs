//! Locking reads on one node.

use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use sinter_store::Isolation::{ReadCommitted, RepeatableRead};
use sinter_store::errors::{DEADLOCK, LOCK_WAIT_TIMEOUT};
use sinter_store::{Isolation, Lock, LockMode, LockWait, RocksStore, Store, Visit};
use sinter_types::Interrupt;

use super::model::{
    self, FOR_UPDATE, Kind, Query, Record, Session, State, random_change, random_state,
};
use super::rig::Rig;

fn is_wanted(record: &Record) -> bool {
    record.id % 4 != 0
}

/// Locking scans beside an open writer, with rivals that try to commit at each row. Tells what each saw.
fn story<'s>(seed: u64, begin: &dyn Fn(Isolation) -> Session<'s>) -> Vec<String> {
    let (random, mut story) = (&mut StdRng::seed_from_u64(seed), Vec::new());
    begin(ReadCommitted).load(random_state(random).into_values());
    let change = |random: &mut StdRng| random_change(&mut State::new(), random);
    for _ in 0..25 {
        let mut bystander = begin(ReadCommitted);
        if random.random() {
            story.push(format!("{:?}", bystander.change(&change(random))));
        }
        // How far a range lock runs ahead depends on when a store learns of a commit, so under
        // REPEATABLE READ only one rival comes during the scan.
        let (isolation, turns) = match random.random_range(0..8) {
            turn @ 0..4 => (RepeatableRead, turn..turn + 1),
            _ => (ReadCommitted, 0..i32::MAX),
        };
        let (mut session, mut turn) = (begin(isolation), 0);
        story.push(format!("{:?}", session.change(&change(random))));
        if random.random() {
            session.may_match = Some(&|row| Ok(is_wanted(&Record::read(row))));
        }
        let mode = if random.random() { LockMode::Shared } else { LockMode::Exclusive };
        let wait =
            [LockWait::Wait, LockWait::NoWait, LockWait::SkipLocked][random.random_range(0..3)];
        let query = Query::random(random);
        story.push(format!("{query:?} {mode:?} {wait:?}"));
        let mut rival = |story: &mut Vec<String>| {
            let changes = [change(random)];
            story.push(format!("{changes:?} {:?}", begin(ReadCommitted).commit(&changes)));
        };
        let outcome = session.scan(&query, Some(Lock { mode, wait }), &mut |row| {
            let record = Record::read(row);
            if !is_wanted(&record) {
                return Ok(Visit::Rejected);
            }
            story.push(format!("{record:?}"));
            if turns.contains(&turn) {
                rival(&mut story);
            }
            turn += 1;
            Ok(Visit::Matched)
        });
        story.push(format!("{outcome:?}"));
        if outcome.is_ok() {
            (0..3).for_each(|_| rival(&mut story));
        }
    }
    story
}

#[test]
fn locking_reads_give_and_exclude_what_they_do_on_the_embedded_store() {
    for seed in 0..20 {
        let directory = tempfile::tempdir().unwrap();
        let store = RocksStore::open(directory.path(), 1 << 20).unwrap();
        store.change_catalog(model::creation(&store.catalog()), Vec::new()).unwrap();
        let embedded = story(seed, &|level| Session::new(store.begin(level, Interrupt::default())));

        let member = Rig::new(4).join();
        let longest_page = [1, 3, 1000][seed as usize % 3];
        member.tap.longest_page.store(longest_page, std::sync::atomic::Ordering::SeqCst);
        let clustered = story(seed, &|level| member.begin(level));
        if let Some(line) = embedded.iter().zip(&clustered).position(|(left, right)| left != right)
        {
            let before = &embedded[line.saturating_sub(15)..=line];
            panic!("seed {seed}: {before:#?}, but the last is {}", clustered[line]);
        }
    }
}

#[test]
fn a_semi_consistent_read_judges_the_row_that_was_committed_last() {
    let member = Rig::new(4).join();
    member.session().load([Record::plain(0, 1), Record::plain(3, 0)]);
    let (mut session, mut holder) = (member.session(), member.session());
    session.may_match = Some(&|row| Ok(Record::read(row).score == 1));
    let outcome = session.scan(&Query::between(Kind::Primary, 0, 9), Some(FOR_UPDATE), &mut |_| {
        member.session().commit(&[(3, Some(Record::plain(3, 1)))])?;
        holder.change(&(3, None)).map(|()| Visit::Matched)
    });
    assert_eq!(outcome.unwrap_err().code(), LOCK_WAIT_TIMEOUT);
}

#[test]
fn a_scan_that_has_missed_a_large_commit_reads_its_window_again() {
    let member = Rig::new(4).join();
    member.session().load((0..3).map(|id| Record::plain(id, id)));
    let large = Record { tags: vec![7; 600_000], ..Record::plain(2, 5) };
    let mut rows = Vec::new();
    let visit = &mut |row: &mut [_]| {
        if rows.is_empty() {
            member.session().commit(&[(1, None), (2, Some(large.clone()))])?;
        }
        rows.push(Record::read(row));
        Ok(Visit::Matched)
    };
    member.session().scan(&Query::between(Kind::Global, 0, 9), Some(FOR_UPDATE), visit).unwrap();
    assert!(rows == [Record::plain(0, 0), large]);
}

#[test]
fn another_node_that_changes_a_locked_row_wins_but_not_over_a_rejected_one() {
    let rig = Rig::new(4);
    let (member, other) = (rig.join(), rig.join());
    member.session().load((0..2).map(|id| Record::plain(id, id)));
    for (changed, error) in [(0, Some(DEADLOCK)), (1, None)] {
        let session = member.session();
        let visit = &mut |row: &mut [_]| {
            Ok(if Record::read(row).id == 0 { Visit::Matched } else { Visit::Rejected })
        };
        session.scan(&Query::between(Kind::Global, 0, 9), Some(FOR_UPDATE), visit).unwrap();
        other.session().commit(&[(changed, Some(Record::plain(changed, 5)))]).unwrap();
        assert_eq!(session.commit(&[]).err().map(|it| it.code()), error);
    }
}

#[test]
fn a_row_that_is_read_again_does_not_slip_past_unnoticed() {
    let rig = Rig::new(4);
    let (member, other) = (rig.join(), rig.join());
    member.session().load([Record::plain(0, 3), Record::plain(1, 5)]);
    let session = member.session();
    let outcome = session.scan(&Query::between(Kind::Global, 0, 9), Some(FOR_UPDATE), &mut |_| {
        member.session().commit(&[(1, Some(Record { note: 1, ..Record::plain(1, 5) }))])?;
        other.session().commit(&[(1, Some(Record::plain(1, 0)))]).map(|()| Visit::Matched)
    });
    assert_eq!(outcome.unwrap_err().code(), DEADLOCK);
}
