//! A client of a node's engine.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use sinter_engine::Session;
use sinter_store::Store;
use sinter_types::login::{Login, Proof};
use sinter_types::{
    ClientFile, Outcome, Result, ResultColumn, ResultFormat, ResultSink, Status, Value,
};

use super::process::Process;

pub struct Client<'a> {
    process: &'a Process,
    session: Session<'a>,
}

impl<'a> Client<'a> {
    pub fn connect(process: &'a Process) -> Result<Self> {
        let address = SocketAddr::from((Ipv4Addr::LOCALHOST, 0));
        let mut session = process.engine().connect(address, None)?;
        let database = process.store().catalog().database("d").map(|it| it.name.clone());
        session.log_in(
            &Login { user: "root".into(), database, ..Login::default() },
            Proof::NoPassword,
        )?;
        Ok(Self { process, session })
    }

    pub fn run(&mut self, sql: &str) -> Result<Vec<Vec<Value>>> {
        let (world, mut rows) = (self.process.world(), Vec::new());
        world.trace(|| sql.to_owned());
        let mut sink = Sink(|row: &[Value]| {
            rows.push(row.to_vec());
            Ok(())
        });
        let outcome = self.session.query(sql.as_bytes(), true, &mut sink);
        outcome.inspect_err(|error| world.trace(|| error.to_string())).map(|()| rows)
    }

    /// Does work on the store itself within a statement, so that the engine waits for it as for any other.
    pub fn within_statement(&mut self, mut work: impl FnMut() -> Result<()>) -> Result<()> {
        self.session.query(b"SELECT 1", false, &mut Sink(|_: &[Value]| work()))
    }
}

struct Sink<F>(F);

impl<F: FnMut(&[Value]) -> Result<()>> ResultSink for Sink<F> {
    fn columns(&mut self, _: &[ResultColumn], _: &ResultFormat, _: Status) -> Result<()> {
        Ok(())
    }

    fn row(&mut self, _: &[ResultColumn], values: &[Value]) -> Result<()> {
        self.0(values)
    }

    fn finish(&mut self, _: &Outcome, _: Status) -> Result<()> {
        Ok(())
    }

    fn request_file(&mut self, _: &str, _: usize, _: Duration) -> Result<Box<dyn ClientFile + '_>> {
        panic!("no client loads a file")
    }
}
