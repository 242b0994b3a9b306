//! A schema change beside writes.
//!
//! One write comes first, in a transaction that stays open and so keeps a job from ending. That is
//! the time to pause, cancel or kill it. The later writes race with the change. They are chosen so
//! that the model ends the same wherever the change falls among them.

use std::time::{Duration, Instant};

use super::codes::{Failure, Outcome};
use super::compare::compare;
use super::database::{Action, Database};
use super::definition::Identity;
use super::run::{CUT_SHORT, Pending, Run};
use super::statements::Statement;
use crate::support::{error_code, eventually};

const INTERRUPTED: u16 = 1317;
/// A change may wait for the transaction without being a job. The step then goes on as a race.
const PATIENCE: Duration = Duration::from_millis(100);

/// The model with the writes so far, without the change and with it.
struct Race<'a> {
    change: &'a Statement,
    table: Identity,
    without: Database,
    with: Outcome<Database>,
}

impl Run {
    pub fn beside_writes(&mut self, change: &Statement) -> Option<()> {
        let table = self.model.table_of(&change.action)?;
        let first = self.generator.write(&self.model.tables[&table], true);
        let without = self.model.predict(&first)?.ok()?;
        let alone = self.model.predict(change)?;
        let with = match (&alone, without.predict(change)?) {
            (Ok(_), with) => with,
            (Err(Failure::Refused(these)), Err(Failure::Refused(those))) => {
                Err(Failure::Refused([&these[..], &those].concat()))
            }
            // It may or may not meet the row that the transaction puts right.
            _ => return None,
        };
        let mut race = Race { change, table, without, with };

        self.send("BEGIN").unwrap();
        self.send(&first.sql).unwrap();
        let earlier = self.newest_record().id;
        let pending = self.launch(change);
        let job = self.await_job(earlier, &pending).filter(|_| race.with.is_ok());
        match (job, self.generator.below(8)) {
            (Some(id), 0 | 1) => self.pause(id, race, pending),
            (Some(id), 2) => self.cancel(id, race, pending),
            (Some(_), 3 | 4) => self.kill_job(change, alone, pending),
            _ => {
                self.finish_writing(&mut race);
                self.model = race.without;
                self.conclude(change, race.with, pending.join().unwrap());
                self.tried.extend(job.map(|_| "write during a job"));
            }
        }
        Some(())
    }

    fn await_job(&mut self, earlier: u64, pending: &Pending) -> Option<u64> {
        let (started, mut job) = (Instant::now(), None);
        eventually("the change ends or waits", || {
            let record = self.newest_record();
            job = (record.id > earlier && record.state == "running").then_some(record.id);
            job.is_some() || pending.is_finished() || started.elapsed() > PATIENCE
        });
        job
    }

    fn pause(&mut self, id: u64, mut race: Race, pending: Pending) {
        self.control("PAUSE", id);
        self.finish_writing(&mut race);
        let kills = self.generator.below(3) == 0;
        if kills {
            self.assert_nothing_mended();
            self.kill();
            if self.was_cut_short(race.change) {
                self.model = race.without;
                return;
            }
        }
        assert_eq!(self.newest_record().state, "paused");
        compare(&race.without, &mut self.client);
        self.control("RESUME", id);
        assert_eq!(pending.join().unwrap().is_err(), kills);
        assert_eq!(self.await_end_of_job().state, "done");
        self.conclude(race.change, race.with, Ok(()));
        self.tried.insert("pause and resume a job");
    }

    fn cancel(&mut self, id: u64, mut race: Race, pending: Pending) {
        self.control("CANCEL", id);
        self.finish_writing(&mut race);
        assert_eq!(error_code(pending.join().unwrap()), INTERRUPTED);
        self.model = race.without;
        self.tried.insert("cancel a job");
    }

    /// The transaction is lost, and the job goes on.
    fn kill_job(&mut self, change: &Statement, alone: Outcome<Database>, pending: Pending) {
        self.assert_nothing_mended();
        self.kill();
        assert!(pending.join().unwrap().is_err());
        if self.was_cut_short(change) {
            return;
        }
        assert_eq!(self.await_end_of_job().state, "done");
        self.conclude(change, alone, Ok(()));
        self.tried.insert(match change.action {
            Action::Undo(_) => "kill during an undo's job",
            _ => "kill during a job",
        });
    }

    /// An undo that is only looking at what it would drop has no job that could outlive a kill.
    fn was_cut_short(&mut self, change: &Statement) -> bool {
        matches!(change.action, Action::Undo(_)) && self.newest_record().error == Some(CUT_SHORT)
    }

    /// From a session of its own, because the statement would commit the open transaction.
    fn control(&mut self, verb: &str, id: u64) {
        self.launch_text(format!("{verb} SCHEMA CHANGE {id}")).join().unwrap().unwrap();
    }

    fn finish_writing(&mut self, race: &mut Race) {
        let inside = self.racing_writes(race, 3);
        let outside = self.racing_writes(race, 6);
        for sql in inside.iter().map(String::as_str).chain(["COMMIT"]) {
            self.send(sql).unwrap();
        }
        for sql in &outside {
            self.send(sql).unwrap();
        }
    }

    fn racing_writes(&mut self, race: &mut Race, tries: usize) -> Vec<String> {
        let next = |_| {
            let write = self.generator.write(&race.without.tables[&race.table], true);
            let without = race.without.predict(&write)?.ok()?;
            let with = race.with.as_ref().ok()?.predict(&write)?.ok()?;
            (without.predict(race.change)?.ok()? == with).then_some(())?;
            (race.without, race.with) = (without, Ok(with));
            Some(write.sql)
        };
        (0..tries).filter_map(next).collect()
    }
}
