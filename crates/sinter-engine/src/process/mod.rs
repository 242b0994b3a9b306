//! Sessions as other sessions see them: the process list, and KILL.

mod tally;

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use sinter_binlog::FileNumber;
use sinter_catalog::AccountId;
use sinter_store::Stage;
use sinter_store::errors::shutting_down;
use sinter_types::errors::interrupted;
use sinter_types::replication::Replica;
use sinter_types::{Error, Interrupt, Result};

pub use self::tally::{StatementKind, Tally};
use crate::errors;

/// The process list shows this much of a statement.
const SHOWN_SQL_BYTES: usize = 4096;

/// A session's connection, as other threads reach it.
pub trait Client: Send + Sync {
    fn disconnect(&self);
    /// Ends the connection once the reply that is under way has been sent.
    fn stop_reading(&self);
    /// The other end is closed, and has sent nothing more.
    fn has_left(&self) -> bool;
}

#[derive(Default)]
pub struct Processes(Mutex<Register>);

struct Register {
    /// The ids that new sessions get, or why there can be none.
    ids: Result<RangeInclusive<u32>>,
    open: BTreeMap<u32, Arc<Process>>,
    last_id: u32,
    questions_of_closed: u64,
    tally_of_closed: Tally,
}

pub struct Process {
    pub id: u32,
    pub peer: SocketAddr,
    pub interrupt: Interrupt,
    pub activity: Mutex<Activity>,
    /// `None` for a session inside this process.
    pub client: Option<Box<dyn Client>>,
}

#[derive(Clone)]
pub struct Activity {
    /// Empty until the client has logged in.
    pub user: String,
    pub account: AccountId,
    pub database: Option<String>,
    /// The start of the running statement; empty between statements.
    pub sql: Vec<u8>,
    /// How far the running statement has come, if it is one that gives way to others.
    pub stage: Option<Stage>,
    /// When the last statement began.
    pub since: Instant,
    pub questions: u64,
    /// That of the last statement that began.
    pub kind: StatementKind,
    /// As the last statement that ended left it.
    pub is_in_transaction: bool,
    /// By when the open transaction's next statement must begin.
    pub deadline: Option<Instant>,
    /// Only the statements of an open transaction may still begin.
    pub is_draining: bool,
    tally: Tally,
    pub log_reader: Option<LogReader>,
    /// What further statements fail with.
    killed: Option<Error>,
}

/// A session that reads the binary log.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct LogReader {
    /// With its UUID, if it has registered.
    pub replica: Option<(Replica, String)>,
    /// Where it is, while it reads.
    pub file: Option<FileNumber>,
}

/// Whose a session is.
#[derive(Serialize, Deserialize)]
pub struct Owner {
    pub user: String,
    pub account: AccountId,
}

impl Default for Register {
    fn default() -> Self {
        Self {
            ids: Err(shutting_down()),
            open: BTreeMap::new(),
            last_id: 0,
            questions_of_closed: 0,
            tally_of_closed: Tally::default(),
        }
    }
}

impl Processes {
    /// Begins to admit sessions.
    pub fn open(&self, ids: RangeInclusive<u32>) {
        self.0.lock().ids = Ok(ids);
    }

    pub fn require_open(&self) -> Result<()> {
        self.0.lock().ids.clone().map(drop)
    }

    pub fn refuse_more(&self, cause: Error) {
        self.0.lock().ids = Err(cause);
    }

    /// Kills every session, and refuses new ones with `cause`.
    pub fn close(&self, cause: Error) {
        self.refuse_more(cause.clone());
        self.list().iter().for_each(|process| process.end_with(cause.clone()));
    }

    pub fn admit(
        &self,
        peer: SocketAddr,
        client: Option<Box<dyn Client>>,
        limit: usize,
    ) -> Result<Arc<Process>> {
        let mut register = self.0.lock();
        let ids = register.ids.clone()?;
        let later = register.last_id.saturating_add(1).max(*ids.start())..=*ids.end();
        let free = later.chain(ids).find(|id| !register.open.contains_key(id));
        let id = free.filter(|_| register.open.len() < limit);
        let id = id.ok_or_else(errors::too_many_connections)?;
        register.last_id = id % u32::MAX;
        let activity = Mutex::new(Activity {
            user: String::new(),
            account: AccountId::default(),
            database: None,
            sql: Vec::new(),
            stage: None,
            since: Instant::now(),
            questions: 0,
            kind: StatementKind::Other,
            is_in_transaction: false,
            deadline: None,
            is_draining: false,
            tally: Tally::default(),
            log_reader: None,
            killed: None,
        });
        let interrupt = Interrupt::default();
        let process = Arc::new(Process { id, peer, interrupt, activity, client });
        register.open.insert(id, Arc::clone(&process));
        Ok(process)
    }

