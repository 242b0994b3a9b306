//! What the protocol needs from the server behind it.

use std::sync::Arc;
use std::time::Duration;

use sinter_types::login::{Admission, Login, Plugin, Proof};
use sinter_types::replication::{DumpRequest, EventSink, Replica};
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

    /// The plugin with which a user must prove its password. An unknown user has one too.
    fn plugin_for(&self, user: &str) -> Plugin;
    /// Admits the client or refuses it. A session that was already logged in starts afresh.
    fn log_in(&mut self, login: &Login, proof: Proof) -> Result<Admission>;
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

    fn register_replica(&mut self, replica: Replica) -> Result<()>;
    /// Sends the binary log. It returns at the log's end only if the request says so.
    fn dump(&mut self, request: &DumpRequest, sink: &mut dyn EventSink) -> Result<()>;
}

/// The server's keys, which keep a password from being overheard.
pub trait Keys {
    fn tls(&self) -> Arc<rustls::ServerConfig>;
    /// The RSA key for clients without TLS, as PEM.
    fn public_key(&self) -> Result<String>;
    /// Undoes RSA-OAEP with SHA-1. `None` if the message was not encrypted with the public key.
    fn decrypt(&self, message: &[u8]) -> Result<Option<Vec<u8>>>;
}
