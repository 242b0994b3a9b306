//! What a transaction sees.

use sinter_store::Isolation;
use sinter_types::Value;

use crate::fixture::*;

#[test]
fn a_snapshot_is_taken_by_the_first_read_and_renewed_only_under_read_committed() {
    let fixture = Fixture::new();
    let mut sessions = [Isolation::RepeatableRead, Isolation::ReadCommitted]
        .map(|level| fixture.session(level, PATIENT));
    fixture.insert_all([row(40, 4, "d")]);
    for session in &sessions {
        assert_eq!(ids(&session.all(PRIMARY)), [10, 20, 30, 40]);
    }
    fixture.commit(|other| other.delete(10)).unwrap();
    for (session, later) in sessions.iter_mut().zip([&[10, 20, 30, 40][..], &[20, 30, 40]]) {
        assert_eq!(ids(&session.all(BY_GROUP)), [10, 20, 30, 40]);
        session.transaction.begin_statement(PATIENT);
        assert_eq!(ids(&session.all(BY_GROUP)), later);
        assert_eq!(session.lock(10, FOR_SHARE), Ok(None));
    }
}

#[test]
fn a_rewritten_row_shows_its_own_version_in_every_index() {
    let fixture = Fixture::new();
    let mut session = fixture.impatient();
    session.transaction.start_snapshot().unwrap();
    fixture.commit(|other| other.update(10, |old| *old = row(10, 9, "z"))).unwrap();
    fixture.insert_all([row(5, 0, "e")]);
    assert_eq!(ids(&session.all(BY_GROUP)), [10, 20, 30]);

    // These change no indexed column.
    session.set(10, 3, 7_i64).unwrap();
    session.set(5, 3, 7_i64).unwrap();
    assert_eq!(ids(&session.all(BY_GROUP)), [5, 20, 30, 10]);
    assert_eq!(ids(&session.all(BY_NAME)), [20, 30, 5, 10]);
    assert_eq!(session.select(&Query::equal(BY_NAME, "a")), Ok(vec![]));
}

#[test]
fn a_unique_value_that_changed_hands_shows_both_rows_to_an_old_snapshot() {
    let fixture = Fixture::new();
    let mut session = fixture.impatient();
    session.transaction.start_snapshot().unwrap();
    fixture.commit(|other| other.delete(10)).unwrap();
    session.insert(&row(11, 1, "a")).unwrap();
    assert_eq!(ids(&session.select(&Query::equal(BY_NAME, "a")).unwrap()), [10, 11]);
    assert_eq!(ids(&session.select(&Query::equal(BY_NAME, "a").locked(FOR_UPDATE)).unwrap()), [11]);
}

#[test]
fn a_change_of_case_reaches_the_covering_entry() {
    let fixture = Fixture::new();
    fixture.commit(|session| session.set(10, 2, "Á")).unwrap();
    let query =
        Query { columns: Some(vec![true, false, true, false]), ..Query::equal(BY_NAME, "a") };
    let expected = vec![Value::Int(10), Value::Null, "Á".into(), Value::Null];
    assert_eq!(fixture.impatient().select(&query), Ok(vec![expected]));
}

#[test]
fn a_duplicate_names_its_value_and_key() {
    let fixture = Fixture::new();
    let error = fixture.impatient().insert(&row(11, 1, "A")).unwrap_err();
    assert_eq!(error.to_string(), "ERROR 1062 (23000): Duplicate entry 'A' for key 't.i2'");
}