    pub fn remove(&self, process: &Process) {
        let Activity { questions, tally, .. } = process.activity.lock().clone();
        let mut register = self.0.lock();
        register.open.remove(&process.id);
        register.questions_of_closed += questions;
        register.tally_of_closed = register.tally_of_closed.plus(&tally);
    }

    pub fn find(&self, id: u32) -> Option<Arc<Process>> {
        self.0.lock().open.get(&id).cloned()
    }

    /// In order of id.
    pub fn list(&self) -> Vec<Arc<Process>> {
        self.0.lock().open.values().cloned().collect()
    }

    pub fn log_readers(&self) -> Vec<LogReader> {
        let processes = self.list().into_iter();
        processes.filter_map(|process| process.activity.lock().log_reader.clone()).collect()
    }

    /// Whether a statement is running that does not give way to others.
    pub fn any_in_foreground(&self) -> bool {
        self.0.lock().open.values().any(|process| {
            let activity = process.activity.lock();
            !activity.sql.is_empty() && activity.stage.is_none()
        })
    }

    /// How many statements clients have sent since the start.
    pub fn questions(&self) -> u64 {
        let register = self.0.lock();
        let open = register.open.values().map(|process| process.activity.lock().questions);
        register.questions_of_closed + open.sum::<u64>()
    }

    pub fn tally(&self) -> Tally {
        let register = self.0.lock();
        let add = |sum: Tally, process: &Arc<Process>| sum.plus(&process.activity.lock().tally);
        register.open.values().fold(register.tally_of_closed.clone(), add)
    }
}

impl Activity {
    /// The running statement, up to where a password may start.
    pub fn shown_sql(&self) -> Option<String> {
        let (shown, ending) = match sinter_sql::start_of_secret(&self.sql) {
            Some(start) => (&self.sql[..start], format!(" {}", sinter_sql::CONCEALED)),
            None => (&self.sql[..], String::new()),
        };
        (!shown.is_empty()).then(|| String::from_utf8_lossy(shown).into_owned() + &ending)
    }
}

impl Process {
    /// Fails on a killed connection, whose remaining statements must not run.
    pub fn begin_statement(&self, sql: &[u8], kind: StatementKind) -> Result<()> {
        let mut activity = self.activity.lock();
        if let Some(cause) = &activity.killed {
            return Err(cause.clone());
        }
        if activity.is_draining && !activity.is_in_transaction {
            return Err(shutting_down());
        }
        self.interrupt.clear();
        (activity.kind, activity.deadline) = (kind, None);
        activity.sql.extend_from_slice(&sql[..sql.len().min(SHOWN_SQL_BYTES)]);
        activity.since = Instant::now();
        activity.questions += 1;
        Ok(())
    }

    /// Returns how long it took. If a transaction stays open, `patience` is how long that may idle.
    pub fn end_statement(&self, patience: Option<Duration>, is_counted: bool) -> Duration {
        let (now, activity) = (Instant::now(), &mut *self.activity.lock());
        activity.sql.clear();
        activity.stage = None;
        activity.is_in_transaction = patience.is_some();
        activity.deadline = patience.and_then(|patience| now.checked_add(patience));
        if is_counted {
            activity.tally.count(activity.kind, now - activity.since);
        }
        now - activity.since
    }

    pub fn forget_transaction(&self) {
        let mut activity = self.activity.lock();
        (activity.is_in_transaction, activity.deadline) = (false, None);
    }

    pub fn kill_query(&self) {
        self.interrupt.raise(interrupted());
    }

    pub fn kill_connection(&self) {
        self.end_with(interrupted());
    }

    pub fn is_in_statement(&self) -> bool {
        !self.activity.lock().sql.is_empty()
    }

    fn end_with(&self, cause: Error) {
        self.activity.lock().killed = Some(cause);
        self.kill_query();
        self.client.iter().for_each(|client| client.disconnect());
    }
}
