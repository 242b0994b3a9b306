//! One seed's history: a server, its model, and the ways in which a step is taken.

use std::collections::BTreeSet;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use mysql::Conn;
use mysql::prelude::Queryable;
use rand::prelude::*;
use rustix::process::Signal;

use super::codes::{Failure, Outcome};
use super::compare::{compare, modelled_rows, stored_rows};
use super::database::{Action, Database};
use super::definition::PARENTS;
use super::statements::{Generator, Statement};
use crate::cleaner::status;
use crate::support::{Server, Sql, eventually};

/// What the history says of a change that a kill cut short before it had a job.
pub const CUT_SHORT: u16 = 9004;

pub struct Run {
    seed: u64,
    server: Server,
    pub client: Conn,
    pub generator: Generator,
    pub model: Database,
    /// The server's id for each change in the model's history.
    ids: Vec<u64>,
    pub trace: Vec<String>,
    /// The kinds of step that have come out as their name says.
    pub tried: BTreeSet<&'static str>,
    /// How long the last statement took, which tells when a kill may meet the next.
    pace: Duration,
}

pub type Pending = JoinHandle<mysql::Result<()>>;

/// The newest record of the server's history.
pub struct Record {
    pub id: u64,
    pub state: String,
    pub error: Option<u16>,
}

impl Run {
    pub fn start(seed: u64, id_limit: i64) -> Self {
        let server = Server::start();
        let mut client = server.connect();
        client.run("SET GLOBAL sinter_cleaner_cpu_percent = 20");
        client.run("CREATE TABLE parent (id INT PRIMARY KEY)");
        let keys: Vec<_> = PARENTS.map(|key| format!("({key})")).collect();
        client.run(&format!("INSERT INTO parent VALUES {}", keys.join(",")));
        let (model, ids, trace, tried, pace) = Default::default();
        let generator = Generator::new(seed, id_limit);
        Self { seed, server, client, generator, model, ids, trace, tried, pace }
    }

    /// `None` if the dice gave nothing that can be predicted.
    pub fn step(&mut self) -> Option<()> {
        match self.generator.below(100) {
            0..25 => {
                let write = self.any_write()?;
                self.execute(&write)?;
            }
            25..30 => self.transact(),
            30 => {
                let write = self.any_write()?;
                self.kill_during(&write)?;
            }
            31..33 => {
                let name = &self.generator.table(&self.model)?.1.definition.name;
                self.send(&format!("OPTIMIZE TABLE {name}")).unwrap();
            }
            manner => {
                let change = self.generator.schema_change(&self.model)?;
                match manner {
                    33..38 => self.kill_during(&change)?,
                    38..65 => self.beside_writes(&change)?,
                    _ => self.execute(&change)?,
                }
            }
        }
        compare(&self.model, &mut self.client);
        Some(())
    }

    /// The cleaner would hide a fault from CHECK TABLE by mending it.
    pub fn assert_nothing_mended(&mut self) {
        assert_eq!(status(&mut self.client, "faults_mended"), 0);
        assert_eq!(status(&mut self.client, "faults_unmended"), 0);
    }

    pub fn send(&mut self, sql: &str) -> mysql::Result<()> {
        self.trace.push(format!("{sql};"));
        self.client.query_drop(sql)
    }

    /// Sends the statement from another session, and does not wait.
    pub fn launch(&mut self, statement: &Statement) -> Pending {
        self.launch_text(self.text(statement))
    }

    pub fn launch_text(&mut self, sql: String) -> Pending {
        let mut connection = self.server.connect();
        self.trace.push(format!("{sql}; -- in another session"));
        thread::spawn(move || connection.query_drop(sql))
    }

