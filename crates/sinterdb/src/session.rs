//! Presents the engine's session to the protocol. Neither crate knows the other.

use std::time::Duration;

use sinter_types::login::{Admission, Login, Plugin, Proof};
use sinter_types::replication::{DumpRequest, EventSink, Replica};
use sinter_types::{Charset, Parameter, PreparedStatement, Result, ResultSink, Status};

pub struct EngineSession<'a> {
    pub engine: &'a sinter_engine::Engine,
    pub session: sinter_engine::Session<'a>,
}

impl sinter_wire::Session for EngineSession<'_> {
    fn id(&self) -> u32 {
        self.session.id()
    }

    fn server_version(&self) -> &str {
        sinter_engine::VERSION
    }

    fn status(&self) -> Status {
        self.session.status()
    }

    fn is_released(&self) -> bool {
        self.session.is_released()
    }

    fn max_allowed_packet(&self) -> usize {
        self.session.max_allowed_packet()
    }

    fn wait_timeout(&self) -> Duration {
        self.session.wait_timeout()
    }

    fn write_timeout(&self) -> Duration {
        self.session.write_timeout()
    }

    fn client_charset(&self) -> Charset {
        self.session.client_charset()
    }

    fn result_charset(&self) -> Option<Charset> {
        self.session.result_charset()
    }

    fn statistics(&self) -> String {
        self.engine.statistics()
    }

    fn plugin_for(&self, user: &str) -> Plugin {
        self.session.plugin_for(user)
    }

    fn log_in(&mut self, login: &Login, proof: Proof) -> Result<Admission> {
        self.session.log_in(login, proof)
    }

    fn reset(&mut self) {
        self.session.reset();
    }

    fn use_database(&mut self, name: &str) -> Result<()> {
        self.session.use_database(name)
    }

    fn kill(&mut self, session_id: u64) -> Result<()> {
        self.session.kill(session_id)
    }

    fn query(
        &mut self,
        sql: &[u8],
        multi_statements: bool,
        sink: &mut dyn ResultSink,
    ) -> Result<()> {
        self.session.query(sql, multi_statements, sink)
    }

    fn prepare(&mut self, sql: &[u8]) -> Result<PreparedStatement> {
        self.session.prepare(sql)
    }

    fn execute(
        &mut self,
        id: u32,
        parameters: Vec<Parameter>,
        sink: &mut dyn ResultSink,
    ) -> Result<()> {
        self.session.execute(id, parameters, sink)
    }

    fn close_statement(&mut self, id: u32) {
        self.session.close_statement(id);
    }

    fn register_replica(&mut self, replica: Replica) -> Result<()> {
        self.session.register_replica(replica)
    }

    fn dump(&mut self, request: &DumpRequest, sink: &mut dyn EventSink) -> Result<()> {
        self.session.dump(request, sink)
    }
}
