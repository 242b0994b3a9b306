//! One connection, and the requests that it carries.

use std::io::ErrorKind;
use std::time::Duration;

use mysql::prelude::{AsStatement, FromRow, Queryable};
use mysql::{Conn, DriverError, Opts, Params, Row, Statement};
use sinter_store::errors::damaged;
use sinter_types::Error;

/// Statements are sent once they pass this size, well below any accepted `max_allowed_packet`.
pub const REQUEST_BYTES: usize = 1 << 20;

/// How long we wait for an answer.
pub const TIMEOUT: Duration = Duration::from_secs(5);
/// The same, where the server may have tens of megabytes to write and sync.
pub const BULK_TIMEOUT: Duration = Duration::from_secs(60);
/// How long the server waits for a lock. It is less, so that contention leaves no commit in doubt.
const LOCK_SECONDS: u64 = 4;
/// How long the server lets a silent client hold locks. It is less again, so that a node that has
/// stopped fails nobody else.
const SILENCE_SECONDS: u64 = 3;

/// Why a piece of work on a connection ended early.
#[derive(Debug)]
pub enum Failure {
    /// Nothing was committed.
    Driver(mysql::Error),
    /// A commit was sent and not answered.
    InDoubt(mysql::Error),
    /// Our own reason. The connection is sound.
    Refused(Error),
}

pub type Outcome<T> = Result<T, Failure>;