    /// Checks the server's answer against the prediction, which the model then takes over.
    pub fn conclude(
        &mut self,
        statement: &Statement,
        predicted: Outcome<Database>,
        answer: mysql::Result<()>,
    ) {
        match (predicted, answer) {
            (Ok(next), Ok(())) => {
                self.model = next;
                self.tried.extend(&statement.kinds);
                if self.ids.len() < self.model.history.len() {
                    let id = self.newest_record().id;
                    self.trace.push(format!("-- change {id}"));
                    self.ids.push(id);
                }
            }
            (Err(Failure::Refused(codes)), Err(mysql::Error::MySqlError(error)))
                if codes.contains(&error.code) =>
            {
                self.trace.push(format!("-- {error}"));
                self.tried.insert(statement.action.kind_of_refusal());
            }
            (predicted, answer) => {
                panic!("predicted {:?}, got {answer:?}: {}", predicted.map(drop), statement.sql)
            }
        }
    }

    pub fn newest_record(&mut self) -> Record {
        let query = "SELECT id, state, error_code FROM information_schema.schema_changes";
        let (id, state, error) =
            self.client.query_first(format!("{query} ORDER BY id DESC LIMIT 1")).unwrap().unwrap();
        Record { id, state, error }
    }

    pub fn await_end_of_job(&mut self) -> Record {
        eventually("the job ends", || self.newest_record().state != "running");
        self.newest_record()
    }

    pub fn kill(&mut self) {
        self.trace.push("-- kill -9".to_owned());
        self.server.stop(Signal::KILL);
        self.server.restart();
        self.client = self.server.connect();
    }

    fn any_write(&mut self) -> Option<Statement> {
        let (_, table) = self.generator.table(&self.model)?;
        Some(self.generator.write(table, false))
    }

    fn text(&self, statement: &Statement) -> String {
        match statement.action {
            Action::Undo(number) | Action::Purge(number) => {
                format!("{} {}", statement.sql, self.ids[number])
            }
            _ => statement.sql.clone(),
        }
    }

    fn execute(&mut self, statement: &Statement) -> Option<()> {
        let (predicted, started) = (self.model.predict(statement)?, Instant::now());
        let answer = self.send(&self.text(statement));
        self.pace = started.elapsed();
        self.conclude(statement, predicted, answer);
        Some(())
    }

    fn transact(&mut self) {
        let before = self.model.clone();
        self.send("BEGIN").unwrap();
        for _ in 0..3 {
            self.any_write().and_then(|write| self.execute(&write));
        }
        for table in self.model.tables.values() {
            assert_eq!(stored_rows(table, &mut self.client), modelled_rows(table), "own writes");
        }
        if self.generator.random.random_ratio(2, 3) {
            self.send("COMMIT").unwrap();
        } else {
            self.send("ROLLBACK").unwrap();
            self.model = before;
        }
    }

    /// Afterwards the statement has happened wholly or not at all, and wholly if it was answered.
    fn kill_during(&mut self, statement: &Statement) -> Option<()> {
        let next = self.model.predict(statement)?.ok()?;
        self.assert_nothing_mended();
        let earlier = self.newest_record().id;
        let pending = self.launch(statement);
        thread::sleep(self.pace.mul_f64(self.generator.random.random_range(0.0..1.2)));
        self.kill();
        let has_happened = if let Action::Write(name, _) = &statement.action {
            let (_, table) = next.named(name)?;
            stored_rows(table, &mut self.client) == modelled_rows(table)
        } else {
            let record = self.await_end_of_job();
            assert!(record.id == earlier || record.error.is_none_or(|code| code == CUT_SHORT));
            record.id > earlier && record.state == "done"
        };
        match pending.join().unwrap() {
            Ok(()) => assert!(has_happened, "an acknowledged statement is lost"),
            Err(mysql::Error::MySqlError(error)) => panic!("predicted success, got {error}"),
            Err(_) => {}
        }
        if has_happened {
            self.conclude(statement, Ok(next), Ok(()));
        }
        self.tried.insert("kill at a random moment");
        Some(())
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("{}\nSINTER_MODEL_SEEDS={} failed", self.trace.join("\n"), self.seed);
        }
    }
}
