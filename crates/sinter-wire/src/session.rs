//! What the protocol needs from the server behind it.

use std::time::Duration;

use sinter_types::{Charset, Parameter, PreparedStatement, Result, ResultSink, Status};

/// One client's state in the server. SQL arrives as bytes in `character_set_client`.
pub trait Session {
    fn id(&self) -> u32;
    fn server_version(&self) -> &str;
    fn status(&self) -> Status;
    /// Whether a statement, such as COMMIT RELEASE, has asked to end the connection.
    fn is_released(&self) -> bool;
    fn max_allowed_packet(&self) -> usize;
    /// How long the client may stay silent.
    fn wait_timeout(&self) -> Duration;
    /// How long the client may leave a reply unread.
    fn write_timeout(&self) -> Duration;
    fn client_charset(&self) -> Charset;
    fn result_charset(&self) -> Option<Charset>;
    /// The line that `mysqladmin status` prints.
    fn statistics(&self) -> String;

    /// Admits the client or refuses it. A session that was already logged in starts afresh.
    fn log_in(&mut self, login: Login) -> Result<()>;
    /// Rolls back, and forgets variables and prepared statements.
    fn reset(&mut self);
    fn use_database(&mut self, name: &str) -> Result<()>;
    fn kill(&mut self, session_id: u64) -> Result<()>;

    fn query(
        &mut self,
        sql: &[u8],
        multi_statements: bool,
        sink: &mut dyn ResultSink,
    ) -> Result<()>;
    fn prepare(&mut self, sql: &[u8]) -> Result<PreparedStatement>;
    fn execute(
        &mut self,
        id: u32,
        parameters: Vec<Parameter>,
        sink: &mut dyn ResultSink,
    ) -> Result<()>;
    fn close_statement(&mut self, id: u32);
}

/// Who a client says it is, and how it wants its session set up.
#[derive(Clone, Debug, PartialEq)]
pub struct Login {
    pub user: String,
    pub password_given: bool,
    pub database: Option<String>,
    pub collation_id: u16,
    /// UPDATE counts the rows that it matched, not those that it changed.
    pub found_rows: bool,
    /// A space may follow a function's name.
    pub ignore_space: bool,
}