impl From<mysql::Error> for Failure {
    fn from(error: mysql::Error) -> Self {
        Self::Driver(error)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

pub struct Connection {
    driver: Conn,
    /// Tells the server from its replicas, whatever its address.
    pub server: String,
    pub max_packet_bytes: usize,
    /// The read of one key, which is too frequent to be looked up by its text each time.
    pub key_read: Option<Statement>,
    /// Statements that have yet to be sent.
    pending: String,
    pending_count: usize,
    /// The rows of those that have been, one list for each.
    results: Vec<Vec<Row>>,
}

impl Connection {
    pub fn open(options: Opts) -> mysql::Result<Self> {
        let mut driver = Conn::new(options)?;
        // The last two keep a long list of keys from being planned as a scan of the table.
        driver.query_drop(format!(
            "SET autocommit = 1, completion_type = 0, \
             sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', \
             sql_select_limit = 18446744073709551615, sql_safe_updates = 0, sql_big_selects = 1, \
             innodb_lock_wait_timeout = {LOCK_SECONDS}, lock_wait_timeout = {LOCK_SECONDS}, \
             net_read_timeout = {SILENCE_SECONDS} \
             /*!80000 , range_optimizer_max_mem_size = 0 */ \
             /*M! , in_predicate_conversion_threshold = 0 */"
        ))?;
        driver.query_drop("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ")?;
        let facts =
            "SELECT CONCAT(/*!80000 @@server_uuid */ /*M! @@server_id */), @@max_allowed_packet";
        let row = driver.query_first_opt(facts)?.and_then(Result::ok);
        let (server, max_packet_bytes) = row.ok_or(DriverError::SetupError)?;
        let (pending, pending_count, results) = Default::default();
        Ok(Self {
            driver,
            server,
            max_packet_bytes,
            key_read: None,
            pending,
            pending_count,
            results,
        })
    }

    /// Adds a statement to the next request.
    pub fn push(&mut self, statement: &str) -> Outcome<()> {
        if self.pending.len() + statement.len() > REQUEST_BYTES {
            self.flush()?;
        }
        self.pending.push_str(statement);
        self.pending.push(';');
        self.pending_count += 1;
        Ok(())
    }

    /// Sends what was pushed. Returns the rows of each statement that selects.
    pub fn send(&mut self) -> Outcome<Vec<Vec<Row>>> {
        self.flush()?;
        Ok(std::mem::take(&mut self.results))
    }

    /// Sends what was pushed with a last statement, and returns the rows of that.
    pub fn select<T: FromRow>(&mut self, statement: &str) -> Outcome<Vec<T>> {
        self.push(statement)?;
        Ok(self.send()?.pop().into_iter().flatten().map(decode).collect::<Result<_, _>>()?)
    }

    /// Visits the rows of a result that may not fit in memory.
    pub fn stream(
        &mut self,
        statement: &str,
        mut visit: impl FnMut(Row) -> Outcome<()>,
    ) -> Outcome<()> {
        self.flush()?;
        self.driver.query_iter(statement)?.try_for_each(|row| visit(row?))
    }

    pub fn prepare(&mut self, statement: &str) -> Outcome<Statement> {
        Ok(self.driver.prep(statement)?)
    }

    /// Prepares the statement, unless this connection has, and runs it. Returns its first row.
    pub fn execute(
        &mut self,
        statement: impl AsStatement,
        values: impl Into<Params>,
    ) -> Outcome<Option<Row>> {
        self.flush()?;
        let mut rows = self.driver.exec_iter(statement, values)?;
        let first = rows.next().transpose()?;
        // Dropping the result would hide a failure to read its end.
        rows.try_for_each(|row| row.map(drop))?;
        Ok(first)
    }

    /// Until [`Self::end_reading`], all reads are of one moment.
    pub fn begin_reading(&mut self) -> Outcome<()> {
        self.push("START TRANSACTION READ ONLY")
    }

    pub fn end_reading(&mut self) -> Outcome<Vec<Vec<Row>>> {
        self.push("COMMIT")?;
        self.send()
    }

    /// At this level no gap is locked. If this process stops, the server soon frees its locks.
    pub fn begin_writing(&mut self) -> Outcome<()> {
        self.push(&format!("SET wait_timeout = {SILENCE_SECONDS}"))?;
        self.push("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")?;
        self.push("BEGIN")
    }

    /// The server skips what follows a statement that it refuses. Any other failure leaves doubt.
    pub fn commit(&mut self) -> Outcome<()> {
        self.push("SET wait_timeout = DEFAULT")?;
        self.push("COMMIT")?;
        self.flush().map_err(|error| match error {
            mysql::Error::MySqlError(_) if self.pending_count > 1 => Failure::Driver(error),
            _ => Failure::InDoubt(error),
        })
    }

    pub fn roll_back(&mut self) -> mysql::Result<()> {
        self.pending.clear();
        self.pending_count = 0;
        self.results.clear();
        self.driver.query_drop("ROLLBACK")?;
        self.driver.query_drop("SET wait_timeout = DEFAULT")
    }

    /// After a failure, `pending_count` statements have not been answered.
    fn flush(&mut self) -> mysql::Result<()> {
        if self.pending.is_empty() {
            return Ok(());
        }
        let mut reply = self.driver.query_iter(std::mem::take(&mut self.pending))?;
        while let Some(result) = reply.iter() {
            let selects = !result.columns().as_ref().is_empty();
            let rows = result.collect::<mysql::Result<_>>()?;
            self.results.extend(selects.then_some(rows));
            self.pending_count = self.pending_count.saturating_sub(1);
        }
        Ok(())
    }
}

pub fn decode<T: FromRow>(row: Row) -> Result<T, Error> {
    T::from_row_opt(row).map_err(|_| damaged("row of a storage server"))
}

/// The system's error beneath the driver's.
fn input_output(error: &mysql::Error) -> Option<&std::io::Error> {
    match error {
        mysql::Error::IoError(error) => Some(error),
        mysql::Error::CodecError(error) => std::error::Error::source(error)?.downcast_ref(),
        _ => None,
    }
}

fn is_timeout(error: &mysql::Error) -> bool {
    let kind = match error {
        mysql::Error::DriverError(DriverError::ConnectTimeout) => return true,
        mysql::Error::DriverError(DriverError::CouldNotConnect(Some((.., kind)))) => Some(*kind),
        _ => input_output(error).map(std::io::Error::kind),
    };
    matches!(kind, Some(ErrorKind::TimedOut | ErrorKind::WouldBlock))
}

/// Whether a new connection may do better: the server closed this one.
pub fn is_disconnection(error: &mysql::Error) -> bool {
    /// A shutdown, a connection that MariaDB has killed, and one that MySQL found idle.
    const FAREWELLS: [u16; 3] = [1053, 1927, 4031];
    match error {
        mysql::Error::MySqlError(error) => FAREWELLS.contains(&error.code),
        _ => !is_timeout(error),
    }
}

pub fn describe(error: &mysql::Error) -> String {
    match (error, input_output(error)) {
        _ if is_timeout(error) => "it did not answer in time".to_owned(),
        (_, Some(error)) => error.to_string(),
        (mysql::Error::MySqlError(error), _) => format!("{} (error {})", error.message, error.code),
        (mysql::Error::CodecError(error), _) => error.to_string(),
        (mysql::Error::DriverError(error), _) => error.to_string(),
        (mysql::Error::TlsError(error), _) => error.to_string(),
        _ => error.to_string(),
    }
}
